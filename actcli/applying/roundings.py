"""Telling a result that is exactly 0 or 1 from one that has only rounded to it."""

import numpy as np

from actcli.applying.job import Job
from actcli.core.activation import Activation
from actcli.curves.samples import joins_of, sign_of
from actcli.rows import Array, Rows, as_floats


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


def strictly_inside(logits: Array, temperature: float) -> Array:
    """Which entries of each row have a probability above 0 and below 1."""
    finite = np.isfinite(logits)
    contested = (finite.sum(axis=-1, keepdims=True) > 1) & ~(logits == np.inf).any(axis=-1, keepdims=True)
    inside: Array = finite & contested & (temperature > 0)
    return inside


def inexact_results(job: Job, rows: Rows) -> Array | None:
    """For each of a job's results, whether a 0 or a 1 there would be only a rounding."""
    function, order, sampler = job.function, job.order, job.sampler
    if isinstance(function, Activation):
        return only_rounds_to_limit(function, order, as_floats(rows.values))
    if order or function.logit_sign is None:
        return None
    sign, temperature = function.logit_sign, function.settings["temperature"]
    return rows.map_vectors(
        lambda x: strictly_inside(sign * sampler.filter(as_floats(x)), temperature)
    ).values
