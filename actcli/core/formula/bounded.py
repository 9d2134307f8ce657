"""Evaluating a lowered tree on arrays, with a bound on each value's error.

A bound is the operands' bounds times the local slopes, plus the operation's own error. Where that cannot be
trusted, as after an overflow or a comparison that is too close to call, it is infinite or NaN.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.wide import Array, Real, Wide, as_pair, leading_part, where
from actcli.core.formula.basis import BASIS, Basic
from actcli.core.formula.tree import Node

CONSTANTS = {
    "pi": Fraction(pairs.PI_DIGITS, pairs.PI_SCALE),
    "e": Fraction("2.718281828459045235360287471352662497757247093699959574966967"),
}

_SMALL = 2.0**-900  # under this a pair starts to lose digits
_UNDERFLOW = 2.0**-1000  # but it stays within this
_NEARLY_LINEAR = 2.0**-20  # an error this small leaves a slope as it is, within _SLACK
_SLACK = 1.01


class Errors(NamedTuple):
    """The relative errors of an arithmetic's operations."""

    is_wide: bool
    arithmetic: float

    def of(self, function: Basic) -> float:
        return 2.0 ** -(function.wide_bits if self.is_wide else 48)


_WIDE, _PLAIN = Errors(True, 2.0**-96), Errors(False, 2.0**-52)


class Bounded:
    __slots__ = ("_size", "bound", "is_huge", "ties", "undefined", "y")

    def __init__(self, y: Real, bound: Real = None, undefined: Real = None) -> None:
        self.y = y
        self.bound = bound  # None where it is exact
        self.undefined = undefined  # the places where it is certain to be outside its domain, if any
        self.ties: Real = None  # of a branch, or of a whole tree: how many comparisons came out equal
        self.is_huge: Real = None  # the places where it has overflowed, and is certain to be past 2^1020
        self._size: Real = None

    @property
    def size(self) -> Real:
        if self._size is None:
            self._size = np.abs(leading_part(self.y))
        return self._size

    @property
    def is_float(self) -> bool:
        return as_pair(self.y)[1] is None


def evaluate_bounded(steps: Sequence[Node], x: Array, wide: bool) -> Bounded:
    """The last of `steps`, which come after their operands. The caller silences NumPy's warnings."""
    errors = _WIDE if wide else _PLAIN
    last_use = {arg: each for each in steps for arg in each.args}
    results: dict[Node, Bounded] = {}
    ties = None
    for each in steps:
        results[each] = _step(each, [results[arg] for arg in each.args], x, errors)
        ties = _total(ties, results[each].ties)
        for arg in each.args:
            if last_use[arg] is each:
                results.pop(arg, None)
    results[steps[-1]].ties = ties
    return results[steps[-1]]


def _step(each: Node, args: list[Bounded], x: Array, errors: Errors) -> Bounded:
    match each.op, args:
        case "x", _:
            return Bounded(Wide(x) if errors.is_wide else x)
        case "number" | "pi" | "e", _:
            return _constant(CONSTANTS.get(each.op, each.value), errors)
        case "neg", [a]:
            result = Bounded(-a.y, a.bound, a.undefined)
            result.is_huge = a.is_huge
            return result
        case "add" | "sub", [a, b]:
            return _sum(a, b, a.y + b.y if each.op == "add" else a.y - b.y, errors)
        case "mul", [a, b]:
            return _product(a, b, errors)
        case "div", [a, b]:
            return _quotient(a, b, errors)
        case "pow", [a, b]:
            return _power(a, b, errors)
        case "apply", [a]:
            return _apply_basic(BASIS[each.value], a, errors)
        case "two_sided", [a, _]:
            return Bounded(a.y, a.bound, a.undefined)
        case "within", [function, a]:
            doubt = np.where(np.isfinite(_total(function.bound, function.size)), 0.0, np.inf)
            return Bounded(a.y, _total(a.bound, doubt), function.undefined)
    return _branch(args[0], args[1], args[2:], errors)


def _total(*terms: Real) -> Real:
    present = [term for term in terms if term is not None]
    return sum(present[1:], present[0]) if present else None


def _either(*masks: Real) -> Real:
    return _total(*masks)  # adding booleans is "or"


def _scale(bound: Real, factor: Real) -> Real:
    return None if bound is None else bound * factor


def _constant(value: Fraction, errors: Errors) -> Bounded:
    hi, lo = pairs.from_ratio(*value.as_integer_ratio()) if abs(value) < 2**1023 else (np.inf, 0.0)
    is_exact = bool(np.isfinite(hi)) and hi == value
    y = Wide(np.float64(hi), None if is_exact else np.float64(lo)) if errors.is_wide else np.float64(hi)
    return Bounded(y, None if is_exact else abs(hi) * errors.arithmetic + _UNDERFLOW)


def _sum(a: Bounded, b: Bounded, y: Real, errors: Errors) -> Bounded:
    if errors.is_wide and a.is_float and b.is_float:
        own = None
    else:
        own = (a.size + b.size if errors.is_wide else np.abs(y)) * errors.arithmetic
    result = Bounded(y, _total(a.bound, b.bound, own), _either(a.undefined, b.undefined))
    result.is_huge = _either(_dominates(a, b), _dominates(b, a))
    return _distrust_overflow(result)


def _dominates(a: Bounded, b: Bounded) -> Real:
    """Where a is huge and b is nothing beside it."""
    return None if a.is_huge is None else a.is_huge & (_total(b.size, b.bound) < 2.0**200)


def _use_limit(result: Bounded, places: Real, limit: Real) -> Bounded:
    if places is None:
        return result
    return Bounded(
        where(places, limit, result.y), np.where(places, 2.0**-800, result.bound), result.undefined
    )


def _distrust_overflow(result: Bounded) -> Bounded:
    """Even an exact operation may overflow."""
    if not np.isfinite(result.size.max()):
        result.bound = _total(result.bound, result.size * 0.0)
    return result


def _allow_for_underflow(result: Bounded, *operands: Bounded) -> Bounded:
    """Allow for digits lost near 0, except where an operand of exactly 0 is the cause."""
    if not result.size.min() > _SMALL:
        lost = result.size <= _SMALL
        for operand in operands:
            lost = lost & (_total(operand.size, operand.bound) != 0)
        result.bound = _total(result.bound, lost * _UNDERFLOW)
    return _distrust_overflow(result)


def _is_power_of_two(a: Bounded) -> bool:
    return a.bound is None and pairs.is_power_of_two(as_pair(a.y))


def _product(a: Bounded, b: Bounded, errors: Errors) -> Bounded:
    result = Bounded(a.y * b.y, undefined=_either(a.undefined, b.undefined))
    is_exact = _is_power_of_two(a) or _is_power_of_two(b) or (errors.is_wide and a.is_float and b.is_float)
    own = None if is_exact else result.size * errors.arithmetic
    result.bound = _total(_scale(a.bound, _total(b.size, b.bound)), _scale(b.bound, a.size), own)
    return _allow_for_underflow(result, a, b)


def _quotient(a: Bounded, b: Bounded, errors: Errors) -> Bounded:
    result = Bounded(a.y / b.y, undefined=_either(a.undefined, b.undefined))
    carried = _total(a.bound, _scale(b.bound, result.size))
    if not a.size.min() > _SMALL:  # the remainder of such a division underflows
        carried = _total(carried, ((a.size <= _SMALL) & (a.size > 0)) * _UNDERFLOW)
    least = b.size if b.bound is None else np.maximum(b.size - b.bound, 0)
    own = None if _is_power_of_two(b) else result.size * errors.arithmetic
    result.bound = _total(None if carried is None else carried / least, own)
    return _use_limit(
        _allow_for_underflow(result, a), _dominates(b, a), leading_part(a.y) / leading_part(b.y)
    )


def _power(a: Bounded, b: Bounded, errors: Errors) -> Bounded:
    result = _apply_basic(BASIS["exp"], _product(_apply_basic(BASIS["log"], a, errors), b, errors), errors)
    if result.undefined is not None:  # a negative number has powers only where the exponent is whole
        exponent = leading_part(b.y)
        fractional = np.abs(exponent - np.rint(exponent)) > _total(b.bound, b.size * 2.0**-50)
        result.bound = np.where(result.undefined, np.inf, result.bound)
        result.undefined = _either(result.undefined & fractional, a.undefined, b.undefined)
    if a.size.min() == 0:
        is_zero = (_total(a.size, a.bound) == 0) & (leading_part(b.y) > _total(b.bound, 0.0))
        result = Bounded(
            where(is_zero, 0.0, result.y), np.where(is_zero, 0.0, result.bound), result.undefined
        )
    return result


def _apply_basic(function: Basic, a: Bounded, errors: Errors) -> Bounded:
    u, result = leading_part(a.y), Bounded(function.approximate(a.y), undefined=a.undefined)
    own = (np.maximum(result.size, 1) if function.absolute_error else result.size) * errors.of(function)
    result.bound = own
    # Plain arithmetic rounds u² inside the bell curve, which is as if u were a little off.
    is_rounded = function.squares_its_argument and not errors.is_wide
    carried = _total(a.bound, a.size * errors.arithmetic) if is_rounded else a.bound
    room = u - function.least if function.least > -np.inf else None
    if carried is not None:
        scale = np.maximum(a.size, 1) if room is None else room
        result.bound = own + function.derivative_bound(u, leading_part(result.y)) * (carried * _SLACK)
        if not (is_linear := carried <= scale * _NEARLY_LINEAR).all():
            result.bound = np.where(is_linear, result.bound, np.inf)
    if room is not None and not room.min() > _SMALL:
        margin = _total(a.bound, a.size * 2.0**-50)
        result.undefined = _either(a.undefined, room < -margin)
        is_edge = (_total(a.size, a.bound) == 0) & (function.least == 0 == function.limits[0])
        result.bound = np.where(is_edge, 0.0, np.where(room > _SMALL, result.bound, np.inf))
    is_zero_at_zero = function.approximate(np.float64(0)) == 0 if not result.size.min() > _SMALL else False
    result = _allow_for_underflow(result, *([a] if is_zero_at_zero else []))
    if a.is_huge is not None and function.least == -np.inf:
        limit = np.where(u > 0, function.limits[1], function.limits[0])
        result = _use_limit(result, a.is_huge & np.isfinite(limit), limit)
    if function.limits[1] == np.inf and function.least == -np.inf and not result.size.max() < np.inf:
        result.is_huge = (result.size == np.inf) & (_total(a.bound, 0.0) < a.size * _NEARLY_LINEAR)
    return result


def _branch(left: Bounded, right: Bounded, pieces: list[Bounded], errors: Errors) -> Bounded:
    below, at, above = pieces
    gap = (
        _sum(left, right, left.y - right.y, errors) if right.bound is not None or np.any(right.size) else left
    )
    side = leading_part(gap.y)

    def chosen(select: Real, parts: Sequence[Real]) -> Real:
        if at is below or at is above:
            return select(side > 0 if at is below else side >= 0, parts[2], parts[0])
        return select(side > 0, parts[2], select(side < 0, parts[0], parts[1]))

    bound = undefined = None
    if any(piece.bound is not None for piece in pieces):
        bound = chosen(where, [0.0 if piece.bound is None else piece.bound for piece in pieces])
    if any(piece.undefined is not None for piece in pieces):
        undefined = chosen(
            np.where, [False if piece.undefined is None else piece.undefined for piece in pieces]
        )
    if gap.bound is not None and not (is_clear := (gap.size > 2 * gap.bound) | (gap.bound == 0)).all():
        bound = _total(bound, np.where(is_clear, 0.0, np.inf))
        undefined = None if undefined is None else undefined & is_clear
    y = chosen(where, [piece.y for piece in pieces])
    result = Bounded(y, bound, _either(undefined, left.undefined, right.undefined))
    result.ties = None if side.all() else (side == 0).astype(np.intp)
    return result
