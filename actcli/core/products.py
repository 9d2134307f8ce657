"""f(x)·t, rounded once: a gated unit, or with f′ the backward pass."""

import numpy as np

from actcli.core.arithmetic.goals import Goal, rounded_to
from actcli.core.arithmetic.number_formats import FLOAT64
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import FACTOR, settle, sign_of
from actcli.core.formula.tree import Node, node


@np.errstate(all="ignore")
def settle_products(root: Node, x: Array, times: Array, goal: Goal) -> list[Array]:
    """Where x or the factor is not finite, the two multiply as floats do: ∞·0 is NaN."""
    are_all_finite = np.isfinite(times).all()
    finite_times = times if are_all_finite else np.nan_to_num(times, nan=1, posinf=1, neginf=1)
    results = settle(node("mul", root, FACTOR), [x, finite_times], goal)

    def multiply_afterward(at: Array, y: Array) -> None:
        for result, part in zip(results, goal.finish((y * times[at], None)), strict=True):
            result[at] = part

    if (at := np.flatnonzero(np.isinf(x))).size:
        at = at[(results[0][at] == 0) | ~np.isfinite(times[at])]
        multiply_afterward(at, settle(root, [x[at]], rounded_to(FLOAT64))[0])
    if not are_all_finite:  # such a factor needs only the sign of f(x), which may have underflowed
        at = np.flatnonzero(~np.isfinite(times) & ~np.isinf(x))
        multiply_afterward(at, sign_of(root, x[at]))
    return results
