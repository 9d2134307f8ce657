"""The floating-point formats: rounding into them, their spacing and their bit patterns."""

from typing import Any, NamedTuple

import numpy as np

from actcli.core.wide import Array
from actcli.errors import ActError, quoted


class NumberFormat(NamedTuple):
    name: str
    aliases: tuple[str, ...]  # NumPy's name comes first
    bits: int
    precision: int  # significant bits, the hidden one included
    max_exponent: int
    storage: type[np.floating[Any]]  # NumPy has no bfloat16; float32 holds every such value

    def ulp(self, x: Array) -> Array:
        """The gap between this format's numbers at the size of each x."""
        smallest_normal = 2.0 ** (1 - self.max_exponent)
        exponent = np.frexp(np.maximum(np.abs(x, dtype=np.float64), smallest_normal))[1]
        gap: Array = np.ldexp(1.0, exponent - self.precision)
        return gap

    def round(self, x: Array) -> Array:
        """The nearest numbers of this format, ties to even, rounded once."""
        with np.errstate(all="ignore"):
            if self is BFLOAT16:
                x = x.astype(np.float64, copy=False)
                gap = self.ulp(x)
                x = np.rint(x / gap) * gap
            return x.astype(self.storage, copy=False)

    def to_bits(self, x: Array) -> Array:
        stored = np.ascontiguousarray(x, self.storage)
        patterns: Array = stored.view(f"u{stored.itemsize}") >> 8 * stored.itemsize - self.bits
        return patterns.astype(f"<u{self.bits // 8}", copy=False)

    def from_bits(self, patterns: Array) -> Array:
        size = np.dtype(self.storage).itemsize
        widened: Array = patterns.astype(f"u{size}") << 8 * size - self.bits
        return widened.view(self.storage)

    def every_finite(self) -> Array:
        """All finite numbers of a 16-bit format in rising order, −0 before +0."""
        infinity = int(self.to_bits(np.array([np.inf]))[0])
        sizes = self.from_bits(np.arange(infinity))
        return np.concatenate([-sizes[::-1], sizes])


FLOAT64 = NumberFormat("f64", ("float64", "fp64", "double"), 64, 53, 1023, np.float64)
FLOAT32 = NumberFormat("f32", ("float32", "fp32", "float", "single"), 32, 24, 127, np.float32)
FLOAT16 = NumberFormat("f16", ("float16", "fp16", "half"), 16, 11, 15, np.float16)
BFLOAT16 = NumberFormat("bf16", ("bfloat16",), 16, 8, 127, np.float32)
FORMATS = (FLOAT64, FLOAT32, FLOAT16, BFLOAT16)

_BY_NAME = {name: each for each in FORMATS for name in (each.name, *each.aliases)}


def format_named(name: str) -> NumberFormat:
    if name.lower() not in _BY_NAME:
        raise ActError(f"unknown --dtype {quoted(name)}. Use f64, f32, f16 or bf16.")
    return _BY_NAME[name.lower()]


def format_of(dtype: np.dtype[Any]) -> NumberFormat | None:
    """The format that an array type is, if it is one of the four."""
    return _BY_NAME.get(dtype.type.__name__)
