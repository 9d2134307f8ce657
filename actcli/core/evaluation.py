"""Ziv's strategy: estimate every value cheaply, and redo in higher precision only those left in doubt.

The routes are plain float64, then double-double ("wide") arithmetic, then Arb's balls. A goal says how
accurate a result must be, and so which routes are worth trying and which estimates are in doubt.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import Arithmetic, Precision, blocks
from actcli.core.arithmetic.wide import Array, Real, Wide, as_pair


class Estimate(NamedTuple):
    y: Real
    bound: Array | None = None  # on its error; None for a fast formula, whose error is known to be small
    unsure: Array | None = None  # where a fast formula is not to be trusted
    is_exact: Array | bool = False  # where a fast formula is rational, so a tie in wide arithmetic is real


Route = Callable[..., Estimate]  # takes a block of each input, as float64
ExactRoute = Callable[..., Pair]  # takes the values of each input that are still in doubt

_FAST_PLAIN, _FAST_WIDE = 2.0**-36, 2.0**-55  # the most relative error of a fast formula in each arithmetic


class Within(NamedTuple):
    """The goal of a float64 within a relative tolerance before its rounding."""

    tolerance: float

    @property
    def arithmetics(self) -> Sequence[Arithmetic]:
        return (Arithmetic.PLAIN, Arithmetic.WIDE) if self.tolerance >= _FAST_PLAIN else (Arithmetic.WIDE,)

    def allocate(self, count: int) -> Array:
        return np.empty(count)

    def finish(self, y: Real) -> Array:
        result: Array = pairs.nearest(as_pair(y))
        return result

    def high_parts(self, results: Array) -> Array:
        return results

    def judge(self, estimate: Estimate) -> tuple[Array, Array | None]:
        """The results, and which of them are in doubt."""
        result = self.finish(estimate.y)
        if estimate.bound is None:
            return result, None
        return result, ~(estimate.bound <= np.nan_to_num(abs(self.high_parts(result))) * self.tolerance)

    def agree(self, low: Pair, high: Pair) -> Array:
        """Whether the two ends of each of Arb's balls are close enough to stand for one result."""
        width = (high[0] - low[0]) + (high[1] - low[1])  # type: ignore[operator]
        has_no_low_part = np.isinf(low[0]) | (abs(low[0]) < 2.0**-900)
        same: Array = (has_no_low_part & (low[0] == high[0])) | (width < abs(low[0]) * 2.0**-80)
        return same


class PairWithin(Within):
    """The same goal with no rounding. Its results are two rows: the high parts, then the low ones."""

    def allocate(self, count: int) -> Array:
        return np.empty((2, count))

    def finish(self, y: Real) -> Array:
        hi, lo = as_pair(y)
        return np.vstack(np.broadcast_arrays(hi, 0.0 if lo is None else pairs.finite_or_zero(lo)))

    def high_parts(self, results: Array) -> Array:
        highs: Array = results[0]
        return highs


class Rounded(NamedTuple):
    """The goal of the nearest number of a narrow format."""

    format: NumberFormat

    @property
    def arithmetics(self) -> Sequence[Arithmetic]:
        return Arithmetic.PLAIN, Arithmetic.WIDE

    def allocate(self, count: int) -> Array:
        return np.empty(count, self.format.storage)

    def finish(self, y: Real) -> Array:
        return Precision(self.format, Arithmetic.WIDE).round(y)

    def high_parts(self, results: Array) -> Array:
        return results

    def judge(self, estimate: Estimate) -> tuple[Array, Array | None]:
        """Ziv's rounding test: a result is in doubt unless both ends of its error bound round alike."""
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
def settle(inputs: Sequence[Array], routes: Sequence[Route], exact: ExactRoute, goal: Goal) -> Array:
    """The results for flat inputs of one length. Each route gets only what those before it left in doubt."""
    if not routes:
        return goal.finish(Wide(*exact(*inputs)))
    results, doubts = goal.allocate(len(inputs[0])), []
    for block in blocks(len(inputs[0])):
        operands = [each[block].astype(np.float64, copy=False) for each in inputs]
        estimate = routes[0](*operands)
        results[..., block], in_doubt = goal.judge(estimate)
        if estimate.unsure is not None:
            in_doubt = estimate.unsure if in_doubt is None else in_doubt | estimate.unsure
        if in_doubt is not None and in_doubt.any():
            doubts.append(block.start + np.flatnonzero(np.broadcast_to(in_doubt, operands[0].shape)))
    if doubts:
        rest = np.concatenate(doubts)
        results[..., rest] = settle([each[rest] for each in inputs], routes[1:], exact, goal)
    return results
