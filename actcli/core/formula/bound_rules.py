"""The error bound of each operation, with the inequality that it rests on.

In each rule, a and b are true values, â and b̂ the computed ones, and α and β their bounds: |a − â| ≤ α.
The result is ŷ, and u is the arithmetic's relative error in one operation. Where no rule can be trusted, as
after an overflow or a comparison that is too close to call, the bound is infinite or NaN.

Bounds are computed in float64, and so may themselves be short by a few parts in 2^53.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Real, Wide, as_pair, leading_part, where
from actcli.core.formula.basis import BASIS, Basic

# u. Plain float64 errs by 2^-53, and a double-double operation by a few times 2^-104.
_UNIT_ERROR = {Arithmetic.PLAIN: 2.0**-52, Arithmetic.WIDE: 2.0**-96}
_PLAIN_FUNCTION_ERROR = 2.0**-48  # 16 ULP: NumPy's functions stay within 4, and ours chain a few of them

_TINY = 2.0**-900  # under this, the low part of a pair may underflow
_UNDERFLOW = 2.0**-1000  # and this is more than it then loses

# Over an interval of this relative width, no basic function's slope grows by more than the factor below,
# unless the function has underflowed. The worst is Φ at −38, by e^(38²·2^-20) = 1.0014.
_NARROW = 2.0**-20
_SLOPE_GROWTH = 1.01

_MODEST = 2.0**200  # negligible beside an overflowed value, which is past 2^1020
_NEAR_LIMIT = 2.0**-800  # more than 2^200/2^1020, or than any basic function's distance from its limit there


class Bounded:
    """Computed values, and what is known of the true ones. A mask of None is false throughout."""

    __slots__ = ("_size", "bound", "is_huge", "ties", "undefined", "y")

    def __init__(self, y: Real, bound: Real = None, undefined: Real = None) -> None:
        self.y = y
        self.bound = bound  # None where it is exact
        self.undefined = undefined  # marks values that are certain to be outside the domain
        self.is_huge: Real = None  # marks values that have overflowed, and are certain to be past 2^1020
        self.ties: Real = None  # of a branch, or of a whole tree: how many comparisons came out equal
        self._size: Real = None

    @property
    def size(self) -> Real:
        if self._size is None:
            self._size = np.abs(leading_part(self.y))
        return self._size

    @property
    def greatest_size(self) -> Real:
        return total(self.size, self.bound)

    @property
    def is_float(self) -> bool:
        return as_pair(self.y)[1] is None


def total(*terms: Real) -> Real:
    """The sum of the terms that are not None."""
    present = [term for term in terms if term is not None]
    return sum(present[1:], present[0]) if present else None


def _either(*masks: Real) -> Real:
    return total(*masks)  # adding booleans is "or"


def _scale(bound: Real, factor: Real) -> Real:
    return None if bound is None else bound * factor


def constant(value: Fraction, arithmetic: Arithmetic) -> Bounded:
    """|c − ŷ| ≤ u|ŷ| + underflow, or 0 if c is a float."""
    hi, lo = pairs.from_ratio(*value.as_integer_ratio()) if abs(value) < 2**1023 else (np.inf, 0.0)
    if np.isfinite(hi) and hi == value:
        return Bounded(arithmetic.lift(hi))
    y = Wide(np.float64(hi), np.float64(lo)) if arithmetic is Arithmetic.WIDE else np.float64(hi)
    return Bounded(y, abs(hi) * _UNIT_ERROR[arithmetic] + _UNDERFLOW)


def negate(a: Bounded) -> Bounded:
    """|−a − ŷ| ≤ α."""
    result = Bounded(-a.y, a.bound, a.undefined)
    result.is_huge = a.is_huge
    return result


def add(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    return _bound_sum(a, b, a.y + b.y, arithmetic)


def subtract(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    return _bound_sum(a, b, a.y - b.y, arithmetic)


def _bound_sum(a: Bounded, b: Bounded, y: Real, arithmetic: Arithmetic) -> Bounded:
    """|a ± b − ŷ| ≤ α + β + u|ŷ| in plain arithmetic, and α + β + u(|â| + |b̂|) in wide.

    In wide arithmetic the sum of two floats is exact, by TwoSum.
    """
    if arithmetic is Arithmetic.PLAIN:
        own = np.abs(y) * _UNIT_ERROR[arithmetic]
    else:
        own = None if a.is_float and b.is_float else (a.size + b.size) * _UNIT_ERROR[arithmetic]
    result = Bounded(y, total(a.bound, b.bound, own), _either(a.undefined, b.undefined))
    result.is_huge = _either(_dominates(a, b), _dominates(b, a))
    return _distrust_overflow(result)


def multiply(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    """|ab − ŷ| ≤ α(|b̂| + β) + β|â| + u|ŷ|.

    The last term is 0 for a power of two, and in wide arithmetic for two floats, by TwoProduct.
    """
    result = Bounded(a.y * b.y, undefined=_either(a.undefined, b.undefined))
    are_wide_floats = arithmetic is Arithmetic.WIDE and a.is_float and b.is_float
    is_exact = are_wide_floats or _is_power_of_two(a) or _is_power_of_two(b)
    own = None if is_exact else result.size * _UNIT_ERROR[arithmetic]
    result.bound = total(_scale(a.bound, b.greatest_size), _scale(b.bound, a.size), own)
    return _allow_for_underflow(result, a, b)


def divide(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    """|a/b − ŷ| ≤ (α + β|ŷ|) / (|b̂| − β) + u|ŷ|, provided that β < |b̂|.

    The last term is 0 for a power of two. A modest number over a huge one is within 2^-800 of 0.
    """
    result = Bounded(a.y / b.y, undefined=_either(a.undefined, b.undefined))
    carried = total(a.bound, _scale(b.bound, result.size))
    if not a.size.min() > _TINY:  # the remainder of such a division underflows
        carried = total(carried, ((a.size <= _TINY) & (a.size > 0)) * _UNDERFLOW)
    least = b.size if b.bound is None else np.maximum(b.size - b.bound, 0)
    own = None if _is_power_of_two(b) else result.size * _UNIT_ERROR[arithmetic]
    result.bound = total(None if carried is None else carried / least, own)
    return _use_limit(
        _allow_for_underflow(result, a), _dominates(b, a), leading_part(a.y) / leading_part(b.y)
    )


def power(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    """a^b = exp(b·ln a) for a > 0, under the rules of those three operations. 0^b = 0 for b̂ > β.

    For a < 0 it is undefined if b̂ is more than β from every whole number, and otherwise in doubt.
    """
    logarithm = apply_basic(BASIS["log"], a, arithmetic)
    result = apply_basic(BASIS["exp"], multiply(logarithm, b, arithmetic), arithmetic)
    if result.undefined is not None:
        exponent = leading_part(b.y)
        fractional = np.abs(exponent - np.rint(exponent)) > total(b.bound, b.size * 2.0**-50)
        result.bound = np.where(result.undefined, np.inf, result.bound)
        result.undefined = _either(result.undefined & fractional, a.undefined, b.undefined)
    if a.size.min() == 0:
        is_zero = (a.greatest_size == 0) & (leading_part(b.y) > total(b.bound, 0.0))
        result = Bounded(
            where(is_zero, 0.0, result.y), np.where(is_zero, 0.0, result.bound), result.undefined
        )
    return result


def apply_basic(function: Basic, a: Bounded, arithmetic: Arithmetic) -> Bounded:
    """|f(a) − ŷ| ≤ 1.01·α·D(â) + the function's own error, by the mean value theorem, where D ≥ |f′|.

    It needs a narrow interval: α at most 2^-20 of max(|â|, 1), or of â's distance from the domain's edge.
    f is undefined where â is more than α past that edge. At a huge â, f is within 2^-800 of a finite limit.
    """
    u, result = leading_part(a.y), Bounded(function.approximate(a.y), undefined=a.undefined)
    result.bound = _own_error(function, result, arithmetic)
    # Plain arithmetic rounds u² inside the bell curve, which is as if u were a little off.
    is_rounded = function.squares_its_argument and arithmetic is Arithmetic.PLAIN
    carried = total(a.bound, a.size * _UNIT_ERROR[arithmetic]) if is_rounded else a.bound
    room = _distance_from_edge(function, a)
    if carried is not None:
        scale = np.maximum(a.size, 1) if room is None else room
        slope = function.derivative_bound(u if room is None else room, leading_part(result.y))
        result.bound = result.bound + slope * (carried * _SLOPE_GROWTH)
        if not (is_narrow := carried <= scale * _NARROW).all():
            result.bound = np.where(is_narrow, result.bound, np.inf)
    if room is not None and not room.min() > _TINY:
        margin = total(a.bound, a.size * 2.0**-50)
        result.undefined = _either(a.undefined, room < -margin)
        is_root_of_zero = (a.greatest_size == 0) & (function.least == 0 == function.limits[0])
        result.bound = np.where(is_root_of_zero, 0.0, np.where(room > _TINY, result.bound, np.inf))
    is_zero_at_zero = function.approximate(np.float64(0)) == 0 if not result.size.min() > _TINY else False
    result = _allow_for_underflow(result, *([a] if is_zero_at_zero else []))
    if a.is_huge is not None and function.least == -np.inf:
        limit = np.where(u > 0, function.limits[1], function.limits[0])
        result = _use_limit(result, a.is_huge & np.isfinite(limit), limit)
    if function.limits[1] == np.inf and function.least == -np.inf and not result.size.max() < np.inf:
        result.is_huge = (result.size == np.inf) & (total(a.bound, 0.0) < a.size * _NARROW)
    return result


def _distance_from_edge(function: Basic, a: Bounded) -> Real:
    """How far â is above the domain's low end, if there is one. Beside −1, â's low part counts."""
    if function.least == -np.inf:
        return None
    return leading_part(a.y - function.least if function.least else a.y)


def _own_error(function: Basic, result: Bounded, arithmetic: Arithmetic) -> Real:
    relative = 2.0**-function.wide_bits if arithmetic is Arithmetic.WIDE else _PLAIN_FUNCTION_ERROR
    return (np.maximum(result.size, 1) if function.absolute_error else result.size) * relative


def restrict(a: Bounded, function: Bounded) -> Bounded:
    """a keeps its bound α where another function is certain to be defined, and is undefined where that is."""
    doubt = np.where(np.isfinite(function.greatest_size), 0.0, np.inf)
    return Bounded(a.y, total(a.bound, doubt), function.undefined)


def branch(left: Bounded, right: Bounded, pieces: Sequence[Bounded], arithmetic: Arithmetic) -> Bounded:
    """The piece for left <, = or > right keeps its bound, provided that the comparison is certain.

    With γ the bound on the difference ĝ of the two sides, it is certain where |ĝ| > 2γ, or γ = 0.
    """
    below, at, above = pieces
    gap = subtract(left, right, arithmetic) if right.bound is not None or np.any(right.size) else left
    side = leading_part(gap.y)

    def choose(select: Real, parts: Sequence[Real]) -> Real:
        if at is below or at is above:
            return select(side > 0 if at is below else side >= 0, parts[2], parts[0])
        return select(side > 0, parts[2], select(side < 0, parts[0], parts[1]))

    bound = undefined = None
    if any(piece.bound is not None for piece in pieces):
        bound = choose(where, [0.0 if piece.bound is None else piece.bound for piece in pieces])
    if any(piece.undefined is not None for piece in pieces):
        undefined = choose(
            np.where, [False if piece.undefined is None else piece.undefined for piece in pieces]
        )
    if gap.bound is not None and not (is_clear := (gap.size > 2 * gap.bound) | (gap.bound == 0)).all():
        bound = total(bound, np.where(is_clear, 0.0, np.inf))
        undefined = None if undefined is None else undefined & is_clear
    y = choose(where, [piece.y for piece in pieces])
    result = Bounded(y, bound, _either(undefined, left.undefined, right.undefined))
    result.ties = None if side.all() else (side == 0).astype(np.intp)
    return result


def _is_power_of_two(a: Bounded) -> bool:
    return a.bound is None and pairs.is_power_of_two(as_pair(a.y))


def _dominates(a: Bounded, b: Bounded) -> Real:
    """Where a is huge and b is negligible beside it."""
    return None if a.is_huge is None else a.is_huge & (b.greatest_size < _MODEST)


def _use_limit(result: Bounded, places: Real, limit: Real) -> Bounded:
    if places is None:
        return result
    return Bounded(
        where(places, limit, result.y), np.where(places, _NEAR_LIMIT, result.bound), result.undefined
    )


def _distrust_overflow(result: Bounded) -> Bounded:
    """Make the bound NaN wherever a value has overflowed, or TwoProduct has on the way to its low part."""
    for part in as_pair(result.y):
        if part is not None and not np.isfinite(part).all():
            result.bound = total(result.bound, part * 0.0)
    return result


def _allow_for_underflow(result: Bounded, *operands: Bounded) -> Bounded:
    """Add 2^-1000 where |ŷ| ≤ 2^-900, unless an operand of exactly 0 is the cause."""
    if not result.size.min() > _TINY:
        lost = result.size <= _TINY
        for operand in operands:
            lost = lost & (operand.greatest_size != 0)
        result.bound = total(result.bound, lost * _UNDERFLOW)
    return _distrust_overflow(result)
