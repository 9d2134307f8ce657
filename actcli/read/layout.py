"""A table's layout, decided once from its header and first row."""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from actcli.core.formats import NumberFormat
from actcli.errors import counted
from actcli.read import commas
from actcli.read.cells import SPACE, split_exactly, split_loosely
from actcli.read.numerals import is_number
from actcli.read.opening import Line, is_label
from actcli.read.options import ReadOptions
from actcli.rows import Array

_INDEX_NAMES = ("", "#", "Unnamed: 0")


class Layout(NamedTuple):
    delimiter: str
    loose: bool  # other separators count too
    mark: str  # the decimal mark, or "" while either may come
    width: int  # cells in the first row
    fixed: bool  # every row has that many
    number_format: NumberFormat | None = None
    spaces_group: bool = False  # a no-break space inside a number marks thousands
    picked: Array | None = None  # the columns of numbers, unless all are
    text: tuple[int, ...] = ()  # the columns of labels
    wordy: Mapping[int, str] = {}  # those in which a number would contradict the first row, and its text
    names: list[str] | None = None
    label_names: tuple[str, ...] = ()
    doubtful_line: int = 0  # the first row, if no header stands above it


def decide(header: Line | None, first: Line, options: ReadOptions) -> Layout:
    shared = header and header.delimiter != SPACE and header.delimiter in first.record.text
    delimiter = header.delimiter if header and shared else first.delimiter
    if header and not shared and delimiter != SPACE and options.header is None and _is_title(header, first):
        header = None
    if header and header.filled == 1 and header.cells[0] and first.filled > 1 and len(header.cells) > 1:
        header = header if options.header or header.delimiter == SPACE else None  # a title, and empty cells
    layout = (
        _columns(header, first, delimiter, options)
        if header or options.columns
        else _plain(first, delimiter, options)
    )
    return layout._replace(doubtful_line=0 if header else first.record.line)


def _is_title(header: Line, first: Line) -> bool:
    """Prose above a delimited row, unless its words can be that row's names."""
    index_and_one_name = len(header.cells) == 1 and len(first.cells) == 2
    return header.delimiter == SPACE and len(header.cells) != len(first.cells) and not index_and_one_name


def _plain(first: Line, delimiter: str, options: ReadOptions) -> Layout:
    text, loose = first.record.text, options.delimiter is None
    if len(text) > 100_000:  # count, where splitting would take longer than reading
        cells, width = first.cells, text.count(delimiter) + 1
        trailing = delimiter != SPACE and text.rstrip(SPACE).endswith(delimiter)
        width -= trailing
    else:
        cells = (split_loosely if loose else split_exactly)(first.record, delimiter)
        width = _without_empty_end(cells, 0)
        trailing = width < len(cells)
    if loose and delimiter == ",":
        commas.refuse_one_number(first.record, under_one_name=False)
    mark = "," if options.decimal_comma else commas.decimal_mark(cells, delimiter)
    return Layout(delimiter, loose, mark, width, trailing, options.number_format, options.decimal_comma)


def _without_empty_end(cells: list[str], at_least: int) -> int:
    width = len(cells)
    while width > at_least and not cells[width - 1]:
        width -= 1
    return width


def _columns(header: Line | None, first: Line, delimiter: str, options: ReadOptions) -> Layout:
    record = first.record
    if options.decimal_comma:
        record = record._replace(text=commas.without_thousands_spaces(record.text))
    cells = split_exactly(record, delimiter)
    width = _without_empty_end(cells, 0)
    names = _names(header, first, cells[:width], delimiter, options) if header else None
    width = len(names) if names else width
    cells = (cells + [""] * width)[:width]

    levels = len(list(takewhile(_INDEX_NAMES.__contains__, (names or [])[:-1])))
    words = [column for column in range(levels, width) if is_label(cells[column])]
    labels = [*range(levels), *words]
    picked = options.picked(names, width) or sorted(set(range(width)) - set(labels))
    if not picked:
        raise record.fault("this row holds no number.")
    text = tuple(column for column in labels if not (options.columns and column in picked))
    mark = "," if options.decimal_comma else commas.decimal_mark([cells[i] for i in picked], delimiter)
    return Layout(
        delimiter=delimiter,
        loose=False,
        mark=mark,
        width=width,
        fixed=True,
        number_format=options.number_format,
        spaces_group=options.decimal_comma,
        picked=None if picked == list(range(width)) else np.array(picked),
        text=text,
        wordy={} if options.columns else {column: cells[column] for column in words},
        names=[names[column] for column in picked] if names else None,
        label_names=tuple(names[column] if names else "" for column in text),
    )


def _names(header: Line, first: Line, cells: list[str], delimiter: str, options: ReadOptions) -> list[str]:
    """A name for each cell of the first row; pandas' index gets the empty one."""
    names = header.cells[: _without_empty_end(header.cells, len(cells))]
    text, row = header.record.text, first.record.text
    if header.delimiter == SPACE and '"' not in text and len(cells) == 1:
        return [text.strip()]
    indent = len(text) - len(text.lstrip())
    if delimiter == header.delimiter == SPACE and (levels := len(re.findall(r"\S\s", row[:indent]))):
        # A printed DataFrame: the index stands under the indent, and names may hold single spaces.
        names = [""] * levels + (
            names if len(names) + levels == len(cells) else re.split(r"\s{2,}", text.strip())
        )
    elif len(names) == len(cells) - 1:
        if len(names) == 1 and delimiter == "," and options.delimiter is None:
            commas.refuse_one_number(first.record, under_one_name=True)
        # Words above spaced numbers may be a title, and then the first number is no index.
        indexed = (
            header.delimiter == delimiter != SPACE or '"' in row or (delimiter != SPACE and cells[0] == "0")
        )
        if not is_number(cells[0]) or (cells[0].isdecimal() and indexed):
            names = ["", *names]
    if len(names) < len(cells):
        raise first.record.fault(
            f"this row has {counted(len(cells), 'cell')}, but the header on line {header.record.line} has "
            f"{counted(len(names), 'name')}. If that line is a title, start it with #."
        )
    return names
