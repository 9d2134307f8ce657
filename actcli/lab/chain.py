"""One neuron to a layer: the gradient is a product of weight × slope factors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.lab.domain import evaluate_in_domain
from actcli.lab.initialisation import initial_biases, weight_deviation


class Chain(NamedTuple):
    z: Array
    slope: Array
    factor: Array  # the slope times the next layer's weight; the last layer has only its slope
    gradient: Array  # at each bias, per unit of gradient at the output
    activation: Array


def initial_chain(
    depth: int, weights: Sequence[float], init: str | None, bias: str, seed: int
) -> tuple[Array, Array]:
    """Each layer's weight and bias. The weights are drawn if there is an `init`, or else are those given."""
    limits.LAYERS.check(depth)
    rng = np.random.default_rng(seed)
    chosen = np.full(depth, weights) if init is None else rng.normal(0, weight_deviation(init, 1, 1), depth)
    return chosen, initial_biases(bias, depth, rng)


@np.errstate(all="ignore")
def run_chain(function: Activation, weights: Array, biases: Array, x: float) -> Chain:
    z, signals = np.empty(len(weights)), np.full(len(weights) + 1, x)
    for layer, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
        z[layer] = weight * signals[layer] + bias
        (signals[layer + 1],) = evaluate_in_domain(function, z[layer : layer + 1], 0)
    slope = evaluate_in_domain(function, z, 1)
    factor = slope * np.append(weights[1:], 1)
    blocked = np.logical_or.accumulate(factor[::-1] == 0)[::-1]  # a zero factor wins over an overflow
    return Chain(z, slope, factor, np.where(blocked, 0.0, np.cumprod(factor[::-1])[::-1]), signals[1:])
