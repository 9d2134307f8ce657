"""Interval arithmetic: what is certain of a function on each of many cells of x, rounding errors included.

The ends of an interval are floats, which say little of a tail that underflows or overflows. So an enclosure
also has the value's sign, and bounds on the logarithm of its size.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.formula.basis import BASIS, TAIL_FROM, Basic
from actcli.core.formula.bound_rules import own_error

Values = Any  # an array with a value for each cell, or one value for all
Bounds = tuple[Values, Values]

# How regular a function is on a cell. An operation's result is at most as regular as its operands.
UNDEFINED, IN_DOUBT, DEFINED, CONTINUOUS = range(4)

_ROUNDING = 2.0**-51  # relative: one operation's, and that of the widening itself
_UNDERFLOW = 2.0**-1000  # more than any operation loses to underflow
_OVERFLOW = 2.0**1000  # less than any value that has overflowed
_EXTREME = 2.0**900  # past this size and its reciprocal, logarithms are kept
_LOG_ROUNDING = 2.0**-40  # relative and absolute: far more than a few operations on logarithms lose
_LARGEST_LOG = 1e305  # so that a sum of two does not overflow
_POWER_LAW = 200  # past e^±200 a basic function that goes as a power of its argument is within e² of it


class Enclosure(NamedTuple):
    """Its bounds hold wherever the function is defined. Its sign holds if that is throughout the cell."""

    low: Values
    high: Values
    sign: Values  # −1, 0 or 1, or NaN if it may vary
    regularity: Values
    logs: Bounds | None = None

    @property
    def sizes(self) -> Bounds:
        return np.maximum(np.maximum(self.low, -self.high), 0), np.maximum(-self.low, self.high)

    @property
    def log_sizes(self) -> Bounds:
        return self.logs or _padded(*map(np.log, self.sizes))


def _padded(floor: Values, ceiling: Values) -> Bounds:
    floor, ceiling = np.minimum(floor, _LARGEST_LOG), np.maximum(ceiling, -_LARGEST_LOG)
    return floor - (abs(floor) + 1) * _LOG_ROUNDING, ceiling + (abs(ceiling) + 1) * _LOG_ROUNDING


def rounded_outward(low: Values, high: Values, underflow: float = _UNDERFLOW) -> Bounds:
    low, high = np.minimum(low, _OVERFLOW), np.maximum(high, -_OVERFLOW)
    return low - (abs(low) * _ROUNDING + underflow), high + (abs(high) * _ROUNDING + underflow)


def _result(ends: Bounds, sign: Values, regularity: Values, logs: Callable[[], Bounds]) -> Enclosure:
    """Tighten the ends, the sign and the logarithms by each other. NaN among them says nothing."""
    low: Values = np.where(sign >= 0, np.fmax(ends[0], 0), np.fmax(ends[0], -np.inf))
    high: Values = np.where(sign <= 0, np.fmin(ends[1], 0), np.fmin(ends[1], np.inf))
    sign = np.where(low > 0, 1.0, np.where(high < 0, -1.0, sign))
    least, greatest = Enclosure(low, high, sign, regularity).sizes
    is_small = (greatest < 1 / _EXTREME) | ((least < 1 / _EXTREME) & ~np.isnan(sign))
    if not ((greatest > _EXTREME) | (is_small & (sign != 0))).any():
        return Enclosure(low, high, sign, regularity)
    floor, ceiling = logs()
    floor, ceiling = _padded(np.fmax(floor, np.log(least)), np.fmin(ceiling, np.log(greatest)))
    least = np.where(floor > -690, np.exp(np.minimum(floor, 690)), 0)
    greatest = np.exp(np.maximum(ceiling, -690))
    low, high = np.maximum(low, np.where(sign > 0, least, -greatest)), np.minimum(high, greatest)
    return Enclosure(
        low, np.where(sign < 0, np.minimum(high, -least), high), sign, regularity, (floor, ceiling)
    )


def variable(low: Values, high: Values) -> Enclosure:
    sign = np.where(np.sign(low) == np.sign(high), np.sign(low), np.nan)
    return Enclosure(low, high, sign, CONTINUOUS)


@lru_cache(1024)
def constant(value: Fraction) -> Enclosure:
    nearest = np.float64(value if abs(value) < _OVERFLOW else math.inf if value > 0 else -math.inf)
    if np.isfinite(nearest) and Fraction(float(nearest)) == value:
        return variable(nearest, nearest)
    top, bottom = math.log(abs(value.numerator)), math.log(value.denominator)
    slack = (top + bottom) * _ROUNDING * 2
    logs = top - bottom - slack, top - bottom + slack
    sign = np.float64(1 if value > 0 else -1)
    return _result(rounded_outward(nearest, nearest), sign, CONTINUOUS, lambda: logs)


def negate(a: Enclosure) -> Enclosure:
    return Enclosure(-a.high, -a.low, -a.sign, a.regularity, a.logs)


def add(a: Enclosure, b: Enclosure) -> Enclosure:
    """A sum is exact when it underflows. Of two terms that overflow, one may be over e times the other."""
    low, high = rounded_outward(a.low + b.low, a.high + b.high, underflow=0)
    is_one_sided = ((a.low >= 0) & (b.low >= 0)) | ((a.high <= 0) & (b.high <= 0))
    a_leads = (is_one_sided & (abs(a.sign) == 1)) | (b.sign == 0)
    b_leads = (is_one_sided & (abs(b.sign) == 1)) | (a.sign == 0)
    if a.logs and b.logs:
        a_leads = a_leads | (a.logs[0] > np.maximum(b.logs[1], 0) + 1)
        b_leads = b_leads | (b.logs[0] > np.maximum(a.logs[1], 0) + 1)

    def logs() -> Bounds:
        (a_floor, a_ceiling), (b_floor, b_ceiling) = a.log_sizes, b.log_sizes
        floor = np.where(a_leads | b_leads, np.maximum(a_floor, b_floor) - math.log(2), -np.inf)
        return floor, np.maximum(a_ceiling, b_ceiling) + math.log(2)

    sign = np.where(
        a_leads, a.sign, np.where(b_leads, b.sign, np.where((low == 0) & (high == 0), 0.0, np.nan))
    )
    return _result((low, high), sign, np.minimum(a.regularity, b.regularity), logs)


def multiply(a: Enclosure, b: Enclosure) -> Enclosure:
    if a is b:
        least, greatest = a.sizes
        low, high = least * least, greatest * greatest
    else:  # 0·∞ is left out, since an end is infinite only by overflow
        products = [first * second for first in a[:2] for second in b[:2]]
        low, high = reduce(np.fmin, products), reduce(np.fmax, products)
    low, high = rounded_outward(low, high)
    return _result(
        (np.maximum(low, 0) if a is b else low, high),
        np.where((a.sign == 0) | (b.sign == 0), 0.0, a.sign * b.sign),
        np.minimum(a.regularity, b.regularity),
        lambda: (a.log_sizes[0] + b.log_sizes[0], a.log_sizes[1] + b.log_sizes[1]),
    )


def reciprocal(a: Enclosure) -> Enclosure:
    """1/0 counts as in doubt, and not as undefined, since it is ∞ and exp(−1/x²) has a value at 0."""
    has_sign, (least, greatest) = abs(a.sign) == 1, a.sizes
    low, high = (
        np.where(a.sign < 0, -1 / abs(least), 1 / greatest),
        np.where(a.sign < 0, -1 / greatest, 1 / abs(least)),
    )
    return _result(
        rounded_outward(np.where(has_sign, low, -np.inf), np.where(has_sign, high, np.inf)),
        np.where(has_sign, a.sign, np.nan),
        np.minimum(a.regularity, np.where(has_sign, CONTINUOUS, IN_DOUBT)),
        lambda: (-a.log_sizes[1], np.where(has_sign, -a.log_sizes[0], np.inf)),
    )


def power(a: Enclosure, b: Enclosure) -> Enclosure:
    """exp(b·ln a). A negative base counts as outside the domain, unless b may be one whole number."""
    result = apply_basic(BASIS["exp"], multiply(apply_basic(BASIS["log"], a), b))
    reaches_zero = (a.low >= 0) & (b.low > 0)  # where 0^b is 0, although ln 0 is in doubt
    may_be_whole = (a.low < 0) & (np.floor(b.high) >= b.low) & (b.high - b.low <= abs(b.high) * 2.0**-30)
    regularity = np.where(reaches_zero, CONTINUOUS, np.where(may_be_whole, IN_DOUBT, result.regularity))
    return _result(
        (np.where(may_be_whole, -np.inf, result.low), np.where(may_be_whole, np.inf, result.high)),
        np.where(reaches_zero | (a.sign > 0), a.sign, np.nan),
        np.minimum(regularity, np.minimum(a.regularity, b.regularity)),
        lambda: (
            np.where(may_be_whole, np.nan, result.log_sizes[0]),
            np.where(may_be_whole, np.nan, result.log_sizes[1]),
        ),
    )


def whole_power(a: Enclosure, exponent: int) -> Enclosure:
    if not exponent:
        return constant(Fraction(1))._replace(regularity=a.regularity)
    size = a._replace(low=a.sizes[0], high=a.sizes[1], sign=abs(a.sign))
    if exponent % 2:
        return multiply(whole_power(a, exponent - 1), a)
    return power(size, constant(Fraction(exponent)))


def apply_basic(function: Basic, a: Enclosure) -> Enclosure:
    """Apart from sine and cosine, each is monotone on either side of 0."""
    if function.reduces_its_argument:
        return _circular(function, a)
    room = add(a, constant(Fraction(-function.least))) if -np.inf < function.least < 0 else a
    has_value_at_edge = np.isfinite(function.limits[0])
    is_inside = True if function.least == -np.inf else room.low >= 0 if has_value_at_edge else room.sign > 0
    regularity = np.where(is_inside, CONTINUOUS, np.where(room.sign < 0, UNDEFINED, IN_DOUBT))
    low, high = np.maximum(a.low, function.least), np.maximum(a.high, function.least)
    is_even = function.limits[0] == function.limits[1]
    u = np.array([low, high, np.clip(0, low, high)] if is_even else [low, high])
    y = function.approximate(u)
    y = np.where(np.isnan(y), np.where(u > 0, function.limits[1], function.limits[0]), y)
    error = own_error(function, u, np.minimum(abs(y), _OVERFLOW), Arithmetic.PLAIN)
    low, high = rounded_outward((y - error).min(axis=0), (y + error).max(axis=0))
    if not is_even:
        low, high = np.fmax(low, min(function.limits)), np.fmin(high, max(function.limits))
    if function is BASIS["log"]:
        low, high = np.fmax(low, a.log_sizes[0]), np.fmin(high, a.log_sizes[1])
    elif function is BASIS["log1p"]:  # which is under ln u + 1 from u = 1 on
        high = np.fmin(high, np.maximum(a.log_sizes[1], 0) + 1)
    order = function.orders[1]
    sign = a.sign if order > 0 else np.float64(1 if order == 0 else np.nan)
    return _result((low, high), sign, np.minimum(a.regularity, regularity), lambda: _logs(function, a, u, y))


def _logs(function: Basic, a: Enclosure, u: Values, y: Values) -> Bounds:
    """From the function's tail, or from the power of its argument that it goes as."""
    floor: Values = np.nan
    ceiling: Values = np.nan
    if function.tail is not None:
        factor, exponent = function.tail(u)
        logs = np.where(abs(exponent) > TAIL_FROM, exponent + np.log(abs(factor)), np.log(abs(y)))
        floor, ceiling = logs.min(axis=0) - 2.0**-30, logs.max(axis=0) + 2.0**-30
        if function.orders[1] > 0:  # it has a root at 0
            floor = np.where(abs(a.sign) == 1, floor, -np.inf)
    (a_floor, a_ceiling), (below, near_zero, above) = a.log_sizes, function.orders
    for order, holds in (
        (near_zero, a_ceiling < -_POWER_LAW),
        (above, (a_floor > _POWER_LAW) & (a.sign > 0)),
        (below, (a_floor > _POWER_LAW) & (a.sign < 0)),
    ):
        if order > 0:
            floor = np.where(holds, order * a_floor - 2, floor)
            ceiling = np.where(holds, order * a_ceiling + 2, ceiling)
    return floor, ceiling


def _circular(function: Basic, a: Enclosure) -> Enclosure:
    """It reaches 1 at each even count of half turns from its first peak, and −1 at each odd one."""
    is_sine, u = function.orders[1] > 0, np.array([a.low, a.high])
    y = function.approximate(u)
    error = own_error(function, u, abs(y), Arithmetic.PLAIN)
    low, high = rounded_outward((y - error).min(axis=0), (y + error).max(axis=0))
    half_turns, slack = u / math.pi - is_sine / 2, (abs(u) + 1) * _ROUNDING
    first, last = half_turns[0] - slack[0], half_turns[1] + slack[1]
    high = np.where(np.floor(last / 2) < first / 2, np.minimum(high, 1), 1)
    low = np.where(np.floor((last - 1) / 2) < (first - 1) / 2, np.maximum(low, -1), -1)
    sign = np.where(is_sine & (a.sizes[1] < 3), a.sign, np.nan)
    return _result((low, high), sign, a.regularity, lambda: _logs(function, a, u, y))


def branch(gap: Enclosure, pieces: Sequence[Enclosure], pieces_meet: bool) -> Enclosure:
    """The hull of the pieces that the comparison may choose."""
    is_open = np.isnan(gap.sign)
    may_be = [(gap.sign < 0) | (is_open & (gap.low < 0)), is_open | (gap.sign == 0)]
    may_be.append((gap.sign > 0) | (is_open & (gap.high > 0)))
    chosen: dict[int, tuple[Enclosure, Values]] = {}
    for piece, mask in zip(pieces, may_be, strict=True):
        chosen[id(piece)] = piece, mask | chosen.get(id(piece), (piece, False))[1]
    result = hull(list(chosen.values()), CONTINUOUS if pieces_meet else DEFINED)
    is_steady = (gap.regularity == DEFINED) & ~is_open  # a jump within the comparison then changes nothing
    regularity = np.minimum(result.regularity, np.where(is_steady, CONTINUOUS, gap.regularity))
    return result._replace(regularity=regularity)


def hull(options: Sequence[tuple[Enclosure, Values]], regularity_if_mixed: int) -> Enclosure:
    """Each option has a mask of the cells where it may apply."""

    def least(field: Callable[[Enclosure], Values]) -> Values:
        return reduce(np.minimum, (np.where(mask, field(each), np.inf) for each, mask in options))

    def greatest(field: Callable[[Enclosure], Values]) -> Values:
        return -least(lambda each: -field(each))

    sign, regularity = least(lambda each: each.sign), least(lambda each: each.regularity)
    regularity = np.maximum(regularity, np.minimum(greatest(lambda each: each.regularity), IN_DOUBT))
    is_mixed = sum(np.asarray(mask, int) for _, mask in options) > 1
    return _result(
        (least(lambda each: each.low), greatest(lambda each: each.high)),
        np.where(sign == greatest(lambda each: each.sign), sign, np.nan),
        np.where(is_mixed, np.minimum(regularity, regularity_if_mixed), regularity),
        lambda: (least(lambda each: each.log_sizes[0]), greatest(lambda each: each.log_sizes[1])),
    )
