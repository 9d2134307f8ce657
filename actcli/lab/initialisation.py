"""What --init and --bias say about a network's first weights and biases."""

import math
from collections.abc import Callable

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.errors import ActError, quote

_VARIANCES: dict[str, Callable[[int, int], float]] = {
    "lecun": lambda fan_in, _: 1 / fan_in,
    "xavier": lambda fan_in, fan_out: 2 / (fan_in + fan_out),
    "he": lambda fan_in, _: 2 / fan_in,
}


def finite_number(text: str) -> float | None:
    try:
        return value if math.isfinite(value := float(text)) else None
    except ValueError:
        return None


def _deviation(text: str) -> float | None:
    name, _, size = text.partition(":")
    deviation = finite_number(size) if name.lower() == "normal" else None
    return deviation if deviation is not None and deviation >= 0 else None


def weight_deviation(init: str, fan_in: int, fan_out: int) -> float:
    if init.lower() in _VARIANCES:
        return math.sqrt(_VARIANCES[init.lower()](fan_in, fan_out))
    if (deviation := _deviation(init)) is None:
        raise ActError(f"unknown --init {quote(init)}. Use lecun, xavier, he or normal:STD.")
    return deviation


def initial_biases(bias: str, count: int, rng: np.random.Generator) -> Array:
    if (deviation := _deviation(bias)) is not None:
        return rng.normal(0, deviation, count)
    if (value := finite_number(bias)) is None:
        raise ActError(f"--bias must be a finite number or normal:STD, not {quote(bias)}.")
    return np.full(count, value)
