"""The opening lines of a table: which are titles, which is the header, and which the first row of data."""

import re
from collections.abc import Iterator
from copy import copy
from enum import Enum, auto
from itertools import islice, tee
from typing import NamedTuple

from actcli.errors import InputError, quoted
from actcli.read.cells import SPACE, Record, delimiter_of, split_exactly, without_comment
from actcli.read.numerals import is_missing, is_number, to_ascii
from actcli.read.options import ReadOptions

NO_NUMBERS = "no numbers to read. Try: act eval relu -3 2, or: echo 1 2 3 | act softmax"
_MOST_TITLE_LINES = 100
_GLANCE = 10_000  # characters that are enough to judge a line of numbers by


class Kind(Enum):
    WORDS = auto()  # a title or a header
    MIXED = auto()  # text, then numbers: a title, or data with a label
    DATA = auto()


class Line(NamedTuple):
    record: Record
    delimiter: str
    cells: list[str]
    kind: Kind

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def looks_numeric(cell: str) -> bool:
    """A number, a missing one, or one with a typo such as 2x, $5 or O.5."""
    return is_number(cell) or is_missing(cell) or bool(re.match(r"[^\w\s]*\d|\w\.\d+$", to_ascii(cell)))


def is_label(cell: str) -> bool:
    """Text that cannot be a mistyped number: words, a date, a time, or the likes of "3D printer"."""
    wordy = (
        not is_missing(cell) and len(re.findall(r"[^\W\d]", cell)) > 2 and not re.match(r"\W*\d*\.\d", cell)
    )
    dated = re.fullmatch(r"\d+([-/.])\d\d?\1\d{1,4}(?:[ T].*)?|\d{4}-\d\d|\d+:\d\d.*", cell)
    return bool(cell) and not is_number(cell) and bool(wordy or dated or not looks_numeric(cell))


def describe(record: Record, options: ReadOptions) -> Line:
    delimiter = delimiter_of(without_comment(record.text[:_GLANCE], SPACE), options.decimal_comma)
    delimiter = options.delimiter or delimiter
    record = record._replace(text=without_comment(record.text, delimiter))
    if len(record.text) > _GLANCE and options.header is not True and re.match(r"\s*[-+.]*\d", record.text):
        glance = record._replace(text=record.text[:_GLANCE].replace('"', ""))
        return Line(record, delimiter, split_exactly(glance, delimiter)[:-1], Kind.DATA)
    try:
        cells = split_exactly(record, delimiter)
    except InputError:
        if looks_numeric(record.text.strip()):
            raise
        cells = [record.text]  # a title may use quotes as it likes
    if _counts_from_zero(cells[1:]) and not cells[0]:
        return Line(record, delimiter, cells, Kind.WORDS)  # pandas' ",0,1"
    if looks_numeric(next(filter(None, cells), "")):
        return Line(record, delimiter, cells, Kind.DATA)
    mixed = any(is_number(cell.replace(",", ".")) or is_missing(cell) for cell in cells)
    return Line(record, delimiter, cells, Kind.MIXED if mixed else Kind.WORDS)


def _counts_from_zero(cells: list[str]) -> bool:
    return bool(cells) and all(cell == str(position) for position, cell in enumerate(cells))


def header_and_first_row(records: Iterator[Record], options: ReadOptions) -> tuple[Line | None, Line]:
    """Read no further than is needed to tell, so that a first row is answered as soon as it arrives."""
    (lines,) = tee((describe(record, options) for record in records), 1)
    if options.header is not None:
        header = next(lines, None) if options.header else None
        return header, _needed(next(lines, None), header)
    above = header = stray = first = None
    for line in islice(lines, _MOST_TITLE_LINES):
        line = _divided_like(header, line, options)
        if line.kind is Kind.WORDS and line.record.text.rstrip().endswith(("=", ":")):
            above, header, stray = None, None, None  # "ans =" or "Scores:" is a title, never a header
        elif line.kind is Kind.WORDS:
            above, header, stray = stray or header, line, None
        elif line.kind is Kind.MIXED and not _is_labelled_row(line, header, copy(lines), options):
            stray = stray or line
        else:
            first = line
            break
    first = _needed(stray or first, header)  # no header followed the stray line, so it is no title
    if above and header:
        _refuse_row_of_text(above, header, first)
    if header is None and _is_pandas_header(first, copy(lines)):
        return first, next(lines)
    return header, first


def _divided_like(header: Line | None, line: Line, options: ReadOptions) -> Line:
    """A label may hold a tab or a semicolon, so the header's delimiter wins wherever it fits."""
    if header is None or header.delimiter in (SPACE, line.delimiter):
        return line
    again = describe(line.record, options._replace(delimiter=header.delimiter))
    return again if len(again.cells) == len(header.cells) and again.kind is not Kind.WORDS else line


def _needed(first: Line | None, header: Line | None) -> Line:
    if first:
        return first
    if header:
        raise header.record.fault(f"found {quoted(header.record.text.strip())}, and no numbers below it.")
    raise InputError(NO_NUMBERS)


def _is_labelled_row(line: Line, header: Line | None, ahead: Iterator[Line], options: ReadOptions) -> bool:
    if header is None:
        return bool(options.columns) and all(column.isdecimal() for column in options.columns)
    if header.delimiter != SPACE:
        return header.delimiter in line.record.text and header.filled >= min(line.filled - 1, 2)
    if not 0 <= len(line.cells) - len(header.cells) <= 1:
        return False
    following = next(ahead, None)  # two lines of prose look like a header and a row, until a real header
    return not (following and following.kind is Kind.WORDS and following.delimiter != line.delimiter)


def _refuse_row_of_text(above: Line, header: Line, first: Line) -> None:
    """A row with no readable number, straight under a full row like it, must not pass for the header."""
    alike = (above.delimiter, len(above.cells)) == (header.delimiter, len(header.cells))
    adjacent = above.record.line + 1 == header.record.line
    tabular = header.delimiter != SPACE or first.kind is Kind.MIXED
    if alike and adjacent and tabular and len(above.cells) > 1 and all(above.cells[1:]):
        raise header.record.fault(
            f"{quoted(header.record.text)} has text or empty cells where numbers belong. "
            f"If it is the header, start line {above.record.line} with #."
        )


def _is_pandas_header(line: Line, ahead: Iterator[Line]) -> bool:
    """pandas names columns 0, 1, 2. An index under their indent shows that; nothing else can."""
    indented = line.record.text.startswith(SPACE)
    if not _counts_from_zero(line.cells) or not (indented or line.delimiter != SPACE):
        return False
    below = next(ahead, None)
    if below is None:
        return False
    if indented and len(below.cells) == len(line.cells) + 1 and not below.record.text.startswith(SPACE):
        return True
    if line.filled > 1 and any(re.search(r"[.,]|e-", cell) for cell in below.cells):
        raise line.record.fault(
            f"{quoted(line.record.text)} may be pandas' header or data. Say --header or --no-header."
        )
    return False
