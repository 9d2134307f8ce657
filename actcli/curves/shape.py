"""A tree's joins, turns and inflections on a span. Between them it is continuous and monotone."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.goals import LIKELY_SIGN
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node
from actcli.curves.breaks import Join, examine_joins
from actcli.curves.cells import Cells, Question, remoteness, subdivide
from actcli.curves.crossings import Run
from actcli.curves.doubts import Doubts, united, without
from actcli.curves.floats import EVERY_SCALE, LARGEST, extend_to_infinity, inside, neighbour, within
from actcli.curves.pieces import Place, at_float, floats_around
from actcli.curves.places import crossings_of, evaluate, values_at_turns
from actcli.curves.signs import search_signs
from actcli.curves.zeros import pieces_within, sign_runs
from actcli.rows import Span

_MOST_JOINS = 200  # each may take milliseconds in Arb
_JOINS_OF_TOO_MANY = 24  # where some are unknown anyway
_HARDLY = 1e-10  # of the slope, there or near x = 1


class Turn(NamedTuple):
    place: Place
    rises: bool  # the derivative goes from below 0 to above it

    @property
    def x(self) -> float:
        return self.place.x


class Derivative(NamedTuple):
    runs: list[Run]  # of one sign
    turns: list[Turn]  # where it changes sign, other than at a pole
    doubts: Doubts


class Shape:
    def __init__(self, root: Node, span: Span, most_joins: int = _MOST_JOINS) -> None:
        self.root, self.span = root, span
        pieces = pieces_within(root, span)
        self.pieces = pieces.nearest(_JOINS_OF_TOO_MANY if pieces.doubts.unknown else most_joins)

    def tree(self, order: int) -> Node:
        return expression_of(self.root).differentiate(order).root

    @cached_property
    def joins(self) -> list[Join]:
        return [self._from_inside(each) for each in examine_joins(self.root, self.pieces.joins)]

    @cached_property
    def slopes_at_joins(self) -> list[Join]:
        return [self._from_inside(each) for each in examine_joins(self.tree(1), self.pieces.joins)]

    def _from_inside(self, join: Join) -> Join:
        """At an end of the span, what lies beyond does not count."""
        if join.x not in self.span:
            return join
        return join._replace(left=math.nan) if join.x == self.span[0] else join._replace(right=math.nan)

    @cached_property
    def ends(self) -> list[Join]:
        """The values at the span's ends, or the limits where it has no end."""
        return self._at_ends(0, self.joins)

    @cached_property
    def slopes_at_ends(self) -> list[Join]:
        return self._at_ends(1, self.slopes_at_joins)

    def _at_ends(self, order: int, at_joins: Sequence[Join]) -> list[Join]:
        joins = {each.x: each for each in at_joins}
        values = evaluate(self.tree(order), list(map(extend_to_infinity, self.span))).tolist()
        return [
            joins.get(x) or Join(at_float(x), y, math.nan if abs(x) == LARGEST else y, y)
            for x, y in zip(self.span, values, strict=True)
        ]

    @cached_property
    def slope(self) -> Derivative:
        return self.derivative(1, [self.span])

    @cached_property
    def slope_cells(self) -> Cells:
        """Cells on which the slope hardly goes beyond its values at their ends."""
        usual = 0.0

        def is_close(cells: Cells) -> Array:
            nonlocal usual
            sizes = np.where(abs(cells.sign_left) == 1, np.nan_to_num(abs(cells.y_left), posinf=0), 0)
            usual = usual or float(np.max(sizes[remoteness(cells.left) < 1], initial=0))
            close: Array = cells.overshoot <= np.maximum(sizes, usual) * _HARDLY
            return close

        return subdivide(self.tree(1), [self.span], is_close, self.pieces)

    @cached_property
    def rough_inflections(self) -> Array:
        """The edges of those cells at which the slope is higher or lower than on either side."""
        cells = self.slope_cells
        with np.errstate(all="ignore"):
            change = cells.y_right - cells.y_left
            rises = np.sign(np.where(abs(change) > 2.0**-40 * abs(cells.y_left), change, np.nan))
        at = np.flatnonzero(np.isfinite(rises) & (abs(cells.sign_left) == 1))
        changes = np.flatnonzero(rises[at[1:]] != rises[at[:-1]])
        return np.union1d(cells.right[at[changes]], cells.left[at[changes + 1]])

    def level_pieces(self, derivative: Derivative) -> list[Span]:
        """The stretches from join to join on which a derivative is 0."""
        joins = np.array([place.x for place in self.pieces.joins])
        zeros = [run for run in derivative.runs if not run.kind and run.first < run.last]
        pieces = [piece for run in zeros for piece in pairwise(within(joins, run[1:]).tolist())]
        return [(low, high) for low, high in pieces if neighbour(low, 1) < high]

    def derivative(self, order: int, stretches: Sequence[Span]) -> Derivative:
        tree = self.tree(order)
        at_ends = [place.floats_beside for place in self.pieces.joins if place.x in self.span]
        if not (stretches := without(stretches, united([*self.pieces.doubts.unknown, *at_ends]))):
            return Derivative([], [], self.pieces.doubts)
        found = search_signs(tree, stretches, self.pieces, derivatives=3 - order)  # none past the third
        every, doubts = sign_runs(tree, found, self.pieces), found.doubts | self.pieces.doubts
        signed = [
            run for run in every if abs(run.kind) == 1 or (math.isnan(run.kind) and run.first < run.last)
        ]
        gaps = {each.place for each in self.joins if each.is_pole or not math.isfinite(each.at)}
        turns, crossings = [], []
        for before, after in pairwise(signed):
            if not before.kind * after.kind < 0 or any(a <= before.last < b for a, b in doubts.unknown):
                continue
            between = [each for each in self.pieces.joins if before.last <= each.x <= after.first]
            if not between and math.nextafter(before.last, math.inf) == after.first:
                crossings.append((before.last, after.first, before.kind))
            elif not gaps.intersection(between):
                turns.append(Turn(_place_for(before.last, after.first, between), after.kind > 0))
        places = crossings_of(tree, *np.array(crossings).reshape(-1, 3).T)
        turns += [Turn(place, kind < 0) for place, (*_, kind) in zip(places, crossings, strict=True)]
        return Derivative(every, sorted(turns, key=lambda turn: turn.x), doubts)

    @property
    def landmarks(self) -> Array:
        """Points at every scale, and the floats around each join and turn."""
        return np.append(
            EVERY_SCALE, floats_around([*self.pieces.joins, *(turn.place for turn in self.slope.turns)])
        )

    @cached_property
    def knots(self) -> list[Join]:
        """The values at the ends, joins and turns, and at the edges of where turns are unknown."""
        edges = {x for stretch in self.slope.doubts.unknown for x in stretch}
        edges -= {*self.span, *(place.x for place in self.pieces.joins)}
        smooth = [turn.place for turn in self.slope.turns if turn.place not in self.pieces.joins]
        smooth += map(at_float, edges)
        values = zip(smooth, values_at_turns(self.root, smooth), strict=True)
        inner = sorted([*self.joins, *(Join(place, y, y, y) for place, y in values)], key=lambda each: each.x)
        first, last = self.ends
        return [first, *(each for each in inner if each not in (first, last)), last]

    def defined_between(self, knots: Sequence[Join]) -> list[tuple[Join, Join]]:
        """The neighbours among some knots between which the tree has values."""
        pieces = [(a, b) for a, b in pairwise(knots) if a.x < b.x]
        (signs,) = settle(self.root, [np.array([inside(a.x, b.x) for a, b in pieces])], LIKELY_SIGN)
        return list(compress(pieces, ~np.isnan(signs)))

    def unproved(self, order: int, stretches: Sequence[Span], question: Question) -> list[Span]:
        """Those of some sorted stretches on which a brief search cannot prove something of a derivative."""
        if not stretches:
            return []
        cells = subdivide(self.tree(order), stretches, question, self.pieces, is_brief=True)
        failures = cells.left[~question(cells)]
        return [(low, high) for low, high in stretches if ((failures >= low) & (failures < high)).any()]

    def may_leave(self, order: int, stretches: Sequence[Span], low: float, high: float) -> list[Span]:
        """Those on which a derivative is not proved to stay from low to high."""
        return self.unproved(
            order, stretches, lambda cells: cells.is_undefined | ((cells.low >= low) & (cells.high <= high))
        )


shape_of = lru_cache(64)(Shape)


def _place_for(low: float, high: float, joins: Sequence[Place]) -> Place:
    """One that stands for a turn that is anywhere from low to high: 0, a join, or else the middle."""
    return at_float(0.0) if low <= 0 <= high else joins[0] if joins else at_float(low / 2 + high / 2)
