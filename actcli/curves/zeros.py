"""Every zero of a tree on a span, and the joins of a tree, which are the zeros of its switches."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.evaluation import sign_of
from actcli.core.formula.enclosures import enclose
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node, X
from actcli.curves.cells import slope_of
from actcli.curves.crossings import Run
from actcli.curves.doubts import Doubts, without
from actcli.curves.floats import LARGEST, WHOLE_LINE, inside, neighbour, steps_between
from actcli.curves.pieces import Pieces, Place, at_float, floats_beside
from actcli.curves.places import crossings_of, exactly_at, limit_beside
from actcli.curves.signs import Signs, search_signs
from actcli.rows import Span

_MOST_JOINS = 1500  # enough for the solutions that are listed


class Zeros(NamedTuple):
    points: list[Place]
    stretches: list[tuple[Place, Place]]  # on which it is 0 throughout
    doubts: Doubts


@lru_cache(256)
def pieces_of(root: Node, span: Span) -> Pieces:
    found: dict[tuple[float, float], Place] = {}
    doubts = Doubts()
    for switch in expression_of(root).switches():
        zeros = zeros_of(switch, span)
        ends = [end for stretch in zeros.stretches for end in stretch if end.x not in span]
        found |= {(place.below, place.above): place for place in (*zeros.points, *ends)}
        doubts |= zeros.doubts
    return Pieces(root, span, [found[key] for key in sorted(found)], doubts)


def pieces_within(root: Node, span: Span) -> Pieces:
    """With each join whose nearest float is in the span, since a range that ends at pi/2 means π/2."""
    found = pieces_of(root, (neighbour(span[0], -1), neighbour(span[1], 1)))
    joins = [place for place in found.joins if span[0] <= place.x <= span[1]]
    outside = [(-math.inf, span[0]), (span[1], math.inf)]
    return Pieces(root, span, joins, Doubts(*(tuple(without(each, outside)) for each in found.doubts)))


def places_of_joins(root: Node) -> list[float]:
    """The nearest floats to those on the whole line, or to the first of them where they never end."""
    return [place.x for place in pieces_of(root, WHOLE_LINE).joins]


def sign_runs(root: Node, found: Signs, pieces: Pieces) -> list[Run]:
    """The stretches of one sign.

    A function can be 0 on a whole piece, from join to join, if its slope is too. Any other stretch of zeros
    is only too small to tell from 0, so it becomes one root, or takes the sign beside it.
    """
    every, edges = found.runs, set(pieces.edges.tolist())
    kinds = [math.nan, *(run.kind for run in every), math.nan]
    for at, run in enumerate(every):
        ends = (run.first, kinds[at]), (run.last, kinds[at + 2])
        is_whole = all(x in edges or math.isnan(beyond) for x, beyond in ends)
        if run.kind == 0 and run.first < run.last and not (is_whole and _is_level(root, run)):
            beside = [each.kind for each in every[max(at - 1, 0) : at + 2] if abs(each.kind) == 1]
            middle = 0.0 if run.first <= 0 <= run.last else run.first / 2 + run.last / 2
            holds_a_root = len(beside) == 2 and (beside[0] != beside[1] or middle == 0)
            every[at] = Run(0, middle, middle) if holds_a_root else run._replace(kind=(*beside, math.nan)[0])
    return every


def _is_level(root: Node, run: Run) -> bool:
    middle = np.array([inside(run.first, run.last)])
    if enclose([root], middle, middle)[0].sign == 0 or (slope := slope_of(root)) is None:
        return True
    return bool(abs(sign_of(slope, middle)) != 1)


@lru_cache(256)
def zeros_of(root: Node, span: Span) -> Zeros:
    if (x := _plain_zero(root)) is not None:
        return Zeros([at_float(x)] if span[0] <= x <= span[1] else [], [], Doubts())
    pieces = pieces_of(root, span).nearest(_MOST_JOINS)
    found = search_signs(root, [span], pieces, derivatives=2)
    every = sign_runs(root, found, pieces)
    # Between two floats only Arb can tell, and only where it is known whether a join lies there.
    pairs, unknown = _open_pairs(root, found, pieces)
    points = [at_float(run.first) for run in every if run.kind == 0 and run.first == run.last]
    points += _crossings(root, every, pairs)
    points += _touches(root, found, pairs)
    points += _at_joins(root, found, pieces.joins)
    beside = {x: place for place in pieces.joins for x in place.floats_beside}
    stretches = [
        (_end(root, run.first, beside), _end(root, run.last, beside))
        for run in every
        if run.kind == 0 and run.first < run.last
    ]
    distinct = {each.x: each for each in points}
    alone = sorted(distinct.keys() - {end.x for stretch in stretches for end in stretch})
    doubts = found.doubts | pieces.doubts._replace(unknown=unknown)
    return Zeros([distinct[x] for x in alone], stretches, doubts)


def _plain_zero(root: Node) -> float | None:
    """That of x, or of x − c for a float c, which needs no search."""
    if root.op == "sub" and root.args[0] is X and root.args[1].op == "number":
        c = root.args[1].value
        return float(c) if abs(c) < LARGEST and float(c) == c else None
    return 0.0 if root is X else None


def _open_pairs(root: Node, found: Signs, pieces: Pieces) -> tuple[set[float], tuple[Span, ...]]:
    """The lower floats of neighbours with no join at or between them, and where that is not known."""
    below = found.x[:-1][steps_between(found.x[:-1], found.x[1:]) == 1]
    below = np.setdiff1d(below, [x for place in pieces.joins for x in (place.floats_beside[0], place.below)])
    unknown = []
    for low, high in pieces.doubts.unknown:
        if (is_inside := (below >= low) & (below < high)).any():
            below = below[~is_inside]
            unknown.append((low, high))
    return set(below.tolist()), tuple(unknown)


def _crossings(root: Node, every: Sequence[Run], pairs: set[float]) -> list[Place]:
    crossed = [
        (a.last, b.first, a.kind) for a, b in pairwise(every) if a.kind * b.kind < 0 and a.last in pairs
    ]
    return crossings_of(root, *np.array(crossed).reshape(-1, 3).T)


def _touches(root: Node, found: Signs, pairs: set[float]) -> Iterator[Place]:
    """Where the tree turns between two floats at which it has one sign, and gets to 0 on the way."""
    at = np.flatnonzero(np.isin(found.x[:-1], list(pairs)) & (found.signs[:-1] * found.signs[1:] == 1))
    if at.size:
        at = at[np.isnan(enclose([root], found.x[at], found.x[at + 1])[0].sign)]
    if not at.size or (slope := slope_of(root)) is None:
        return
    at = at[sign_of(slope, found.x[at]) * sign_of(slope, found.x[at + 1]) < 0]
    turns = crossings_of(slope, found.x[at], found.x[at + 1], -found.signs[at])
    for turn, sign in zip(turns, found.signs[at].tolist(), strict=True):
        if exactly_at(root, turn)[1] * sign <= 0:
            yield turn


def _at_joins(root: Node, found: Signs, joins: Sequence[Place]) -> Iterator[Place]:
    """Zeros at joins, and between a join and the next float, as those of tan x = 1e20 are."""
    if not joins:
        return
    (near,) = enclose([root], *floats_beside(joins).T)
    signs = dict(zip(found.x.tolist(), found.signs.tolist(), strict=True))
    for place in compress(joins, ~(near.low > 0) & ~(near.high < 0)):
        if (place.zero_of or math.isnan(signs.get(place.x, 0))) and exactly_at(root, place)[1] == 0:
            yield place
        for side, x in zip((-1, 1), place.floats_beside, strict=True):
            if abs(sign := signs.get(x, math.nan)) == 1 and limit_beside(root, place, side) * sign < 0:
                yield at_float(x)


def _end(root: Node, x: float, joins_beside: dict[float, Place]) -> Place:
    """The end of a stretch of zeros whose last float is x."""
    join = joins_beside.get(x)
    return join if join and exactly_at(root, join)[1] == 0 else at_float(x)
