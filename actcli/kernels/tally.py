"""The running result of a kernel check. Its size does not depend on how many values pass through."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.kernels.judge import Errors

WORST_SHOWN = 5
_REGION_EDGES = np.array([-100, -10, -1, -1e-3, 1e-3, 1, 10, 100])

# A bin is the leading bits of x as a float32, so bins are narrow at every scale and need no range.
_DROPPED_BITS = 18
_BINS = 1 << 32 - _DROPPED_BITS


class Region(NamedTuple):
    low: float
    high: float
    values: int
    over: int
    max_ulp: float
    max_abs: float


def _bins_of(x: Array) -> Array:
    bins: Array = (x.astype(np.float32).view(np.uint32) >> _DROPPED_BITS).astype(np.intp)
    return bins


def _with_worst_of(worst: Errors, others: Errors, eligible: Array | None = None) -> Errors:
    """The few worst among those so far, which are in falling order, and the eligible others."""
    beats = others.ulps > (worst.ulps[-1] if len(worst.x) == WORST_SHOWN else -1)
    rivals = np.flatnonzero(beats if eligible is None else beats & eligible)
    if not rivals.size:
        return worst
    every = Errors(*map(np.concatenate, zip(worst, others.at(rivals), strict=True)))
    return every.at(np.argsort(-every.ulps, kind="stable")[:WORST_SHOWN])


class Tally:
    def __init__(self) -> None:
        self.mismatches, self.max_rel, self._signed_ulps = 0, 0.0, 0.0
        self.worst = self.worst_over = Errors(*[np.empty(0, np.intp)] * len(Errors._fields))
        self.row_sums: tuple[float, float] | None = None  # the least and the greatest
        self._least_x, self._greatest_x = math.nan, math.nan
        self._counts, self._over = np.zeros((2, _BINS), np.int64)
        self._ulps, self._absolute = np.zeros((2, _BINS))

    @np.errstate(all="ignore")
    def add(self, errors: Errors) -> None:
        ends = np.array([errors.x.min(), errors.x.max()])
        bins = _bins_of(ends)
        if bins[0] == bins[1] and not np.isnan(ends[0]):  # as when every input is tried in turn
            bins, ulps, absolute = (
                bins[:1],
                errors.ulps.max(keepdims=True),
                errors.absolute.max(keepdims=True),
            )
            self._counts[bins] += len(errors.x)
            self._over[bins] += np.count_nonzero(errors.is_over)
        else:
            bins, ulps, absolute, ends = _bins_of(errors.x), errors.ulps, errors.absolute, errors.x
            self._counts += np.bincount(bins, minlength=_BINS)
            self._over += np.bincount(bins[errors.is_over], minlength=_BINS)
        np.maximum.at(self._ulps, bins, ulps)
        np.maximum.at(self._absolute, bins, absolute)
        self.worst = _with_worst_of(self.worst, errors)
        self.worst_over = _with_worst_of(self.worst_over, errors, errors.is_over)
        self._least_x = np.fmin(self._least_x, np.fmin.reduce(ends))
        self._greatest_x = np.fmax(self._greatest_x, np.fmax.reduce(ends))
        self.max_rel = float(np.fmax(self.max_rel, np.fmax.reduce(errors.relative)))
        signed = errors.signed_ulps
        if ulps.max() == np.inf:
            self.mismatches += int(np.count_nonzero(is_mismatch := np.isinf(signed)))
            signed, self.max_rel = signed[~is_mismatch], math.inf
        self._signed_ulps += float(signed.sum())

    def add_row_sums(self, sums: Array) -> None:
        if (sums := sums[~np.isnan(sums)]).size:
            low, high = self.row_sums or (math.inf, -math.inf)
            self.row_sums = min(low, float(sums.min())), max(high, float(sums.max()))

    @property
    def count(self) -> int:
        return int(self._counts.sum())

    @property
    def over(self) -> int:
        return int(self._over.sum())

    @property
    def max_abs(self) -> float:
        return float(self._absolute.max())

    @property
    def mean_ulp(self) -> float:
        """Of got − true, which shows a bias. Mismatches are left out."""
        return self._signed_ulps / max(self.count - self.mismatches, 1)

    @property
    def has_one_input(self) -> bool:
        """Whether all the inputs are the same or NaN, as those of a buffer that was never filled are."""
        return math.isnan(self._least_x) or (self.count > 1 and self._least_x == self._greatest_x)

    @np.errstate(invalid="ignore")
    def _bin_x(self) -> Array:
        """The x of least size in each bin."""
        return (np.arange(_BINS, dtype=np.uint32) << _DROPPED_BITS).view(np.float32).astype(np.float64)

    def profile(self) -> tuple[Array, Array]:
        """The worst error in each narrow bin of x."""
        x = self._bin_x()
        used = (self._counts > 0) & np.isfinite(x)
        return x[used], self._ulps[used]

    def regions(self) -> Iterator[Region]:
        x, edges = self._bin_x(), [-math.inf, *_REGION_EDGES.tolist(), math.inf]
        index = np.where(
            x < 0, np.searchsorted(_REGION_EDGES, x, "left"), np.searchsorted(_REGION_EDGES, x, "right")
        )
        index[np.isnan(x)] = len(edges) - 1
        for position, (low, high) in enumerate([*pairwise(edges), (math.nan, math.nan)]):
            inside = index == position
            if count := int(self._counts[inside].sum()):
                worst = float(self._ulps[inside].max()), float(self._absolute[inside].max())
                yield Region(low, high, count, int(self._over[inside].sum()), *worst)
