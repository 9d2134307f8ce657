"""The last step of Ziv's strategy: raising Arb's precision until each ball's ends give the same result."""

import math
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from threading import Lock
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import blocks
from actcli.core.arithmetic.wide import Array
from actcli.core.formula import balls
from actcli.core.formula.balls import Finite, Huge, Value
from actcli.core.formula.basis import PERIODIC
from actcli.core.formula.tree import BESIDE, Node, X, topological_order
from actcli.errors import UnsettledWarning

Agree = Callable[[Pair, Pair], Array]  # whether the low and high ends of some balls are close enough

_BITS = (128, 320, 1280, 4096, 16384)
_BATCH = 64
_MOST_FAILURES = 64  # after so many, the highest precisions are not tried again, so that nothing hangs
_FAR_POINTS = ((3, 1100), (5, 1500), (7, 2200))  # m·2^e, where a limit is looked for
_BESIDE = fmpq(*BESIDE.as_integer_ratio())
_OUT_OF_RANGE = 2400  # bits beyond which only a number's sign matters
_UNKNOWN = (-math.inf, 0.0, math.inf, 0.0)
_PRECISION_IS_GLOBAL = Lock()


def evaluate_exactly(steps: Sequence[Node], x: Array, agree: Agree) -> Pair:
    """The last of `steps` at each x; its limit at ±inf; NaN, with a warning, where it cannot be settled."""
    points, back = np.unique(x.astype(np.float64), return_inverse=True)
    result = np.full((2, len(points)), np.nan)
    program, failures = _Program(steps), 0
    finite = np.flatnonzero(np.isfinite(points))
    for batch in blocks(len(finite), _BATCH):
        values = [Finite(fmpq(*point.as_integer_ratio())) for point in points[finite[batch]].tolist()]
        ladder = _BITS if failures < _MOST_FAILURES else _BITS[:3]
        result[:, finite[batch]], unsettled = _settle(program, values, agree, ladder)
        failures += unsettled
    for at in np.flatnonzero(np.isinf(points)):
        result[:, at] = _limit(program, int(np.sign(points[at])), agree) + 0.0  # never −0
    if failures:
        warnings.warn(UnsettledWarning(), stacklevel=2)
    return result[0, back], result[1, back]


class _Program:
    def __init__(self, steps: Sequence[Node], in_the_limit: bool = False) -> None:
        self.nodes = steps
        position = {each: at for at, each in enumerate(steps)}
        self._in_the_limit, self._met_a_tie = in_the_limit, False
        self._steps = [(self._operation(each), [position[arg] for arg in each.args]) for each in steps]

    def ends(self, values: Sequence[Value], bits: int) -> Array:
        """Each result's low end as a pair, then its high end."""
        with _PRECISION_IS_GLOBAL, ctx.workprec(bits):
            return np.array([_ends(self._run(x)) for x in values]).T

    def _run(self, x: Value) -> Value:
        results: list[Value] = []
        self._met_a_tie = False
        for operation, operands in self._steps:
            results.append(x if operation is None else operation(*[results[at] for at in operands]))
        return results[-1]

    def _operation(self, each: Node) -> Callable[..., Value] | None:
        match each.op:
            case "number":
                constant = Finite(fmpq(*each.value.as_integer_ratio()))
                return lambda: constant
            case "apply" if each.value in PERIODIC and self._in_the_limit:
                return lambda a: balls.apply_basic(each.value, _unbounded_if_far(a))
            case "apply" if each.value == "tanh_shrink":  # which keeps u ∓ 1 exact
                return lambda a: balls.add(a, balls.negative(balls.apply_basic("tanh", a)))
            case "apply":
                return lambda a: balls.apply_basic(each.value, a)
            case "branch":
                return self._branch
            case "two_sided":
                return lambda slope, x: self._two_sided(each, slope, x)
        return _OPERATIONS[each.op]

    def _branch(self, left: Value, right: Value, *pieces: Value) -> Value:
        gap = balls.difference(left, right)
        self._met_a_tie |= not balls.sign(gap)
        return balls.branch(gap, pieces)

    def _two_sided(self, each: Node, slope: Value, argument: Value) -> Value:
        """At a join whose two one-sided derivatives agree, give their value rather than the piece's own."""
        if not (self._met_a_tie and each.args[1] is X and isinstance(argument, Finite)):
            return slope
        if each.value:
            left, right = (_Program(topological_order(side))._run(argument) for side in each.value)
        else:
            sides = _Program(topological_order(each.args[0]))
            left, right = (sides._run(balls.add(argument, Finite(side * _BESIDE))) for side in (-1, 1))
        return balls.common(left, right, otherwise=slope)


_OPERATIONS: dict[str, Callable[..., Value] | None] = {
    "x": None,
    "pi": lambda: balls.of_ball(arb.pi()),
    "e": lambda: balls.of_ball(arb.const_e()),
    "neg": balls.negative,
    "add": balls.add,
    "sub": lambda a, b: balls.add(a, balls.negative(b)),
    "mul": balls.multiply,
    "div": lambda a, b: balls.multiply(a, balls.reciprocal(b)),
    "pow": balls.power,
    "either": lambda a, b, below, _, above: above if balls.sign(balls.difference(a, b)) == 1 else below,
    "within": lambda function, a: function if function is None or balls.is_nan(function) else a,
}


def _unbounded_if_far(a: Value) -> Value:
    """Far out, a periodic function has no limit, whatever its value happens to be at one point."""
    return Huge(1, is_unbounded=True) if isinstance(a, Finite) and abs(a.ball) > 100 else a


def _settle(
    program: _Program, values: Sequence[Value], agree: Agree, ladder: Sequence[int]
) -> tuple[Array, int]:
    result, pending = np.full((2, len(values)), np.nan), np.arange(len(values))
    for bits in ladder:
        ends = program.ends([values[at] for at in pending.tolist()], bits)
        done = np.isnan(ends[0]) | agree((ends[0], ends[1]), (ends[2], ends[3]))
        # A ball that holds 0 and is too small for any format is 0, whatever the signs of its ends.
        holds_zero = np.signbit(ends[0]) != np.signbit(ends[2])
        result[:, pending[done]] = np.where(holds_zero, 0.0, ends[:2])[:, done]
        if not (pending := pending[~done]).size:
            break
    return result, len(pending)


def _limit(program: _Program, sign: int, agree: Agree) -> Array:
    """The limit at ±∞: by the rules for limits where they decide it, or else from points past float64."""
    result, unsettled = _settle(program, [Huge(sign, is_unbounded=True)], agree, _BITS[:2])
    if not unsettled:
        return result[:, 0]
    far = [Finite(fmpq(sign * mantissa << exponent) + fmpq(1, 3)) for mantissa, exponent in _FAR_POINTS]
    result, _ = _settle(_Program(program.nodes, in_the_limit=True), far, agree, _BITS[-2:])
    values = result[0]
    if (values == values[0]).all():
        return result[:, -1]
    if (abs(values[0]) > 100) & (values[1:] / values[0] > [1.2, 1.5]).all():
        return np.array([values[0] * np.inf, 0.0])
    return (
        np.zeros(2)
        if (abs(values[1:]) < abs(values[0]) / [1.2, 1.5]).all() and abs(values[0]) < 0.01
        else np.full(2, np.nan)
    )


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
