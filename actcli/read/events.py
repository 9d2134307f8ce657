"""A saved stream of server-sent events, whose data are JSON."""

import re
from collections.abc import Iterator

from actcli.read.chunks import Chunk, join_chunks

DONE = "[DONE]"  # the last data of OpenAI's streams
NO_DATA = r"(?:event|id|retry)?:.*+"  # a line that is another field, or a comment


def is_event_stream(text: str) -> bool:
    return bool(re.match(rf"(?:\s++|{NO_DATA}\n)*+data: ?\{{", text))


def data_lines(chunks: Iterator[Chunk], marks_ends: bool) -> Iterator[Chunk]:
    """The events' data, each on the lines that it came in. Other lines are left empty.

    `marks_ends` keeps the end of each stream, as the JSON string DONE.
    """
    for line, text in _whole_events(chunks):
        text = re.sub(
            rf"\ndata: ?{re.escape(DONE)} *(?=\n)", f'\n"{DONE}"' if marks_ends else "\n", "\n" + text
        )
        text = re.sub(rf"\n(?:data(?:: ?|(?=\n))|{NO_DATA})", "\n", text)[1:]
        if text.strip():
            yield Chunk(line, text)


def _whole_events(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Chunks that end where an event does, at a blank line."""
    held: list[Chunk] = []
    for chunk in chunks:
        if end := ("\n" + chunk.text).rfind("\n\n") + 1:
            yield join_chunks(iter([*held, Chunk(chunk.line, chunk.text[:end])]))
            held = []
        held.append(Chunk(chunk.place(end)[0], chunk.text[end:]))
    yield join_chunks(iter(held))
