"""f(x)·t, rounded once: a gated unit, or with f′ the backward pass.

Each x and its t travel through the routes together, as the two parts of a complex number.
"""

from collections.abc import Callable, Sequence

import numpy as np

from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import BLOCK, blocks
from actcli.core.arithmetic.wide import Array, as_pair
from actcli.core.evaluation import Estimate, Goal, Route, settle
from actcli.core.formula.expression import Expression
from actcli.core.formula.tree import node, number


def _scale(estimate: Estimate, x: Array, t: Array) -> Estimate:
    hi, lo = as_pair(estimate.y)
    y, size = estimate.y * t, abs(hi)
    is_exact = estimate.is_exact & (True if lo is None else lo == 0)
    underflowed = (size < 1e-280) & (abs(t) > 1) & (x != 0) & np.logical_not(estimate.is_exact)
    lost = (underflowed | (size == np.inf) & (abs(t) < 1)) & np.isfinite(x)
    unsure = lost if estimate.unsure is None else lost | estimate.unsure
    if estimate.bound is None:
        return Estimate(y, None, unsure, is_exact)
    rounding = np.nan_to_num(abs(as_pair(y)[0])) * (2.0**-52 if as_pair(y)[1] is None else 2.0**-96)
    return Estimate(
        y, estimate.bound * abs(t) + rounding, unsure & (hi != 0) | unsure & (estimate.bound != 0)
    )


@np.errstate(all="ignore")
def settle_products(
    x: Array, times: Array, routes: Sequence[Route], expression: Callable[[], Expression], goal: Goal
) -> Array:
    def exactly(both: Array, goal: Goal) -> Pair:
        result = np.empty((2, len(both)))
        for t in np.unique(both.imag):
            product, at = Expression(node("mul", expression().root, number(t))), both.imag == t
            result[:, at] = product.evaluate_exactly(both.real[at], goal.agree)
        return result[0], result[1]

    def with_factor(route: Route) -> Route:
        return lambda both: _scale(route(both.real.copy()), both.real, both.imag.copy())

    def products(x: Array, times: Array) -> Array:
        is_finite, both = np.isfinite(times), x.astype(np.complex128)
        both.imag = np.where(is_finite, times, 1.0)
        result = settle(both, list(map(with_factor, routes)), exactly, goal)
        result[~is_finite] = goal.finish(result[~is_finite].real * times[~is_finite])
        return result

    parts = blocks(max(len(x), 1), 16 * BLOCK)  # all the pairs at once would take four times x's memory
    return np.concatenate([products(x[part], times[part]) for part in parts])
