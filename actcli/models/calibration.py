"""How well a classifier's confidence matches its accuracy, and temperature scaling to improve that."""

import math
from typing import Literal, NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import PLAIN
from actcli.core.arithmetic.wide import Real, where
from actcli.core.distribution import Distribution, Entry, Terms
from actcli.errors import InputError
from actcli.models.batch import Batch
from actcli.models.measuring import Figures, Measure, join_figures, measure_batch
from actcli.rows import Array

# Why no finite temperature is best: the loss falls for ever as it sinks, or as it rises, or never moves.
NoBest = Literal["always right", "no better than chance", "masked target", "flat"]

_MOST_STEPS = 200
_USUAL_TEMPERATURE = 1.5  # where the search starts, unless the logits have an unusual scale
_MOST_GROWTH = 8  # of the temperature or its inverse, in one step
# A confidence this little above a bin's edge is on it, whichever way its arithmetic rounded.
_ROUNDING, _FLOAT32_ROUNDING = 1e-12, 2.0**-23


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
    def __init__(self, batch: Batch) -> None:
        self._batch, self._afresh = batch, batch.for_many_passes()

    def _over_rows(self, temperature: float, terms: Terms, measure: Measure) -> Figures:
        """`measure` takes some rows' distribution, their targets as a column, and the sums of the terms.

        Order is not kept.
        """
        batch = self._afresh()

        def measure_rows(x: Array, positions: Array) -> Figures:
            distribution = Distribution(x, PLAIN, temperature)
            sums = distribution.sums(terms)
            if (undefined := np.isnan(distribution.total)).any():
                raise InputError(f"row {batch.row_number(positions[undefined.argmax()])} has no softmax.")
            return measure(distribution, batch.targets_at(positions)[:, None], *sums)

        return join_figures(list(measure_batch(batch, measure_rows)))

    def at(self, temperature: float, bin_count: int) -> Calibration:
        is_as_given = self._batch.were_probabilities and temperature == 1

        def measure(distribution: Distribution, targets: Array, squares: Array, peaks: Array) -> Figures:
            loss, own = 0.0 - distribution.log_probabilities_at(targets), distribution.exponents_at(targets)
            others = squares + (peaks - np.exp(2 * own))  # in this order a tiny sum keeps its digits
            confidence = 1 / distribution.total[:, 0]
            return {
                "right": distribution.top == targets[:, 0],
                "confidence": confidence,
                # Probabilities were rounded, so those that were given as equal may differ once they sum to 1.
                "stated": np.exp(distribution.peak[:, 0]) if is_as_given else confidence,
                "loss": loss,
                "brier": others / distribution.total**2 + np.expm1(-loss) ** 2,
            }

        rows = self._over_rows(temperature, _squares, measure)
        rounding = _FLOAT32_ROUNDING if is_as_given and self._batch.was_narrow else _ROUNDING
        _, place, counts = np.unique(
            np.ceil(rows["stated"] * (1 - rounding) * bin_count), return_inverse=True, return_counts=True
        )
        bins = Bins(
            counts,
            np.bincount(place, rows["confidence"]) / counts,
            np.bincount(place, rows["right"]) / counts,
        )
        ece = float(np.average(abs(bins.accuracy - bins.confidence), weights=counts))
        accuracy, loss, brier = (float(rows[name].mean()) for name in ("right", "loss", "brier"))
        return Calibration(temperature, accuracy, loss, ece, brier, bins)

    @np.errstate(all="ignore")
    def best_temperature(self) -> float | NoBest:
        """The loss is convex in 1/T, so its slope has one root at most.

        Newton's method finds it, within a bracket. Its steps are shares of 1/T, which itself may overflow.
        """
        ends = self._over_rows(1.0, _open_exponents, _limiting_slopes)
        if (ends["slope_at_infinity"] == np.inf).any():
            return "masked target"
        if not ends["slope_at_infinity"].any():
            return "always right" if ends["slope_at_zero"].any() else "flat"
        if ends["slope_at_zero"].mean() >= 0:
            return "no better than chance"
        shortfalls = ends["slope_at_infinity"]
        low, high = 0.0, math.inf
        scale = float(np.median(shortfalls[shortfalls > 0]))  # one that masked entries leave alone
        temperature = min(max(_USUAL_TEMPERATURE, scale / 16), scale * 16)
        for _ in range(_MOST_STEPS):
            sums = self._over_rows(temperature, _moments, _slope_and_curvature)
            slope, curvature = float(sums["slope"].sum()), float(sums["curvature"].sum())
            low, high = (low, temperature) if slope < 0 else (temperature, high)
            step = -slope / curvature if curvature > 0 else math.copysign(math.inf, -slope)
            if abs(step) < 1e-7:  # the error after a step is about its square
                return temperature / (1 + step)
            guess = temperature / min(max(1 + step, 1 / _MOST_GROWTH), _MOST_GROWTH)
            guess = guess if low < guess < high else math.sqrt(low) * math.sqrt(high)
            if not low < guess < high:  # no float is left between them
                break
            temperature = guess
        return temperature


def calibrate(
    batch: Batch, bin_count: int, temperature: float | None = None
) -> tuple[list[Calibration], float | NoBest]:
    """The figures at temperature 1 and at another, by default the best; and that one, or why none is."""
    classifier = Classifier(batch)
    other = classifier.best_temperature() if temperature is None else temperature
    temperatures = [1.0] if isinstance(other, str) else [1.0, other]
    return [classifier.at(each, bin_count) for each in temperatures], other


def _squares(entry: Entry) -> list[Real]:
    """The squared weights under the peak, and those at it."""
    is_peak = entry.exponent == 0
    return [where(is_peak, 0.0, entry.weight * entry.weight), is_peak]


def _open_exponents(entry: Entry) -> list[Real]:
    """Those that are not masked, and their count."""
    is_open = entry.exponent > -np.inf
    return [where(is_open, entry.exponent, 0.0), is_open]


def _limiting_slopes(distribution: Distribution, targets: Array, exponents: Array, count: Array) -> Figures:
    """The loss's slope with respect to 1/T, as 1/T grows without limit and at 1/T = 0."""
    shortfall = -distribution.exponents_at(targets)
    return {"slope_at_infinity": shortfall, "slope_at_zero": exponents / count + shortfall}


def _moments(entry: Entry) -> list[Real]:
    weighted = entry.weight * (exponent := entry.finite_exponent)
    return [weighted, weighted * exponent]


def _slope_and_curvature(distribution: Distribution, targets: Array, first: Array, second: Array) -> Figures:
    """The total loss's first two derivatives with respect to 1/T, in units of the present 1/T."""
    mean = first / distribution.total
    slope, curvature = mean - distribution.exponents_at(targets), second / distribution.total - mean**2
    return {"slope": slope.sum(keepdims=True), "curvature": curvature.sum(keepdims=True)}
