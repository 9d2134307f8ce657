"""Lines that get copied along with the numbers: prompts, shapes and Markdown fences."""

import re

from actcli.read.chunks import Chunk

_ASIDE = r"```\w*|// .*|>>>(?: .*)?|(?:>>?|julia>)(?: [A-Za-z].*| ?)|In \[\d+\]:.*|torch\.Size\(\[[\d, ]*\]\)"


def is_aside(line: str) -> bool:
    return line[:1] in "`/>jIt" and bool(re.fullmatch(_ASIDE, line))


def without_asides(chunk: Chunk) -> Chunk:
    """Empty those lines, so that the others keep their numbers."""
    if not any(mark in chunk.text for mark in "`/>SI"):
        return chunk
    return Chunk(chunk.line, re.sub(rf"\n(?:{_ASIDE})(?=\n)", "\n", "\n" + chunk.text)[1:])
