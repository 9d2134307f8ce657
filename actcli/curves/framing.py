"""The range of x that shows a function's own features, for a picture that is given none."""

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node
from actcli.curves.cells import FAR, Cells
from actcli.curves.floats import WHOLE_LINE
from actcli.curves.periods import period_of
from actcli.curves.places import evaluate
from actcli.curves.shape import shape_of
from actcli.rows import Span

USUAL: Span = (-5.0, 5.0)

_MARGIN = 0.25  # beyond the outermost features, as a share of their distance from 0
_PAST_THE_DOMAIN = 0.05
_SMALL = 0.05  # features that would fill less of the usual range than this get a range of their own
_BENT = 0.1  # a bend ends where the slope is within this share of its whole change from its limit
_TALL, _TOO_TALL = 10, 500  # beside the difference in height between the turns
_UNSEEN = 0.01  # of a picture's height


@np.errstate(all="ignore")
def frame_of(root: Node) -> Span:
    if expression_of(root).angles:
        return _frame_of_waves(root)
    shape = shape_of(root, WHOLE_LINE)
    cells = shape.slope_cells
    joins = np.array([place.x for place in shape.pieces.joins])
    features = np.r_[joins, turns := _turns(cells, joins)]
    bends, is_bent_further_out = _bends(cells)
    every = np.r_[features, bends][abs(np.r_[features, bends]) < FAR / 10]
    frame = _frame_of_their_own(root, every)
    if frame is None:
        rounded = [
            float(f"{x * (1 + _MARGIN):.2g}") for x in bends if is_bent_further_out and abs(x) < FAR / 10
        ]
        frame = _hull(np.r_[USUAL, features[abs(features) < FAR / 10] * (1 + _MARGIN), rounded])
    return _within_domain(_clear_of_steep_sides(root, frame, turns), cells)


def _hull(x: Array) -> Span:
    return float(x.min()), float(x.max())


def _frame_of_waves(root: Node) -> Span:
    """At least one period, and no more than can be told apart."""
    period, width = period_of(root), USUAL[1] - USUAL[0]
    if period is None or width * _SMALL <= period.length <= width:
        return USUAL
    return (-2 * period.length, 2 * period.length) if period.length < width else period.window


def _turns(cells: Cells, joins: Array) -> Array:
    """Roughly, and without those at joins or in a tail that has vanished."""
    signed = cells.take((abs(cells.sign_left) == 1) & (abs(cells.y_left) > 1e-100))
    at = np.flatnonzero(signed.sign_left[1:] != signed.sign_left[:-1])
    before, after = signed.left[at], signed.left[at + 1]
    turns: Array = (before / 2 + after / 2)[
        np.searchsorted(joins, before) == np.searchsorted(joins, after, "right")
    ]
    return turns


def _clear_of_steep_sides(root: Node, frame: Span, turns: Array) -> Span:
    """Cut off a side that grows so tall that the turns could not be seen, as for x²·e^−x."""
    if len(turns) < 2:
        return frame
    x, heights = np.linspace(*frame, 201), evaluate(root, turns)
    excess = abs(evaluate(root, x) - heights[0]) / np.ptp(heights)
    kept = x[~(excess > _TALL) | ((x >= turns[0]) & (x <= turns[-1]))]
    return _hull(kept) if (excess[[0, -1]] > _TOO_TALL).any() and len(kept) > 10 else frame


def _bends(cells: Cells) -> tuple[Array, bool]:
    """Where a bounded slope last nears each limit, and whether it changes mostly outside the usual range."""
    defined = cells.take(~cells.is_undefined & (abs(cells.left) < FAR))
    x, is_certain = defined.left, (abs(defined.sign_left) == 1) | (defined.log_size < -200)
    slopes = np.where(is_certain | (defined.sign_left == 0), defined.y_left, np.nan)
    known = slopes[~np.isnan(slopes)]
    tails = [each for side in (-1, 1) if (each := slopes[side * x > FAR**0.5]).size]
    change = np.ptp(known) if known.size else 0.0
    if not (1e-80 < change < 1e80 and all(np.ptp(each) < change * _UNSEEN for each in tails)):
        return np.empty(0), False
    bends = []
    for side, limit in ((-1, slopes[0]), (1, slopes[-1])):
        excess = abs(slopes - limit) - change * _BENT
        if (at := np.flatnonzero(excess > 0)).size:
            ends = [last := at[0 if side < 0 else -1], last + side]
            bends.append(np.interp(0, -excess[ends], x[ends]))
    usual = slopes[(x >= USUAL[0]) & (x <= USUAL[1]) & ~np.isnan(slopes)]
    return np.array(bends), not (usual.size and np.ptp(usual) > change / 2)


def _frame_of_their_own(root: Node, features: Array) -> Span | None:
    """For features that are tiny or lie elsewhere, if the usual range has only straight lines besides."""
    if not features.size:
        return None
    low, high = _hull(features)
    is_tiny, is_elsewhere = high - low < (USUAL[1] - USUAL[0]) * _SMALL, low > USUAL[1] or high < USUAL[0]
    if not (is_tiny or is_elsewhere) or high - low < max(abs(low), abs(high), 1e-270) * 1e-9:
        return None
    low, high = low - (high - low) / 2, high + (high - low) / 2
    x = np.linspace(*USUAL, 101)
    y, height = evaluate(root, x), np.ptp(evaluate(root, np.linspace(low, high, 21)))
    for side in (y[x < low], y[x > high]):
        if side.size and not abs(side - np.linspace(side[0], side[-1], len(side))).max() <= height * _UNSEEN:
            return None
    return low, high


def _within_domain(frame: Span, cells: Cells) -> Span:
    defined = cells.take(~cells.is_undefined)
    if not defined.left.size:
        return frame
    low, high = max(frame[0], float(defined.left[0])), min(frame[1], float(defined.right[-1]))
    margin = (high - low) * _PAST_THE_DOMAIN
    if margin <= max(abs(low), abs(high), 1e-270) * 1e-12:
        return frame
    return max(frame[0], low - margin), min(frame[1], high + margin)
