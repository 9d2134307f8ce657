"""The pages of a Report as plain lines, CSV or JSON."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import orjson

from actcli.report import Column, Report
from actcli.rows import BLOCK_VALUES, Rows
from actcli.write.context import Context
from actcli.write.escaping import csv_cells, escape_controls, json_strings, require_decodable
from actcli.write.json_text import json_objects
from actcli.write.notation import Notation
from actcli.write.number_lines import write_header, write_rows

Escape = Callable[[Sequence[str]], Sequence[str]]


def _is_floats(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind == "f"


def _machine_cells(column: Column, notation: Notation, escape: Escape, nothing: str) -> Sequence[str]:
    if _is_floats(column):
        return notation.each(column)
    if isinstance(column, np.ndarray):
        return (
            orjson.dumps(np.ascontiguousarray(column), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
            .decode()
            .split(",")
        )
    if not any(column) and set(column) == {None}:
        return [nothing] * len(column)
    if set(map(type, column)) == {str}:
        return escape(column)

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return escape([value])[0]
        if isinstance(value, float | np.floating):
            return notation.each(np.array([value]))[0]
        return nothing if value is None else str(value).lower()

    return list(map(cell, column))


def stream_pages(
    pages: Iterable[Report], stream: BinaryIO, context: Context, closing: Callable[[], bytes] = lambda: b""
) -> Iterator[Report]:
    """Yield the pages and flush after each. Then write the closing text, and their summaries as notes."""
    summary: list[str] = []
    for page in pages:
        yield page
        stream.flush()
        summary += page.summary
    stream.write(closing())
    stream.flush()  # a terminal shows the notes among these lines
    for line in summary:
        context.on_note(line)


def _parts(page: Report, context: Context) -> Iterator[Report]:
    for start in range(0, page.height, BLOCK_VALUES):
        if page.height > BLOCK_VALUES:
            context.on_progress(start / page.height)
        yield page.cut(slice(start, start + BLOCK_VALUES))


def _cells(report: Report, notation: Notation, escape: Escape, nothing: str) -> list[Sequence[str]]:
    exact = notation._replace(digits=None)
    return [
        _machine_cells(column, exact if name in report.in_full else notation, escape, nothing)
        for name, column in report.columns.items()
    ]


def _write_lines(page: Report, stream: BinaryIO, context: Context, delimiter: str, escape: Escape) -> None:
    notation = context.notation
    for part in _parts(page, context):
        columns = list(part.columns.values())
        if all(map(_is_floats, columns)) and not notation.digits:
            stream.writelines(notation.lines(Rows(np.column_stack(columns)), delimiter))
        else:
            write_rows(_cells(part, notation, escape, ""), stream, delimiter)


def write_plain(pages: Iterable[Report], stream: BinaryIO, context: Context) -> None:
    """No header. Spaces separate numbers; tabs do where a cell may hold a space or nothing."""
    for page in stream_pages(pages, stream, context):
        table = page if page.main_view.headings else page.main_view  # a card is its own list of properties
        numeric = all(
            isinstance(column, np.ndarray) or not {str, type(None)} & set(map(type, column))
            for column in table.columns.values()
        )
        _write_lines(table, stream, context, " " if numeric else "\t", _on_one_line)


def _on_one_line(texts: Sequence[str]) -> list[str]:
    return [escape_controls(require_decodable(text)) for text in texts]


def write_delimited(pages: Iterable[Report], stream: BinaryIO, context: Context, delimiter: str) -> None:
    for number, page in enumerate(stream_pages(pages, stream, context)):
        if number == 0:
            write_header(list(page.columns), stream, delimiter)
        _write_lines(page, stream, context, delimiter, lambda texts: csv_cells(texts, delimiter))


def write_json(pages: Iterable[Report], stream: BinaryIO, context: Context) -> None:
    opening, notation = "[", context.notation._replace(in_json=True)

    def closing() -> bytes:
        return b"[\n]\n" if opening == "[" else b"\n]\n"

    for page in stream_pages(pages, stream, context, closing):
        for part in _parts(page, context):
            objects = json_objects(list(part.columns), _cells(part, notation, json_strings, "null"))
            stream.write((f"{opening}\n" + ",\n".join(objects)).encode())
            opening = ","
