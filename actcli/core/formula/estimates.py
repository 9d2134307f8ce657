"""Values of a lowered tree with bounds that can be trusted, also at joins, infinities and NaN."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from actcli.core.arithmetic.arrays import Part, nowhere, throughout
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Real, where
from actcli.core.formula import bound_rules
from actcli.core.formula.bound_rules import Bounded, choose, total
from actcli.core.formula.bounded import Rules, Sides, evaluate_bounded
from actcli.core.formula.tree import ZERO, Node, X, node, topological_order

if TYPE_CHECKING:
    from actcli.core.formula.scaled_rules import Scaled


class Estimator(NamedTuple):
    steps: Sequence[Node]
    inputs: Mapping[Node, Part]
    arithmetic: Arithmetic

    def in_floats(self) -> tuple[Real, Part]:
        """Values, and bounds on their errors. NaN or an infinity with a bound of 0 is certain."""
        result, sides = evaluate_bounded(self.steps, self.inputs, bound_rules, self.arithmetic)
        checked = self._checked(result, self._at_joins(sides, bound_rules), np.isfinite(self.inputs[X]))
        return checked.y, checked.bound if result.is_huge is None else np.where(
            result.is_huge, 0.0, checked.bound
        )

    def scaled(self) -> "Scaled":
        """There ±2^(2^45) stands for ±∞.

        That fails beside a vast number, and where a logarithm or a small power might bring it into range.
        """
        from actcli.core.formula import scaled_rules

        is_trusted, are_vast = np.isfinite(self.inputs[X]), []
        watch = None if throughout(is_trusted) else lambda a: are_vast.append(scaled_rules.is_vast(a))
        (part, exponent), sides = evaluate_bounded(
            self.steps, self.inputs, scaled_rules, self.arithmetic, watch
        )
        if watch and not any(each.has_x and (each.op == "pow" or each.applies("log")) for each in self.steps):
            is_trusted = is_trusted | ~total(*are_vast)
        return scaled_rules.Scaled(
            self._checked(part, self._at_joins(sides, scaled_rules), is_trusted), exponent
        )

    def _checked(self, result: Bounded, at_joins: Part | None, is_trusted: Part) -> Bounded:
        """A result that is in doubt at joins and where it is not trusted, and NaN outside the domain."""
        x, y, bound, undefined = (
            self.inputs[X],
            result.y,
            total(result.bound, np.float64(0)),
            result.undefined,
        )
        if at_joins is not None:
            bound = np.where(at_joins, np.inf, bound)
        if not throughout(np.isfinite(x)):
            bound = np.where(is_trusted, bound, np.inf)
            undefined = total(np.isnan(x), None if undefined is None else undefined & is_trusted)
        if undefined is not None:
            y, bound = where(undefined, np.nan, y), np.where(undefined, 0.0, bound)
        return Bounded(y, bound)

    def _at_joins(self, sides: Sides, rules: Rules) -> Part | None:
        """Where pieces meet, and a derivative is not simply that of one side. Only Arb can settle those."""
        checks = [each for each in self.steps if each.op == "two_sided"]
        branches = [each for each in self.steps if each.op == "branch"] if checks else []
        ties = {each: tie for each in branches if not nowhere(tie := sides[each.args[:2]] == 0)}
        if not ties or any(each.value for each in checks):  # along a parameter, any tie may be a join
            return total(*ties.values())
        comparisons = (node("branch", *each.args[:2], ZERO, ZERO, ZERO) for each in ties)
        steps = topological_order(reduce(lambda a, b: node("add", a, b), comparisons))

        def changes_piece_at(x: Part) -> Part:
            _, beside = evaluate_bounded(steps, {**self.inputs, X: x}, rules, self.arithmetic)
            return total(*(tie & _is_other_piece(each, beside) for each, tie in ties.items()))

        step = np.minimum(abs(self.inputs[X]), 2.0**1000) * 2.0**-30 + 2.0**-200
        return changes_piece_at(self.inputs[X] - step) & changes_piece_at(self.inputs[X] + step)


def _is_other_piece(branch: Node, sides: Sides) -> Part:
    """Whether a branch takes another piece than it does at a tie."""
    _, _, below, at, above = branch.args
    return choose(sides[branch.args[:2]], [below is not at, False, above is not at], np.where)
