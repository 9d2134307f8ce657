"""Integrals against the standard normal density, by adaptive Clenshaw-Curtis quadrature.

A panel has nodes at its own ends, so it cannot miss the flank of a peak that stands at an edge.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.curves.floats import steps_between, within

REACH = 37.5  # standard deviations, past which the density underflows
MOST_PANELS = 20_000

_FIRST_EDGES = np.sinh(np.linspace(-4.3, 4.3, 87))
_AIM, _ACCEPTED = 1e-12, 1e-10  # the error of the coarser rule, for the size of the integrand
_MOST_ROUNDS, _PARTS = 50, 4
_AMONG_THE_WORST = 1e-4  # a panel is split if its error is at least this share of the greatest


def _weights(intervals: int) -> Array:
    """On [0, 1], for the nodes (1 − cos(kπ/intervals))/2."""
    angles, k = np.arange(intervals + 1) * math.pi / intervals, np.arange(1, intervals // 2 + 1)
    weights: Array = 1 - (np.where(k < k[-1], 2, 1) / (4 * k * k - 1)) @ np.cos(2 * np.outer(k, angles))
    weights[[0, -1]] /= 2
    return weights / intervals


_NODES = (1 - np.cos(np.arange(17) * math.pi / 16)) / 2
_FINE, _COARSE = _weights(16), _weights(8)  # the coarse rule takes every other node


class Integrals(NamedTuple):
    """Each is None if it does not converge."""

    mean: float | None = None
    mean_size: float = math.nan
    root_mean_square: float | None = None
    deviation: float | None = None


class _Panels:
    """A row of nodes and of values for each. The values are scaled so that their squares stay in range."""

    def __init__(self, z: Array, y: Array) -> None:
        self.z, self.y, self.width = z, y, z[:, -1:] - z[:, :1]
        self.root_density = np.exp(-z * z / 4) / (2 * math.pi) ** 0.25
        self.scale = float(abs(y * self.root_density).max()) or 1.0
        self.scaled = y * self.root_density / self.scale
        self.integrands = np.array([self.scaled * self.root_density, self.scaled * self.scaled])
        self.sizes = self.total(abs(self.integrands))[:, None] + 1e-320
        self.can_split = steps_between(z[:, 0], z[:, -1]) > len(_NODES)

    def total(self, integrand: Array) -> Array:
        total: Array = (integrand * self.width @ _FINE).sum(axis=-1)
        return total

    @cached_property
    def errors(self) -> Array:
        """For the mean and for the mean square, that of each panel."""
        by_rule = self.integrands * self.width @ _FINE, self.integrands[..., ::2] * self.width @ _COARSE
        errors: Array = abs(by_rule[0] - by_rule[1]) / self.sizes
        return errors

    @property
    def to_split(self) -> Array:
        least = np.maximum(self.errors.max(axis=1) * _AMONG_THE_WORST, _AIM / len(self.z))
        is_wanting = (self.errors > least[:, None]) & (self.errors.sum(axis=1) > _AIM)[:, None]
        return np.flatnonzero(is_wanting.any(axis=0) & self.can_split)

    @property
    def integrals(self) -> Integrals:
        """What lies past the reach or between two floats is left out, so it must be negligible."""
        unseen_width = np.where(self.can_split[:, None], abs(self.z) >= REACH, self.width)
        left_out = (abs(self.integrands) * unseen_width).max(axis=(1, 2)) / self.sizes[:, 0]
        has_mean, has_square = self.errors.sum(axis=1) + left_out < _ACCEPTED
        mean, square = self.total(self.integrands).tolist()
        spread = float(self.total(np.square(self.scaled - mean * self.root_density)))
        return Integrals(
            mean * self.scale if has_mean else None,
            float(self.sizes[0, 0]) * self.scale,
            math.sqrt(square) * self.scale if has_square else None,
            math.sqrt(spread) * self.scale if has_square else None,
        )


def _nodes(left: Array, right: Array) -> Array:
    nodes: Array = np.minimum(left[:, None] + (right - left)[:, None] * _NODES, right[:, None])
    nodes[:, -1] = right
    return nodes


@np.errstate(all="ignore")
def integrate(values: Callable[[Array], Array], features: Array, joins: Array) -> Integrals:
    """The first panels end at the features. `joins` has a row of the floats beside each, which is skipped."""
    edges = within(np.r_[_FIRST_EDGES, features, joins.ravel()], (-REACH, REACH))
    edges = edges[~np.isin(np.nextafter(edges, -np.inf), joins[:, 0]) | np.isin(edges, joins)]
    z = _nodes(edges[:-1], edges[1:])
    is_join = np.isin(z[:, 0], joins[:, 0])
    z[is_join] = np.where(_NODES < 0.5, z[is_join, :1], z[is_join, -1:])
    panels = _Panels(z, values(z))
    for _ in range(_MOST_ROUNDS):
        if not (chosen := panels.to_split).size or len(panels.z) + _PARTS * len(chosen) > MOST_PANELS:
            break
        ends = panels.z[chosen, :1] + panels.width[chosen] * np.linspace(0, 1, _PARTS + 1)
        ends[:, -1] = panels.z[chosen, -1]
        z = _nodes(ends[:, :-1].ravel(), ends[:, 1:].ravel())
        kept_z, kept_y = (np.delete(each, chosen, axis=0) for each in (panels.z, panels.y))
        panels = _Panels(np.r_[kept_z, z], np.r_[kept_y, values(z)])
    return panels.integrals if np.isfinite(panels.y).all() else Integrals()
