"""Arrays in brackets, from JSON or from a Python session. Several in a row stream like lines."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from actcli import limits
from actcli.core.formats import NumberFormat
from actcli.errors import InputError
from actcli.read import commas
from actcli.read.by_block import split_at_spaces
from actcli.read.chunks import Chunk, as_one, codes
from actcli.read.numerals import parse_many, parse_number, to_ascii
from actcli.read.opening import NO_NUMBERS
from actcli.read.printed import bare
from actcli.rows import RAGGED, Array, Numbers, Rows, Shape

_OPEN, _CLOSE, _COMMA, _NUMBER, _GAP = b"[],n "
_SYMBOLS = bytes(code if code in b"[]," else _GAP if code in b" \t\n" else _NUMBER for code in range(256))
_TO_SPACES = bytes.maketrans(b"[],\n", b"    ")


def read_brackets(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    arrays = _arrays(chunks, number_format)
    first = next(arrays, None)
    if first is None:
        raise InputError(NO_NUMBERS)
    return Numbers((rows for rows, _ in chain([first], arrays)), shape=first[1])


def _arrays(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Iterator[tuple[Rows, Shape]]:
    first_shape = None
    for start in chunks:
        chunk = as_one(_until_balanced(chain([start], chunks)))
        text = chunk.text if chunk.text.isascii() else re.sub(r"[^\S\n]", " ", to_ascii(chunk.text))
        chunk = Chunk(chunk.line, bare(Chunk(chunk.line, text)))
        if chunk.text.isspace():
            continue
        skeleton = _Skeleton(chunk, number_format)
        widths, shape = skeleton.structure()
        values = _values(chunk, skeleton.data, number_format)
        first_shape = shape if first_shape is None else first_shape
        if (len(shape), shape[:-1]) != (len(first_shape), first_shape[:-1]):
            raise skeleton.fault(
                0, "this array's shape differs from the first one's. Give them one at a time."
            )
        limits.VECTOR.check(int(widths.max()))
        yield Rows.of(values, widths), shape


def _until_balanced(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The chunks up to one at whose end every bracket that opened has closed."""
    depth = 0
    for chunk in chunks:
        yield chunk
        text = re.sub(r"#.*", "", chunk.text) if "#" in chunk.text else chunk.text
        code = codes(text)
        for mark, step in zip("[(<])>", (1, 1, 1, -1, -1, -1), strict=True):
            depth += step * int(np.count_nonzero(code == ord(mark))) if mark in text else 0
        limits.NESTING.check(depth - 2)  # a call and a wrapper may be open too
        if depth <= 0:
            return


def _values(chunk: Chunk, data: bytes, number_format: NumberFormat | None) -> Array:
    values = parse_many(split_at_spaces(data.translate(_TO_SPACES) + b"\n")[0], number_format)
    if values is not None:
        return values
    numbers = []
    for token in re.finditer(r"[^\[\], \t\n]+", chunk.text):
        try:
            numbers.append(parse_number(token[0], number_format))
        except InputError as error:
            raise InputError(f"{chunk.place(token.start())}: {error}") from None
    return np.array(numbers)


class _Skeleton:
    """The text with each number shrunk to an n and spaces dropped, such as [[n,n],[n,n]]."""

    def __init__(self, chunk: Chunk, number_format: NumberFormat | None) -> None:
        self._chunk, self._number_format = chunk, number_format
        self.data = chunk.text.encode("ascii", "replace")
        symbols = np.frombuffer(self.data.translate(_SYMBOLS), np.uint8)
        self._kept = symbols != _GAP
        self._kept[1:] &= (symbols[1:] != _NUMBER) | (symbols[:-1] != _NUMBER)
        self._symbols = symbols.take(np.flatnonzero(self._kept))

    def fault(self, position: int, message: str) -> InputError:
        _values(self._chunk, self.data, self._number_format)  # a word that is no number is the likelier cause
        return InputError(f"{self._chunk.place(int(np.flatnonzero(self._kept)[position]))}: {message}")

    def structure(self) -> tuple[Array, Shape]:
        """The length of every innermost row, and the shape of the first array."""
        self._check_commas()
        numbers_so_far = np.cumsum(self._symbols == _NUMBER, dtype=np.int32)
        brackets = np.flatnonzero((self._symbols == _OPEN) | (self._symbols == _CLOSE))
        if not len(brackets):
            return np.ones(numbers_so_far[-1], np.intp), ()
        opens = self._symbols[brackets] == _OPEN
        depth = np.cumsum(np.where(opens, 1, -1))
        rank = int(depth.max())
        limits.NESTING.check(rank)
        if depth.min() < 0 or depth[-1]:
            at = np.argmax(depth < 0) if depth.min() < 0 else np.flatnonzero(opens & (depth == 1))[-1]
            raise self.fault(brackets[at], "this bracket has no partner. Was the array cut off?")
        following = np.diff(numbers_so_far[brackets], append=numbers_so_far[-1])
        innermost = opens & (depth == rank)
        if (outside := np.flatnonzero((following > 0) & ~innermost)).size or numbers_so_far[brackets[0]]:
            at = brackets[outside[0]] if outside.size else 0
            raise self.fault(at, "numbers stand at different depths of brackets, so this is no array.")
        widths = following[innermost]
        if not widths.all():
            raise self.fault(
                brackets[innermost][widths.argmin()], "these brackets are empty: no numbers to read."
            )
        levels = [brackets[opens & (depth == level)] for level in range(1, rank + 1)]
        leading = [self._children(outer, inner) for outer, inner in pairwise(levels)]
        first_widths = widths[: int(np.prod(leading))]
        if rank > 2 and (widths != widths[0]).any():
            raise self.fault(
                levels[-1][np.argmax(widths != widths[0])], "this row's length differs from the first's."
            )
        return widths, (*leading, RAGGED if (first_widths != widths[0]).any() else int(widths[0]))

    def _children(self, outer: Array, inner: Array) -> int:
        counts = np.diff(np.searchsorted(inner, outer), append=len(inner))
        if (uneven := (counts != counts[0]) | (counts == 0)).any():
            raise self.fault(outer[uneven.argmax()], "this array's shape differs from the first one's.")
        return int(counts[0])

    def _check_commas(self) -> None:
        text = self._symbols.tobytes()
        if text.startswith(b","):
            raise self.fault(0, "a value is missing before this comma.")
        for pattern in (b",,", b"[,"):
            if (at := text.find(pattern)) >= 0:
                raise self.fault(at + 1, "a value is missing before this comma. Write nan for it.")
        at = max(text.find(b"n,nn"), text.find(b"nn,n"))
        if at >= 0 or commas.pads_with_zero(self._chunk.text):
            raise self.fault(
                max(at, 0), "the commas here read two ways. Inside brackets, write decimal points."
            )
