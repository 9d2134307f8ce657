"""safetensors: a length, a JSON header of that length, then the tensors' bytes."""

import math
import struct

import numpy as np
import orjson

from actcli.core.arithmetic.number_formats import find_format
from actcli.errors import InputError, quote
from actcli.read.binary.views import Buffer, Found, WantedArray, choose, view


def read_safetensors(data: Buffer, request: WantedArray) -> Found:
    (length,) = struct.unpack_from("<Q", data)
    header = orjson.loads(data[8 : 8 + min(length, 100_000_000)])
    header.pop("__metadata__", None)
    tensor = header[choose(header, request.key)]
    name, (start, stop) = tensor["dtype"], tensor["data_offsets"]
    if number_format := find_format(name):
        dtype = number_format.file_type
    elif name == "BOOL" or (name[0] in "IU" and name[1:] in ("8", "16", "32", "64")):
        dtype = np.dtype("?" if name == "BOOL" else f"<{name[0].lower()}{int(name[1:]) // 8}")
    else:
        raise InputError(f"act does not read tensors of type {quote(name)}.", "Save it as float32.")
    if start < 0 or stop - start != math.prod(tensor["shape"]) * dtype.itemsize:
        raise ValueError("the offsets contradict the shape")
    return Found(view(data, 8 + length + start, dtype, tuple(tensor["shape"])), list(header))
