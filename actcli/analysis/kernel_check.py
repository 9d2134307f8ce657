"""Judging a kernel's outputs against the true values, a block at a time."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array, Real, Wide, as_pair

WORST_SHOWN = 5
REGION_EDGES = np.array([-100, -10, -1, -1e-3, 1e-3, 1, 10, 100])

_FLOAT64_FLOOR = 1e-300  # under this, the true values are promised only to its ULP
_BINS_PER_OCTAVE_BITS = 5


class Errors(NamedTuple):
    """For each value. A mismatch of NaN or infinity has infinite errors."""

    x: Array
    got: Array
    true: Array
    ulps: Array
    absolute: Array

    def at(self, chosen: Array) -> "Errors":
        return Errors(*(column[chosen] for column in self))

    def worst_with(self, others: "Errors", eligible: Array | np.bool) -> "Errors":
        """The few worst among these, which are in falling order, and the eligible others."""
        least = self.ulps[-1] if len(self.x) == WORST_SHOWN else -1
        rivals = others.at(np.flatnonzero((others.ulps > least) & eligible))
        every = Errors(*map(np.concatenate, zip(self, rivals, strict=True)))
        return every.at(np.argsort(-every.ulps, kind="stable")[:WORST_SHOWN])


@np.errstate(all="ignore")
def true_values(function: Activation, order: int, x: Array, number_format: NumberFormat) -> Real:
    """Plain float64 already has 29 bits more than the narrower formats."""
    hi, lo = function.unrounded(x, order, wide=not number_format.is_narrow)
    return hi if lo is None else Wide(hi, lo)


@np.errstate(all="ignore")
def errors_of(x: Array, got: Array, truth: Real, number_format: NumberFormat) -> Errors:
    hi, lo = pair = as_pair(truth)
    true = pairs.nearest(pair)
    absolute = abs(got - hi if lo is None else (got - hi) - pairs.finite_or_zero(lo))
    sized = true if number_format.is_narrow else np.maximum(abs(true), _FLOAT64_FLOOR)
    ulps = absolute / number_format.ulp(sized)
    rounded = number_format.round(true)
    if not (np.isfinite(ulps).all() and np.isfinite(rounded).all()):
        special = ~(np.isfinite(got) & np.isfinite(rounded))
        verdict = np.where((got == rounded) | (np.isnan(got) & np.isnan(rounded)), 0.0, np.inf)
        largest = np.finfo(np.float64).max  # infinite errors are kept for mismatches
        ulps, absolute = (np.where(special, verdict, np.minimum(each, largest)) for each in (ulps, absolute))
    return Errors(x, got, true, ulps, absolute)


class Region(NamedTuple):
    low: float
    high: float
    values: int
    over: int
    max_ulp: float
    max_abs: float


class Tally:
    """The running result of a check. Its size does not depend on how many values pass through."""

    def __init__(self, max_ulp: float, atol: float) -> None:
        self.allowed_ulps, self.allowed_absolute = max_ulp, atol
        self.mismatches = 0
        self.worst = self.worst_over = Errors(*[np.empty(0)] * 5)
        # A bin is the leading bits of x as a float32, so bins are narrow at every scale and need no range.
        bins = 1 << 9 + _BINS_PER_OCTAVE_BITS
        self._counts, self._over = np.zeros((2, bins), np.int64)
        self._ulps, self._absolute = np.zeros((2, bins))

    def add(self, errors: Errors) -> None:
        mismatched = np.isinf(errors.ulps)
        over = mismatched | ((errors.ulps > self.allowed_ulps) & (errors.absolute > self.allowed_absolute))
        self.mismatches += int(np.count_nonzero(mismatched))
        with np.errstate(all="ignore"):
            bins = (errors.x.astype(np.float32).view(np.uint32) >> 23 - _BINS_PER_OCTAVE_BITS).astype(np.intp)
        self._counts += np.bincount(bins, minlength=len(self._counts))
        self._over += np.bincount(bins[over], minlength=len(self._counts))
        np.maximum.at(self._ulps, bins, errors.ulps)
        np.maximum.at(self._absolute, bins, errors.absolute)
        self.worst = self.worst.worst_with(errors, np.True_)
        self.worst_over = self.worst_over.worst_with(errors, over)

    @property
    def count(self) -> int:
        return int(self._counts.sum())

    @property
    def over(self) -> int:
        return int(self._over.sum())

    @property
    def max_abs(self) -> float:
        return float(self._absolute.max())

    def _bin_x(self) -> Array:
        """The x of least size in each bin."""
        with np.errstate(invalid="ignore"):
            bits = np.arange(len(self._counts), dtype=np.uint32) << 23 - _BINS_PER_OCTAVE_BITS
            return bits.view(np.float32).astype(np.float64)

    def profile(self) -> tuple[Array, Array]:
        """The worst error in each narrow bin of x."""
        x = self._bin_x()
        used = (self._counts > 0) & np.isfinite(x)
        return x[used], self._ulps[used]

    def regions(self) -> Iterator[Region]:
        x = self._bin_x()
        edges = [-math.inf, *REGION_EDGES.tolist(), math.inf]
        index = np.where(
            x < 0, np.searchsorted(REGION_EDGES, x, "left"), np.searchsorted(REGION_EDGES, x, "right")
        )
        index[np.isnan(x)] = len(edges) - 1
        for position, (low, high) in enumerate([*pairwise(edges), (math.nan, math.nan)]):
            inside = index == position
            if count := int(self._counts[inside].sum()):
                worst = float(self._ulps[inside].max()), float(self._absolute[inside].max())
                yield Region(low, high, count, int(self._over[inside].sum()), *worst)
