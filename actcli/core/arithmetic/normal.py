"""The standard normal distribution, accurate far into its tail, on plain and on wide arrays."""

import math
from functools import cache

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.wide import Array, Constant, Real, as_pair, leading_part, like, where

_UNIT = 1 << 112  # of the fixed-point numbers that build the table
_PI = pairs.PI_DIGITS * _UNIT // pairs.PI_SCALE
_PEAK = math.isqrt(_UNIT**3 // (2 * _PI))

PEAK_DENSITY = Constant(_PEAK, _UNIT)  # 1/√(2π)
_MINUS_ROOT_TWO = Constant(-math.isqrt(2 * _UNIT**2), _UNIT)

_NODES_PER_UNIT = 16
_LAST_NODE = 39 * _NODES_PER_UNIT  # the tail underflows at 38.5
_TERMS = 12


@cache
def _taylor_table() -> tuple[Array, Array]:
    """Taylor coefficients of M(a) = Φ(−a)·e^(a²/2) at each node: all high parts, and two low parts.

    M' = a·M − 1/√(2π) gives every coefficient from the first. Stepping toward 0 shrinks any error in the
    first like e^(a²/2), so a start from nothing at a = 41 is right to all digits by a = 39.
    """
    rows, value = [], 0
    for node in range(_LAST_NODE + 2 * _NODES_PER_UNIT, -1, -1):
        terms = [value, node * value // _NODES_PER_UNIT - _PEAK]
        for n in range(2, _TERMS + 4):
            terms.append((node * terms[-1] // _NODES_PER_UNIT + terms[-2]) // n)
        rows.append(terms[:_TERMS])
        value = 0
        for term in reversed(terms):
            value = term - value // _NODES_PER_UNIT
    rows.reverse()
    rows[0][0] = _UNIT // 2  # exactly, so that x·Φ(x) falls on the right side of a tie for tiny x
    lows = [[pairs.from_ratio(row[n], _UNIT)[1] for row in rows] for n in (0, 1)]
    return np.array(rows, np.float64).T.copy() / float(_UNIT), np.array(lows)


def scaled_tail(a: Real) -> Real:
    """Φ(−a)·e^(a²/2) for 0 ≤ a ≤ 39; beyond that it stays at its last value."""
    highs, lows = _taylor_table()
    steps = np.fmin(np.rint(leading_part(a) * _NODES_PER_UNIT), _LAST_NODE)
    node = steps.astype(np.intp)
    offset = np.fmin(leading_part(a) - steps / _NODES_PER_UNIT, 1 / _NODES_PER_UNIT)  # exact
    rest = 0.0
    for coefficients in highs[:1:-1]:
        rest = (rest + coefficients.take(node)) * offset
    value, slope = (like(a, highs[n].take(node), lows[n].take(node)) for n in (0, 1))
    tail = value + (slope + rest) * offset
    lo = as_pair(a)[1]
    return tail if lo is None else tail + lo * (leading_part(a) * leading_part(tail) - PEAK_DENSITY)


def bell(x: Real) -> Real:
    return np.exp(-np.square(x) / 2)


def cdf(x: Real) -> Real:
    tail = scaled_tail(abs(x)) * bell(x)
    return where(x > 0, 1 - tail, tail)


def erfc(x: Real) -> Real:
    return 2 * cdf(x * _MINUS_ROOT_TWO)
