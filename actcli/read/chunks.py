"""Bytes to text, handed on in chunks of whole lines as soon as they arrive."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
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


class _Growing:
    """Text that must be held whole, and so has a limit. It is counted only once it could be near that."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = self._values = self._counted = 0

    def add(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)
        if self._length > limits.VECTOR.most:
            self._values += sum(map(_count_values, self._parts[self._counted :]))
            self._counted = len(self._parts)
            limits.VECTOR.check(self._values)
            if self._length > min(_LONGEST_LINE, 1000 * self._values):
                raise LimitError(f"a line is too long to be numbers: over {self._length:,} characters.")

    def taken(self, end: str = "") -> str:
        parts, self._parts = self._parts, []
        self._length = self._values = self._counted = 0
        return "".join([*parts, end] if end else parts)


def as_one(chunks: Iterator[Chunk]) -> Chunk:
    """One array or document that spans chunks."""
    first, whole = next(chunks), _Growing()
    for chunk in chain([first], chunks):
        whole.add(chunk.text)
    return Chunk(first.line, whole.taken())


def line_chunks(pieces: Iterable[bytes], encoding: str | None = None) -> Iterator[Chunk]:
    line, unfinished = 1, _Growing()
    for text in decoded(iter(pieces), encoding):
        if "\0" in text:
            raise InputError("this is not text. Give text, .npy, .npz, .safetensors, or .bin with --dtype.")
        if not text.isascii():
            text = re.sub("[\x85\u2028\u2029]", "\n", text)
        if end := text.rfind("\n") + 1:
            yield Chunk(line, unfinished.taken(text[:end]))
            line += int(np.count_nonzero(codes(text) == ord("\n")))
        unfinished.add(text[end:])
    if (last := unfinished.taken("\n")) != "\n":
        yield Chunk(line, last)
