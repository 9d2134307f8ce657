"""Figures from the log-probabilities that an API gives. Nothing is renormalised."""

import math
from collections.abc import Sequence

import numpy as np

from actcli.core import exponential
from actcli.errors import InputError
from actcli.rows import Array


def check_logprobs(logprobs: Sequence[float | None], place: str) -> Array:
    """`place` words a position in the list, for a message."""
    values = np.array(logprobs, np.float64)  # None becomes NaN
    if (wrong := np.flatnonzero(~(values <= 0))).size:
        value, where = values[wrong[0]], place.format(wrong[0])
        if math.isnan(value):
            raise InputError(f"{where} has no log-probability.")
        raise InputError(
            f"{where} has {value:g}, and no log-probability is above 0.", "For logits, use act softmax."
        )
    return values


def probabilities(logprobs: Array) -> Array:
    return exponential.evaluate(logprobs)


def unlisted_probability(logprobs: Sequence[float]) -> float:
    """The probability outside some alternatives.

    1 − p comes first, since it cancels when one is nearly certain.
    """
    best, *others = sorted(logprobs, reverse=True)
    return max(-math.expm1(best) - math.fsum(map(math.exp, others)), 0.0)
