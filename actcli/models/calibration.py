"""How well a classifier's probabilities match how often it is right, and the temperature that suits it
best.
"""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import PLAIN
from actcli.core.distribution import Distribution
from actcli.errors import InputError
from actcli.models.batches import Batch, Figures
from actcli.models.scoring import require_all_used, targets_at
from actcli.rows import IGNORED_TARGET, Array

# Why no finite temperature is best: the loss falls for ever as it sinks, or as it rises, or never moves.
NoBest = Literal["always right", "no better than chance", "masked target", "flat"]

_MOST_STEPS = 200


class Bins(NamedTuple):
    """Those bins of the top probability that hold any rows."""

    counts: Array
    confidence: Array
    accuracy: Array


class Calibration(NamedTuple):
    temperature: float
    accuracy: float
    loss: float
    ece: float
    brier: float
    bins: Bins


class Classifier:
    def __init__(self, batch: Callable[[], Batch], targets: Array) -> None:
        """`batch` gives the logits afresh for each pass."""
        self._batch, self._targets = batch, targets

    def _over_rows(self, temperature: float, measure: Callable[[Distribution, Array], Figures]) -> Figures:
        """`measure` takes the scored rows' distribution, and their targets as a column."""
        batch = self._batch()

        def scored(x: Array, rows: Array) -> Figures:
            chosen = targets_at(self._targets, rows, x.shape[1], batch.first_row)
            if not (kept := chosen != IGNORED_TARGET).all():
                x, rows, chosen = x[kept], rows[kept], chosen[kept]
            distribution = Distribution(x, PLAIN, temperature, in_parts=False)
            if np.isnan(distribution.total).any():
                raise InputError(
                    f"row {rows[np.isnan(distribution.total).argmax()] + batch.first_row} has no softmax."
                )
            return {"row": rows} | measure(distribution, chosen[:, None])

        parts = list(batch.measure_blocks(scored))
        require_all_used(self._targets, parts[-1][1])
        return {name: np.concatenate([figures[name] for figures, _ in parts]) for name in parts[0][0]}

    def at(self, temperature: float, bin_count: int) -> Calibration:
        def measure(distribution: Distribution, targets: Array) -> Figures:
            loss, (weights,) = 0.0 - distribution.log_probabilities_at(targets)[:, 0], distribution.weights
            np.put_along_axis(weights, targets, 0.0, axis=1)
            return {
                "right": distribution.top == targets[:, 0],
                "confidence": 1 / distribution.total[:, 0],
                "loss": loss,
                "brier": np.vecdot(weights, weights) / distribution.total[:, 0] ** 2 + np.expm1(-loss) ** 2,
            }

        rows = self._over_rows(temperature, measure)
        _, place, counts = np.unique(
            np.ceil(rows["confidence"] * bin_count), return_inverse=True, return_counts=True
        )
        bins = Bins(
            counts,
            np.bincount(place, rows["confidence"]) / counts,
            np.bincount(place, rows["right"]) / counts,
        )
        ece = float(np.average(abs(bins.accuracy - bins.confidence), weights=counts))
        accuracy, loss, brier = (float(rows[name].mean()) for name in ("right", "loss", "brier"))
        return Calibration(temperature, accuracy, loss, ece, brier, bins)

    def best_temperature(self) -> float | NoBest:
        """The loss is convex in 1/T, so its slope has one root at most.

        Newton's method finds it, within a bracket.
        """
        ends = self._over_rows(1.0, _at_the_ends)
        if (ends["shortfall"] == np.inf).any():
            return "masked target"
        if not ends["shortfall"].any():
            return "always right" if ends["even_slope"].any() else "flat"
        if ends["even_slope"].mean() >= 0:
            return "no better than chance"
        low, high, sharpness = 0.0, math.inf, 1 / float(abs(ends["even_slope"]).mean())
        for _ in range(_MOST_STEPS):
            rows = self._over_rows(1 / sharpness, _slope_and_curvature)
            slope, curvature = float(rows["slope"].mean()), float(rows["curvature"].mean())
            low, high = (sharpness, high) if slope < 0 else (low, sharpness)
            step = -slope / curvature if curvature > 0 else math.inf
            if abs(step) < 1e-7 or high - low < 1e-14 * high:  # the error after a step is about its square
                return 1 / (sharpness * (1 + step if abs(step) < 1e-7 else 1))
            guess = sharpness * (1 + min(step, 7))
            sharpness = guess if low < guess < high else (low + high) / 2 if high < math.inf else 8 * low
        return 1 / sharpness


def _at_the_ends(distribution: Distribution, targets: Array) -> Figures:
    """The loss's slope along 1/T when that is infinite, and when it is 0."""
    (shifted,) = distribution.exponents
    shortfall, is_open = -np.take_along_axis(shifted, targets, axis=1)[:, 0], shifted > -np.inf
    return {
        "shortfall": shortfall,
        "even_slope": shifted.mean(axis=1, where=is_open | is_open.all()) + shortfall,
    }


def _slope_and_curvature(distribution: Distribution, targets: Array) -> Figures:
    """Of the loss, along 1/T in units of its present value."""
    (shifted,), (weights,), total = distribution.exponents, distribution.weights, distribution.total[:, 0]
    own = np.take_along_axis(shifted, targets, axis=1)[:, 0]
    shifted = np.maximum(shifted, -1000, out=shifted)  # where the weight is 0 already
    weights *= shifted
    mean = weights.sum(axis=1) / total
    return {"slope": mean - own, "curvature": np.vecdot(weights, shifted) / total - mean**2}
