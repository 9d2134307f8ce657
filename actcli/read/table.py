"""Lines of text: bare numbers, or a table with a header."""

import re
from collections.abc import Iterator
from itertools import chain

from actcli.read.by_block import read_by_block
from actcli.read.by_row import read_by_row
from actcli.read.cells import Record, is_blank, is_comment, records, with_whole_records
from actcli.read.chunks import Chunk
from actcli.read.layout import Layout, decide
from actcli.read.opening import header_and_first_row
from actcli.read.options import ReadOptions
from actcli.rows import Numbers, Rows


def read_table(chunks: Iterator[Chunk], options: ReadOptions) -> Numbers:
    chunks = with_whole_records(chunks)
    seen: list[Chunk] = []

    def opening_records() -> Iterator[Record]:
        for chunk in chunks:
            seen.append(chunk)
            yield from (
                record for record in records(chunk) if not (is_comment(record.text) or is_blank(record.text))
            )

    opening = opening_records()
    if (top := next(opening, None)) and (declared := re.match(r'"?sep=(.)"?[,;]*\s*$', top.text)):
        options = options._replace(delimiter=options.delimiter or declared[1])
    elif top:
        opening = chain([top], opening)
    header, first = header_and_first_row(opening, options)
    layout = decide(header, first, options)
    # Lines between a header and its first row are read again, since one of them may only look like a comment.
    start = header.record.line + header.record.text.count("\n") + 1 if header else first.record.line
    blocks = _blocks(chain((_from_line(chunk, start) for chunk in seen), chunks), layout)
    return Numbers(blocks, layout.names, layout.label_names)


def _from_line(chunk: Chunk, line: int) -> Chunk:
    if line <= chunk.line:
        return chunk
    return Chunk(line, chunk.text.split("\n", line - chunk.line)[-1])


def _blocks(chunks: Iterator[Chunk], layout: Layout) -> Iterator[Rows]:
    for chunk in chunks:
        if chunk.text and (rows := read_by_block(chunk.text, layout) or read_by_row(chunk, layout)).height:
            yield rows
