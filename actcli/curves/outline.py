"""The points that draw a curve: an even grid, and the highest and lowest point within each of its steps."""

from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.core.formula.enclosures import enclose
from actcli.core.formula.expression import expression_of
from actcli.core.formula.interval_rules import DEFINED
from actcli.core.formula.tree import Node
from actcli.curves.breaks import Join, examine_joins
from actcli.curves.cells import Cells, subdivide
from actcli.curves.floats import EVERY_SCALE, WHOLE_LINE, within
from actcli.curves.pieces import Pieces
from actcli.curves.places import evaluate
from actcli.curves.zeros import pieces_within
from actcli.rows import Span

_STEPS = 1000
_PIXEL = 1 / 4000  # of a picture's height, which is less than a pixel in print too
_MOST_JOINS = 100  # that are examined. The line is simply broken at any others.
_NEAR_A_POLE = np.geomspace(1e-7, 1e-3, 9)  # of the span; or a pole would end at a chance height


class Outline(NamedTuple):
    """Points to join with lines. A NaN stands at each break, and wherever the value overflows."""

    x: Array
    y: Array
    breaks: list[Join]


@np.errstate(all="ignore")
def outline_of(
    function: Node,
    order: int,
    span: Span,
    y_span: Span | None = None,
    log_y: bool = False,
    steps: int = _STEPS,
) -> Outline:
    """That of a lowered tree's derivative of some order."""
    root, has_waves = expression_of(function).differentiate(order).root, expression_of(function).angles
    pieces = pieces_within(function, span if has_waves else WHOLE_LINE)
    joins = sorted(
        (place for place in pieces.joins if span[0] <= place.x <= span[1]), key=lambda place: abs(place.x)
    )
    breaks = [each for each in examine_joins(root, joins[:_MOST_JOINS]) if each.is_break]
    gaps = [each.x for each in breaks] + [place.x for place in joins[_MOST_JOINS:]]
    poles = [(each.x, _NEAR_A_POLE * (span[1] - span[0])) for each in breaks if each.is_pole]
    # On a log scale, a height of 1e-324 just beside a corner would stretch the axis.
    at_joins = np.array([each.x for each in joins]) if log_y else pieces.edges
    near_poles = [at + side * distances for at, distances in poles for side in (-1, 1)]
    grid = np.linspace(*span, steps + 1)
    x = within(np.concatenate([grid, at_joins, *near_poles]), span)
    y = np.zeros(len(x)) if _is_nothing(root, x) else evaluate(root, x)
    peaks = _peaks(root, x, _usual_heights(y[np.isin(x, grid)], y_span), pieces, log_y)
    x, y = np.r_[x, peaks], np.r_[y, evaluate(root, peaks)]
    for at, distances in poles:
        y[abs(x - at) < distances[0] / 2] = np.nan
    y[np.isin(x, gaps) | ~np.isfinite(y)] = np.nan
    return Outline(x[in_order := np.argsort(x)], y[in_order], breaks)


def _is_nothing(root: Node, x: Array) -> bool:
    """Each value of an identity would need Arb. If no enclosure shows a sign, a few of them will do."""
    for points in (x[::16], x):
        (found,) = enclose([root], points, points)
        if (abs(found.sign) == 1).any() or (found.regularity < DEFINED).any():
            return False
    return not evaluate(root, x[::16]).any()


def _usual_heights(y: Array, y_span: Span | None) -> Span:
    """No picture of these values is less tall, even one that leaves out the poles."""
    y = np.sort(y[np.isfinite(y)])
    return y_span or ((float(y[len(y) // 20]), float(y[-1 - len(y) // 20])) if y.size else (0.0, 0.0))


def _peaks(root: Node, x: Array, usual: Span, pieces: Pieces, log_y: bool) -> Array:
    def is_drawn(cells: Cells) -> Array:
        height = (
            abs(cells.y_left)
            if log_y
            else np.maximum(cells.y_left, usual[1]) - np.minimum(cells.y_left, usual[0])
        )
        drawn: Array = cells.overshoot <= np.nan_to_num(height, posinf=0) * _PIXEL
        return drawn

    cells = subdivide(root, [(x[0], x[-1])], is_drawn, pieces, np.append(x, EVERY_SCALE))
    step, y = (
        np.searchsorted(x, cells.left, side="right") - 1,
        np.where(np.isfinite(cells.y_left), cells.y_left, np.nan),
    )
    starts = np.searchsorted(cells.left, x[:-1])
    ends = y[starts], cells.y_right[np.append(starts[1:], len(y)) - 1]
    peaks = []
    for side, extreme in ((1, np.fmax), (-1, np.fmin)):
        is_peak = (y == extreme.reduceat(y, starts)[step]) & (side * y > side * extreme(*ends)[step])
        if log_y and side < 0:  # a dip to 0 has no bottom there
            is_peak &= np.minimum.reduceat(cells.low, starts)[step] > 0
        peaks.append(cells.left[is_peak][np.unique(step[is_peak], return_index=True)[1]])
    return np.concatenate(peaks)
