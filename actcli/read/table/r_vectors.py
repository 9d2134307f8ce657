"""R prints a named vector as a line of names above each line of values, and the names may be numbers."""

import re
from collections.abc import Iterator
from copy import copy
from itertools import islice

from actcli.read.table.cells import SPACE
from actcli.read.table.line_kinds import Line, is_whole


def _column_width(line: Line) -> int:
    """R right-aligns every cell to one width, with a space after each. Any other line gives 0."""
    first = re.match(r" *\S+(?= )", line.text)
    width = first.end() if first and line.delimiter == SPACE else 0
    is_aligned = line.text == "".join(cell.rjust(width) + " " for cell in line.cells)
    return width if is_aligned else 0


def _decimals(line: Line) -> set[int]:
    return {len(cell.partition(".")[2]) for cell in line.cells if cell[-1].isdecimal()}


def may_be_names(line: Line, ahead: Iterator[Line]) -> bool:
    """A loop around printf can align cells too, but it prints both lines alike, and seldom fills a column."""
    width = _column_width(line)
    values = next(ahead, None) if width > 1 else None
    if values is None or (_column_width(values), len(values.cells)) != (width, len(line.cells)):
        return False
    if len(_decimals(values)) == 1 and _decimals(values) != _decimals(line):
        return True
    widest = [max(map(len, each.cells)) for each in (line, values)]
    are_distinct = all(map(is_whole, line.cells)) and len(set(line.cells)) == len(line.cells)
    return are_distinct and max(widest) == width > min(widest)


def refuse_wrapped(lines: Iterator[Line]) -> None:
    """Raise if a second line of names follows, which even --header would take for data."""
    first = next(copy(lines), None)
    if first and may_be_names(first, islice(copy(lines), 1, None)):
        later = islice(copy(lines), 2, None)
        if (third := next(later, None)) and may_be_names(third, later):
            raise third.record.fault(
                "this may be R's printout of a vector, with a header of names above each line.",
                "If so, print unname(x). If every line is data, say --no-header.",
            )
