"""A tree's true sign at every float of a span.

Enclosures prove that a cell has one sign, or is monotone so that its ends decide. A stretch that they leave
open is divided where the slope changes sign, by the same search (Rolle's theorem). What is still open
is sampled.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.goals import LIKELY_SIGN, TRUE_SIGN, UNKNOWN_SIGN, Sign
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle
from actcli.core.formula.tree import Node
from actcli.curves.cells import FAR, Cells, count_waves, slope_of, stretches_of, subdivide
from actcli.curves.crossings import Run, refine, runs
from actcli.curves.doubts import Doubts
from actcli.curves.floats import neighbour, steps_between, within
from actcli.curves.pieces import Pieces
from actcli.curves.sampling import EVEN_SAMPLES, sampled_signs, samples_of, without_doubtful_guesses
from actcli.rows import Span

_DERIVATIVES = 2  # that may take over an open stretch in turn
_FAINT = math.log(1e-290)
_BATCH_FOR_ARB = 8


class Signs(NamedTuple):
    """The sign changes only between neighbouring floats among x. It is NaN where undefined or unknown."""

    x: Array
    signs: Array
    doubts: Doubts

    @property
    def runs(self) -> list[Run]:
        return list(runs(self.x, self.signs))


def sign_of(root: Node, x: Array, goal: Sign = TRUE_SIGN) -> Array:
    """NaN where the tree is undefined, or its value cannot be settled."""
    (signs,) = settle(root, [x], goal)
    return np.where(signs == UNKNOWN_SIGN, np.nan, signs)


def _is_decided(cells: Cells) -> Array:
    decided: Array = cells.is_undefined | ~np.isnan(cells.sign) | cells.is_monotone
    return decided


def search_signs(
    root: Node, stretches: Sequence[Span], pieces: Pieces, derivatives: int = _DERIVATIVES
) -> Signs:
    """On some sorted stretches."""
    cells = subdivide(root, stretches, _is_decided, pieces)
    is_decided = _is_decided(cells)
    turns, doubts = _follow_up(root, cells.take(~is_decided & ~cells.is_narrowest), pieces, derivatives)
    sampled, (proved_x, proved) = (*doubts.sampled, *doubts.faint), _proved_signs(cells)
    knots = np.union1d(turns, _deciding_ends(cells, is_decided))
    x = np.unique(np.concatenate([proved_x, knots, *map(samples_of, sampled)]))
    signs = np.full(len(x), UNKNOWN_SIGN)
    signs[np.searchsorted(x, proved_x)] = proved
    unsettled = _settle_knots(
        root, x, signs, np.setdiff1d(knots, [end for each in sampled for end in each if end])
    )
    signs = sampled_signs(root, x, signs, sampled, uses_arb=derivatives == _DERIVATIVES)
    x, signs = x[signs != UNKNOWN_SIGN], signs[signs != UNKNOWN_SIGN]
    doubts |= Doubts(
        unsettled, unknown=tuple(each for each in sampled if not ((x > each[0]) & (x < each[1])).any())
    )
    for stretch in (*((before[1], after[0]) for before, after in pairwise(stretches)), *doubts.unknown):
        x, signs = _with_a_gap(x, signs, stretch)
    classify = partial(sign_of, root)
    return Signs(
        *(refine(classify, x, signs, _BATCH_FOR_ARB) if doubts.sampled else refine(classify, x, signs)),
        doubts,
    )


def _proved_signs(cells: Cells) -> tuple[Array, Array]:
    x, has_sign = np.concatenate([cells.left, cells.right]), np.tile(~np.isnan(cells.sign), 2)
    signs = np.where(has_sign, np.tile(cells.sign, 2), np.concatenate([cells.sign_left, cells.sign_right]))
    is_proved = ~np.isnan(signs) | np.tile(cells.is_undefined, 2)
    x, first = np.unique(x[is_proved], return_index=True)
    return x, signs[is_proved][first]


def _deciding_ends(cells: Cells, is_decided: Array) -> Array:
    """Those of each run of cells that go one way or are open, and of each of the narrowest cells."""
    kind = np.where(is_decided, cells.direction, np.where(cells.is_narrowest, np.nan, 2))
    goes_on = (kind[1:] == kind[:-1]) & (cells.left[1:] == cells.right[:-1]) & (cells.left[1:] != 0)
    return np.concatenate([cells.left[np.append(True, ~goes_on)], cells.right[np.append(~goes_on, True)]])


def _follow_up(root: Node, cells: Cells, pieces: Pieces, derivatives: int) -> tuple[Array, Doubts]:
    """For the open cells: points between which the tree is monotone, and what stays in doubt."""
    knots, for_the_slope, doubts = [np.empty(0)], [], Doubts()
    slope, stretches = slope_of(root) if derivatives else None, stretches_of(cells)
    for (stretch, at), has_waves in zip(
        stretches, count_waves(root, [each for each, _ in stretches]) >= 1, strict=True
    ):
        some = cells.take(at)
        if steps_between(some.left[:1], some.right[-1:])[0] <= EVEN_SAMPLES:
            knots.append(samples_of(stretch))
        elif has_waves and (abs(some.sign_left) == 1).any():
            doubts |= Doubts(unknown=(stretch,))
        elif (some.log_size < _FAINT).all():
            doubts |= Doubts(faint=(stretch,))
        elif slope is None or has_waves or max(map(abs, stretch)) > FAR:  # a tail cancels in its slope too
            doubts |= Doubts(sampled=(stretch,))
        else:
            for_the_slope.append(stretch)
    if slope is not None and for_the_slope:
        found = search_signs(slope, for_the_slope, pieces, derivatives - 1)
        knots.append(np.ravel([run[1:] for run in found.runs if not math.isnan(run.kind)]))
        doubts |= Doubts(sampled=(*found.doubts.sampled, *found.doubts.faint, *found.doubts.unknown))
    return np.concatenate(knots), doubts


def _settle_knots(root: Node, x: Array, signs: Array, knots: Array) -> tuple[Span, ...]:
    """Fill in the signs that a proof needs. Gives the stretches around those that even Arb cannot settle."""
    for goal in (LIKELY_SIGN, TRUE_SIGN):
        if (at := np.flatnonzero(np.isin(x, knots) & (signs == UNKNOWN_SIGN))).size:
            signs[at] = settle(root, [x[at]], goal)[0]
            signs[:] = without_doubtful_guesses(signs)
    at = at[signs[at] == UNKNOWN_SIGN]
    return tuple(
        zip(x[np.maximum(at - 1, 0)].tolist(), x[np.minimum(at + 1, len(x) - 1)].tolist(), strict=True)
    )


def _with_a_gap(x: Array, signs: Array, stretch: Span) -> tuple[Array, Array]:
    """With NaN throughout the inside of a stretch."""
    first, last = neighbour(stretch[0], 1), neighbour(stretch[1], -1)
    if first > last:
        return x, signs
    inside = within(np.zeros(1), (first, last))
    start, stop = np.searchsorted(x, first), np.searchsorted(x, last, side="right")
    return np.r_[x[:start], inside, x[stop:]], np.r_[signs[:start], inside * np.nan, signs[stop:]]
