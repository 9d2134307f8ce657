"""A Report as rich tables, for people."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from actcli.report import END_ROWS, MOST_VIEW_ROWS, Report
from actcli.write.escaping import encodable, visible_label
from actcli.write.notation import Notation
from actcli.write.report_text import is_text, people_cells
from actcli.write.screen import Screen

_GAP = 2  # between columns
_NARROWEST_TEXT, _LONGEST_WORD = 16, 32
_BAR_WIDTHS = range(6, 25)
_ASCII_RULE = box.Box("    \n    \n -  \n    \n    \n    \n    \n    \n", ascii=True)
_RULE = box.Box("    \n    \n ─  \n    \n    \n    \n    \n    \n")


class _Column(NamedTuple):
    heading: str
    cells: list[str]
    wraps: bool  # text may wrap; a number is never cut
    style: str = ""

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.heading, *self.cells]))

    @property
    def narrowest(self) -> int:
        words = max(map(cell_len, " ".join([self.heading, *self.cells]).split()), default=0)
        return min(self.width, max(_NARROWEST_TEXT, min(words, _LONGEST_WORD))) if self.wraps else self.width


def tables(report: Report, screen: Screen, notation: Notation) -> Iterator[Table]:
    """Columns that do not fit side by side go into further tables, each led by the first column."""
    elided = report.height > MOST_VIEW_ROWS or report.omitted > 0
    first, *others = _columns(report, screen, notation, elided)
    groups, room = [[first]], screen.console.width - first.narrowest
    for column in others:
        if room < _GAP + column.narrowest and len(groups[-1]) > 1:
            groups.append([first])
            room = screen.console.width - first.narrowest
        groups[-1].append(column)
        room -= _GAP + column.narrowest
    spare = screen.console.width - sum(column.width + _GAP for column in groups[-1])
    if report.bars is not None and spare >= _BAR_WIDTHS[0] and not elided:
        bars = [_bar(fraction, min(spare, _BAR_WIDTHS[-1]), screen) for fraction in report.bars]
        if any(bars):
            groups[-1].append(_Column(report.bars_heading, bars, wraps=True, style="cyan"))
    for group in groups:
        yield _table(group, report, screen)
    if elided:
        hidden = report.height + report.omitted - 2 * END_ROWS
        note = Table.grid()
        note.add_row(screen.text(f"{hidden:,} rows are not shown. --format plain prints them all.", "dim"))
        yield note


def _columns(report: Report, screen: Screen, notation: Notation, elided: bool) -> Iterator[_Column]:
    def escape(text: str) -> str:
        return encodable(visible_label(text), screen.console.encoding)

    for name, column in report.columns.items():
        parts = (slice(END_ROWS), slice(-END_ROWS, None)) if elided else (slice(None),)
        cells, *end = (people_cells(report, name, part, notation, escape) for part in parts)
        cells += [escape("⋮"), *end[0]] if end else []
        wraps = is_text(column[parts[0]])
        yield _Column(escape(name) if report.headings else "", cells if wraps else _aligned(cells), wraps)


def _aligned(cells: list[str]) -> list[str]:
    """Pad numbers on the right so that their decimal points line up."""
    tails = [
        len(match[1]) if (match := re.fullmatch(r"[≈~]?-?\d+([.e][-+e\d]+|)", cell)) else 0 for cell in cells
    ]
    longest = max(tails, default=0)
    padded = [cell + " " * (longest - tail) for cell, tail in zip(cells, tails, strict=True)]
    width = max(map(cell_len, padded), default=0)
    return [" " * (width - cell_len(cell)) + cell for cell in padded]


def _bar(fraction: float, width: int, screen: Screen) -> str:
    eighths = round(min(fraction, 1) * width * 8) if fraction > 0 else 0
    if not screen.has_unicode:
        return "#" * round(eighths / 8)
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def _table(columns: list[_Column], report: Report, screen: Screen) -> Table:
    widths = [column.width for column in columns]
    while sum(widths) + _GAP * (len(widths) - 1) > screen.console.width:
        widest = max(range(len(widths)), key=lambda i: widths[i] - columns[i].narrowest)
        if widths[widest] == columns[widest].narrowest:
            break
        widths[widest] -= 1
    rule = _RULE if screen.has_unicode else _ASCII_RULE
    table = Table(
        box=rule,
        show_edge=False,
        show_header=report.headings,
        padding=(0, 1, 0, 0),
        pad_edge=False,
        border_style="dim",
        width=sum(widths) + _GAP * (len(widths) - 1),
    )
    for position, (column, width) in enumerate(zip(columns, widths, strict=True)):
        style = "bold" if position == 0 and not report.headings else column.style
        table.add_column(Text(column.heading), width=width, overflow="fold", style=style)
    indents = [0 if column.wraps else column.width for column in columns]
    for row in zip(*(column.cells for column in columns), strict=True):
        table.add_row(*(Text(cell.rjust(indent)) for cell, indent in zip(row, indents, strict=True)))
    return table
