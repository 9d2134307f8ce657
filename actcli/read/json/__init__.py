"""JSON objects and Python dicts: records of numbers, or documents in which `:KEY` finds arrays."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import tee
from typing import Any

from actcli.errors import InputError, locate_errors
from actcli.read.axes import with_columns
from actcli.read.chunks import Chunk
from actcli.read.json import lists, paths, records, responses
from actcli.read.json.documents import Documents, documents
from actcli.read.json.responses import Response
from actcli.read.read_options import ReadOptions
from actcli.rows import Numbers, Rows


def read_json(chunks: Iterator[Chunk], key: str | None, options: ReadOptions) -> Numbers | Response:
    batches, ahead = tee(documents(chunks))
    opening = next(ahead)

    def is_alone() -> bool:
        """Asked only where it matters, since the answer may have to wait for a second line."""
        return len(opening.items) == 1 and next(copy(ahead), None) is None

    first = opening.items[0]
    if options.as_logprobs and key and responses.is_response(first) and responses.names_a_choice(key):
        items = [item for batch in batches for item in batch.items]
        return Response(responses.pieces_of_choice(items, key))
    if options.as_logprobs or (key is None and responses.is_response(first)):
        with locate_errors(line=opening.lines()[0]):
            found = paths.follow([first], key)[0]
        if responses.is_response(found) or responses.is_part_of_response(found):
            return Response([item for batch in batches for item in paths.follow(batch.items, key)])
    if paths.is_list_of_objects(first) and not paths.starts_with_position(key, first) and is_alone():
        opening = opening._replace(items=first)  # one list of objects is like a line for each
        batches, first = iter([opening]), first[0]
    with locate_errors(line=opening.lines()[0]):
        key = paths.through_only_fields(first, key)
        found = paths.follow([first], key)[0]
        if isinstance(paths.innermost(found), dict):
            fields = records.fields_of(found, key, options, is_alone)
            blocks = _blocks(batches, key, lambda items: records.rows_of(items, fields))
            return Numbers(blocks, fields.names, fields.label_names)
        as_rows = paths.crosses_a_list(first, key) and not (lists.is_even(found) and is_alone())
        shape = lists.shape_of(found, as_rows)
    blocks = _blocks(batches, key, lambda items: lists.rows_of(items, shape, as_rows))
    return with_columns(Numbers(blocks, shape=shape or None), options)


def _blocks(
    batches: Iterator[Documents], key: str | None, to_rows: Callable[[list[Any]], Rows]
) -> Iterator[Rows]:
    for batch in batches:
        try:
            rows = to_rows(paths.follow(batch.items, key))
        except InputError:
            for line, document in zip(batch.lines(), batch.items, strict=True):  # to find the place
                with locate_errors(line=line):
                    to_rows(paths.follow([document], key))
            raise
        yield rows
