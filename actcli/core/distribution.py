"""The softmax distribution of each row of a matrix, and the figures that follow from it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import BLOCK, Arithmetic, Precision, blocks
from actcli.core.arithmetic.wide import Array, Real, Wide, as_pair, leading_part, where
from actcli.core.compiling.loops import Loop
from actcli.errors import FunctionError


class Entry(NamedTuple):
    """What the terms of a sum are made from."""

    exponent: Real  # (x − max) / temperature
    weight: Real  # e^exponent

    @property
    def finite_exponent(self) -> Real:
        """0 where the weight is, so that 0·∞ cannot arise."""
        return where(self.weight > 0, self.exponent, 0.0)


Terms = Callable[..., Sequence[Real]]  # takes an Entry of each distribution, then any columns


def without_infinite_peaks(x: Array) -> tuple[Array, Array]:
    """x and each row's maximum, after rewriting a row with one +inf as its limit: 0 there, −inf elsewhere.

    The maximum is not finite in just those rows that have no softmax.
    """
    peak = x.max(axis=1, keepdims=True)
    if (peak == np.inf).any():
        infinite = x == np.inf
        single = (peak == np.inf) & (infinite.sum(axis=1, keepdims=True) == 1)
        x, peak = np.where(single, np.where(infinite, 0.0, -np.inf), x), np.where(single, 0.0, peak)
    return x, peak


def rank_one_jacobian(left: Real, right: Real, diagonal: Real, precision: Precision) -> Array:
    """For each row, the matrix −left_i·right_j with its diagonal replaced."""
    count, width = right.shape
    result = np.empty((count, width, width), precision.format.storage)
    for part in blocks(width, BLOCK // width):
        result[:, part] = precision.round(-left[:, part, None] * right[:, None, :])
    result[:, range(width), range(width)] = precision.round(diagonal)
    return result


class _Weighing(NamedTuple):
    """All that a loop's instructions depend on. The temperature itself is an operand."""

    arithmetic: Arithmetic
    is_frozen: bool  # the temperature is 0
    is_warm: bool  # it is over 1
    divides: bool  # it is not 1

    def exponent(self, x: Real, peak: Real, temperature: Real) -> Real:
        """Subtracting first is exact, and keeps close logits apart."""
        lift = self.arithmetic.lift
        if self.is_frozen:
            return lift(where(x == peak, 0.0, where(x < peak, -np.inf, np.nan)))
        if self.is_warm:  # in halves, since the difference may overflow where the quotient does not
            return (lift(x / 2) - lift(peak / 2)) / (temperature / 2)
        return (lift(x) - lift(peak)) / temperature if self.divides else lift(x) - lift(peak)

    def entry(self, x: Real, peak: Real, temperature: Real) -> Entry:
        return Entry(exponent := self.exponent(x, peak, temperature), np.exp(exponent))


class Distribution:
    """softmax(x / temperature) for each row of x. The caller silences NumPy's warnings.

    It keeps nothing as large as x: each figure is a loop that works out the weights afresh.
    """

    def __init__(self, x: Array, precision: Precision, temperature: float = 1.0) -> None:
        self._given = x
        self._x, self.peak = without_infinite_peaks(x)
        self.precision, self._temperature = precision, temperature
        self._weighing = _Weighing(precision.arithmetic, temperature == 0, temperature > 1, temperature != 1)
        self._operands = self._x, self.peak, np.full((1, 1), temperature, np.float64)
        self._rest: Real = None

    def of_rows(self, rows: Array) -> "Distribution":
        chosen = Distribution(self._given[rows], self.precision, self._temperature)
        chosen._rest = None if self._rest is None else self._rest[rows]
        return chosen

    def sums(self, terms: Terms, *others: "Distribution", columns: Sequence[Real] = ()) -> list[Real]:
        """The sum of each term along each row. The same pass finds the total, if that is not yet known."""
        every, finds_total = (self, *others), self._rest is None
        loop = Loop(_summed, terms, tuple(each._weighing for each in every), finds_total)
        operands = [*(operand for each in every for operand in each._operands), *_as_operands(columns)]
        sums = list(map(self.precision.lift, loop.sum(*operands)))
        if finds_total:
            below, peaks, *sums = sums
            self._rest = below + (peaks - 1)
        return sums

    @property
    def rest(self) -> Real:
        """The total less one peak's weight of 1, summed apart so that it keeps its digits when tiny."""
        if self._rest is None:
            self.sums(_no_terms)
        return self._rest

    @property
    def total(self) -> Real:
        return self.rest + 1

    @property
    def log_total(self) -> Real:
        return where(np.isfinite(self.peak), np.log1p(self.rest), np.nan)

    @property
    def top(self) -> Array:
        """The position of each row's greatest entry; of equal ones, the earliest."""
        top: Array = self._given.argmax(axis=1)
        return top

    def probabilities(self) -> Array:
        return self._map(_scaled_weight, 1 / self.total)

    def weights(self) -> Array:
        """Each probability over the greatest in its row."""
        return self._map(_scaled_weight, np.ones((1, 1)))

    def log_probabilities(self) -> Array:
        return self._map(_lowered_exponent, self.log_total)

    def log_probabilities_at(self, columns: Array) -> Array:
        """The log-probabilities of some entries: `columns` has a row of positions for each vector."""
        return self.precision.round(self.exponents_at(columns) - self.log_total)

    def probabilities_at(self, columns: Array) -> Array:
        return self.precision.round(np.exp(self.exponents_at(columns)) / self.total)

    def entropy(self) -> Array:
        """In nats: ln(total) − Σ weight·exponent / total. Both terms are positive."""
        (weighted,) = self.sums(_weighted_exponent)
        return self.precision.round(self.log_total - weighted / self.total)[:, 0]

    def logsumexp(self) -> Array:
        """ln Σ e^(x/temperature)."""
        peak = self.peak if self._x is self._given else self._given.max(axis=1, keepdims=True)
        scaled = where(peak == 0, 0.0, self.precision.lift(peak) / self._temperature)
        return self.precision.round(where(np.isinf(peak), peak, scaled + self.log_total))[:, 0]

    def jacobian(self, columns: Array | None = None, *, log: bool = False) -> Array:
        """∂p_i/∂x_j, or ∂ln p_i/∂x_j, among the entries in `columns` or among all."""
        if self._temperature == 0:
            raise FunctionError("the Jacobian needs a temperature above 0.")
        shifted = self.exponents_at(columns)
        p = np.exp(shifted) / self.total
        left = (self.precision.lift(np.ones(p.shape)) if log else p) / self._temperature
        return rank_one_jacobian(left, p, left * self._complement(shifted), self.precision)

    def loss_gradient(self, targets: Array) -> Array:
        """(p − y)/temperature, where y is 1 at each row's target."""
        if self._temperature == 0:
            raise FunctionError("the gradient needs a temperature above 0.")
        gradient = self._map(_gradient, 1 / self.total)
        own = (0.0 - self._complement(self.exponents_at(targets[:, None]))) / self._temperature
        np.put_along_axis(gradient, targets[:, None], self.precision.round(own), axis=1)
        return gradient

    def exponents_at(self, columns: Array | None = None) -> Real:
        """(x − max) / temperature, of the entries in `columns` or of all."""
        x = self._x if columns is None else self._x[np.arange(len(self._x))[:, None], columns]
        return self._weighing.exponent(*map(leading_part, (x, self.peak, self._temperature)))

    def _complement(self, shifted: Real) -> Real:
        """1 − p, which at the peak would cancel."""
        return where(shifted < 0, 1 - np.exp(shifted) / self.total, self.rest / self.total)

    def _map(self, value: Callable[..., Real], column: Real) -> Array:
        loop = Loop(_mapped, value, self._weighing, self.precision)
        (result,) = loop.map(*self._operands, *_as_operands([column]))
        return result.astype(self.precision.format.storage, copy=False)


def _as_operands(columns: Sequence[Real]) -> list[Array]:
    """The two parts of each."""
    return [np.zeros((1, 1)) if part is None else part for column in columns for part in as_pair(column)]


def _summed(terms: Terms, weighings: Sequence[_Weighing], finds_total: bool, *operands: Real) -> list[Real]:
    entries = [each.entry(*operands[3 * at : 3 * at + 3]) for at, each in enumerate(weighings)]
    parts, lift = operands[3 * len(entries) :], weighings[0].arithmetic.lift
    found = terms(*entries, *map(lift, map(Wide, parts[::2], parts[1::2])))
    if not finds_total:
        return list(found)
    is_peak = leading_part(entries[0].exponent) == 0
    return [where(is_peak, 0.0, entries[0].weight), is_peak, *found]


def _mapped(
    value: Callable[..., Real], weighing: _Weighing, precision: Precision, *operands: Real
) -> list[Array]:
    x, peak, temperature, *column = operands
    exponent = weighing.exponent(x, peak, temperature)
    return [precision.nearest(value(exponent, precision.lift(Wide(*column)), temperature))]


def _no_terms(_: Entry) -> list[Real]:
    return []


def _weighted_exponent(entry: Entry) -> list[Real]:
    return [entry.weight * entry.finite_exponent]


def _scaled_weight(exponent: Real, scale: Real, _: Real) -> Real:
    return np.exp(exponent) * scale


def _gradient(exponent: Real, scale: Real, temperature: Real) -> Real:
    return np.exp(exponent) * scale / temperature


def _lowered_exponent(exponent: Real, log_total: Real, _: Real) -> Real:
    return exponent - log_total
