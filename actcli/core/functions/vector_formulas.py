"""The values and Jacobians of the vector functions. Each takes a matrix with one vector to a row."""

import numpy as np

from actcli.core.arithmetic.precision import Precision
from actcli.core.arithmetic.primitives import ramp, sigmoid
from actcli.core.arithmetic.wide import Array, Real, row_sum, where
from actcli.core.compiling.loops import Loop
from actcli.core.distribution import Distribution, rank_one_jacobian, without_infinite_peaks
from actcli.errors import InputError


def softmax(x: Array, precision: Precision, temperature: float) -> Array:
    return Distribution(x, precision, temperature).probabilities()


def softmax_jacobian(x: Array, precision: Precision, temperature: float) -> Array:
    return Distribution(x, precision, temperature).jacobian()


def log_softmax(x: Array, precision: Precision, temperature: float) -> Array:
    return Distribution(x, precision, temperature).log_probabilities()


def log_softmax_jacobian(x: Array, precision: Precision, temperature: float) -> Array:
    return Distribution(x, precision, temperature).jacobian(log=True)


def has_no_softmax(x: Array) -> Array:
    return ~np.isfinite(without_infinite_peaks(x)[1][:, 0])


def sparsemax(x: Array, precision: Precision) -> Array:
    return precision.round(ramp(_above_threshold(x, precision)))


def _above_threshold(x: Array, precision: Precision) -> Real:
    """x − τ, for the τ at which the positive parts sum to 1.

    Michelot's method: solve for τ as if every candidate were positive, drop those that are not, repeat.
    """
    x, peak = without_infinite_peaks(x)
    shifted = precision.lift(x) - peak
    support = shifted > -1
    while True:
        tau = (row_sum(where(support, shifted, 0.0)) - 1) / row_sum(support)
        remaining = support & (shifted > tau)
        if np.array_equal(remaining, support):
            return shifted - tau
        support = remaining


def sparsemax_jacobian(x: Array, precision: Precision) -> Array:
    support = precision.lift(_above_threshold(x, precision) > 0)
    share = support / row_sum(support)
    return rank_one_jacobian(support, share, support - share, precision)


def _halves(x: Array) -> list[Array]:
    if x.shape[1] % 2:
        raise InputError(f"glu splits a vector in two, so its length must be even, not {x.shape[1]}.")
    return np.split(x, 2, axis=1)


def _times_exp(a: Array, exponent: Real, factor: Real, precision: Precision) -> Array:
    """a·e^exponent·factor. A huge a can lift a result that e^exponent alone would lose, so go by halves."""
    half = np.exp(exponent / 2)
    return precision.nearest(where(np.isinf(a) & (exponent > -np.inf), a, a * half * half * factor))


def _gated(precision: Precision, values: Real, gates: Real) -> list[Array]:
    gate = precision.lift(gates)
    return [_times_exp(values, where(gate > 0, 0.0, gate), sigmoid(abs(gate)), precision)]


def glu(x: Array, precision: Precision) -> Array:
    return Loop(_gated, precision).map(*_halves(x))[0]


def glu_jacobian(x: Array, precision: Precision) -> Array:
    values, gates = _halves(x.astype(np.float64))
    gate, k = precision.lift(gates), np.arange(values.shape[1])
    result = np.zeros((*values.shape, x.shape[1]))
    result[:, k, k] = where(np.isnan(values), np.nan, precision.round(sigmoid(gate)))
    result[:, k, k + k.size] = _times_exp(values, -abs(gate), np.square(sigmoid(abs(gate))), precision)
    return result
