"""sin, cos and atan of pairs, each to about 2^-70 of 1."""

import math
from functools import cache

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.pairs import Pair, Part

_STEPS = 4096  # in a full turn
_UNIT = 1 << 160
_STEP = 2 * pairs.PI_DIGITS * _UNIT // pairs.PI_SCALE // _STEPS
_STEP_PAIR = tuple(map(np.float64, pairs.from_ratio(_STEP, _UNIT)))
_LARGEST = 2.0**30  # past this, the pair of a step has too few digits


@cache
def _sines() -> tuple[Part, Part]:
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
    highs, lows = np.concatenate([half, -half]).T.copy()
    return highs, lows


def _shifted_sine(x: Pair, ahead: int) -> Pair:
    """The sine of x plus so many steps: with x = k steps + r, it is sin k·cos r + cos k·sin r."""
    steps = np.rint(np.where(abs(x[0]) < _LARGEST, x[0], np.nan) * (_STEPS / (2 * math.pi)))
    r = pairs.subtract(x, pairs.multiply((steps, None), _STEP_PAIR))  # type: ignore[arg-type]
    entry = np.nan_to_num(steps).astype(np.int64) + ahead
    sine, cosine = (
        (_sines()[0].take(at % _STEPS), _sines()[1].take(at % _STEPS)) for at in (entry, entry + _STEPS // 4)
    )
    square = r[0] * r[0]
    cos_rest = square * (-1 / 2 + square * (1 / 24 - square / 720))
    sin_rest = r[0] * square * (-1 / 6 + square / 120)
    return pairs.add(
        pairs.add(sine, pairs.multiply(cosine, r)), (sine[0] * cos_rest + cosine[0] * sin_rest, None)
    )


def sin(x: Pair) -> Pair:
    return _shifted_sine(x, 0)


def cos(x: Pair) -> Pair:
    return _shifted_sine(x, _STEPS // 4)


def atan(x: Pair) -> Pair:
    """A guess g, plus the small angle whose tangent is (x cos g − sin g) / (cos g + x sin g)."""
    guess = np.arctan(x[0]), None
    sine, cosine = sin(guess), cos(guess)
    top = pairs.subtract(pairs.multiply(x, cosine), sine)
    return pairs.add(guess, pairs.divide(top, pairs.add(cosine, pairs.multiply(x, sine))))
