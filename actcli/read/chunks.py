"""Bytes to text, handed on in chunks of whole lines as soon as they arrive."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.errors import InputError, LimitError, quote

_LONGEST_LINE = 40 * limits.VECTOR.most  # characters


class Chunk(NamedTuple):
    line: int  # the number of its first line
    text: str  # ends with a newline

    def place(self, offset: int) -> tuple[int, int]:
        """The line and column of a character."""
        return self.line + self.text.count("\n", 0, offset), offset - self.text.rfind("\n", 0, offset)

    def fault(self, offset: int, cause: str, hint: str = "") -> InputError:
        line, column = self.place(offset)
        return InputError(cause, hint, line=line, column=column)

    def lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.text.split("\n")[:-1], self.line)

    def from_line(self, line: int) -> "Chunk":
        if line <= self.line:
            return self
        return Chunk(line, self.text.split("\n", line - self.line)[-1])


def codes(text: str) -> np.ndarray[tuple[int, ...], np.dtype[np.uint8]]:
    return np.frombuffer(text.encode("utf-8", "replace"), np.uint8)


def decode(pieces: Iterator[bytes], encoding: str | None) -> Iterator[str]:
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
        raise InputError(f"unknown --encoding {quote(name)}.", "Try cp1252, gbk or utf-16.") from None
    except UnicodeError:
        raise InputError(f"the text is not valid {name}.", "Name its encoding with --encoding.") from None


def _count_values(text: str) -> int:
    code = codes(text)
    inside = (code > 32) & (code != ord(",")) & (code != ord(";")) & (code != ord("[")) & (code != ord("]"))
    return int(np.count_nonzero(inside[1:] > inside[:-1]))


class HeldText:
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

    def take(self, end: str = "") -> str:
        parts, self._parts = self._parts, []
        self._length = self._values = self._counted = 0
        return "".join([*parts, end] if end else parts)


def join_chunks(chunks: Iterator[Chunk]) -> Chunk:
    """One array or document that spans chunks."""
    first, whole = next(chunks), HeldText()
    for chunk in chain([first], chunks):
        whole.add(chunk.text)
    return Chunk(first.line, whole.take())


def line_chunks(pieces: Iterable[bytes], encoding: str | None = None) -> Iterator[Chunk]:
    line, unfinished, may_wait = 1, HeldText(), True
    for text in decode(iter(pieces), encoding):
        if "\0" in text:
            raise InputError(
                "this is not text.",
                "Give text, .npy, .npz, .safetensors or .pt; or for raw values .bin or -:bin.",
            )
        end = text.rfind("\n") + 1
        if may_wait and 0 < end < len(text):  # a short text is judged whole, even with no newline at its end
            may_wait, end = False, 0
        if end:
            may_wait = False
            yield (chunk := Chunk(line, unfinished.take(text[:end])))
            line += int(np.count_nonzero(codes(chunk.text) == ord("\n")))
        unfinished.add(text[end:])
    if (last := unfinished.take("\n")) != "\n":
        yield Chunk(line, last)
