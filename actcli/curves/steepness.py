"""A function's slope of greatest size, by branch and bound."""

import math
from typing import NamedTuple

import numpy as np

from actcli.curves.cells import stretches_of
from actcli.curves.doubts import Doubts
from actcli.curves.floats import LARGEST, inside
from actcli.curves.places import evaluate
from actcli.curves.shape import Shape

_SAME = 1e-14  # slopes that differ by less than this share are as steep as each other


class Steepest(NamedTuple):
    slope: float  # NaN if it is not determined
    places: list[float]  # none if it is only a limit, or holds on a whole stretch
    doubts: Doubts = Doubts()


def steepest_of(shape: Shape) -> Steepest:
    """It is at an inflection, or is a limit at a join or an end."""
    first, last = shape.ends(1)
    edges = [first, *(each for each in shape.slopes_at_joins if each not in (first, last)), last]
    pieces = shape.defined_between(edges)
    placed = [end for start, stop in pieces for end in ((start.x, start.right), (stop.x, stop.left))]
    if not pieces or math.isinf(_greatest(placed)):
        return _among(placed)
    curvature = shape.derivative(2, _where_it_may_be_steepest(shape, abs(_greatest(placed))))
    turns = [turn.place for turn in curvature.turns if turn.place not in shape.pieces.joins]
    placed += [(each.x, each.at) for each in shape.values(1, turns) if each.place in turns]
    found, doubts = _among(sorted(placed)), curvature.doubts
    size = abs(found.slope)

    def is_gentler(stretch: tuple[float, float]) -> bool:
        return shape.stays_within(1, stretch, -size, size)

    # A slope that has no limit somewhere does no harm if it is proved to stay small there.
    is_unsure = any(math.isnan(slope) and _may_reach(shape, x, size) for x, slope in placed)
    if is_unsure or not all(map(is_gentler, doubts.unknown)):
        return Steepest(math.nan, [])
    straight = evaluate(shape.tree(1), [inside(*piece) for piece in shape.level_pieces(curvature)])
    sampled = tuple(each for each in doubts.sampled if not is_gentler(each))
    return Steepest(found.slope, [] if found.slope in straight else found.places, Doubts(sampled))


def _greatest(placed: list[tuple[float, float]]) -> float:
    slopes = [slope for _, slope in placed if not math.isnan(slope)]
    return max(slopes, key=lambda slope: (abs(slope), slope), default=math.nan)


def _among(placed: list[tuple[float, float]]) -> Steepest:
    greatest = _greatest(placed)
    places = [x for x, slope in placed if math.isclose(slope, greatest, rel_tol=_SAME) and abs(x) < LARGEST]
    return Steepest(greatest, places)


def _where_it_may_be_steepest(shape: Shape, at_least: float) -> list[tuple[float, float]]:
    """Each such cell with its neighbours, so that an inflection on an edge lies inside."""
    cells = shape.slope_cells
    reached = np.maximum(cells.low, -cells.high)[~cells.is_undefined & (abs(cells.sign) == 1)]
    least = np.fmax(at_least, np.max(reached, initial=0)) * (1 - 2 * _SAME)
    may_be = np.pad(~cells.is_undefined & (np.maximum(-cells.low, cells.high) >= least), 1)
    chosen = cells.take(may_be[:-2] | may_be[1:-1] | may_be[2:])
    return [stretch for stretch, _ in stretches_of(chosen)] or [shape.span]


def _may_reach(shape: Shape, x: float, size: float) -> bool:
    cells = shape.slope_cells
    beside = cells.take(slice(max(np.searchsorted(cells.left, x) - 2, 0), np.searchsorted(cells.left, x) + 2))
    return not (beside.is_undefined | (np.maximum(-beside.low, beside.high) <= size)).all()
