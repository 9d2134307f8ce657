"""Training on the digits, to see units die and networks converge."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from actcli.core.activation import DEAD_SLOPE, Activation
from actcli.core.arithmetic.wide import Array
from actcli.lab.digits import TRAINING_SIZE, digits
from actcli.lab.network import Design, Network, softmax_loss

GOOD_ACCURACY = 0.9

Direction = Callable[[Array], Array]  # from each gradient in turn, the step to take per unit of rate


def _adagrad(size: int) -> Direction:
    squares = np.zeros(size)

    def direction(gradient: Array) -> Array:
        squares[:] += gradient * gradient
        step: Array = gradient / (np.sqrt(squares) + 1e-10)
        return step

    return direction


def _adam(size: int) -> Direction:
    (mean, square), steps = np.zeros((2, size)), count(1)

    def direction(gradient: Array) -> Array:
        taken = next(steps)
        mean[:] += 0.1 * (gradient - mean)
        square[:] += 0.001 * (gradient * gradient - square)
        step: Array = mean / (1 - 0.9**taken) / (np.sqrt(square / (1 - 0.999**taken)) + 1e-8)
        return step

    return direction


OPTIMIZERS: dict[str, Callable[[int], Direction]] = {
    "sgd": lambda _: lambda gradient: gradient,
    "adagrad": _adagrad,
    "adam": _adam,
}


class Schedule(NamedTuple):
    optimizer: str
    rate: float
    epochs: int
    batch: int


class Run(NamedTuple):
    """A run that diverged has NaN for its figures."""

    losses: Array  # the mean over each epoch
    deaths: Array  # the share of units that are dead, at the start and after each epoch
    accuracy: float = np.nan
    dead: float = np.nan
    alpha: float = np.nan  # the mean over the layers, where it is learned
    epochs_to_good: float = np.inf


def _dead_share(network: Network, samples: Array) -> float:
    hidden = network.forward(samples)[1][:-1]
    if not all(np.isfinite(z).all() for z in hidden):
        return np.nan
    dead = [(abs(network.slope(layer, z)) < DEAD_SLOPE).all(axis=0) for layer, z in enumerate(hidden)]
    return float(np.mean(dead))


@np.errstate(all="ignore")
def train(
    function: Activation,
    design: Design,
    schedule: Schedule,
    seed: int,
    on_epoch: Callable[[], None] = lambda: None,
) -> Run:
    rng = np.random.default_rng(seed)
    network = Network(function, design, rng)
    direction = OPTIMIZERS[schedule.optimizer](len(network.parameters.flat))
    (images, answers), test = digits()
    losses, accuracies = np.full(schedule.epochs, np.nan), []
    deaths = np.append(_dead_share(network, images), np.full(schedule.epochs, np.nan))
    for epoch in range(schedule.epochs):
        total = 0.0
        # Whole batches only: ending each epoch on a noisy step from a few leftovers costs accuracy.
        batches = rng.permutation(TRAINING_SIZE)[: TRAINING_SIZE - TRAINING_SIZE % schedule.batch]
        for batch in batches.reshape(-1, schedule.batch):
            total += schedule.batch * network.backpropagate(images[batch], answers[batch], softmax_loss)
            network.parameters.flat -= schedule.rate * direction(network.gradient.flat)
        logits = network.logits(test.inputs)
        if not (np.isfinite(total) and np.isfinite(logits).all()):
            return Run(losses, deaths)
        losses[epoch] = total / len(batches)
        deaths[epoch + 1] = _dead_share(network, images)
        accuracies.append(float((logits.argmax(axis=1) == test.answers.argmax(axis=1)).mean()))
        on_epoch()
    alphas = network.parameters.alphas
    good = next((epoch for epoch, accuracy in enumerate(accuracies, 1) if accuracy >= GOOD_ACCURACY), np.inf)
    return Run(
        losses,
        deaths,
        accuracies[-1],
        float(deaths[-1]),
        float(alphas.mean()) if alphas.size else np.nan,
        good,
    )


def median_run(runs: list[Run]) -> Run:
    """The median of each figure over the runs that stayed finite; diverged, if most did not."""
    finite = [run for run in runs if np.isfinite(run.accuracy)]
    if 2 * len(finite) <= len(runs):
        return Run(
            np.median([run.losses for run in runs], axis=0), np.median([run.deaths for run in runs], axis=0)
        )
    losses, deaths, *figures = (np.median(figure, axis=0) for figure in zip(*finite, strict=True))
    return Run(losses, deaths, *map(float, figures))


def train_all(
    functions: Sequence[Activation],
    design: Design,
    schedules: Sequence[Schedule],
    seeds: range,
    on_epoch: Callable[[], None] = lambda: None,
) -> dict[tuple[Activation, float], Run]:
    """The median run over the seeds, by function and learning rate."""
    return {
        (function, schedule.rate): median_run(
            [train(function, design, schedule, seed, on_epoch) for seed in seeds]
        )
        for function in functions
        for schedule in schedules
    }
