"""Numbers as binary files that NumPy alone reads back."""

import struct
from collections.abc import Iterator, Mapping
from queue import Queue
from threading import Thread
from typing import BinaryIO

import numpy as np

from actcli.core.formats import NumberFormat
from actcli.errors import InputError
from actcli.rows import RAGGED, Array, Numbers, Rows, Shape


def write_npy(numbers: Numbers, stream: BinaryIO, bits_of: NumberFormat | None) -> None:
    """Stream the rows, then go back and fill in the shape, which text shows only at its end."""
    if not stream.seekable():
        numbers = numbers._replace(blocks=iter([Rows.joined(list(numbers.blocks))]))
    first, numbers = numbers.peek()
    dtype = _stored(first.values[:0], bits_of).dtype.str
    rank = len(numbers.shape or ()) + 2
    stream.write(_header(dtype, numbers.whole_shape(first.height, first.width), rank))
    height = 0
    for rows in _made_ahead(numbers.blocks) if first.values.size > 1000 else numbers.blocks:
        if rows.width == RAGGED or rows.width != first.width:
            raise InputError("the rows differ in length, so they are no one .npy array. Write .txt or .json.")
        stream.write(_stored(rows.values, bits_of).reshape(-1).data)
        height += rows.height
    if height != first.height:
        stream.seek(0)
        stream.write(_header(dtype, numbers.whole_shape(height, first.width), rank))


def _made_ahead(blocks: Iterator[Rows]) -> Iterator[Rows]:
    """Compute the next blocks on a second core while this one writes; both release the GIL."""
    ready: Queue[Rows | Exception | None] = Queue(3)

    def make() -> None:
        try:
            for rows in blocks:
                ready.put(rows)
            ready.put(None)
        except Exception as error:
            ready.put(error)

    Thread(target=make, daemon=True).start()
    while (item := ready.get()) is not None:
        if isinstance(item, Exception):
            raise item
        yield item


def _header(dtype: str, shape: Shape, rank: int) -> bytes:
    """Format 1.0, padded to a length that depends on the greatest rank alone."""
    length = (80 + 14 * rank + 63) // 64 * 64 - 10
    fields = repr({"descr": dtype, "fortran_order": False, "shape": shape}).ljust(length - 1) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", length) + fields.encode()


def _stored(values: Array, bits_of: NumberFormat | None) -> Array:
    return bits_of.to_bits(values) if bits_of else np.ascontiguousarray(values)


def write_raw(numbers: Numbers, stream: BinaryIO, number_format: NumberFormat) -> None:
    for rows in numbers.blocks:
        stream.write(number_format.to_bits(rows.values).reshape(-1).data)


def write_npz(arrays: Mapping[str, Array], stream: BinaryIO, bits_of: NumberFormat | None) -> None:
    np.savez(stream, **{name: _stored(values, bits_of) for name, values in arrays.items()})  # type: ignore[arg-type]
