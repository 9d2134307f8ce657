"""Where a curve or one of its derivatives breaks: its jumps, corners and poles."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.curves.samples import joins_of, sample_points, sign_of, step_across, value_at

_DISCONTINUITIES = ("a jump", "a corner", "a jump in its curvature")  # of the value, and of each derivative


class Break(NamedTuple):
    """A join where the value and its two one-sided limits are not all the same."""

    x: float
    left: float
    at: float
    right: float

    @property
    def is_jump(self) -> bool:
        return all(map(math.isfinite, self[1:]))

    @property
    def is_pole(self) -> bool:
        return math.isinf(self.left) or math.isinf(self.right)


def _one_sided_limit(at: float, nearest: float, second: float, near: float, far: float) -> float:
    """A limit from the values at 1, 2, a thousand and a million small steps from a join."""
    if not math.isfinite(nearest):
        return nearest
    last, before = abs(nearest - near), abs(near - far)
    if last > 1e-6 * abs(nearest) and last >= 0.99 * before and abs(nearest) > abs(near) > abs(far):
        return math.copysign(math.inf, nearest)
    limit = nearest + (nearest - second)
    slack = 8 * (abs(nearest - second) + math.ulp(nearest))
    if last > before / 100:  # it closes in more slowly than a line, as a root does
        slack += 200 * last
    return at if abs(limit - at) <= slack else 0.0 if abs(limit) <= slack else limit


@cache
def find_breaks(function: Activation, order: int) -> list[Break]:
    return find_breaks_at(function, order, joins_of(function))


def find_breaks_at(function: Activation, order: int, joins: list[float]) -> list[Break]:
    if not joins:
        return []
    steps = np.array([0, -1, -2, -(2**10), -(2**20), 1, 2, 2**10, 2**20])
    with np.errstate(over="ignore"):
        points = np.array([x + step_across(x) * steps for x in joins])
    found = []
    for x, (at, *beside) in zip(joins, function.evaluate(points, order).tolist(), strict=True):
        at = at if order else value_at(function, x)
        left, right = _one_sided_limit(at, *beside[:4]), _one_sided_limit(at, *beside[4:])
        if not (left == at == right and math.isfinite(at)) and not all(map(math.isnan, (left, at, right))):
            found.append(Break(x, left, at, right))
    return found


def sample_curve(
    function: Activation, order: int, low: float, high: float
) -> tuple[Array, Array, list[Break]]:
    """Points to join with lines. A NaN stands at each break, and wherever the value overflows."""
    x = sample_points([function], low, high)
    inside = [each for each in find_breaks(function, order) if low <= each.x <= high]
    steps = np.geomspace(1e-7, 1e-3, 9) * (high - low)  # or a pole would end at a chance height
    beside = np.ravel([each.x + side * steps for each in inside if each.is_pole for side in (-1, 1)])
    x = np.union1d(x, beside[(beside > low) & (beside < high)])
    y = function.evaluate(x, order)
    y[~np.isfinite(y)] = np.nan
    for each in inside:
        y[abs(x - each.x) < step_across(each.x) * (2 if each.is_pole else 1)] = np.nan
    return x, y, inside


def find_discontinuities(function: Activation, x: Array, order: int) -> dict[float, str]:
    """Those of x at which the derivative of this order does not exist, and what is there."""
    x = x[np.isfinite(x)].astype(np.float64) + 0.0
    switches = function.expression.switches()
    places = {at for each in switches for at in x[sign_of(each)(x) == 0].tolist()}
    kinds: dict[float, str] = {}
    for lower in range(order + 1) if places else ():
        for found in find_breaks_at(function, lower, sorted(places)):
            if found.is_jump:
                kinds.setdefault(found.x, _DISCONTINUITIES[lower])
    return kinds
