"""A function of x with no parameters left, ready to evaluate."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from actcli import limits
from actcli.core.arithmetic.goals import Within
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array
from actcli.core.formula.basis import BASIS, PERIODIC
from actcli.core.formula.derivative import derivative
from actcli.core.formula.lowering import lower
from actcli.core.formula.tree import (
    ZERO,
    Node,
    X,
    node,
    number,
    parameters_in,
    topological_order,
    with_values,
)

_BESIDE = Fraction(1, 2**2300)  # a step along a parameter, so short that no slope in float64 changes over it
_FACTORED = ("mul", "div", "neg")  # whose sign is that of their operands
_GROWTH_APART = 16  # at most so many steps stand for one when limits are set apart


class Expression:
    def __init__(self, root: Node) -> None:
        self.root = root  # lowered
        self.steps = topological_order(root)

    @classmethod
    def of(cls, tree: Node, settings: Mapping[str, float]) -> "Expression":
        return expression_of(lower(with_values(tree, settings)))

    @classmethod
    def along_parameter(
        cls, tree: Node, settings: Mapping[str, float], name: str, order: int
    ) -> "Expression":
        """A derivative with respect to a parameter."""
        slope = lower(with_values(tree, {key: value for key, value in settings.items() if key != name}))
        branches = [each for each in topological_order(slope) if each.op == "branch"]
        for _ in range(order):
            slope = derivative(slope, node("parameter", value=name))

        def slope_at(offset: Fraction) -> Node:
            return lower(with_values(slope, {name: Fraction(settings[name]) + offset}))

        root = slope_at(Fraction(0))
        if any(name in parameters_in(side) for each in branches for side in each.args[:2]):
            root = node("two_sided", root, X, value=(slope_at(-_BESIDE), slope_at(_BESIDE)))
        return cls(root)

    @cached_property
    def _slope(self) -> "Expression":
        return expression_of(derivative(self.root))

    def differentiate(self, order: int) -> "Expression":
        return self._slope.differentiate(order - 1) if order else self

    @cached_property
    def with_limits_apart(self) -> "Expression":
        from actcli.core.formula.apart import with_limits_apart

        has_room = len(self.steps) * _GROWTH_APART < limits.FORMULA_STEPS.most
        return Expression(with_limits_apart(self.root)) if has_room else self

    def evaluate_exactly(self, x: Array, agree: Callable[[Pair, Pair], Array]) -> Pair:
        from actcli.core.formula.exact import evaluate_exactly  # loads Arb

        return evaluate_exactly(self.steps, x, agree)

    @property
    def angles(self) -> list[Node]:
        """The arguments of its sines and cosines of x."""
        return [
            each.args[0]
            for each in self.steps
            if each.op == "apply" and each.value in PERIODIC and each.has_x
        ]

    @property
    def constants(self) -> list[float]:
        return [float(each.value) for each in self.steps if each.op == "number" and abs(each.value) < 1e300]

    def switches(self) -> list[Node]:
        """Trees whose zeros are the only places where it may have a corner, a jump, a pole or an edge."""
        pending = []
        for each in self.steps:
            if each.op == "branch":
                left, right = each.args[:2]
                is_against_zero = right is ZERO or (right.op == "neg" and right.args[0] is left)
                pending.append(left if is_against_zero else node("sub", left, right))
            elif each.op in ("div", "pow"):
                pending.append(each.args[1 if each.op == "div" else 0])
            elif each.op == "apply" and np.isfinite(least := BASIS[each.value].least):
                pending.append(node("sub", each.args[0], number(least)) if least else each.args[0])
        found: dict[Node, None] = {}
        while pending:  # a product is 0 where a factor is, even if its sign does not change there
            each = pending.pop()
            if each.has_x and each not in found:
                found[each] = None
                pending += each.args if each.op in _FACTORED else ()
        return [each for each in found if each.op not in _FACTORED]


expression_of = lru_cache(256)(Expression)


@np.errstate(all="ignore")
def value_of_constant(root: Node) -> tuple[float, float]:
    """The nearest float to a lowered tree that has no x, and the rest."""
    hi, lo = np.array(Expression(root).evaluate_exactly(np.zeros(1), Within(0).agree)).ravel().tolist()
    return hi, lo
