"""Every x at which a function takes a value."""

import math
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.goals import QUICK_SIGN
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import sign_of
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import ZERO, Node, node
from actcli.curves.doubts import Doubts
from actcli.curves.floats import WHOLE_LINE, extend_to_infinity, neighbour, within
from actcli.curves.periods import period_of
from actcli.curves.places import exactly_at
from actcli.curves.zeros import pieces_of, zeros_of
from actcli.rows import Span

MOST_SOLUTIONS = 1000
_NEAR = 10.0  # of endless solutions, those this close to 0 are listed
_HALVES = 400  # on each side of 0


class Solution(NamedTuple):
    x: float
    to: float | None = None  # the end of a stretch of solutions that starts at x


class Solutions(NamedTuple):
    found: list[Solution]
    are_all: bool
    sampled: tuple[Span, ...] = ()


def solve(root: Node, value: Node, span: Span | None) -> Solutions:
    """The solutions of an equation between two lowered trees."""
    gap = root if value is ZERO else node("sub", root, value)
    if span:
        return _within(gap, span)
    if (period := period_of(gap)) and not period.drifts:
        first = _within(gap, period.window)
        if first.found == [Solution(*period.window)]:
            return Solutions([Solution(-math.inf, math.inf)], True, first.sampled and (WHOLE_LINE,))
        reach = _NEAR + period.length  # which takes in the whole of any stretch that begins near 0
        return _near_zero(_within(gap, (-reach, reach))) if first.found else first
    every = _within(gap, WHOLE_LINE)
    if every.are_all:
        return every
    near = _within(gap, (-_NEAR, _NEAR))  # where the search can afford far more waves
    return _near_zero(near if len(near.found) > len([*filter(_is_near, every.found)]) else every)


def solve_for_infinity(root: Node, y: float, span: Span | None) -> Solutions:
    """Only a pole that is itself a float can give that."""
    pieces = pieces_of(root, span or WHOLE_LINE)
    found = [Solution(each.x) for each in pieces.joins if not each.zero_of and exactly_at(root, each)[0] == y]
    return _nearest_of(found, pieces.doubts)


def _within(gap: Node, span: Span) -> Solutions:
    """The floats beside each end count too, since a root at pi lies just past the float pi."""
    low, high = span
    zeros = zeros_of(gap, (neighbour(low, -1), neighbour(high, 1)))
    ends = [(each.x, each.x) for each in zeros.points] + [(a.x, b.x) for a, b in zeros.stretches]
    isolated = _isolated_points(gap, span)
    roots = isolated[sign_of(gap, isolated) == 0].tolist()
    ends += [(x, x) for x in roots if not any(first <= x <= last for first, last in ends)]
    ends = sorted((max(first, low), min(last, high)) for first, last in ends if first <= high and last >= low)
    found = [Solution(a) if a == b else Solution(*map(extend_to_infinity, (a, b))) for a, b in ends]
    return _nearest_of(found, zeros.doubts) if found or not isolated.size else Solutions([], are_all=False)


def _isolated_points(gap: Node, span: Span) -> Array:
    """A negative number to a varying power, as in (−2)^x, has values only at points, which no search sees."""
    if not any(each.op == "pow" and each.args[1].has_x for each in expression_of(gap).steps):
        return np.empty(0)
    x = within(np.arange(-_HALVES, _HALVES + 1) / 2, span)
    isolated: Array = x[np.isnan(sign_of(gap, x + 2.0**-20, QUICK_SIGN))]
    return isolated[~np.isnan(sign_of(gap, isolated))]


def _nearest_of(found: list[Solution], doubts: Doubts) -> Solutions:
    are_all = len(found) <= MOST_SOLUTIONS and not doubts.unknown
    nearest = sorted(found, key=lambda each: abs(each.x))[:MOST_SOLUTIONS]
    return Solutions(sorted(nearest, key=lambda each: each.x), are_all, (*doubts.sampled, *doubts.faint))


def _is_near(solution: Solution) -> bool:
    return solution.x <= _NEAR and (solution.x if solution.to is None else solution.to) >= -_NEAR


def _near_zero(known: Solutions) -> Solutions:
    """Those that are near 0, or else the nearest two."""
    nearest = sorted(sorted(known.found, key=lambda each: abs(each.x))[:2])
    return Solutions(list(filter(_is_near, known.found)) or nearest, False, known.sampled)
