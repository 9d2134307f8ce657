"""What each column of a table is, decided once from its header and first row."""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import format_count
from actcli.read import columns
from actcli.read.numerals import is_label, is_missing, is_number
from actcli.read.read_options import ReadOptions
from actcli.read.table import marks
from actcli.read.table.cells import (
    QUOTE_HINT,
    SPACE,
    filled_width,
    split_exactly,
    split_ignoring_quotes,
    split_loosely,
)
from actcli.read.table.head import Head, is_printed_frame
from actcli.read.table.line_kinds import Line, is_whole
from actcli.read.table.marks import DecimalMark
from actcli.rows import Array

_INDEX_NAMES = ("", "#", "Unnamed: 0")
_LONG_LINE = 100_000  # characters


class Layout(NamedTuple):
    head: Head
    delimiter: str
    mark: DecimalMark
    width: int  # cells in the first row
    fixed: bool  # every row has that many
    number_format: NumberFormat | None
    loose: bool = False  # other separators count too
    may_be_one_column: bool = False  # of decimal commas, for all that the first row shows
    picked: Array | None = None  # the columns of numbers, unless all are
    text: tuple[int, ...] = ()  # the columns of labels
    wordy: Mapping[int, str] = {}  # those in which a number would contradict the first row, and its text
    names: list[str] | None = None
    label_names: tuple[str, ...] = ()


def layout_of(head: Head, options: ReadOptions) -> Layout:
    labelled = not options.typed and is_label(head.first.cells[0]) and head.first.width > 1
    by_position = any(map(columns.is_position, options.side_columns))
    has_columns = head.header or options.columns or by_position or labelled
    layout = _in_columns(head, options) if has_columns else _bare(head, options)
    if head.header is None and head.first.comment_above and not options.side_columns:
        # np.savetxt writes its header as a comment.
        names = split_ignoring_quotes(head.first.comment_above.lstrip("# "), layout.delimiter)
        if len(names) == layout.width > 1:
            numeric = [column for column in range(layout.width) if column not in layout.text]
            columns.refuse_identifiers(numeric, names, options, by_position=True)
    return layout


def _bare(head: Head, options: ReadOptions) -> Layout:
    first, loose = head.first, options.delimiter is None
    text, delimiter = first.text, first.delimiter
    if len(text) > _LONG_LINE:  # count, where splitting would take longer than reading
        cells = first.cells
        ends_empty = delimiter != SPACE and text.rstrip(SPACE).endswith(delimiter)
        width = text.count(delimiter) + 1 - ends_empty
    else:
        cells = (split_loosely if loose else split_exactly)(first.record, delimiter)
        width = filled_width(cells, 1)
        ends_empty = width < len(cells)
    commas_in_doubt = loose and delimiter == ","
    if commas_in_doubt:
        marks.refuse_one_number(first.record, under_one_name=False)
    return Layout(
        head,
        delimiter,
        DecimalMark(cells, delimiter, options.decimal_comma),
        width,
        fixed=ends_empty or (head.under_title and delimiter == SPACE and len(text) <= _LONG_LINE),
        number_format=options.number_format,
        loose=loose,
        may_be_one_column=commas_in_doubt and marks.could_be_one_number(text),
    )


def _in_columns(head: Head, options: ReadOptions) -> Layout:
    record, delimiter = head.first.record, head.first.delimiter
    if options.decimal_comma:
        record = record._replace(text=marks.without_thousands_spaces(record.text))
    cells = split_exactly(record, delimiter)
    width = filled_width(cells, 1)
    names = _names(head.header, head.first, cells[:width], options) if head.header else None
    width = len(names) if names else width
    cells = (cells + [""] * width)[:width]

    index = range(len(list(takewhile(_INDEX_NAMES.__contains__, (names or [])[:-1]))))
    if names or options.columns:
        words = [
            column for column in range(len(index), width) if is_label(cells[column].strip() or cells[column])
        ]
    else:  # with no header to vouch for a column of text, a word after a number is a typo
        words = list(range(len(list(takewhile(is_label, cells[:-1])))))
    if names:  # None and - are tokens too
        words += [
            at for at, cell in enumerate(cells) if is_missing(cell) and names[at].lower() in ("token", "word")
        ]
    labels = {*index, *words}
    picked = columns.choose(
        [column for column in range(width) if column not in labels], names, width, options
    )
    if not picked:
        raise record.fault("this row holds no number.")
    if options.columns:
        labels |= {column for column, cell in enumerate(cells) if _is_text(cell)}
    text = tuple(sorted(labels - set(picked)))
    return Layout(
        head,
        delimiter,
        DecimalMark([cells[column] for column in picked], delimiter, options.decimal_comma),
        width,
        fixed=True,
        number_format=options.number_format,
        picked=None if picked == list(range(width)) else np.array(picked),
        text=text,
        wordy={} if options.columns else {column: cells[column] for column in words},
        names=[names[column] for column in picked] if names else None,
        label_names=tuple(names[column] if names else "label" for column in text),
    )


def _is_text(cell: str) -> bool:
    return bool(cell) and not is_number(cell.replace(",", ".")) and not is_missing(cell)


def _names(header: Line, first: Line, cells: list[str], options: ReadOptions) -> list[str]:
    """A name for each cell of the first row; an index gets the empty one."""
    text = header.text
    if any(
        is_number(cell)
        for line in text.split("\n")[1:]
        for cell in split_ignoring_quotes(line, first.delimiter)
    ):
        raise header.record.fault("a quote in the header takes in the rows below it.", QUOTE_HINT)
    if len(first.cells) == 1 and first.delimiter == SPACE and '"' not in text:
        return [text.strip()]
    if first.delimiter != SPACE and (first.delimiter in text or header.width != len(cells)):
        header = header.split_at(first.delimiter)
    names = header.cells[: filled_width(header.cells, len(cells))]
    if is_printed_frame(header, first):
        indent = len(text) - len(text.lstrip())
        levels = len(re.findall(r"\S\s", first.text[:indent]))
        if len(names) + levels != len(cells):  # names may hold single spaces
            names = re.split(r"\s{2,}", text.strip())
        names = [""] * levels + names
    elif len(names) == len(cells) - 1 and (is_whole(cells[0]) or not is_number(cells[0])):
        if len(names) == 1 and first.delimiter == "," and options.delimiter is None:
            marks.refuse_one_number(first.record, under_one_name=True)
        names = ["", *names]
    if len(names) < len(cells):
        raise first.record.fault(
            f"this row has {format_count(len(cells), 'cell')}, "
            f"but the header on line {header.record.line} has {format_count(len(names), 'name')}.",
            "" if options.header else "If that line is a title, start it with #.",
        )
    return names
