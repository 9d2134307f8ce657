"""Bytes to text, handed on in chunks of whole lines as soon as they arrive."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.errors import InputError, LimitError, quoted

_LONGEST_LINE = 40 * limits.VECTOR.most  # characters


class Chunk(NamedTuple):
    line: int  # the number of its first line
    text: str  # ends with a newline

    def place(self, offset: int) -> str:
        line = self.line + self.text.count("\n", 0, offset)
        return f"line {line}, column {offset - self.text.rfind(chr(10), 0, offset)}"


def codes(text: str) -> np.ndarray[tuple[int, ...], np.dtype[np.uint8]]:
    return np.frombuffer(text.encode("utf-8", "replace"), np.uint8)


def decoded(pieces: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    start = b""
    while len(start) < 4 and b"\n" not in start and (piece := next(pieces, b"")):
        start += piece
    name = encoding or json.detect_encoding(start)
    try:
        "".encode(name)  # refuses codecs such as zip, which are not text encodings
        characters = codecs.getincrementaldecoder(name)("surrogateescape")
        decoder = io.IncrementalNewlineDecoder(characters, translate=True)
        yield decoder.decode(start).removeprefix("\ufeff")
        yield from map(decoder.decode, pieces)
        yield decoder.decode(b"", final=True)
    except LookupError:
        raise InputError(f"unknown --encoding {quoted(name)}. Try cp1252, gbk or utf-16.") from None
    except UnicodeError:
        raise InputError(f"the text is not valid {name}. Name its encoding with --encoding.") from None


def _count_values(text: str) -> int:
    code = codes(text)
    inside = (code > 32) & (code != ord(",")) & (code != ord(";")) & (code != ord("[")) & (code != ord("]"))
    return int(np.count_nonzero(inside[1:] > inside[:-1]))


def as_one(chunks: Iterable[Chunk]) -> Chunk:
    """One array or document that spans chunks. Like one line, it must be held whole, and has that limit."""
    parts, values = [], 0
    for chunk in chunks:
        parts.append(chunk)
        if len(parts) > 1:
            limits.VECTOR.check(values := values + _count_values(chunk.text))
    return Chunk(parts[0].line, "".join(part.text for part in parts))


def line_chunks(pieces: Iterable[bytes], encoding: str | None = None) -> Iterator[Chunk]:
    line, unfinished, values, length = 1, [""], 0, 0
    for text in decoded(iter(pieces), encoding):
        if "\0" in text:
            raise InputError("this is not text. Give text, .npy, .npz, .safetensors, or .bin with --dtype.")
        if not text.isascii():
            text = re.sub("[\x85\u2028\u2029]", "\n", text)
        end = text.rfind("\n") + 1
        if end:
            yield Chunk(line, "".join([*unfinished, text[:end]]))
            line += int(np.count_nonzero(codes(text) == 10))
            unfinished, values, length = [text[end:]], 0, 0
            continue
        unfinished.append(text)
        values, length = values + _count_values(text), length + len(text)
        limits.VECTOR.check(values)
        if length > min(_LONGEST_LINE, 1000 * values + (1 << 26)):
            raise LimitError(f"line {line} is too long to be numbers: over {length:,} characters.")
    if any(unfinished):
        text = "".join([*unfinished, "\n"])
        unfinished.clear()
        yield Chunk(line, text)
