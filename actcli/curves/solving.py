"""Every x at which a function takes a value."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.core.formula.tree import node, number
from actcli.curves.crossings import with_neighbours
from actcli.curves.samples import (
    LARGEST,
    NEAR_ZERO,
    extend_to_infinity,
    has_periodic_term,
    joins_of,
    refine_signs,
    sample_points,
    sample_whole_line,
    sign_runs,
    value_at,
)
from actcli.errors import InputError
from actcli.rows import Span

MOST_SOLUTIONS = 1000
_MOST_SAMPLES = 500_000
_PERIODIC_RANGE = 10.0  # with a periodic term and no range, solutions are listed this far out


class Solution(NamedTuple):
    x: float
    to: float | None = None  # the end of a stretch of solutions that starts at x


class Solutions(NamedTuple):
    found: list[Solution]
    are_all: bool


def _nearly_zero(gap: Activation, x: float) -> bool:
    """Whether it falls to 0 before the next float, at the edge of its domain."""
    return bool(gap(x) != 0 and value_at(gap, x) == 0)


def solve(function: Activation, values: Sequence[float], span: Span | None = None) -> dict[float, Solutions]:
    """The solutions of f(x) = y for each of some values of y."""
    if any(map(math.isnan, values)):
        raise InputError("no function is ever NaN; Y must be a number.")
    solver = Solver(function, span)
    return {y: solver.solve(y) for y in values}


class Solver:
    """Splits the line where the slope changes sign, and bisects on true signs, which never underflow."""

    def __init__(self, function: Activation, span: Span | None) -> None:
        self._function, self._span = function, span
        x = sample_whole_line(function)
        self._is_crowded = False
        if span:
            # The floats beside each end count too, since a root at pi lies just past the float pi.
            x = with_neighbours(np.array([-LARGEST, LARGEST]), list(span))[1:-1]
            x = np.union1d(x, sample_points([function], *span))
            x = self._subdivide(x) if has_periodic_term(function) else x
        elif has_periodic_term(function):
            far = np.geomspace(NEAR_ZERO, 1e300, 300)
            x = np.unique(np.concatenate([x, far, -far]))
        self._touches: list[tuple[float, float]] = []  # neighbouring floats between which the slope turns
        for order in (2, 1):
            close = x if span or not has_periodic_term(function) else x[abs(x) <= NEAR_ZERO]
            close, signs = refine_signs(function.expression.differentiate(order).root, close)
            x = np.union1d(x, close)
        changes = np.flatnonzero(signs[1:] * signs[:-1] < 0)
        self._touches = list(zip(close[changes].tolist(), close[changes + 1].tolist(), strict=True))
        self._x = with_neighbours(x, joins_of(function))

    @np.errstate(all="ignore")
    def _subdivide(self, x: Array) -> Array:
        """Halve the steps until that shows no more turns, then stop at the last turn that can be listed."""
        counts: list[int] = []
        while len(counts) < 3 or len(set(counts[-3:])) > 1:
            if len(x) > _MOST_SAMPLES:
                self._is_crowded = True
                break
            x = np.union1d(x, x[1:] * 0.382 + x[:-1] * 0.618)
            signs = np.sign(self._function.estimate(x, 1))
            counts.append(len(turns := np.flatnonzero(signs[1:] * signs[:-1] < 0)))
        if len(turns) > 2 * MOST_SOLUTIONS:
            self._is_crowded, x = True, x[: turns[2 * MOST_SOLUTIONS]]
        return x

    def solve(self, y: float) -> Solutions:
        if math.isinf(y):  # only a pole that is itself a float can give this
            poles = np.array(joins_of(self._function))
            hit = poles[(self._function.evaluate(poles) == y) & np.isin(poles, self._x)]
            return Solutions([Solution(x) for x in hit.tolist()], True)
        gap = Activation(name="gap", definition=node("sub", self._function.expression.root, number(y)))
        joins = joins_of(self._function)
        stretches = sign_runs(gap.tree, self._x, joins)
        found = [self._stretch(run.first, run.last) for run in stretches if run.kind == 0]
        crossed = [(a.last, b.first) for a, b in pairwise(stretches) if a.kind * b.kind < 0]
        touched = [pair for pair in self._touches if pair not in crossed]
        found += [Solution(x) for x in self._roots(gap, crossed, is_crossing=True)]
        found += [Solution(x) for x in self._roots(gap, touched, is_crossing=False)]
        edges = [
            run
            for a, b in pairwise(stretches)
            if math.isnan(a.kind + b.kind)
            for run in ((a, a.last), (b, b.first))
        ]
        found += [
            Solution(x) for run, x in edges if abs(run.kind) == 1 and x in joins and _nearly_zero(gap, x)
        ]
        return self._limit_count(sorted(set(map(self._within_span, found)), key=lambda each: each.x))

    def _within_span(self, solution: Solution) -> Solution:
        low, high = self._span or (-math.inf, math.inf)
        x, to = min(max(solution.x, low), high), None if solution.to is None else min(solution.to, high)
        return Solution(x, to if to is not None and to > x else None)

    def _stretch(self, first: float, last: float) -> Solution:
        if first == last:
            return Solution(first)
        return Solution(extend_to_infinity(first), extend_to_infinity(last))

    @np.errstate(all="ignore")
    def _roots(self, gap: Activation, pairs: list[tuple[float, float]], is_crossing: bool) -> list[float]:
        """Of pairs of neighbouring floats, those that have a root between them, and no jump or pole."""
        if not pairs:
            return []
        x = np.array(pairs)
        y, slopes, step = gap.evaluate(x), gap.evaluate(x, 1), x[:, 1] - x[:, 0]
        at_a_join = np.isin(x, joins_of(self._function)).any(axis=1)
        if is_crossing:
            rise = y[:, 1] - y[:, 0]
            along_the_slope = (abs(rise) <= 4 * abs(slopes).max(axis=1) * step) & (
                (slopes * rise[:, None]).max(axis=1) > 0
            )
            is_root = (~at_a_join | along_the_slope) & (np.nextafter(x[:, 0], np.inf) == x[:, 1])
        else:  # the turn lies within a step, and so does the way down to 0
            reaches = (abs(y) <= abs(slopes) * step[:, None]).all(axis=1) & (y != 0).all(axis=1)
            is_root = reaches & (np.sign(slopes[:, 1]) == np.sign(y[:, 1]))
        nearest: Array = np.where(abs(y[:, 0]) <= abs(y[:, 1]), x[:, 0], x[:, 1])
        return list(nearest[is_root].tolist())

    def _limit_count(self, found: list[Solution]) -> Solutions:
        if has_periodic_term(self._function) and self._span is None:
            near = [each for each in found if abs(each.x) <= _PERIODIC_RANGE or (each.to or 0) * each.x < 0]
            return Solutions(near or sorted(sorted(found, key=lambda each: abs(each.x))[:2]), False)
        is_whole = len(found) <= MOST_SOLUTIONS and not (
            has_periodic_term(self._function) and self._is_crowded
        )
        return Solutions(found[:MOST_SOLUTIONS], is_whole)
