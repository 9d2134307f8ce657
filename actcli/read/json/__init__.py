"""JSON objects and Python dicts: records of numbers, or documents in which `:KEY` finds arrays."""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import tee
from typing import Any

from actcli.errors import InputError, locate_errors
from actcli.read.axes import with_columns
from actcli.read.chunks import Chunk
from actcli.read.events import data_lines
from actcli.read.json import lists, paths, records, responses, scores
from actcli.read.json.documents import Documents, documents
from actcli.read.json.responses import Responses
from actcli.read.read_options import ReadOptions
from actcli.rows import Numbers, Rows, look_ahead


def read_json(
    chunks: Iterator[Chunk], key: str | None, options: ReadOptions, has_events: bool = False
) -> Numbers | Responses:
    if has_events:
        chunks = data_lines(chunks, marks_ends=options.as_logprobs)
    batches, ahead = tee(documents(chunks))
    opening = next(ahead)

    def is_alone() -> bool:
        """Asked only where it matters, since the answer may have to wait for a second line."""
        return len(opening.items) == 1 and next(copy(ahead), None) is None

    first = opening.items[0]
    with locate_errors(line=opening.lines()[0]):
        are_responses = responses.holds_responses(first, key, options.as_logprobs, has_events)
        may_be_scores = options.as_vectors and not options.as_logprobs and not are_responses
        score_lists = scores.find_score_lists(first, key, options) if may_be_scores else None
    if are_responses:
        return responses.read_responses(batches, key, has_events)
    if score_lists:
        numbers = _labelled_vectors(batches, score_lists, key, options)
    else:
        numbers = _numbers(opening, batches, key, options, is_alone)
    return numbers._replace(keys=paths.keys_of(first))


def _labelled_vectors(
    batches: Iterator[Documents], lists: scores.ScoreLists, key: str | None, options: ReadOptions
) -> Numbers:
    opening, is_lone, blocks = look_ahead(
        _blocks(batches, lists.key, lists.rows_of), 1, lambda rows: rows.height
    )
    numbers = Numbers(blocks, lists.names, by_label=True)
    if options.columns not in ((), ("score",)):
        return with_columns(numbers, options)
    names_the_scores = (key or "").rpartition(".")[2] in ("score", "scores")
    return scores.as_labelled_column(opening[0], lists) if is_lone and not names_the_scores else numbers


def _numbers(
    opening: Documents,
    batches: Iterator[Documents],
    key: str | None,
    options: ReadOptions,
    is_alone: Callable[[], bool],
) -> Numbers:
    first = opening.items[0]
    if paths.is_list_of_objects(first) and not paths.starts_with_position(key, first) and is_alone():
        opening = opening._replace(items=first)  # one list of objects is like a line for each
        batches, first = iter([opening]), first[0]
    with locate_errors(line=opening.lines()[0]):
        key = paths.through_only_fields(first, key)
        found = paths.follow([first], key)[0]
        if isinstance(paths.innermost(found), dict):
            return _records(batches, key, records.fields_of(found, key, options, is_alone), options)
        as_rows = paths.crosses_a_list(first, key) and not (lists.is_even(found) and is_alone())
        shape = lists.shape_of(found, as_rows)
    blocks = _blocks(batches, key, lambda items: lists.rows_of(items, shape, as_rows))
    return with_columns(Numbers(blocks, shape=shape or None), options)


def _records(
    batches: Iterator[Documents], key: str | None, fields: records.Fields, options: ReadOptions
) -> Numbers:
    """Where the order of the fields matters, all records are read first, to see whether they keep one."""
    orders: set[tuple[str, ...]] = set()
    checks_order = options.is_paired and not options.columns and len(fields.names) > 1

    def rows_of(items: list[Any]) -> Rows:
        rows = records.rows_of(items, fields)
        orders.update(records.orders_of(items, fields) if checks_order else ())
        return rows

    blocks = _blocks(batches, key, rows_of)
    if checks_order:
        blocks = iter(list(blocks))
    return Numbers(blocks, fields.names, fields.label_names, by_label=len(orders) > 1)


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
