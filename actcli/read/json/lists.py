"""Nested lists of JSON numbers, as a row for each innermost list."""

from itertools import chain
from typing import Any

import numpy as np

from actcli import limits
from actcli.errors import InputError, quote
from actcli.rows import RAGGED, Array, Rows, Shape, can_follow

_NOT_FINITE = ("inf", "-inf", "nan", "Infinity", "-Infinity", "NaN")


def is_json_number(value: Any) -> bool:
    return type(value) in (int, float) or value in _NOT_FINITE


def floats(items: list[Any]) -> Array:
    if not set(map(type, items)) <= {int, float}:
        for item in items:
            if item is None:
                raise InputError("null is a missing value.")
            if not is_json_number(item):
                raise InputError(f"{quote(str(item))} is not a JSON number.")
        items = list(map(float, items))
    return np.fromiter(items, np.float64, len(items))


def _flatten(items: list[Any]) -> tuple[list[Any], Array, Shape]:
    """The values in some nested lists, the length of each innermost list, and the shape of each item."""
    shape: list[int] = []
    widths = np.ones(len(items), np.intp)
    while isinstance(items[0], list):
        if set(map(type, items)) != {list}:
            raise InputError("these lists are not nested evenly, so they are no array.")
        widths = np.fromiter(map(len, items), np.intp)
        if not widths.all():
            raise InputError("a list is empty: no numbers to read.")
        shape.append(RAGGED if (widths != widths[0]).any() else int(widths[0]))
        limits.NESTING.check(len(shape))
        items = list(chain.from_iterable(items))
    return items, widths, tuple(shape)


def is_even(value: Any) -> bool:
    """Whether there are several rows, and only their lengths differ, if anything does."""
    shape = _flatten([value])[2]
    return len(shape) > 1 and RAGGED not in shape[:-1]


def shape_of(value: Any, as_rows: bool) -> Shape:
    """`as_rows` forgets the outer lists, which then may differ in length."""
    shape = _flatten([value])[2]
    return shape[-1:] if as_rows else shape


def rows_of(items: list[Any], first_shape: Shape, as_rows: bool) -> Rows:
    values, widths, shape = _flatten(items)
    if RAGGED in shape[:-1] and not as_rows:
        raise InputError("these lists are not nested evenly, so they are no array.")
    if not can_follow(first_shape, shape[-1:] if as_rows else shape):
        raise InputError("this array's shape differs from the first one's.")
    return Rows.of(floats(values), widths)
