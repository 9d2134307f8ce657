"""One linear neuron with two inputs: when both are positive, its weights can only move the same way."""

from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array

START, GOAL = np.array([-1.0, 1.0]), np.array([1.0, -1.0])
ARRIVED = 0.05  # distance from the goal
MOST_STEPS = 5000
_SAMPLES = 1000


class Descent(NamedTuple):
    path: Array
    curvature: Array  # the loss is (w − GOAL)·curvature·(w − GOAL) / 2
    outcome: str  # "arrived", "diverged" or "stalled"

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
        straight = float(np.hypot(*(self.path[-1] - START)))
        return (
            float(np.hypot(*np.diff(self.path, axis=0).T).sum()) / straight
            if self.outcome == "arrived"
            else np.nan
        )


@np.errstate(all="ignore")
def descend(function: Activation, centred: bool, batch: int, rate: float, seed: int) -> Descent:
    rng = np.random.default_rng(seed)
    inputs = function.estimate(rng.normal(size=(_SAMPLES, 2)), 0)
    inputs = inputs - inputs.mean(axis=0) * centred
    path, outcome = [START], "stalled"
    while len(path) <= MOST_STEPS and outcome == "stalled":
        x = inputs[rng.integers(_SAMPLES, size=batch)]
        weights = path[-1] - rate * (x @ (path[-1] - GOAL)) @ x / batch
        distance = np.hypot(*(weights - GOAL))
        outcome = "arrived" if distance < ARRIVED else "stalled" if distance < 1e6 else "diverged"
        path += [weights] * bool(np.isfinite(distance))
    return Descent(np.array(path), inputs.T @ inputs / _SAMPLES, outcome)
