"""Every x at which a function takes a value."""

import math
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.goals import QUICK_SIGN
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import ZERO, Node, node
from actcli.curves.doubts import Doubts
from actcli.curves.floats import WHOLE_LINE, extend_to_infinity, neighbour
from actcli.curves.periods import period_of
from actcli.curves.places import exactly_at
from actcli.curves.signs import sign_of
from actcli.curves.zeros import pieces_of, zeros_of
from actcli.rows import Span

MOST_SOLUTIONS = 1000
_NEAR = 10.0  # of endless solutions, those this close to 0 are listed
_WHOLE_NUMBERS = 100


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
        return _near_zero(gap, first, period.window) if first.found else first
    every = _within(gap, WHOLE_LINE)
    return every if every.are_all else _near_zero(gap, every, WHOLE_LINE)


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
    ends += [(x, x) for x in _at_whole_numbers(gap) if not any(first <= x <= last for first, last in ends)]
    ends = sorted((max(first, low), min(last, high)) for first, last in ends if first <= high and last >= low)
    found = [Solution(a) if a == b else Solution(*map(extend_to_infinity, (a, b))) for a, b in ends]
    return _nearest_of(found, zeros.doubts)


def _at_whole_numbers(gap: Node) -> list[float]:
    """A negative number to a varying power, as in (−2)^x, has values only at points, which no search sees."""
    if not any(each.op == "pow" and each.args[1].has_x for each in expression_of(gap).steps):
        return []
    x = np.arange(-_WHOLE_NUMBERS, _WHOLE_NUMBERS + 1.0)
    x = x[np.isnan(sign_of(gap, x + 0.37, QUICK_SIGN))]
    return list(x[sign_of(gap, x) == 0].tolist())


def _nearest_of(found: list[Solution], doubts: Doubts) -> Solutions:
    are_all = len(found) <= MOST_SOLUTIONS and not doubts.unknown
    nearest = sorted(found, key=lambda each: abs(each.x))[:MOST_SOLUTIONS]
    return Solutions(sorted(nearest, key=lambda each: each.x), are_all, (*doubts.sampled, *doubts.faint))


def _near_zero(gap: Node, known: Solutions, searched: Span) -> Solutions:
    """Those within reach of 0, with the whole of any stretch; or else the two nearest of those known."""
    reach = _NEAR + (searched[1] if searched[1] < _NEAR * 100 else _NEAR)
    near = _within(gap, (-_NEAR, _NEAR))
    if any(_NEAR in (-each.x, each.to) and each.to for each in near.found):
        wider = _within(gap, (-reach, reach)) if searched != WHOLE_LINE else known
        near = wider._replace(
            found=[
                each for each in wider.found if each.x <= _NEAR and max(each.x, each.to or each.x) >= -_NEAR
            ]
        )
    found = near.found or sorted(sorted(known.found, key=lambda each: abs(each.x))[:2])
    return Solutions(found, False, near.sampled)
