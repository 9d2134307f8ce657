"""The mean, variance and mean square slope of a function whose input is normal, by adaptive quadrature."""

import math
from collections.abc import Callable
from functools import cache
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.goals import Within
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle
from actcli.core.formula.enclosures import enclose
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node, X, node, number, substitute
from actcli.curves.breaks import examine_joins
from actcli.curves.cells import count_waves
from actcli.curves.floats import WHOLE_LINE, inside, steps_between, within
from actcli.curves.shape import Shape, shape_of
from actcli.curves.signs import sign_of

_REACH = 37.5  # standard deviations, past which the density underflows
_BULK = (-5.0, 5.0)  # where every wave and pole counts
_FIRST_EDGES = np.sinh(np.linspace(-4.3, 4.3, 87))
_AIM, _ACCEPTED = 1e-12, 1e-10  # the error of the coarser rule, for the size of the integrand
_MOST_ROUNDS, _MOST_PANELS, _MOST_JOINS = 50, 20_000, 2000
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


class _Integrals(NamedTuple):
    mean: float | None
    mean_size: float
    root_mean_square: float | None
    deviation: float | None


@np.errstate(all="ignore")
def moments_of(root: Node, normal: Normal) -> Moments:
    slope = expression_of(root).differentiate(1).root
    if normal != STANDARD:  # z stays the variable, since a float x could not follow a tiny deviation
        x = node("add", number(normal.mean), node("mul", number(normal.deviation), X))
        root, slope = substitute(root, {}, x), substitute(slope, {}, x)
    has_waves = bool(expression_of(root).angles)
    if count_waves(root, [_BULK])[0] > _MOST_PANELS:
        return Moments()
    shape = shape_of(root, (-_REACH, _REACH), _MOST_JOINS) if has_waves else shape_of(root, WHOLE_LINE)
    if shape.pieces.doubts.unknown or _has_a_far_pole(shape):
        return Moments()
    mean, mean_size, root_mean_square, deviation = _integrate(root, shape)
    if mean is None:
        return Moments()
    if deviation is not None and deviation < abs(mean) * _NEARLY_CONSTANT:
        deviation = _integrate(
            node("sub", root, substitute(root, {}, number(inside(-1, 1)))), shape
        ).deviation
    variance, square_slope = (
        None if size is None else _rounded(size * size)
        for size in (deviation, _integrate(slope, shape).root_mean_square)
    )
    return Moments(
        _rounded(mean, mean_size), abs(mean) < 0.01 * mean_size, root_mean_square, variance, square_slope
    )


def _has_a_far_pole(shape: Shape) -> bool:
    """Far out, where the density would hide it. A nearer one shows in the sum, unless it is integrable."""
    joins = [place for place in shape.pieces.joins if _BULK[1] < abs(place.x) < _REACH]
    (beside,) = enclose([shape.root], *np.array([place.floats_beside for place in joins]).reshape(-1, 2).T)
    return any(
        examine_joins(shape.root, [place])[0].is_pole for place in compress(joins, beside.sizes[1] == np.inf)
    )


def _rounded(value: float, size: float = 0.0) -> float:
    size = size or abs(value)
    return round(value, _DIGITS - 1 - math.floor(math.log10(size))) + 0.0 if 0 < size < math.inf else value


@cache
def _clenshaw_curtis(intervals: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, 1]. Every other node belongs to the rule with half as many."""
    angles, k = np.arange(intervals + 1) * math.pi / intervals, np.arange(1, intervals // 2 + 1)
    weights = 1 - (np.where(k < k[-1], 2, 1) / (4 * k * k - 1)) @ np.cos(2 * np.outer(k, angles))
    weights[[0, -1]] /= 2
    return (1 - np.cos(angles)) / 2, weights / intervals


def _values_of(root: Node, shape: Shape) -> Callable[[Array], Array]:
    """Where the function is level one value serves, since that of an identity needs Arb."""
    level = (
        shape.level_pieces(shape.slope) if (sign_of(shape.tree(1), shape.pieces.insides) == 0).any() else []
    )

    def values(z: Array) -> Array:
        z = z.copy()
        for low, high in level:
            z[(z > low) & (z < high)] = inside(low, high)
        distinct, places = np.unique(z, return_inverse=True)
        found: Array = settle(root, [distinct], _NODE_VALUES)[0][places].reshape(z.shape)
        return found

    return values


def _integrate(root: Node, shape: Shape) -> _Integrals:
    """Panels start between the inflections, and have nodes at their ends, so no peak can hide."""
    edges = within(np.r_[_FIRST_EDGES, shape.rough_inflections, shape.pieces.edges], (-_REACH, _REACH))
    edges = edges[~np.isin(edges, [place.x for place in shape.pieces.joins if not place.zero_of])]
    (nodes, weights), (_, coarse), values = _clenshaw_curtis(16), _clenshaw_curtis(8), _values_of(root, shape)
    is_join = np.isin(edges[:-1], [place.floats_beside[0] for place in shape.pieces.joins])
    left, right, z, y = edges[:-1], edges[1:], np.empty((0, len(nodes))), np.empty((0, len(nodes)))
    for round_number in count():
        new = np.minimum(left[:, None] + (right - left)[:, None] * nodes, right[:, None])
        if not round_number:  # a join itself may be a hole
            new[is_join] = np.where(nodes < 0.5, left[is_join, None], right[is_join, None])
        z, y = np.r_[z, new], np.r_[y, values(new)]
        width, root_density = z[:, -1:] - z[:, :1], np.exp(-z * z / 4) / (2 * math.pi) ** 0.25
        if not np.isfinite(y).all():
            return _Integrals(None, math.nan, None, None)
        scale = float(abs(y * root_density).max()) or 1.0
        scaled = y * root_density / scale
        integrands = np.array([scaled * root_density, scaled * scaled])
        sizes = (abs(integrands) * width @ weights).sum(axis=1)[:, None] + 1e-320
        errors = abs(integrands * width @ weights - integrands[..., ::2] * width @ coarse) / sizes
        can_split = steps_between(z[:, 0], z[:, -1]) > len(nodes)
        chosen = (
            (errors > _AIM / len(z)).any(axis=0)
            & (errors > errors.max(axis=1)[:, None] / 1e4).any(axis=0)
            & can_split
        )
        is_spent = round_number == _MOST_ROUNDS or len(z) + 3 * chosen.sum() > _MOST_PANELS
        if errors.sum(axis=1).max() < _AIM or not chosen.any() or is_spent:
            break
        parts = z[chosen, :1] + width[chosen] * np.linspace(0, 1, 5)
        parts[:, -1] = z[chosen, -1]
        left, right, z, y = parts[:, :-1].ravel(), parts[:, 1:].ravel(), z[~chosen], y[~chosen]
    # What lies past the reach or between two floats is left out, so it must be negligible.
    left_out = abs(integrands) * np.where(can_split[:, None], abs(z) >= _REACH, width) / sizes[..., None]
    has_mean, has_square = errors.sum(axis=1) + left_out.max(axis=(1, 2)) < _ACCEPTED
    mean = float((integrands[0] * width @ weights).sum())
    spread = float((np.square(scaled - mean * root_density) * width @ weights).sum())
    return _Integrals(
        mean * scale if has_mean else None,
        float(sizes[0, 0]) * scale,
        math.sqrt((integrands[1] * width @ weights).sum()) * scale if has_square else None,
        math.sqrt(spread) * scale if has_square else None,
    )
