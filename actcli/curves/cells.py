"""The one search: enclose a tree on cells of x, and split those that leave a question open.

The method is that of Tupper, Reliable Two-Dimensional Graphing Methods (2001), with a bound on the work.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.core.formula.enclosures import enclose, steps_of
from actcli.core.formula.expression import expression_of
from actcli.core.formula.interval_rules import CONTINUOUS, DEFINED, UNDEFINED, Enclosure, rounded_outward
from actcli.core.formula.tree import Node
from actcli.curves.floats import EVERY_SCALE, cut, steps_between
from actcli.curves.pieces import Pieces
from actcli.errors import LimitError
from actcli.rows import Span

_ROUND = 1000  # NumPy's calls in a round cost as much as so many cells, so a round makes at least that many
_FEWEST_PARTS, _MOST_PARTS = 4, 128
_FEWEST_ROUNDS = 6  # which a large tree gets whatever they cost
_WORK = 1_000_000  # cells times steps of the tree, which takes about a tenth of a second
_MOST_SPLIT = 256  # cells in one round
# Waves get more work and more splits, in proportion to their number; but on an endless stretch none will do.
_WAVES_FOR_DOUBLE, _MOST_FOR_WAVES, _FOR_ENDLESS_WAVES = 32, 16, 0.25
FAR = 1e300  # no --range goes further


class Cells(NamedTuple):
    """What is proved on each cell from `left` to `right`."""

    left: Array
    right: Array
    low: Array
    high: Array
    log_size: Array  # at most
    regularity: Array
    sign: Array  # −1, 0 or 1, or NaN if it is not proved
    direction: Array  # 1 if it never falls, −1 if it never rises, 0 if both, and else NaN
    y_left: Array  # roughly
    y_right: Array
    sign_left: Array
    sign_right: Array

    @property
    def is_undefined(self) -> Array:
        undefined: Array = self.regularity == UNDEFINED
        return undefined

    @property
    def is_monotone(self) -> Array:
        monotone: Array = ~np.isnan(self.direction)
        return monotone

    @property
    def overshoot(self) -> Array:
        """How far the values may go beyond those at its ends."""
        lower, higher = np.minimum(self.y_left, self.y_right), np.maximum(self.y_left, self.y_right)
        return np.where(
            self.is_monotone | self.is_undefined, 0, np.maximum(self.high - higher, lower - self.low)
        )

    @property
    def is_narrowest(self) -> Array:
        """Whether its ends are neighbouring floats."""
        narrowest: Array = steps_between(self.left, self.right) <= 1
        return narrowest

    def take(self, chosen: Array | slice) -> "Cells":
        return Cells(*(each[chosen] for each in self))


Question = Callable[[Cells], Array]  # which cells need no more splitting


def slope_of(root: Node) -> Node | None:
    """None for a tree so large that its slope is past the limit."""
    try:
        return expression_of(root).differentiate(1).root
    except LimitError:
        return None


@np.errstate(all="ignore")
def subdivide(
    root: Node,
    stretches: Sequence[Span],
    question: Question,
    pieces: Pieces,
    edges: Array = EVERY_SCALE,
    is_brief: bool = False,
) -> Cells:
    """Cells that cover some sorted stretches, in order. They start cut at `edges` and around each join.

    A cell stays open if it is the narrowest there is, if rounding errors leave the question open even at its
    ends, or if the work runs out. Cells at ordinary scales come before those far from 1.
    """
    roots = [root, *filter(None, [slope_of(root)])]
    left, right = _first_cells(stretches, np.append(edges, pieces.edges))
    effort, size = 1.0 if is_brief else _effort(root, stretches), len(steps_of(roots))
    done, work_left = list[Cells](), 0 if is_brief else _WORK * max(effort, 1)
    while True:
        cells, at_left, at_right = _examine(roots, left, right, pieces)
        is_open = ~question(cells) & ~cells.is_narrowest
        is_hopeful = _is_hopeful(cells, question(at_left), question(at_right), is_first=not done)
        work_left -= (len(left) + _ROUND) * size
        most = int(_MOST_SPLIT * effort) if work_left > 0 or len(done) < _FEWEST_ROUNDS else 0
        chosen = np.flatnonzero(is_open & (is_hopeful | _stands_out(cells)))
        chosen = np.sort(chosen[np.argsort(remoteness(left[chosen]), kind="stable")[:most]])
        done.append(cells.take(np.delete(np.arange(len(left)), chosen)))
        if not chosen.size:
            every = Cells(*map(np.concatenate, zip(*done, strict=True)))
            return every.take(np.argsort(every.left))
        parts = cut(left[chosen], right[chosen], min(max(_ROUND // len(chosen), _FEWEST_PARTS), _MOST_PARTS))
        has_width = parts[:, :-1] < parts[:, 1:]
        left, right = parts[:, :-1][has_width], parts[:, 1:][has_width]


@np.errstate(all="ignore")
def remoteness(x: Array) -> Array:
    distance: Array = abs(np.log(abs(x)))
    return distance


def _first_cells(stretches: Sequence[Span], edges: Array) -> tuple[Array, Array]:
    starts, stops = np.array(stretches).T
    x = np.unique(np.concatenate([starts, stops, edges])) + 0.0
    stretch = np.searchsorted(starts, x[:-1], side="right") - 1
    is_inside = (stretch >= 0) & (x[1:] <= stops[stretch])
    return x[:-1][is_inside], x[1:][is_inside]


@np.errstate(all="ignore")
def count_waves(root: Node, stretches: Sequence[Span]) -> Array:
    """The most turns that any sine or cosine may go through on each."""
    angles, waves = expression_of(root).angles, np.zeros(len(stretches))
    for angle in enclose(angles, *np.array(stretches).T) if angles and stretches else ():
        waves = np.maximum(waves, (angle.high - angle.low) / (2 * np.pi))
    return waves


def _effort(root: Node, stretches: Sequence[Span]) -> float:
    waves = float(count_waves(root, stretches).sum())
    if waves > _WAVES_FOR_DOUBLE and np.abs(stretches).max() > FAR:
        return _FOR_ENDLESS_WAVES
    return min(1 + waves / _WAVES_FOR_DOUBLE, _MOST_FOR_WAVES)


def _is_hopeful(cells: Cells, settles_left: Array, settles_right: Array, is_first: bool) -> Array:
    """Whether the question is settled at an end. The edge of a hopeless stretch need not be exact."""
    is_hopeless, touch = ~settles_left & ~settles_right, (cells.left[1:] == cells.right[:-1]) & (not is_first)
    is_edge = np.r_[False, is_hopeless[:-1] & touch] | np.r_[is_hopeless[1:] & touch, False]
    hopeful: Array = ~is_hopeless & ~is_edge
    return hopeful


def _stands_out(cells: Cells) -> Array:
    """A narrow peak makes an enclosure far wider than most around it, also where rounding hides all else."""
    spread = cells.high - cells.low
    around = np.lib.stride_tricks.sliding_window_view(np.pad(spread, 3, mode="reflect"), 7)
    is_wider: Array = (spread > 4 * np.sort(around)[:, 3] + 2.0**-900) & (abs(cells.left) < FAR)
    return is_wider


def _examine(roots: Sequence[Node], left: Array, right: Array, pieces: Pieces) -> tuple[Cells, Cells, Cells]:
    """The cells, and their left and right ends as cells of no width."""
    points, count = np.union1d(left, right), len(left)
    low, high = np.concatenate([left, points]), np.concatenate([right, points])
    value, *slopes = enclose(roots, low, high, pieces.sides(low, high))
    at_left, at_right = (count + np.searchsorted(points, ends) for ends in (low, high))
    direction, (least, greatest) = np.full(len(low), np.nan), value[:2]
    for slope in slopes:
        is_smooth = (value.regularity == CONTINUOUS) & (slope.regularity >= DEFINED)
        is_monotone = is_smooth & ((slope.low >= 0) | (slope.high <= 0))
        direction = np.where(is_monotone, np.sign(slope.low + slope.high), np.nan)
        by_slope = _mean_value_form(value, slope, high - low, at_left, at_right)
        least = np.where(is_smooth, np.fmax(least, by_slope[0]), least)
        greatest = np.where(is_smooth, np.fmin(greatest, by_slope[1]), greatest)
    sign = np.where(least > 0, 1.0, np.where(greatest < 0, -1.0, value.sign))
    sign, y = np.where(value.regularity >= DEFINED, sign, np.nan), value.low / 2 + value.high / 2
    proved = least, greatest, value.log_sizes[1], value.regularity, sign, direction
    every = Cells(low, high, *proved, y[at_left], y[at_right], sign[at_left], sign[at_right])
    return every.take(slice(count)), every.take(at_left[:count]), every.take(at_right[:count])


def _mean_value_form(
    value: Enclosure, slope: Enclosure, width: Array, at_left: Array, at_right: Array
) -> tuple[Array, Array]:
    """Within half a cell of each end, the function moves by at most its slope times that distance."""
    fall, rise = (np.maximum(each, 0) * (width * (0.5 + 2.0**-50)) for each in (-slope.low, slope.high))
    least = np.minimum(value.low[at_left] - fall, value.low[at_right] - rise)
    greatest = np.maximum(value.high[at_left] + rise, value.high[at_right] + fall)
    return rounded_outward(least, greatest)


def stretches_of(cells: Cells) -> list[tuple[Span, slice]]:
    """Each run of cells that touch, with its place among them."""
    starts = np.flatnonzero(np.append(True, cells.left[1:] != cells.right[:-1])[: len(cells.left)]).tolist()
    places = map(slice, starts, [*starts[1:], len(cells.left)])
    return [((float(cells.left[at.start]), float(cells.right[at.stop - 1])), at) for at in places]
