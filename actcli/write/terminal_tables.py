"""A Report as aligned tables, for people."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from actcli.report import END_ROWS, MOST_VIEW_ROWS, Report
from actcli.write.escaping import escape_label, make_encodable
from actcli.write.notation import Notation
from actcli.write.people_cells import is_text, people_cells
from actcli.write.screen import BOLD, CYAN, DIM, Screen, pad, width_of, wrap

_GAP = 2  # between columns
_NARROWEST_TEXT, _LONGEST_WORD = 16, 32
_BAR_WIDTHS = range(6, 25)


class _Column(NamedTuple):
    heading: str
    cells: list[str]
    width: int
    narrowest: int  # text may wrap; a number is never cut
    style: str = ""


def _text_column(heading: str, cells: list[str], style: str = "") -> _Column:
    width = max(map(width_of, [heading, *cells]))
    if width <= _NARROWEST_TEXT:
        return _Column(heading, cells, width, width, style)
    longest_word = max(map(width_of, " ".join([heading, *cells]).split()))
    return _Column(heading, cells, width, max(_NARROWEST_TEXT, min(longest_word, _LONGEST_WORD)), style)


def _number_column(heading: str, cells: list[str]) -> _Column:
    """Flush right, and padded so that the decimal points line up."""
    number = re.compile(r"[≈~]?-?\d+([.e][-+e\d]+|)")
    tails = [len(match[1]) if (match := number.fullmatch(cell)) else 0 for cell in cells]
    longest = max(tails, default=0)
    lined_up = [cell + " " * (longest - tail) for cell, tail in zip(cells, tails, strict=True)]
    width = max(map(width_of, [heading, *lined_up]))
    return _Column(heading, [" " * (width - width_of(cell)) + cell for cell in lined_up], width, width)


def tables(report: Report, screen: Screen, notation: Notation) -> Iterator[list[str]]:
    """Columns that do not fit side by side go into further tables, each led by the first column."""
    elided = report.height > MOST_VIEW_ROWS or report.omitted > 0
    first, *others = _columns(report, screen, notation, elided)
    groups, room = [[first]], screen.width - first.narrowest
    for column in others:
        if room < _GAP + column.narrowest and len(groups[-1]) > 1:
            groups.append([first])
            room = screen.width - first.narrowest
        groups[-1].append(column)
        room -= _GAP + column.narrowest
    if report.bars is not None and not elided and len(groups) == 1:
        _add_bars(groups[0], report, screen)
    for group in groups:
        yield _table(group, report.headings, screen)
    if elided:
        hidden = report.height + report.omitted - 2 * END_ROWS
        yield screen.paragraph(f"{hidden:,} rows are not shown. --format plain prints them all.", DIM)


def _columns(report: Report, screen: Screen, notation: Notation, elided: bool) -> Iterator[_Column]:
    def escape(text: str) -> str:
        return make_encodable(escape_label(text), screen.encoding)

    parts = (slice(END_ROWS), slice(-END_ROWS, None)) if elided else (slice(None),)
    for position, (name, column) in enumerate(report.columns.items()):
        cells, *end = (people_cells(report, name, part, notation, escape) for part in parts)
        cells += [escape("⋮"), *end[0]] if end else []
        heading = escape(name) if report.headings else ""
        if is_text(column[parts[0]]):
            yield _text_column(heading, cells, BOLD if position == 0 and not report.headings else "")
        else:
            yield _number_column(heading, cells)


def _add_bars(columns: list[_Column], report: Report, screen: Screen) -> None:
    spare = screen.width - sum(column.width + _GAP for column in columns)
    bars = [_bar(fraction, min(spare, _BAR_WIDTHS[-1]), screen) for fraction in report.bars]  # type: ignore[union-attr]
    if spare >= _BAR_WIDTHS[0] and any(bars):
        place = list(report.columns).index(report.bars_beside) + 1 if report.bars_beside else len(columns)
        width = max(map(len, bars))
        columns.insert(place, _Column("", bars, width, width, CYAN))


def _bar(fraction: float, width: int, screen: Screen) -> str:
    eighths = round(min(fraction, 1) * width * 8) if fraction > 0 else 0
    if not screen.has_unicode:
        return "#" * round(eighths / 8)
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def _table(columns: list[_Column], has_headings: bool, screen: Screen) -> list[str]:
    widths = [column.width for column in columns]
    while sum(widths) + _GAP * (len(widths) - 1) > screen.width:
        widest = max(range(len(widths)), key=lambda i: widths[i] - columns[i].narrowest)
        if widths[widest] == columns[widest].narrowest:
            break
        widths[widest] -= 1

    def lines_of(cells: tuple[str, ...], styles: list[str]) -> Iterator[str]:
        for pieces in zip_longest(*map(wrap, cells, widths), fillvalue=""):
            yield (" " * _GAP).join(map(pad, map(screen.apply_style, pieces, styles), widths))

    lines: list[str] = []
    if has_headings:
        lines += lines_of(tuple(column.heading for column in columns), [BOLD] * len(columns))
        stroke = "─" if screen.has_unicode else "-"
        lines.append(screen.apply_style(" ".join(stroke * (width + 1) for width in widths)[:-1], DIM))
    styles = [column.style for column in columns]
    for row in zip(*(column.cells for column in columns), strict=True):
        lines += lines_of(row, styles)
    return lines
