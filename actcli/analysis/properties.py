"""What can be said of an elementwise function, computed from the function with its parameters."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from actcli.analysis.curves import Jump, boundary, joins_of, jumps, sample_points, whole_line
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array

SATURATED = 0.01  # of the greatest slope
_ENDS = np.array([-np.inf, np.inf])


class Point(NamedTuple):
    x: float
    y: float


class Bound(NamedTuple):
    value: float
    attained: bool


class Tails(NamedTuple):
    """Something holds for all x under `below` and all x over `above`; None where it does not."""

    below: float | None
    above: float | None


class Properties:
    def __init__(self, function: Activation) -> None:
        self.function = function
        self._x = whole_line(function, count=3)
        self._slope = function.evaluate(self._x, 1)
        self.limits: list[float] = function.evaluate(_ENDS).tolist()
        self.jumps = jumps(function, 0)
        self.corners: list[Jump] = jumps(function, 1)

    def _sign_changes(self, order: int) -> list[tuple[float, bool]]:
        """Each x at which a derivative changes sign, and whether it rises there."""
        signs = np.sign(self.function.evaluate(self._x, order))
        x, signs = self._x[signs != 0], signs[signs != 0]

        def has_sign(sign: float, points: Array) -> Array:
            return np.equal(np.sign(self.function.evaluate(points, order)), sign)

        changes = []
        for i in np.flatnonzero(signs[1:] != signs[:-1]):
            root = boundary(partial(has_sign, signs[i]), x[i], x[i + 1])
            known = [point for point in (0.0, *joins_of(self.function)) if x[i] <= point <= x[i + 1]]
            changes.append((known[0] if known else root, bool(signs[i] < 0)))
        return changes

    @cached_property
    def extrema(self) -> list[tuple[str, Point]]:
        return [
            ("minimum" if rises else "maximum", Point(x, float(self.function(x))))
            for x, rises in self._sign_changes(1)
        ]

    @cached_property
    def bounds(self) -> tuple[Bound, Bound]:
        """The least and greatest values. A function with joins reaches a limit where a piece is flat."""
        joins = joins_of(self.function)
        beside = [
            x + side * max(abs(x), 1) * 1e-6 for x, side in zip(joins[:1] + joins[-1:], (-1, 1), strict=False)
        ]
        reached = [*(point.y for _, point in self.extrema), *self.function([0.0, *joins]).tolist()]
        reached += [float(self.function(x)) for x in beside if self.function.deriv(x) == 0]
        approached = [*self.limits, *(side for jump in self.jumps for side in (jump.left, jump.right))]
        low, high = min(reached + approached), max(reached + approached)
        return Bound(low, low in reached), Bound(high, high in reached)

    @cached_property
    def steepest(self) -> tuple[float, float | None]:
        """The slope of greatest size, and its place if that is a single point."""
        peaks = [x for x, _ in self._sign_changes(2)]
        slopes = [Point(x, float(self.function.deriv(x))) for x in peaks]
        slopes += [Point(jump.x, side) for jump in self.corners for side in (jump.left, jump.right)]
        others = [*self._slope.tolist(), *self.function.deriv(_ENDS).tolist()]
        greatest = max([*(point.y for point in slopes), *others], key=abs)
        straight = (self._slope == greatest) & (self.function.deriv2(self._x) == 0)
        on_a_stretch = bool((straight & ~np.isin(self._x, peaks)).any())
        places = [point.x for point in slopes if math.isclose(point.y, greatest, rel_tol=1e-14)]
        return greatest, places[0] if places and not on_a_stretch else None

    @cached_property
    def monotone(self) -> bool:
        changes = np.concatenate([self._slope, [jump.right - jump.left for jump in self.jumps]])
        return bool((changes >= 0).all() or (changes <= 0).all())

    @cached_property
    def saturation(self) -> Tails:
        """Where the slope stays under 1% of its greatest size, or of 1 if it grows without bound."""
        greatest = abs(self.steepest[0])
        least = SATURATED * (greatest if 0 < greatest < math.inf else 1)
        return self._tails(lambda x: abs(self.function.evaluate(x, 1)) < least)

    def rounds_to_limit(self, number_format: NumberFormat) -> Tails:
        """Where the result in a format is the limit itself: saturated, underflowed or overflowed."""
        low, high = number_format.round(np.array(self.limits))
        below = self._tails(lambda x: self.function.evaluate(x, 0, number_format) == low).below
        above = self._tails(lambda x: self.function.evaluate(x, 0, number_format) == high).above
        largest = 2.0**number_format.max_exponent
        return Tails(*(x if x is not None and abs(x) < largest else None for x in (below, above)))

    def _tails(self, holds: Callable[[Array], Array]) -> Tails:
        failing = np.flatnonzero(~holds(self._x))
        if not failing.size:
            return Tails(math.inf, -math.inf)
        first, last = failing[0], failing[-1]
        below = self._edge(holds, first - 1, first) if first > 0 else None
        return Tails(below, self._edge(holds, last + 1, last) if last + 1 < len(self._x) else None)

    def _edge(self, holds: Callable[[Array], Array], inside: int, outside: int) -> float:
        x = boundary(holds, self._x[inside], self._x[outside])
        return 0.0 if abs(x) < 1e-100 else x

    @cached_property
    def _moments(self) -> tuple[float, float, float]:
        """The mean of f, of |f|, and the root mean square for N(0, 1) input, by Gauss-Legendre quadrature."""
        edges = sample_points([self.function], -38, 38, count=609)
        nodes, weights = np.polynomial.legendre.leggauss(5)
        half = np.diff(edges)[:, None] / 2
        x = edges[:-1, None] + half * (1 + nodes)
        mass = half * weights * np.exp(-x * x / 2) / math.sqrt(2 * math.pi)
        y = self.function(x)
        with np.errstate(all="ignore"):
            size = float(abs(y).max()) or 1.0
            return (
                float((mass * y).sum()),
                float((mass * abs(y)).sum()),
                size * math.sqrt((mass * (y / size) ** 2).sum()),
            )

    @property
    def mean(self) -> float:
        mean, mean_size, _ = self._moments
        return 0.0 if abs(mean) < 1e-14 * mean_size else mean  # the rest is the sum's own rounding

    @property
    def gain(self) -> float:
        """The factor on a layer's weights that keeps the mean square of its input at 1."""
        return 1 / self._moments[2] if self._moments[2] else math.inf

    @property
    def zero_centred(self) -> bool:
        return abs(self.mean) < 0.01 * self._moments[1]
