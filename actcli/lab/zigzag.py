"""One linear neuron with two inputs: when both are positive, its weights can only move the same way."""

from collections.abc import Callable, Sequence
from statistics import mode
from typing import Literal, NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.errors import InputError
from actcli.lab.domain import evaluate_in_domain

START, GOAL = np.array([-1.0, 1.0]), np.array([1.0, -1.0])
ARRIVED = 0.05  # distance from the goal
MOST_STEPS = 5000
_LOST = 1e6  # distance from the goal
_SAMPLES = 1000

Outcome = Literal["arrived", "diverged", "unfinished", "constant"]  # the last is of the inputs


class Descent(NamedTuple):
    path: Array
    curvature: Array  # the loss is (w − GOAL)·curvature·(w − GOAL) / 2
    outcome: Outcome

    @property
    def steps(self) -> int:
        return len(self.path) - 1

    @property
    def same_sign(self) -> float:
        """Of the steps that moved both weights, the share that moved them the same way."""
        agreement = np.sign(np.diff(self.path, axis=0)).prod(axis=1)
        return float((agreement > 0).sum() / max((agreement != 0).sum(), 1))

    @property
    def path_ratio(self) -> float:
        """The length of the path over that of the straight line between its ends, if it arrived."""
        if self.outcome != "arrived":
            return np.nan
        return float(np.hypot(*np.diff(self.path, axis=0).T).sum() / np.hypot(*(self.path[-1] - START)))


class Descents(NamedTuple):
    """Medians over the seeds that ended in the commonest way."""

    same_sign: float
    path_ratio: float
    steps: float
    typical: Descent  # the one nearest the median in steps
    alike: int  # how many seeds ended that way
    seeds: int


def normalise(outputs: Array, centred: bool) -> Array:
    """Scale to a mean square of 1, since centring alone would shrink them, like a lower learning rate."""
    if centred:
        outputs = outputs - outputs[0]  # a constant becomes exactly 0, with no rounding error to magnify
    if not outputs.any():
        return outputs
    inputs: Array = outputs / abs(outputs).max()  # so that squares neither overflow nor underflow
    if centred:
        inputs -= inputs.mean(axis=0)
    inputs /= np.sqrt(np.mean(inputs**2))
    return inputs


@np.errstate(all="ignore")
def descend(function: Activation, centred: bool, batch: int, rate: float, seed: int) -> Descent:
    rng = np.random.default_rng(seed)
    outputs = evaluate_in_domain(function, rng.normal(size=(_SAMPLES, 2)), 0)
    inputs = normalise(outputs, centred)
    if not np.isfinite(inputs).all():
        raise InputError(f"{function.label} overflows float64 on samples from N(0, 1).")
    curvature, path = inputs.T @ inputs / _SAMPLES, [START]
    if (outputs == outputs[0, 0]).all():  # equal inputs give the same output at the start as at the goal
        return Descent(np.array(path), curvature, "constant")
    for _ in range(MOST_STEPS):
        x = inputs[rng.integers(_SAMPLES, size=batch)]
        weights = path[-1] - rate * (x @ (path[-1] - GOAL)) @ x / batch
        distance = np.hypot(*(weights - GOAL))
        if np.isfinite(distance):
            path.append(weights)
        if not ARRIVED <= distance < _LOST:
            return Descent(np.array(path), curvature, "arrived" if distance < ARRIVED else "diverged")
    return Descent(np.array(path), curvature, "unfinished")


def median_descent(descents: Sequence[Descent]) -> Descents:
    outcome = mode(each.outcome for each in descents)
    alike = [each for each in descents if each.outcome == outcome]
    figures = [(each.same_sign, each.path_ratio, each.steps) for each in alike]
    same_sign, path_ratio, steps = np.median(figures, axis=0).tolist()
    typical = min(alike, key=lambda each: abs(each.steps - steps))
    steps = int(steps) if steps.is_integer() else steps
    return Descents(same_sign, path_ratio, steps, typical, len(alike), len(descents))


def compare_descents(
    function: Activation, batch: int, rate: float, seeds: range, on_seed: Callable[[], None] = lambda: None
) -> tuple[Descents, Descents]:
    """Descent on the function's outputs as they are, and on the same outputs centred."""
    raw, centred = [], []
    for seed in seeds:
        raw.append(descend(function, centred=False, batch=batch, rate=rate, seed=seed))
        centred.append(descend(function, centred=True, batch=batch, rate=rate, seed=seed))
        on_seed()
    return median_descent(raw), median_descent(centred)
