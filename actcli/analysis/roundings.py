"""Telling a result that is exactly 0 or 1 from one that has only rounded to it."""

import numpy as np

from actcli.analysis.curves import joins_of
from actcli.core.activation import Activation
from actcli.core.wide import Array


def short_of_limit(function: Activation, order: int, x: Array) -> Array:
    """Which x lie in a tail that nears its limit and never reaches it, as sigmoid's do and relu's do not."""
    joins = joins_of(function) or [0.0]
    starts = np.array([joins[0] - 1e-3, joins[-1] + 1e-3])
    limits = function.evaluate(np.array([-np.inf, np.inf]), order)
    curved = (function.evaluate(starts, order) != limits) & np.isfinite(limits)
    tails: Array = (curved[0] & (x < starts[0])) | (curved[1] & (x > starts[1]))
    return np.logical_and(tails, np.isfinite(x))


def strictly_inside(logits: Array, temperature: float) -> Array:
    """Which entries of each row have a probability above 0 and below 1."""
    finite = np.isfinite(logits)
    contested = (finite.sum(axis=-1, keepdims=True) > 1) & ~(logits == np.inf).any(axis=-1, keepdims=True)
    inside: Array = finite & contested & (temperature > 0)
    return inside
