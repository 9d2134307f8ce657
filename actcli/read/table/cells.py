"""How text divides into records, and a record into cells."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from actcli.errors import InputError
from actcli.read.chunks import Chunk, HeldText
from actcli.read.numerals import to_ascii

SPACE = " "  # as a delimiter: any run of white space
EMPTY_CELL = '""'  # how pandas writes a missing value in a lone column
DELIMITERS = "\t;,；，、"  # in order of precedence
QUOTE_HINT = 'Write a label that is a quote as """".'

_QUOTED = r'"((?:[^"]++|"")*+)"'
LINE_BREAKS_ELSEWHERE = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # so they are not taken for spaces either


class Record(NamedTuple):
    """One line, or several where a quoted cell holds a line break."""

    line: int
    text: str

    @property
    def next_line(self) -> int:
        return self.line + self.text.count("\n") + 1

    def fault(self, cause: str, hint: str = "", column: int | None = None) -> InputError:
        return InputError(cause, hint, line=self.line, column=None if column is None else column + 1)


def is_blank(text: str) -> bool:
    """Nothing but separators and empty cells."""
    if text.strip() == EMPTY_CELL:
        return False
    return not text.replace(EMPTY_CELL, "").strip(" \t,;\x1a\ufeff\xa0\u3000，、；") or text.isspace()


def records(chunk: Chunk, later: Iterator[Chunk], delimiters: str) -> Iterator[Record]:
    """The chunk's records. A quoted cell that runs past its end brings in later chunks, whole."""
    lines = deque(chunk.lines())
    while lines:
        number, text = lines.popleft()
        if '"' in text and not text.startswith("# ") and _leaves_a_quote_open(text, delimiters):
            held, is_open = HeldText(), True
            held.add(text)
            while is_open:
                if not lines and (more := next(later, None)):
                    lines.extend(more.lines())
                if not lines:
                    raise Record(number, text).fault("a quote opens here and never closes.", QUOTE_HINT)
                text = lines.popleft()[1]
                held.add("\n" + text)
                is_open = _leaves_a_quote_open('"' + text, delimiters)
            text = held.take()
        yield Record(number, text)


def _leaves_a_quote_open(text: str, delimiters: str) -> bool:
    """Only a quote at the start of a cell opens anything: 5" is just text."""
    cells = re.finditer(rf'(?:^|[{re.escape(delimiters)}]) *+"(?:[^"]++|"")*+(")?| # .*', text)
    return any(cell[1] is None and not cell[0].startswith(" # ") for cell in cells)


def delimiter_of(text: str, decimal_comma: bool = False) -> str:
    outside = re.sub(r'"[^"]*"', "q", text) if '"' in text else text
    for delimiter in DELIMITERS:
        if delimiter not in outside:
            continue
        if delimiter == "\t" and "\t" not in outside.strip():
            # At an edge, a tab marks an empty cell beside a lone value. Beside several it is indentation.
            if not re.fullmatch(r"[^\s,;]+(?:,\d+)?|[^\d,;]+", outside.strip()):
                continue
            if "," in outside and not outside.startswith("\t"):
                continue
        if delimiter in "\t;" and re.search(r",\s", outside) and not re.search(r"[^\W\deE]|\d,\d", outside):
            continue  # in "1, 2; 3", commas separate
        if not (delimiter == "," and decimal_comma and outside == text):
            return delimiter
    return SPACE


def split_at_spaces(text: str) -> list[str]:
    if text.isprintable():
        return text.split()
    return re.findall(rf"[\S{LINE_BREAKS_ELSEWHERE}]+", text.strip())


def split_ignoring_quotes(text: str, delimiter: str) -> list[str]:
    return split_at_spaces(text) if delimiter == SPACE else [cell.strip() for cell in text.split(delimiter)]


def split_exactly(record: Record, delimiter: str) -> list[str]:
    """Cells between one delimiter. Quotes protect delimiters and spaces."""
    if '"' not in record.text:
        return split_ignoring_quotes(record.text, delimiter)
    text = record.text.strip() if delimiter == SPACE else record.text
    mark = r"\s" if delimiter == SPACE else re.escape(delimiter)
    gap = r"\s++" if delimiter == SPACE else rf" *+{mark}"
    cell = re.compile(rf' *+(?:{_QUOTED}|(?!")([^{mark}]*+))(?:({gap})| *+\Z)')
    cells, start = [], 0
    while found := cell.match(text, start):
        in_quotes, bare, separator = found.groups()
        cells.append(bare.strip() if in_quotes is None else in_quotes.replace('""', '"'))
        if separator is None:
            return cells
        start = found.end()
    raise record.fault("a quoted cell does not end where its quote closes.", QUOTE_HINT, len(cells))


def split_loosely(record: Record, delimiter: str) -> list[str]:
    """Cells between any mix of separators. A comma inside a number separates only if it is the delimiter."""
    if '"' in record.text:
        return split_exactly(record, delimiter)
    text = record.text if record.text.isascii() else to_ascii(re.sub("[，、]", ";", record.text))
    marks = {",": "[,;]", "\t": r"[;\t]|,(?!\S)"}.get(delimiter, r";|,(?!\S)")
    return [cell for part in re.split(marks, text) for cell in split_at_spaces(part) or [""]]


def filled_width(cells: Sequence[str], at_least: int = 0) -> int:
    """How many cells there are, less the empty ones at the end."""
    width = len(cells)
    while width > at_least and not cells[width - 1]:
        width -= 1
    return width
