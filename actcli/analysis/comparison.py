"""How two functions differ, and what each costs."""

import time
from typing import NamedTuple

import numpy as np

from actcli.analysis.curves import sample_points
from actcli.core.activation import Activation
from actcli.core.arithmetic.precision import BLOCK, PLAIN
from actcli.core.arithmetic.wide import Array


class Gap(NamedTuple):
    size: float
    x: float
    mirrored: bool  # the same gap stands at −x


def difference(function: Activation, baseline: Activation, x: Array) -> Array:
    with np.errstate(all="ignore"):
        y, base = function(x), baseline(x)
        return np.where(y == base, 0.0, y - base)


def largest_gap(function: Activation, baseline: Activation, low: float, high: float) -> Gap:
    """The greatest |f − g| on a range: sampled, then refined around the best point."""
    x = sample_points([function, baseline], low, high)
    best = Gap(-1.0, 0.0, False)
    for _ in range(9):
        gaps = abs(difference(function, baseline, x))
        at = len(x) - 1 - int(np.nanargmax(gaps[::-1]))
        best = max(best, Gap(float(gaps[at]), float(x[at]), False))
        x = np.linspace(x[max(at - 1, 0)], x[min(at + 1, len(x) - 1)], 33)
    place = best.x if abs(best.x) > 1e-100 else 0.0
    opposite = abs(float(difference(function, baseline, np.array(-place))))
    mirrored = place != 0 and low <= -place <= high and abs(opposite - best.size) <= 1e-9 * best.size
    return Gap(best.size, abs(place) if mirrored else place, mirrored)


def nanoseconds_per_value(function: Activation) -> float:
    """The best of several runs of the formula in plain float64, as a network would run it."""
    x = np.random.default_rng(0).normal(size=BLOCK)
    timings = []
    with np.errstate(all="ignore"):
        for _ in range(60):
            start = time.perf_counter_ns()
            function.unrounded(x, 0, PLAIN)
            timings.append(time.perf_counter_ns() - start)
    return min(timings) / BLOCK
