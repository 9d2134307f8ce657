"""The properties of an elementwise function. One that cannot be determined is None."""

import math
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.formula.interval_rules import CONTINUOUS, DEFINED
from actcli.curves.breaks import Join
from actcli.curves.crossings import Run
from actcli.curves.doubts import Doubts
from actcli.curves.floats import WHOLE_LINE, extend_to_infinity
from actcli.curves.greatest import Greatest, greatest_slope
from actcli.curves.periods import period_of
from actcli.curves.saturation import Tails, saturated_stretches, tails_at_limits
from actcli.curves.shape import shape_of
from actcli.rows import Span


class Extremum(NamedTuple):
    x: float
    y: float
    is_minimum: bool


class Interval(NamedTuple):
    low: float
    high: float
    has_low: bool = False
    has_high: bool = False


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


def _has_value(knot: Join) -> bool:
    return math.isfinite(knot.at) and not knot.is_pole


def _lies_in(stretches: Iterable[Span], start: Join, stop: Join) -> bool:
    return any(low <= start.x and stop.x <= high for low, high in stretches)


class Properties:
    """On a span, or else on the whole line. For a function that repeats, two periods stand for that."""

    def __init__(self, function: Activation, span: Span | None = None) -> None:
        self.function, self.span, root = function, span, function.expression.root
        self.period = None if span else period_of(root)
        self.shape = shape_of(root, span or (self.period.window if self.period else WHOLE_LINE))

    @cached_property
    def doubts(self) -> Doubts:
        return self.shape.slope.doubts | Doubts(self._steepest.sampled) | self._saturation[1]

    @cached_property
    def limits(self) -> list[float]:
        """At −∞ and ∞, or at the span's ends from within."""
        if self.period:
            return list(self.function.evaluate(np.array([-np.inf, np.inf])).tolist())
        first, last = self.shape.ends
        return [first.right, last.left]

    @property
    def reaches_ends(self) -> list[bool]:
        """Whether the domain may go on to each end."""
        if self.period or self.domain is None:
            return [True, True]
        edges = {x for each in self.domain for x in each[:2]}
        return [extend_to_infinity(x) in edges for x in self.shape.span]

    def _is_in_first_period(self, x: float) -> bool:
        return not self.period or 0 <= x < self.period.length * (1 - 1e-12)

    @cached_property
    def extrema(self) -> list[Extremum]:
        """The turns, but for those at a jump that leaves the value there between its neighbours."""
        knots, found = {each.place: each for each in self.shape.knots}, []
        for place, is_minimum in self.shape.slope.turns:
            _, left, y, right = knots[place]
            is_passed = min(left, right) < y if is_minimum else max(left, right) > y
            if self._is_in_first_period(place.x) and not is_passed:
                found.append(Extremum(place.x, y, is_minimum))
        return found

    @cached_property
    def corners(self) -> list[tuple[Join, Join]]:
        """The values and the slopes wherever either jumps."""
        found = []
        for value, slope in zip(self.shape.joins, self.shape.slopes_at_joins, strict=True):
            is_bent = slope.is_break and not math.isnan(slope.left) and not math.isnan(slope.right)
            if all(map(math.isfinite, value[1:])) and (value.is_jump or is_bent):
                found.append((value, slope))
        return [each for each in found if self._is_in_first_period(each[0].x)]

    @cached_property
    def domain(self) -> list[Interval] | None:
        """For a function that repeats and has gaps, that within its first period."""
        shape, (first, last) = self.shape, self.shape.ends
        if shape.unproved(0, shape.pieces.doubts.unknown, lambda cells: cells.regularity >= DEFINED):
            return None
        knots = [first, *shape.joins, last]
        points = [
            Interval(each.x, each.x, True, True)
            for each in knots
            if _has_value(each) or (each not in shape.joins and math.isinf(each.at))
        ]
        pieces = [
            Interval(extend_to_infinity(a.x), extend_to_infinity(b.x))
            for a, b in shape.defined_between(knots)
        ]
        found = _unite([*points, *pieces])
        if not self.period:
            return found
        if [each[:2] for each in found] == [shape.span]:
            return [Interval(-math.inf, math.inf)]
        return [each for each in found if -0.5 < (each.low / 2 + each.high / 2) / self.period.length <= 0.5]

    @cached_property
    def _pieces(self) -> list[tuple[Join, Join]]:
        return self.shape.defined_between(self.shape.knots)

    @cached_property
    def range(self) -> list[Interval] | None:
        """Between its knots the function is continuous and monotone, so the ends tell all."""
        shape = self.shape
        parts = [Interval(each.at, each.at, True, True) for each in shape.knots if _has_value(each)]
        unknown = shape.slope.doubts.unknown
        broken = shape.unproved(0, unknown, lambda cells: cells.regularity == CONTINUOUS)
        for start, stop in self._pieces:
            low, high = sorted([start.right, stop.left])
            if (math.isnan(low) or math.isnan(high)) and not _lies_in(unknown, start, stop):
                return None
            is_flat = low == high and math.isfinite(low)
            if (is_flat or low < high) and not _lies_in(broken, start, stop):
                parts.append(Interval(low, high, is_flat, is_flat))
        found = _unite(parts)
        if self.period and self.period.drifts:  # the same values come again, higher and lower without end
            return [Interval(-math.inf, math.inf)] if len(found) == 1 else None
        for part in found:  # where the turns are unknown, it must add nothing
            unknown = tuple(shape.may_leave(0, unknown, part.low, part.high))
        return None if unknown else found

    @cached_property
    def _steepest(self) -> Greatest:
        return greatest_slope(self.shape)

    @property
    def steepest(self) -> tuple[float, float | None] | None:
        """The slope of greatest size, and its place if that is a single point."""
        slope, reached, is_on_a_stretch, _ = self._steepest
        places = [x for x, y in reached if (y < 0) == (slope < 0) and self._is_in_first_period(x)]
        return None if math.isnan(slope) else (slope, places[0] if places and not is_on_a_stretch else None)

    @cached_property
    def monotone(self) -> bool | None:
        """Across jumps, poles and gaps in the domain too."""
        shape = self.shape
        values = [(each.x, 0, each.at) for each in shape.knots if _has_value(each)]
        values += [end for a, b in self._pieces for end in ((a.x, 1, a.right), (b.x, -1, b.left))]
        heights = [y for *_, y in sorted(values)]
        known = [y for y in heights if not math.isnan(y)]
        directions = {(a < b) - (a > b) for a, b in pairwise(known)}
        if {-1, 1} <= directions | {run.kind for run in shape.slope.runs}:
            return False
        return None if shape.slope.doubts.unknown or any(map(math.isnan, heights[1:-1])) else True

    @cached_property
    def _saturation(self) -> tuple[list[Run] | None, Doubts]:
        stretches, doubts = (
            saturated_stretches(self.shape, self.steepest[0]) if self.steepest else (None, Doubts())
        )
        return (None, Doubts()) if doubts.unknown else (stretches, doubts)

    @property
    def saturation(self) -> list[Run] | None:
        stretches, _ = self._saturation
        if not (stretches and self.period) or stretches[0][1:] == (-math.inf, math.inf):
            return stretches
        return [run for run in stretches if self._is_in_first_period(run.last)]

    def rounds_to_limit(self, number_format: NumberFormat) -> Tails | None:
        limits = number_format.round(np.array(self.limits))
        if self.period or np.isnan(limits).all():
            return Tails(None, None)
        if self.shape.slope.doubts.unknown:
            return None
        return tails_at_limits(self.function, self.shape, limits, number_format)
