"""Nielsen's experiment (Neural Networks and Deep Learning, chapter 5): how fast each layer learns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.lab.digits import TRAINING_SIZE, digits
from actcli.lab.network import Design, Network, sigmoid_loss

RATE = 0.1
L2 = 5.0


class Speeds(NamedTuple):
    by_layer: Array  # [epoch, hidden layer]: the norm of the gradient at the layer's biases
    by_neuron: Array  # [hidden layer, neuron], before any training


@np.errstate(all="ignore")
def learning_speeds(
    function: Activation, design: Design, epochs: int, seed: int, on_epoch: Callable[[], None] = lambda: None
) -> Speeds:
    """Full-batch gradient descent. The run ends early if it overflows."""
    network = Network(function, design, np.random.default_rng(seed))
    by_layer = []
    for epoch in range(epochs + 1):
        network.backpropagate(*digits()[0], sigmoid_loss)
        sizes = abs(np.array(network.gradient.biases[:-1]))
        by_layer.append(np.hypot.reduce(sizes, axis=1))  # squares would underflow at great depth
        if epoch == 0:
            by_neuron = sizes
        if not np.isfinite(by_layer[-1]).all():
            break
        for weights in network.parameters.weights:
            weights *= 1 - RATE * L2 / TRAINING_SIZE
        network.parameters.flat -= RATE * network.gradient.flat
        on_epoch()
    return Speeds(np.array(by_layer), by_neuron)
