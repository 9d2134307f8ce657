"""One neuron to a layer: the gradient is a product of weight × slope factors."""

from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array


class Chain(NamedTuple):
    z: Array
    slope: Array
    factor: Array  # the slope times the next layer's weight; the last layer has only its slope
    gradient: Array  # at each bias, per unit of gradient at the output


@np.errstate(all="ignore")
def run_chain(function: Activation, weights: Array, biases: Array, x: float) -> Chain:
    z, signal = np.empty(len(weights)), np.array([x])
    for layer, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
        z[layer : layer + 1] = weight * signal + bias
        signal = function.estimate(z[layer : layer + 1], 0)
    slope = function.estimate(z, 1)
    factor = slope * np.append(weights[1:], 1)
    blocked = np.logical_or.accumulate(factor[::-1] == 0)[::-1]  # a zero factor wins over an overflow
    return Chain(z, slope, factor, np.where(blocked, 0.0, np.cumprod(factor[::-1])[::-1]))
