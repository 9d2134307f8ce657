"""The route that defines a table's grammar: a row at a time, with the place and cause of any fault."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from actcli.errors import InputError, format_count, quote
from actcli.read.numerals import (
    is_missing,
    is_number,
    is_spreadsheet_error,
    looks_numeric,
    parse_number,
    to_ascii,
)
from actcli.read.table import marks
from actcli.read.table.cells import (
    EMPTY_CELL,
    QUOTE_HINT,
    SPACE,
    Record,
    filled_width,
    is_blank,
    split_exactly,
    split_ignoring_quotes,
    split_loosely,
)
from actcli.read.table.comments import looks_like_a_comment, without_trailing_comment
from actcli.read.table.layout import Layout
from actcli.rows import Rows


def read_rows(records: Iterable[Record], layout: Layout) -> Rows:
    values: list[float] = []
    widths: list[int] = []
    labels: tuple[list[str], ...] = tuple([] for _ in layout.text)
    picked = None if layout.picked is None else layout.picked.tolist()
    for record in records:
        row = _as_row(record, layout)
        if row is None:
            continue
        cells = _cells(row, layout)
        numbers = [_number(row, cells, column, layout) for column in picked or range(len(cells))]
        values += numbers
        widths.append(len(numbers))
        for column, texts in zip(layout.text, labels, strict=True):
            texts.append(_label(row, cells[column], column, layout))
    return Rows.of(np.array(values), np.array(widths, np.intp), labels)


def _as_row(record: Record, layout: Layout) -> Record | None:
    """The record less any comment, or None if nothing is left."""
    text = record.text
    if "\n" in text and _takes_in_rows(text.split("\n"), layout):
        raise record.fault("a quote opens here, and its cell takes in lines that look like rows.", QUOTE_HINT)
    if looks_like_a_comment(text):
        return record if _is_row_with_hash(record, layout) else None
    if "#" in text and not (layout.text and _fits(text, layout, split_quotes=True)):
        text = without_trailing_comment(text)
    if is_blank(text) or (text.strip() == EMPTY_CELL and layout.width > 1):
        return None
    return Record(record.line, text)


def _fits(line: str, layout: Layout, split_quotes: bool = False) -> bool:
    """Whether a line has the table's width, and a value or a gap wherever a number belongs."""
    cells = split_ignoring_quotes(re.sub(r'"[^"]*"', "0", line) if split_quotes else line, layout.delimiter)
    if filled_width(cells, layout.width) != layout.width:
        return False
    numeric = range(layout.width) if layout.picked is None else layout.picked
    return all(
        not cells[at] or (looks_numeric(cells[at]) and not re.search(r"\s#", cells[at])) for at in numeric
    )


def _takes_in_rows(lines: list[str], layout: Layout) -> bool:
    """Whether a quoted cell has swallowed whole rows, as when a token is itself a bare quote mark."""
    return any(_fits(line, layout) for line in lines[:-1])


def _is_row_with_hash(record: Record, layout: Layout) -> bool:
    """Whether a line that starts with # is a row, such as one labelled ##ing, and so no comment."""
    cells = split_ignoring_quotes(record.text, layout.delimiter)
    if 0 not in layout.text:
        is_banner = len(cells) == 1 < layout.width
        has_prose = layout.picked is None and not all(map(looks_numeric, filter(None, cells)))
        return is_spreadsheet_error(cells[0]) and not is_banner and not has_prose
    first = layout.head.first
    fits = _fits(record.text, layout) or _fits(record.text, layout, split_quotes=True)
    aligned = layout.delimiter == SPACE and len(record.text) == len(first.text) and is_number(cells[-1])
    if not (fits or aligned):
        return False
    in_an_index = is_number(first.cells[0]) and is_number(cells[0].lstrip("#"))
    if record.text.lstrip().startswith("# ") or in_an_index or not fits:
        raise record.fault(
            f"{quote(record.text.strip())} may be a row or a comment.",
            "Put quotes round a label, or remove a comment.",
        )
    return True


def _cells(row: Record, layout: Layout) -> list[str]:
    if layout.mark.comma_declared:
        row = Record(row.line, marks.without_thousands_spaces(row.text))
    if re.search(r"dtype: \w+$", row.text) and not (layout.text and _fits(row.text, layout)):
        raise row.fault(
            "this is a printed pandas Series, whose index would pass for data.",
            "Paste series.tolist() or series.to_dict().",
        )
    if layout.loose and '"' not in row.text:
        marks.refuse_two_readings(row, layout.delimiter, layout.may_be_one_column)
    cells = (split_loosely if layout.loose else split_exactly)(row, layout.delimiter)
    if len(cells) > layout.width and not any(cells[layout.width :]):
        del cells[layout.width :]
    if layout.fixed and len(cells) != layout.width:
        cause = (
            "a cell is missing" if len(cells) < layout.width else "a cell is missing above, or is extra here"
        )
        raise row.fault(
            f"{cause}: {quote(row.text.strip())} has {format_count(len(cells), 'cell')}, not {layout.width}.",
            "Write nan for a missing value." if any(map(looks_numeric, cells)) else "",
        )
    if layout.loose and layout.delimiter in ";\t" and len(cells) == 1 < layout.width and "," in cells[0]:
        raise row.fault(
            f"{quote(cells[0])} lacks the first row's separator, so its comma reads two ways.",
            "Use one separator, or name it with --delimiter.",
        )
    return cells


def _number(row: Record, cells: Sequence[str], column: int, layout: Layout) -> float:
    cell = cells[column].strip()
    try:
        text = to_ascii(cell)
        if is_number(text.replace(",", ".")) or marks.could_be_grouped(text):
            text = layout.mark.with_points(text)
        return parse_number(text if is_number(text) else cell, layout.number_format)
    except InputError as error:
        raise row.fault(error.cause, _hint(row, cells, column, layout) or error.hint, column) from None


def _hint(row: Record, cells: Sequence[str], column: int, layout: Layout) -> str:
    cell, (header, first, *_) = cells[column], layout.head
    if "\n" in cell:
        return QUOTE_HINT
    if not cell:
        aligned = layout.delimiter == "\t" and layout.loose and "," not in row.text
        return "Write nan for a missing value. If tabs only align, say --delimiter space." if aligned else ""
    if cell.count(",") > 1 and all(map(is_number, cell.split(","))):
        return "Between semicolons, tabs or quotes, a comma is a decimal mark. Use one separator."
    if is_number(cell.replace(",", ".")) or is_missing(cell) or row.line > first.record.line:
        return ""
    if header and row.line < first.record.line and not any(map(looks_numeric, cells)):
        return f"Write nan for a missing value. If line {header.record.line} is a title, start it with #."
    others_are_numbers = any(is_number(other) for other in cells if other is not cell)
    if header and others_are_numbers and row.line == first.record.line:
        return "If this column holds no numbers, name those that do with --columns."
    could_be_names = (
        not others_are_numbers and re.search(r"[^\W\d]", cell) and not re.search(r"\.\d", row.text)
    )
    if (
        not header
        and could_be_names
        and row.line == 1
        and not layout.head.was_told
        and layout.delimiter != SPACE
    ):
        return "If this line holds names, say --header."
    return ""


def _label(row: Record, cell: str, column: int, layout: Layout) -> str:
    if column in layout.wordy and is_number(cell.strip().replace(",", ".")):
        raise row.fault(
            f"{quote(cell)} is a number, but this column starts with {quote(layout.wordy[column])}.",
            "Mend that row, or name the columns of numbers with --columns.",
            column,
        )
    return cell
