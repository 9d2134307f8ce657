"""The opening lines of a table, each judged by itself, before any layout is known."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from actcli.errors import InputError
from actcli.read.numerals import is_label, is_missing, is_number, looks_numeric
from actcli.read.read_options import ReadOptions
from actcli.read.table.cells import SPACE, Record, delimiter_of, filled_width, is_blank, split_exactly
from actcli.read.table.comments import looks_like_a_comment, without_trailing_comment

_GLANCE = 10_000  # characters that are enough to judge a line of numbers by


class Kind(Enum):
    WORDS = auto()  # a title, a header, or a row with no readable number
    MIXED = auto()  # words and numbers: a title, or a row with a label
    NUMBERS = auto()


class Line(NamedTuple):
    record: Record  # less any trailing comment
    delimiter: str
    cells: list[str]
    kind: Kind
    after_blank: bool = False
    comment_above: str = ""

    @property
    def text(self) -> str:
        return self.record.text

    @property
    def width(self) -> int:
        return filled_width(self.cells)

    @property
    def is_mostly_numbers(self) -> bool:
        return 2 * sum(map(_holds_a_value, self.cells)) > sum(map(bool, self.cells))

    def split_at(self, delimiter: str) -> "Line":
        if delimiter == self.delimiter:
            return self
        cells = _cells(self.record, delimiter)
        return self._replace(delimiter=delimiter, cells=cells, kind=_kind(cells, delimiter))


def counts_from_zero(cells: list[str]) -> bool:
    """As pandas names its columns."""
    return bool(cells) and all(cell == str(position) for position, cell in enumerate(cells))


def is_whole(cell: str) -> bool:
    return bool(re.fullmatch(r"[+-]?[0-9]{1,18}", cell))


def opening_lines(records: Iterator[Record], options: ReadOptions) -> Iterator[Line]:
    after_blank, comment = False, ""
    for record in records:
        if is_blank(record.text):
            after_blank = True
        elif looks_like_a_comment(record.text):
            comment = record.text
        else:
            yield _describe(record, options)._replace(after_blank=after_blank, comment_above=comment)
            after_blank, comment = False, ""


def _describe(record: Record, options: ReadOptions) -> Line:
    glance = record.text[:_GLANCE]
    if len(record.text) > _GLANCE and '"' in glance:  # a long label must not hide the delimiter
        glance = re.sub(r'"[^"]{100,}"', '"q"', record.text)[:_GLANCE]
    uncommented = without_trailing_comment(glance)
    delimiter = options.delimiter or delimiter_of(uncommented, options.decimal_comma)
    if len(record.text) > _GLANCE and options.header is not True and re.match(r"\s*[-+.]*\d", glance):
        cells = split_exactly(Record(record.line, uncommented.replace('"', "")), delimiter)
        if looks_numeric(cells[0]) and not (is_label(cells[0]) or counts_from_zero(cells[:-1])):
            record = record._replace(text=without_trailing_comment(record.text))
            return Line(record, delimiter, cells[:-1], Kind.NUMBERS)
    if "#" in record.text:
        cut = Record(record.line, without_trailing_comment(record.text))
        whole_delimiter = options.delimiter or delimiter_of(glance, options.decimal_comma)
        if _has_hash_in_text(record.text[len(cut.text) :], cut.text, whole_delimiter):
            delimiter = whole_delimiter
        else:
            record = cut
    cells = _cells(record, delimiter)
    return Line(record, delimiter, cells, _kind(cells, delimiter))


def _has_hash_in_text(rest: str, before: str, delimiter: str) -> bool:
    """Whether the # stands in a label or name that more cells follow, as in "item #3,2.5"."""
    if delimiter == SPACE or delimiter not in rest or f"{delimiter} " in rest:
        return False
    last_word = re.split(r"[\s,;]", before.rstrip())[-1]
    return not is_number(last_word)


def _cells(record: Record, delimiter: str) -> list[str]:
    try:
        return split_exactly(record, delimiter)
    except InputError:
        if "\n" in record.text or re.search(r"(?:^|[\t,;])\W*\d", record.text):
            raise
        return [record.text]  # a title may use quotes as it likes


def _holds_a_value(cell: str) -> bool:
    mistyped_decimal = looks_numeric(cell) and not is_label(cell) and re.search(r"\d\.\d|^[$€£]", cell)
    return is_number(cell.strip().replace(",", ".")) or is_missing(cell) or bool(mistyped_decimal)


def _kind(cells: list[str], delimiter: str) -> Kind:
    if not cells[0] and counts_from_zero(cells[1:]):
        return Kind.WORDS  # pandas' ",0,1"
    leading = next(filter(None, cells), "0").strip()
    is_prose = delimiter == SPACE and any(cell.isalpha() and is_label(cell) for cell in cells)
    if looks_numeric(leading) and not is_prose and not (is_label(leading) and len(cells) > 1):
        return Kind.NUMBERS
    return Kind.MIXED if looks_numeric(leading) or any(map(_holds_a_value, cells)) else Kind.WORDS
