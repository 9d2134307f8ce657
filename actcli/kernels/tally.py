"""The running result of a kernel check. Its size does not depend on how many values pass through."""

import math
from collections import Counter

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.kernels.error_profile import Profile
from actcli.kernels.judge import Judge
from actcli.kernels.measures import Errors, overflows

WORST_SHOWN = 5
_NONE = Errors(*[np.empty(0, np.intp)] * len(Errors._fields))
_TRUNCATED_FROM = 10  # values that show it
_TRUNCATION_SAMPLE = 20_000  # values of a block, roughly, that are looked at for it
_SLACK = 0.1  # ULPs, for the error of a value before it is truncated


def _with_worst_of(worst: Errors, others: Errors, most: int = WORST_SHOWN) -> Errors:
    """The few worst among those so far, which are in falling order, and the others."""
    rivals = np.flatnonzero(others.ulps > (worst.ulps[-1] if len(worst.x) == most else -1))
    if len(rivals) > most:
        sizes = others.ulps[rivals]
        least = np.partition(sizes, -most)[-most]
        rivals = np.r_[rivals[sizes > least], rivals[sizes == least][:most]]
    if not rivals.size:
        return worst
    every = Errors(*map(np.concatenate, zip(worst, others.at(rivals), strict=True)))
    return every.at(np.argsort(-every.ulps, kind="stable")[:most])


class SpecialInput:
    """The results for −∞, for ∞, or for NaN."""

    def __init__(self) -> None:
        self.count, self.over, self.worst = 0, 0, _NONE

    def add(self, errors: Errors) -> None:
        self.count += len(errors.x)
        self.over += int(np.count_nonzero(errors.is_over))
        self.worst = _with_worst_of(self.worst, errors, 1)


class Tally:
    """Maxima and means are over the finite inputs. The others are kept apart, in `special`."""

    def __init__(self, judge: Judge) -> None:
        self._judge, self.profile = judge, Profile(judge)
        self.special = {name: SpecialInput() for name in ("-inf", "inf", "nan")}
        self.worst = self.worst_over = _NONE
        self.mismatches, self.max_rel, self.least_atol = 0, 0.0, 0.0
        self.overflows = Counter[str]()  # by how the kernel gave them
        self.row_sums: tuple[float, float] | None = None  # the least and the greatest
        self.inputs, self.outputs = (math.inf, -math.inf), (math.inf, -math.inf)  # likewise, where finite
        self.has_outputs_past_the_truth = False
        self._rounded, self._signed_ulps, self._ulps_to_zero = 0, 0.0, 0.0
        self._cuts = {"toward 0": np.zeros(2, int), "downward": np.zeros(2, int)}  # values for, and against

    @np.errstate(all="ignore")
    def add(self, errors: Errors) -> None:
        self._rounded += int(np.count_nonzero(errors.is_rounded))
        if self._judge.out_format.is_fp8:
            self._add_overflows(
                errors.got[overflows(self._judge.out_format, errors.true) & errors.is_rounded]
            )
        ends = errors.x.min(), errors.x.max()
        if not np.isfinite(ends).all():
            for name, special in self.special.items():
                special.add(
                    errors.at(
                        np.flatnonzero(np.isnan(errors.x) if name == "nan" else errors.x == float(name))
                    )
                )
            if not (errors := errors.at(np.flatnonzero(np.isfinite(errors.x)))).x.size:
                return
            ends = errors.x.min(), errors.x.max()
        self.inputs = min(self.inputs[0], float(ends[0])), max(self.inputs[1], float(ends[1]))
        failed = errors.at(np.flatnonzero(errors.is_over))
        self.profile.add(errors, failed, ends)
        self.worst, self.worst_over = (
            _with_worst_of(self.worst, errors),
            _with_worst_of(self.worst_over, failed),
        )
        if failed.x.size:
            held = self._judge.out_format
            sizes = abs(np.clip(failed.true, held.least, held.largest) - held.zero) * held.unit
            needed = failed.absolute - self._judge.tolerance.relative * sizes
            self.least_atol = max(self.least_atol, float(np.nanmax(needed, initial=0)))
        if np.isinf(failed.ulps).any():
            self.mismatches += int(np.count_nonzero(np.isinf(failed.ulps)))
            errors, self.max_rel = errors.at(np.flatnonzero(np.isfinite(errors.ulps))), math.inf
        if errors.x.size:
            self._add_measured(errors)

    def _add_overflows(self, got: Array) -> None:
        kinds = {"saturates": np.isfinite(got), "gives infinity": np.isinf(got), "gives NaN": np.isnan(got)}
        self.overflows += Counter({kind: int(np.count_nonzero(mask)) for kind, mask in kinds.items()})

    def _add_measured(self, errors: Errors) -> None:
        """For values that are no mismatches."""
        self.max_rel = float(np.fmax(self.max_rel, np.fmax.reduce(errors.relative)))
        self._signed_ulps += float(errors.signed_ulps.sum())
        self._ulps_to_zero += float(errors.ulps_to_zero.sum())
        stride = 1 + len(errors.x) // _TRUNCATION_SAMPLE * 2  # odd, since inputs may be in order
        some = slice(None, None, stride)
        losses = errors.ulps_to_zero[some], -errors.signed_ulps[some]
        for counts, loss in zip(self._cuts.values(), losses, strict=True):
            beyond = np.count_nonzero(loss > 1 + _SLACK)
            short = np.count_nonzero((loss >= 0.5) & ~errors.is_rounded[some]) - beyond
            counts += short, np.count_nonzero(loss < -_SLACK) + beyond
        if not errors.is_rounded.all():
            self._add_outputs(errors)

    def _add_outputs(self, errors: Errors) -> None:
        low, high = float(np.fmin.reduce(errors.got)), float(np.fmax.reduce(errors.got))
        if low < self.outputs[0] or high > self.outputs[1]:
            true = np.array([np.fmin.reduce(errors.true), np.fmax.reduce(errors.true)])
            least, greatest = self._judge.out_format.round(true).tolist()
            self.has_outputs_past_the_truth |= low < least or high > greatest
            self.outputs = min(self.outputs[0], low), max(self.outputs[1], high)

    def add_row_sums(self, sums: Array) -> None:
        if (sums := sums[~np.isnan(sums)]).size:
            low, high = self.row_sums or (math.inf, -math.inf)
            self.row_sums = min(low, float(sums.min())), max(high, float(sums.max()))

    @property
    def count(self) -> int:
        return self.profile.count + sum(each.count for each in self.special.values())

    @property
    def special_over(self) -> int:
        return sum(each.over for each in self.special.values())

    @property
    def over(self) -> int:
        return self.profile.over + self.special_over

    @property
    def correctly_rounded(self) -> float:
        return self._rounded / self.count

    @property
    def mean_ulp(self) -> float:
        """Of got − true, which shows a bias. Mismatches are left out."""
        return self._signed_ulps / max(self.profile.count - self.mismatches, 1)

    @property
    def bias_to_zero(self) -> float:
        return self._ulps_to_zero / max(self.profile.count - self.mismatches, 1)

    @property
    def truncation(self) -> str | None:
        """The way in which results fall short by up to 1 ULP, if they are hardly ever off the other way."""
        shown = {way: agree - 20 * against for way, (agree, against) in self._cuts.items()}
        way = max(shown, key=lambda each: shown[each])
        return way if shown[way] >= _TRUNCATED_FROM else None

    @property
    def has_one_input(self) -> bool:
        """Whether all the inputs are the same or NaN, as those of a buffer that was never filled are."""
        infinite = [float(name) for name in ("-inf", "inf") if self.special[name].count]
        distinct = {*infinite, *(self.inputs if self.profile.count else ())}
        return not distinct or (self.count > 1 and len(distinct) == 1)
