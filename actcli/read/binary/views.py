"""What the binary formats share: choosing an array by name, and viewing bytes as one."""

import math
import mmap
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from actcli import limits
from actcli.core.arithmetic.number_formats import FORMATS, NumberFormat
from actcli.errors import InputError, format_list, nearest, quote
from actcli.rows import Array, Shape

Buffer = mmap.mmap | bytes


class WantedArray(NamedTuple):
    key: str | None
    number_format: NumberFormat | None


class Found(NamedTuple):
    array: Array
    keys: Sequence[str] = ()  # of all the arrays in its file
    is_stacked: bool = False


def view(data: Buffer, offset: int, dtype: np.dtype[Any], shape: Shape, fortran: bool = False) -> Array:
    is_file_type = any(dtype == each.file_type for each in FORMATS)
    untyped = dtype.kind == "V" and dtype.names is None and 0 < dtype.itemsize <= 2
    if dtype.kind not in "biuf" and not is_file_type and not untyped:
        what = "Python objects, which only a pickle can load" if dtype.hasobject else f"{dtype} values"
        raise InputError(
            f"the array holds {what}.", "Save it as real numbers, such as with astype('float32')."
        )
    limits.NESTING.check(len(shape))
    if min(shape, default=0) < 0:
        raise ValueError("a negative length")
    count = math.prod(shape)
    if count == 0:
        limits.VECTOR.check(math.prod(filter(None, shape)))
    if (lacking := offset + count * dtype.itemsize - len(data)) > 0:
        raise InputError(f"the file is cut off: it lacks the last {lacking:,} bytes of its array.")
    return np.frombuffer(data, dtype, count, offset).reshape(shape, order="F" if fortran else "C")


def choose(names: Collection[str], key: str | None) -> str:
    if key in names:
        return str(key)
    if key is None and len(names) == 1:
        return next(iter(names))
    if not names:
        raise InputError("the file holds no arrays.")
    there = f"There are {format_list(names)}."
    if key is None:
        raise InputError("choose an array with FILE:KEY.", there)
    if inside := [name for name in names if name.startswith(f"{key}.")]:
        raise InputError(
            f"{quote(key)} is no array, but holds {format_list(inside)}.",
            "Name one; or if they are batches, join them before saving, as with torch.cat.",
        )
    match = nearest(key, names)
    raise InputError(f"no array {quote(key)}.", f"Did you mean {quote(match)}? {there}" if match else there)
