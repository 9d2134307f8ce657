"""exp, log and their kin in plain float64, within 4 ULP.

They stand in for NumPy's own in compiled loops, and give the wide functions their first guesses.
"""

import math
from collections.abc import Sequence

import numpy as np

from actcli.core.arithmetic.arrays import Part, multiply_add
from actcli.core.arithmetic.pairs import LN2

SATURATED = 800.0  # e^800 overflows and e^-800 underflows

# ln 2 as a 32-bit head, whose product with an exponent is exact, and the rest.
_LN2_HEAD = (LN2[0] << 32) // LN2[1] / (1 << 32)
_LN2_TAIL = (LN2[0] << 32) % LN2[1] / (LN2[1] << 32)

_ROUNDER = 1.5 * 2**52 + 1023

_EXP_SERIES = [1 / math.factorial(n) for n in range(2, 14)]  # (e^r − 1 − r)/r², for |r| ≤ ½·ln 2
_ATANH_SERIES = [1 / n for n in range(3, 23, 2)]  # (atanh s − s)/s³ in powers of s², for |s| < 0.18


def _estrin(x: Part, coefficients: Sequence[Part]) -> Part:
    """A polynomial by Estrin's scheme, whose steps do not wait for each other as Horner's do."""
    while len(coefficients) > 1:
        twos = zip(coefficients[::2], coefficients[1::2], strict=False)
        joined = [multiply_add(high, x, low) for low, high in twos]
        coefficients, x = [*joined, *coefficients[2 * len(joined) :]], x * x
    return coefficients[0]


def _reduce(x: Part) -> tuple[Part, Part, Part]:
    """m and two powers of two, with e^x = (1 + m)·first·second, by Cody and Waite's reduction.

    Adding `_ROUNDER` rounds to a whole number, and leaves that as a float's exponent in the last bits.
    """
    x = np.minimum(np.maximum(x, -SATURATED), SATURATED)
    whole, half = (multiply_add(x, share / math.log(2), _ROUNDER) for share in (1, 0.5))
    steps = whole - _ROUNDER
    r = multiply_add(steps, -_LN2_TAIL, multiply_add(steps, -_LN2_HEAD, x))
    exponents = half.view(np.int64), whole.view(np.int64) - half.view(np.int64) + 1023
    first, second = ((each << 52).view(np.float64) for each in exponents)
    return multiply_add(r * r, _estrin(r, _EXP_SERIES), r), first, second


def exp(x: Part) -> Part:
    m, first, second = _reduce(x)
    return multiply_add(m, first, first) * second


def expm1(x: Part) -> Part:
    m, first, second = _reduce(np.maximum(x, -50))  # where the result is −1 already
    return np.copysign(multiply_add(m, first, first - 1 / second) * second, x)


def log(x: Part) -> Part:
    """With x = 2^k·(1 + f) and s = f/(2 + f), ln x = k·ln 2 + 2·atanh s."""
    mantissa, k = np.frexp(x)
    is_low = mantissa < math.sqrt(0.5)
    f, steps = np.where(is_low, mantissa + mantissa, mantissa) - 1, k.astype(np.float64) - is_low
    s = f / (2 + f)
    small = f - s * (f - 2 * s * s * _estrin(s * s, _ATANH_SERIES))  # since 2s = f − s·f
    y = steps * _LN2_HEAD + (small + steps * _LN2_TAIL)
    return np.where((x > 0) & (x < np.inf), y, np.where(x == 0, -np.inf, np.where(x > 0, x, np.nan)))


def log1p(x: Part) -> Part:
    """The logarithm of the rounded sum, corrected for what the sum lost."""
    total = 1 + x
    lost = (x - (total - 1)) / total
    return np.copysign(log(total) + np.where(np.isfinite(lost), lost, 0.0), x)


def tanh(x: Part) -> Part:
    m = expm1(-2 * abs(x))
    return np.copysign(m / (m + 2), x)


def atan(x: Part) -> Part:
    """Two halvings of the angle bring its tangent under 0.2, where the series is short."""
    is_steep = abs(x) > 1
    t = np.where(is_steep, 1 / abs(x), abs(x))
    half = t / (1 + np.sqrt(1 + t * t))
    quarter = half / (1 + np.sqrt(1 + half * half))
    square = quarter * quarter
    angle = 4 * (quarter - quarter * square * _estrin(-square, _ATANH_SERIES))
    return np.copysign(np.where(is_steep, math.pi / 2 - angle, np.where(t < 1e-9, t, angle)), x)
