"""How text divides into records, and a record into cells."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actcli.errors import InputError
from actcli.read.chunks import Chunk, codes
from actcli.read.numerals import SPREADSHEET_ERROR, to_ascii

SPACE = " "  # as a delimiter: any run of white space
EMPTY_CELL = '""'  # how pandas writes a missing value in a lone column
DELIMITERS = "\t;,；，、"  # in order of precedence

# A spreadsheet's error values and a first column named # are no comments.
COMMENT_MARK = rf"#(?![,;]|{SPREADSHEET_ERROR})"


class Record(NamedTuple):
    """One line, or several where a quoted cell holds a line break."""

    line: int
    text: str

    def fault(self, message: str, column: int | None = None) -> InputError:
        return InputError(
            f"line {self.line}{f', column {column + 1}' if column is not None else ''}: {message}"
        )


def is_comment(text: str) -> bool:
    return "#" in text and bool(re.match(rf"\s*{COMMENT_MARK}", text))


def is_blank(text: str) -> bool:
    return not text.strip(' \t,;"\x1a\ufeff\xa0\u3000，、；') or text.isspace()


def without_comment(text: str, delimiter: str = "") -> str:
    """Cut a trailing comment. Where cells hold text, give the delimiter: "item #3" may be a label."""
    if "#" not in text:
        return text
    if delimiter:
        for mark in re.finditer(r"#(?<=\s#) ", text):
            if text.count('"', 0, mark.start()) % 2 == 0:
                return text[: mark.start()]
        return re.sub(rf'\s{COMMENT_MARK}[^"{re.escape(delimiter.strip(SPACE))}]*$', "", text)
    return re.sub(rf"{COMMENT_MARK}.*", "", text)


def records(chunk: Chunk) -> Iterator[Record]:
    """The chunk's records, comments included and blank ones left out."""
    lines = enumerate(chunk.text.split("\n"), chunk.line)
    for number, text in lines:
        if '"' in text and text.count('"') % 2 and re.search(r'(^|[,;\t]) *"', text) and not is_comment(text):
            parts = [text]
            for _, more in lines:
                parts.append(more)
                if more.count('"') % 2:
                    break
            text = "\n".join(parts)
        if text == EMPTY_CELL or not is_blank(text):
            yield Record(number, text)


def with_whole_records(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Join chunks where one ends inside a quoted cell."""
    for line, text in chunks:
        for _ in range(1000):
            unclosed = (
                len(text) - text.rfind('"') < 1 << 16
                and '"' in text
                and np.count_nonzero(codes(text) == ord('"')) % 2
            )
            if not (unclosed and (more := next(chunks, None))):
                break
            text += more.text
        yield Chunk(line, text)


def unquoted(text: str) -> str:
    return re.sub(r'"[^"]*"', "q", text) if '"' in text else text


def delimiter_of(text: str, decimal_comma: bool = False) -> str:
    outside = unquoted(text)
    for delimiter in DELIMITERS:
        if delimiter == "\t" and not ("\t" in outside.strip() or re.fullmatch(r"\t[^\d,;]+", outside)):
            continue  # indentation
        if delimiter in "\t;" and re.search(r",\s", outside) and not re.search(r"[^\W\deE]|\d,\d", outside):
            continue  # in "1, 2; 3", commas separate
        if delimiter in outside and not (delimiter == "," and decimal_comma and outside == text):
            return delimiter
    return SPACE


def split_exactly(record: Record, delimiter: str) -> list[str]:
    """Cells between one delimiter, which quotes protect."""
    text = record.text
    if '"' not in text:
        return text.split() if delimiter == SPACE else [cell.strip() for cell in text.split(delimiter)]
    if delimiter == SPACE:
        text = text.replace("\t", SPACE).strip()
    try:
        row = next(csv.reader([text.rstrip(SPACE)], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise record.fault("a quoted cell does not end where its quote closes, or never closes.") from None
    return [cell.strip() for cell in row]


def split_loosely(record: Record, delimiter: str) -> list[str]:
    """Cells between any mix of separators. A comma inside a number separates only if it is the delimiter."""
    if '"' in record.text:
        return split_exactly(record, delimiter)
    text = record.text if record.text.isascii() else to_ascii(re.sub("[，、]", ";", record.text))
    marks = {",": "[,;]", "\t": r"[;\t]|,(?!\S)"}.get(delimiter, r";|,(?!\S)")
    return [cell for part in re.split(marks, text) for cell in part.split() or [""]]
