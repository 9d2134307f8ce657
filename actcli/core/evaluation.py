"""Settling each value by the cheapest route that can: plain arithmetic, then wide, then exact."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import Precision, blocks
from actcli.core.arithmetic.wide import Array, Real, Wide, as_pair


class Estimate(NamedTuple):
    y: Real
    bound: Array | None = None  # on its error; None for a fast formula, whose error is known to be small
    unsure: Array | None = None  # where a fast formula is not to be trusted
    is_exact: Array | bool = False  # where a fast formula in wide arithmetic meets a tie only if there is one


Route = Callable[[Array], Estimate]  # takes a block of float64

_FAST_PLAIN, _FAST_WIDE = 2.0**-36, 2.0**-55  # the relative errors of fast formulas, with room to spare


class Within(NamedTuple):
    """The goal of a float64 within a relative tolerance before its rounding."""

    tolerance: float
    storage: type = np.float64

    def finish(self, y: Real) -> Array:
        result: Array = pairs.nearest(as_pair(y))
        return result

    def judge(self, estimate: Estimate) -> tuple[Array, Array | None]:
        """The results, and which of them are in doubt."""
        result = self.finish(estimate.y)
        if estimate.bound is None:
            return result, None
        return result, ~(estimate.bound <= np.nan_to_num(abs(result.real)) * self.tolerance)

    def agree(self, low: Pair, high: Pair) -> Array:
        width = (high[0] - low[0]) + (high[1] - low[1])  # type: ignore[operator]
        has_no_low_part = np.isinf(low[0]) | (abs(low[0]) < 2.0**-900)
        same: Array = (has_no_low_part & (low[0] == high[0])) | (width < abs(low[0]) * 2.0**-80)
        return same


class PairWithin(Within):
    """The same, keeping the low part: a result's real and imaginary parts are the pair."""

    def finish(self, y: Real) -> Array:
        hi, lo = as_pair(y)
        result = np.array(hi, np.complex128)
        result.imag = 0.0 if lo is None else pairs.finite_or_zero(lo)
        return result


class Rounded(NamedTuple):
    """The goal of the nearest number of a narrow format."""

    format: NumberFormat

    @property
    def storage(self) -> type:
        return self.format.storage

    def finish(self, y: Real) -> Array:
        return Precision(self.format, wide=True).round(y)

    def judge(self, estimate: Estimate) -> tuple[Array, Array | None]:
        y, bound = estimate.y, estimate.bound
        hi, lo = as_pair(y)
        if bound is None and not isinstance(y, Wide):
            low, high = self.format.round(hi * (1 - _FAST_PLAIN)), self.format.round(hi * (1 + _FAST_PLAIN))
            return low, (low != high) & (low == low)
        if bound is None:
            bound = pairs.finite_or_zero(abs(hi) * _FAST_WIDE) * np.logical_not(estimate.is_exact)
        if lo is None and not isinstance(y, Wide):
            margin = 2 * bound + abs(hi) * (bound > 0) * 2.0**-52
            low, high = self.format.round(hi - margin), self.format.round(hi + margin)
        else:
            low, high = self.finish(Wide(hi, lo) - bound), self.finish(Wide(hi, lo) + bound)
        return self.finish(y), ((low != high) | ~np.isfinite(bound)) & (bound != 0)

    def agree(self, low: Pair, high: Pair) -> Array:
        same: Array = self.finish(Wide(*low)) == self.finish(Wide(*high))
        return same


Goal = Within | Rounded


@np.errstate(all="ignore")
def settle(x: Array, routes: Sequence[Route], exact: Callable[[Array, Goal], Pair], goal: Goal) -> Array:
    """The results for a flat array. Each route gets only the values that those before it left in doubt."""
    if not routes:
        return goal.finish(Wide(*exact(x, goal)))
    result: Array = np.empty(len(x), goal.storage)
    doubts = []
    for block in blocks(len(x)):
        estimate = routes[0](x[block].astype(x.dtype if x.dtype.kind == "c" else np.float64, copy=False))
        result[block], in_doubt = goal.judge(estimate)
        if estimate.unsure is not None:
            in_doubt = estimate.unsure if in_doubt is None else in_doubt | estimate.unsure
        if in_doubt is not None and in_doubt.any():
            doubts.append(block.start + np.flatnonzero(np.broadcast_to(in_doubt, result[block].shape)))
    if doubts:
        rest = np.concatenate(doubts)
        result[rest] = settle(x[rest], routes[1:], exact, goal)
    return result
