"""The softmax distribution of each row of a matrix, and the figures that follow from it."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any, Generic, TypeVar

import numpy as np

from actcli.core.arithmetic.precision import BLOCK, Arithmetic, Precision, blocks
from actcli.core.arithmetic.wide import Array, Real, leading_part, row_dot, row_sum, where
from actcli.errors import FunctionError

Result = TypeVar("Result")


class _Cached(Generic[Result]):
    """Like functools.cached_property, whose one lock for all objects makes threads take turns in 3.11."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute = compute

    def __get__(self, owner: object, _: object = None) -> Result:
        vars(owner)[self._compute.__name__] = result = self._compute(owner)
        return result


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


class Distribution:
    """softmax(x / temperature) for each row of x. The caller silences NumPy's warnings.

    Long rows are worked through in parts, so that temporaries stay small. Its cached arrays are shared by
    all its figures, so callers must not write to them.
    """

    def __init__(
        self, x: Array, precision: Precision, temperature: float = 1.0, in_parts: bool = True
    ) -> None:
        self._given = x
        self._x, self.peak = without_infinite_peaks(x)
        self.precision = precision
        self._temperature = temperature
        size = BLOCK if precision.arithmetic is Arithmetic.WIDE else 16 * BLOCK
        self._parts = list(blocks(x.shape[1], size if in_parts else x.shape[1]))

    def probabilities(self) -> Array:
        scale = 1 / self.total
        return self._join_parts(lambda index, _: self.weights[index] * scale)

    def log_probabilities(self) -> Array:
        return self._join_parts(lambda _, part: self.exponents_at(np.s_[:, part]) - self.log_total)

    def log_probabilities_at(self, columns: Array) -> Array:
        """The log-probabilities of some entries: `columns` has a row of positions for each vector."""
        return self.precision.round(self.exponents_at(self._at(columns)) - self.log_total)

    def probabilities_at(self, columns: Array) -> Array:
        return self.precision.round(np.exp(self.exponents_at(self._at(columns))) / self.total)

    def entropy(self) -> Array:
        """In nats: ln(total) − Σ weight·shifted / total. Both terms are positive, and 0·∞ counts as 0."""

        def terms(index: int, part: slice) -> Real:
            weights = self.weights[index]
            exponents = self.exponents[index] if len(self._parts) == 1 else self.exponents_at(np.s_[:, part])
            total = row_dot(weights, exponents)
            return (
                row_dot(weights, where(weights > 0, exponents, 0.0))
                if np.isnan(leading_part(total)).any()
                else total
            )

        return self.precision.round(self.log_total - self._sum_parts(terms) / self.total)[:, 0]

    def logsumexp(self) -> Array:
        """ln Σ e^(x/temperature)."""
        peak = self.peak if self._x is self._given else self._given.max(axis=1, keepdims=True)
        scaled = where(peak == 0, 0.0, self.precision.lift(peak) / self._temperature)
        return self.precision.round(where(np.isinf(peak), peak, scaled + self.log_total))[:, 0]

    def jacobian(self, columns: Array | None = None, *, log: bool = False) -> Array:
        """∂p_i/∂x_j, or ∂ln p_i/∂x_j, among the entries in `columns` or among all."""
        if self._temperature == 0:
            raise FunctionError("the Jacobian needs a temperature above 0.")
        shifted = self.exponents_at(np.s_[:, :] if columns is None else self._at(columns))
        p = np.exp(shifted) / self.total
        left = (self.precision.lift(np.ones(p.shape)) if log else p) / self._temperature
        return rank_one_jacobian(left, p, left * self._complement(shifted), self.precision)

    def loss_gradient(self, targets: Array) -> Array:
        """(p − y)/temperature, where y is 1 at each row's target."""
        if self._temperature == 0:
            raise FunctionError("the gradient needs a temperature above 0.")
        scale = 1 / self.total
        gradient = self._join_parts(lambda index, _: self.weights[index] * scale / self._temperature)
        at = self._at(targets[:, None])
        gradient[at] = self.precision.round(
            (0.0 - self._complement(self.exponents_at(at))) / self._temperature
        )
        return gradient

    def _complement(self, shifted: Real) -> Real:
        """1 − p, which at the peak would cancel."""
        return where(shifted < 0, 1 - np.exp(shifted) / self.total, self._rest / self.total)

    def exponents_at(self, key: object) -> Real:
        """(x − max) / temperature. Subtracting first is exact, and keeps close logits apart."""
        x: Array = self._x[key]  # type: ignore[call-overload]
        lift, temperature = self.precision.lift, self._temperature
        if temperature == 0:
            return lift(where(x == self.peak, 0.0, where(x < self.peak, -np.inf, np.nan)))
        if self.precision.arithmetic is Arithmetic.PLAIN and x.dtype == np.float32:
            difference = x.astype(np.float64)  # float32 values cannot overflow here, so we work in place
            difference -= self.peak
            return difference if temperature == 1 else np.divide(difference, temperature, out=difference)
        if temperature > 1:  # in halves, since the difference may overflow where the quotient does not
            return (lift(x) / 2 - lift(self.peak) / 2) / (temperature / 2)
        difference = lift(x) - lift(self.peak)
        return difference if temperature == 1 else difference / temperature

    @_Cached
    def top(self) -> Array:
        """The position of each row's greatest entry; of equal ones, the earliest."""
        top: Array = self._given.argmax(axis=1)
        return top

    @_Cached
    def exponents(self) -> list[Real]:
        return [self.exponents_at(np.s_[:, part]) for part in self._parts]

    @_Cached
    def weights(self) -> list[Real]:
        """e^exponent for each part. A row of several parts keeps no exponents, to save memory."""
        if len(self._parts) == 1:
            return [np.exp(self.exponents[0])]
        return [np.exp(self.exponents_at(np.s_[:, part])) for part in self._parts]

    @_Cached
    def total(self) -> Real:
        return self._sum_parts(lambda index, _: self.weights[index])

    @_Cached
    def _rest(self) -> Real:
        """The total less one peak's weight of 1, summed apart so that it keeps its digits when tiny."""
        if not (leading_part(self.total) < 1 + 2.0**-6).any():
            return self.total - 1
        if self.precision.arithmetic is Arithmetic.PLAIN and len(self._parts) == 1:
            (weights,), at = self.weights, self._at(self.top[:, None])
            peaks, weights[at] = weights[at], 0.0
            rest, weights[at] = row_sum(weights), peaks
            return rest
        below = self._sum_parts(lambda i, part: where(self._x[:, part] == self.peak, 0.0, self.weights[i]))
        return where(leading_part(self.total) < 1.5, below, self.total - 1)  # under 2, there is one peak

    @_Cached
    def log_total(self) -> Real:
        return where(np.isfinite(leading_part(self.peak)), np.log1p(self._rest), np.nan)

    def _at(self, columns: Array) -> tuple[Array, Array]:
        return np.arange(len(self._x))[:, None], columns

    def _sum_parts(self, terms: Callable[[int, slice], Real]) -> Real:
        return reduce(add, (row_sum(terms(*each)) for each in enumerate(self._parts)))

    def _join_parts(self, values: Callable[[int, slice], Real]) -> Array:
        pieces = [self.precision.round(values(*each)) for each in enumerate(self._parts)]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces, axis=1)
