"""How far each output is from its true value, and whether a tolerance allows that."""

from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import throughout
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array, Real

_FLOAT64_FLOOR = 1e-300  # under this, the true values are promised only to its ULP
_LARGEST = np.finfo(np.float64).max  # infinite errors are kept for mismatches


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
    allowed_ulps: Array

    def at(self, chosen: Array) -> "Errors":
        return Errors(*(column[chosen] for column in self))

    def replace(self, at: Array, others: "Errors") -> None:
        """Take the measures of others for some values."""
        for column, other in zip(self[3:], others[3:], strict=True):
            if column.flags.writeable:
                column[at] = other


def measure(
    number_format: NumberFormat, tolerance: Tolerance, has_lo: bool, has_allowance: bool, *operands: Array
) -> list[Real]:
    """The columns of `Errors` that follow from the outputs, the truth's parts, and any allowance for sums."""
    got, hi, lo = *operands[:2], operands[2] if has_lo else None
    true = wanted = pairs.nearest((hi, lo))
    got = _as_if_saturated(number_format, got, true) if number_format.is_fp8 else got
    if number_format.is_fp8 or number_format.saturates:
        wanted = np.minimum(np.maximum(true, number_format.least), number_format.largest)
        hi, lo = pairs.where(wanted == true, (hi, lo), (wanted, None))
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
    verdicts = is_over | (ulps == np.inf), is_rounded
    return [true, ulps, absolute, relative, signed, to_zero, *verdicts, allowed if varies else None]


def overflows(number_format: NumberFormat, true: Array) -> Array:
    """For a float format of 8 bits. The largest number of one that saturates is even, so a tie goes to it."""
    tie = number_format.largest + float(number_format.ulp(np.array(number_format.largest))) / 2
    is_past: Array = abs(true) > tie if number_format.saturates else abs(true) >= tie
    return is_past


def _as_if_saturated(number_format: NumberFormat, got: Array, true: Array) -> Array:
    """A cast to 8 bits may saturate, or may give infinity, or NaN in a format that has none."""
    is_marked = np.isnan(got) if number_format.saturates else got == true * np.inf
    return np.where(overflows(number_format, true) & is_marked, np.copysign(number_format.largest, true), got)
