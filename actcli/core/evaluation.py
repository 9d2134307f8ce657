"""Ziv's strategy: estimate every value cheaply, and redo by a costlier route only those left in doubt.

Each route is one loop, which runs on NumPy or is compiled. What the last leaves in doubt goes to Arb.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.arrays import Part
from actcli.core.arithmetic.goals import Goal, Sign
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Array
from actcli.core.compiling.loops import Loop
from actcli.core.compiling.workload import present_workload
from actcli.core.formula.estimates import Estimator
from actcli.core.formula.expression import Expression, expression_of
from actcli.core.formula.tree import Node, X, node, number, substitute

FACTOR = node("parameter", value="factor")  # the second input, where there is one


class Route(NamedTuple):
    arithmetic: Arithmetic
    is_scaled: bool = False  # each value has an exponent of its own, so none underflows or overflows
    sets_limits_apart: bool = False  # so that functions near the same limit do not cancel


PLAIN, WIDE, FULL = map(Route, Arithmetic)
SCALED = Route(Arithmetic.WIDE, is_scaled=True)
APART = Route(Arithmetic.FULL, is_scaled=True, sets_limits_apart=True)

# After each route: the next for a value that needs more digits, and for one that needs more range.
_NEXT: dict[Route, tuple[Route | None, Route | None]] = {
    PLAIN: (WIDE, SCALED),
    WIDE: (FULL, SCALED),
    FULL: (APART, APART),
    SCALED: (APART, None),
    APART: (None, None),
}
_VAST = 2.0**300  # an x past this, or a bound that is infinite or under its reciprocal, calls for more range
_FEW = 8  # so few values in doubt are mostly beside a root, where the last route cannot help


@np.errstate(all="ignore")
def settle(root: Node, inputs: Sequence[Array], goal: Goal) -> list[Array]:
    """The goal's results for a lowered tree, given flat arrays of x and of any `FACTOR`."""
    return _settle_from(PLAIN if goal.tries_plain else WIDE, root, inputs, goal)


def _settle_from(route: Route | None, root: Node, inputs: Sequence[Array], goal: Goal) -> list[Array]:
    if route is None:
        return list(np.broadcast_arrays(*goal.finish(_by_arb(root, inputs, goal))))
    found = Loop(_attempt, route, root, goal).map(*(each[None] for each in inputs))
    *results, in_doubt, has_range = (each[0] for each in found)
    if not (rest := in_doubt.nonzero()[0]).size:
        return results
    for next_route, chosen in zip(_NEXT[route], (rest[has_range[rest]], rest[~has_range[rest]]), strict=True):
        if route == FULL and len(chosen) <= _FEW and has_range[chosen].all() and results[0][chosen].all():
            next_route = None
        if chosen.size:
            with present_workload().share(chosen.size / in_doubt.size).expected():
                better = _settle_from(next_route, root, [each[chosen] for each in inputs], goal)
            for result, part in zip(results, better, strict=True):
                result[chosen] = part
    return results


def _attempt(route: Route, root: Node, goal: Goal, *inputs: Part) -> Sequence[Part]:
    """The goal's results, a mask of those in doubt, and one of those that have range enough."""
    expression, x = expression_of(root), inputs[0]
    steps = (expression.with_limits_apart if route.sets_limits_apart else expression).steps
    estimator = Estimator(steps, dict(zip((X, FACTOR), inputs, strict=False)), route.arithmetic)
    if not route.is_scaled:
        y, bound = estimator.in_floats()
        return *goal.judge(y, bound), (bound > 1 / _VAST) & (bound < np.inf) & (abs(x) < _VAST)
    from actcli.core.formula import scaled_rules

    result = estimator.scaled()
    has_value = np.isfinite(result.part.high_part)
    if isinstance(goal, Sign):
        return *goal.judge(result.part.y, result.part.bound, scaled_rules.is_negligible(result)), has_value
    return *goal.judge(*scaled_rules.as_floats(result, x)), has_value


def _by_arb(root: Node, inputs: Sequence[Array], goal: Goal) -> Pair:
    root = node("branch", root, *map(number, (0, -1, 0, 1))) if isinstance(goal, Sign) else root
    if len(inputs) == 1:
        return Expression(root).evaluate_exactly(inputs[0], goal.agree)
    (x, factors), result = inputs, np.empty((2, len(inputs[0])))
    for factor in np.unique(factors).astype(np.float64):
        product, at = Expression(substitute(root, {FACTOR.value: number(factor)})), factors == factor
        result[:, at] = product.evaluate_exactly(x[at], goal.agree)
    return result[0], result[1]
