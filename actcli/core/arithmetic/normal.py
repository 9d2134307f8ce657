"""The standard normal distribution, accurate far into its tail, on plain and on wide arrays."""

import math
from functools import cache
from itertools import zip_longest

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import look_up, throughout
from actcli.core.arithmetic.pairs import FULL_BITS, PLAIN_BITS, WIDE_BITS
from actcli.core.arithmetic.series import Series, horner
from actcli.core.arithmetic.wide import Array, Constant, Real, as_pair, bits_of, leading_part, like, where

_UNIT = 1 << 128  # of the fixed-point numbers that build the table
_PI = pairs.PI_DIGITS * _UNIT // pairs.PI_SCALE
_PEAK = math.isqrt(_UNIT**3 // (2 * _PI))

PEAK_DENSITY = Constant(_PEAK, _UNIT)  # 1/√(2π)
ROOT_TWO = Constant(math.isqrt(2 * _UNIT**2), _UNIT)
_TWO_OVER_ROOT_PI = Constant(math.isqrt(4 * _UNIT**3 // _PI), _UNIT)

_NODES_PER_UNIT = 16
_NEAR, _FAR = 6, 39  # a short table is made sooner; the tail underflows at 38.5

# For each precision: how many terms reach half way to the next node, and how many of them need low parts.
_TERMS = {PLAIN_BITS: (9, 0), WIDE_BITS: (12, 4), FULL_BITS: (17, 9)}

_ERF_OVER_X = Series(lambda n: ((-1) ** n, math.factorial(n) * (2 * n + 1)), radius=1 / 16)  # in x²


@cache
def _taylor_table(terms: int, wide_terms: int, reach: int) -> Array:
    """Taylor coefficients of M(a) = Φ(−a)·e^(a²/2) at each node: a row for each high part, then the low ones.

    M' = a·M − 1/√(2π) gives every coefficient from the first. Stepping toward 0 shrinks any error in the
    first like e^(a²/2), so a start from nothing at a² = reach² + 160 is right to all digits within reach.
    """
    rows, value = [], 0
    for node in range(math.ceil(math.sqrt(reach**2 + 160)) * _NODES_PER_UNIT, -1, -1):
        row = [value, node * value // _NODES_PER_UNIT - _PEAK]
        for n in range(2, terms + 4):
            row.append((node * row[-1] // _NODES_PER_UNIT + row[-2]) // n)
        rows.append(row[:terms])
        value = 0
        for term in reversed(row):
            value = term - value // _NODES_PER_UNIT
    rows = rows[::-1][: reach * _NODES_PER_UNIT + 1]
    rows[0][0] = _UNIT // 2  # exactly, so that x·Φ(x) falls on the right side of a tie for tiny x
    with_lows = [row + [term - int(float(term)) for term in row[:wide_terms]] for row in rows]
    return np.array(with_lows, np.float64).T.copy() / float(_UNIT)


def scaled_tail(a: Real) -> Real:
    """Φ(−a)·e^(a²/2) for 0 ≤ a ≤ 39; beyond that it stays at its last value."""
    (hi, lo), (terms, wide_terms) = as_pair(a), _TERMS[bits_of(a)]
    hi, lo = np.minimum(hi, _FAR), None if lo is None else np.where(hi < _FAR, lo, 0.0)
    steps = np.rint(hi * _NODES_PER_UNIT)
    offset = hi - steps / _NODES_PER_UNIT  # exact
    shape = max(_TERMS[WIDE_BITS], (terms, wide_terms))  # plain arithmetic shares the wide table
    rows = [*range(terms), *range(shape[0], shape[0] + wide_terms)]
    table = _taylor_table(*shape, _NEAR if throughout(hi < _NEAR) else _FAR)
    parts = look_up([table[row] for row in rows], steps.astype(np.int32))
    coefficients = list(zip_longest(parts[:terms], parts[terms:]))
    return like(a, *horner((offset, None) if lo is None else pairs.fast_two_sum(offset, lo), coefficients))


def far_scaled_tail(a: Real) -> Real:
    """The same from a = 30 on, to 70 bits, by Laplace's continued fraction."""
    rest = hi = leading_part(a)
    for n in range(10, 2, -1):
        rest = hi + n / rest
    return PEAK_DENSITY / (a + 1 / (a + 2 / like(a, rest)))


def bell(x: Real) -> Real:
    return np.exp(np.square(x) * -0.5)


def cdf(x: Real) -> Real:
    tail = scaled_tail(abs(x)) * bell(x)
    return where(x > 0, 1 - tail, tail)


def erfc(x: Real) -> Real:
    return 2 * cdf(-x * ROOT_TWO)


def erf(x: Real) -> Real:
    """Near 0, where 1 − erfc would cancel, it comes from its series."""
    near = x * _TWO_OVER_ROOT_PI * like(x, *_ERF_OVER_X.at(as_pair(x * x), bits_of(x)))
    far = 1 - 2 * scaled_tail(abs(x) * ROOT_TWO) * np.exp(-np.square(x))
    return where(abs(leading_part(x)) < 1 / 4, near, where(x > 0, far, -far))
