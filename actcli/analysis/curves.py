"""Where to sample a function so that no feature is missed, and where its curve breaks."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array

_POINTS_PER_DECADE = 50


def joins_of(function: Activation) -> list[float]:
    return sorted({x + 0.0 for x in function.joins(*function.settings.values()) if math.isfinite(x)})


def _margin(x: float) -> float:
    """A step that is sure to cross a join at x, even one whose place was rounded."""
    return 4 * math.ulp(max(abs(x), 1e-100))


def _reach(function: Activation) -> float:
    """A factor past which the parameters cannot have moved or shrunk the function's features."""
    sizes = [abs(value) for value in function.settings.values() if value]
    return min(max([1.0, *sizes, *(1 / size for size in sizes)]), 1e100)


def sample_points(functions: Iterable[Activation], low: float, high: float, count: int = 1001) -> Array:
    """An even grid; points at every scale around 0, where the bends are; and both sides of each join."""
    functions = list(functions)
    largest = max(abs(low), abs(high))
    smallest = min(largest, 1 / max(map(_reach, functions))) * 1e-3
    decades = math.log10(largest) - math.log10(smallest)
    sizes = np.geomspace(smallest, largest, int(decades * _POINTS_PER_DECADE))
    joins = [x + side * _margin(x) for each in functions for x in joins_of(each) for side in (-1, 0, 1)]
    points = np.sort(np.concatenate([np.linspace(low, high, count), sizes, -sizes, [0.0], joins]))
    return points[(points >= low) & (points <= high) & (np.diff(points, prepend=-np.inf) > 0)]


def whole_line(function: Activation, count: int = 1001) -> Array:
    """Sample points out past the range of float32, and to where softsign has reached 1."""
    far = 1e45 * _reach(function)
    return sample_points([function], -far, far, count)


class Jump(NamedTuple):
    x: float
    left: float
    at: float
    right: float


def jumps(function: Activation, order: int) -> list[Jump]:
    """The joins across which a derivative changes far more than it does just beside them."""
    found = []
    for x in joins_of(function):
        far_left, left, at, right, far_right = function.evaluate(
            x + _margin(x) * np.arange(-2, 3), order
        ).tolist()
        drift = abs(left - far_left) + abs(far_right - right) + math.ulp(at)
        if abs(right - left) > 8 * drift:
            limits = left + (left - far_left), right + (right - far_right)  # carried on to the join itself
            left, right = (at if abs(side - at) <= 8 * drift else side for side in limits)
            found.append(Jump(x, left, at, right))
    return found


def curve(function: Activation, order: int, low: float, high: float) -> tuple[Array, Array, list[Jump]]:
    """Points to join with lines. A NaN stands at each jump, and wherever the value overflows."""
    x = sample_points([function], low, high)
    y = function.evaluate(x, order)
    inside = [jump for jump in jumps(function, order) if low <= jump.x <= high]
    y[~np.isfinite(y)] = np.nan
    for jump in inside:
        y[abs(x - jump.x) < _margin(jump.x)] = np.nan
    return x, y, inside


def boundary(holds: Callable[[Array], Array], inside: float, outside: float) -> float:
    """The last point from `inside` toward `outside` at which a condition holds, by narrowing a grid."""
    for _ in range(10):
        x = np.linspace(inside, outside, 65)
        passing = holds(x)
        passing[0], passing[-1] = True, False
        inside, outside = x[passing.argmin() - 1 :][:2]
    return float(inside)
