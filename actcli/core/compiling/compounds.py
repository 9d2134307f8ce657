"""NumPy's operations that are no one instruction, written in those that are."""

from collections.abc import Callable
from typing import Any

import numpy as np

from actcli.core.arithmetic import plain
from actcli.core.arithmetic.arrays import Part, is_traced
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import leading_part

_FRACTION_BITS, _BIAS = 52, 1023


def _minimum(a: Part, b: Part) -> Part:
    """NaN if either is. Beside a constant, that takes no test of its own."""
    a, b = (a, b) if is_traced(a) else (b, a)
    return np.where((b < a) | (b != b) if is_traced(b) or b != b else b < a, b, a)


def _maximum(a: Part, b: Part) -> Part:
    a, b = (a, b) if is_traced(a) else (b, a)
    return np.where((b > a) | (b != b) if is_traced(b) or b != b else b > a, b, a)


def _power_of_two(exponent: Part) -> Part:
    return ((exponent.astype(np.int64) + _BIAS) << _FRACTION_BITS).view(np.float64)


def _ldexp(a: Part, exponent: Part) -> Part:
    """By two factors, so that each is a normal number. That rounds once if a or the result is near 1."""
    exponent = np.minimum(np.maximum(exponent, 2 - 2 * _BIAS), 2 * _BIAS)
    half = exponent >> 1
    return a * _power_of_two(half) * _power_of_two(exponent - half)


def _frexp(a: Part) -> tuple[Part, Part]:
    is_subnormal, is_special = abs(a) < 2.0 ** (1 - _BIAS), (a == 0) | ~np.isfinite(a)
    bits = np.where(is_subnormal, a * 2.0**64, a).view(np.int64)
    field = bits & 0x7FF << _FRACTION_BITS
    mantissa = (bits - field + (_BIAS - 1 << _FRACTION_BITS)).view(np.float64)
    exponent = (field >> _FRACTION_BITS) - np.where(is_subnormal, np.int64(_BIAS + 63), _BIAS - 1)
    return np.where(is_special, a, mantissa), np.where(is_special, 0, exponent).astype(np.int32)


COMPOUNDS: dict[tuple[object, str], Callable[..., Any]] = {
    (np.invert, "b"): lambda a: a ^ True,
    (np.isnan, "f"): lambda a: a != a,
    (np.isinf, "f"): lambda a: abs(a) == np.inf,
    (np.isfinite, "f"): lambda a: abs(a) < np.inf,
    (np.signbit, "f"): lambda a: a.astype(np.float64).view(np.int64) < 0,
    (np.sign, "f"): lambda a: np.where(a > 0, 1.0, np.where(a < 0, -1.0, abs(a))),
    (np.minimum, "f"): _minimum,
    (np.maximum, "f"): _maximum,
    (np.fmax, "f"): lambda a, b: np.where((a > b) | (b != b), a, b),
    (np.ldexp, "f"): _ldexp,
    (np.frexp, "f"): _frexp,
    (np.exp, "f"): plain.exp,
    (np.expm1, "f"): plain.expm1,
    (np.log, "f"): plain.log,
    (np.log1p, "f"): plain.log1p,
    (np.tanh, "f"): plain.tanh,
    (np.arctan, "f"): plain.atan,
    (np.sin, "f"): lambda a: np.where(a == 0, a, leading_part(np.sin(Arithmetic.WIDE.lift(a)))),
    (np.cos, "f"): lambda a: leading_part(np.cos(Arithmetic.WIDE.lift(a))),
}
