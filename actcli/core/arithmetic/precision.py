"""How a formula is run: in which arithmetic, on blocks of what size, and how its result is rounded."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.wide import Array, Full, Real, Wide, as_pair

BLOCK = 16384  # values at a time: a formula's temporaries then stay in the processor's cache
SHORT_ROW = 16  # a row of fewer values is short


class Arithmetic(Enum):
    PLAIN = "float64"
    WIDE = "double-double"
    FULL = "double-double, with functions such as exp to its last digits"

    def lift(self, x: Real) -> Real:
        """Convert floats exactly to this arithmetic's numbers. A pair keeps what this arithmetic can hold."""
        if self is Arithmetic.PLAIN:
            return as_pair(x)[0]
        return (Wide if self is Arithmetic.WIDE else Full)(*as_pair(x))


class Precision(NamedTuple):
    format: NumberFormat  # that results are rounded to
    arithmetic: Arithmetic  # that they are computed in

    def lift(self, x: Real) -> Real:
        return self.arithmetic.lift(x)

    def nearest(self, y: Real) -> Array:
        """Rounded to the format, but still float32 or float64. It can be traced."""
        return self.format.nearest(self.format.ready_to_round(as_pair(y)))

    def round(self, y: Real) -> Array:
        return self.format.round(self.format.ready_to_round(as_pair(y)))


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
