"""Key paths such as choices.0.logprobs. A path through a list keeps that list around what it finds."""

import re
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from typing import Any

from actcli import limits
from actcli.errors import InputError, format_count, format_list, quote
from actcli.read.json.lists import is_json_number


def is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def innermost(value: Any) -> Any:
    """The first item of the deepest list."""
    while isinstance(value, list) and value:
        value = value[0]
    return value


def _position(name: str) -> int | None:
    return int(name) if re.fullmatch(r"-?[0-9]{1,18}", name) else None


def starts_with_position(key: str | None, objects: list[Any]) -> bool:
    name = (key or "").partition(".")[0]
    return _position(name) is not None and name not in objects[0]


def _split(key: str, value: Any) -> tuple[str, str | None]:
    """The first step of a path, and the rest. A field's name may hold dots; the longest wins."""
    parts = key.split(".")
    for count in range(len(parts), 1, -1):
        if isinstance(value, dict) and ".".join(parts[:count]) in value:
            return ".".join(parts[:count]), ".".join(parts[count:]) or None
    return parts[0], ".".join(parts[1:]) or None


def follow(items: list[Any], key: str | None, depth: int = 0) -> list[Any]:
    """What a path leads to in each item."""
    if key is None or not items:
        return items
    limits.NESTING.check(depth)
    name, rest = _split(key, items[0])
    if not isinstance(items[0], list):
        return follow(fields(items, name), rest, depth + 1)
    if not all(isinstance(item, list) for item in items):
        raise InputError(f"the path to {quote(key)} meets a list in one place, and none in another.")
    if (position := _position(name)) is None:
        return [follow(item, key, depth + 1) for item in items]
    for item in items:
        if not -len(item) <= position < len(item):
            raise InputError(f"no item {position}: the list has {format_count(len(item), 'item')}, from 0.")
    return follow([item[position] for item in items], rest, depth + 1)


def fields(items: list[Any], name: str) -> list[Any]:
    try:
        return list(map(itemgetter(name), items))
    except (KeyError, TypeError):
        lacking = next(item for item in items if not isinstance(item, dict) or name not in item)
        hint = where_numbers_are(lacking) if isinstance(lacking, dict) else "This is not an object."
        raise InputError(f"the field {quote(name)} is missing.", hint) from None


def crosses_a_list(value: Any, key: str | None) -> bool:
    while key is not None:
        name, key = _split(key, value)
        if isinstance(value, list) and _position(name) is None:
            return True
        value = value[int(name) if isinstance(value, list) else name]
    return False


def through_only_fields(document: Any, key: str | None) -> str | None:
    """Go on into an object that has just one field, with a list or an object in it."""
    found = follow([document], key)[0]
    if isinstance(found, dict) and len(found) == 1 and isinstance(next(iter(found.values())), list | dict):
        return through_only_fields(document, join_key(key, *found))
    return key


def join_key(key: str | None, name: str) -> str:
    return name if key is None else f"{key}.{name}"


def _numeric_paths(value: Any, key: str | None, depth: int = 0) -> Iterator[str]:
    while isinstance(value, list):
        value = next((item for item in value if item is not None), None)
    if isinstance(value, dict) and depth < limits.NESTING.most:
        for name, inner in value.items():
            yield from _numeric_paths(inner, join_key(key, name), depth + 1)
    elif key is not None and is_json_number(value):
        yield key


def numeric_paths(value: Any, key: str | None = None) -> list[str]:
    return list(islice(_numeric_paths(value, key), 1000))


def keys_of(document: Any) -> list[str]:
    """The paths to numbers, and the outermost fields of text."""
    record = innermost(document)
    texts = [name for name, value in record.items() if isinstance(value, str)] if type(record) is dict else []
    return numeric_paths(document) + texts


def where_numbers_are(value: Any, key: str | None = None) -> str:
    found = numeric_paths(value, key)
    return f"Numbers are in {format_list(found, whole=True)}." if found else "No field here holds numbers."
