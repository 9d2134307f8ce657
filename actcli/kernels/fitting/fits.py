"""Whole fits: of a given size, or of the least size that stays within an error."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.curves.floats import within
from actcli.errors import ActError
from actcli.kernels.fitting.break_points import TOLERANCE, Cutter
from actcli.kernels.fitting.forms import Degrees, form_of
from actcli.kernels.fitting.pieces import FLOOR, Piece, best_piece, rough_error
from actcli.kernels.fitting.samples import Samples
from actcli.kernels.fitting.target import Target

_ROUNDING_TRIES = 48  # shared among the pieces
_MOST_LARGER = 4  # sizes to try, where rounding the coefficients keeps a fit from its error
_HOPELESS = 8  # times that error
_TRIAL_POINTS = 20_000


class Fit(NamedTuple):
    target: Target
    degrees: Degrees
    pieces: list[Piece]

    @property
    def max_error(self) -> float:
        return max(piece.error.size for piece in self.pieces)

    @np.errstate(all="ignore")
    def computed_error(self) -> float:
        """The greatest on many points, with each operation rounded as C's float or double rounds it."""
        working = np.float32 if self.target.number_format.is_narrow else np.float64
        greatest = 0.0
        for span, formula, *_ in self.pieces:
            x = np.r_[np.linspace(*span, _TRIAL_POINTS // len(self.pieces) + 200), self.target.landmarks]
            x = within(x, span).astype(working).astype(np.float64)
            x = x[(x >= span[0]) & (x <= span[1]) & (abs(x) >= np.finfo(working).tiny)]
            true, got = self.target.values(x), formula.computed(x.astype(working)).astype(np.float64)
            errors = np.where(np.isfinite(got), abs((true - got).pair[0]), np.inf)
            errors = errors / (abs(true.pair[0]) if self.target.is_relative else 1)
            greatest = max(greatest, float(np.fmax.reduce(errors, initial=0)))
        return greatest


def fit_of_size(target: Target, degrees: Degrees, count: int = 1) -> Fit:
    limits.FIT_DEGREE.check(sum(degrees))
    limits.FIT_PIECES.check(count)
    spans = [target.span] if count == 1 else _cutter(target, degrees).best(count, target.joins)
    return Fit(
        target, degrees, [best_piece(target, span, degrees, _ROUNDING_TRIES // count) for span in spans]
    )


def fit_of_least_degree(target: Target, allowed: float, count: int = 1) -> Fit:
    def is_enough(degree: int) -> bool:
        if count > 1:
            return _cutter(target, Degrees(degree)).fewest(allowed * (1 + TOLERANCE), count) is not None
        return rough_error(target, Degrees(degree), target.span) <= allowed

    limits.FIT_PIECES.check(count)
    _refuse_under_floor(target, allowed)
    degrees = range(target.zero[1] if target.zero else 0, limits.FIT_DEGREE.most + 1)
    if not (degrees := degrees[bisect_left(degrees, True, key=is_enough) :]):
        raise ActError(
            f"no polynomial of degree up to {limits.FIT_DEGREE.most} stays within {allowed:g}"
            + (f" in {count} pieces." if count > 1 else "."),
            "Give a --degree and no --pieces, to find the fewest pieces that do.",
        )
    return _first_within(allowed, degrees, lambda degree: fit_of_size(target, Degrees(degree), count))


def fit_of_fewest_pieces(target: Target, allowed: float, degrees: Degrees) -> Fit:
    limits.FIT_DEGREE.check(sum(degrees))
    _refuse_under_floor(target, allowed)
    most = limits.FIT_PIECES.most
    if (count := _cutter(target, degrees).fewest(allowed * (1 + TOLERANCE), most)) is None:
        raise ActError(
            f"even {most} pieces, which is the limit, cannot stay within {allowed:g}.", limits.FIT_PIECES.fix
        )
    counts = dict.fromkeys(
        min(count + more + count * more**2 // 50, most) for more in range(_MOST_LARGER + 1)
    )
    return _first_within(allowed, counts, partial(fit_of_size, target, degrees))


def _first_within(allowed: float, sizes: Iterable[int], fit_of: Callable[[int], Fit]) -> Fit:
    least = math.inf
    for size in list(sizes)[: _MOST_LARGER + 1]:
        if (fit := fit_of(size)).max_error <= allowed:
            return fit
        if (least := min(least, fit.max_error)) > allowed * _HOPELESS:
            break
    raise ActError(
        f"with coefficients in {fit.target.number_format.name}, no fit was found within {allowed:g}. "
        f"The closest leaves {least:.3g}."
    )


def _floor_of(target: Target) -> float:
    form = form_of(target, target.span, Degrees(limits.FIT_DEGREE.most))
    return max(Samples.spread(target, form, form.empty_ratio(Degrees(0))).size * FLOOR, 1e-290)


def _refuse_under_floor(target: Target, allowed: float) -> None:
    if allowed < _floor_of(target) / 16:
        raise ActError(f"an error of {allowed:g} is finer than coefficients in float64 can reach here.")


def _cutter(target: Target, degrees: Degrees) -> Cutter:
    return Cutter(
        partial(rough_error, target, degrees), target.span, degrees, target.jumps, _floor_of(target)
    )
