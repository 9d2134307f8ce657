"""Whole fits: of a given size, or of the least size that stays within an error."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.core.activation import Activation
from actcli.core.decimals import with_exact_decimals
from actcli.core.formula.tree import Node
from actcli.curves.comparison import Gap, greatest_size
from actcli.curves.floats import within
from actcli.curves.places import evaluate
from actcli.errors import ActError
from actcli.kernels.fitting.break_points import TOLERANCE, Cutter
from actcli.kernels.fitting.forms import Degrees, form_of
from actcli.kernels.fitting.formulas import Formula, formula_of
from actcli.kernels.fitting.minimax import Solution, best_ratio
from actcli.kernels.fitting.rounding import rounded
from actcli.kernels.fitting.samples import Samples
from actcli.kernels.fitting.target import Target
from actcli.rows import Span

_ROUGHLY, _CLOSELY = 1.5e-3, 1e-7  # shares of the error: for choosing a size, and for the fit itself
_MISSED = 1 + 2e-4  # a true error this much above that on the samples shows a peak that they lack
_MOST_REFITS = 4
_SPOILED = 1.01  # times the least error
_USELESS = 0.999  # a relative error, which 0 itself would all but match
_EXACT = 2.0**-62  # of the function's size
_ROUNDING_TRIES = 48  # shared among the pieces
_FLOOR = 2.0**-56  # of the function's size. Coefficients in float64 can seldom do better.
_MOST_LARGER = 4  # sizes to try, where rounding the coefficients keeps a fit from its error
_HOPELESS = 8  # times that error
_TRIAL_POINTS = 20_000


class Piece(NamedTuple):
    span: Span
    formula: Formula
    error: Gap  # the true one, of the formula as it is written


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
        for span, formula, _ in self.pieces:
            x = np.r_[np.linspace(*span, _TRIAL_POINTS // len(self.pieces) + 200), self.target.landmarks]
            x = within(x, span).astype(working).astype(np.float64)
            x = x[(x >= span[0]) & (x <= span[1]) & (abs(x) >= np.finfo(working).tiny)]
            true, got = self.target.values(x), formula.computed(x.astype(working)).astype(np.float64)
            errors = np.where(np.isfinite(got), abs((true - got).pair[0]), np.inf)
            errors = errors / (abs(true.pair[0]) if self.target.is_relative else 1)
            greatest = max(greatest, float(np.fmax.reduce(errors, initial=0)))
        return greatest


def error_tree(target: Target, formula: Formula) -> Node:
    """With the formula as `compare` reads it."""
    as_read = with_exact_decimals(Activation(name="fit", definition=formula.tree))
    return target.error_of(as_read.expression.root)


def fit_of_size(target: Target, degrees: Degrees, count: int = 1) -> Fit:
    limits.FIT_DEGREE.check(sum(degrees))
    limits.FIT_PIECES.check(count)
    spans = [target.span] if count == 1 else _cutter(target, degrees).best(count, target.joins)
    return Fit(target, degrees, [_piece(target, span, degrees, _ROUNDING_TRIES // count) for span in spans])


def fit_of_least_degree(target: Target, allowed: float, count: int = 1) -> Fit:
    def is_enough(degree: int) -> bool:
        if count > 1:
            return _cutter(target, Degrees(degree)).fewest(allowed * (1 + TOLERANCE), count) is not None
        return _rough_error(target, Degrees(degree), target.span) <= allowed * (1 + _CLOSELY)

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
    return max(Samples.spread(target, form, form.empty_ratio(Degrees(0))).size * _FLOOR, 1e-290)


def _refuse_under_floor(target: Target, allowed: float) -> None:
    if allowed < _floor_of(target) / 16:
        raise ActError(f"an error of {allowed:g} is finer than coefficients in float64 can reach here.")


def _cutter(target: Target, degrees: Degrees) -> Cutter:
    return Cutter(
        partial(_rough_error, target, degrees), target.span, degrees, target.jumps, _floor_of(target)
    )


def _solve(target: Target, degrees: Degrees, span: Span, tolerance: float) -> Solution:
    form = form_of(target, span, degrees)
    is_a_point = span[1] - span[0] <= max(abs(span[0]) * 2.0**-50, 1e-300)
    start = form.empty_ratio(Degrees(form.lowest) if is_a_point else degrees)
    return best_ratio(Samples.spread(target, form, start), start, tolerance)


def _rough_error(target: Target, degrees: Degrees, span: Span) -> float:
    return _solve(target, degrees, span, _ROUGHLY).error


def _piece(target: Target, span: Span, degrees: Degrees, rounding_tries: int) -> Piece:
    found, least = list[Piece](), math.inf
    for solution in _solutions(target, degrees, span):
        if solution.error * _SPOILED >= least:
            break
        found += _finished(solution, span, rounding_tries)
        least = min((piece.error.size for piece in found), default=math.inf)
        if least <= max(solution.error * _SPOILED, solution.samples.size * _FLOOR * 8):
            break
    if target.is_relative and _USELESS < least < math.inf:
        raise ActError(
            "no fit of this size was found with a relative error under 1.",
            "Narrow the --range, or give --pieces.",
        )
    if not found:
        raise ActError(
            f"no fit of bounded error was found with coefficients in {target.number_format.name}.",
            "Try a wider --dtype, or a narrower --range.",
        )
    return min(found, key=lambda piece: piece.error.size)


def _solutions(target: Target, degrees: Degrees, span: Span) -> Iterator[Solution]:
    """The best, and then those of lower degrees, which may end up better where rounding spoils it.

    A ratio that is exact may have a common factor, so it gives way to a lower one that is exact too.
    """
    solution = _solve(target, degrees, span, _CLOSELY)
    while True:
        form = solution.samples.form
        fewer, is_exact = (
            form.stride if degrees.bottom else 2,
            solution.error <= solution.samples.size * _EXACT,
        )
        if not (may_give_way := is_exact and degrees.bottom and degrees.top - fewer >= form.lowest):
            yield solution
        if degrees.top - fewer < form.lowest:
            return
        degrees = Degrees(degrees.top - fewer, max(degrees.bottom - fewer, 0))
        lower = _solve(target, degrees, span, _CLOSELY)
        if may_give_way and lower.error > lower.samples.size * _EXACT:
            yield solution
        solution = lower


def _finished(solution: Solution, span: Span, rounding_tries: int) -> Iterator[Piece]:
    """The search for the true error is also the check on the samples: a peak that it finds joins them."""
    for _ in range(_MOST_REFITS):
        if (held := rounded(solution, rounding_tries)) is None:
            return
        formula = formula_of(held)
        if not math.isfinite((gap := _true_error(error_tree(held.samples.target, formula), span)).size):
            return
        yield Piece(span, formula, gap)
        if gap.size <= max(held.error * _MISSED, held.samples.size * _FLOOR):
            return
        beside = gap.x + (span[1] - span[0]) * np.outer([-1, 0, 1], 4.0 ** -np.arange(3, 12)).ravel()
        solution = best_ratio(solution.samples.with_points(np.r_[beside, -beside]), solution.ratio, _CLOSELY)


def _true_error(error: Node, span: Span) -> Gap:
    if span[0] == span[1]:
        return Gap(abs(float(evaluate(error, span[:1])[0])), span[0])
    return greatest_size(error, span)
