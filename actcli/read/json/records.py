"""Objects whose fields are numbers and labels, as the rows of a table."""

from collections.abc import Callable, Collection
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from actcli.errors import InputError, quote
from actcli.read import columns
from actcli.read.json import paths
from actcli.read.json.lists import floats
from actcli.read.numerals import is_label
from actcli.read.read_options import ReadOptions
from actcli.rows import Rows

_CHOOSE = "choose a field with -i FILE:KEY (or -i -:KEY for stdin)."


class Fields(NamedTuple):
    names: list[str]  # of the numbers
    label_names: tuple[str, ...]
    every: Collection[str] | None  # all that a record may have, unless the user has chosen


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and (not value or is_label(value))


def fields_of(found: Any, key: str | None, options: ReadOptions, is_alone: Callable[[], bool]) -> Fields:
    """What the first record holds. `found` is that record, or lists of records."""
    first = paths.innermost(found)
    keys = list(first)
    if not options.columns and any(isinstance(value, list | dict) for value in first.values()):
        raise InputError(_CHOOSE, paths.where_numbers_are(first, key))
    numeric = [position for position, name in enumerate(keys) if not _is_label(first[name])]
    names = [keys[position] for position in columns.choose(numeric, keys, len(keys), options)]
    if not names:
        raise InputError("this object holds no numbers.")
    taken = set(names)
    label_names = tuple(name for name in keys if name not in taken and _is_label(first[name]))
    if label_names and not options.columns and found is first and is_alone():
        raise InputError(f"{quote(label_names[0])} holds text.", "Name the fields of numbers with --columns.")
    if len(names) == 1 and found is not first and not (_list_count(found) == 1 and is_alone()):
        raise InputError(
            "there are several lists of records, which would run together into one column.",
            f"For a row from each list, use the key :{paths.join_key(key, names[0])}.",
        )
    return Fields(names, label_names, None if options.columns else first.keys())


def _list_count(value: Any) -> int:
    """How many innermost lists there are."""
    is_outer = isinstance(value, list) and value and isinstance(value[0], list)
    return sum(map(_list_count, value)) if is_outer else 1


def _flattened(items: list[Any]) -> list[Any]:
    while isinstance(items[0], list):
        items = [each for item in items for each in (item if isinstance(item, list) and item else [None])]
    return items


def orders_of(items: list[Any], fields: Fields) -> set[tuple[str, ...]]:
    """The orders in which records list their numbers."""
    taken = set(fields.names)
    return {tuple(name for name in names if name in taken) for names in set(map(tuple, _flattened(items)))}


def rows_of(items: list[Any], fields: Fields) -> Rows:
    items = _flattened(items)
    numbers = [paths.fields(items, name) for name in fields.names]
    labels = [paths.fields(items, name) for name in fields.label_names]
    if fields.every is not None:
        if max(map(len, items)) > len(fields.every):
            extra = next(name for item in items for name in item if name not in fields.every)
            raise InputError(
                f"the first object has no field {quote(extra)}.", "Name the fields with --columns."
            )
        for name, column in zip(fields.label_names, labels, strict=True):
            if {int, float} & set(map(type, column)):
                raise InputError(
                    f"{quote(name)} holds both text and numbers.", "Name the fields with --columns."
                )
    values = floats(list(chain.from_iterable(numbers))).reshape(len(numbers), -1).T
    return Rows(np.ascontiguousarray(values), None, tuple(list(map(str, column)) for column in labels))
