"""Training on points in a plane, where the boundary that a network draws between two classes can be seen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.lab.digits import Examples
from actcli.lab.network import Design, Network, sigmoid_loss
from actcli.lab.patterns import pattern_examples
from actcli.lab.training import OPTIMIZERS

REACH = 1.1  # of the map, on each side of the origin
_MAP_SIDE = 240


class Fit(NamedTuple):
    network: Network
    accuracy: float  # on the test points; NaN if training diverged
    had_gradient: bool  # whether any ever reached the first hidden layer


class Boundary(NamedTuple):
    accuracy: float  # the median over the seeds that stayed finite; NaN if most did not
    margins: Array | None = None  # the logit of class 1 over the map, bottom row first, for the median seed
    had_gradient: bool = True

    @property
    def is_linear(self) -> bool:
        """Whether the margins lie on one plane, to within rounding."""
        if self.margins is None:
            return False
        plane = self.margins[:, :1] + self.margins[:1] - self.margins[0, 0]
        edges = np.diff([self.margins[0], self.margins[:, 0]], 2)
        bend = max(abs(self.margins - plane).max(), abs(edges).max())
        return bool(bend <= 1e-12 * max(abs(self.margins).max(), 1))


@np.errstate(all="ignore")
def fit(
    function: Activation,
    design: Design,
    examples: tuple[Examples, Examples],
    rate: float,
    epochs: int,
    seed: int,
    on_epoch: Callable[[], None],
) -> Fit:
    """Adam on full batches, with one sigmoid output."""
    training, test = examples
    network = Network(function, design._replace(inputs=2, outputs=1), np.random.default_rng(seed))
    direction, had_gradient = OPTIMIZERS["adam"](len(network.parameters.flat)), False
    for _ in range(epochs):
        network.backpropagate(*training, sigmoid_loss)
        if not np.isfinite(network.gradient.flat @ network.gradient.flat):  # Adam squares the gradient
            return Fit(network, np.nan, had_gradient)
        had_gradient = had_gradient or bool(network.gradient.weights[0].any())
        network.parameters.flat -= rate * direction(network.gradient.flat)
        on_epoch()
    logits = network.logits(test.inputs)
    accuracy = float(((logits > 0) == test.answers).mean()) if np.isfinite(logits).all() else np.nan
    return Fit(network, accuracy, had_gradient)


@np.errstate(all="ignore")
def median_boundary(fits: Sequence[Fit]) -> Boundary:
    finite = [each for each in fits if np.isfinite(each.accuracy)]
    if 2 * len(finite) <= len(fits):
        return Boundary(np.nan)
    accuracy = float(np.median([each.accuracy for each in finite]))
    typical = min(finite, key=lambda each: abs(each.accuracy - accuracy))
    centres = REACH * np.linspace(-1, 1, 2 * _MAP_SIDE + 1)[1::2]
    rows = [typical.network.logits(np.column_stack([centres, np.full(_MAP_SIDE, y)])) for y in centres]
    return Boundary(accuracy, np.array(rows)[..., 0], typical.had_gradient)


def fit_boundaries(
    functions: Sequence[Activation],
    design: Design,
    pattern: str,
    rate: float,
    epochs: int,
    seeds: range,
    on_epoch: Callable[[], None] = lambda: None,
) -> dict[Activation, Boundary]:
    examples = pattern_examples(pattern)
    return {
        function: median_boundary(
            [fit(function, design, examples, rate, epochs, seed, on_epoch) for seed in seeds]
        )
        for function in functions
    }
