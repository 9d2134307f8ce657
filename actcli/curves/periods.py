"""Whether a tree repeats, as sin(x)² does, or repeats along a slope, as x + sin(x) does."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from actcli.core.formula.algebra import minus, negate, over, plus, times
from actcli.core.formula.basis import PERIODIC
from actcli.core.formula.expression import expression_of, value_of_constant
from actcli.core.formula.tree import ONE, ZERO, Node, X, fold
from actcli.rows import Span

_LONGEST = 1000  # a period is at most so many times that of the first wave


class Period(NamedTuple):
    length: float  # which need not be the shortest
    drifts: bool  # the values rise or fall by a constant from each period to the next

    @property
    def window(self) -> Span:
        """A little over two periods, so that each feature lies inside it at least once."""
        return -1.03 * self.length, 1.03 * self.length


def period_of(root: Node) -> Period | None:
    if not expression_of(root).angles:
        return None
    frequencies: list[Node] = []

    def drift_of(each: Node, drifts: Sequence[Node | None]) -> Node | None:
        """The constant c for which the node less c·x repeats, or None if it has none."""
        if each is X or not each.has_x:
            return ONE if each is X else ZERO
        match each.op, drifts:
            case "neg", [Node() as a]:
                return negate(a)
            case "add" | "sub", [Node() as a, Node() as b]:
                return plus(a, b) if each.op == "add" else minus(a, b)
            case "mul", [Node() as a, Node() as b] if not all(arg.has_x for arg in each.args):
                return times(a, each.args[1]) if each.args[0].has_x else times(each.args[0], b)
            case "div", [Node() as a, _] if not each.args[1].has_x:
                return over(a, each.args[1])
            case "apply", [Node() as a] if each.value in PERIODIC:
                frequencies.append(a)
                return ZERO
            case "within", [function, a]:
                return function and a
            case "two_sided", [a, _]:
                return a
        return ZERO if all(drift is ZERO for drift in drifts) else None

    if (drift := fold(root, drift_of)) is None:
        return None
    length = _common_period([value for value in map(_value, dict.fromkeys(frequencies)) if value])
    return None if length is None else Period(length, drifts=_value(drift) != 0)


def _value(constant: Node) -> Fraction:
    """To about 30 digits, and 0 if it is not finite."""
    if constant.op == "number":
        return Fraction(constant.value)
    hi, lo = value_of_constant(constant)
    return Fraction(hi) + Fraction(lo) if math.isfinite(hi) else Fraction(0)


def _common_period(frequencies: Sequence[Fraction]) -> float | None:
    """Their ratios must be simple, but for the rounding of decimals such as 0.1 and 0.3."""
    if not frequencies:
        return None
    ratios = [each / min(map(abs, frequencies)) for each in frequencies]
    simple = [ratio.limit_denominator(_LONGEST) for ratio in ratios]
    turns = math.lcm(*(ratio.denominator for ratio in simple))
    if turns > _LONGEST or any(abs(a - b) > abs(a) / 2**51 for a, b in zip(ratios, simple, strict=True)):
        return None
    length = turns / min(map(abs, frequencies))
    return 2 * math.pi * float(length) if 1e-250 < length < 1e250 else None
