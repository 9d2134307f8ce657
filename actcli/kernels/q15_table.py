"""A function as a q15 table for linear interpolation, and the error that this leaves."""

import math
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.curves.floats import WHOLE_LINE, within
from actcli.curves.shape import shape_of
from actcli.errors import ActError
from actcli.rows import Span

_ONE = 32768


class Q15Table(NamedTuple):
    x: Array
    entries: Array
    scale: float  # an entry e stands for e·scale/32768
    error_inside: float
    error_in_integers: float
    error_outside: float  # of holding the end values

    @property
    def span(self) -> Span:
        return float(self.x[0]), float(self.x[-1])


def q15_table(function: Activation, order: int, x: Array) -> Q15Table:
    limits.LOOKUP.check(len(x))
    if len(x) < 2:
        raise ActError("a lookup table needs at least 2 points. Widen --range or raise -n.")
    y = function.evaluate(x, order)
    if np.isnan(y).any():
        raise ActError(f"{function.label} is undefined on part of this range.", "Choose another --range.")
    size, low, high = float(abs(y).max()), float(x[0]), float(x[-1])
    if not (size < 1e30 and max(abs(low), abs(high)) < 1e30 and np.diff(x.astype(np.float32)).min() > 1e-30):
        raise ActError(f"{function.label} on this range does not fit C's float. Choose another --range.")
    scale = 2.0 ** math.ceil(math.log2(max(size, 1)))
    entries = np.clip(np.rint(y / scale * _ONE), -_ONE, _ONE - 1).astype(np.int64)  # 1 saturates, not wraps
    unit = scale / _ONE

    def worst(at: Array, looked_up: Array) -> float:
        return float(np.nanmax(abs(function.to_nine_digits(at, order) - looked_up * unit)))

    features = shape_of(function.expression.differentiate(order).root, WHOLE_LINE).landmarks
    inside = within(np.append(np.linspace(low, high, max(16 * len(x), 1 << 18) + 1), features), (low, high))
    codes = np.arange(2 * _ONE)
    spanned = low + (high - low) * codes / len(codes)
    outside = np.concatenate([[-np.inf, low, high, np.inf], features])
    outside = outside[(outside <= low) | (outside >= high)]
    return Q15Table(
        x=x,
        entries=entries,
        scale=scale,
        error_inside=worst(inside, _in_float32(entries, low, high, inside)),
        error_in_integers=worst(spanned, _in_integers(entries, codes)),
        error_outside=worst(outside, np.where(outside <= low, entries[0], entries[-1])),
    )


def _in_float32(entries: Array, low: float, high: float, x: Array) -> Array:
    """The header's float look-up, with the rounding of its position."""
    position = (x.astype(np.float32) - np.float32(low)) * np.float32((len(entries) - 1) / (high - low))
    looked_up: Array = np.interp(position, np.arange(len(entries)), entries)
    return looked_up


def _in_integers(entries: Array, codes: Array) -> Array:
    """The header's integer look-up, for inputs counted from the lowest."""
    i, share = np.divmod(codes * (len(entries) - 1), 1 << 16)
    looked_up: Array = (entries[i] * ((1 << 16) - share) + entries[i + 1] * share + _ONE) >> 16
    return looked_up
