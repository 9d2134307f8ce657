"""exp, expm1, log, log1p and tanh of pairs, from exact operations alone.

Each is told how many bits to aim for: `WIDE_BITS` or `FULL_BITS`.
"""

import math
from functools import cache

import numpy as np

from actcli.core.arithmetic import pairs, plain
from actcli.core.arithmetic.arrays import Part, look_up, throughout
from actcli.core.arithmetic.pairs import LN2, LN2_PAIR, ONE, WIDE_BITS, Pair
from actcli.core.arithmetic.series import Series

_TABLE_BITS = 10
_TABLE_SIZE = 1 << _TABLE_BITS

# One table step, ln 2 / 1024, as a 32-bit head (exact when multiplied by a step count) and the rest.
_STEP_HEAD = (LN2[0] << 32) // LN2[1] / (_TABLE_SIZE << 32)
_STEP_TAIL = pairs.constant((LN2[0] << 32) % LN2[1], LN2[1] * _TABLE_SIZE << 32)

_EXPM1_OVER_R = Series(lambda n: (1, math.factorial(n + 1)), radius=0.00034)


@cache
def _powers_of_two(parts: int) -> Part:
    """2^(j/1024) for each j, as a 26-bit head and one or two more parts, by fixed-point arithmetic."""
    unit = 1 << 128
    root = 2 * unit
    for _ in range(_TABLE_BITS):
        root = math.isqrt(root * unit)
    heads, tails, power = [], [], unit
    for _ in range(_TABLE_SIZE):
        heads.append(power >> 103 << 103)
        tails.append(power - heads[-1])
        power = power * root >> 128
    rows = [heads, tails, [tail - int(float(tail)) for tail in tails]] if parts == 3 else [heads, tails]
    return np.array(rows, np.float64) / float(unit)


def _exp_terms(x: Pair, bits: int) -> tuple[Part, Part, Part, Part]:
    """Terms of falling size with e^x = 2^exponent · (first + second + third).

    This is Tang's table method, with Cody and Waite's reduction. With x = k·ln 2/1024 + r, we have
    e^x = 2^(k/1024)·e^r and |r| < 0.00034.
    """
    hi = np.minimum(np.maximum(x[0], -plain.SATURATED), plain.SATURATED)
    lo = None if x[1] is None else np.where(hi == x[0], pairs.finite_or_zero(x[1]), 0.0)
    steps = np.rint(hi * (_TABLE_SIZE / math.log(2)))
    k = steps.astype(np.int32)
    first, *tail = look_up(_powers_of_two(2 if bits == WIDE_BITS else 3), k & _TABLE_SIZE - 1)
    rest = _quick_rest if bits == WIDE_BITS else _full_rest
    return k >> _TABLE_BITS, first, *rest(first, tail, (hi - steps * _STEP_HEAD, lo), steps)


def _quick_rest(first: Part, tail: list[Part], r: Pair, steps: Part) -> Pair:
    """The table's head times r's head is exact. All else is under 2^-20, and so errs by less than 2^-73."""
    r_head = pairs.head(r[0])
    r_tail = steps * -_STEP_TAIL[0]
    if r[1] is not None:
        r_tail += r[1]
    whole_r = r[0] + r_tail
    r_tail += r[0] - r_head

    square = whole_r * whole_r
    rest = ((1 / 2 + whole_r * (1 / 6)) + square * (1 / 24 + whole_r * (1 / 120))) * square
    rest += r_tail  # e^r = 1 + r_head + rest

    third = (first + tail[0]) * rest
    third += tail[0] * r_head
    third += tail[0]
    return first * r_head, third


def _full_rest(first: Part, tail: list[Part], r: Pair, steps: Part) -> Pair:
    r = pairs.add((r[0], None), (r[1], None)) if r[1] is not None else r
    r = pairs.subtract(r, pairs.multiply((steps, None), _STEP_TAIL))
    grown = pairs.multiply(r, _EXPM1_OVER_R.at(r, pairs.FULL_BITS))
    rest = tail[0], tail[1]
    return pairs.add(pairs.multiply(pairs.add((first, None), rest), grown), rest)


def exp(x: Pair, bits: int) -> Pair:
    exponent, first, second, third = _exp_terms(x, bits)
    hi, lo = pairs.fast_two_sum(first, second)
    return pairs.ldexp(pairs.fast_two_sum(hi, lo + third), exponent)


def expm1(x: Pair, bits: int) -> Pair:
    """e^x − 1 for x up to 700. Near 0 the first term is 1, and cancels before the others are added."""
    exponent, *terms = _exp_terms(x, bits)
    first, second, third = (np.ldexp(term, exponent) for term in terms)
    return pairs.add(pairs.two_sum(first, -ONE[0]), pairs.two_sum(second, third))


def log(x: Pair, bits: int) -> Pair:
    """ln x for x > 0, as ln(m·2^e) with m near 1."""
    exponent = np.frexp(x[0] * math.sqrt(0.5))[1]
    whole = pairs.multiply((exponent.astype(np.float64), None), LN2_PAIR)
    return pairs.add(whole, log1p_above_zero(pairs.subtract(pairs.ldexp(x, -exponent), ONE), bits))


def log1p(x: Pair, bits: int) -> Pair:
    near = x[0] > -0.25
    if throughout(near):
        return log1p_above_zero(x, bits)
    return pairs.where(near, log1p_above_zero(x, bits), log(pairs.add(x, ONE), bits))


def log1p_above_zero(x: Pair, bits: int) -> Pair:
    """ln(1 + x) for x > −0.3: a guess g, plus ln(1 + d) ≈ d − d²/2 where 1 + d = (1 + x) / e^g."""
    guess = plain.log1p(x[0])
    grown = expm1((guess, None), bits)
    d = pairs.subtract(x, grown)[0] / (grown[0] + 1)
    return pairs.fast_two_sum(guess, d - d * d / 2)


def tanh(x: Pair, bits: int) -> Pair:
    """tanh |x| = −m / (m + 2) with m = e^(−2|x|) − 1, which neither overflows nor cancels."""
    m = expm1(pairs.scale(pairs.absolute(x), -2.0), bits)
    size = pairs.divide(pairs.absolute(m), pairs.add(m, (np.float64(2), None)))
    return pairs.scale(size, np.copysign(1.0, x[0]))
