"""Stable formulas written by hand: an optional speed-up, which the tests hold to each definition."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Array, Real, Wide, where
from actcli.core.evaluation import Estimate

Formula = Callable[..., Real]  # takes x, then the parameters in their declared order

_LARGEST = np.finfo(np.float64).max
_MODERATE = 1e3  # beyond this, or its reciprocal, a parameter may overflow or underflow on the way


class Fast(NamedTuple):
    value: Formula
    slope: Formula
    curvature: Formula
    limits: Callable[..., tuple[float, float]]  # the value at −∞ and at +∞, given the parameters
    joins: Callable[..., tuple[float, ...]] = lambda *_: ()  # where pieces meet, given the parameters
    cancels: Callable[..., Array | None] = lambda *_: None  # given the order, y, x and the parameters
    is_rational: Callable[[Array], Array | bool] = lambda _: False  # where it takes only + − × ÷

    def suits(self, settings: Collection[float]) -> bool:
        return all(value == 0 or 1 / _MODERATE <= abs(value) <= _MODERATE for value in settings)

    def of_order(self, order: int) -> Formula:
        return (self.value, self.slope, self.curvature)[order]

    def estimate(self, x: Array, order: int, settings: Collection[float], arithmetic: Arithmetic) -> Estimate:
        is_finite = np.isfinite(x).all()
        # Every derivative has reached its limit by the largest float; a value may still be growing.
        finite_x = x if is_finite else np.clip(x, -_LARGEST, _LARGEST)
        lifted = [arithmetic.lift(each) for each in (finite_x, *settings)]
        y = self.of_order(order)(*lifted)
        unsure = self.cancels(order, y, *lifted)
        if not is_finite:
            if order == 0:
                y = where(np.isinf(x), where(x < 0, *self.limits(*settings)), y)
            y = where(np.isnan(x), np.nan, y)
        has_limit = False if is_finite else ~np.isfinite(x)
        lifted_y = y if isinstance(y, Wide) else arithmetic.lift(y)
        return Estimate(lifted_y, None, unsure, self.is_rational(x) | has_limit)


def everywhere(_: Array) -> bool:
    return True


def where_positive(x: Array) -> Array:
    return x > 0
