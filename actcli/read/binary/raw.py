"""Raw little-endian values, whose format only --dtype can tell."""

from actcli.errors import InputError
from actcli.read.binary.views import Buffer, Request, view
from actcli.rows import Array


def read_raw(data: Buffer, request: Request) -> Array:
    if request.number_format is None:
        raise InputError("a raw .bin file does not say what it holds.", "Name its format with --dtype.")
    dtype = request.number_format.file_type
    count, spare = divmod(len(data), dtype.itemsize)
    if spare:
        name = request.number_format.name
        raise InputError(f"{len(data):,} bytes are no whole number of {name} values.", "Check --dtype.")
    return view(data, 0, dtype, (count,))
