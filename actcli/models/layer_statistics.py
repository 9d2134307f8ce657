"""What functions would do to a layer's real pre-activations."""

import math
from collections.abc import Sequence

import numpy as np

from actcli.core.activation import DEAD_SLOPE, Activation
from actcli.core.arithmetic.precision import BLOCK, blocks
from actcli.curves.comparison import largest_gap
from actcli.curves.properties import Properties
from actcli.errors import InputError
from actcli.models.batch import Batch
from actcli.rows import RAGGED, Array, Rows

_KEPT_FOR_HISTOGRAM = 1 << 18


class OutputStatistics:
    """The running figures of one function."""

    def __init__(self, function: Activation) -> None:
        self.function, self._stretches = function, Properties(function).saturation
        # Each block's count, mean and sum of squared deviations.
        self._parts: list[tuple[int, float, float]] = []
        self._saturated, self._alive = 0, np.False_
        self.max_gap = 0.0

    @np.errstate(all="ignore")
    def measure(self, x: Array, baseline: Array | None) -> tuple[Array, tuple[object, ...]]:
        """The function's outputs for a block, and the arguments for `add`. It may run on any thread."""
        y = self.function.to_nine_digits(x, 0)
        mean = float(y.mean())
        deviations = (y - mean).reshape(-1)
        saturated = sum(np.count_nonzero((x >= run.first) & (x <= run.last)) for run in self._stretches or ())
        alive = ~(abs(self.function.to_nine_digits(x, 1)) < DEAD_SLOPE).all(axis=0)
        gap = 0.0 if baseline is None else float(abs(y - baseline).max())
        return y, ((y.size, mean, float(deviations @ deviations)), saturated, alive, gap)

    def add(self, part: tuple[int, float, float], saturated: int, alive: Array, gap: float) -> None:
        self._parts.append(part)
        self._saturated += saturated
        self._alive = self._alive | alive  # type: ignore[assignment]
        self.max_gap = float(np.maximum(self.max_gap, gap))

    @np.errstate(all="ignore")
    def figures(self) -> dict[str, object]:
        counts, means, squares = np.array(self._parts).T
        mean = float(np.average(means, weights=counts))
        return {
            "function": self.function.label,
            "mean": mean,
            "std": math.sqrt((squares.sum() + counts @ (means - mean) ** 2) / counts.sum()),
            "saturated": None if self._stretches is None else float(self._saturated / counts.sum()),
            "dead": float(np.mean(~self._alive)),
            "max_gap": self.max_gap,
        }


def layer_statistics(functions: Sequence[Activation], batch: Batch) -> tuple[list[OutputStatistics], Array]:
    """The figures of each function, and an even sample of the values."""
    every = [OutputStatistics(function) for function in functions]
    first, layer = batch.numbers.peek()

    def measure(rows: Rows) -> tuple[list[list[tuple[object, ...]]], Array]:
        if rows.width in (RAGGED, 0) or rows.width != first.width or not rows.height:
            raise InputError("each row must have a value for every unit.")
        if not np.isfinite(rows.values).all():
            raise InputError("the pre-activations hold NaN or an infinity.")
        parts = []
        for some in blocks(rows.height, 2 * BLOCK // rows.width):
            x = rows.values[some].astype(np.float64)
            baseline, own = every[0].measure(x, None)
            parts.append([own, *(each.measure(x, baseline)[1] for each in every[1:])])
        return parts, rows.values.reshape(-1)

    sample, stride, low, high = np.empty(0), 1, math.inf, -math.inf
    for parts, values in batch.mapper(measure, layer.blocks):
        for part in parts:
            for outputs, figures in zip(every, part, strict=True):
                outputs.add(*figures)
        low, high = min(low, float(values.min())), max(high, float(values.max()))
        sample = np.concatenate([sample, values[::stride]])
        while len(sample) > _KEPT_FOR_HISTOGRAM:  # by threes, so that it does not keep to the same units
            sample, stride = sample[::3], stride * 3
    for outputs in every[1:]:
        if outputs.max_gap < 1e-9 * abs(every[0].function(np.array([low, high]))).max():  # mostly rounding
            outputs.max_gap = (
                largest_gap(outputs.function, functions[0], (low, high)).size if low < high else 0.0
            )
    return every, sample
