"""The general route through a table: a row at a time, with the place and cause of any fault."""

import numpy as np

from actcli.errors import InputError, counted, quoted
from actcli.read import commas
from actcli.read.cells import (
    EMPTY_CELL,
    SPACE,
    Record,
    is_blank,
    is_comment,
    records,
    split_exactly,
    split_loosely,
    without_comment,
)
from actcli.read.chunks import Chunk
from actcli.read.layout import Layout
from actcli.read.numerals import is_missing, is_number, parse_number, to_ascii
from actcli.rows import Rows


def read_by_row(chunk: Chunk, layout: Layout) -> Rows:
    values: list[float] = []
    widths: list[int] = []
    labels: tuple[list[str], ...] = tuple([] for _ in layout.text)
    picked = None if layout.picked is None else layout.picked.tolist()
    for record in records(chunk):
        if is_comment(record.text):
            _refuse_hashed_label(record, layout)
            continue
        text = without_comment(record.text, "" if picked is None else layout.delimiter)
        if is_blank(text) and not (text == EMPTY_CELL and layout.width == 1):
            continue
        cells = _cells(Record(record.line, text), layout)
        numbers = [_number(record, cells[column], column, layout) for column in picked or range(len(cells))]
        values += numbers
        widths.append(len(numbers))
        for column, texts in zip(layout.text, labels, strict=True):
            if column in layout.wordy and is_number(cells[column].replace(",", ".")):
                raise record.fault(
                    f"{quoted(cells[column])} is a number, but the first row has "
                    f"{quoted(layout.wordy[column])} in this column. Mend that row, or name "
                    "the columns of numbers with --columns.",
                    column,
                )
            texts.append(cells[column])
    return Rows.of(np.array(values), np.array(widths, np.intp), labels)


def _refuse_hashed_label(record: Record, layout: Layout) -> None:
    """Skipping a row labelled ##ing or #1 as a comment would change the other rows' softmax."""
    cells = record.text.split(None if layout.delimiter == SPACE else layout.delimiter)
    row_like = len(cells) == layout.width and any(is_number(cell.strip()) for cell in cells[1:])
    if 0 in layout.text and row_like and not record.text.lstrip().startswith("# "):
        raise record.fault(
            f"{quoted(cells[0])} may be a label or a comment. "
            "Put quotes round a label, or a space after the #."
        )


def _cells(record: Record, layout: Layout) -> list[str]:
    if layout.spaces_group:
        record = Record(record.line, commas.without_thousands_spaces(record.text))
    if layout.loose and '"' not in record.text:
        try:
            commas.refuse_two_readings(record.text, layout.delimiter)
        except InputError as error:
            raise record.fault(str(error)) from None
    cells = (split_loosely if layout.loose else split_exactly)(record, layout.delimiter)
    if len(cells) > layout.width and not any(cells[layout.width :]):
        del cells[layout.width :]
    if layout.fixed and len(cells) != layout.width:
        cause = (
            "a cell is missing" if len(cells) < layout.width else "a cell is missing above, or is extra here"
        )
        raise record.fault(
            f"{cause}: {quoted(record.text.strip())} has {counted(len(cells), 'cell')}, not {layout.width}. "
            "Write nan for a missing value, or name the separator with --delimiter."
        )
    if layout.loose and layout.delimiter in ";\t" and len(cells) == 1 < layout.width and "," in cells[0]:
        raise record.fault(
            f"{quoted(cells[0])} lacks the first row's separator, so its comma reads two ways. "
            "Name the separator with --delimiter."
        )
    return cells


def _number(record: Record, cell: str, column: int, layout: Layout) -> float:
    try:
        text = commas.with_points(to_ascii(cell), layout.mark, layout.delimiter)
        if is_number(text):
            return parse_number(text, layout.number_format)
    except InputError as error:
        raise record.fault(str(error), column) from None
    try:
        return parse_number(cell)  # to raise, with the cell as it was written
    except InputError as error:
        raise record.fault(f"{error}{_hint(record, cell, layout)}", column) from None


def _hint(record: Record, cell: str, layout: Layout) -> str:
    if not cell:
        return " If tabs only align the numbers, use --delimiter space." * (layout.delimiter == "\t")
    if all(map(is_number, cell.split(","))):
        return " Between semicolons, tabs or quotes, a comma is a decimal mark. Use one separator."
    if record.line == layout.doubtful_line and not is_missing(cell):
        return " If the row holds names, say --header; if a column holds text, leave it out with --columns."
    return ""
