"""Exact signs at sample points, for the stretches that no enclosure decides."""

from collections.abc import Sequence

import numpy as np

from actcli.core.arithmetic.goals import GUESSED, QUICK_SIGN, TRUE_SIGN, UNKNOWN_SIGN
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle
from actcli.core.formula.tree import Node
from actcli.curves.floats import EVERY_SCALE, cut, within
from actcli.rows import Span

EVEN_SAMPLES = 64  # on each side of 0, beside those at every scale
_MOST_BY_ARB = 48  # since each may take milliseconds
_ORDINARY = 1e100  # far from 1, terms may cancel by more digits than Arb is given


def samples_of(stretch: Span) -> Array:
    sides = within(np.zeros(1), stretch)
    return np.union1d(within(EVERY_SCALE, stretch), cut(sides[:-1], sides[1:], EVEN_SAMPLES))


def sampled_signs(root: Node, x: Array, known: Array, stretches: Sequence[Span], uses_arb: bool) -> Array:
    """The signs at sorted points, with those in the stretches worked out as far as that is cheap."""
    signs = known.copy()
    places = [
        slice(np.searchsorted(x, low), np.searchsorted(x, high, side="right")) for low, high in stretches
    ]
    if not places:
        return signs
    inside = np.r_[tuple(places)]
    if (at := inside[signs[inside] == UNKNOWN_SIGN]).size:
        signs[at] = settle(root, [x[at]], QUICK_SIGN)[0]
    signs = without_doubtful_guesses(signs)
    by_arb = np.concatenate([_for_arb(signs, at, _MOST_BY_ARB // len(places) + 1) for at in places])
    if uses_arb and by_arb.size:
        signs[by_arb] = settle(root, [x[by_arb]], TRUE_SIGN)[0]
    for at in places:
        signs[at] = _filled(x[at], signs[at])
    return signs


def without_doubtful_guesses(signs: Array) -> Array:
    """Very far out in a tail only Arb can prove a sign. Guesses there stand unless they show a change."""
    known = signs[signs != UNKNOWN_SIGN]
    is_guess = abs(known) == GUESSED
    show_a_change = ((known[1:] * known[:-1] <= 0) & (is_guess[1:] | is_guess[:-1])).any()
    return np.where(abs(signs) == GUESSED, UNKNOWN_SIGN if show_a_change else signs / GUESSED, signs)


def _for_arb(signs: Array, at: slice, most: int) -> Array:
    """Some of a stretch's unknown samples, unless they are few."""
    unknown = at.start + np.flatnonzero(signs[at] == UNKNOWN_SIGN)
    chosen: Array = (
        unknown[:: len(unknown) // most + 1] if 4 * len(unknown) > at.stop - at.start else unknown[:0]
    )
    return chosen


def _filled(x: Array, signs: Array) -> Array:
    """An unknown sample takes the sign of those on either side, and so does one that is too small to tell.

    Between its joins a function is 0 throughout or only at points, so a row of zeros among signs is false.
    """
    known = np.flatnonzero(signs != UNKNOWN_SIGN)
    if (abs(signs) == 1).any():
        is_zero, size = np.pad(signs[known] == 0, 1), abs(x[known])
        is_doubtful = is_zero[:-2] | is_zero[2:] | (size > _ORDINARY) | (size < 1 / _ORDINARY)
        known = known[~(is_zero[1:-1] & is_doubtful & (size != 0))]
    if not known.size:
        return signs
    every = np.arange(len(x))
    before = signs[known[np.maximum(np.searchsorted(known, every, side="right") - 1, 0)]]
    after = signs[known[np.minimum(np.searchsorted(known, every), len(known) - 1)]]
    return np.where((before == after) | np.isin(every, known), before, UNKNOWN_SIGN)
