"""Numbers as binary files that NumPy alone reads back."""

import struct
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import InputError
from actcli.rows import RAGGED, Array, Numbers, Rows, Shape
from actcli.write.context import Context


def write_npy(numbers: Numbers, stream: BinaryIO, context: Context) -> None:
    """Stream the rows, then go back and fill in the shape, which text shows only at its end."""
    bits_of = context.notation.bits_of
    if not stream.seekable():
        numbers = numbers._replace(blocks=iter([Rows.join(list(numbers.blocks))]))
    first, numbers = numbers.peek()
    dtype = _to_stored(first.values[:0], bits_of).dtype.str
    rank = len(numbers.shape or ()) + 2
    stream.write(_header(dtype, numbers.whole_shape(first.height, first.width), rank))
    height = 0
    for rows in numbers.blocks:
        if rows.width == RAGGED or rows.width != first.width:
            raise InputError("the rows differ in length, so they are no one .npy array. Write .txt or .json.")
        stream.write(_to_stored(rows.values, bits_of).reshape(-1).data)
        height += rows.height
    if height != first.height:
        stream.seek(0)
        stream.write(_header(dtype, numbers.whole_shape(height, first.width), rank))


def _header(dtype: str, shape: Shape, rank: int) -> bytes:
    """Format 1.0, padded to a length that depends on the greatest rank alone."""
    length = (80 + 14 * rank + 63) // 64 * 64 - 10
    fields = repr({"descr": dtype, "fortran_order": False, "shape": shape}).ljust(length - 1) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", length) + fields.encode()


def _to_stored(values: Array, bits_of: NumberFormat | None) -> Array:
    return bits_of.to_bits(values) if bits_of else np.ascontiguousarray(values)


def write_bin(numbers: Numbers, stream: BinaryIO, context: Context) -> None:
    for rows in numbers.blocks:
        stream.write(context.number_format.to_bits(rows.values).reshape(-1).data)


def write_npz(arrays: Mapping[str, Array], stream: BinaryIO, context: Context) -> None:
    bits_of = context.notation.bits_of
    np.savez(stream, **{name: _to_stored(values, bits_of) for name, values in arrays.items()})  # type: ignore[arg-type]
