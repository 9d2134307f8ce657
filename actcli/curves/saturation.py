"""Where a function is nearly flat, and where its results round to its limits."""

import math
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.core.formula.algebra import absolute
from actcli.core.formula.tree import node, number
from actcli.curves.crossings import Run, refine, runs
from actcli.curves.doubts import Doubts
from actcli.curves.floats import EVERY_SCALE, inside, within
from actcli.curves.pieces import floats_around
from actcli.curves.shape import Shape
from actcli.curves.signs import search_signs
from actcli.errors import UnsettledWarning

SATURATED = 0.01  # of the greatest slope


class Tails(NamedTuple):
    """Something holds for all x under `below` and all x over `above`; None where it does not."""

    below: float | None
    above: float | None


def tails_of(stretches: Sequence[Run]) -> Tails:
    below = [run.last for run in stretches if run.first == -math.inf]
    above = [run.first for run in stretches if run.last == math.inf]
    return Tails(
        *(None if not edge else edge[0] if abs(edge[0]) > 1e-322 else 0.0 for edge in (below, above))
    )


def _open_ended(run: Run, shape: Shape) -> Run:
    """A stretch that reaches an end of the span has no end there."""
    low, high = shape.span
    return Run(1, -math.inf if run.first == low else run.first, math.inf if run.last == high else run.last)


def saturated_stretches(shape: Shape, greatest_slope: float) -> tuple[list[Run], Doubts]:
    """Where the slope stays under 1% of its greatest size, or of 1 if it has none; but not just at a turn."""
    least = SATURATED * (abs(greatest_slope) if 0 < abs(greatest_slope) < math.inf else 1)
    excess = node("sub", absolute(shape.tree(1)), number(least))
    found = search_signs(excess, [shape.span], shape.pieces, derivatives=0)
    level = [inside(*piece) for piece in shape.level_pieces(shape.slope)]

    def is_only_a_turn(run: Run) -> bool:
        has_a_turn = any(run.first <= turn.x <= run.last for turn in shape.slope.turns)
        is_a_tail = run.first == -math.inf or run.last == math.inf
        return has_a_turn and not is_a_tail and not any(run.first <= x <= run.last for x in level)

    low = [_open_ended(run, shape) for run in found.runs if run.kind < 0 and run.first < run.last]
    return [run for run in low if not is_only_a_turn(run)], found.doubts


def tails_at_limits(function: Activation, shape: Shape, limits: Array, number_format: NumberFormat) -> Tails:
    """Where the result in a format is the rounded limit itself: saturated, underflowed or overflowed."""
    knots = within(np.append(EVERY_SCALE, floats_around([each.place for each in shape.knots])), shape.span)

    def tails_at(limit: float) -> Tails:
        def is_at_limit(x: Array) -> Array:
            at_limit: Array = function.evaluate(x, 0, number_format) == limit
            return at_limit

        with warnings.catch_warnings(action="ignore", category=UnsettledWarning):  # at an edge itself
            found = runs(*refine(is_at_limit, knots, is_at_limit(knots)))
        return tails_of([_open_ended(run, shape) for run in found if run.kind])

    edges = tails_at(float(limits[0])).below, tails_at(float(limits[1])).above
    return Tails(*(x if x is not None and abs(x) < 2.0**number_format.max_exponent else None for x in edges))
