"""The floating-point formats. Each carries its own rounding and bit coding."""

from typing import Any

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.wide import Array
from actcli.errors import ActError, quote

_EXPONENT_BITS = 0x7FF << 52  # of a float64


class NumberFormat:
    """An IEEE 754 format that NumPy has."""

    saturates = False  # it has no infinities, and its largest number stands for all beyond
    zero, unit = 0, 1.0  # a value v stands for (v − zero)·unit

    def __init__(
        self,
        name: str,
        aliases: tuple[str, ...],
        *,
        bits: int,
        precision: int,
        max_exponent: int,
        storage: type[np.floating[Any]],
    ) -> None:
        self.name, self.aliases = name, aliases
        self.bits = bits
        self.precision = precision  # significant bits, the hidden one included
        self.max_exponent = max_exponent
        self.storage = storage  # the type of the arrays that hold its values

    def __repr__(self) -> str:
        return self.name

    @property
    def is_narrow(self) -> bool:
        """Whether plain float64 has digits to spare."""
        return self.bits < 64

    @property
    def is_fp8(self) -> bool:
        return self.precision < self.bits == 8

    @property
    def smallest_normal(self) -> float:
        return 2.0 ** (1 - self.max_exponent)

    @property
    def largest(self) -> float:
        return (2 - 2.0 ** (1 - self.precision)) * 2.0**self.max_exponent

    @property
    def least(self) -> float:
        return -self.largest

    @property
    def file_type(self) -> np.dtype[Any]:
        """How its values lie in a file; `unpacked` turns such an array into numbers."""
        return np.dtype(self.storage).newbyteorder("<")

    def ulp(self, x: Array) -> Array:
        """The gap between this format's numbers at the size of each x."""
        size = np.maximum(abs(x.astype(np.float64, copy=False)), self.smallest_normal)
        binade = np.minimum((size.view(np.int64) & _EXPONENT_BITS).view(np.float64), 2.0**1023)
        gap: Array = binade * 2.0 ** (1 - self.precision)
        return gap

    def ready_to_round(self, y: pairs.Pair) -> Array:
        """A float64 that rounds to this format as the pair does."""
        rounded: Array = pairs.round_to_odd(y) if self.is_narrow else pairs.nearest(y)
        return rounded

    def nearest(self, x: Array) -> Array:
        """The nearest numbers of this format, ties to even, as float32 or float64. It can be traced.

        Those past the format's range overflow only as they are stored.
        """
        if self.bits >= 32:
            return x.astype(self.storage, copy=False)
        gap = self.ulp(x := x.astype(np.float64, copy=False))
        rounded: Array = (np.rint(x / gap) * gap).astype(np.float32)
        return rounded

    @np.errstate(all="ignore")
    def round(self, x: Array) -> Array:
        """The nearest numbers of this format, rounded once, in its storage type."""
        return x.astype(self.storage, copy=False)

    def holds(self, x: float) -> bool:
        return float(self.round(np.array(x))) == x

    def as_given(self, x: Array) -> Array:
        """The values that some numbers from a file stand for."""
        return self.round(x)

    def to_bits(self, x: Array) -> Array:
        stored = np.ascontiguousarray(x, self.storage)
        return stored.view(f"u{stored.itemsize}").astype(f"<u{stored.itemsize}", copy=False)

    def from_bits(self, patterns: Array) -> Array:
        return patterns.astype(f"u{self.bits // 8}").view(self.storage)

    def every_finite(self) -> Array:
        """All finite numbers of a format of 16 bits or fewer, in rising order, −0 before +0."""
        sizes = self.from_bits(np.arange(int(self.to_bits(np.array([self.largest]))[0]) + 1))
        return np.concatenate([-sizes[::-1], sizes])


class ShortenedFormat(NumberFormat):
    """The leading bits of a format that NumPy has. Importing ml_dtypes costs more than most commands take."""

    @property
    def _dropped_bits(self) -> int:
        return 8 * np.dtype(self.storage).itemsize - self.bits

    @property
    def file_type(self) -> np.dtype[Any]:
        return np.dtype([(self.name, f"<u{self.bits // 8}")])

    @np.errstate(all="ignore")
    def round(self, x: Array) -> Array:
        return np.asarray(self.nearest(x)).astype(self.storage, copy=False)

    def to_bits(self, x: Array) -> Array:
        patterns: Array = super().to_bits(x) >> self._dropped_bits
        return patterns.astype(f"<u{self.bits // 8}")

    def from_bits(self, patterns: Array) -> Array:
        widened = np.left_shift(
            patterns, self._dropped_bits, dtype=f"u{np.dtype(self.storage).itemsize}", casting="unsafe"
        )
        return np.asarray(widened).view(self.storage)


class E4M3(ShortenedFormat):
    """The OCP's 8-bit format. Its top exponent holds numbers too, up to 448, and just one NaN."""

    saturates = True
    smallest_normal, largest = 2.0**-6, 448.0

    def nearest(self, x: Array) -> Array:
        return super().nearest(np.minimum(np.maximum(x, -self.largest), self.largest))

    def _sizes(self) -> Array:
        exponent, fraction = np.divmod(np.arange(127), 8)
        sizes: Array = np.ldexp(np.where(exponent, 8 + fraction, 2 * fraction), exponent - 10)
        return np.append(sizes, np.nan).astype(self.storage)

    def to_bits(self, x: Array) -> Array:
        return np.asarray(np.searchsorted(self._sizes(), abs(x)) + 128 * np.signbit(x), np.uint8, order="C")

    def from_bits(self, patterns: Array) -> Array:
        return np.asarray(np.concatenate([self._sizes(), -self._sizes()])[patterns])


FLOAT64 = NumberFormat(
    "f64", ("float64", "fp64", "double"), bits=64, precision=53, max_exponent=1023, storage=np.float64
)
FLOAT32 = NumberFormat(
    "f32", ("float32", "fp32", "float", "single"), bits=32, precision=24, max_exponent=127, storage=np.float32
)
FLOAT16 = NumberFormat(
    "f16", ("float16", "fp16", "half"), bits=16, precision=11, max_exponent=15, storage=np.float16
)
BFLOAT16 = ShortenedFormat("bf16", ("bfloat16",), bits=16, precision=8, max_exponent=127, storage=np.float32)
FLOAT8_E4M3 = E4M3(
    "e4m3", ("float8_e4m3fn", "e4m3fn", "f8_e4m3"), bits=8, precision=4, max_exponent=8, storage=np.float32
)
FLOAT8_E5M2 = ShortenedFormat(
    "e5m2", ("float8_e5m2", "f8_e5m2"), bits=8, precision=3, max_exponent=15, storage=np.float16
)
FORMATS = (FLOAT64, FLOAT32, FLOAT16, BFLOAT16, FLOAT8_E4M3, FLOAT8_E5M2)
FORMAT_NAMES = ", ".join(each.name for each in FORMATS)

_BY_NAME = {name: each for each in FORMATS for name in (each.name, *each.aliases)}


def parse_format(name: str) -> NumberFormat:
    if name.lower() not in _BY_NAME:
        raise ActError(f"unknown number format {quote(name)}.", f"Use one of {FORMAT_NAMES}.")
    return _BY_NAME[name.lower()]


def find_format(name: str) -> NumberFormat | None:
    return _BY_NAME.get(name.lower())


def format_of(dtype: np.dtype[Any]) -> NumberFormat | None:
    """The format that an array type holds, if any: NumPy's, ml_dtypes' or a `file_type`."""
    return _BY_NAME.get(dtype.names[0] if dtype.names and len(dtype.names) == 1 else dtype.type.__name__)


def unpack(stored: Array) -> Array:
    """An array from a file, as numbers that NumPy can compute with."""
    if stored.dtype.names is None:
        return stored
    (name,) = stored.dtype.names
    return _BY_NAME[name].from_bits(stored[name])
