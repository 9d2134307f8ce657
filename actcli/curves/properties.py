"""The properties of an elementwise function. One that sampling cannot determine is None."""

import math
import warnings
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.pairs import nearest
from actcli.core.arithmetic.wide import Array
from actcli.curves.breaks import find_breaks
from actcli.curves.crossings import Classify, Run, refine, runs, with_neighbours
from actcli.curves.samples import (
    LARGEST,
    extend_to_infinity,
    has_periodic_term,
    joins_of,
    sample_points,
    sample_whole_line,
    sign_runs,
    value_at,
)
from actcli.errors import UnsettledWarning

SATURATED = 0.01  # of the greatest slope
_ENDS = np.array([-np.inf, np.inf])


class Turn(NamedTuple):
    x: float
    rises: bool  # from below 0 to above it


class Interval(NamedTuple):
    low: float
    high: float
    has_low: bool = False
    has_high: bool = False


class Tails(NamedTuple):
    """Something holds for all x under `below` and all x over `above`; None where it does not."""

    below: float | None
    above: float | None


class Moments(NamedTuple):
    """For input from N(0, 1)."""

    mean: float
    mean_size: float
    root_mean_square: float

    @property
    def gain(self) -> float:
        """The factor on a layer's weights that keeps the mean square of its input at 1."""
        return 1 / self.root_mean_square if self.root_mean_square else math.inf

    @property
    def zero_centred(self) -> bool:
        return abs(self.mean) < 0.01 * self.mean_size


def _unite(intervals: Iterable[Interval]) -> list[Interval]:
    union: list[Interval] = []
    for each in sorted(intervals, key=lambda each: (each.low, not each.has_low)):
        last = union[-1] if union else None
        if (
            last is None
            or each.low > last.high
            or (each.low == last.high and not (each.has_low or last.has_high))
        ):
            union.append(each)
        elif (each.high, each.has_high) > (last.high, last.has_high):
            union[-1] = last._replace(high=each.high, has_high=each.has_high)
    return union


class Properties:
    def __init__(self, function: Activation) -> None:
        self.function = function
        self.has_periodic_term = has_periodic_term(function)
        self.limits: list[float] = function.evaluate(_ENDS).tolist()
        self.breaks = find_breaks(function, 0)
        self._joins = joins_of(function)

    @cached_property
    def samples(self) -> Array:
        """The samples include the inflections, so that two close turns cannot hide between a pair."""
        return with_neighbours(sample_whole_line(self.function), [turn.x for turn in self._inflections])

    def _turns(self, order: int, x: Array) -> list[Turn]:
        """Each place, other than a pole, where a derivative changes sign."""
        every = sign_runs(self.function.expression.differentiate(order).root, x, self._joins)
        signed = [
            run for run in every if abs(run.kind) == 1 or (math.isnan(run.kind) and run.first < run.last)
        ]
        poles = [each.x for each in self.breaks if not each.is_jump]
        turns = []
        for before, after in pairwise(signed):
            between = [point for point in (0.0, *self._joins) if before.last <= point <= after.first]
            if before.kind * after.kind < 0 and not set(between) & set(poles):
                turns.append(
                    Turn(between[0] if between else before.last / 2 + after.first / 2, after.kind > 0)
                )
        return turns

    @cached_property
    def _inflections(self) -> list[Turn]:
        return self._turns(2, sample_whole_line(self.function))

    @cached_property
    def turns(self) -> list[Turn]:
        return self._turns(1, self.samples)

    @cached_property
    def corners(self) -> list[float]:
        """Where the value or the slope jumps."""
        bends = [each.x for each in find_breaks(self.function, 1) if not math.isnan(each.left + each.right)]
        broken = {each.x for each in self.breaks if not each.is_jump}
        return sorted({*bends, *(each.x for each in self.breaks)} - broken)

    def _between(self, knots: Iterable[float]) -> list[tuple[float, float]]:
        """The stretches between some points on which the function is defined."""
        pieces = list(pairwise([-math.inf, *sorted(set(knots)), math.inf]))
        ends = np.clip(pieces, -LARGEST / 2, LARGEST / 2)
        middle, room = ends.mean(axis=1), 0.37 * (abs(ends) + 1)  # at no whole number, where x^x has a value
        inside = np.clip(
            0.37, np.minimum(ends[:, 0] + room[:, 0], middle), np.maximum(ends[:, 1] - room[:, 1], middle)
        )
        return [
            piece
            for piece, y in zip(pieces, self.function.evaluate(inside), strict=True)
            if not math.isnan(y)
        ]

    @cached_property
    def domain(self) -> list[Interval] | None:
        if self.has_periodic_term and any(not each.is_jump for each in self.breaks):
            return None
        broken = {each.x for each in self.breaks if each.is_pole or not math.isfinite(each.at)}
        points = [
            Interval(x, x, True, True)
            for x in self._joins
            if x not in broken and not math.isnan(self.function(x))
        ]
        return _unite([*(Interval(*piece) for piece in self._between(self._joins)), *points])

    @cached_property
    def range(self) -> list[Interval] | None:
        """Between its joins and turns the function is continuous and monotone, so the ends tell all."""
        if self.has_periodic_term:
            return None
        knots = [*self._joins, *(turn.x for turn in self.turns)]
        at = {x: value_at(self.function, x) for x in knots}
        from_right = at | {each.x: each.right for each in self.breaks} | {-math.inf: self.limits[0]}
        from_left = at | {each.x: each.left for each in self.breaks} | {math.inf: self.limits[1]}
        poles = {each.x for each in self.breaks if each.is_pole}
        parts = [Interval(y, y, True, True) for x, y in at.items() if math.isfinite(y) and x not in poles]
        for start, stop in self._between(knots):
            low, high = sorted([from_right[start], from_left[stop]])
            if math.isnan(low) or math.isnan(high):
                return None
            is_flat = low == high and math.isfinite(low)
            parts.append(Interval(low, high, is_flat, is_flat))
        return _unite(parts)

    @cached_property
    def _slopes(self) -> Array:
        return self.function.evaluate(self.samples, 1)

    @cached_property
    def steepest(self) -> tuple[float, float | None] | None:
        """The slope of greatest size, and its place if that is a single point."""
        peaks = [turn.x for turn in self._inflections]
        placed = [(x, float(self.function.deriv(x))) for x in peaks]
        placed += [
            (each.x, side) for each in find_breaks(self.function, 1) for side in (each.left, each.right)
        ]
        every = [
            *(slope for _, slope in placed),
            *self._slopes.tolist(),
            *self.function.deriv(_ENDS).tolist(),
        ]
        known = [slope for slope in every if not math.isnan(slope)]
        if self.has_periodic_term or not known:
            return None
        greatest = max(known, key=lambda slope: (abs(slope), slope))
        reached = self.samples[
            (self._slopes == greatest) & ~np.isin(self.samples, with_neighbours(_ENDS, peaks))
        ]
        on_a_stretch = math.isfinite(greatest) and bool((self.function.deriv2(reached) == 0).any())
        places = [x for x, slope in placed if math.isclose(slope, greatest, rel_tol=1e-14)]
        return greatest, places[0] if places and not on_a_stretch else None

    @cached_property
    def monotone(self) -> bool | None:
        steps = [
            step
            for each in self.breaks
            for step in (each.at - each.left, each.right - each.at, each.right - each.left)
        ]
        changes = np.concatenate([self._slopes, steps])
        if self.turns or ((changes > 0).any() and (changes < 0).any()):
            return False
        return None if self.has_periodic_term else True

    def _stretches(self, holds: Classify) -> list[Run]:
        x = with_neighbours(self.samples, [turn.x for turn in self.turns])
        with warnings.catch_warnings(action="ignore", category=UnsettledWarning):  # at an edge itself
            found = [run for run in runs(*refine(holds, x)) if run.kind]
        return [Run(1, extend_to_infinity(run.first), extend_to_infinity(run.last)) for run in found]

    @cached_property
    def saturation(self) -> list[Run] | None:
        """Where the slope stays under 1% of its greatest size, or of 1 if it has none; but not at a turn."""
        if self.steepest is None:
            return None
        greatest = abs(self.steepest[0])
        least = SATURATED * (greatest if 0 < greatest < math.inf else 1)
        return [
            run
            for run in self._stretches(lambda x: abs(self.function.evaluate(x, 1)) < least)
            if math.isinf(run.last - run.first)
            or (run.first < run.last and not any(run.first <= turn.x <= run.last for turn in self.turns))
        ]

    def rounds_to_limit(self, number_format: NumberFormat) -> Tails:
        """Where the result in a format is the limit itself: saturated, underflowed or overflowed."""
        low, high = number_format.round(np.array(self.limits))
        below = tails_of(self._stretches(lambda x: self.function.evaluate(x, 0, number_format) == low)).below
        above = tails_of(self._stretches(lambda x: self.function.evaluate(x, 0, number_format) == high)).above
        largest = 2.0**number_format.max_exponent
        return Tails(
            *(
                x if x is not None and abs(x) < largest and not self.has_periodic_term else None
                for x in (below, above)
            )
        )

    @cached_property
    @np.errstate(all="ignore")
    def moments(self) -> Moments | None:
        """None where the function is undefined somewhere, or where two grids do not agree on them."""
        if any(each.is_pole or math.isnan(each.left + each.right) for each in self.breaks):
            return None
        moments = _moments(self.function, 38, 609)
        if not np.allclose(
            moments[::2], _moments(self.function, 30, 811)[::2], 1e-7, 1e-9 * moments.mean_size
        ):
            return None
        if not all(map(math.isfinite, moments)):
            return None
        is_noise = abs(moments.mean) < 1e-14 * moments.mean_size  # the sum's own rounding
        return Moments(
            *(float(f"{each:.15g}") for each in (moments._replace(mean=0.0) if is_noise else moments))
        )


def tails_of(stretches: list[Run]) -> Tails:
    below = [run.last for run in stretches if run.first == -math.inf]
    above = [run.first for run in stretches if run.last == math.inf]
    return Tails(
        *(None if not edge else edge[0] if abs(edge[0]) > 1e-322 else 0.0 for edge in (below, above))
    )


@np.errstate(all="ignore")
def _moments(function: Activation, reach: float, count: int) -> Moments:
    """Integrate over ±reach by Gauss-Legendre quadrature."""
    edges = sample_points([function], -reach, reach, count)
    nodes, weights = np.polynomial.legendre.leggauss(5)
    half = np.diff(edges)[:, None] / 2
    x = edges[:-1, None] + half * (1 + nodes)
    mass = half * weights * np.exp(-x * x / 2) / math.sqrt(2 * math.pi)
    y = nearest(function.true_values(x, 0, FLOAT64))
    size = float(abs(y * np.sqrt(mass)).max()) or 1.0
    return Moments(
        float((mass * y).sum()),
        float((mass * abs(y)).sum()),
        size * math.sqrt(((y * np.sqrt(mass) / size) ** 2).sum()),
    )
