"""A tree's true sign at every float of a span.

Enclosures prove that a cell has one sign, or is monotone so that its ends decide. A stretch that they leave
open is divided where the slope changes sign, by the same search (Rolle's theorem). What is still open
is sampled.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.goals import GUESSED, QUICK_SIGN, TRUE_SIGN, UNKNOWN_SIGN, Sign
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle
from actcli.core.formula.enclosures import enclose
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node
from actcli.curves.cells import Cells, slope_of, stretches_of, subdivide
from actcli.curves.crossings import Run, refine, runs
from actcli.curves.floats import EVERY_SCALE, cut, neighbour, steps_between, within
from actcli.rows import Span

_DERIVATIVES = 2  # that may take over an open stretch in turn
_FAINT = math.log(1e-290)
_SAMPLES = 64  # spread evenly over an open stretch, beside those at every scale
_MOST_BY_ARB = 32  # of the samples that need it, since each may take milliseconds
_BATCH_FOR_ARB = 8


class Doubts(NamedTuple):
    """The stretches for which a search has no proof."""

    sampled: tuple[Span, ...] = ()
    faint: tuple[Span, ...] = ()  # sampled too, but proved to be under 1e-290 in size
    unknown: tuple[Span, ...] = ()  # with more waves than samples can follow, or no value that can be settled

    def __or__(self, other: "Doubts") -> "Doubts":
        return Doubts(*(tuple(sorted({*mine, *theirs})) for mine, theirs in zip(self, other, strict=True)))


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


def search_signs(root: Node, span: Span, joins: Sequence[float]) -> Signs:
    """`joins` are the floats around each place where the tree may break."""
    return _search(root, [span], np.array(joins), _DERIVATIVES)


def _search(root: Node, stretches: Sequence[Span], joins: Array, derivatives: int) -> Signs:
    cells = subdivide(root, stretches, _is_decided, joins)
    is_decided = _is_decided(cells)
    knots, samples, doubts = _follow_up(
        root, cells.take(~is_decided & ~cells.is_narrowest), joins, derivatives
    )
    proved_x, proved = _proved_signs(cells)
    knots = np.setdiff1d(np.concatenate([knots, _deciding_ends(cells, is_decided)]), proved_x)
    x = np.concatenate([knots, np.setdiff1d(samples, np.concatenate([proved_x, knots]))])
    signs = _settled_signs(root, x, len(knots))
    x, signs = np.concatenate([proved_x, x]), np.concatenate([proved, signs])
    x, signs = x[order := np.argsort(x)], signs[order]
    doubts |= _unsettled(x, signs, knots, doubts)
    for (_, low), (high, _) in pairwise(stretches):
        x, signs = _with_a_gap(x, signs, (low, high))
    for stretch in doubts.unknown:
        x, signs = _with_a_gap(x, signs, stretch)
    x, signs = _without_guesses(root, x, signs)
    return Signs(*_refined(root, x, signs, doubts), doubts)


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


def _follow_up(root: Node, cells: Cells, joins: Array, derivatives: int) -> tuple[Array, Array, Doubts]:
    """For the open cells: points between which the tree is monotone, samples, and what stays in doubt."""
    knots, for_the_slope, doubts = [np.empty(0)], [], Doubts()
    slope, stretches = slope_of(root) if derivatives else None, stretches_of(cells)
    for (stretch, at), has_waves in zip(stretches, _have_waves(root, stretches), strict=True):
        some = cells.take(at)
        if steps_between(some.left[:1], some.right[-1:])[0] <= _SAMPLES:
            knots.append(_samples(stretch))
        elif has_waves and (abs(some.sign_left) == 1).any():
            doubts |= Doubts(unknown=(stretch,))
        elif (some.log_size < _FAINT).all():
            doubts |= Doubts(faint=(stretch,))
        elif slope is None or has_waves:
            doubts |= Doubts(sampled=(stretch,))
        else:
            for_the_slope.append(stretch)
    if slope is not None and for_the_slope:
        found = _search(slope, for_the_slope, joins, derivatives - 1)
        knots.append(np.ravel([run[1:] for run in found.runs if not math.isnan(run.kind)]))
        doubts |= Doubts(sampled=(*found.doubts.sampled, *found.doubts.faint, *found.doubts.unknown))
    samples = [np.empty(0), *map(_samples, (*doubts.sampled, *doubts.faint))]
    return np.concatenate(knots), np.concatenate(samples), doubts


def _have_waves(root: Node, stretches: Sequence[tuple[Span, slice]]) -> Array:
    """Whether a sine or cosine may go through a whole turn on each."""
    angles, has_waves = expression_of(root).angles, np.zeros(len(stretches), bool)
    if angles and stretches:
        for angle in enclose(angles, *np.array([stretch for stretch, _ in stretches]).T):
            has_waves |= ~(angle.high < angle.low + 2 * math.pi)
    return has_waves


def _samples(stretch: Span) -> Array:
    sides = within(np.zeros(1), stretch)
    return np.union1d(within(EVERY_SCALE, stretch), cut(sides[:-1], sides[1:], _SAMPLES))


def _settled_signs(root: Node, x: Array, needed: int) -> Array:
    """Past the first so many points, only a few of those that need Arb get it. The others stay unknown."""
    (signs,) = settle(root, [x], QUICK_SIGN)
    at = np.flatnonzero(signs == UNKNOWN_SIGN)
    samples = at[at >= needed]
    at = np.concatenate([at[at < needed], samples[:: len(samples) // _MOST_BY_ARB + 1]])
    if at.size:
        signs[at] = settle(root, [x[at]], TRUE_SIGN)[0]
    return signs


def _unsettled(x: Array, signs: Array, knots: Array, doubts: Doubts) -> Doubts:
    """What follows where Arb fails: at a point that a proof needs, or at every sample of a stretch."""
    at = np.flatnonzero((signs == UNKNOWN_SIGN) & np.isin(x, knots))
    unproved = zip(x[np.maximum(at - 1, 0)].tolist(), x[np.minimum(at + 1, len(x) - 1)].tolist(), strict=True)
    unknown = (
        each for each in doubts.sampled if (signs[(x > each[0]) & (x < each[1])] == UNKNOWN_SIGN).all()
    )
    return Doubts(sampled=tuple(unproved), unknown=tuple(unknown))


def _with_a_gap(x: Array, signs: Array, stretch: Span) -> tuple[Array, Array]:
    """With NaN throughout the inside of a stretch."""
    first, last = neighbour(stretch[0], 1), neighbour(stretch[1], -1)
    if first > last:
        return x, signs
    inside = within(np.zeros(1), (first, last))
    start, stop = np.searchsorted(x, first), np.searchsorted(x, last, side="right")
    return np.r_[x[:start], inside, x[stop:]], np.r_[signs[:start], inside * np.nan, signs[stop:]]


def _without_guesses(root: Node, x: Array, signs: Array) -> tuple[Array, Array]:
    """Very far out in a tail only Arb can prove a sign. It is asked where the sign seems to change."""
    x, signs = x[signs != UNKNOWN_SIGN], signs[signs != UNKNOWN_SIGN]
    changes = np.sign(signs[1:]) * np.sign(signs[:-1]) <= 0
    if (
        changes.size
        and (at := (abs(signs) == GUESSED) & (np.r_[changes, False] | np.r_[False, changes])).any()
    ):
        signs[at] = sign_of(root, x[at])
    return x, np.sign(signs)


def _refined(root: Node, x: Array, signs: Array, doubts: Doubts) -> tuple[Array, Array]:
    def classify(points: Array) -> Array:
        return sign_of(root, points)

    return refine(classify, x, signs, _BATCH_FOR_ARB) if doubts.sampled else refine(classify, x, signs)
