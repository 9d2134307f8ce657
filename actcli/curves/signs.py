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

from actcli.core.arithmetic.goals import LIKELY_SIGN, TRUE_SIGN, UNKNOWN_SIGN
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle, sign_of
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node
from actcli.curves.cells import FAR, Cells, count_waves, slope_of, stretches_of, subdivide
from actcli.curves.crossings import BATCH, Classify, Run, refine, runs
from actcli.curves.doubts import Doubts
from actcli.curves.floats import neighbour, steps_between, within
from actcli.curves.pieces import Pieces
from actcli.curves.sampling import EVEN_SAMPLES, sampled_signs, samples_of, without_doubtful_guesses
from actcli.rows import Span

_MOST_STEPS = 120  # of a tree whose slope may take over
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


def _is_decided(cells: Cells) -> Array:
    decided: Array = cells.is_undefined | ~np.isnan(cells.sign) | cells.is_monotone
    return decided


def search_signs(
    root: Node, stretches: Sequence[Span], pieces: Pieces, derivatives: int, uses_arb: bool = True
) -> Signs:
    """On some sorted stretches. So many derivatives may take over an open stretch in turn."""
    cells = subdivide(root, stretches, _is_decided, pieces)
    open_cells = cells.take(~_is_decided(cells) & ~cells.is_narrowest)
    turns, doubts = _follow_up(root, open_cells, pieces, derivatives)
    x, signs, doubts = _at_knots_and_samples(root, cells, turns, pieces, doubts, uses_arb)
    between_stretches = [(before[1], after[0]) for before, after in pairwise(stretches)]
    for gap in (*between_stretches, *doubts.unknown):
        x, signs = _with_a_gap(x, signs, gap)
    classify = partial(sign_of, root)
    x, signs = _with_neighbours_of_zeros(classify, x, signs)
    _fill_vanished_ends(x, signs)
    batch = _BATCH_FOR_ARB if _changes_among_samples(x, signs, doubts) else BATCH
    return Signs(*refine(classify, x, signs, batch), doubts)


def _at_knots_and_samples(
    root: Node, cells: Cells, turns: Array, pieces: Pieces, doubts: Doubts, uses_arb: bool
) -> Signs:
    """Between two knots the sign changes at most once, except where there are samples."""
    sampled, (proved_x, proved) = (*doubts.sampled, *doubts.faint), _proved_signs(cells)
    around_joins = np.intersect1d(pieces.edges, np.append(cells.left, cells.right))
    knots = np.unique(np.concatenate([turns, around_joins, _deciding_ends(cells)]))
    x = np.unique(np.concatenate([proved_x, knots, *map(samples_of, sampled)]))
    signs = np.full(len(x), UNKNOWN_SIGN)
    signs[np.searchsorted(x, proved_x)] = proved
    needed = np.setdiff1d(knots, [end for each in sampled for end in each if end])
    unsettled = _settle_knots(root, x, signs, needed, [place.x for place in pieces.joins])
    signs = sampled_signs(root, x, signs, sampled, uses_arb)
    x, signs = x[signs != UNKNOWN_SIGN], signs[signs != UNKNOWN_SIGN]
    without_any = tuple((low, high) for low, high in sampled if not ((x > low) & (x < high)).any())
    return Signs(x, signs, doubts | Doubts(sampled=unsettled, unknown=without_any))


def _changes_among_samples(x: Array, signs: Array, doubts: Doubts) -> bool:
    """Whether bisecting may need Arb at every step."""
    changes = x[:-1][(abs(np.diff(signs)) > 0) & (steps_between(x[:-1], x[1:]) > 1)]
    return any(((changes >= low) & (changes < high)).any() for low, high in doubts.sampled)


def _proved_signs(cells: Cells) -> tuple[Array, Array]:
    x, has_sign = np.concatenate([cells.left, cells.right]), np.tile(~np.isnan(cells.sign), 2)
    signs = np.where(has_sign, np.tile(cells.sign, 2), np.concatenate([cells.sign_left, cells.sign_right]))
    is_proved = ~np.isnan(signs) | np.tile(cells.is_undefined, 2)
    x, first = np.unique(x[is_proved], return_index=True)
    return x, signs[is_proved][first]


def _deciding_ends(cells: Cells) -> Array:
    """Those of each run of cells that go one way or are open, and of each of the narrowest cells."""
    kind = np.where(_is_decided(cells), cells.direction, np.where(cells.is_narrowest, np.nan, np.inf))
    goes_on = (kind[1:] == kind[:-1]) & (cells.left[1:] == cells.right[:-1]) & (cells.left[1:] != 0)
    return np.concatenate([cells.left[np.append(True, ~goes_on)], cells.right[np.append(~goes_on, True)]])


def _follow_up(root: Node, cells: Cells, pieces: Pieces, derivatives: int) -> tuple[Array, Doubts]:
    """For the open cells: points between which the tree is monotone, and what stays in doubt."""
    knots, for_the_slope, doubts = [np.empty(0)], [], Doubts()
    may_go_on = derivatives and len(expression_of(root).steps) <= _MOST_STEPS
    slope, stretches = slope_of(root) if may_go_on else None, stretches_of(cells)
    waves = count_waves(root, [stretch for stretch, _ in stretches])
    for (stretch, at), has_waves in zip(stretches, waves >= 1, strict=True):
        some = cells.take(at)
        if steps_between(some.left[:1], some.right[-1:])[0] <= EVEN_SAMPLES:
            knots.append(samples_of(stretch))
        elif has_waves and (abs(some.sign_left) == 1).any():
            doubts |= Doubts(unknown=(stretch,))
        elif (some.log_size < _FAINT).all():
            doubts |= Doubts(faint=(stretch,))
        elif slope is None or has_waves or _cancels_in_its_slope_too(some):
            doubts |= Doubts(sampled=(stretch,))
        else:
            for_the_slope.append(stretch)
    if slope is not None and for_the_slope:
        found = search_signs(slope, for_the_slope, pieces, derivatives - 1, uses_arb=False)
        knots.append(np.ravel([run[1:] for run in found.runs if not math.isnan(run.kind)]))
        doubts |= Doubts(sampled=(*found.doubts.sampled, *found.doubts.faint, *found.doubts.unknown))
    return np.concatenate(knots), doubts


def _cancels_in_its_slope_too(cells: Cells) -> bool:
    """As a tail does, or an identity, which has no sign anywhere on a wide stretch."""
    low, high = float(cells.left[0]), float(cells.right[-1])
    return max(-low, high) > FAR or (high - low > 1 and not (abs(cells.sign_left[1:]) == 1).any())


def _settle_knots(root: Node, x: Array, signs: Array, knots: Array, joins: list[float]) -> tuple[Span, ...]:
    """Fill in the signs that a proof needs. Gives the stretches around those that even Arb cannot settle."""
    for goal in (LIKELY_SIGN, TRUE_SIGN):
        if (at := np.flatnonzero(np.isin(x, knots) & (signs == UNKNOWN_SIGN))).size:
            signs[at] = settle(root, [x[at]], goal)[0]
            signs[:] = without_doubtful_guesses(signs)
    signs[(signs == UNKNOWN_SIGN) & np.isin(x, joins)] = np.nan  # a join is examined on its own
    at = at[signs[at] == UNKNOWN_SIGN]
    before, after = x[np.maximum(at - 1, 0)], x[np.minimum(at + 1, len(x) - 1)]
    return tuple(zip(before.tolist(), after.tolist(), strict=True))


def _with_neighbours_of_zeros(classify: Classify, x: Array, signs: Array) -> tuple[Array, Array]:
    """Most zeros are single floats. Bisecting toward one would take many steps where terms cancel."""
    is_zero = signs == 0
    before, after = is_zero[1:] & ~is_zero[:-1], is_zero[:-1] & ~is_zero[1:]
    beside = np.r_[np.nextafter(x[1:], -np.inf)[before], np.nextafter(x[:-1], np.inf)[after]]
    if not (beside := np.setdiff1d(beside, x)).size:
        return x, signs
    at = np.searchsorted(x, beside)
    return np.insert(x, at, beside), np.insert(signs, at, classify(beside))


def _fill_vanished_ends(x: Array, signs: Array) -> None:
    """Zeros that run on to an end, and begin at no join, are only too small to tell. They are not pursued."""
    for along, ordered in ((x, signs), (-x[::-1], signs[::-1])):
        last = np.flatnonzero(ordered != 0).max(initial=-1)
        if 0 <= last < len(x) - 2 and neighbour(along[last], 1) < along[last + 1]:
            ordered[last + 1 :] = ordered[last]


def _with_a_gap(x: Array, signs: Array, stretch: Span) -> tuple[Array, Array]:
    """With NaN throughout the inside of a stretch."""
    first, last = neighbour(stretch[0], 1), neighbour(stretch[1], -1)
    if first > last:
        return x, signs
    inside = within(np.zeros(1), (first, last))
    start, stop = np.searchsorted(x, first), np.searchsorted(x, last, side="right")
    return np.r_[x[:start], inside, x[stop:]], np.r_[signs[:start], inside * np.nan, signs[stop:]]
