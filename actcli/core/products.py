"""f(x)·t, rounded once: a gated unit, or with f′ the backward pass."""

from collections.abc import Callable, Sequence

import numpy as np

from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array, as_pair
from actcli.core.evaluation import Estimate, Goal, Route, settle
from actcli.core.formula.expression import Expression
from actcli.core.formula.tree import node, number


def _scale(estimate: Estimate, x: Array, t: Array) -> Estimate:
    """Multiply an estimate ŷ ± β by an exact t: |yt − fl(ŷt)| ≤ β|t| + u|ŷt|, with u the unit error.

    A product is in doubt where ŷ has underflowed or overflowed and t might bring it back into range.
    """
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
    x: Array,
    times: Array,
    routes: Sequence[Route],
    expression: Callable[[], Expression],
    true_signs: Callable[[Array], Array],
    goal: Goal,
) -> Array:
    def evaluate_exactly(x: Array, times: Array) -> Pair:
        result = np.empty((2, len(x)))
        for t in np.unique(times).astype(np.float64):
            product, at = Expression(node("mul", expression().root, number(t))), times == t
            result[:, at] = product.evaluate_exactly(x[at], goal.agree)
        return result[0], result[1]

    def with_factor(route: Route) -> Route:
        return lambda x, t: _scale(route(x), x, t)

    # An infinite or NaN factor needs only the sign of f(x), so it is applied afterward.
    special = np.flatnonzero(~np.isfinite(times))
    finite_times = np.nan_to_num(times, nan=1, posinf=1, neginf=1) if special.size else times
    results = settle([x, finite_times], list(map(with_factor, routes)), evaluate_exactly, goal)
    if special.size:
        y = goal.high_parts(results)[special].astype(np.float64)
        may_have_underflowed = (y == 0) & np.isfinite(x[special])
        y[may_have_underflowed] = true_signs(x[special[may_have_underflowed]])
        results[..., special] = goal.finish(y * times[special])
    return results
