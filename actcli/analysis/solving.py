"""Every x at which a function takes a value."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.analysis.crossings import refined, runs, with_neighbours
from actcli.analysis.curves import LARGEST, NEAR_ZERO, joins_of, sign_of, waves, whole_line
from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.core.formula.tree import node, number

MOST_SOLUTIONS = 1000
_FEW_WAVES = 10.0  # how far out the solutions of a function that waves are listed, unless a range is given


class Solution(NamedTuple):
    x: float
    to: float | None = None  # the end of a stretch of solutions that starts at x


class Solutions(NamedTuple):
    found: list[Solution]
    are_all: bool


class Solver:
    """Splits the line where the slope changes sign, and bisects on true signs, which never underflow."""

    def __init__(self, function: Activation, span: tuple[float, float] | None) -> None:
        self._function, self._span = function, span
        x = whole_line(function)
        if span:
            x = np.union1d(
                x[(x > span[0]) & (x < span[1])], np.linspace(*span, 20_001 if waves(function) else 1001)
            )
        elif waves(function):
            far = np.geomspace(NEAR_ZERO, 1e300, 300)
            x = np.unique(np.concatenate([x, far, -far]))
        self._touches: list[tuple[float, float]] = []  # neighbouring floats between which the slope turns
        for order in (2, 1):
            close = x if span or not waves(function) else x[abs(x) <= NEAR_ZERO]
            close, signs = refined(sign_of(function.expression.derived(order).root), close)
            x = np.union1d(x, close)
        changes = np.flatnonzero(signs[1:] * signs[:-1] < 0)
        self._touches = list(zip(close[changes].tolist(), close[changes + 1].tolist(), strict=True))
        self._is_crowded = len(changes) > len(close) / 20
        self._x = with_neighbours(x, joins_of(function))

    def solve(self, y: float) -> Solutions:
        if math.isinf(y):  # only a pole that is itself a float can give this
            joins = np.array(joins_of(self._function))
            hit = joins[(self._function.evaluate(joins) == y) & np.isin(joins, self._x)]
            return Solutions([Solution(x) for x in hit.tolist()], True)
        gap = Activation(name="gap", definition=node("sub", self._function.expression.root, number(y)))
        stretches = list(runs(*refined(sign_of(gap.tree), self._x)))
        found = [self._stretch(run.first, run.last) for run in stretches if run.kind == 0]
        crossed = [(a.last, b.first) for a, b in pairwise(stretches) if a.kind * b.kind < 0]
        touched = [pair for pair in self._touches if pair not in crossed]
        found += [Solution(x) for x in self._roots(gap, crossed, is_crossing=True)]
        found += [Solution(x) for x in self._roots(gap, touched, is_crossing=False)]
        return self._listed(sorted(set(found), key=lambda each: each.x))

    def _stretch(self, first: float, last: float) -> Solution:
        if first == last:
            return Solution(first)
        ends = [math.copysign(math.inf, x) if abs(x) == LARGEST else x for x in (first, last)]
        return Solution(*ends)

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

    def _listed(self, found: list[Solution]) -> Solutions:
        if waves(self._function) and self._span is None:
            near = [each for each in found if abs(each.x) <= _FEW_WAVES or (each.to or 0) * each.x < 0]
            return Solutions(near or sorted(sorted(found, key=lambda each: abs(each.x))[:2]), False)
        is_whole = len(found) <= MOST_SOLUTIONS and not (waves(self._function) and self._is_crowded)
        return Solutions(found[:MOST_SOLUTIONS], is_whole)
