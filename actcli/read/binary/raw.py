"""Raw little-endian values, whose format only --dtype can tell."""

from collections.abc import Iterable, Iterator

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat, unpack
from actcli.errors import InputError, NoNumbersError, format_count
from actcli.read.binary.views import Buffer, Found, WantedArray, view
from actcli.rows import Array, Numbers, Rows


def read_raw(data: Buffer, request: WantedArray) -> Found:
    number_format = _require_format(request)
    count, spare = divmod(len(data), number_format.file_type.itemsize)
    if spare:
        raise _not_whole(len(data), number_format)
    return Found(view(data, 0, number_format.file_type, (count,)))


def raw_values(pieces: Iterable[bytes], number_format: NumberFormat) -> Iterator[Array]:
    """The values in a stream of bytes, as they arrive."""
    size, spare, total = number_format.bits // 8, b"", 0
    for piece in pieces:
        data, total = spare + piece, total + len(piece)
        count = len(data) // size
        spare = data[count * size :]
        if count:
            yield unpack(np.frombuffer(data, number_format.file_type, count))
    if spare:
        raise _not_whole(total, number_format)


def read_raw_stream(pieces: Iterable[bytes], request: WantedArray, width: int | None) -> Numbers:
    """A pipe's values as rows of a width, or else as one column."""
    number_format, length = _require_format(request), width or 1

    def blocks() -> Iterator[Rows]:
        held, count = list[Array](), 0
        for values in raw_values(pieces, number_format):
            held.append(values)
            if (count := count + len(values)) >= length:
                values = np.concatenate(held)
                held, count = [values[count // length * length :]], count % length
                yield Rows(values[: len(values) - count].reshape(-1, length))
        if count:
            raise InputError(
                f"the last row has {format_count(count, 'value')}, not the {length:,} of --width."
            )
        if not held:
            raise NoNumbersError

    return Numbers(blocks())


def _require_format(request: WantedArray) -> NumberFormat:
    if request.number_format is None:
        raise InputError("raw values do not say what they are.", "Name their format with --dtype.")
    return request.number_format


def _not_whole(size: int, number_format: NumberFormat) -> InputError:
    return InputError(f"{size:,} bytes are no whole number of {number_format.name} values.", "Check --dtype.")
