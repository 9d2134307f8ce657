"""A function's values for the experiments, which must not mistake a gap in its domain for an overflow."""

import warnings
from collections.abc import Sequence

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.errors import InputError, UnsettledWarning

_BESIDE = 1e-3  # how far to each side of an infinity to look


def evaluate_in_domain(
    function: Activation, z: Array, order: int, settings: Sequence[float] | None = None
) -> Array:
    """The function or its slope at z. An overflow is returned, but a point outside the domain raises."""
    y = function.estimate(z, order, settings)
    if not np.isfinite(y).all():
        for suspects in (np.isnan(y), np.isinf(y)):
            points = z[suspects & np.isfinite(z)]
            if points.size and _is_undefined(function, nearest := points[abs(points).argmin()], order):
                lack = "has no finite slope" if order else "is undefined"
                raise InputError(
                    f"{function.label} {lack} at {nearest + 0.0:g}, where a neuron's sum landed.",
                    "Use a function that has a value and a slope everywhere.",
                )
    return y


def _is_undefined(function: Activation, z: float, order: int) -> bool:
    step = _BESIDE * max(abs(z), 1)
    with warnings.catch_warnings(record=True, action="always", category=UnsettledWarning) as unsettled:
        value, *beside = function.evaluate(np.array([z, z - step, z + step]), order)
    if unsettled and np.isnan(value):
        raise InputError(f"{function.label} cannot be worked out at {z:g}, where a neuron's sum landed.")
    if np.isinf(value):  # a pole stands alone, while an overflow goes on to one side
        return not np.isinf(beside).any()
    return bool(np.isnan(value))
