"""How far an ordinary kernel of each vector function may be from the truth. docs/kernels.md derives these.

Each takes vectors, their true results, the kernel's working type, and the function's parameters.
"""

import math
from typing import Any

import numpy as np

from actcli.core.arithmetic.wide import Array

Working = type[np.floating[Any]]

_MOST_FROM_SCALING = 1e-3  # or a row that is masked throughout with -1e9 would pass whatever it held


def _unit(working: Working) -> float:
    return float(np.finfo(working).eps) / 2


def _of_the_sum(p: Array, working: Working) -> Array:
    """The sum's relative error: twice that of a plain loop from either end, plus 3√n roundings."""
    terms = (p / p.max(axis=1, keepdims=True)).astype(working)
    true = terms.sum(axis=1, dtype=np.longdouble if working is np.float64 else np.float64)
    looped = [np.cumsum(order, axis=1)[:, -1] for order in (terms, terms[:, ::-1])]
    error: Array = (2 * abs(looped / true - 1).max(axis=0) + 3 * math.sqrt(p.shape[1]) * _unit(working))[
        :, None
    ]
    return error.astype(np.float64)


def of_softmax(x: Array, p: Array, working: Working, temperature: float) -> Array:
    below_peak = np.log(p.max(axis=1, keepdims=True)) - np.log(np.maximum(p, 1e-320))
    exponent = 3 * below_peak * _unit(working)
    if temperature not in (0, 1):  # the logits may be scaled before the peak is subtracted
        peak = abs(np.take_along_axis(x, p.argmax(axis=1, keepdims=True), axis=1)) / temperature
        exponent += below_peak * _unit(working) + np.minimum(2 * peak * _unit(working), _MOST_FROM_SCALING)
    error: Array = p * (exponent + _of_the_sum(p, working))
    return error


def of_log_softmax(x: Array, logs: Array, working: Working, temperature: float) -> Array:
    peak = abs(x.max(axis=1, keepdims=True)) / (temperature or math.inf)
    error: Array = 2 * (peak + math.log(x.shape[1]) + 2) * _unit(working) + _of_the_sum(np.exp(logs), working)
    return error


def of_sparsemax(x: Array, p: Array, working: Working) -> Array:
    support = (p > 0).sum(axis=1, keepdims=True)
    error: Array = (4 + np.sqrt(support)) * (abs(x.max(axis=1, keepdims=True)) + 1) * _unit(working)
    return error
