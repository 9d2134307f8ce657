"""A Report's table for people, in Markdown."""

from collections.abc import Iterable
from typing import BinaryIO

from actcli.report import Report
from actcli.write.context import Context
from actcli.write.escaping import markdown_cell
from actcli.write.people_cells import is_text, people_cells
from actcli.write.report_text import stream_pages


def write_markdown(pages: Iterable[Report], stream: BinaryIO, context: Context) -> None:
    for number, page in enumerate(stream_pages(pages, stream, context)):
        view = page.main_view
        columns = []
        for name, column in view.columns.items():
            heading = [markdown_cell(name), "---" if is_text(column) else "---:"] if number == 0 else []
            columns.append(heading + people_cells(view, name, slice(None), context.notation, markdown_cell))
        stream.writelines(f"| {' | '.join(row)} |\n".encode() for row in zip(*columns, strict=True))
