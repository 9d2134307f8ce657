"""f(x)·t, rounded once: a gated unit, or with f′ the backward pass."""

import numpy as np

from actcli.core.arithmetic.goals import TRUE_SIGN, Goal
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import FACTOR, settle
from actcli.core.formula.tree import Node, node


@np.errstate(all="ignore")
def settle_products(root: Node, x: Array, times: Array, goal: Goal) -> list[Array]:
    """An infinite or NaN factor needs only the sign of f(x), so it is applied afterward."""
    special = np.flatnonzero(~np.isfinite(times))
    finite_times = np.nan_to_num(times, nan=1, posinf=1, neginf=1) if special.size else times
    results = settle(node("mul", root, FACTOR), [x, finite_times], goal)
    if special.size:
        y = results[0][special].astype(np.float64)
        may_have_underflowed = (y == 0) & np.isfinite(x[special])
        (y[may_have_underflowed],) = settle(root, [x[special[may_have_underflowed]]], TRUE_SIGN)
        for result, part in zip(results, goal.finish((y * times[special], None)), strict=True):
            result[special] = part
    return results
