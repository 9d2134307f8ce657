"""exp, expm1, log1p and tanh of pairs, to about 2^-65 or better, from exact operations alone."""

import math
from functools import cache

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.pairs import ONE, Pair, Part

_TABLE_BITS = 10
_TABLE_SIZE = 1 << _TABLE_BITS
_LN2 = 6931471805599453094172321214581765680755, 10**40

_LN2_PAIR: Pair = np.float64(pairs.from_ratio(*_LN2)[0]), np.float64(pairs.from_ratio(*_LN2)[1])

# One table step, ln 2 / 1024, as a 32-bit head (exact when multiplied by a step count) and the rest.
_STEP_HEAD = (_LN2[0] << 32) // _LN2[1] / (_TABLE_SIZE << 32)
_STEP_TAIL = (_LN2[0] << 32) % _LN2[1] / (_LN2[1] * _TABLE_SIZE << 32)

_SATURATED = 800.0  # e^800 overflows and e^-800 underflows


@cache
def _powers_of_two() -> tuple[Part, Part]:
    """2^(j/1024) for each j, as a 26-bit head and the rest, by 128-bit fixed-point arithmetic."""
    unit = 1 << 128
    root = 2 * unit
    for _ in range(_TABLE_BITS):
        root = math.isqrt(root * unit)
    heads, tails, power = [], [], unit
    for _ in range(_TABLE_SIZE):
        heads.append(power >> 103)
        tails.append(float(power & (1 << 103) - 1))
        power = power * root >> 128
    return np.array(heads) * 2.0**-25, np.array(tails) * 2.0**-128


def _exp_terms(x: Pair) -> tuple[Part, Part, Part, Part]:
    """Terms of falling size with e^x = 2^exponent · (first + second + third).

    This is Tang's table method, with Cody and Waite's reduction. With x = k·ln 2/1024 + r, we have
    e^x = 2^(k/1024)·e^r and |r| < 0.00034. The table's head times r's head is exact, and everything else
    is under 2^-20, so plain arithmetic on it errs by less than 2^-73.
    """
    hi = np.minimum(np.maximum(x[0], -_SATURATED), _SATURATED)
    steps = np.rint(hi * (_TABLE_SIZE / math.log(2)))
    r = hi - steps * _STEP_HEAD
    r_head = pairs.head(r)
    r_tail = steps * -_STEP_TAIL
    if x[1] is not None:
        r_tail += pairs.finite_or_zero(x[1]) * (hi == x[0])
    whole_r = r + r_tail
    r_tail += r - r_head

    rest = whole_r * (1 / 120)
    for coefficient in (1 / 24, 1 / 6, 1 / 2):
        rest += coefficient
        rest *= whole_r
    rest *= whole_r
    rest += r_tail  # e^r = 1 + r_head + rest

    k = steps.astype(np.int32)
    entry = (k & _TABLE_SIZE - 1).astype(np.intp)
    first, tail = (column.take(entry) for column in _powers_of_two())
    third = (first + tail) * rest
    third += tail * r_head
    third += tail
    return k >> _TABLE_BITS, first, first * r_head, third


def exp(x: Pair) -> Pair:
    exponent, first, second, third = _exp_terms(x)
    hi, lo = pairs.fast_two_sum(first, second)
    hi, lo = pairs.fast_two_sum(hi, lo + third)
    return np.ldexp(hi, exponent), np.ldexp(lo, exponent)


def expm1(x: Pair) -> Pair:
    """e^x − 1 for x up to 700. Near 0 the first term is 1, and cancels before the others are added."""
    exponent, *terms = _exp_terms(x)
    first, second, third = (np.ldexp(term, exponent) for term in terms)
    return pairs.add(pairs.subtract((first, None), ONE), pairs.add((second, None), (third, None)))


def _rough_log(x: Part) -> Part:
    """ln x to 9 digits by the series of atanh; NumPy's own log differs between processors."""
    exponent = np.frexp(x * math.sqrt(0.5))[1]
    mantissa = np.ldexp(x, -exponent)
    s = (mantissa - 1) / (mantissa + 1)
    t = s * s
    return exponent * math.log(2) + 2 * s * (1 + t * (1 / 3 + t * (1 / 5 + t * (1 / 7 + t * (1 / 9)))))


def log(x: Pair) -> Pair:
    """ln x for x > 0, as ln(m·2^e) with m near 1."""
    exponent = np.frexp(x[0] * math.sqrt(0.5))[1]
    mantissa = np.ldexp(x[0], -exponent), None if x[1] is None else np.ldexp(x[1], -exponent)
    whole = pairs.multiply((exponent.astype(np.float64), None), _LN2_PAIR)
    return pairs.add(whole, _log1p(pairs.subtract(mantissa, ONE)))


def log1p(x: Pair) -> Pair:
    near = x[0] > -0.25
    return _log1p(x) if np.all(near) else pairs.where(near, _log1p(x), log(pairs.add(x, ONE)))


def _log1p(x: Pair) -> Pair:
    """ln(1 + x) for x > −0.3: a guess g, plus ln(1 + d) ≈ d − d²/2 where 1 + d = (1 + x) / e^g."""
    guess = _rough_log(1 + x[0]), None
    grown = expm1(guess)
    d, d_lo = pairs.divide(pairs.subtract(x, grown), pairs.add(grown, ONE))
    return pairs.add(guess, (d, d_lo - d * d / 2))


def tanh(x: Pair) -> Pair:
    """tanh |x| = −m / (m + 2) with m = e^(−2|x|) − 1, which neither overflows nor cancels."""
    m = expm1(pairs.scale(pairs.absolute(x), -2.0))
    size = pairs.divide(pairs.absolute(m), pairs.add(m, (np.float64(2), None)))
    return pairs.scale(size, np.copysign(1.0, x[0]))
