"""The value or slope of greatest size, by branch and bound."""

import math
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.curves.cells import Cells, stretches_of, subdivide
from actcli.curves.floats import LARGEST, inside
from actcli.curves.peaks import find_peaks
from actcli.curves.places import evaluate, values_at_turns
from actcli.curves.shape import Shape
from actcli.rows import Span

_SAME = 1e-14  # sizes that differ by less than this share are as great as each other
_ROUGHLY = 0.01  # cells are split until they bound the greatest size to this share

Placed = list[tuple[float, float]]  # values, each after its x


class Greatest(NamedTuple):
    value: float  # NaN if it is not determined
    reached: Placed  # in order, with either sign; none if it is only a limit at ±∞
    is_on_a_stretch: bool = False
    sampled: tuple[Span, ...] = ()  # where only samples say that there is no greater one


def greatest_value(shape: Shape) -> Greatest:
    peaks = find_peaks(shape)
    at_peaks = list(zip(peaks.x, evaluate(shape.root, peaks.x).tolist(), strict=True))
    if not peaks.rest:
        return _among([*_at_ends_and_joins(shape, 0), *at_peaks])
    reached = max([abs(y) for _, y in at_peaks], default=0.0)

    def is_bounded(cells: Cells) -> Array:
        nonlocal reached
        reached = max(reached, _reached(cells))
        bounded: Array = (_sizes(cells) < reached) | (cells.overshoot <= reached * _ROUGHLY)
        return bounded

    return _greatest(shape, 0, subdivide(shape.root, peaks.rest, is_bounded, shape.pieces), at_peaks)


def greatest_slope(shape: Shape) -> Greatest:
    return _greatest(shape, 1, shape.slope_cells, [])


def _sizes(cells: Cells) -> Array:
    return np.where(cells.is_undefined, 0, np.maximum(-cells.low, cells.high))


def _reached(cells: Cells) -> float:
    """A size that is proved to be reached."""
    return float(np.max(np.maximum(cells.low, -cells.high)[abs(cells.sign) == 1], initial=0))


def _at_ends_and_joins(shape: Shape, order: int) -> Placed:
    """The values there, and the limits beside them."""
    (first, last), joins = (
        (shape.slopes_at_ends, shape.slopes_at_joins) if order else (shape.ends, shape.joins)
    )
    pieces = shape.defined_between([first, *(each for each in joins if each not in (first, last)), last])
    placed = [end for start, stop in pieces for end in ((start.x, start.right), (stop.x, stop.left))]
    return placed + [(each.x, each.at) for each in joins if not order and math.isfinite(each.at)]


def _greatest(shape: Shape, order: int, cells: Cells, elsewhere: Placed) -> Greatest:
    """It is where the next derivative changes sign, or at a join or an end, or is a limit beside one.

    `elsewhere` has the greatest values of any stretches that the cells leave out.
    """
    placed = _at_ends_and_joins(shape, order) + elsewhere
    found = _among(placed)
    if not placed or math.isinf(found.value):
        return found
    every = [stretch for stretch, _ in stretches_of(cells)]
    change = shape.derivative(order + 1, _where_it_may_reach(cells, abs(found.value)) or every)
    turns = [turn.place for turn in change.turns if turn.place not in shape.pieces.joins]
    at_turns = zip((place.x for place in turns), values_at_turns(shape.tree(order), turns), strict=True)
    found = _among([*placed, *at_turns])
    size = abs(found.value)
    # To have no limit somewhere does no harm if it is proved to stay small there.
    lacks_a_limit = any(math.isnan(y) and not (_sizes(_beside(cells, x)) <= size).all() for x, y in placed)
    if lacks_a_limit or shape.may_leave(order, change.doubts.unknown, -size, size):
        return Greatest(math.nan, [])
    level = evaluate(shape.tree(order), [inside(*piece) for piece in shape.level_pieces(change)])
    sampled = tuple(shape.may_leave(order, change.doubts.sampled, -size, size))
    return found._replace(is_on_a_stretch=found.value in level, sampled=sampled)


def _among(placed: Placed) -> Greatest:
    greatest = max((y for _, y in placed if not math.isnan(y)), key=lambda y: (abs(y), y), default=math.nan)
    found = sorted(
        (x, y) for x, y in placed if math.isclose(abs(y), abs(greatest), rel_tol=_SAME) and abs(x) < LARGEST
    )
    return Greatest(greatest, found)


def _where_it_may_reach(cells: Cells, size: float) -> list[Span]:
    """Each such cell with its neighbours, so that a turn on an edge lies inside."""
    may_reach = np.pad(
        ~cells.is_undefined & (_sizes(cells) >= np.fmax(size, _reached(cells)) * (1 - 2 * _SAME)), 1
    )
    return [
        stretch for stretch, _ in stretches_of(cells.take(may_reach[:-2] | may_reach[1:-1] | may_reach[2:]))
    ]


def _beside(cells: Cells, x: float) -> Cells:
    at = int(np.searchsorted(cells.left, x))
    return cells.take(slice(max(at - 2, 0), at + 2))
