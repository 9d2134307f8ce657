"""NumPy's .npy and .npz. Object arrays are refused, so nothing is unpickled."""

import io
import warnings

import numpy as np

from actcli.errors import InputError
from actcli.read.binary.views import Buffer, Found, WantedArray, choose, view
from actcli.rows import Array


def read_npy(data: Buffer, _: WantedArray) -> Found:
    return Found(_array_at(data, 0))


def _array_at(data: Buffer, offset: int) -> Array:
    header = io.BytesIO(data[offset : offset + (1 << 14)])
    version = np.lib.format.read_magic(header)
    read_header = (
        np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    )
    with warnings.catch_warnings(action="ignore"):  # about files from Python 2
        shape, fortran, dtype = read_header(header)
    return view(data, offset + header.tell(), dtype, shape, fortran)


def read_npz(data: Buffer, request: WantedArray) -> Found:
    from actcli.read.binary.archives import Archive

    archive = Archive(data)
    names = [name.removesuffix(".npy") for name in archive.names if name.endswith(".npy")]
    if archive.names and not names:
        raise InputError(
            "this archive holds no .npy arrays.", "Save a sheet as CSV, a tensor as .safetensors."
        )
    member = archive.member(choose(names, request.key) + ".npy")
    return Found(_array_at(member.data, member.offset), names)
