"""Choose the reader for some text, once, from how it starts."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from actcli import limits
from actcli.errors import InputError, NoNumbersError
from actcli.read.asides import without_asides
from actcli.read.axes import with_columns
from actcli.read.chunks import Chunk
from actcli.read.events import NO_DATA, is_event_stream
from actcli.read.read_options import ReadOptions
from actcli.read.table import read_table
from actcli.rows import Numbers

if TYPE_CHECKING:
    from actcli.read.json.responses import Responses

_GLANCE = 1000  # characters
_LONGEST_PREAMBLE = 1 << 24


def read_text(chunks: Iterator[Chunk], key: str | None, options: ReadOptions) -> "Numbers | Responses":
    start = _first_content(chunks)
    chunks = chain([start], chunks)
    only_numbers = not re.search(r"[^\d\s.,;eE+-]", start.text[:_GLANCE] + start.text[-_GLANCE:])
    if only_numbers or options.header or options.delimiter:
        return _table(chunks, key, options)

    # The other readers load only when they are needed, which keeps start-up short.
    from actcli.read.pasted.forms import form_of, holds_objects

    content = without_asides(start).text
    form = form_of(content)
    starts_with_null = options.as_logprobs and re.match(r"[\s\[]*(null|None)\b", content)
    has_events = is_event_stream(content)
    if holds_objects(content) or starts_with_null or has_events or (form and key is not None):
        from actcli.read.json import read_json

        return read_json(map(without_asides, chunks), key, options, has_events)
    if form is None:
        return _table(chunks, key, options)
    return with_columns(form.read(map(without_asides, chunks), options.number_format), options)


def _table(chunks: Iterator[Chunk], key: str | None, options: ReadOptions) -> Numbers:
    if key is None:
        return read_table(chunks, options)
    if options.columns:
        raise InputError(f"both :{key} and --columns pick columns.", "Give one of them.")
    return read_table(chunks, options._replace(columns=tuple(key.split(","))))


def _first_content(chunks: Iterator[Chunk]) -> Chunk:
    """As many chunks as it takes to see more than blank lines, comments, a name and an opening bracket."""
    undecided = re.compile(rf"(?:\s++|#(?: .*+)?\n|{NO_DATA}\n|\[|[\w \[\]]{{1,40}}[=:](?=\s))*+")
    seen: list[Chunk] = []
    depth = length = 0
    for chunk in chunks:
        seen.append(chunk)
        text, length = without_asides(chunk).text, length + len(chunk.text)
        if not undecided.fullmatch(text) or length > _LONGEST_PREAMBLE:
            break
        code = re.sub("#.*", "", text)
        limits.NESTING.check(depth := depth + code.count("[") - code.count("]"))
    if not seen:
        raise NoNumbersError
    return Chunk(seen[0].line, "".join(chunk.text for chunk in seen))
