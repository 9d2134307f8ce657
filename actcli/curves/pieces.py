"""A tree's joins, and which piece of each of its branches holds between them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import sign_of
from actcli.core.formula.enclosures import Sides
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node, X, node
from actcli.curves.doubts import Doubts, united, without
from actcli.curves.floats import inside, neighbour
from actcli.rows import Span


class Place(NamedTuple):
    """A float, or the zero of a tree between two neighbouring floats."""

    x: float  # the nearest float
    below: float
    above: float
    zero_of: Node | None = None

    @property
    def floats_beside(self) -> tuple[float, float]:
        """The nearest floats on its left and on its right."""
        return (self.below, self.above) if self.zero_of else (neighbour(self.x, -1), neighbour(self.x, 1))


def at_float(x: float) -> Place:
    return Place(x, x, x)


def floats_around(places: list[Place]) -> Array:
    return np.array([x for place in places for x in (place.x, *place.floats_beside)])


def floats_beside(places: Sequence[Place]) -> Array:
    """A row for each."""
    return np.array([place.floats_beside for place in places]).reshape(-1, 2)


class Pieces:
    """A join is where pieces meet, a pole, or an edge of the domain. A tree's derivatives have the same."""

    def __init__(self, root: Node, span: Span, joins: list[Place], doubts: Doubts) -> None:
        self._root, self._span, self.joins, self.doubts = root, span, joins, doubts

    def nearest(self, most: int) -> "Pieces":
        """With at most so many joins, the nearest to 0. What lies beyond them is then unknown."""
        if len(self.joins) <= most:
            return self
        kept = sorted(sorted(self.joins, key=lambda place: abs(place.x))[:most], key=lambda place: place.x)
        before, after = (self._span[0], kept[0].floats_beside[0]), (kept[-1].floats_beside[1], self._span[1])
        unknown = [before] * (kept[0] != self.joins[0]) + [after] * (kept[-1] != self.joins[-1])
        return Pieces(self._root, self._span, kept, self.doubts | Doubts(unknown=tuple(unknown)))

    @cached_property
    def edges(self) -> Array:
        return floats_around(self.joins)

    @cached_property
    def _stretches(self) -> tuple[Array, Array]:
        """The first and last float of each stretch that is known to hold no join."""
        gaps = united([*(place.floats_beside for place in self.joins), *self.doubts.unknown])
        firsts, lasts = np.array(without([self._span], gaps)).reshape(-1, 2).T
        return firsts, lasts

    @cached_property
    def insides(self) -> Array:
        """A point in each of those stretches."""
        return np.array(list(map(inside, *(ends.tolist() for ends in self._stretches))))

    @cached_property
    def _signs(self) -> dict[tuple[Node, ...], Array]:
        """That of each comparison on each stretch. Comparing x with a number needs no help."""
        comparisons = {each.args[:2] for each in expression_of(self._root).steps if each.op == "branch"}
        return {
            (left, right): sign_of(node("sub", left, right), self.insides)
            for left, right in comparisons
            if self.insides.size and not (left is X and right.op == "number")
        }

    def sides(self, low: Array, high: Array) -> Sides:
        if not self._signs:
            return {}
        firsts, lasts = self._stretches
        at = np.maximum(np.searchsorted(firsts, low, side="right") - 1, 0)
        is_inside = (low >= firsts[at]) & (high <= lasts[at])
        return {operands: np.where(is_inside, signs[at], np.nan) for operands, signs in self._signs.items()}
