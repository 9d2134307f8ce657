"""What `torch.save` writes: a zip of one pickle, and a file of bytes for each storage."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from actcli import limits
from actcli.core.arithmetic.number_formats import FORMATS
from actcli.errors import InputError
from actcli.read.binary.archives import Archive
from actcli.read.binary.unpickling import Name, unpickle
from actcli.read.binary.views import Buffer, WantedArray, choose
from actcli.rows import Array

_MOST_ITEMS = 1_000_000  # looked through for tensors

_TYPES = {"Double": "<f8", "Float": "<f4", "Half": "<f2", "Long": "<i8", "Int": "<i4", "Short": "<i2"}
_TYPES |= {"Char": "i1", "Byte": "u1", "Bool": "?"}


class _Storage(NamedTuple):
    key: str
    dtype: np.dtype[Any]


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in values, like the offset


def _tensor(
    storage: _Storage, offset: int, shape: Any, strides: Any, _grad: Any, _hooks: Any, flags: Any = None
) -> _Tensor:
    if flags:
        raise InputError("a tensor is a negated view.", "Save tensor.clone().")
    return _Tensor(storage, offset, shape, strides)


def _typed_tensor(
    storage: _Storage,
    offset: int,
    shape: Any,
    strides: Any,
    grad: Any,
    hooks: Any,
    dtype: Name,
    flags: Any = None,
) -> _Tensor:
    return _tensor(storage._replace(dtype=dtype.meaning), offset, shape, strides, grad, hooks, flags)


_KNOWN: dict[str, Any] = {
    "collections.OrderedDict": lambda: {},
    "torch.Size": lambda lengths: lengths,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_tensor_v3": _typed_tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    "torch._utils._rebuild_parameter_with_state": lambda tensor, *_: tensor,
    "torch.storage.UntypedStorage": np.dtype("u1"),
    **{f"torch.{name}Storage": np.dtype(code) for name, code in _TYPES.items()},
    **{f"torch.uint{bits}": np.dtype(f"<u{bits // 8}") for bits in (16, 32, 64)},
    **{f"torch.{each.aliases[0]}": each.file_type for each in FORMATS},
}
_KNOWN["torch.BFloat16Storage"] = _KNOWN["torch.bfloat16"]


def _storage(reference: Any) -> _Storage:
    _, kind, key, *_ = reference
    return _Storage(key, kind.meaning)


def read_torch(data: Buffer, request: WantedArray) -> Array:
    if data[:2] != b"PK":
        raise InputError(
            "this is a bare pickle, or a file of PyTorch before 1.6.", "Save it again with torch.save."
        )
    archive = Archive(data)
    (folder,) = (
        name.removesuffix("data.pkl") for name in archive.names if name.partition("/")[2] == "data.pkl"
    )
    if f"{folder}byteorder" in archive.names and archive.contents(f"{folder}byteorder") != b"little":
        raise InputError("this file is from a big-endian machine.", "Save it as .safetensors.")
    saved = unpickle(archive.contents(f"{folder}data.pkl"), _KNOWN, _storage)
    every = islice(_walk(saved, "", 0), _MOST_ITEMS)
    tensors = [(path, item) for path, item in every if isinstance(item, _Tensor)]
    name = choose([path for path, _ in tensors], request.key)
    (tensor, *others) = (item for path, item in tensors if path == name)
    if others:
        raise InputError("several tensors have that path.")
    if not isinstance(tensor.storage.key, str):
        raise ValueError("no name of a storage")
    return _view_tensor(tensor, *archive.member(f"{folder}data/{tensor.storage.key}"))


def _walk(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    limits.NESTING.check(depth)
    yield path, value
    if type(value) in (dict, list, tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(item, f"{path}.{key}"[:1000] if depth else str(key), depth + 1)


def _view_tensor(tensor: _Tensor, data: Buffer, start: int, size: int) -> Array:
    (_, dtype), offset, shape, strides = tensor
    limits.NESTING.check(len(shape))
    if not all(type(each) is int and each >= 0 for each in (offset, *shape, *strides)):
        raise ValueError("no lengths")
    count, held = math.prod(shape), size // dtype.itemsize
    last = offset + sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
    if count and last >= held:
        raise InputError("a tensor reaches past the end of its storage, so the file is damaged.")
    if count == 0 or count > held:  # an expanded tensor repeats its values, and could go on for ever
        limits.VECTOR.check(math.prod(filter(None, shape)))
    storage = np.frombuffer(data, dtype, held, start)
    in_bytes = [
        stride * dtype.itemsize if length > 1 else 0 for length, stride in zip(shape, strides, strict=True)
    ]
    return np.lib.stride_tricks.as_strided(storage[offset:], shape, in_bytes, writeable=False)
