"""The floats as a row of points: counting them, and spreading points among them."""

import math

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.rows import Span

LARGEST = float(np.finfo(np.float64).max)
WHOLE_LINE: Span = (-LARGEST, LARGEST)

# From the least float to the greatest. Neighbours differ by 7% near 1, and by more at rarer scales.
_SIZES = np.concatenate([[math.ulp(0)], 2 ** (2 * np.sinh(np.linspace(-6.93, 6.93, 281))), [LARGEST]])
EVERY_SCALE = np.concatenate([-_SIZES[::-1], [0.0], _SIZES])


def ordinals(x: Array) -> Array:
    """Each float's place among all floats."""
    return np.where(x < 0, -abs(x).view(np.int64), abs(x).view(np.int64))


def _floats(places: Array) -> Array:
    floats: Array = np.copysign(abs(places).view(np.float64), places)
    return floats


def steps_between(low: Array, high: Array) -> Array:
    """1 for neighbouring floats. It is rough for those far apart on either side of 0."""
    first, last = ordinals(low), ordinals(high)
    return np.where((low < 0) & (high > 0), last.astype(np.float64) - first, last - first)


def cut(low: Array, high: Array, parts: int) -> Array:
    """For each cell on one side of 0, a row of edges that divide its floats evenly. Some may repeat."""
    first, last = ordinals(low)[:, None], ordinals(high)[:, None]
    inner = first + ((last - first) * (np.arange(1, parts) / parts)).astype(np.int64)
    return _floats(np.concatenate([first, inner, last], axis=1))


def neighbour(x: float, side: int) -> float:
    """The next float on one side. The largest floats have none beyond them, and stay."""
    return min(max(math.nextafter(x, side * math.inf), -LARGEST), LARGEST) + 0.0


def within(x: Array, span: Span) -> Array:
    """Those of x that lie in a span, with its ends, sorted."""
    return np.union1d(x[(x > span[0]) & (x < span[1])], span) + 0.0


def extend_to_infinity(x: float) -> float:
    """Give ±∞ for the largest floats, since a stretch that reaches one is taken to have no end."""
    return math.copysign(math.inf, x) if abs(x) == LARGEST else x


def inside(low: float, high: float) -> float:
    """A point of ordinary size, but no round one, at which it may happen to be 0 or to have a value."""
    middle = low * 0.382 + high * 0.618
    return min(
        max(0.3719, min(low + 0.37 * (abs(low) + 1), middle)), max(high - 0.37 * (abs(high) + 1), middle)
    )
