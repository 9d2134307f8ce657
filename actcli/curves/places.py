"""A tree's values at places that may lie between floats, and its limits beside them."""

import math
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from actcli.core.arithmetic.goals import TRUE_SIGN, UNKNOWN_SIGN, rounded_to
from actcli.core.arithmetic.number_formats import FLOAT64
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import FACTOR, settle, sign_of
from actcli.core.formula.enclosures import enclose
from actcli.core.formula.interval_rules import CONTINUOUS, UNDEFINED
from actcli.core.formula.tree import TWO, Node, X, fold, node, rebuild, substitute
from actcli.curves.cells import slope_of
from actcli.curves.pieces import Place
from actcli.errors import UnsettledWarning

if TYPE_CHECKING:
    from actcli.core.formula.balls import Finite

_STEADY = 2.0**-54  # a tree that moves by less than this share of its size between two floats needs no Arb


def crossings_of(root: Node, below: Array, above: Array, signs_below: Array) -> list[Place]:
    """Where a tree changes sign between neighbouring floats. Its sign half way says which is nearer."""
    if not below.size:
        return []
    half_way = substitute(root, {}, node("add", X, node("div", FACTOR, TWO)))
    nearest = np.where(settle(half_way, [below, above - below], TRUE_SIGN)[0] == signs_below, above, below)
    return [Place(x, low, high, root) for x, low, high in np.c_[nearest + 0.0, below, above].tolist()]


def evaluate(root: Node, x: Array | Sequence[float]) -> Array:
    return settle(root, [np.asarray(x, np.float64)], rounded_to(FLOAT64))[0] + 0.0


@lru_cache(8192)
def located(place: Place) -> "Finite | None":
    """None if its tree turns out to have no zero there."""
    from actcli.core.formula import balls, points

    if place.zero_of is None:
        return balls.of_float(place.x)
    return points.locate_zero(place.zero_of, place.below, place.above)


@lru_cache(8192)
def exactly_at(root: Node, place: Place) -> tuple[float, float]:
    """The value and its true sign. At a float too it may rest on a 0 that no precision proves, as sin π."""
    if not place.zero_of:
        with warnings.catch_warnings(action="ignore", category=UnsettledWarning):
            y = float(evaluate(root, [place.x])[0])
        sign = float(np.sign(y) if abs(y) > 0 else settle(root, [np.array([place.x])], TRUE_SIGN)[0][0])
        if sign != UNKNOWN_SIGN:
            return y, sign
    from actcli.core.formula import balls, points

    return points.value_at(root, located(place) or balls.of_float(place.x))


def values_at_turns(root: Node, places: Sequence[Place]) -> list[float]:
    """At a turn a tree is level, so the nearest float nearly always gives its value."""
    if not places:
        return []
    x, below, above = np.array([place[:3] for place in places]).T
    y, is_steady = evaluate(root, x), np.zeros(len(x), bool)
    if slope := slope_of(root):
        value, rise = enclose([root, slope], below, above)
        with np.errstate(all="ignore"):
            is_steady = (value.regularity == CONTINUOUS) & (
                rise.sizes[1] * (above - below) < abs(y) * _STEADY
            )
    return [
        value if steady or not place.zero_of else exactly_at(root, place)[0]
        for place, value, steady in zip(places, y.tolist(), is_steady.tolist(), strict=True)
    ]


@lru_cache(8192)
def limit_beside(root: Node, place: Place, side: int) -> float:
    """NaN where the tree is undefined on that side, or has no limit that can be found."""
    beside = place.floats_beside[side > 0]
    piece, ends = piece_at(root, beside), np.array([min(place.below, beside), max(place.above, beside)])
    # Most joins are between pieces that each go on smoothly, which needs no series.
    if enclose([piece], ends[:1], ends[1:])[0].regularity in (CONTINUOUS, UNDEFINED):
        return exactly_at(piece, place)[0]
    from actcli.core.formula import points

    return points.limit_beside(root, point, side) if (point := located(place)) else math.nan


def piece_at(root: Node, x: float) -> Node:
    """The tree with each branch replaced by the piece that it takes at x."""

    def choose(each: Node, args: Sequence[Node]) -> Node:
        if each.op == "two_sided":
            return args[0]
        if each.op == "branch" and not math.isnan(side := _side_at(*args[:2], x)):
            return args[3 + int(side)]
        return rebuild(each, args)

    return fold(root, choose)


@lru_cache(1024)
def _side_at(left: Node, right: Node, x: float) -> float:
    return float(sign_of(node("sub", left, right), np.array([x]))[0])
