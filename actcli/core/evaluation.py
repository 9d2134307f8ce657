"""Ziv's strategy: estimate every value cheaply, and redo by a costlier route only those left in doubt.

Each route is one loop, which runs on NumPy or is compiled. What the last leaves in doubt goes to Arb.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.arrays import Part
from actcli.core.arithmetic.goals import TRUE_SIGN, UNKNOWN_SIGN, Goal, Sign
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
_SAMPLE = 200  # values in doubt that are looked at for repeats
_FEW = 8  # so few values in doubt are mostly beside a root, where the last route cannot help
_SHORT = 30  # steps. For a few values of a longer tree, that route takes more time than loading Arb.


@np.errstate(all="ignore")
def settle(root: Node, inputs: Sequence[Array], goal: Goal | Sign) -> list[Array]:
    """The goal's results for a lowered tree, given flat arrays of x and of any `FACTOR`."""
    return _settle_from(PLAIN if goal.tries_plain else WIDE, root, inputs, goal)


def sign_of(root: Node, x: Array, goal: Sign = TRUE_SIGN) -> Array:
    """NaN where the tree is undefined, or its value cannot be settled."""
    (signs,) = settle(root, [x], goal)
    return np.where(signs == UNKNOWN_SIGN, np.nan, signs)


def _settle_from(route: Route | None, root: Node, inputs: Sequence[Array], goal: Goal | Sign) -> list[Array]:
    if isinstance(goal, Sign) and not goal.is_thorough and route in (APART, None):
        return [np.full(len(inputs[0]), UNKNOWN_SIGN)]
    if route is None:
        if isinstance(goal, Sign):
            return [_signs_by_arb(root, inputs)]
        return list(np.broadcast_arrays(*goal.finish(_by_arb(root, inputs, goal))))
    found = Loop(_attempt, route, root, goal).map(*(each[None] for each in inputs))
    *results, in_doubt, has_range = (each[0] for each in found)
    if not (rest := in_doubt.nonzero()[0]).size:
        return results
    for next_route, chosen in zip(_NEXT[route], (rest[has_range[rest]], rest[~has_range[rest]]), strict=True):
        if next_route == APART and len(chosen) <= _FEW:
            is_beside_a_root = route == FULL and has_range[chosen].all() and results[0][chosen].all()
            next_route = None if is_beside_a_root or len(expression_of(root).steps) > _SHORT else APART
        if chosen.size:
            distinct, places = _without_repeats([each[chosen] for each in inputs])
            with present_workload().share(len(distinct[0]) / in_doubt.size).expected():
                better = _settle_from(next_route, root, distinct, goal)
            for result, part in zip(results, better, strict=True):
                result[chosen] = part[places]
    return results


def _without_repeats(inputs: list[Array]) -> tuple[list[Array], Array | slice]:
    """Masks and quantised data repeat a few values. Gives those, and where each input is among them."""
    patterns = inputs[0].view(f"u{inputs[0].itemsize}")
    if len(inputs) > 1 or len(patterns) < _SAMPLE or len(set(patterns[:_SAMPLE].tolist())) > _SAMPLE / 2:
        return inputs, slice(None)
    distinct = np.sort(patterns)
    distinct = distinct[np.append(True, distinct[1:] != distinct[:-1])]
    return [distinct.view(inputs[0].dtype)], np.searchsorted(distinct, patterns)


def _attempt(route: Route, root: Node, goal: Goal | Sign, *inputs: Part) -> Sequence[Part]:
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


def _with_each_factor(root: Node, inputs: Sequence[Array]) -> Iterator[tuple[Expression, Array | slice]]:
    """Arb takes one input, so a factor becomes a constant. Gives each tree with the places that it serves."""
    if len(inputs) == 1:
        yield expression_of(root), slice(None)
        return
    for factor in np.unique(inputs[1]).astype(np.float64):
        yield Expression(substitute(root, {FACTOR.value: number(factor)})), inputs[1] == factor


def _by_arb(root: Node, inputs: Sequence[Array], goal: Goal) -> Pair:
    result = np.empty((2, len(inputs[0])))
    for expression, at in _with_each_factor(root, inputs):
        result[:, at] = expression.evaluate_exactly(inputs[0][at], goal.agree)
    return result[0], result[1]


def _signs_by_arb(root: Node, inputs: Sequence[Array]) -> Array:
    from actcli.core.formula.exact import signs_exactly

    result = np.empty(len(inputs[0]))
    for expression, at in _with_each_factor(root, inputs):
        result[at] = signs_exactly(expression.steps, inputs[0][at])
    return result
