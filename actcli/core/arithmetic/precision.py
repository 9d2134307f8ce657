"""How a formula is run: in which arithmetic, on blocks of what size, and how its result is rounded."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.wide import Array, Real, Wide, as_pair

BLOCK = 16384  # values at a time: a formula's temporaries then stay in the processor's cache
SHORT_ROW = 16  # a row of fewer values is short


class Arithmetic(Enum):
    PLAIN = "float64"
    WIDE = "double-double"

    def lift(self, x: Array | float) -> Real:
        """Convert x exactly to this arithmetic's numbers."""
        plain = np.asarray(x, np.float64)[()]
        return Wide(plain) if self is Arithmetic.WIDE else plain


class Precision(NamedTuple):
    format: NumberFormat  # that results are rounded to
    arithmetic: Arithmetic  # that they are computed in

    def lift(self, x: Array | float) -> Real:
        return self.arithmetic.lift(x)

    def round(self, y: Real) -> Array:
        rounding = pairs.round_to_odd if self.format.is_narrow else pairs.nearest
        return self.format.round(rounding(as_pair(y)))


WIDE = Precision(FLOAT64, Arithmetic.WIDE)
PLAIN = Precision(FLOAT64, Arithmetic.PLAIN)


def precision_for(number_format: NumberFormat) -> Precision:
    """The precision of vector functions. Plain float64 is quicker, and has bits to spare for f32."""
    return Precision(number_format, Arithmetic.PLAIN if number_format.bits == 32 else Arithmetic.WIDE)


def lay_out_for_reducing(rows: Array) -> Array:
    """NumPy reduces short rows far faster when each column is contiguous."""
    return np.asfortranarray(rows) if rows.shape[1] < SHORT_ROW else rows


def blocks(count: int, size: int = BLOCK) -> Iterator[slice]:
    size = max(size, 1)
    return (slice(start, start + size) for start in range(0, count, size))
