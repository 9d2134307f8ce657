"""Where a table starts, and whether with a header.

Only titles are skipped, and a title cannot be a row of the table below it: it has another width, or a blank
line sets it off. Any other line is the header or is read as a row, where a fault in it stops the run.
"""

import re
from collections.abc import Iterator
from copy import copy
from itertools import chain, islice, takewhile, tee
from typing import NamedTuple

from actcli.errors import NoNumbersError, quote
from actcli.read.numerals import is_number, looks_numeric
from actcli.read.read_options import ReadOptions
from actcli.read.table import doubts, r_vectors
from actcli.read.table.cells import SPACE, Record
from actcli.read.table.line_kinds import Kind, Line, counts_from_zero, opening_lines

_MOST_TITLE_LINES = 100
_ROWS_THAT_MAKE_A_TABLE = 4  # fewer labelled rows than this may be titles, if a header follows them
_FAILURES = (
    r"(?i)(fail(ed|ure)?|error|err(:\d+)?|missing|time[d ]*out|crash(ed)?|invalid|skipped|unknown|oom)?"
)


class Head(NamedTuple):
    header: Line | None
    first: Line  # the first row that holds a number
    body_line: int  # rows are read from here on
    under_title: bool = False  # words stand right above the rows, and might have been a header
    was_told: bool = False  # by --header or --no-header


def find_head(records: Iterator[Record], options: ReadOptions) -> Head:
    """Read no further than is needed to tell, so that a first row is answered as soon as it arrives."""
    (lines,) = tee(opening_lines(records, options), 1)
    if options.header is not False:
        r_vectors.refuse_wrapped(lines)
    if options.header is not None:
        return _head_from_options(lines, options)
    above, first = _up_to_first_row(lines)
    above = [_as_row_of(first, line) for line in above]
    top = _top_of_table(above, first, copy(lines), options)
    if top < len(above) and _is_header(above[top], first):
        doubts.refuse_doubtful_header(above[top], first, _reports_failure(above[top]))
        below = chain(above[top + 1 :], [first], copy(lines))
        doubts.refuse_second_header(above[top], next(below), below)
        return Head(above[top], first, above[top].record.next_line)
    if top == len(above) and _heads_a_printed_frame(first, copy(lines)):
        return Head(first, next(lines), first.record.next_line)
    rows = [*above[top:], first]
    doubts.refuse_doubtful_first_row(rows[0], chain(rows[1:], lines), options, under_titles=top > 0)
    body_line = above[top - 1].record.next_line if top else 1
    return Head(None, first, body_line, under_title=bool(above) and not first.after_blank)


def _head_from_options(lines: Iterator[Line], options: ReadOptions) -> Head:
    header = next(lines, None) if options.header else None
    first = next(lines, None)
    if first is None:
        raise _no_numbers_below(header)
    first = _split_like(header, first)
    return Head(header, first, header.record.next_line if header else 1, was_told=True)


def _no_numbers_below(line: Line | None) -> Exception:
    if line is None:
        return NoNumbersError()
    return line.record.fault(f"found {quote(line.text.strip())}, and no numbers below it.")


def _up_to_first_row(lines: Iterator[Line]) -> tuple[list[Line], Line]:
    above: list[Line] = []
    for line in islice(lines, _MOST_TITLE_LINES):
        previous = above[-1] if above else None
        line = _split_like(previous, line)
        if line.kind is Kind.NUMBERS or (line.kind is Kind.MIXED and _is_row(line, previous, copy(lines))):
            return above, line
        above.append(line)
    for position, line in enumerate(above):  # no table followed, so a line with a number was no title
        if line.kind is Kind.MIXED:
            return above[:position], line
    raise _no_numbers_below(above[-1] if above else None)


def _split_like(header: Line | None, line: Line) -> Line:
    """A label may hold a tab or a semicolon, so the header's delimiter wins wherever it fits."""
    if header is None or header.delimiter in (SPACE, line.delimiter):
        return line
    again = line.split_at(header.delimiter)
    fits = len(again.cells) == len(header.cells) and again.kind is not Kind.WORDS
    return again if fits or (is_number(line.text.strip().replace(",", ".", 1)) and "," in line.text) else line


def _as_row_of(first: Line, line: Line) -> Line:
    again = line.split_at(first.delimiter)
    return again if again.width == first.width > 1 else line


def _is_row(line: Line, previous: Line | None, ahead: Iterator[Line]) -> bool:
    """Whether a line of words and numbers is the first labelled row, and no title such as "Run 7"."""
    under_names = previous and previous.kind is Kind.WORDS and previous.width >= max(line.width - 1, 2)
    if line.is_mostly_numbers or (previous and under_names and previous.delimiter == line.delimiter != SPACE):
        return True
    return all(
        (below.kind, below.delimiter, len(below.cells)) == (line.kind, line.delimiter, len(line.cells))
        for below in islice(ahead, _ROWS_THAT_MAKE_A_TABLE - 1)
    )


def _top_of_table(above: list[Line], first: Line, ahead: Iterator[Line], options: ReadOptions) -> int:
    """How many of the lines above the first row are titles."""
    # Where a blank line follows the header too, as in a double-spaced file, blank lines set nothing off.
    joined = takewhile(
        lambda at: first.after_blank or not above[at].after_blank, range(len(above) - 1, 0, -1)
    )
    start = min(joined, default=len(above)) - 1
    for position in range(max(start, 0), len(above)):
        if _has_width_of(first, above[position]):
            if position > start and _reports_failure(above[position]):
                position -= 1
            if above[position].kind is Kind.WORDS:
                return position
            return min(position, _first_stray_row(above, first))
    if above and _may_be_names(above[-1], first, ahead, options):
        return len(above) - 1
    return _first_stray_row(above, first)


def _has_width_of(first: Line, line: Line) -> bool:
    if line.text.rstrip().endswith(("=", ":")):
        return False
    if first.delimiter == SPACE and first.after_blank and len(first.cells) > 1:
        return False
    return line.split_at(first.delimiter).width == first.width or is_printed_frame(line, first)


def _reports_failure(line: Line) -> bool:
    return all(re.fullmatch(_FAILURES, cell) for cell in line.cells[1:] or line.cells)


def _may_be_names(line: Line, first: Line, ahead: Iterator[Line], options: ReadOptions) -> bool:
    """Whether a line of words is the header, though its width differs from the first row's."""
    if line.kind is not Kind.WORDS or line.text.rstrip().endswith(("=", ":")):
        return False
    if line.width == 1 and line.cells[0] and len(line.cells) > 1:
        return False  # a title in a spreadsheet's first cell
    shares_delimiter = line.delimiter == first.delimiter != SPACE
    if first.after_blank and not (shares_delimiter and abs(line.width - first.width) <= 1):
        return False
    if line.width == first.width - 1 and (line.delimiter == first.delimiter or line.width == 1):
        return doubts.has_unnamed_index(line, first, ahead, options)
    if len(first.cells) == 1:
        return True  # one name with spaces in it
    names_may_hold_spaces = first.delimiter == SPACE or (
        first.width == 2 and line.delimiter != first.delimiter
    )
    if first.cells[0] == "0" and names_may_hold_spaces:
        return doubts.has_unnamed_index(line._replace(cells=[line.text]), first, ahead, options)
    own_way = line.width == first.width and (line.delimiter != SPACE or first.delimiter == "\t")
    return shares_delimiter or own_way or (len(line.cells) == len(first.cells) > first.width)


def _first_stray_row(above: list[Line], first: Line) -> int:
    """With no header to end the titles, a line that may be a faulty row is taken for one."""
    for position, line in enumerate(above):
        set_off = any(below.after_blank for below in [*above[position + 1 :], first])
        if line.kind is Kind.MIXED:
            is_prose = line.delimiter == SPACE and not looks_numeric(line.cells[0])
            like_the_rows = first.kind is Kind.MIXED and first.delimiter == SPACE and not set_off
            if like_the_rows or not is_prose:
                return position
        elif _lacks_its_numbers(line, first) and not set_off:
            return position
    return len(above)


def _lacks_its_numbers(line: Line, first: Line) -> bool:
    return first.kind is Kind.MIXED and line.delimiter == first.delimiter and line.width < len(line.cells)


def _is_header(line: Line, first: Line) -> bool:
    return line.kind is Kind.WORDS and not (
        line.width == 1 and line.cells[0] and _lacks_its_numbers(line, first)
    )


def is_printed_frame(header: Line, row: Line) -> bool:
    """pandas and R print an index under the header's indent, and end every line in the same column."""
    indent = len(header.text) - len(header.text.lstrip(SPACE))
    aligned = len(header.text.rstrip()) == len(row.text.rstrip())
    return row.delimiter == SPACE and aligned and bool(re.search(r"\S\s", row.text[:indent]))


def _heads_a_printed_frame(line: Line, ahead: Iterator[Line]) -> bool:
    """Whether a line of numbers is a printed DataFrame's names."""
    below = next(ahead, None) if line.text.startswith(SPACE * 2) and line.delimiter == SPACE else None
    if below is None or not is_printed_frame(line, below):
        return False
    if counts_from_zero(line.cells):
        return True
    raise line.record.fault(
        f"{quote(line.text.strip())} may be a header above an index, or a row that lacks its first cell.",
        "If it is the first line and a header, say --header.",
    )
