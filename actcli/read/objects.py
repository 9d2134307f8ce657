"""JSON objects: {"label": number}, or records of which `:KEY` chooses a field."""

from collections.abc import Callable, Iterator
from itertools import chain, islice, tee
from operator import itemgetter
from typing import Any

import numpy as np

from actcli import limits
from actcli.errors import InputError, listed, quoted
from actcli.read.chunks import Chunk
from actcli.read.documents import Documents, documents
from actcli.read.opening import is_label
from actcli.read.options import ReadOptions
from actcli.rows import RAGGED, Array, Numbers, Rows, Shape, can_follow

_NOT_FINITE = ("inf", "-inf", "nan", "Infinity", "-Infinity", "NaN")


def read_objects(chunks: Iterator[Chunk], key: str | None, options: ReadOptions) -> Numbers:
    batches = documents(chunks)
    batch = next(batches)
    batches = chain([batch], batches)
    first = _chosen(batch.items[:1], key)[0]
    if isinstance(first, dict) and len(first) == 1 and isinstance(next(iter(first.values())), list | dict):
        key = ".".join(filter(None, [key, *first]))  # the only field there is
        first = _chosen(batch.items[:1], key)[0]
    if isinstance(first, dict):
        names, label_names = _fields(first, options)
        if label_names and not options.columns and isinstance(batch.items[0], dict) and key is None:
            batches, ahead = tee(batches)
            if sum(len(each.items) for each in islice(ahead, 1 if len(batch.items) > 1 else 2)) == 1:
                raise InputError(
                    f"{quoted(label_names[0])} holds text. Name the fields of numbers with --columns."
                )
        every = None if options.columns else first.keys()
        blocks = _blocks(batches, key, lambda items: _record_rows(items, names, label_names, every))
        return Numbers(blocks, names, label_names)
    shape = _flattened([first])[1]
    blocks = _blocks(batches, key, lambda items: _array_rows(items, shape))
    return Numbers(blocks, shape=shape or None)


def _blocks(
    batches: Iterator[Documents], key: str | None, to_rows: Callable[[list[Any]], Rows]
) -> Iterator[Rows]:
    for batch in batches:
        try:
            rows = to_rows(_chosen(batch.items, key))
        except InputError:
            for line, document in zip(batch.lines(), batch.items, strict=True):  # to find the place
                try:
                    to_rows(_chosen([document], key))
                except InputError as error:
                    raise InputError(f"line {line}: {error}") from None
            raise
        yield rows


def _spread(items: list[Any]) -> list[Any]:
    """A list of objects stands for those objects."""
    if isinstance(items[0], list) and items[0] and isinstance(items[0][0], dict):
        return [each for item in items for each in (item if isinstance(item, list) and item else [item])]
    return items


def _chosen(items: list[Any], key: str | None) -> list[Any]:
    items = _spread(items)
    if key is None:
        return items
    name, _, rest = (key, "", "") if isinstance(items[0], dict) and key in items[0] else key.partition(".")
    return _chosen(_field(items, name), rest or None)


def _field(items: list[Any], name: str) -> list[Any]:
    try:
        return list(map(itemgetter(name), items))
    except (KeyError, TypeError):
        lacking = next(item for item in items if not isinstance(item, dict) or name not in item)
        there = (
            f"The fields are {listed(lacking)}." if isinstance(lacking, dict) else "This is not an object."
        )
        raise InputError(f"the field {quoted(name)} is missing. {there}") from None


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and (not value or is_label(value))


def _fields(first: dict[str, Any], options: ReadOptions) -> tuple[list[str], tuple[str, ...]]:
    keys = list(first)
    if not options.columns and (nested := [key for key in keys if isinstance(first[key], list | dict)]):
        raise InputError(
            f"choose a field with -i FILE:KEY (or -i -:KEY for stdin). There are {listed(nested)}."
        )
    names = [keys[i] for i in options.picked(keys, len(keys))] or [
        key for key in keys if not _is_label(first[key])
    ]
    if not names:
        raise InputError("this object holds no numbers.")
    chosen = set(names)
    return names, tuple(key for key in keys if key not in chosen and _is_label(first[key]))


def _record_rows(items: list[Any], names: list[str], label_names: tuple[str, ...], every: Any) -> Rows:
    columns = [_field(items, name) for name in names]
    labels = tuple(_field(items, name) for name in label_names)
    if every is not None:
        if set(map(len, items)) != {len(every)}:
            extra = next(key for item in items for key in item if key not in every)
            raise InputError(
                f"the first object has no field {quoted(extra)}. Name the fields with --columns."
            )
        for name, column in zip(label_names, labels, strict=True):
            if {int, float} & set(map(type, column)):
                raise InputError(
                    f"{quoted(name)} holds both text and numbers. Name the fields with --columns."
                )
    values = _floats(list(chain.from_iterable(columns))).reshape(len(names), -1).T
    return Rows(np.ascontiguousarray(values), None, tuple(list(map(str, column)) for column in labels))


def _array_rows(items: list[Any], first_shape: Shape) -> Rows:
    rows, shape = _flattened(items)
    if not can_follow(first_shape, shape):
        raise InputError("this array's shape differs from the first one's.")
    return rows


def _flattened(items: list[Any]) -> tuple[Rows, Shape]:
    """The innermost rows of some nested lists, and the shape that each of them has."""
    shape: list[int] = []
    widths = np.ones(len(items), np.intp)
    while isinstance(items[0], list):
        if set(map(type, items)) != {list} or RAGGED in shape:
            raise InputError("these lists are not nested evenly, so they are no array.")
        widths = np.fromiter(map(len, items), np.intp)
        if not widths.all():
            raise InputError("a list is empty: no numbers to read.")
        shape.append(RAGGED if (widths != widths[0]).any() else int(widths[0]))
        limits.NESTING.check(len(shape))
        items = list(chain.from_iterable(items))
    return Rows.of(_floats(items), widths), tuple(shape)


def _floats(items: list[Any]) -> Array:
    if not set(map(type, items)) <= {int, float}:
        for item in items:
            if type(item) not in (int, float) and item not in _NOT_FINITE:
                cause = (
                    "null is a missing value" if item is None else f"{quoted(str(item))} is not a JSON number"
                )
                raise InputError(f"{cause}.")
        items = list(map(float, items))
    return np.fromiter(items, np.float64, len(items))
