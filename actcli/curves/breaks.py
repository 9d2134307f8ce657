"""Where a curve or one of its derivatives breaks: its jumps, corners and poles."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import sign_of
from actcli.core.formula.tree import Node
from actcli.curves.pieces import Place, at_float
from actcli.curves.places import exactly_at, limit_beside

_DISCONTINUITIES = ("a jump", "a corner", "a jump in its curvature")  # of the value, and of each derivative


class Join(NamedTuple):
    """The value at a join, and its two one-sided limits."""

    place: Place
    left: float
    at: float
    right: float

    @property
    def x(self) -> float:
        return self.place.x

    @property
    def is_break(self) -> bool:
        is_smooth = self.left == self.at == self.right and math.isfinite(self.at)
        return not is_smooth and not all(map(math.isnan, self[1:]))

    @property
    def is_jump(self) -> bool:
        return self.is_break and all(map(math.isfinite, self[1:]))

    @property
    def is_pole(self) -> bool:
        return math.isinf(self.left) or math.isinf(self.right)


def examine_joins(root: Node, places: Sequence[Place]) -> list[Join]:
    return [
        Join(place, limit_beside(root, place, -1), exactly_at(root, place)[0], limit_beside(root, place, 1))
        for place in places
    ]


def find_discontinuities(function: Activation, x: Array, order: int) -> dict[float, str]:
    """Those of x at which the derivative of this order does not exist, and what is there."""
    x = x[np.isfinite(x)].astype(np.float64) + 0.0
    expression = function.expression
    ties = {at for each in expression.switches() for at in x[sign_of(each, x) == 0].tolist()}
    places = [
        place for place in map(at_float, sorted(ties)) if math.isfinite(exactly_at(expression.root, place)[0])
    ]
    kinds: dict[float, str] = {}
    for lower in range(order + 1):
        for found in examine_joins(expression.differentiate(lower).root, places):
            if found.is_jump or abs(found.left - found.right) > 0:
                kinds.setdefault(found.x, _DISCONTINUITIES[lower])
    return kinds
