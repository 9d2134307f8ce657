"""Where a function's value has only rounded to 0 or ±1, and is not truly there."""

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.goals import LIKELY_SIGN
from actcli.core.evaluation import sign_of
from actcli.core.formula.tree import node, number
from actcli.rows import Array


def only_rounds_to_limit(function: Activation, order: int, x: Array) -> Array:
    """Where a result is 0 or ±1 and the true value is not, as in sigmoid's tails but not in relu's."""
    y, marks = function.evaluate(x, order), np.zeros(x.shape, bool)
    for value in (-1, 0, 1):
        if (at := (y == value) & np.isfinite(x)).any():
            gap = node("sub", function.expression.differentiate(order).root, number(value))
            marks[at] = abs(sign_of(gap, x[at], LIKELY_SIGN)) > 0
    return marks
