"""Which of a job's results have only rounded to 0 or 1, and are not truly there."""

import numpy as np

from actcli.applying.job import Job
from actcli.core.activation import Activation
from actcli.curves.roundings import only_rounds_to_limit
from actcli.rows import Array, Rows, as_floats


def strictly_inside(logits: Array, temperature: float) -> Array:
    """Which entries of each row have a probability above 0 and below 1."""
    finite = np.isfinite(logits)
    contested = (finite.sum(axis=-1, keepdims=True) > 1) & ~(logits == np.inf).any(axis=-1, keepdims=True)
    inside: Array = finite & contested & (temperature > 0)
    return inside


def inexact_results(job: Job, rows: Rows) -> Array | None:
    """For each of a job's results, whether a 0 or a 1 there would be only a rounding."""
    function, order = job.function, job.order
    if isinstance(function, Activation):
        return only_rounds_to_limit(function, order, as_floats(rows.values))
    if order or function.logit_sign is None:
        return None
    sign, temperature = function.logit_sign, function.settings["temperature"]
    return rows.map_vectors(lambda x: strictly_inside(sign * job.prefilter(as_floats(x)), temperature)).values
