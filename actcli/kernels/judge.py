"""Judging a kernel's outputs against the true values, a block at a time."""

from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import throughout
from actcli.core.arithmetic.number_formats import FLOAT32, FLOAT64, NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array, Real
from actcli.core.compiling.loops import Loop
from actcli.core.vector_function import VectorFunction
from actcli.errors import FunctionError
from actcli.rows import Rows

_FLOAT64_FLOOR = 1e-300  # under this, the true values are promised only to its ULP
_LARGEST = np.finfo(np.float64).max  # infinite errors are kept for mismatches
_NARROW_DOUBT, _FLOAT64_DOUBT = 0.001, 0.04  # in ULPs: more than the true values may be off


class Tolerance(NamedTuple):
    """A value passes if its error is within `ulps`, or within absolute + relative·|true|."""

    ulps: float
    absolute: float = 0.0
    relative: float = 0.0
    flushes: bool = False  # subnormal inputs and results may count as 0
    allows_for_sums: bool = False  # a vector function may also have an ordinary sum's error

    @property
    def varies(self) -> bool:
        """Whether it is more than one number of ULPs."""
        return bool(self.absolute or self.relative or self.allows_for_sums)


def usual_ulps(number_format: NumberFormat) -> float:
    """The default tolerance. A kernel of 16 bits or fewer computes in float32, so it rounds only once."""
    return 1.0 if number_format.bits <= 16 else 4.0


class Errors(NamedTuple):
    """The errors of each value in a block. A mismatch of NaN or infinity has infinite errors."""

    position: Array
    x: Array
    got: Array
    true: Array
    ulps: Array
    absolute: Array
    relative: Array
    signed_ulps: Array  # of got − true
    ulps_to_zero: Array  # the same, but positive where got is the nearer to 0
    is_over: Array
    is_rounded: Array  # correctly
    overflows: Array  # the truth, in a float format of 8 bits
    allowed_ulps: Array

    def at(self, chosen: Array) -> "Errors":
        return Errors(*(column[chosen] for column in self))

    def replace(self, at: Array, others: "Errors") -> None:
        """Take the measures of others for some values."""
        for column, other in zip(self[3:], others[3:], strict=True):
            if column.flags.writeable:
                column[at] = other


class _Values(NamedTuple):
    position: Array
    x: Array
    got: Array
    times: Array | None

    def at(self, chosen: Array) -> "_Values":
        times = None if self.times is None else self.times[chosen]
        return _Values(self.position[chosen], self.x[chosen], self.got[chosen], times)


class Judge:
    """Measures errors, on any thread. Inputs and outputs are float64 that hold values of their formats."""

    def __init__(self, in_format: NumberFormat, out_format: NumberFormat, tolerance: Tolerance) -> None:
        self.in_format, self.out_format, self.tolerance = in_format, out_format, tolerance

    @np.errstate(all="ignore")
    def elementwise(
        self,
        function: Activation,
        order: int,
        position: Array,
        x: Array,
        got: Array,
        times: Array | None = None,
    ) -> Errors:
        values = _Values(position, x, got, times)
        errors = self._against(function, order, values)
        if self.tolerance.flushes:
            at = np.flatnonzero((abs(x) < self.in_format.smallest_normal) & ~errors.is_rounded)
            flushed = self._against(function, order, values.at(at)._replace(x=x[at] * 0))
            is_between = np.sign(got[at] - errors.true[at]) == -np.sign(got[at] - flushed.true)
            _forgive(errors, at[is_between])
            _keep_nearer(errors, at, flushed)
        if self.out_format.is_narrow and (as_held := _with_float32_parameters(function)):
            at = np.flatnonzero(~errors.is_rounded)
            _keep_nearer(errors, at, self._against(as_held, order, values.at(at)))
        return errors

    def _against(self, function: Activation, order: int, values: _Values) -> Errors:
        errors = self._measured(function, order, values, self.out_format)
        doubt = _NARROW_DOUBT if self.out_format.is_narrow else _FLOAT64_DOUBT
        if (at := np.flatnonzero(abs(errors.ulps - 0.5) < doubt)).size:
            # Beside a tie, only the exact route can tell a correct rounding from a wrong one.
            near = values.at(at)
            is_rounded = near.got == function.evaluate(near.x, order, self.out_format, near.times)
            if (wrong := at[~is_rounded]).size:  # which is off by just 0.5 if the truth is the tie itself
                errors.replace(wrong, self._measured(function, order, values.at(wrong), FLOAT64))
            errors.is_rounded[at] = is_rounded
            at = at[is_rounded & (errors.ulps[at] > 0.5)]
            errors.ulps[at] = 0.5
            errors.is_over[at] &= self.tolerance.ulps < 0.5
        return errors

    def _measured(self, function: Activation, order: int, values: _Values, truth_for: NumberFormat) -> Errors:
        position, x, got, times = values
        return self._errors(position, x, got, function.true_values(x, order, truth_for, times))

    @np.errstate(all="ignore")
    def vectorwise(self, function: VectorFunction, position: Array, vectors: Rows, got: Array) -> Errors:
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
            position, vectors.values.reshape(-1), got, (truth.values.reshape(-1), None), allowance
        )

    def _errors(
        self, position: Array, x: Array, got: Array, truth: Pair, allowance: Array | None = None
    ) -> Errors:
        operands = [each[None] for each in (got, *truth, allowance) if each is not None]
        loop = Loop(_measure, self.out_format, self.tolerance, truth[1] is not None, allowance is not None)
        *measured, overflows, allowed = (each if each is None else each[0] for each in loop.map(*operands))
        overflows = np.broadcast_to(False, x.shape) if overflows is None else overflows
        allowed = np.broadcast_to(self.tolerance.ulps, x.shape) if allowed is None else allowed
        return Errors._make([position, x, got, *measured, overflows, allowed])


def _keep_nearer(errors: Errors, at: Array, second: Errors) -> None:
    """Some values have been judged against a second truth too."""
    is_nearer = (second.ulps < errors.ulps[at]) | second.is_rounded
    errors.replace(at[is_nearer], second.at(is_nearer))


def _forgive(errors: Errors, at: Array) -> None:
    for column in (errors.ulps, errors.absolute, errors.relative, errors.signed_ulps, errors.ulps_to_zero):
        column[at] = 0
    errors.is_over[at] = False


def _measure(
    number_format: NumberFormat, tolerance: Tolerance, has_lo: bool, has_allowance: bool, *operands: Array
) -> list[Real]:
    """The columns of `Errors` that follow from the outputs, the truth's parts, and any allowance for sums."""
    got, hi, lo = *operands[:2], operands[2] if has_lo else None
    true = wanted = pairs.nearest((hi, lo))
    got, overflows = _with_either_overflow(number_format, got, true) if number_format.is_fp8 else (got, None)
    if number_format.is_fp8 or number_format.saturates:
        wanted = hi = np.minimum(np.maximum(true, number_format.least), number_format.largest)
    difference = got - hi if lo is None else (got - hi) - pairs.finite_or_zero(lo)
    size, error = abs(wanted - number_format.zero), abs(difference)
    ulp = number_format.ulp(size if number_format.is_narrow else np.maximum(size, _FLOAT64_FLOOR))
    rounded = number_format.nearest(wanted).astype(np.float64)
    if tolerance.flushes:
        is_subnormal = size < number_format.smallest_normal
        error = np.where(is_subnormal & (error <= size), 0.0, error)
        rounded = np.where(is_subnormal & (got == 0), 0.0, rounded)
    ulps, is_rounded = error / ulp, got == rounded
    if not throughout((ulps < np.inf) & (abs(wanted) < number_format.largest)):
        is_past = (rounded > number_format.largest) | (rounded < number_format.least)
        rounded = np.where(is_past, rounded * np.inf, rounded)
        is_special = ~(np.isfinite(got) & np.isfinite(rounded))
        is_rounded = (got == rounded) | (np.isnan(got) & np.isnan(rounded))
        verdict = np.where(is_rounded, 0.0, np.inf)
        ulps, error = (np.where(is_special, verdict, np.minimum(each, _LARGEST)) for each in (ulps, error))
    allowed = tolerance.ulps + (np.fmax(operands[-1] / ulp, 0.0) if has_allowance else 0.0)
    is_over, absolute, varies = ulps > allowed, error * number_format.unit, has_allowance
    if tolerance.absolute or tolerance.relative:
        bound = tolerance.absolute + tolerance.relative * number_format.unit * pairs.finite_or_zero(size)
        is_over, varies = is_over & (absolute > bound), True
        allowed = np.fmax(bound / number_format.unit / ulp, allowed)
    signed, zero = np.copysign(ulps, difference), number_format.zero
    to_zero = np.where(wanted > zero, -signed, np.where(wanted < zero, signed, -ulps))
    relative = error / np.maximum(size, number_format.smallest_normal)
    verdicts = is_over | (ulps == np.inf), is_rounded, overflows
    return [true, ulps, absolute, relative, signed, to_zero, *verdicts, allowed if varies else None]


def _with_either_overflow(number_format: NumberFormat, got: Array, true: Array) -> tuple[Array, Array]:
    """The outputs as if they saturated, and where the truth overflows.

    A cast to 8 bits may saturate, or may give infinity, or NaN in a format that has none.
    """
    largest = number_format.largest
    tie = largest + float(number_format.ulp(np.array(largest))) / 2
    if number_format.saturates:  # its largest number is even, so the tie goes down to it
        overflows, is_marked = abs(true) > tie, np.isnan(got)
    else:
        overflows, is_marked = abs(true) >= tie, got == true * np.inf
    return np.where(overflows & is_marked, np.copysign(largest, true), got), overflows


def _with_float32_parameters(function: Activation) -> Activation | None:
    """The function with its parameters rounded to float32, as 0.3f is; None if that changes nothing."""
    held = {name: float(FLOAT32.round(np.array(value))) for name, value in function.settings.items()}
    try:
        return function.bind(**held) if held != function.settings else None
    except FunctionError:
        return None
