"""Small stable pieces that several formulas share. Each runs on plain and on wide arrays."""

import math

import numpy as np

from actcli.core.arithmetic import elementary
from actcli.core.arithmetic.series import Series
from actcli.core.arithmetic.wide import Real, Wide, as_pair, bits_of, leading_part, like, where

# cosh x and (x·cosh x − sinh x)/x³, in powers of x².
_COSH = Series(lambda n: (1, math.factorial(2 * n)), radius=1)
_SHRUNK_COSH = Series(lambda n: (2 * n + 2, math.factorial(2 * n + 3)), radius=1)


def ramp(x: Real) -> Real:
    return where(x > 0, x, 0.0) if isinstance(x, Wide) else np.fmax(x, 0.0) + 0.0  # never −0


def sigmoid(x: Real) -> Real:
    """1 / (1 + e^−x), with top and bottom times e^x when x < 0 so that nothing overflows."""
    decay = np.exp(-abs(x))
    return where(x > 0, 1.0, decay) / (1 + decay)


def sech_squared(x: Real) -> Real:
    """From x itself: 1 − tanh² x is already 0 at x = 19."""
    decay = np.exp(abs(x) * -2)
    return 4 * decay / np.square(1 + decay)


def softplus(x: Real) -> Real:
    """ln(1 + e^x), with max(x, 0) taken out of the logarithm."""
    decay = np.exp(-abs(x))
    if isinstance(decay, Wide):
        return ramp(x) + like(x, *elementary.log1p_above_zero(decay.pair, decay.bits))
    return ramp(x) + np.log1p(decay)


def sinh(x: Real) -> Real:
    """With m = e^|x| − 1, sinh |x| = (m + m/(m + 1))/2, in which nothing cancels."""
    m = np.expm1(abs(x))
    return np.sign(x) * (m + m / (m + 1)) / 2


def cosh(x: Real) -> Real:
    grown = np.exp(abs(x))
    return (grown + 1 / grown) / 2


def tanh_shrink(x: Real) -> Real:
    """x − tanh x. That cancels near 0, where it is a ratio of two series of positive terms."""
    square = np.square(x)
    top, bottom = (like(x, *series.at(as_pair(square), bits_of(x))) for series in (_SHRUNK_COSH, _COSH))
    return where(abs(leading_part(x)) < 1, x * square * top / bottom, x - np.tanh(x))
