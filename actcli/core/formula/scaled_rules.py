"""The rules of `bound_rules`, for values that have an exponent of their own.

Nothing then underflows or overflows, so tails need no Arb. Nor do most limits: ∞ stands as 2^(2^45).

Under e^-(2^40) even a pair cannot place an exponent. Such a value is negligible: its bound says only that it
is under 2^-(2^40). It still has a size that keeps the order of the true ones, which gives a zero its sign.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import Part, nowhere, throughout
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Real, Wide, as_pair, leading_part, like, where
from actcli.core.formula import bound_rules as rules
from actcli.core.formula.basis import BASIS, TAIL_FROM, Basic
from actcli.core.formula.bound_rules import Bounded, total

_OF_INFINITY, _OF_ZERO = 2.0**45, -(2.0**60)  # the exponents that stand for those
_WHOLE_NUMBERS = 2.0**52  # up to here, sums of exponents are exact
_NEGLIGIBLE = 2.0**40  # the size of a power of e from which its exponent is only rough

# A basic function's argument is scaled into this range of exponents. Past it, the function is a power of it.
_LEAST_EXPONENT, _GREATEST_EXPONENT = -200, 1024

_TAIL_ERROR = 2.0**-67  # relative: that of wide exp, and of the factor


class Scaled(NamedTuple):
    """part·2^exponent. The greater of the part's size and its bound is from ½ to 1, or 0."""

    part: Bounded
    exponent: Part  # whole numbers, as floats


def _normalise(part: Bounded, exponent: Part) -> Scaled:
    size = part.size if part.bound is None else np.maximum(part.size, part.bound)
    own = np.frexp(size)[1]
    part, exponent = rules.shift(part, -own), exponent + own
    if not throughout(is_placed := (abs(exponent) < _WHOLE_NUMBERS) | (size == 0)):
        part.bound = total(part.bound, np.where(is_placed, 0.0, np.inf))
    return Scaled(part, exponent if nowhere(size == 0) else np.where(size == 0, _OF_ZERO, exponent))


def _in_units(a: Scaled, exponent: Part) -> Bounded:
    """a over 2^exponent."""
    return rules.shift(a.part, _as_shift(a.exponent - exponent))


def _as_shift(exponent: Part) -> Part:
    return np.minimum(np.maximum(exponent, -1200), 1200).astype(np.int32)


def exact(x: Part, arithmetic: Arithmetic) -> Scaled:
    is_infinite = np.isinf(x)
    part = rules.exact(np.where(is_infinite, np.sign(x), x), arithmetic)
    return _normalise(part, is_infinite * _OF_INFINITY)


def constant(value: Fraction, arithmetic: Arithmetic) -> Scaled:
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    return _normalise(rules.constant(value / Fraction(2) ** exponent, arithmetic), np.float64(exponent))


def negate(a: Scaled) -> Scaled:
    return Scaled(rules.negate(a.part), a.exponent)


def without_minus_zero(a: Scaled) -> Scaled:
    return Scaled(rules.without_minus_zero(a.part), a.exponent)


def add(a: Scaled, b: Scaled, arithmetic: Arithmetic) -> Scaled:
    exponent = np.maximum(a.exponent, b.exponent)
    return _normalise(rules.add(_in_units(a, exponent), _in_units(b, exponent), arithmetic), exponent)


def nudge(head: Scaled, rest: Scaled, arithmetic: Arithmetic) -> Scaled:
    """A number that rounds as head + rest does, in any format, and is within 2^-80 of it.

    An exact head of 54 bits may be a tie, which a rest that is too small to add would still decide. No other
    tie is near such a head, so 2^-80 of it stands for that rest.
    """
    hi, lo = as_pair(head.part.y)
    lo = abs(pairs.two_sum(hi, total(lo, 0.0))[1])
    is_short = (total(head.part.bound, 0.0) == 0) & (hi != 0) & ((lo == 0) | (lo == 2.0**-54))
    is_slight = (rest.exponent < head.exponent - 80) & (rest.part.size > 2 * total(rest.part.bound, 0.0))
    stand_in = Scaled(rules.exact(np.copysign(0.5, rest.part.high_part), arithmetic), head.exponent - 80)
    choice = Bounded(np.where(is_short & is_slight, 1.0, 0.0), undefined=rest.part.undefined)
    return add(head, branch(choice, [rest, rest, stand_in]), arithmetic)


def multiply(a: Scaled, b: Scaled, arithmetic: Arithmetic) -> Scaled:
    return _normalise(rules.multiply(a.part, b.part, arithmetic), a.exponent + b.exponent)


def divide(a: Scaled, b: Scaled, arithmetic: Arithmetic) -> Scaled:
    return _normalise(rules.divide(a.part, b.part, arithmetic), a.exponent - b.exponent)


def power(a: Scaled, b: Scaled, arithmetic: Arithmetic) -> Scaled:
    """exp(b·ln a). A base that is not positive is left in doubt."""
    logarithm = apply_basic(BASIS["log"], a, arithmetic)
    logarithm = _in_doubt(
        Scaled(Bounded(logarithm.part.y, logarithm.part.bound), logarithm.exponent), a.part.y < 0
    )
    return apply_basic(BASIS["exp"], multiply(logarithm, b, arithmetic), arithmetic)


def _in_doubt(a: Scaled, places: Part) -> Scaled:
    if nowhere(places):
        return a
    part = Bounded(a.part.y, total(a.part.bound, np.where(places, np.inf, 0.0)), a.part.undefined)
    return Scaled(part, a.exponent)


def apply_basic(function: Basic, a: Scaled, arithmetic: Arithmetic) -> Scaled:
    """With a = u·2^n for an even n, f(a) = f(u)·2^(n·order), where f goes as that power of its argument.

    Unless n is 0, |u| is under 2^-199 or over 2^1021, and this errs by less than f's own error.
    """
    held = np.minimum(np.maximum(a.exponent, _LEAST_EXPONENT), _GREATEST_EXPONENT)
    n = np.where(a.exponent == _OF_ZERO, 0.0, 2 * np.ceil((a.exponent - held) / 2))
    u = _in_units(a, n)
    part, exponent = rules.apply_basic(function, u, arithmetic), np.float64(0)
    if function.tail is not None:
        part, exponent = _with_tail(function, u, part)
    if function is BASIS["log"]:
        whole = rules.multiply(
            rules.exact(n, arithmetic), rules.constant(Fraction(*pairs.LN2), arithmetic), arithmetic
        )
        return _normalise(rules.add(part, whole, arithmetic), exponent)
    if nowhere(n != 0):
        return _normalise(part, exponent)
    below, at_zero, above = function.orders
    order = np.where(n < 0, at_zero, np.where(u.high_part > 0, above, below))
    is_known = (n == 0) | ((order == order) & ((n < 0) | (u.size > 2 * total(u.bound, 0.0))))
    return _in_doubt(_normalise(part, exponent + n * pairs.finite_or_zero(order)), ~is_known)


def _with_tail(function: Basic, u: Bounded, near: Bounded) -> tuple[Bounded, Part]:
    """Far out f(u) = c·e^p, and |d ln f / du| ≤ 3|p/u|. So ln f is within |p|·(3α/|u| + 2^-96) of ours."""
    factor, power = function.tail(Wide(*as_pair(u.y)))  # type: ignore[misc]
    size = abs(leading_part(power))
    if nowhere(is_far := size > TAIL_FROM):
        return near, np.float64(0)
    spread = 3 * total(u.bound, 0.0) / u.size + 2.0**-96
    is_negligible = (leading_part(power) < -_NEGLIGIBLE) & (spread < 2.0**-20) & (leading_part(factor) != 0)
    exponent = np.where(size > _NEGLIGIBLE, 0.0, np.rint(leading_part(power) / math.log(2)))
    rest = where(size > _NEGLIGIBLE, 0.0, power - Wide(exponent) * Wide(*pairs.LN2_PAIR))
    y = like(u.y, *as_pair(factor * np.exp(rest)))
    is_placed = (size * spread < 2.0**-20) & (size <= _NEGLIGIBLE)
    relative = np.where(is_placed, 1.01 * size * spread + _TAIL_ERROR, np.where(is_negligible, 1.0, np.inf))
    mantissa, binade = np.frexp(np.minimum(size, 2.0**1000))
    rough = -np.rint((binade + 2 * mantissa - 40) * (_NEGLIGIBLE / 2))  # which falls more slowly than p
    bound = np.where(is_far, abs(leading_part(y)) * relative, near.bound)
    exponent = np.where(is_negligible, rough, np.where(is_far, exponent, 0.0))
    return Bounded(where(is_far, y, near.y), bound, near.undefined), exponent


def restrict(a: Scaled, function: Scaled) -> Scaled:
    return Scaled(rules.restrict(a.part, function.part), a.exponent)


def compare(left: Scaled, right: Scaled, arithmetic: Arithmetic) -> Bounded:
    if right.part.is_zero:
        return left.part
    return add(left, negate(right), arithmetic).part


def branch(gap: Bounded, pieces: Sequence[Scaled], is_any_piece_right: bool = False) -> Scaled:
    part = rules.branch(gap, [piece.part for piece in pieces], is_any_piece_right)
    return Scaled(part, rules.choose(gap.high_part, [piece.exponent for piece in pieces]))


def is_negligible(a: Scaled) -> Part:
    return (a.exponent < -_NEGLIGIBLE / 2) & (a.exponent != _OF_ZERO) & (a.part.greatest_size < np.inf)


def is_vast(a: Scaled) -> Part:
    """Whether it is vast or minute, and no whole power of ∞.

    A product at most doubles an exponent and exp gives one under 2^41, so none gets past these unseen.
    """
    return (abs(a.exponent) > 2.0**20) & (abs(a.exponent) < 2.0**41)


def as_floats(a: Scaled, x: Part) -> tuple[Real, Part]:
    """Values and bounds with no exponent. Those that a pair cannot hold are rounded here, or left in doubt.

    Adding the least normal number, in the part's units, rounds a part as a subnormal result is rounded.
    """
    y, size, bound = a.part.y, a.part.size, a.part.bound
    shift, usual = _as_shift(a.exponent), _in_units(a, 0.0)
    least_normal = np.ldexp(1.0, np.minimum(-1022 - shift, 100))
    offset = np.where(size < least_normal, least_normal, 0.0)
    is_exact = (bound == 0) & (total(as_pair(y)[1], 0.0) == 0)
    margin = np.where(is_exact, 0.0, 2 * bound + (offset + size) * 2.0**-100)
    low, high = (pairs.nearest(as_pair(abs(y) + offset + side * margin)) - offset for side in (-1, 1))
    low, high = np.ldexp(low, shift), np.ldexp(high, shift)
    is_limit_of_zero = np.isinf(x) & (high == 0)
    has_sign = (size > 2 * bound) | is_exact | (is_negligible(a) & (size > 0)) | is_limit_of_zero
    rounded = np.where(is_limit_of_zero, 0.0, np.copysign(high, a.part.high_part))
    is_usual = ((a.exponent > -890) & (a.exponent < 1020)) | ~np.isfinite(size)
    certain = np.where((low == high) & has_sign, 0.0, np.inf)
    return where(is_usual, usual.y, rounded), np.where(is_usual, usual.bound, certain)
