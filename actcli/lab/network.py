"""A fully connected network with backpropagation, in plain float64."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.core.activation import Activation
from actcli.core.arithmetic.primitives import sigmoid, softplus
from actcli.core.arithmetic.wide import Array
from actcli.lab.digits import CLASSES, PIXELS
from actcli.lab.domain import evaluate_in_domain
from actcli.lab.initialisation import initial_biases, weight_deviation

Loss = Callable[[Array, Array], tuple[float, Array]]  # logits, answers → mean loss and its gradient


class Design(NamedTuple):
    depth: int  # hidden layers
    width: int
    init: str
    bias: str
    inputs: int = PIXELS
    outputs: int = CLASSES

    def sizes(self) -> list[int]:
        limits.LAYERS.check(self.depth)
        sizes = [self.inputs, *[self.width] * self.depth, self.outputs]
        limits.WEIGHTS.check(sum(fan_in * fan_out for fan_in, fan_out in pairwise(sizes)))
        return sizes


def softmax_loss(logits: Array, answers: Array) -> tuple[float, Array]:
    """As a network computes it. A loss under 1e-16 is lost to rounding, and too small to matter."""
    shifted = logits - logits.max(axis=1, keepdims=True)
    logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return -float((logs * answers).sum()) / len(logits), (np.exp(logs) - answers) / len(logits)


def sigmoid_loss(logits: Array, answers: Array) -> tuple[float, Array]:
    """Cross-entropy of a sigmoid on each output."""
    losses = softplus(logits) - answers * logits
    return float(losses.sum()) / len(logits), (sigmoid(logits) - answers) / len(logits)


class Parameters:
    """Every learned number in one flat array, which optimisers update, with a view for each layer."""

    def __init__(self, sizes: Sequence[int], learns_alpha: bool) -> None:
        shapes = list(pairwise(sizes))
        lengths = [*(fan_in * fan_out for fan_in, fan_out in shapes), *sizes[1:]]
        self.flat = np.zeros(sum(lengths) + (len(sizes) - 2 if learns_alpha else 0))
        *parts, self.alphas = np.split(self.flat, np.cumsum(lengths))
        self.weights = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)]
        self.biases = parts[len(shapes) :]


class Network:
    """The caller silences NumPy's warnings: overflow is one of the things that the experiments show."""

    def __init__(self, function: Activation, design: Design, rng: np.random.Generator) -> None:
        self._function = function
        learns_alpha = any(parameter.is_learned for parameter in function.parameters)
        self.parameters, self.gradient = (Parameters(design.sizes(), learns_alpha) for _ in range(2))
        for weights, biases in zip(self.parameters.weights, self.parameters.biases, strict=True):
            weights[:] = rng.normal(0, weight_deviation(design.init, *weights.shape), weights.shape)
            biases[:] = initial_biases(design.bias, len(biases), rng)
        self.parameters.alphas[:] = function.settings.get("alpha", 0)

    def _settings_of(self, layer: int) -> Sequence[float] | None:
        return (self.parameters.alphas[layer],) if self.parameters.alphas.size else None

    def slope(self, layer: int, z: Array) -> Array:
        return evaluate_in_domain(self._function, z, 1, self._settings_of(layer))

    def forward(self, samples: Array) -> tuple[list[Array], list[Array]]:
        """Each layer's input, and each layer's weighted sums; the last of those are the logits."""
        inputs: list[Array] = []
        sums: list[Array] = []
        signal = samples
        for layer, (weights, biases) in enumerate(
            zip(self.parameters.weights, self.parameters.biases, strict=True)
        ):
            if layer:  # adding 0·z carries an overflow onward, where a rectifier would turn its NaN into 0
                signal = (
                    evaluate_in_domain(self._function, sums[-1], 0, self._settings_of(layer - 1))
                    + 0 * sums[-1]
                )
            inputs.append(signal)
            sums.append(signal @ weights + biases)
        return inputs, sums

    def logits(self, samples: Array) -> Array:
        return self.forward(samples)[1][-1]

    def backpropagate(self, samples: Array, answers: Array, loss: Loss) -> float:
        """Fill `gradient` with that of the mean loss, and return the loss."""
        inputs, sums = self.forward(samples)
        mean_loss, delta = loss(sums[-1], answers)
        for layer in reversed(range(len(sums))):
            np.matmul(inputs[layer].T, delta, out=self.gradient.weights[layer])
            delta.sum(axis=0, out=self.gradient.biases[layer])
            if layer:
                delta = delta @ self.parameters.weights[layer].T
                if self.gradient.alphas.size:
                    self.gradient.alphas[layer - 1] = (delta * np.minimum(sums[layer - 1], 0)).sum()
                delta *= self.slope(layer - 1, sums[layer - 1])
        return mean_loss
