"""What is to be fitted: a function on a range, where it breaks, and its true values."""

import math
from functools import cached_property

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.goals import PairWithin
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array, Wide
from actcli.core.decimals import with_exact_decimals
from actcli.core.evaluation import settle
from actcli.core.formula.tree import Node, node
from actcli.curves.floats import EVERY_SCALE, inside, neighbour
from actcli.curves.pieces import floats_around
from actcli.curves.places import evaluate
from actcli.curves.shape import shape_of
from actcli.curves.zeros import pieces_of, zeros_of
from actcli.errors import ActError
from actcli.rows import Span

_TRUTH = PairWithin(2.0**-66)  # well past what coefficients in float64 can follow
_EXTREME = 1e250  # past this size and its reciprocal, pairs of floats lose digits
_CLOSING_IN = 2.0 ** -np.arange(3, 26, 0.5)  # shares of the range
_MOST_TURNS = 2000


class Target:
    """Its decimals are exact, as they are for `compare`."""

    def __init__(
        self, function: Activation, order: int, span: Span, is_relative: bool, number_format: NumberFormat
    ) -> None:
        self.span, self.is_relative, self.number_format = span, is_relative, number_format
        self.root = with_exact_decimals(function).expression.differentiate(order).root
        self._shape, self._name = shape_of(self.root, span), function.label + "'" * order
        self._refuse_gaps()
        self.zero = self._only_zero() if is_relative else None

    def error_of(self, approximation: Node) -> Node:
        gap = node("sub", approximation, self.root)
        return node("div", gap, self.root) if self.is_relative else gap

    def values(self, x: Array) -> Wide:
        """NaN at a hole, as that of sin(x)/x, and at a root if the error is relative."""
        hi, lo = settle(self.root, [x], _TRUTH)
        for join in self._shape.joins:
            if join.is_jump and join.place.zero_of:  # its nearest float stands for it, on whichever side
                hi[x == join.x], lo[x == join.x] = join.at, 0
        if self.zero:
            hi[abs(x - self.zero[0]) < (self.span[1] - self.span[0]) * 2.0**-60] = np.nan
        is_lost = (abs(hi) > _EXTREME) | ((abs(hi) < 1 / _EXTREME) & self.is_relative)
        if is_lost.any():
            size = "large" if abs(hi[is_lost][0]) > 1 else "small"
            raise ActError(
                f"{self._name} is too {size} to fit near x = {x[is_lost][0]:g}.", "Narrow the --range."
            )
        return Wide(hi, lo)

    @cached_property
    def joins(self) -> list[float]:
        return [each.x for each in self._shape.joins if self.span[0] < each.x < self.span[1]]

    @cached_property
    def singularities(self) -> list[float]:
        """The corners, poles and edges in the range or close to it. A ratio's poles crowd toward them."""
        (low, high), width = self.span, self.span[1] - self.span[0]
        return [place.x for place in pieces_of(self.root, (low - width / 8, high + width / 8)).joins]

    @cached_property
    def jumps(self) -> list[Span]:
        """The neighbouring floats between which the value jumps."""
        found = []
        for each in self._shape.joins:
            at = each.right if math.isnan(each.at) else each.at
            if abs(at - each.left) > 0:
                found.append((neighbour(each.x, -1), each.x))
            if abs(each.right - at) > 0:
                found.append((each.x, neighbour(each.x, 1)))
        return found

    @cached_property
    def landmarks(self) -> Array:
        """Points that an even spread could miss: at every scale, at each turn, and near each join."""
        offsets = (self.span[1] - self.span[0]) * np.r_[_CLOSING_IN, -_CLOSING_IN]
        joins = self._shape.pieces.joins
        return np.unique(
            np.r_[
                EVERY_SCALE[abs(EVERY_SCALE) > min(abs(offsets).min(), 2.0**-10)],
                [turn.x for turn in self._shape.slope.turns[:_MOST_TURNS]],
                floats_around(joins),
                np.add.outer([place.x for place in joins], offsets).ravel(),
            ]
        )

    def _refuse_gaps(self) -> None:
        shape, hint = self._shape, "Choose a --range within its domain."
        if shape.pieces.doubts.unknown:
            raise ActError(f"{self._name} has too many corners or poles to fit.", "Narrow the --range.")
        edges = sorted({*self.span, *(each.x for each in shape.joins)})
        insides = list(map(inside, edges, edges[1:]))
        for low, high, y in zip(edges, edges[1:], evaluate(self.root, insides), strict=False):
            if math.isnan(y):
                raise ActError(f"{self._name} is undefined between x = {low:g} and {high:g}.", hint)
        for each in shape.joins:
            if each.is_pole or math.isinf(each.at):
                raise ActError(f"{self._name} is not defined at x = {each.x:g}, where it has no bound.", hint)

    def _only_zero(self) -> tuple[float, int] | None:
        """The root and its order. A relative error is bounded only if the fit has exactly that root too."""
        (low, high), hint = self.span, "Leave out --relative, or narrow the --range."
        places = [end for stretch in zeros_of(self.root, self.span).stretches for end in stretch]
        wider = zeros_of(self.root, (neighbour(low, -1), neighbour(high, 1)))  # an end at pi/2 means π/2
        places += [place for place in wider.points if low <= place.x <= high]
        if not places:
            return None
        x = places[0].x
        if len(places) > 1:
            first, second = sorted(place.x for place in places)[:2]
            raise ActError(
                f"{self._name} is 0 at x = {first:g} and {second:g}, and a relative fit matches one root.",
                hint,
            )
        is_held = not places[0].zero_of and self.number_format.holds(x)
        if not (is_held and (order := self._order_of_zero(x))):
            raise ActError(f"no fit can match the root of {self._name} near x = {x:g} exactly.", hint)
        return x, order

    @np.errstate(all="ignore")
    def _order_of_zero(self, x: float) -> int | None:
        """The k for which it goes as the k-th power of the distance, on each side; None if there is none."""
        step = max(min(self.span[1] - self.span[0], 1) * 2.0**-30, 16 * math.ulp(x))
        step = 2.0 ** math.floor(math.log2(step))
        steps = np.array([side * step for side, end in zip((-1, 1), self.span, strict=True) if end != x])
        powers = np.log2(evaluate(self.root, x + 2 * steps) / evaluate(self.root, x + steps))
        order = np.rint(powers[0])
        return int(order) if order > 0 and (abs(powers - order) < 0.01).all() else None
