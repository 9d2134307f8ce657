"""A kernel's errors in narrow bins of x.

A bin is the leading bits of x as a float32, so bins are narrow at every scale and need no range.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.integer_formats import IntegerFormat
from actcli.core.arithmetic.wide import Array
from actcli.kernels.judge import Judge
from actcli.kernels.measures import Errors

_REGION_EDGES = np.array([-np.inf, -100, -10, -1, -1e-3, 1e-3, 1, 10, 100, np.inf])
_DROPPED_BITS = 18
_BINS = 1 << 32 - _DROPPED_BITS


class Region(NamedTuple):
    low: float
    high: float
    values: int
    over: int
    max_ulp: float
    max_abs: float


class Bins(NamedTuple):
    x: Array  # of least size in each
    values: Array
    max_ulp: Array
    max_abs: Array
    allowed_ulps: Array  # for the value with the most ULPs
    over: Array
    subnormal: Array  # failures where both the truth and the output are under the normal numbers
    collapsed: Array  # failures with an output of 0, infinity or NaN
    first_failure: Array  # the least size of x among the failures

    def take(self, chosen: Array | slice) -> "Bins":
        return Bins(*(each[chosen] for each in self))


def _bins_of(x: Array) -> Array:
    bins: Array = (x.astype(np.float32).view(np.uint32) >> _DROPPED_BITS).astype(np.intp)
    return bins


class Profile:
    @np.errstate(invalid="ignore")
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        x = (np.arange(_BINS, dtype=np.uint32) << _DROPPED_BITS).view(np.float32).astype(np.float64)
        (values, over, subnormal, collapsed), maxima = np.zeros((4, _BINS), np.int64), np.zeros((2, _BINS))
        allowed, first = np.full(_BINS, judge.tolerance.ulps), np.full(_BINS, np.inf)
        self._bins = Bins(x, values, maxima[0], maxima[1], allowed, over, subnormal, collapsed, first)

    def add(self, errors: Errors, failed: Errors, ends: tuple[float, float]) -> None:
        """For finite inputs from one end to the other, and those of them that failed."""
        bins, at = self._bins, _bins_of(np.array(ends))
        if at[0] == at[1]:  # as when every input is tried in turn
            bins.values[at[0]] += len(errors.x)
            at, worst = at[:1], errors.at(errors.ulps.argmax(axis=0, keepdims=True))
            worst = worst._replace(absolute=errors.absolute.max(keepdims=True))
        else:
            at, worst = _bins_of(errors.x), errors
            bins.values[:] += np.bincount(at, minlength=_BINS)
        np.maximum.at(bins.max_ulp, at, worst.ulps)
        np.maximum.at(bins.max_abs, at, worst.absolute)
        if self._judge.tolerance.varies:
            is_worst = worst.ulps == bins.max_ulp[at]
            bins.allowed_ulps[at[is_worst]] = worst.allowed_ulps[is_worst]
        if failed.x.size:
            self._add_failures(failed)

    def _add_failures(self, failed: Errors) -> None:
        bins, at = self._bins, _bins_of(failed.x)
        is_subnormal = np.maximum(abs(failed.true), abs(failed.got)) < self._judge.out_format.smallest_normal
        bins.over[:] += np.bincount(at, minlength=_BINS)
        bins.subnormal[:] += np.bincount(at[is_subnormal & (failed.true != 0)], minlength=_BINS)
        bins.collapsed[:] += np.bincount(at[(failed.got == 0) | ~np.isfinite(failed.got)], minlength=_BINS)
        np.minimum.at(bins.first_failure, at, abs(failed.x))

    @property
    def count(self) -> int:
        return int(self._bins.values.sum())

    @property
    def over(self) -> int:
        return int(self._bins.over.sum())

    @property
    def bins(self) -> Bins:
        """Those that have values, in rising order."""
        used = self._bins.take(self._bins.values > 0)
        return used.take(np.argsort(used.x))

    def regions(self) -> Iterator[Region]:
        bins, edges, inputs = self.bins, _REGION_EDGES, self._judge.in_format
        if isinstance(inputs, IntegerFormat):
            edges = np.r_[np.linspace(inputs.least, inputs.largest + 1, 9)[:-1], inputs.largest]
        index = np.where(
            bins.x < 0, *(np.searchsorted(edges[1:-1], bins.x, side) for side in ("left", "right"))
        )
        for position, (low, high) in enumerate(pairwise(edges.tolist())):
            if (inside := bins.take(index == position)).x.size:
                worst = float(inside.max_ulp.max()), float(inside.max_abs.max())
                yield Region(low, high, int(inside.values.sum()), int(inside.over.sum()), *worst)
