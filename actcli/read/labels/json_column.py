"""One field of the objects in a JSON file, as text."""

from collections.abc import Iterator
from typing import Any

from actcli.read.asides import without_asides
from actcli.read.chunks import Chunk
from actcli.read.json import paths
from actcli.read.json.documents import documents


def column_of_objects(chunks: Iterator[Chunk], key: str) -> list[str]:
    batches = documents(map(without_asides, chunks))
    return [cell for batch in batches for cell in _cells(paths.follow(batch.items, key))]


def _cells(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), list):
            pending += reversed(item)
        else:
            yield str(int(item) if isinstance(item, float) and item.is_integer() else item)
