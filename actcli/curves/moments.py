"""The mean, variance and mean square slope of a function whose input is normal."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.goals import Within
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle, sign_of
from actcli.core.formula.enclosures import enclose
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node, X, node, number, substitute
from actcli.curves.breaks import examine_joins
from actcli.curves.cells import count_waves
from actcli.curves.floats import WHOLE_LINE, inside
from actcli.curves.pieces import floats_beside
from actcli.curves.quadrature import MOST_PANELS, REACH, Integrals, integrate
from actcli.curves.shape import Shape, shape_of
from actcli.rows import Span

_BULK = (-5.0, 5.0)  # standard deviations within which every wave and pole counts
_MOST_JOINS = 2000
_DIGITS = 14  # of the integrand's size; the rest is the sum's own rounding
_NEARLY_CONSTANT = 1e-3  # a spread under this share of the mean is measured from a value near the middle
_NODE_VALUES = Within(2.0**-47, floor=2.0**-960)


class Normal(NamedTuple):
    mean: float = 0.0
    deviation: float = 1.0


STANDARD = Normal()


class Moments(NamedTuple):
    """Each is None where its integral does not converge, or the function is undefined within reach."""

    mean: float | None = None
    zero_centred: bool | None = None
    root_mean_square: float | None = None
    variance: float | None = None
    mean_square_slope: float | None = None

    @property
    def gain(self) -> float | None:
        """For standard input, the factor on a layer's weights that keeps the mean square at 1."""
        if self.root_mean_square is None:
            return None
        return _rounded(1 / self.root_mean_square) if self.root_mean_square else math.inf


@np.errstate(all="ignore")
def moments_of(root: Node, normal: Normal) -> Moments:
    slope = expression_of(root).differentiate(1).root
    if normal != STANDARD:  # z stays the variable, since a float x could not follow a tiny deviation
        x = node("add", number(normal.mean), node("mul", number(normal.deviation), X))
        root, slope = substitute(root, {}, x), substitute(slope, {}, x)
    if count_waves(root, [_BULK])[0] > MOST_PANELS:
        return Moments()
    has_waves = bool(expression_of(root).angles)
    shape = shape_of(root, (-REACH, REACH), _MOST_JOINS) if has_waves else shape_of(root, WHOLE_LINE)
    if shape.pieces.doubts.unknown or _has_a_far_pole(shape):
        return Moments()
    may_be_level = (sign_of(shape.tree(1), shape.pieces.insides) == 0).any()
    level = shape.level_pieces(shape.slope) if may_be_level else []
    mean, mean_size, root_mean_square, deviation = _integrate(root, shape, level)
    if mean is None:
        return Moments()
    if deviation is not None and deviation < abs(mean) * _NEARLY_CONSTANT:
        nearby = substitute(root, {}, number(inside(-1, 1)))
        deviation = _integrate(node("sub", root, nearby), shape, level).deviation
    variance, square_slope = (
        None if size is None else _rounded(size * size)
        for size in (deviation, _integrate(slope, shape, level).root_mean_square)
    )
    return Moments(
        _rounded(mean, mean_size), abs(mean) < 0.01 * mean_size, root_mean_square, variance, square_slope
    )


def _has_a_far_pole(shape: Shape) -> bool:
    """Far out, where the density would hide it. A nearer one shows in the sum, unless it is integrable."""
    joins = [place for place in shape.pieces.joins if _BULK[1] < abs(place.x) < REACH]
    (beside,) = enclose([shape.root], *floats_beside(joins).T)
    return any(
        examine_joins(shape.root, [place])[0].is_pole for place in compress(joins, beside.sizes[1] == np.inf)
    )


def _rounded(value: float, size: float = 0.0) -> float:
    size = size or abs(value)
    return round(value, _DIGITS - 1 - math.floor(math.log10(size))) + 0.0 if 0 < size < math.inf else value


def _integrate(root: Node, shape: Shape, level: Sequence[Span]) -> Integrals:
    """Between its inflections a function can hide no peak."""

    def values(z: Array) -> Array:
        z = z.copy()
        for low, high in level:  # one value serves there, since each of an identity's needs Arb
            z[(z > low) & (z < high)] = inside(low, high)
        distinct, places = np.unique(z, return_inverse=True)
        found: Array = settle(root, [distinct], _NODE_VALUES)[0][places].reshape(z.shape)
        return found

    return integrate(values, shape.rough_inflections, floats_beside(shape.pieces.joins))
