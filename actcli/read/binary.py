"""NumPy, safetensors and raw files, viewed in place. Nothing here ever unpickles."""

import io
import math
import mmap
import struct
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
import orjson

from actcli import limits
from actcli.core.formats import BFLOAT16, NumberFormat, format_of
from actcli.errors import ActError, InputError, listed, nearest, quoted
from actcli.rows import STORED_BFLOAT16, Array, Shape

Buffer = mmap.mmap | bytes

_MAP_FROM = 1 << 24  # a smaller member of an archive is read whole, which also verifies its checksum


def kind_of(start: bytes, suffix: str) -> str | None:
    """The binary format that a file's first bytes or its name show, if any."""
    if start.startswith(b"\x93NUMPY"):
        return "npy"
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "npz"
    if suffix in (".pt", ".pth", ".pkl", ".pickle"):
        raise InputError("act never reads pickles. Save the array as .npy or .safetensors.")
    if suffix in (".npy", ".npz", ".safetensors", ".bin"):
        return suffix[1:]
    return "safetensors" if start[5:10] == b'\0\0\0{"' else None


def read_array(kind: str, data: Buffer, key: str | None, number_format: NumberFormat | None) -> Array:
    if key is not None and kind in ("npy", "bin"):
        raise InputError(f"a .{kind} file holds one array, so leave out :{key}.")
    try:
        if kind == "bin":
            return _raw(data, number_format)
        array = _npy(data) if kind == "npy" else _npz(data, key) if kind == "npz" else _safetensors(data, key)
    except (ActError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have errors of their own
        raise InputError(f"this is not a whole .{kind} file: it is cut off or damaged.") from error
    # Under --dtype, unsigned integers of its width are bit patterns, as --hex writes them.
    if number_format and array.dtype.str == f"<u{number_format.bits // 8}":
        return array.view(_stored_type(number_format))
    return array


def _view(data: Buffer, offset: int, dtype: np.dtype[Any], shape: Shape, fortran: bool = False) -> Array:
    if dtype.kind not in "biuf" and dtype != STORED_BFLOAT16:
        what = "Python objects, which only a pickle can load" if dtype.hasobject else f"{dtype} values"
        raise InputError(f"the array holds {what}. Save it as real numbers, such as with astype('float32').")
    limits.NESTING.check(len(shape))
    if min(shape, default=0) < 0:
        raise ValueError("a negative length")
    count = math.prod(shape)
    if count == 0:
        limits.VECTOR.check(math.prod(filter(None, shape)))
    if (lacking := offset + count * dtype.itemsize - len(data)) > 0:
        raise InputError(f"the file is cut off: it lacks the last {lacking:,} bytes of its array.")
    return np.frombuffer(data, dtype, count, offset).reshape(shape, order="F" if fortran else "C")


def _npy(data: Buffer, offset: int = 0) -> Array:
    header = io.BytesIO(data[offset : offset + (1 << 14)])
    version = np.lib.format.read_magic(header)
    read_header = (
        np.lib.format.read_array_header_1_0 if version == (1, 0) else np.lib.format.read_array_header_2_0
    )
    with warnings.catch_warnings(action="ignore"):  # about files from Python 2
        shape, fortran, dtype = read_header(header)
    return _view(data, offset + header.tell(), dtype, shape, fortran)


def _choose(names: Collection[str], key: str | None) -> str:
    if key in names:
        return str(key)
    if key is None and len(names) == 1:
        return next(iter(names))
    if not names:
        raise InputError("the file holds no arrays.")
    if key is None:
        raise InputError(f"choose an array with FILE:KEY. There are {listed(names)}.")
    match = nearest(key, names)
    hint = f"Did you mean {quoted(match)}? " if match else ""
    raise InputError(f"no array {quoted(key)}. {hint}There are {listed(names)}.")


class _MappedFile(io.RawIOBase):
    """A map as the seekable file that zipfile wants; a map has no `seekable` before Python 3.13."""

    def __init__(self, data: mmap.mmap) -> None:
        self.read, self.seek, self.tell = data.read, data.seek, data.tell  # type: ignore[assignment, method-assign]

    def seekable(self) -> bool:
        return True


def _npz(data: Buffer, key: str | None) -> Array:
    import zipfile

    with zipfile.ZipFile(io.BytesIO(data) if isinstance(data, bytes) else _MappedFile(data)) as archive:
        members = {each.filename[:-4]: each for each in archive.infolist() if each.filename.endswith(".npy")}
        if archive.infolist() and not members:
            raise InputError(
                "this archive holds no .npy arrays. Save a sheet as CSV, a tensor as .safetensors."
            )
        member = members[_choose(members, key)]
        if member.compress_type != zipfile.ZIP_STORED or member.file_size < _MAP_FROM:
            return _npy(archive.read(member))
    name_length, extra_length = struct.unpack_from("<HH", data, member.header_offset + 26)
    return _npy(data, member.header_offset + 30 + name_length + extra_length)


def _safetensors(data: Buffer, key: str | None) -> Array:
    """The format is a length, a JSON header of that length, then the tensors' bytes."""
    (length,) = struct.unpack_from("<Q", data)
    header = orjson.loads(data[8 : 8 + min(length, 100_000_000)])
    header.pop("__metadata__", None)
    tensor = header[_choose(header, key)]
    name, (start, stop) = tensor["dtype"], tensor["data_offsets"]
    if name == "BF16":
        dtype = STORED_BFLOAT16
    elif name == "BOOL" or (name[0] in "FIU" and name[1:] in ("8", "16", "32", "64")):
        dtype = np.dtype("?" if name == "BOOL" else f"<{name[0].lower()}{int(name[1:]) // 8}")
    else:
        raise InputError(f"act does not read tensors of type {quoted(name)}. Save it as float32.")
    if start < 0 or stop - start != math.prod(tensor["shape"]) * dtype.itemsize:
        raise ValueError("the offsets contradict the shape")
    return _view(data, 8 + length + start, dtype, tuple(tensor["shape"]))


def _stored_type(number_format: NumberFormat) -> np.dtype[Any]:
    return STORED_BFLOAT16 if number_format is BFLOAT16 else np.dtype(f"<f{number_format.bits // 8}")


def _raw(data: Buffer, number_format: NumberFormat | None) -> Array:
    if number_format is None:
        raise InputError("a raw .bin file does not say what it holds. Name its format with --dtype.")
    dtype = _stored_type(number_format)
    count, spare = divmod(len(data), dtype.itemsize)
    if spare:
        raise InputError(
            f"{len(data):,} bytes are no whole number of {number_format.name} values. Check --dtype."
        )
    return _view(data, 0, dtype, (count,))


def stored_format(array: Array | None) -> NumberFormat | None:
    if array is None:
        return None
    return BFLOAT16 if array.dtype == STORED_BFLOAT16 else format_of(array.dtype)
