"""A saved stream of server-sent events, whose data are JSON."""

import re
from collections.abc import Iterator

from actcli.read.chunks import Chunk, join_chunks

DONE = "[DONE]"  # the last data of OpenAI's streams
NO_DATA = r"(?:event|id|retry)?:.*+"  # a line that is another field, or a comment


def is_event_stream(text: str) -> bool:
    return bool(re.match(rf"(?:\s++|{NO_DATA}\n)*+data: ?\{{", text))


def data_lines(chunks: Iterator[Chunk], marks_ends: bool) -> Chunk:
    """The events' data, each on the lines that it came in. Other lines are left empty.

    `marks_ends` keeps the end of each stream, as the JSON string DONE.
    """
    line, text = join_chunks(chunks)
    text = re.sub(rf"(?m)^data: ?{re.escape(DONE)} *$", f'"{DONE}"' if marks_ends else "", text)
    return Chunk(line, re.sub(rf"(?m)^(?:data(?:: ?|$)|{NO_DATA})", "", text))
