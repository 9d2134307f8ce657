"""One neuron to a layer: the gradient is a product of weight × slope factors."""

from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.lab.domain import evaluate_in_domain


class Chain(NamedTuple):
    z: Array
    slope: Array
    factor: Array  # the slope times the next layer's weight; the last layer has only its slope
    gradient: Array  # at each bias, per unit of gradient at the output
    activation: Array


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
