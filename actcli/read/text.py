"""Choose the reader for some text, once, from how it starts."""

import re
from collections.abc import Iterator
from itertools import chain

from actcli.errors import InputError
from actcli.read.chunks import Chunk
from actcli.read.opening import NO_NUMBERS
from actcli.read.options import ReadOptions
from actcli.read.printed import starts_like_an_array, without_prefixes, without_session_lines
from actcli.read.table import read_table
from actcli.read.vectors import with_columns
from actcli.rows import Numbers


def read_text(chunks: Iterator[Chunk], key: str | None, options: ReadOptions) -> Numbers:
    chunks = map(without_session_lines, chunks)
    line, text = _first_content(chunks)
    while re.fullmatch(r"\s*\[\s*", text) and (more := next(chunks, None)):
        text += more.text
    opening = text[:1000]
    if options.header or options.delimiter or not starts_like_an_array(opening):
        keyed = options if key is None else options._replace(columns=tuple(key.split(",")))
        return read_table(chain([Chunk(line, text)], chunks), keyed)

    # The other readers load only when they are needed, which keeps start-up short.
    if key is not None or re.match(r"[\s\[]*\{", without_prefixes(opening)):
        from actcli.read.objects import read_objects

        if opening.lstrip()[0] not in "[{":
            text = without_prefixes(text[:100]) + text[100:]
        numbers = read_objects(chain([Chunk(line, text)], chunks), key, options)
        return numbers if numbers.names else with_columns(numbers, options)
    from actcli.read.brackets import read_brackets

    return with_columns(read_brackets(chain([Chunk(line, text)], chunks), options.number_format), options)


def _first_content(chunks: Iterator[Chunk]) -> Chunk:
    """The first chunk, from its first line that is neither blank nor a comment."""
    for line, text in chunks:
        skipped = re.match(r"(?:[^\S\n]*+(?:#(?: .*)?)?\n)*+", text)
        if skipped and skipped.end() < len(text):
            return Chunk(line + skipped[0].count("\n"), text[skipped.end() :])
    raise InputError(NO_NUMBERS)
