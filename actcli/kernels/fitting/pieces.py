"""One piece of a fit, from its best coefficients to its formula and its true error."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.decimals import with_exact_decimals
from actcli.core.formula.tree import Node
from actcli.curves.comparison import Gap, greatest_size
from actcli.curves.places import evaluate
from actcli.errors import ActError
from actcli.kernels.fitting.forms import Degrees, form_of
from actcli.kernels.fitting.formulas import Formula, formula_of
from actcli.kernels.fitting.minimax import Solution, best_ratio
from actcli.kernels.fitting.rounding import rounded
from actcli.kernels.fitting.samples import Samples
from actcli.kernels.fitting.target import Target
from actcli.rows import Span

FLOOR = 2.0**-56  # of the function's size. Coefficients in float64 can seldom do better.

_EXACT = 2.0**-62  # likewise
_REACH = 1e-14  # likewise: under this, float64 keeps a fit from the least error
_ROUGHLY, _CLOSELY = 1.5e-3, 1e-7  # shares of the error: for choosing a size, and for the fit itself
_MISSED = 1 + 2e-4  # a true error this much above that on the samples shows a peak that they lack
_MOST_REFITS = 4
_SPOILED = 1.01  # times the least error
_USELESS = 0.999  # a relative error, which 0 itself would all but match


class Piece(NamedTuple):
    span: Span
    formula: Formula
    error: Gap  # the true one, of the formula as it is written
    unrounded: float = 0.0  # the error with unrounded coefficients; 0 if both are at float64's limit
    may_be_bettered: bool = False  # by more than 1%, even with those


def error_tree(target: Target, formula: Formula) -> Node:
    """With the formula as `compare` reads it."""
    as_read = with_exact_decimals(Activation(name="fit", definition=formula.tree))
    return target.error_of(as_read.expression.root)


def _solve(target: Target, degrees: Degrees, span: Span, tolerance: float) -> Solution:
    form = form_of(target, span, degrees)
    is_a_point = span[1] - span[0] <= max(abs(span[0]) * 2.0**-50, 1e-300)
    start = form.empty_ratio(Degrees(form.lowest) if is_a_point else degrees)
    return best_ratio(Samples.spread(target, form, start), start, tolerance)


def rough_error(target: Target, degrees: Degrees, span: Span) -> float:
    return _solve(target, degrees, span, _ROUGHLY).error


def best_piece(target: Target, span: Span, degrees: Degrees, rounding_tries: int) -> Piece:
    found, least, solutions = list[Piece](), math.inf, _solutions(target, degrees, span)
    best = next(solutions)
    for solution in chain([best], solutions):
        if solution.error * _SPOILED >= least:
            break
        found += _finished(solution, span, rounding_tries)
        least = min((piece.error.size for piece in found), default=math.inf)
        if least <= max(solution.error * _SPOILED, solution.samples.size * FLOOR * 8):
            break
    if target.is_relative and _USELESS < least < math.inf:
        raise ActError(
            "no fit of this size was found with a relative error under 1.",
            "Narrow the --range, or give --pieces.",
        )
    if not found and target.number_format.is_narrow:
        raise ActError(
            f"this fit's coefficients cannot be held in {target.number_format.name}.",
            "Try a wider --dtype, or a narrower --range.",
        )
    if not found:
        raise ActError("no fit was found whose error has a bound.", "Narrow the --range.")
    piece = min(found, key=lambda piece: piece.error.size)
    if least <= (reach := best.samples.size * _REACH):
        return piece
    is_in_doubt = degrees.bottom > 0 and best.error > reach and not best.alternates
    return piece._replace(unrounded=best.error, may_be_bettered=is_in_doubt)


def _solutions(target: Target, degrees: Degrees, span: Span) -> Iterator[Solution]:
    """The best, and then those of lower degrees, which may end up better where rounding spoils it.

    A ratio that is exact may have a common factor, so it gives way to a lower one that is exact too.
    """
    solution = _solve(target, degrees, span, _CLOSELY)
    while True:
        form = solution.samples.form
        fewer = form.stride if degrees.bottom else 2
        is_exact = solution.error <= solution.samples.size * _EXACT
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
        if gap.size <= max(held.error * _MISSED, held.samples.size * FLOOR):
            return
        beside = gap.x + (span[1] - span[0]) * np.outer([-1, 0, 1], 4.0 ** -np.arange(3, 12)).ravel()
        solution = best_ratio(solution.samples.with_points(np.r_[beside, -beside]), solution.ratio, _CLOSELY)


def _true_error(error: Node, span: Span) -> Gap:
    if span[0] == span[1]:
        return Gap(abs(float(evaluate(error, span[:1])[0])), span[0])
    return greatest_size(error, span)
