"""The arrays that a pickle of `torch.save` describes: PyTorch's tensors, and NumPy's arrays and scalars."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from actcli import limits
from actcli.core.arithmetic.number_formats import FORMATS
from actcli.errors import InputError, quote
from actcli.read.binary.archives import Member
from actcli.read.binary.unpickling import STORED, Inert
from actcli.read.binary.views import view
from actcli.rows import Array

Storages = Callable[[str], Member]  # the bytes of each, by its key

_STORAGES = {"Double": "<f8", "Float": "<f4", "Half": "<f2", "Long": "<i8", "Int": "<i4", "Short": "<i2"}
_STORAGES |= {"Char": "i1", "Byte": "u1", "Bool": "?"}
_DTYPES: dict[str, np.dtype[Any]] = {
    **{f"torch.{name}Storage": np.dtype(code) for name, code in _STORAGES.items()},
    **{f"torch.uint{bits}": np.dtype(f"<u{bits // 8}") for bits in (16, 32, 64)},
    **{f"torch.{each.aliases[0]}": each.file_type for each in FORMATS},
}
_DTYPES["torch.BFloat16Storage"] = _DTYPES["torch.bfloat16"]

# Other subclasses may keep packed or scaled values in their storage.
_PLAIN_CLASSES = (
    *("torch.Tensor", "torch.nn.parameter.Parameter", "torch.nn.parameter.Buffer"),
    *("numpy.ndarray", "numpy.memmap", "numpy.matrix"),
)
_REAL = r"[biuf]\d{1,2}"  # NumPy's codes for such types
_ARRAY_LIKE = (
    r"torch\._\w+\._rebuild_.*|numpy\..*\.(_reconstruct|_mareconstruct|_frombuffer|scalar)"
    r"|(pandas|scipy|jax)\..*"
)


def is_array(value: Any) -> bool:
    """Whether this holds an array, though perhaps of a kind that cannot be read."""
    return isinstance(value, Inert) and bool(re.fullmatch(_ARRAY_LIKE, value.name))


def _unreadable(name: str) -> InputError:
    return InputError(
        f"that is saved as {quote(name, 80)}, which act neither loads nor runs.", "Save it as a plain tensor."
    )


def array_of(value: Inert, storages: Storages) -> Array:
    arguments = value.arguments
    match value.name.rpartition(".")[2] if value.name.startswith(("torch.", "numpy.")) else "":
        case "_rebuild_tensor_v2":
            return _tensor(storages, arguments[:4], None, *arguments[6:])
        case "_rebuild_tensor_v3":
            return _tensor(storages, arguments[:4], *arguments[6:])
        case "_rebuild_parameter" | "_rebuild_parameter_with_state":
            return array_of(arguments[0], storages)
        case "_rebuild_from_type_v2":  # a tensor with attributes, as a buffer is
            _require_plain(arguments[1])
            return array_of(Inert(arguments[0].name, arguments[2]), storages)
        case "_reconstruct":
            _require_plain(arguments[0])
            _, shape, dtype, is_fortran, data = value.state
            return _numpy_array(data, dtype, shape, is_fortran)
        case "_frombuffer" if arguments[3] in ("C", "F"):
            data, dtype, shape, order = arguments[:4]
            return _numpy_array(data, dtype, shape, order == "F")
        case "scalar":
            return _numpy_array(arguments[1], arguments[0], (), False)
    raise _unreadable(value.name)


def spell_scalar(value: Inert) -> str:
    """A NumPy number or string that is a dict's key."""
    if not value.name.endswith(".scalar"):
        return "?"
    dtype, data = value.arguments
    if dtype.arguments[0].startswith("U"):
        return _bytes(data).decode("utf-32-le", "replace")
    return str(_numpy_array(data, dtype, (), False)) if re.fullmatch(_REAL, dtype.arguments[0]) else "?"


def _bytes(data: Any) -> bytes:
    if isinstance(data, Inert):  # protocol 2 has no bytes, and writes them as text
        data = data.arguments[0].encode("latin1") if data.arguments else b""
    if not isinstance(data, bytes | bytearray):
        raise TypeError("no bytes")
    return bytes(data)


def _require_plain(kind: Inert) -> None:
    if kind.name not in _PLAIN_CLASSES:
        raise _unreadable(kind.name)


def _numpy_array(data: Any, dtype: Inert, shape: Any, is_fortran: bool) -> Array:
    code, byte_order = dtype.arguments[0], dtype.state[1]
    if not isinstance(code, str) or not re.fullmatch(_REAL, code):
        raise InputError("that array holds no real numbers.", "Save it with astype('float32').")
    if not all(type(length) is int for length in shape):
        raise TypeError("no lengths")
    return view(_bytes(data), 0, np.dtype(code).newbyteorder(byte_order), shape, is_fortran)


def _tensor(storages: Storages, layout: Sequence[Any], kind: Inert | None, flags: Any = None) -> Array:
    """`kind` is the tensor's type, where its storage has none."""
    storage, offset, shape, strides = layout  # which count values
    _, storage_kind, key, *_ = storage.arguments
    if storage.name != STORED or not isinstance(key, str):
        raise ValueError("no name of a storage")
    if (dtype := _DTYPES.get(name := (kind or storage_kind).name)) is None:
        raise _unreadable(name)
    if flags and flags.items:
        raise InputError("a tensor is a negated view.", "Save tensor.clone().")
    data, start, size = storages(key)
    limits.NESTING.check(len(shape))
    if not all(type(each) is int and each >= 0 for each in (offset, *shape, *strides)):
        raise ValueError("no lengths")
    count, held = math.prod(shape), size // dtype.itemsize
    last = offset + sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
    if count and last >= held:
        raise InputError("a tensor reaches past the end of its storage, so the file is damaged.")
    if count == 0 or count > held:  # an expanded tensor repeats its values, and could go on for ever
        limits.VECTOR.check(math.prod(filter(None, shape)))
    values = np.frombuffer(data, dtype, held, start)
    in_bytes = [
        stride * dtype.itemsize if length > 1 else 0 for length, stride in zip(shape, strides, strict=True)
    ]
    return np.lib.stride_tricks.as_strided(values[offset:], shape, in_bytes, writeable=False)
