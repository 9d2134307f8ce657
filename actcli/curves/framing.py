"""The range of x that shows a function's own features, for a picture that is given none."""

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node
from actcli.curves.cells import FAR, Cells, subdivide
from actcli.curves.floats import WHOLE_LINE
from actcli.curves.outline import overshoot
from actcli.curves.periods import period_of
from actcli.curves.places import evaluate, floats_around
from actcli.curves.zeros import joins_of
from actcli.rows import Span

USUAL: Span = (-5.0, 5.0)

_MARGIN = 0.25  # beyond the outermost features, as a share of their spread or of their distance from 0
_PAST_THE_DOMAIN = 0.05
_SMALL = 0.05  # features that would fill less of the usual range than this get a range of their own
_BENT = 0.1  # a bend ends where the slope is within this share of its whole change from its limit
_UNSEEN = 0.01  # of a picture's height


@np.errstate(all="ignore")
def frame_of(root: Node) -> Span:
    if expression_of(root).angles:
        return _frame_of_waves(root)
    joins = joins_of(root, WHOLE_LINE).places
    cells = _slope_cells(root, floats_around(joins))
    features = np.r_[[place.x for place in joins], _turns(cells)]
    bends, is_bent_further_out = _bends(cells)
    every = np.r_[features, bends][abs(np.r_[features, bends]) < FAR / 10]
    frame = _frame_of_their_own(root, every)
    if frame is None:
        features = every if is_bent_further_out else features[abs(features) < FAR / 10]
        frame = _hull(np.r_[USUAL, features * (1 + _MARGIN)])
    return _within_domain(frame, cells)


def _hull(x: Array) -> Span:
    return float(x.min()), float(x.max())


def _frame_of_waves(root: Node) -> Span:
    """At least one period, and no more than can be told apart."""
    period, width = period_of(root), USUAL[1] - USUAL[0]
    if period is None or width * _SMALL <= period.length <= width:
        return USUAL
    return (-2 * period.length, 2 * period.length) if period.length < width else period.window


def _slope_cells(root: Node, joins: list[float]) -> Cells:
    """Cells on which the slope keeps close to its values at their ends."""
    usual = 0.0

    def is_close(cells: Cells) -> Array:
        nonlocal usual
        sizes = np.where(abs(cells.sign_left) == 1, np.nan_to_num(abs(cells.y_left), posinf=0), 0)
        usual = usual or float(np.max(sizes[(abs(cells.left) > 0.5) & (abs(cells.left) < 2)], initial=0))
        close: Array = overshoot(cells) <= np.maximum(sizes, usual) * _BENT
        return close

    return subdivide(expression_of(root).differentiate(1).root, [WHOLE_LINE], is_close, joins)


def _turns(cells: Cells) -> Array:
    """Roughly, and without those in a tail that has vanished."""
    signed = cells.take((abs(cells.sign_left) == 1) & (abs(cells.y_left) > 1e-100))
    at = np.flatnonzero(signed.sign_left[1:] != signed.sign_left[:-1])
    turns: Array = signed.left[at] / 2 + signed.left[at + 1] / 2
    return turns


def _bends(cells: Cells) -> tuple[Array, bool]:
    """Where the slope last nears each limit, and whether it changes mostly outside the usual range."""
    x, slopes = cells.left, np.where(cells.high - cells.low < np.inf, cells.y_left, np.nan)
    slopes = np.where((abs(cells.sign_left) == 1) | (cells.log_size < -200), slopes, np.nan)
    change, is_usual = np.fmax.reduce(slopes) - np.fmin.reduce(slopes), (x >= USUAL[0]) & (x <= USUAL[1])
    usual_change = np.fmax.reduce(slopes[is_usual]) - np.fmin.reduce(slopes[is_usual])
    bends = [np.empty(0)]
    for side in (-1, 1):
        far = slopes[(side * x > FAR**0.5) & (side * x < FAR)]
        if np.ptp(far) < change * _UNSEEN and (is_bent := abs(slopes - far[0]) > change * _BENT).any():
            bends.append(cells.right[is_bent][-1:] if side > 0 else x[is_bent][:1])
    return np.concatenate(bends), not usual_change > change / 2


def _frame_of_their_own(root: Node, features: Array) -> Span | None:
    """For features that are tiny or lie elsewhere, if the usual range has only straight lines besides."""
    if not features.size:
        return None
    low, high = _hull(features)
    is_tiny, is_elsewhere = high - low < (USUAL[1] - USUAL[0]) * _SMALL, low > USUAL[1] or high < USUAL[0]
    if not (is_tiny or is_elsewhere) or high - low < max(abs(low), abs(high), 1e-270) * 1e-9:
        return None
    low, high = low - (high - low) * _MARGIN, high + (high - low) * _MARGIN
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
