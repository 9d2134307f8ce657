"""The peaks of a tree whose terms nearly cancel, as those of a function and its approximation do.

Enclosures of such a tree are far wider than its values, so Taylor models take their place.
"""

import heapq
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.formula.enclosures import enclose
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node
from actcli.curves.cells import FAR, slope_of
from actcli.curves.doubts import united
from actcli.curves.floats import inside
from actcli.curves.places import evaluate, piece_at
from actcli.curves.shape import Shape
from actcli.rows import Span

_TRIAL_CELLS = 256
_TOO_WIDE = 128  # times the greatest slope. Enclosures as wide as this would need too many splits.
_TOLERANCE = 2.0**-40  # of the greatest size: what a model may leave out
_NARROWEST = 2.0**-24  # of the span. A cell that still has no model is beside a singularity.
_MOST_STEPS = 60_000  # models times steps of the tree, which takes about half a second
_MOST_PARTS = 4


class Peaks(NamedTuple):
    x: list[float]  # where the modelled cells come closest to the greatest size
    rest: list[Span]  # the stretches that have no model


class _Cell(NamedTuple):
    distance: float  # from 0, which sets the order of the work
    low: float
    high: float
    piece: int


class _Peak(NamedTuple):
    size: float
    x: float
    cell: _Cell


def find_peaks(shape: Shape) -> Peaks:
    """Where the terms do not cancel, all is left to enclosures."""
    low, high = shape.span
    if not _nearly_cancels(shape):
        return Peaks([], [shape.span])
    samples = evaluate(shape.root, [inside(*each) for each in pairwise(np.linspace(low, high, 4).tolist())])
    return _by_models(shape, float(np.max(abs(samples), where=np.isfinite(samples), initial=0)))


@np.errstate(all="ignore")
def _nearly_cancels(shape: Shape) -> bool:
    slope = slope_of(shape.root)
    if slope is None or max(map(abs, shape.span)) > FAR or any(shape.pieces.doubts):
        return False
    if any(math.isnan(each.at) and math.isfinite(np.fmin(each.left, each.right)) for each in shape.joins):
        return True  # as they do beside a hole
    x = np.linspace(*shape.span, _TRIAL_CELLS + 1)
    middles = x[:-1] / 2 + x[1:] / 2
    low, high = np.r_[x[:-1], middles], np.r_[x[1:], middles]
    (found,) = enclose([slope], low, high, shape.pieces.sides(low, high))
    widths, slopes = (found.high - found.low)[:_TRIAL_CELLS], found.sizes[0][_TRIAL_CELLS:]
    return bool(np.mean(widths >= _TOO_WIDE * slopes.max()) > 1 / 8)


def _by_models(shape: Shape, size: float) -> Peaks:
    from actcli.core.formula.taylor import TERMS, taylor_model  # loads Arb

    joins = {place.x for place in shape.pieces.joins}
    edges = sorted({*shape.span, *joins})
    insides = [inside(*each) for each in pairwise(edges)]
    trees, is_defined = [piece_at(shape.root, x) for x in insides], ~np.isnan(evaluate(shape.root, insides))
    pending = sorted(_cell(*each, piece) for piece, each in enumerate(pairwise(edges)) if is_defined[piece])
    models_left, narrowest = (
        _MOST_STEPS // len(expression_of(shape.root).steps),
        (edges[-1] - edges[0]) * _NARROWEST,
    )
    peaks, rest = list[_Peak](), list[Span]()
    while pending:
        cell = _, low, high, piece = heapq.heappop(pending)
        # Only a series at a join itself can cancel a hole there.
        centre = low if low in joins else high if high in joins else low / 2 + high / 2
        reach, models_left = max(high - centre, centre - low), models_left - 1
        if models_left < 0 or high - low < max(narrowest, 2**10 * math.ulp(centre)):
            rest.append((low, high))
            continue
        model = taylor_model(trees[piece], centre, reach, (low, high))
        if model.truncation > size * _TOLERANCE > 0:
            shrink = min((model.truncation / size / _TOLERANCE) ** (1 / TERMS), _MOST_PARTS)
            parts = np.linspace(low, high, max(math.ceil(shrink), 2) + 1).tolist()
            for each in pairwise(parts):
                heapq.heappush(pending, _cell(*each, piece))
        elif max(model.truncation, model.rounding) > size * _TOLERANCE:
            rest.append((low, high))
        else:
            t, height = _greatest_of(model.coefficients, ((low - centre) / reach, (high - centre) / reach))
            peaks.append(_Peak(height, min(max(centre + reach * t, low), high), cell))
            size = max(size, height)
    highest = [each for each in peaks if each.size >= size * (1 - 4 * _TOLERANCE)]
    return Peaks(
        sorted({_sharpened(trees[cell.piece], x, cell) for _, x, cell in highest} - joins), list(united(rest))
    )


def _cell(low: float, high: float, piece: int) -> _Cell:
    return _Cell(max(low, -high, 0), low, high, piece)


def _greatest_of(coefficients: list[float], span: Span) -> tuple[float, float]:
    """Where a polynomial is greatest in size on a part of −1 to 1, and that size."""
    sizes = np.abs(coefficients)
    falling = np.array(coefficients[: np.flatnonzero(sizes >= sizes.max() * 2.0**-60)[-1] + 1][::-1])
    t = np.clip(np.r_[np.roots(np.polyder(falling)).real, span], *span)
    heights = abs(np.polyval(falling, t))
    return float(t[heights.argmax()]), float(heights.max())


def _sharpened(root: Node, x: float, cell: _Cell) -> float:
    """One step of Newton's method takes a turn that has half its digits to the nearest float."""
    from actcli.core.formula.taylor import taylor_model

    if x in (cell.low, cell.high):
        return x
    _, slope, bend, *_ = [*taylor_model(root, x, cell.high - cell.low, (x, x)).coefficients, 0, 0]
    step = slope / bend / 2 if abs(slope) < abs(bend) * 2.0**-20 else 0
    return min(max(x - step * (cell.high - cell.low), cell.low), cell.high)
