"""Where a function's value has only rounded to 0 or ±1, and is not truly there."""

import numpy as np

from actcli.core.activation import Activation
from actcli.curves.samples import joins_of, sign_of
from actcli.rows import Array


def only_rounds_to_limit(function: Activation, order: int, x: Array) -> Array:
    """Which x lie in a tail that nears its limit and never reaches it, as sigmoid's do and relu's do not."""
    if not function.fast:
        return _only_rounds(function, order, x)
    joins = joins_of(function) or [0.0]
    starts = np.array([joins[0] - 1e-3, joins[-1] + 1e-3])
    limits = function.evaluate(np.array([-np.inf, np.inf]), order)
    curved = (function.evaluate(starts, order) != limits) & np.isfinite(limits)
    tails: Array = (curved[0] & (x < starts[0])) | (curved[1] & (x > starts[1]))
    return np.logical_and(tails, np.isfinite(x))


def _only_rounds(function: Activation, order: int, x: Array) -> Array:
    """Where a formula's result is 0 or 1, and its true value is not."""
    from actcli.core.formula.tree import node, number

    y, marks = function.evaluate(x, order), np.zeros(x.shape, bool)
    for value in (-1, 0, 1):
        if (at := (y == value) & np.isfinite(x)).any():
            marks[at] = (
                abs(sign_of(node("sub", function.expression.differentiate(order).root, number(value)))(x[at]))
                == 1
            )
    return marks
