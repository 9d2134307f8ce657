"""Small stable pieces that several formulas share. Each runs on plain and on wide arrays."""

import math

import numpy as np

from actcli.core.arithmetic.wide import Real, Wide, leading_part, where


def zero(x: Real, *_: Real) -> Real:
    return np.zeros(x.shape)


def indicator(condition: Real) -> Real:
    return condition.astype(np.float64)


def ramp(x: Real) -> Real:
    return where(x > 0, x, 0.0) if isinstance(x, Wide) else np.fmax(x, 0.0) + 0.0  # never −0


def sigmoid(x: Real) -> Real:
    """1 / (1 + e^−x), with top and bottom times e^x when x < 0 so that nothing overflows."""
    decay = np.exp(-abs(x))
    return where(x > 0, 1.0, decay) / (1 + decay)


def sigmoid_slope(x: Real) -> Real:
    """σ(x)·σ(−x), from x itself: σ·(1 − σ) is already 0 at x = 37."""
    decay = np.exp(-abs(x))
    return decay / np.square(1 + decay)


def softplus(x: Real, beta: Real = 1.0) -> Real:
    """ln(1 + e^βx) / β, with max(x, 0) taken out of the logarithm."""
    return ramp(x) + np.log1p(np.exp(-abs(beta * x))) / beta


def clip_to_1000(x: Real) -> Real:
    """x held to ±1000, where e^−|x| is long since 0, so that a product of the two is never ∞·0."""
    return x if abs(leading_part(x)).max() < 1000 else np.clip(x, -1000.0, 1000.0)


def times_infinity(slope: float) -> float:
    """The limit of slope·x as x grows."""
    return slope * math.inf if slope else 0.0


def sinh(x: Real) -> Real:
    """With m = e^|x| − 1, sinh |x| = (m + m/(m + 1))/2, in which nothing cancels."""
    m = np.expm1(abs(x))
    return np.sign(x) * (m + m / (m + 1)) / 2


def cosh(x: Real) -> Real:
    grown = np.exp(abs(x))
    return (grown + 1 / grown) / 2
