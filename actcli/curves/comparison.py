"""How two functions differ, and what each costs."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.precision import BLOCK
from actcli.core.arithmetic.wide import Array
from actcli.curves.breaks import find_breaks
from actcli.curves.samples import joins_of, sample_points


class Gap(NamedTuple):
    size: float
    x: float
    mirrored: bool = False  # the same gap stands at −x


@np.errstate(all="ignore")
def difference(function: Activation, baseline: Activation, x: Array) -> Callable[[Array], Array]:
    """f − g as a function: by plain subtraction, or as one formula if that would cancel at these x."""

    def subtract(x: Array) -> Array:
        gap: Array = function(x) - baseline(x)
        return gap

    y, base = function(x), baseline(x)
    if np.isfinite(y - base).all() and abs(y - base).max() > 1e-5 * abs(base).max():
        return subtract
    from actcli.core.formula.tree import node

    return Activation(name="gap", definition=node("sub", function.expression.root, baseline.expression.root))


def largest_gap(function: Activation, baseline: Activation, low: float, high: float) -> Gap:
    """The greatest |f − g| on a range: sampled, then refined around the best point."""
    x = sample_points([function, baseline], low, high)
    gap_at = difference(function, baseline, x)

    def sizes(x: Array) -> Array:
        with np.errstate(all="ignore"):
            size = abs(gap_at(x))
        return np.where(np.isnan(size), -1.0, size)

    best = Gap(-1.0, 0.0)
    for _ in range(7):
        gaps = sizes(x)
        at = len(x) - 1 - int(gaps[::-1].argmax())
        best = max(best, Gap(float(gaps[at]), float(x[at])))
        if best.size <= 0:
            return Gap(0.0 if best.size == 0 else math.nan, 0.0)
        x = np.linspace(x[max(at - 1, 0)], x[min(at + 1, len(x) - 1)], 33)
    # A flat top is as high at a round place as beside it, where only rounding would put it.
    places = [x for x in (0.0, *joins_of(function), *joins_of(baseline), high, low) if low <= x <= high]
    is_as_high = sizes(np.array(places)) >= best.size * (1 - 1e-11)
    if is_as_high.any():
        place = places[is_as_high.argmax()]
        best = Gap(float(sizes(np.array([place]))[0]), place)
    place = best.x if abs(best.x) > 1e-100 else 0.0
    poles = [each.x for one in (function, baseline) for each in find_breaks(one, 0) if each.is_pole]
    if any(math.isclose(place, pole, abs_tol=1e-100) for pole in poles):
        return Gap(math.inf, place)
    opposite = float(sizes(np.array([-place]))[0])
    mirrored = place != 0 and low <= -place <= high and abs(opposite - best.size) <= 1e-9 * best.size
    return Gap(best.size, abs(place) if mirrored else place, mirrored)


@np.errstate(all="ignore")
def nanoseconds_per_value(function: Activation) -> float:
    """The best of several runs in plain float64, as a network would run it."""
    x = np.random.default_rng(0).normal(size=BLOCK)
    timings = []
    for _ in range(60):
        start = time.perf_counter_ns()
        function.estimate(x, 0)
        timings.append(time.perf_counter_ns() - start)
    return min(timings) / BLOCK
