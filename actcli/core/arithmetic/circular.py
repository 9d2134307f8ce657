"""sin, cos and atan of pairs. Taking whole steps from an argument moves it by up to 2^-103 of its size."""

import math
from functools import cache

import numpy as np

from actcli.core.arithmetic import pairs, plain
from actcli.core.arithmetic.arrays import Part, look_up
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.series import Series

_STEPS = 4096  # in a full turn
_UNIT = 1 << 160
_STEP = 2 * pairs.PI_DIGITS * _UNIT // pairs.PI_SCALE // _STEPS
_STEP_PAIR = pairs.constant(_STEP, _UNIT)
_LARGEST = 2.0**30  # past this, the pair of a step has too few digits

# cos r and sin r / r, in powers of r², for up to half a step.
_COSINE = Series(lambda n: ((-1) ** n, math.factorial(2 * n)), radius=6e-7)
_SINE_OVER_R = Series(lambda n: ((-1) ** n, math.factorial(2 * n + 1)), radius=6e-7)


@cache
def _sines() -> Part:
    """The sine of every step, by turning a point in fixed-point arithmetic."""
    terms = [_UNIT]
    for n in range(1, 16):
        terms.append(terms[-1] * _STEP // _UNIT // n)
    cos, sin = sum(terms[0::4]) - sum(terms[2::4]), sum(terms[1::4]) - sum(terms[3::4])
    x, y, quarter = _UNIT, 0, []
    for _ in range(_STEPS // 4 + 1):
        quarter.append(pairs.from_ratio(y, _UNIT))
        x, y = (x * cos - y * sin) // _UNIT, (x * sin + y * cos) // _UNIT
    half = np.array(quarter + quarter[-2:0:-1])
    return np.concatenate([half, -half]).T.copy()


def _shifted_sine(x: Pair, ahead: int, bits: int) -> Pair:
    """The sine of x plus so many steps: with x = k steps + r, it is sin k·cos r + cos k·sin r."""
    steps = np.rint(np.where(abs(x[0]) < _LARGEST, x[0], np.nan) * (_STEPS / (2 * math.pi)))
    r = pairs.subtract(x, pairs.multiply((steps, None), _STEP_PAIR))
    entry = (steps - _STEPS * np.rint(steps / _STEPS)).astype(np.int32) + ahead
    sine, cosine = ((*look_up(_sines(), at & _STEPS - 1),) for at in (entry, entry + _STEPS // 4))
    square = pairs.multiply(r, r)
    return pairs.add(
        pairs.multiply(sine, _COSINE.at(square, bits)),
        pairs.multiply(cosine, pairs.multiply(r, _SINE_OVER_R.at(square, bits))),
    )


def sin(x: Pair, bits: int) -> Pair:
    return _shifted_sine(x, 0, bits)


def cos(x: Pair, bits: int) -> Pair:
    return _shifted_sine(x, _STEPS // 4, bits)


def atan(x: Pair, bits: int) -> Pair:
    """A guess g, plus the small angle whose tangent is (x cos g − sin g) / (cos g + x sin g)."""
    guess = plain.atan(x[0]), None
    sine, cosine = sin(guess, bits), cos(guess, bits)
    top = pairs.subtract(pairs.multiply(x, cosine), sine)
    return pairs.add(guess, (top[0] / (cosine[0] + x[0] * sine[0]), None))
