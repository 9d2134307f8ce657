"""The table format: Reports and Charts laid out for people."""

from collections.abc import Iterable
from typing import BinaryIO

from actcli.report import MOST_VIEW_ROWS, Chart, Report, gather_pages
from actcli.rows import look_ahead
from actcli.write.context import Context
from actcli.write.notation import Notation
from actcli.write.report_text import write_plain
from actcli.write.screen import BOLD, Screen
from actcli.write.terminal_tables import tables


def write_report(pages: Iterable[Report], stream: BinaryIO, context: Context) -> None:
    """Away from a terminal, a table too long to read is written as plain lines."""
    _, is_short, pages = look_ahead(pages, MOST_VIEW_ROWS, lambda page: page.main_view.height)
    if is_short or context.is_terminal:
        write_chart(gather_pages(pages), stream, context)
    else:
        write_plain(pages, stream, context)


def write_chart(item: Report | Chart, stream: BinaryIO, context: Context) -> None:
    screen = Screen(context.is_terminal, context.encoding)
    _show(item, screen, context.notation)
    stream.write(screen.contents())


def _show(item: Report | Chart, screen: Screen, notation: Notation) -> None:
    if isinstance(item, Chart):
        from actcli.write.terminal_chart import draw

        draw(item, screen)
        return
    screen.add(screen.paragraph(item.title, BOLD))
    for part in item.view:
        _show(part, screen, notation)
    for lines in () if item.view else tables(item.main_view, screen, notation):
        screen.add(lines)
    screen.add([line for sentence in item.summary for line in screen.paragraph(sentence)])
