"""exp, log and their kin in plain float64, within 4 ULP, from operations that IEEE 754 defines exactly.

They stand in for NumPy's own in compiled loops, and give the wide functions their first guesses.
"""

import math
from collections.abc import Sequence

import numpy as np

from actcli.core.arithmetic.arrays import Part
from actcli.core.arithmetic.pairs import LN2

SATURATED = 800.0  # e^800 overflows and e^-800 underflows

# ln 2 as a 32-bit head, whose product with an exponent is exact, and the rest.
_LN2_HEAD = (LN2[0] << 32) // LN2[1] / (1 << 32)
_LN2_TAIL = (LN2[0] << 32) % LN2[1] / (LN2[1] << 32)

_EXP_SERIES = [1 / math.factorial(n) for n in range(2, 14)]  # (e^r − 1 − r)/r², for |r| ≤ ½·ln 2
_ATANH_SERIES = [1 / n for n in range(3, 23, 2)]  # (atanh s − s)/s³ in powers of s², for |s| < 0.18


def _estrin(x: Part, coefficients: Sequence[Part]) -> Part:
    """A polynomial by Estrin's scheme, whose steps do not wait for each other as Horner's do."""
    while len(coefficients) > 1:
        joined = [low + high * x for low, high in zip(coefficients[::2], coefficients[1::2], strict=False)]
        coefficients, x = [*joined, *coefficients[2 * len(joined) :]], x * x
    return coefficients[0]


def _reduced_expm1(x: Part) -> tuple[Part, Part]:
    """k and m, with e^x = 2^k·(1 + m), by Cody and Waite's reduction."""
    x = np.minimum(np.maximum(x, -SATURATED), SATURATED)
    steps = np.rint(x * (1 / math.log(2)))
    r = (x - steps * _LN2_HEAD) - steps * _LN2_TAIL
    return steps.astype(np.int32), r + r * r * _estrin(r, _EXP_SERIES)


def exp(x: Part) -> Part:
    k, m = _reduced_expm1(x)
    return np.ldexp(1 + m, k)


def expm1(x: Part) -> Part:
    """2^k·(m + 1 − 2^−k). Under k = −60 the result is −1 whatever k is."""
    k, m = _reduced_expm1(x)
    k = np.maximum(k, -60)
    return np.copysign(np.ldexp(m + (1 - np.ldexp(1.0, -k)), k), x)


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
