"""A Report as plain lines, CSV, JSON or Markdown."""

from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, BinaryIO

import numpy as np

from actcli.report import Column, Report
from actcli.rows import BLOCK_VALUES, OnProgress, Rows
from actcli.write.json_text import json_objects
from actcli.write.lines import write_header, write_rows
from actcli.write.notation import Notation, for_people, in_full
from actcli.write.text import csv_cells, decodable, json_strings, markdown_cell, visible

Escape = Callable[[Sequence[str]], Sequence[str]]


def is_text(column: Column) -> bool:
    """Whether a column is set flush left. Text among numbers, such as "the rest", does not make it so."""
    return not isinstance(column, np.ndarray) and all(
        cell is None or isinstance(cell, str | bool) for cell in column
    )


def _is_floats(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind == "f"


def _machine_cells(column: Column, notation: Notation, escape: Escape, nothing: str) -> Sequence[str]:
    if _is_floats(column):
        return notation.each(column)
    if isinstance(column, np.ndarray):
        return list(map(str, column.tolist()))
    if set(map(type, column)) == {str}:
        return escape(column)

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return escape([value])[0]
        if isinstance(value, float | np.floating):
            return notation.each(np.array([value]))[0]
        return nothing if value is None else str(value).lower()

    return list(map(cell, column))


def _parts(report: Report, on_progress: OnProgress) -> Iterator[Report]:
    for start in range(0, report.height, BLOCK_VALUES):
        on_progress(start / report.height)
        columns = {name: column[start : start + BLOCK_VALUES] for name, column in report.columns.items()}
        yield report._replace(columns=columns)


def _cells(report: Report, notation: Notation, escape: Escape, nothing: str) -> list[Sequence[str]]:
    exact = notation._replace(digits=None)
    return [
        _machine_cells(column, exact if name in report.in_full else notation, escape, nothing)
        for name, column in report.columns.items()
    ]


def _write_lines(
    report: Report,
    stream: BinaryIO,
    notation: Notation,
    delimiter: str,
    escape: Escape,
    on_progress: OnProgress,
) -> None:
    for part in _parts(report, on_progress):
        columns = list(part.columns.values())
        if all(map(_is_floats, columns)) and not notation.digits:
            stream.writelines(notation.lines(Rows(np.column_stack(columns)), delimiter))
        else:
            write_rows(_cells(part, notation, escape, ""), stream, delimiter)


def write_plain(report: Report, stream: BinaryIO, notation: Notation, on_progress: OnProgress) -> None:
    """No header. Spaces separate numbers; tabs do where a cell may hold a space or nothing."""
    numeric = all(
        isinstance(column, np.ndarray) or not {str, type(None)} & set(map(type, column))
        for column in report.columns.values()
    )
    _write_lines(
        report,
        stream,
        notation,
        " " if numeric else "\t",
        lambda texts: [visible(decodable(text)) for text in texts],
        on_progress,
    )


def write_delimited(
    report: Report, stream: BinaryIO, notation: Notation, delimiter: str, on_progress: OnProgress
) -> None:
    write_header(list(report.columns), stream, delimiter)
    _write_lines(report, stream, notation, delimiter, lambda texts: csv_cells(texts, delimiter), on_progress)


def write_json(report: Report, stream: BinaryIO, notation: Notation, on_progress: OnProgress) -> None:
    stream.write(b"[")
    for number, part in enumerate(_parts(report, on_progress)):
        cells = _cells(part, notation._replace(in_json=True), json_strings, "null")
        objects = ",\n".join(json_objects(list(report.columns), cells))
        stream.write(f"{',' if number else ''}\n{objects}".encode())
    stream.write(b"\n]\n")


def people_cells(
    report: Report, name: str, rows: slice, notation: Notation, escape: Callable[[str], str]
) -> list[str]:
    digits, column = notation.digits or report.digits, report.columns[name][rows]

    def cell(value: Any, inexact: bool | None) -> str:
        if isinstance(value, float | np.floating):
            if notation.bits_of:
                return notation.each(np.array([value]))[0]
            text = in_full(value) if name in report.in_full else for_people(float(value), digits)
            return escape("≈") + text if inexact and abs(value) in (0, 1) else text
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "" if value is None else escape(value) if isinstance(value, str) else str(value)

    return list(map(cell, column, report.inexact[name][rows] if name in report.inexact else repeat(False)))


def write_markdown(report: Report, stream: BinaryIO, notation: Notation) -> None:
    columns = [
        [
            markdown_cell(name),
            "---" if is_text(column) else "---:",
            *people_cells(report, name, slice(None), notation, markdown_cell),
        ]
        for name, column in report.columns.items()
    ]
    stream.writelines(f"| {' | '.join(row)} |\n".encode() for row in zip(*columns, strict=True))
