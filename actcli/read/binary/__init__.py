"""Binary files, viewed in place."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError, InputError
from actcli.read.binary.npy import read_npy, read_npz
from actcli.read.binary.raw import read_raw, read_raw_stream
from actcli.read.binary.safetensors import read_safetensors
from actcli.read.binary.views import Buffer, Found, WantedArray
from actcli.rows import Array, Numbers


class FileFormat(NamedTuple):
    suffix: str
    read: Callable[[Buffer, WantedArray], Found]
    is_marked: Callable[[bytes], bool] = lambda _: False  # by its first bytes
    has_keys: bool = False
    stream: Callable[[Iterable[bytes], WantedArray, int | None], Numbers] | None = (
        None  # from a pipe, given a width
    )


def _read_torch(data: Buffer, request: WantedArray) -> Found:
    from actcli.read.binary.torch_files import read_torch  # loads zipfile and pickletools

    return read_torch(data, request)


def _refusal(cause: str, hint: str) -> Callable[[Buffer, WantedArray], Found]:
    def refuse(*_: object) -> Found:
        raise InputError(cause, hint)

    return refuse


_PARQUET = _refusal(
    "act does not read Parquet.", "Save the columns as CSV, or with np.save: np.stack(frame['logits'])."
)
_PICKLE = _refusal("act never loads a bare pickle.", "Save the array with np.save or torch.save.")

FILE_FORMATS = (
    FileFormat(
        ".pt", _read_torch, lambda start: start.startswith(b"PK") and b"/data.pkl" in start, has_keys=True
    ),
    FileFormat(".parquet", _PARQUET, lambda start: start.startswith(b"PAR1\x15"), has_keys=True),
    FileFormat(".pkl", _PICKLE, has_keys=True),
    FileFormat(".npy", read_npy, lambda start: start.startswith(b"\x93NUMPY")),
    FileFormat(
        ".npz", read_npz, lambda start: start.startswith((b"PK\x03\x04", b"PK\x05\x06")), has_keys=True
    ),
    FileFormat(".safetensors", read_safetensors, lambda start: start[5:10] == b'\0\0\0{"', has_keys=True),
    FileFormat(".bin", read_raw, stream=read_raw_stream),
)


def file_format_of(start: bytes, suffix: str) -> FileFormat | None:
    """The binary format that a file's first bytes or else its name show, if any."""
    suffix = {".pth": ".pt", ".pickle": ".pkl"}.get(suffix, suffix)
    if suffix == ".pt" and start.startswith(b"PK"):  # whichever member comes first
        start = b""
    marked = (each for each in FILE_FORMATS if each.is_marked(start))
    named = (each for each in FILE_FORMATS if each.suffix == suffix)
    return next(marked, None) or next(named, None)


def read_array(file_format: FileFormat, data: Buffer, request: WantedArray) -> Found:
    if request.key is not None and not file_format.has_keys:
        raise InputError(f"a {file_format.suffix} file holds one array.", f"Leave out :{request.key}.")
    try:
        found = file_format.read(data, request)
    except (ActError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have errors of their own
        raise InputError(
            f"this is not a whole {file_format.suffix} file: it is cut off or damaged."
        ) from error
    return found._replace(array=_as_numbers(found.array, request.number_format))


def _as_numbers(array: Array, number_format: NumberFormat | None) -> Array:
    """Under --dtype, unsigned integers of its width are bit patterns, as is what NumPy saves of ml_dtypes."""
    untyped = array.dtype.kind == "V" and array.dtype.names is None
    if number_format and (untyped or array.dtype.kind == "u") and array.itemsize * 8 == number_format.bits:
        patterns = array if untyped else array.astype(f"<u{array.itemsize}", copy=False)
        return patterns.view(number_format.file_type)
    if untyped:
        raise InputError(
            f"the array holds {array.itemsize}-byte values of no stated type.",
            "Name their format with --dtype.",
        )
    if array.itemsize > 8:
        with np.errstate(all="ignore"):
            narrowed = array.astype(np.float64)
        if (np.isinf(narrowed) & np.isfinite(array)).any():
            raise InputError("the array holds a long double that is too large for float64.")
        return narrowed
    return array
