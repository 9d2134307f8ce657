"""A function of x with no parameters left, ready to evaluate."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import TYPE_CHECKING

import numpy as np

from actcli import limits
from actcli.core.arithmetic.arrays import Part, nowhere, throughout
from actcli.core.arithmetic.goals import Within
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Array, Real, where
from actcli.core.formula import bound_rules
from actcli.core.formula.basis import BASIS, PERIODIC
from actcli.core.formula.bound_rules import Bounded, choose, total
from actcli.core.formula.bounded import Rules, Sides, evaluate_bounded
from actcli.core.formula.derivative import derivative
from actcli.core.formula.lowering import lower
from actcli.core.formula.tree import (
    BESIDE,
    ZERO,
    Node,
    X,
    node,
    number,
    parameters_in,
    topological_order,
    with_values,
)

if TYPE_CHECKING:
    from actcli.core.formula.scaled_rules import Scaled

Inputs = Mapping[Node, Part]

_GROWTH_APART = 16  # at most so many steps stand for one when limits are set apart
_MOST_ROOTS = 20  # of ∞, which leave it far past every number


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
            root = node("two_sided", root, X, value=(slope_at(-BESIDE), slope_at(BESIDE)))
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

    def estimate(self, inputs: Inputs, arithmetic: Arithmetic) -> tuple[Real, Part]:
        """Values, and bounds on their errors. NaN or an infinity with a bound of 0 is certain."""
        result, sides = evaluate_bounded(self.steps, inputs, bound_rules, arithmetic)
        is_huge, is_finite = result.is_huge, np.isfinite(inputs[X])
        result = self._checked(result, sides, inputs, bound_rules, arithmetic, is_finite)
        return result.y, result.bound if is_huge is None else np.where(is_huge, 0.0, result.bound)

    def estimate_scaled(self, inputs: Inputs, arithmetic: Arithmetic) -> "Scaled":
        from actcli.core.formula import scaled_rules

        result, sides = evaluate_bounded(self.steps, inputs, scaled_rules, arithmetic)
        is_trusted = np.isfinite(inputs[X]) | self._is_at_its_limit_far_out
        return result._replace(
            part=self._checked(result.part, sides, inputs, scaled_rules, arithmetic, is_trusted)
        )

    @cached_property
    def _is_at_its_limit_far_out(self) -> bool:
        """Whether x = ±2^(2^45) can stand for ±∞. A logarithm or a small power would bring that in range."""
        names = [each.value if each.op == "apply" else each.op for each in self.steps if each.has_x]
        return not {"log", "pow"}.intersection(names) and names.count("sqrt") < _MOST_ROOTS

    def _checked(
        self,
        result: Bounded,
        sides: Sides,
        inputs: Inputs,
        rules: Rules,
        arithmetic: Arithmetic,
        is_trusted: Part,
    ) -> Bounded:
        """A result that is in doubt at joins and where it is not trusted, and NaN outside the domain."""
        y, bound, undefined = result.y, total(result.bound, np.float64(0)), result.undefined
        if (at_join := self._joins(sides, inputs, rules, arithmetic)) is not None:
            bound = np.where(at_join, np.inf, bound)
        if not throughout(np.isfinite(inputs[X])):
            bound = np.where(is_trusted, bound, np.inf)
            undefined = total(np.isnan(inputs[X]), None if undefined is None else undefined & is_trusted)
        if undefined is not None:
            y, bound = where(undefined, np.nan, y), np.where(undefined, 0.0, bound)
        return Bounded(y, bound)

    def _joins(self, sides: Sides, inputs: Inputs, rules: Rules, arithmetic: Arithmetic) -> Part | None:
        """Where pieces meet, and the derivative is not just that of one side. Only Arb can settle those."""
        checks = [each for each in self.steps if each.op == "two_sided"]
        branches = [each for each in self.steps if each.op == "branch"] if checks else []
        tied = [each for each in branches if not nowhere(sides[each.args[:2]] == 0)]
        if not tied:
            return None
        if any(each.value for each in checks):  # along a parameter, any tie may be a join
            return total(*(sides[each.args[:2]] == 0 for each in tied))
        comparisons = [node("branch", *each.args[:2], ZERO, ZERO, ZERO) for each in tied]
        steps = topological_order(reduce(lambda a, b: node("two_sided", a, b), comparisons))

        def changes_piece(step: Part) -> Part:
            _, beside = evaluate_bounded(steps, {**inputs, X: inputs[X] + step}, rules, arithmetic)
            return total(
                *(
                    (sides[each.args[:2]] == 0)
                    & choose(
                        beside[each.args[:2]],
                        [piece is not each.args[3] for piece in each.args[2:]],
                        np.where,
                    )
                    for each in tied
                )
            )

        step = np.minimum(abs(inputs[X]), 2.0**1000) * 2.0**-30 + 2.0**-200
        return changes_piece(-step) & changes_piece(step)

    def evaluate_exactly(self, x: Array, agree: Callable[[Pair, Pair], Array]) -> Pair:
        from actcli.core.formula.exact import evaluate_exactly  # loads Arb

        return evaluate_exactly(self.steps, x, agree)

    @property
    def has_periodic_term(self) -> bool:
        """Whether it holds a sine or cosine of x, so that no finite set of samples shows all its features."""
        return any(each.op == "apply" and each.value in PERIODIC and each.has_x for each in self.steps)

    @property
    def constants(self) -> list[float]:
        return [float(each.value) for each in self.steps if each.op == "number" and abs(each.value) < 1e300]

    def switches(self) -> list[Node]:
        """Trees whose zeros are the only places where it may have a corner, a jump, a pole or an edge."""
        pending = []
        for each in self.steps:
            if each.op == "branch":
                pending.append(node("sub", *each.args[:2]) if each.args[1] is not ZERO else each.args[0])
            elif each.op in ("div", "pow"):
                pending.append(each.args[1 if each.op == "div" else 0])
            elif each.op == "apply" and np.isfinite(least := BASIS[each.value].least):
                pending.append(node("sub", each.args[0], number(least)) if least else each.args[0])
        found: dict[Node, None] = {}
        while pending:  # a product is 0 where a factor is, even if its sign does not change there
            each = pending.pop()
            if each.has_x and each not in found:
                found[each] = None
                pending += each.args if each.op in ("mul", "neg") else ()
        return [each for each in found if each.op not in ("mul", "neg")]


expression_of = lru_cache(256)(Expression)


@np.errstate(all="ignore")
def value_of_constant(root: Node) -> tuple[float, float]:
    """The nearest float to a lowered tree that has no x, and the rest."""
    hi, lo = np.array(Expression(root).evaluate_exactly(np.zeros(1), Within(0).agree)).ravel().tolist()
    return hi, lo
