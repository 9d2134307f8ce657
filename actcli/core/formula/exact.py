"""The last step of Ziv's strategy: raising Arb's precision until each ball's ends give the same result."""

import math
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from flint import arb, fmpq

from actcli.core.arithmetic.goals import UNKNOWN_SIGN
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import blocks
from actcli.core.arithmetic.wide import Array
from actcli.core.formula import balls
from actcli.core.formula.balls import Finite, Huge, Value
from actcli.core.formula.tree import Node, X, topological_order
from actcli.errors import UnsettledWarning

Agree = Callable[[Pair, Pair], Array]  # whether the low and high ends of some balls are close enough

_BITS = (128, 320, 1280, 4096, 16384)
_BATCH = 64
_MOST_FAILURES = 64  # after so many, the highest precisions are not tried again, so that nothing hangs
_OUT_OF_RANGE = 2400  # bits beyond which only a number's sign matters
_UNKNOWN = (-math.inf, 0.0, math.inf, 0.0)


def evaluate_exactly(steps: Sequence[Node], x: Array, agree: Agree) -> Pair:
    """The last of `steps` at each x; its limit at ±inf; NaN, with a warning, where it cannot be settled."""
    points, back = np.unique(x.astype(np.float64), return_inverse=True)
    result = np.full((2, len(points)), np.nan)
    program, failures = Program(steps), 0
    finite = np.flatnonzero(np.isfinite(points))
    for batch in blocks(len(finite), _BATCH):
        values = list(map(balls.of_float, points[finite[batch]].tolist()))
        ladder = _BITS if failures < _MOST_FAILURES else _BITS[:3]
        result[:, finite[batch]], unsettled = _settle(program, values, agree, ladder)
        failures += unsettled
    for at in np.flatnonzero(np.isinf(points)):
        from actcli.core.formula.asymptotics import limit_at_infinity

        result[:, at] = nearest_pair(limit_at_infinity(steps[-1], int(np.sign(points[at]))))
    if failures and np.isnan(result[0, finite]).any():
        warnings.warn(UnsettledWarning(), stacklevel=2)
    return result[0, back], result[1, back]


def signs_exactly(steps: Sequence[Node], x: Array) -> Array:
    """The true signs at finite x. One that no precision tells from 0 is 0."""
    program = Program(steps)

    def sign_at(point: Finite) -> float:
        for bits in _BITS[:-1]:
            with balls.precision(bits):
                value = program.run(point)
                if balls.is_nan(value):
                    return math.nan
                if (sign := balls.sign(value)) is not None:
                    return float(sign)
        return 0.0 if nearest_pair(value)[0] == 0 else UNKNOWN_SIGN

    return np.array([sign_at(balls.of_float(point)) for point in x.tolist()])


def nearest_pair(value: Value) -> tuple[float, float]:
    """For a value that is as narrow as it will get. It is NaN if it is unknown, and never −0."""
    with balls.precision(balls.SNAPPING_BITS):
        low, low_rest, high, high_rest = _ends(value)
    if low != high:
        return math.nan, 0.0
    return low + 0.0, low_rest if low_rest == high_rest else 0.0


class Program:
    """Steps to run on one value at a time. With `snaps`, what cancels to nothing is taken for 0."""

    def __init__(self, steps: Sequence[Node], snaps: bool = False) -> None:
        position = {each: at for at, each in enumerate(steps)}
        self._snaps, self._met_a_tie = snaps, False
        self._x: Value = None
        self._steps = [(self._operation(each), [position[arg] for arg in each.args]) for each in steps]

    def ends(self, values: Sequence[Value], bits: int) -> Array:
        """Each result's low end as a pair, then its high end."""
        with balls.precision(bits):
            return np.array([_ends(self.run(x)) for x in values]).T

    def run(self, x: Value) -> Value:
        results: list[Value] = []
        self._x, self._met_a_tie = x, False
        for operation, operands in self._steps:
            results.append(x if operation is None else operation(*[results[at] for at in operands]))
        return results[-1]

    def _operation(self, each: Node) -> Callable[..., Value] | None:
        match each.op:
            case "number":
                constant = Finite(fmpq(*each.value.as_integer_ratio()))
                return lambda: constant
            case "add" if self._snaps:
                return balls.add_snapping
            case "sub" if self._snaps:
                return lambda a, b: balls.add_snapping(a, balls.negative(b))
            case "apply" if each.value == "tanh_shrink":  # which keeps u ∓ 1 exact
                return lambda a: balls.add(a, balls.negative(balls.apply_basic("tanh", a)))
            case "apply":
                return partial(balls.apply_snapping if self._snaps else balls.apply_basic, each.value)
            case "branch":
                return self._branch
            case "within":
                return lambda function, a: self._within(each.args[1], function, a)
            case "two_sided":
                return lambda slope, x: self._two_sided(each, slope, x)
        return _OPERATIONS[each.op]

    def _branch(self, left: Value, right: Value, *pieces: Value) -> Value:
        gap = balls.difference(left, right)
        if self._snaps and isinstance(left, Finite):
            gap = balls.snapped(gap, [left.ball])
        self._met_a_tie |= balls.sign(gap) == 0
        return balls.branch(gap, pieces)

    def _within(self, tree: Node, function: Value, a: Value) -> Value:
        if function is None or balls.is_nan(function):
            return function
        is_a_slope = tree.op == "two_sided" and tree.args[1] is X
        if is_a_slope and balls.is_nan(a) and isinstance(function, Finite) and isinstance(self._x, Finite):
            return _limit_of_slope(tree.args[0], self._x)
        return a

    def _two_sided(self, each: Node, slope: Value, argument: Value) -> Value:
        """At a join whose two one-sided derivatives agree, give their value rather than the piece's own."""
        is_at_a_join = self._met_a_tie and each.args[1] is X and not balls.is_nan(slope)
        if not (is_at_a_join and isinstance(argument, Finite)):
            return slope
        if each.value:
            left, right = (Program(topological_order(side)).run(argument) for side in each.value)
        else:
            left, right = _limits_beside(each.args[0], argument)
        return None if left is None or right is None else balls.common(left, right, otherwise=slope)


def _limits_beside(slope: Node, point: Finite) -> list[Value]:
    from actcli.core.formula.asymptotics import limit_beside

    return [limit_beside(slope, point, side) for side in (-1, 1)]


def _limit_of_slope(slope: Node, point: Finite) -> Value:
    """Where the chain rule meets 0·∞, as for x·√x at 0: the limit from each side that has a slope."""
    left, right = _limits_beside(slope, point)
    if balls.is_nan(left) or balls.is_nan(right) or (isinstance(left, float) and left == right):
        return right if balls.is_nan(left) else left
    return None if None in (left, right) else balls.common(left, right, otherwise=math.nan)


_OPERATIONS: dict[str, Callable[..., Value] | None] = {
    **balls.ARITHMETIC,
    "x": None,
    "pi": lambda: balls.of_ball(arb.pi()),
    "e": lambda: balls.of_ball(arb.const_e()),
    "either": lambda a, b, below, _, above: above if balls.sign(balls.difference(a, b)) == 1 else below,
}


def _settle(
    program: Program, values: Sequence[Value], agree: Agree, ladder: Sequence[int]
) -> tuple[Array, int]:
    result, pending = np.full((2, len(values)), np.nan), np.arange(len(values))
    for bits in ladder:
        ends = program.ends([values[at] for at in pending.tolist()], bits)
        done = np.isnan(ends[0]) | agree((ends[0], ends[1]), (ends[2], ends[3]))
        # A ball that holds 0 and is too small for any format is 0, whatever the signs of its ends.
        holds_zero = np.signbit(ends[0]) != np.signbit(ends[2])
        result[:, pending[done]] = np.where(holds_zero, 0.0, ends[:2])[:, done]
        if not (pending := pending[~done]).size:
            return result, 0
    # A ball that is this narrow and still rounds two ways is on a tie, as exp(ln x) − 2.1 may be.
    low, low_rest, high, high_rest = ends[:, ~done]
    is_tie = (high - low) + (high_rest - low_rest) < abs(low) * 2.0**-100
    result[:, pending[is_tie]] = np.array([low, (high - low + high_rest + low_rest) / 2])[:, is_tie]
    return result, len(pending)


def _ends(value: Value) -> tuple[float, float, float, float]:
    if value is None:
        return _UNKNOWN
    if not isinstance(value, Finite):
        return (value.sign * math.inf if isinstance(value, Huge) else value, 0.0) * 2
    rational = Fraction(int(value.rational.p), int(value.rational.q))
    if value.rest is None:
        return _as_pair(rational) * 2
    if not rational or abs(rational) > 2**1100:
        ball = value.ball
        return _as_pair(_as_fraction(ball.lower())) + _as_pair(_as_fraction(ball.upper()))
    return _as_pair(rational + _as_fraction(value.rest.lower())) + _as_pair(
        rational + _as_fraction(value.rest.upper())
    )


def _as_fraction(exact: Any) -> Fraction:
    mantissa, exponent = map(int, exact.man_exp())
    size = exponent + mantissa.bit_length()
    if abs(size) > _OUT_OF_RANGE:
        mantissa, exponent = (1 if mantissa > 0 else -1), (_OUT_OF_RANGE if size > 0 else -_OUT_OF_RANGE)
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def _as_pair(value: Fraction) -> tuple[float, float]:
    """The nearest float, and the rest. Beside a normal number, a rest too small to hold keeps its sign."""
    top, bottom = value.as_integer_ratio()
    try:
        hi = top / bottom
    except OverflowError:
        return (math.inf if top > 0 else -math.inf), 0.0
    hi_top, hi_bottom = hi.as_integer_ratio()
    rest = top * hi_bottom - hi_top * bottom
    if not rest or abs(hi) < 2.0**-900:
        return hi, 0.0
    lo = rest / (bottom * hi_bottom) or (5e-324 if rest > 0 else -5e-324)
    return hi, lo if hi + lo == hi else math.nextafter(lo, 0)  # rounding the rest must not make a tie
