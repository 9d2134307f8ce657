"""Judging a kernel's outputs against the true values, a block at a time."""

from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import throughout
from actcli.core.arithmetic.number_formats import FLOAT32, NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array
from actcli.core.compiling.loops import Loop
from actcli.core.vector_function import VectorFunction
from actcli.errors import FunctionError
from actcli.rows import Rows

_FLOAT64_FLOOR = 1e-300  # under this, the true values are promised only to its ULP
_LARGEST = np.finfo(np.float64).max  # infinite errors are kept for mismatches


class Tolerance(NamedTuple):
    """A value passes if its error is within `ulps`, or within absolute + relative·|true|."""

    ulps: float
    absolute: float = 0.0
    relative: float = 0.0
    flushes: bool = False  # subnormal inputs and results may count as 0
    allows_for_sums: bool = False  # a vector function may also have an ordinary sum's error


def usual_ulps(number_format: NumberFormat) -> float:
    """The default tolerance. A kernel of 16 bits or fewer computes in float32, so it rounds only once."""
    return 1.0 if number_format.bits <= 16 else 4.0


class Errors(NamedTuple):
    """The errors of each value in a block. A mismatch of NaN or infinity has infinite errors."""

    x: Array
    got: Array
    true: Array
    ulps: Array
    absolute: Array
    relative: Array
    signed_ulps: Array  # of got − true
    is_over: Array
    position: Array

    def at(self, chosen: Array) -> "Errors":
        return Errors(*(column[chosen] for column in self))


class Judge:
    """Measures errors, on any thread. Inputs and outputs are float64 that hold values of their formats."""

    def __init__(self, in_format: NumberFormat, out_format: NumberFormat, tolerance: Tolerance) -> None:
        self.in_format, self.out_format, self.tolerance = in_format, out_format, tolerance

    @np.errstate(all="ignore")
    def elementwise(
        self, function: Activation, order: int, start: int, x: Array, got: Array, times: Array | None = None
    ) -> Errors:
        errors = self._errors(start, x, got, function.true_values(x, order, self.out_format, times))

        def reconsider(chosen: Array, other: Activation, other_x: Array) -> None:
            """Judge some values against a second truth, and keep whichever is nearer."""
            if (at := np.flatnonzero(chosen)).size:
                truth = other.true_values(
                    other_x[at], order, self.out_format, None if times is None else times[at]
                )
                second = self._errors(0, x[at], got[at], truth)
                is_nearer = second.ulps < errors.ulps[at]
                for column, better in zip(errors[2:-1], second[2:-1], strict=True):
                    column[at[is_nearer]] = better[is_nearer]

        if self.tolerance.flushes:
            reconsider((abs(x) < self.in_format.smallest_normal) & (errors.ulps > 0.5), function, x * 0)
        if self.out_format.is_narrow and (as_held := _with_float32_parameters(function)):
            reconsider(errors.ulps > 0.5, as_held, x)
        if (
            self.out_format.is_narrow
            and (at := np.flatnonzero((errors.ulps > 0.5) & (errors.ulps < 0.501))).size
        ):
            # Beside a tie, only the exact route can tell a correct rounding from a wrong one.
            right = function.evaluate(x[at], order, self.out_format, None if times is None else times[at])
            at = at[got[at] == right]
            errors.ulps[at], errors.signed_ulps[at] = 0.5, np.copysign(0.5, errors.signed_ulps[at])
            errors.is_over[at] &= self.tolerance.ulps < 0.5
        return errors

    @np.errstate(all="ignore")
    def vectorwise(self, function: VectorFunction, start: int, vectors: Rows, got: Array) -> Errors:
        working = np.float32 if self.out_format.is_narrow else np.float64

        def true_values(x: Array) -> Array:
            return function.estimate(x) if self.out_format.is_narrow else function.evaluate(x)

        truth, allowance = vectors.map_vectors(true_values), None
        if self.tolerance.allows_for_sums and function.kernel_error:
            allowance = np.empty(got.shape)
            for (at, x), (_, y) in zip(vectors.matrices(), truth.matrices(), strict=True):
                places = vectors.starts[at, None] + np.arange(x.shape[1])
                allowance[places] = function.kernel_error(x, y, working, *function.settings.values())
        return self._errors(
            start, vectors.values.reshape(-1), got, (truth.values.reshape(-1), None), allowance
        )

    def _errors(
        self, start: int, x: Array, got: Array, truth: Pair, allowance: Array | None = None
    ) -> Errors:
        operands = [each[None] for each in (got, *truth, allowance) if each is not None]
        loop = Loop(_measure, self.out_format, self.tolerance, truth[1] is not None, allowance is not None)
        measured = [each[0] for each in loop.map(*operands)]
        return Errors._make([x, got, *measured, np.arange(start, start + len(x))])


def _measure(
    number_format: NumberFormat, tolerance: Tolerance, has_lo: bool, has_allowance: bool, *operands: Array
) -> list[Array]:
    """The columns of `Errors` that follow from the outputs, the truth's parts, and any allowance for sums."""
    got, hi, lo = *operands[:2], operands[2] if has_lo else None
    true = pairs.nearest((hi, lo))
    if number_format.saturates:
        true = hi = np.minimum(np.maximum(true, -number_format.largest), number_format.largest)
    size = abs(true)
    absolute = abs(got - hi if lo is None else (got - hi) - pairs.finite_or_zero(lo))
    ulp = number_format.ulp(size if number_format.is_narrow else np.maximum(size, _FLOAT64_FLOOR))
    if tolerance.flushes:
        absolute = np.where((got == 0) & (size < number_format.smallest_normal), 0.0, absolute)
    ulps = absolute / ulp
    if not throughout((ulps < np.inf) & (size < number_format.largest)):
        rounded = number_format.nearest(true).astype(np.float64)
        rounded = np.where(abs(rounded) > number_format.largest, rounded * np.inf, rounded)
        is_special = ~(np.isfinite(got) & np.isfinite(rounded))
        verdict = np.where((got == rounded) | (np.isnan(got) & np.isnan(rounded)), 0.0, np.inf)
        ulps, absolute = (
            np.where(is_special, verdict, np.minimum(each, _LARGEST)) for each in (ulps, absolute)
        )
    is_over = ulps > tolerance.ulps + (np.fmax(operands[-1] / ulp, 0.0) if has_allowance else 0.0)
    if tolerance.absolute or tolerance.relative:
        is_over = is_over & (absolute > tolerance.absolute + tolerance.relative * pairs.finite_or_zero(size))
    relative = absolute / np.maximum(size, number_format.smallest_normal)
    return [true, ulps, absolute, relative, np.copysign(ulps, got - true), is_over | (ulps == np.inf)]


def _with_float32_parameters(function: Activation) -> Activation | None:
    """The function with its parameters rounded to float32, as 0.3f is; None if that changes nothing."""
    held = {name: float(FLOAT32.round(np.array(value))) for name, value in function.settings.items()}
    try:
        return function.bind(**held) if held != function.settings else None
    except FunctionError:
        return None
