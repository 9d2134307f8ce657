"""Lines of text: bare numbers, or a table with names and labels.

`head` finds where the table starts, and `layout` what each column is. Every line from there on is then read
as a row, by `fast` where it can and otherwise by `strict`, which defines the grammar and gives the errors.
"""

import re
from collections.abc import Iterator
from itertools import chain

from actcli.errors import NoNumbersError
from actcli.read.chunks import Chunk
from actcli.read.read_options import ReadOptions
from actcli.read.table.cells import DELIMITERS, Record, records
from actcli.read.table.fast import read_block
from actcli.read.table.head import find_head
from actcli.read.table.layout import Layout, layout_of
from actcli.read.table.strict import read_rows
from actcli.rows import Numbers, Rows


def read_table(chunks: Iterator[Chunk], options: ReadOptions) -> Numbers:
    first = next(chunks)
    if declared := re.match(r'\s*"?sep=(.)"?[,;]* *\n', first.text):  # Excel's
        options = options._replace(delimiter=options.delimiter or declared[1])
        first = first.from_line(first.line + declared[0].count("\n"))
    seen: list[Chunk] = []

    def remember() -> Iterator[Chunk]:
        for chunk in chain([first], chunks):
            seen.append(chunk)
            yield chunk

    head = find_head(_every_record(remember(), options.delimiter or DELIMITERS), options)
    layout = layout_of(head, options)
    body = chain((chunk.from_line(head.body_line) for chunk in seen), chunks)
    keys = head.header.cells if head.header else ()
    return Numbers(_blocks(body, layout), layout.names, layout.label_names, keys=keys)


def _every_record(chunks: Iterator[Chunk], delimiters: str) -> Iterator[Record]:
    for chunk in chunks:
        yield from records(chunk, chunks, delimiters)


def _blocks(chunks: Iterator[Chunk], layout: Layout) -> Iterator[Rows]:
    is_empty = True
    for chunk in chunks:
        if chunk.text:
            rows = read_block(chunk.text, layout) or read_rows(
                records(chunk, chunks, layout.delimiter), layout
            )
            if rows.height:
                is_empty = False
                yield rows
    if is_empty:
        raise NoNumbersError
