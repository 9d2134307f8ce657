"""How accurate a result must be. A goal judges estimates, in arithmetic that can be traced.

`judge` takes values and bounds on their errors, and gives the results and then a mask of those in doubt. A
bound of 0 marks an exact value, or a certain NaN or overflow. `finish` makes results of Arb's pairs, once
`agree` has found the two ends of each ball close enough to stand for one.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import Part, nowhere
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array, Real, as_pair

GUESSED = 0.5  # the size of a sign that is likely, but not proved
UNKNOWN_SIGN = np.inf

_PLAIN_REACH = 2.0**-36  # the least tolerance for which plain float64 is worth trying
_BOUND_ERROR = 1 + 2.0**-20  # far more than the roundings that a bound has been through


class Within:
    """A float64 within a relative tolerance before its rounding, or else within an absolute floor."""

    def __init__(self, tolerance: float, floor: float = 0.0) -> None:
        self._tolerance, self._floor = tolerance, floor
        self.tries_plain = tolerance >= _PLAIN_REACH

    def finish(self, y: Pair) -> Sequence[Part]:
        return [pairs.nearest(y)]

    def judge(self, y: Real, bound: Part) -> Sequence[Part]:
        results = self.finish(as_pair(y))
        allowed = pairs.finite_or_zero(abs(results[0])) * self._tolerance + self._floor
        return [*results, ~(bound <= allowed)]

    def agree(self, low: Pair, high: Pair) -> Array:
        width = (high[0] - low[0]) + (high[1] - low[1])  # type: ignore[operator]
        has_no_low_part = np.isinf(low[0]) | (abs(low[0]) < 2.0**-900)
        same: Array = (has_no_low_part & (low[0] == high[0])) | (width < abs(low[0]) * 2.0**-80)
        return same


class PairWithin(Within):
    """The same with no rounding. Its results are the high parts and the low ones."""

    def finish(self, y: Pair) -> Sequence[Part]:
        return [y[0], np.float64(0) if y[1] is None else pairs.finite_or_zero(y[1])]


class Rounded:
    """The nearest number of a format, with ties to even."""

    def __init__(self, number_format: NumberFormat) -> None:
        self._format = number_format
        self.tries_plain = number_format.is_narrow

    def finish(self, y: Pair) -> Sequence[Part]:
        return [self._format.nearest(self._format.ready_to_round(y))]

    def judge(self, y: Real, bound: Part) -> Sequence[Part]:
        """Ziv's rounding test: both ends of the bound must round alike, and have one sign."""
        hi, lo = as_pair(y)
        if nowhere(bound != 0):
            return [*self.finish((hi, lo)), np.False_]
        margin = bound * _BOUND_ERROR + abs(hi if lo is None else lo) * 2.0**-52
        if lo is None:
            low, high = (self._format.nearest(end) for end in (hi - margin, hi + margin))
        elif not self._format.is_narrow:
            low, high = hi + (lo - margin), hi + (lo + margin)
        else:
            low, high = (self.finish(pairs.two_sum(hi, end))[0] for end in (lo - margin, lo + margin))
        return [*self.finish((hi, lo)), ((low != high) | ~(abs(hi) > margin)) & (bound != 0)]

    def agree(self, low: Pair, high: Pair) -> Array:
        """Ends of both signs agree only once they are too small for float64, as those of a true 0 get."""
        has_one_sign = (np.signbit(low[0]) == np.signbit(high[0])) | (low[0] == high[0])
        same: Array = (self.finish(low)[0] == self.finish(high)[0]) & has_one_sign
        return same


rounded_to = cache(Rounded)  # one for each format, since kernels are kept by their goals


class Sign:
    """The true sign, even of a value that underflows. It is 0 where no precision tells the value from 0."""

    tries_plain = True

    def __init__(self, guesses: bool = False, is_thorough: bool = True) -> None:
        self._guesses = guesses  # a value under 2^-(2^39) then needs no Arb, and gives ±`GUESSED`
        self.is_thorough = is_thorough  # or else it leaves unknown what needs the last route or Arb

    def judge(self, y: Real, bound: Part, is_negligible: Part = np.False_) -> Sequence[Part]:
        hi, _ = as_pair(y)
        is_guess = is_negligible & self._guesses & (hi != 0)
        is_settled = (abs(hi) > 2 * bound) | (bound == 0) | is_guess
        return [np.sign(hi) * np.where(is_guess, GUESSED, 1.0), ~is_settled]


TRUE_SIGN, LIKELY_SIGN, QUICK_SIGN = Sign(), Sign(guesses=True), Sign(guesses=True, is_thorough=False)

Goal = Within | Rounded
