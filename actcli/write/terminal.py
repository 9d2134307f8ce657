"""The table format: Reports and Charts laid out for people."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO

from actcli.report import MOST_VIEW_ROWS, Chart, Report, gathered
from actcli.write.context import Context
from actcli.write.notation import Notation
from actcli.write.report_text import write_plain

if TYPE_CHECKING:
    from actcli.write.screen import Screen


def write_report(pages: Iterable[Report], stream: BinaryIO, context: Context) -> None:
    """Away from a terminal, a table too long to read is written as plain lines."""
    pages, seen, height = iter(pages), [], 0
    for page in pages:
        seen.append(page)
        height += page.main_view.height
        if height > MOST_VIEW_ROWS:
            break
    if height > MOST_VIEW_ROWS and not context.is_terminal:
        write_plain(chain(seen, pages), stream, context)
    else:
        write_chart(gathered(chain(seen, pages)), stream, context)


def write_chart(item: Report | Chart, stream: BinaryIO, context: Context) -> None:
    from actcli.write.screen import Screen

    screen = Screen(context.is_terminal, context.encoding)
    _show(item, screen, context.notation)
    stream.write(screen.contents())


def _show(item: Report | Chart, screen: "Screen", notation: Notation) -> None:
    if isinstance(item, Chart):
        from actcli.write.terminal_chart import draw

        draw(item, screen)
        return
    from actcli.write.terminal_tables import tables

    if item.title:
        screen.console.print(screen.text(item.title, "bold"))
    for position, part in enumerate(item.view or tables(item.main_view, screen, notation)):
        if position or item.title:
            screen.console.line()
        if isinstance(part, Report | Chart):
            _show(part, screen, notation)
        else:
            screen.console.print(part, crop=False)
    if item.summary:
        screen.console.line()
    for line in item.summary:
        screen.console.print(screen.text(line))
