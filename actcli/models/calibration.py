"""How well a classifier's confidence matches its accuracy, and temperature scaling to improve that."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import PLAIN
from actcli.core.distribution import Distribution
from actcli.errors import InputError
from actcli.models.batches import Batch, Figures, join_figures
from actcli.models.logits import Logits
from actcli.models.scoring import require_all_used, targets_at
from actcli.rows import IGNORED_TARGET, Array

# Why no finite temperature is best: the loss falls for ever as it sinks, or as it rises, or never moves.
NoBest = Literal["always right", "no better than chance", "masked target", "flat"]

_MOST_STEPS = 200


class Bins(NamedTuple):
    """The bins of the top probability, less the empty ones."""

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

        def measure_scored(x: Array, rows: Array) -> Figures:
            chosen = targets_at(self._targets, rows, x.shape[1], batch.first_row)
            if not (kept := chosen != IGNORED_TARGET).all():
                x, rows, chosen = x[kept], rows[kept], chosen[kept]
            distribution = Distribution(x, PLAIN, temperature, in_parts=False)
            if np.isnan(distribution.total).any():
                raise InputError(
                    f"row {rows[np.isnan(distribution.total).argmax()] + batch.first_row} has no softmax."
                )
            return {"row": rows} | measure(distribution, chosen[:, None])

        parts = list(batch.measure_blocks(measure_scored))
        require_all_used(self._targets, parts[-1][1])
        return join_figures([figures for figures, _ in parts])

    def at(self, temperature: float, bin_count: int) -> Calibration:
        def measure(distribution: Distribution, targets: Array) -> Figures:
            loss = 0.0 - distribution.log_probabilities_at(targets)[:, 0]
            others = distribution.weights[0].copy(order="K")
            np.put_along_axis(others, targets, 0.0, axis=1)
            return {
                "right": distribution.top == targets[:, 0],
                "confidence": 1 / distribution.total[:, 0],
                "loss": loss,
                "brier": np.vecdot(others, others) / distribution.total[:, 0] ** 2 + np.expm1(-loss) ** 2,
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

        Newton's method finds it, within a bracket. beta is the inverse temperature, 1/T.
        """
        ends = self._over_rows(1.0, _limiting_slopes)
        if (ends["slope_at_infinity"] == np.inf).any():
            return "masked target"
        if not ends["slope_at_infinity"].any():
            return "always right" if ends["slope_at_zero"].any() else "flat"
        if ends["slope_at_zero"].mean() >= 0:
            return "no better than chance"
        low, high, beta = 0.0, math.inf, 1 / float(abs(ends["slope_at_zero"]).mean())
        for _ in range(_MOST_STEPS):
            rows = self._over_rows(1 / beta, _slope_and_curvature)
            slope, curvature = float(rows["slope"].mean()), float(rows["curvature"].mean())
            low, high = (beta, high) if slope < 0 else (low, beta)
            step = -slope / curvature if curvature > 0 else math.inf
            if abs(step) < 1e-7 or high - low < 1e-14 * high:  # the error after a step is about its square
                return 1 / (beta * (1 + step if abs(step) < 1e-7 else 1))
            guess = beta * (1 + min(step, 7))
            beta = guess if low < guess < high else (low + high) / 2 if high < math.inf else 8 * low
        return 1 / beta


def calibrate(logits: Logits, targets: Array, bin_count: int) -> tuple[list[Calibration], float | NoBest]:
    """The figures at temperature 1 and at the best one, if there is one; and that temperature, or why not."""
    classifier = Classifier(logits.batch_factory(), targets)
    best = classifier.best_temperature()
    temperatures = [1.0] if isinstance(best, str) else [1.0, best]
    return [classifier.at(each, bin_count) for each in temperatures], best


def _limiting_slopes(distribution: Distribution, targets: Array) -> Figures:
    """The loss's slope with respect to 1/T, as 1/T grows without limit and at 1/T = 0."""
    (shifted,) = distribution.exponents
    shortfall, is_open = -np.take_along_axis(shifted, targets, axis=1)[:, 0], shifted > -np.inf
    return {
        "slope_at_infinity": shortfall,
        "slope_at_zero": shifted.mean(axis=1, where=is_open | is_open.all()) + shortfall,
    }


def _slope_and_curvature(distribution: Distribution, targets: Array) -> Figures:
    """The loss's first two derivatives with respect to 1/T, in units of the present 1/T."""
    (shifted,), (weights,), total = distribution.exponents, distribution.weights, distribution.total[:, 0]
    own = np.take_along_axis(shifted, targets, axis=1)[:, 0]
    if not shifted.min(initial=0) > -1000:  # where the weight is 0 already, so that 0·∞ cannot arise
        shifted = np.maximum(shifted, -1000)
    weighted = weights * shifted
    mean = weighted.sum(axis=1) / total
    return {"slope": mean - own, "curvature": np.vecdot(weighted, shifted) / total - mean**2}
