"""The error bound of each operation, with the inequality that it rests on.

In each rule, a and b are true values, â and b̂ the computed ones, and α and β their bounds: |a − â| ≤ α.
The result is ŷ, and u is the arithmetic's relative error in one operation. Where no rule can be trusted, as
after an overflow or a comparison that is too close to call, the bound is infinite or NaN.

Bounds are computed in float64, and so may themselves be short by a few parts in 2^53. The rules run on
NumPy's arrays and in traces, so each shortcut asks `throughout` or `nowhere`.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import nowhere, throughout
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Real, Wide, as_pair, leading_part, like, where
from actcli.core.formula.basis import BASIS, Basic

# u. Plain float64 errs by 2^-53, and a double-double operation by a few times 2^-104.
_UNIT_ERROR = {Arithmetic.PLAIN: 2.0**-52, Arithmetic.WIDE: 2.0**-96, Arithmetic.FULL: 2.0**-96}
# 16 ULP in plain float64, where exp and its kin stay within 4, and ours chain a few of them.
_FUNCTION_ERROR = {Arithmetic.PLAIN: 2.0**-48, Arithmetic.FULL: 2.0**-98}
_REDUCTION_ERROR = 2.0**-100  # of an angle's size, when whole turns are taken from it

_TINY = 2.0**-900  # under this, the low part of a pair may underflow
_UNDERFLOW = 2.0**-1000  # and this is more than it then loses

# Over an interval of this relative width, no basic function's slope grows by more than the factor below,
# unless the function has underflowed. The worst is Φ at −38, by e^(38²·2^-20) = 1.0014.
_NARROW = 2.0**-20
_SLOPE_GROWTH = 1.01

_LARGEST = int(np.finfo(np.float64).max)
_OVERFLOWING = 711  # from here on, e^u/2 is past 2^1024
_MODEST = 2.0**200  # negligible beside an overflowed value
_NEAR_LIMIT = 2.0**-800  # more than 2^200/2^1024, or than any basic function's distance from its limit there


class Bounded:
    """Computed values, and what is known of the true ones. A mask of None is false throughout."""

    __slots__ = ("_size", "bound", "is_huge", "undefined", "y")

    def __init__(self, y: Real, bound: Real = None, undefined: Real = None) -> None:
        self.y = y
        self.bound = bound  # None where it is exact
        self.undefined = undefined  # marks values that are certain to be outside the domain
        self.is_huge: Real = None  # marks values that have overflowed, and are certain to be past 2^1024
        self._size: Real = None

    @property
    def high_part(self) -> Real:
        return leading_part(self.y)

    @property
    def size(self) -> Real:
        if self._size is None:
            self._size = np.abs(self.high_part)
        return self._size

    @property
    def greatest_size(self) -> Real:
        return total(self.size, self.bound)

    @property
    def is_float(self) -> bool:
        return as_pair(self.y)[1] is None

    @property
    def is_zero(self) -> bool:
        """Whether it is known to be exactly 0 throughout."""
        return self.bound is None and self.undefined is None and throughout(self.size == 0)


def total(*terms: Real) -> Real:
    """The sum of the terms that are not None."""
    present = [term for term in terms if term is not None]
    return sum(present[1:], present[0]) if present else None


def _either(*masks: Real) -> Real:
    return total(*masks)  # adding booleans is "or"


def _scale(bound: Real, factor: Real) -> Real:
    return None if bound is None else bound * factor


def exact(x: Real, arithmetic: Arithmetic) -> Bounded:
    return Bounded(arithmetic.lift(x))


def constant(value: Fraction, arithmetic: Arithmetic) -> Bounded:
    """|c − ŷ| ≤ u|ŷ| + underflow, or 0 if the arithmetic holds c."""
    ratio = value.as_integer_ratio()
    hi, lo = pairs.from_ratio(*ratio) if abs(ratio[0]) <= _LARGEST * ratio[1] else (np.inf, 0.0)
    if hi < np.inf and hi.as_integer_ratio() == ratio:
        return exact(hi, arithmetic)
    y = arithmetic.lift(Wide(np.float64(hi), np.float64(lo)))
    is_held = arithmetic is Arithmetic.FULL and hi < np.inf and Fraction(hi) + Fraction(lo) == value
    return Bounded(y, None if is_held else abs(hi) * _UNIT_ERROR[arithmetic] + _UNDERFLOW)


def shift(a: Bounded, exponent: Real) -> Bounded:
    """|a·2^n − ŷ| ≤ α·2^n, and 2^-1000 more where either part of ŷ, or that bound, may have underflowed."""
    before = [part for part in (*as_pair(a.y), a.bound) if part is not None]
    after = [np.ldexp(part, exponent) for part in before]
    result = Bounded(type(a.y)(*after[: 1 if a.is_float else 2]), undefined=a.undefined)
    result.bound = None if a.bound is None else after[-1]
    lost = _either(*((abs(new) < _UNDERFLOW) & (old != 0) for old, new in zip(before, after, strict=True)))
    if not nowhere(lost):
        result.bound = total(result.bound, lost * _UNDERFLOW)
    return result


def negate(a: Bounded) -> Bounded:
    """|−a − ŷ| ≤ α."""
    result = Bounded(-a.y, a.bound, a.undefined)
    result.is_huge = a.is_huge
    return result


def without_minus_zero(a: Bounded) -> Bounded:
    """For a derivative, whose exact zeros have no side that they come from."""
    result = Bounded(like(a.y, a.high_part + 0.0, as_pair(a.y)[1]), a.bound, a.undefined)
    result.is_huge = a.is_huge
    return result


def add(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    """|a + b − ŷ| ≤ α + β + u|ŷ| in plain arithmetic, and α + β + u(|â| + |b̂|) in wide.

    In wide arithmetic the sum of two floats is exact, by TwoSum. Full arithmetic finds every exact sum,
    product and quotient, since only an exact result can be known to be a tie.
    """
    y = a.y + b.y
    if arithmetic is Arithmetic.PLAIN:
        own = np.abs(y) * _UNIT_ERROR[arithmetic]
    else:
        own = None if a.is_float and b.is_float else (a.size + b.size) * _UNIT_ERROR[arithmetic]
    if own is not None and arithmetic is Arithmetic.FULL:
        own = own * ~pairs.is_exact_sum(a.y.pair, b.y.pair)
    result = Bounded(y, total(a.bound, b.bound, own), _either(a.undefined, b.undefined))
    result.is_huge = _either(_dominates(a, b), _dominates(b, a))
    return _distrust_overflow(result)


def multiply(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    """|ab − ŷ| ≤ α(|b̂| + β) + β|â| + u|ŷ|.

    The last term is 0 for a power of two, and in wide arithmetic for two floats, by TwoProduct.
    """
    result = Bounded(a.y * b.y, undefined=_either(a.undefined, b.undefined))
    are_wide_floats = arithmetic is not Arithmetic.PLAIN and a.is_float and b.is_float
    if are_wide_floats or _is_power_of_two(a) or _is_power_of_two(b):
        own = _lost_low_part(result, b if _is_power_of_two(a) else a)
    else:
        own = result.size * _UNIT_ERROR[arithmetic]
        if arithmetic is Arithmetic.FULL:
            own = own * ~pairs.is_exact_product(a.y.pair, b.y.pair)
    result.bound = total(_scale(a.bound, b.greatest_size), _scale(b.bound, a.size), own)
    return _allow_for_underflow(result, a, b)


def divide(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    """|a/b − ŷ| ≤ (α + β|ŷ|) / (|b̂| − β) + u|ŷ|, provided that β < |b̂|.

    The last term is 0 for a power of two. A modest number over a huge one is within 2^-800 of 0.
    """
    result = Bounded(a.y / b.y, undefined=_either(a.undefined, b.undefined))
    carried = total(a.bound, _scale(b.bound, result.size))
    if not throughout(a.size > _TINY):  # the remainder of such a division underflows
        carried = total(carried, ((a.size <= _TINY) & (a.size > 0)) * _UNDERFLOW)
    least = b.size if b.bound is None else np.maximum(b.size - b.bound, 0)
    own = _lost_low_part(result, a) if _is_power_of_two(b) else result.size * _UNIT_ERROR[arithmetic]
    if arithmetic is Arithmetic.FULL and not _is_power_of_two(b):
        own = own * ~pairs.is_exact_quotient(a.y.pair, b.y.pair, result.y.pair)
    result.bound = total(None if carried is None else carried / least, own)
    result = _allow_for_underflow(result, a)
    return result if b.is_huge is None else _use_limit(result, _dominates(b, a), a.high_part / b.high_part)


def power(a: Bounded, b: Bounded, arithmetic: Arithmetic) -> Bounded:
    """a^b = exp(b·ln a) for a > 0, under the rules of those three operations. 0^b = 0 for b̂ > β.

    For a < 0 it is undefined if b̂ is more than β from every whole number, and otherwise in doubt.
    """
    logarithm = apply_basic(BASIS["log"], a, arithmetic)
    result = apply_basic(BASIS["exp"], multiply(logarithm, b, arithmetic), arithmetic)
    if result.undefined is not None:
        exponent = b.high_part
        fractional = np.abs(exponent - np.rint(exponent)) > total(b.bound, b.size * 2.0**-50)
        result.bound = np.where(result.undefined, np.inf, result.bound)
        result.undefined = _either(result.undefined & fractional, a.undefined, b.undefined)
    if not nowhere(a.size == 0):
        is_zero = (a.greatest_size == 0) & (b.high_part > total(b.bound, 0.0))
        result = Bounded(
            where(is_zero, 0.0, result.y), np.where(is_zero, 0.0, result.bound), result.undefined
        )
    return result


def apply_basic(function: Basic, a: Bounded, arithmetic: Arithmetic) -> Bounded:
    """|f(a) − ŷ| ≤ 1.01·α·D(â) + the function's own error, by the mean value theorem, where D ≥ |f′|.

    It needs a narrow interval: α at most 2^-20 of max(|â|, 1), or of â's distance from the domain's edge.
    f is undefined where â is more than α past that edge. At a huge â, f is within 2^-800 of a finite limit.
    """
    u, result = a.high_part, Bounded(function.approximate(a.y), undefined=a.undefined)
    result.bound = own_error(function, u, result.size, arithmetic)
    carried = total(a.bound, a.size * _REDUCTION_ERROR) if function.reduces_its_argument else a.bound
    room = _distance_from_edge(function, a)
    if carried is not None:
        scale = np.maximum(a.size, 1) if room is None else room
        slope = function.derivative_bound(u if room is None else room, result.high_part)
        result.bound = result.bound + slope * (carried * _SLOPE_GROWTH)
        if not throughout(is_narrow := carried <= scale * _NARROW):
            result.bound = np.where(is_narrow, result.bound, np.inf)
    if room is not None and not throughout(room > _TINY):
        margin = total(a.bound, a.size * 2.0**-50)
        result.undefined = _either(a.undefined, room < -margin)
        is_root_of_zero = (a.greatest_size == 0) & (function.least == 0 == function.limits[0])
        result.bound = np.where(is_root_of_zero, 0.0, np.where(room > _TINY, result.bound, np.inf))
    result = _allow_for_underflow(result, *([a] if function.orders[1] > 0 else []))
    if a.is_huge is not None and function.least == -np.inf:
        limit = where(u > 0, function.limits[1], function.limits[0])
        result = _use_limit(result, a.is_huge & np.isfinite(limit), limit)
    grows = function.limits[1] == np.inf and function.least == -np.inf
    if grows and not throughout(result.size < np.inf):
        is_certain = (a.size > _OVERFLOWING) & (total(a.bound, 0.0) < a.size * _NARROW)
        result.is_huge = (result.size == np.inf) & is_certain
    return result


def _distance_from_edge(function: Basic, a: Bounded) -> Real:
    """How far â is above the domain's low end, if there is one. Beside −1, â's low part counts."""
    if function.least == -np.inf:
        return None
    return leading_part(a.y - function.least if function.least else a.y)


def own_error(function: Basic, u: Real, size: Real, arithmetic: Arithmetic) -> Real:
    """What a basic function may err by at an exact u, given the size of its result."""
    if arithmetic is Arithmetic.WIDE:
        least_bits, most_bits = function.wide_bits
        error = size * 2.0**-least_bits
        return error if least_bits == most_bits else np.minimum(error, np.maximum(size, 1) * 2.0**-most_bits)
    if not function.squares_its_argument:
        return size * _FUNCTION_ERROR[arithmetic]
    # Rounding u² inside a bell curve costs u² times as much in a tail, until that underflows.
    return (
        np.minimum(size * (1 + np.minimum(u * u, 1600) / 8), np.maximum(size, 1))
        * _FUNCTION_ERROR[arithmetic]
    )


def restrict(a: Bounded, function: Bounded) -> Bounded:
    """a keeps its bound α where another function is certain to be defined, and is undefined where that is."""
    doubt = np.where(np.isfinite(function.greatest_size), 0.0, np.inf)
    return Bounded(a.y, total(a.bound, doubt), function.undefined)


def compare(left: Bounded, right: Bounded, arithmetic: Arithmetic) -> Bounded:
    """A number with the sign of left − right. The difference of two floats has that in any arithmetic."""
    if right.is_zero:
        return left
    if left.bound is None and right.bound is None and left.is_float and right.is_float:
        return Bounded(left.high_part - right.high_part, undefined=_either(left.undefined, right.undefined))
    return add(left, negate(right), arithmetic)


def choose(side: Real, options: Sequence[Real], select: Real = where) -> Real:
    """One of three, by whether the side is under, at or over 0."""
    below, at, above = options
    if at is below or at is above:
        return select(side > 0 if at is below else side >= 0, above, below)
    return select(side > 0, above, select(side < 0, below, at))


def branch(gap: Bounded, pieces: Sequence[Bounded], is_any_piece_right: bool = False) -> Bounded:
    """The piece for a gap <, = or > 0 keeps its bound, provided that the comparison is certain.

    With γ the bound on ĝ, it is certain where |ĝ| > 2γ, or γ = 0. Between two forms of one function it
    need not be.
    """
    side = gap.high_part
    bound = undefined = None
    if any(piece.bound is not None for piece in pieces):
        bound = choose(side, [0.0 if piece.bound is None else piece.bound for piece in pieces])
    if any(piece.undefined is not None for piece in pieces):
        masks = [False if piece.undefined is None else piece.undefined for piece in pieces]
        undefined = choose(side, masks, np.where)
    if gap.bound is not None and not is_any_piece_right:
        is_clear = (gap.size > 2 * gap.bound) | (gap.bound == 0)
        if not throughout(is_clear):
            bound = total(bound, np.where(is_clear, 0.0, np.inf))
            undefined = None if undefined is None else undefined & is_clear
    return Bounded(choose(side, [piece.y for piece in pieces]), bound, _either(undefined, gap.undefined))


def _is_power_of_two(a: Bounded) -> bool:
    return a.bound is None and pairs.is_power_of_two(as_pair(a.y))


def _lost_low_part(scaled: Bounded, a: Bounded) -> Real:
    """What a may have lost by underflow when it was scaled by a power of two."""
    if a.is_float or nowhere(lost := (abs(scaled.y.pair[1]) < _UNDERFLOW) & (a.y.pair[1] != 0)):
        return None
    return lost * _UNDERFLOW


def _dominates(a: Bounded, b: Bounded) -> Real:
    """Where a is huge and b is negligible beside it."""
    return None if a.is_huge is None else a.is_huge & (b.greatest_size < _MODEST)


def _use_limit(result: Bounded, places: Real, limit: Real) -> Bounded:
    return Bounded(
        where(places, limit, result.y), np.where(places, _NEAR_LIMIT, result.bound), result.undefined
    )


def _distrust_overflow(result: Bounded) -> Bounded:
    """Make the bound NaN wherever a value has overflowed, or TwoProduct has on the way to its low part."""
    for part in as_pair(result.y):
        if part is not None and not throughout(np.isfinite(part)):
            result.bound = total(result.bound, part * 0.0)
    return result


def _allow_for_underflow(result: Bounded, *operands: Bounded) -> Bounded:
    """Add 2^-1000 where |ŷ| ≤ 2^-900, unless an operand of exactly 0 is the cause."""
    if not throughout(result.size > _TINY):
        lost = result.size <= _TINY
        for operand in operands:
            lost = lost & (operand.greatest_size != 0)
        result.bound = total(result.bound, lost * _UNDERFLOW)
    return _distrust_overflow(result)
