"""Exact arithmetic on one number at a time, with Arb's balls for what is not rational.

A value is a `Finite`, a `Huge`, a float that is infinite or NaN, or None where the precision cannot tell.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from actcli.core.formula.basis import BASIS, PERIODIC

_MOST_BITS = 20_000  # of a rational, past which it becomes a ball
_FAR = arb((1, 4000))  # Arb cannot exponentiate much more than this
_HUGE = arb((1, 2**3900))
_NEGLIGIBLE = arb(0, 1 / _HUGE)
_ZERO = fmpq(0)
_PRECISION_IS_GLOBAL = RLock()

# No precision proves that sin π is 0. Where that must be decided, a result snaps to 0 if its ball holds 0 at
# this precision, and is at least so many bits narrower than what it was computed from.
SNAPPING_BITS, _CANCELLED_BITS = 4096, 600


class Finite(NamedTuple):
    """A rational plus a ball. Keeping them apart shows that 1 − e^−1000000 is under 1, at any precision."""

    rational: Any
    rest: Any = None

    @property
    def ball(self) -> Any:
        if self.rest is None:
            return arb(self.rational)
        return self.rest + self.rational if self.rational else self.rest


class Huge(NamedTuple):
    """A number too large for Arb to work with."""

    sign: int


Value = Finite | Huge | float | None


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _PRECISION_IS_GLOBAL, ctx.workprec(bits):
        yield


def of_float(x: float) -> Finite:
    return Finite(fmpq(*x.as_integer_ratio()))


def of_ball(ball: Any) -> Value:
    return Finite(_ZERO, ball) if ball.is_finite() else None


def _of_rational(rational: Any, rest: Any = None) -> Value:
    value = Finite(rational, rest)
    return value if rational.height_bits() < _MOST_BITS else of_ball(value.ball)


def sign(a: Value) -> int | None:
    if isinstance(a, Finite):
        size = a.rational if a.rest is None else a.ball
        return 1 if size > 0 else -1 if size < 0 else 0 if size == 0 else None
    return a.sign if isinstance(a, Huge) else None if a is None else int(math.copysign(1, a))


def is_nan(a: object) -> bool:
    return isinstance(a, float) and math.isnan(a)


def negative(a: Value) -> Value:
    if isinstance(a, Finite):
        return Finite(-a.rational, None if a.rest is None else -a.rest)
    return a._replace(sign=-a.sign) if isinstance(a, Huge) else None if a is None else -a


def add(a: Value, b: Value) -> Value:
    if isinstance(a, Finite) and isinstance(b, Finite):
        rest = b.rest if a.rest is None else a.rest if b.rest is None else a.rest + b.rest
        return _of_rational(a.rational + b.rational, rest)
    if a is None or b is None:
        return math.nan if is_nan(a) or is_nan(b) else None
    if isinstance(a, float) or isinstance(b, float):
        return sum(each for each in (a, b) if isinstance(each, float))
    if isinstance(a, Huge) and isinstance(b, Huge):
        return a if a.sign == b.sign else None
    huge, finite = (a, b) if isinstance(b, Finite) else (b, a)
    return huge if isinstance(finite, Finite) and abs(finite.ball) < _HUGE else None


def multiply(a: Value, b: Value) -> Value:
    if isinstance(a, Finite) and isinstance(b, Finite):
        if a.rest is not None and b.rest is not None:
            return of_ball(a.ball * b.ball)
        exact, other = (a, b) if a.rest is None else (b, a)
        rest = other.rest * exact.rational if other.rest is not None and exact.rational else None
        return _of_rational(a.rational * b.rational, rest)
    if is_nan(a) or is_nan(b):
        return math.nan
    first, second = sign(a), sign(b)
    if first is None or second is None:
        return None
    if isinstance(a, float) or isinstance(b, float):
        return first * second * math.inf
    if not first * second:
        return Finite(_ZERO)
    if any(isinstance(each, Finite) and not abs(each.ball) > 1 / _HUGE for each in (a, b)):
        return None
    return Huge(first * second)


def reciprocal(a: Value) -> Value:
    if isinstance(a, Finite):
        if sign(a) == 0:
            return math.inf
        return Finite(1 / a.rational) if a.rest is None else of_ball(1 / a.ball)
    if isinstance(a, Huge):
        return of_ball(_NEGLIGIBLE)
    return a if a is None or is_nan(a) else Finite(_ZERO)


def power(a: Value, b: Value) -> Value:
    if is_nan(a) or is_nan(b):
        return math.nan
    base_sign, exponent_sign = sign(a), sign(b)
    if base_sign is None or b is None:
        return None
    if exponent_sign == 0:
        return Finite(fmpq(1))
    if base_sign == 0:
        return None if exponent_sign is None else Finite(_ZERO) if exponent_sign > 0 else math.inf
    if base_sign > 0:
        return _positive_power(a, b)
    if not isinstance(b, Finite):
        return None
    if b.rest is not None:
        return None if b.ball.contains_integer() else math.nan
    if b.rational.q != 1:
        return math.nan
    size = _positive_power(negative(a), b)
    return negative(size) if b.rational.p % 2 else size


def _positive_power(a: Value, b: Value) -> Value:
    if isinstance(a, Finite) and isinstance(b, Finite) and a.rest is None and b.rest is None:
        top, bottom = b.rational.p, b.rational.q
        root = _rational_root(a.rational, int(bottom)) if bottom < 64 else None
        if root is not None and abs(top) * root.height_bits() < _MOST_BITS:
            return Finite(root ** int(top))
    return apply_basic("exp", multiply(apply_basic("log", a), b))


def _rational_root(rational: Any, degree: int) -> Any:
    root = fmpq(rational.p.root(degree), rational.q.root(degree))
    return root if root**degree == rational else None


def apply_basic(name: str, a: Value) -> Value:
    function = BASIS[name]
    if a is None or is_nan(a):
        return a
    if not isinstance(a, Finite):
        return _at_infinity(name, a)
    if function.least > -math.inf:
        side = sign(add(a, Finite(fmpq(-int(function.least)))))
        if side != 1:
            return None if side is None else math.nan if side < 0 else _of_limit(function.limits[0])
        if name == "sqrt" and a.rest is None and (root := _rational_root(a.rational, 2)) is not None:
            return Finite(root)
    u = a.ball
    if abs(u) > 1 and not math.isnan(limit := function.limits[u > 0]) and function.least == -math.inf:
        if abs(u) > _FAR and name != "softplus":
            return _at_infinity(name, Huge(1 if u > 0 else -1))
        if function.distance_to_limit and math.isfinite(limit):
            rest = function.distance_to_limit(abs(u))
            return add(_of_limit(limit), of_ball(rest if limit < function.limits[u < 0] else -rest))
    result = function.exact(u)
    return Finite(result.fmpq()) if u == 0 and result.is_exact() else of_ball(result)


def _of_limit(limit: float) -> Value:
    return Finite(fmpq(int(limit))) if math.isfinite(limit) else limit


def _at_infinity(name: str, a: Huge | float) -> Value:
    function, rises = BASIS[name], sign(a) == 1
    if not rises and function.least > -math.inf:
        return math.nan
    if name in PERIODIC:
        return of_ball(arb(0, 1)) if isinstance(a, Huge) else math.nan
    if name == "atan":
        return of_ball(arb.pi() / (2 if rises else -2) + _NEGLIGIBLE)
    limit = function.limits[rises]
    if isinstance(a, float):
        return _of_limit(limit)
    if math.isfinite(limit):
        return add(_of_limit(limit), of_ball(_NEGLIGIBLE))
    return None if name in ("log", "log1p") else Huge(1 if limit > 0 else -1)


ARITHMETIC: dict[str, Callable[..., Value]] = {
    "neg": negative,
    "add": add,
    "sub": lambda a, b: add(a, negative(b)),
    "mul": multiply,
    "div": lambda a, b: multiply(a, reciprocal(b)),
    "pow": power,
}


def snapped(result: Value, sources: Sequence[Any]) -> Value:
    """0, for a result that is only what rounding left of some balls."""
    if not isinstance(result, Finite) or sign(result) is not None:
        return result
    is_noise = any(abs(result.ball) < abs(each) / 2**_CANCELLED_BITS for each in sources)
    return Finite(_ZERO) if is_noise else result


def add_snapping(a: Value, b: Value) -> Value:
    total = add(a, b)
    return snapped(total, [a.ball]) if isinstance(a, Finite) and sign(total) is None else total


def apply_snapping(name: str, a: Value) -> Value:
    if isinstance(a, Finite) and BASIS[name].least == -1 and sign(add_snapping(a, Finite(fmpq(1)))) == 0:
        a = Finite(fmpq(-1))
    return snapped(apply_basic(name, a), [a.ball] if isinstance(a, Finite) else [])


def difference(left: Value, right: Value) -> Value:
    return Finite(_ZERO) if isinstance(left, float) and left == right else add(left, negative(right))


def common(left: Value, right: Value, otherwise: Value) -> Value:
    """A ball that holds both values, if no float could tell them apart; if one could, `otherwise`."""
    if not (isinstance(left, Finite) and isinstance(right, Finite)):
        return otherwise
    gap, unseen = abs(left.ball - right.ball), abs(left.ball) / 2**100 + arb((1, -1100))
    return of_ball(left.ball.union(right.ball)) if gap < unseen else otherwise if gap > unseen else None


def branch(gap: Value, pieces: Sequence[Value]) -> Value:
    if is_nan(gap):
        return math.nan
    if (side := sign(gap)) is not None:
        return pieces[side + 1]
    finite = [piece.ball for piece in pieces if isinstance(piece, Finite)]
    if gap is None or len(finite) < len(pieces):
        return None
    return of_ball(finite[0].union(finite[1]).union(finite[2]))  # which settles it, if the pieces meet
