"""Arrays in brackets, from JSON or from a Python session. Several in a row stream like lines."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from actcli import limits
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import InputError, NoNumbersError
from actcli.read.chunks import Chunk, join_chunks
from actcli.read.numerals import parse_many, parse_number, to_ascii
from actcli.read.pasted.python import bare
from actcli.read.table.marks import pads_with_zero
from actcli.rows import RAGGED, Array, Numbers, Rows, Shape, can_follow

_OPEN, _CLOSE, _COMMA, _NUMBER, _GAP = b"[],n "
_WINDOW = 1 << 18


def read_brackets(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Numbers:
    arrays = _arrays(chunks, number_format)
    first = next(arrays, None)
    if first is None:
        raise NoNumbersError
    return Numbers((rows for rows, _ in chain([first], arrays)), shape=first[1])


def _arrays(chunks: Iterator[Chunk], number_format: NumberFormat | None) -> Iterator[tuple[Rows, Shape]]:
    first_shape = None
    only_tuples: set[bool] = set()
    for start in chunks:
        chunk = join_chunks(_until_balanced(chain([start], chunks)))
        text = chunk.text if chunk.text.isascii() else re.sub(r"[^\S\n]", " ", to_ascii(chunk.text))
        chunk = Chunk(chunk.line, bare(Chunk(chunk.line, text)))
        if chunk.text.isspace():
            continue
        only_tuples.add(text.lstrip().startswith("(") and "[" not in text)
        if len(only_tuples) > 1:
            raise chunk.fault(0, "a tuple among these arrays may be a shape.", "Paste the arrays alone.")
        skeleton = _Skeleton(chunk, number_format)
        widths, shape = skeleton.structure()
        first_shape = shape if first_shape is None else first_shape
        if not can_follow(first_shape, shape):
            raise skeleton.fault(
                0, "this array's shape differs from the first one's.", "Give them one at a time."
            )
        yield Rows.of(skeleton.values, widths), shape


def _until_balanced(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The chunks up to one at whose end every bracket that opened has closed."""
    depth = 0
    for chunk in chunks:
        yield chunk
        text = re.sub(r"#.*", "", chunk.text) if "#" in chunk.text else chunk.text
        steps = {ord(mark): 1 if mark in "[(<" else -1 for mark in "[(<])>" if mark in text}
        for code in _windows(text):
            depth += sum(step * int(np.count_nonzero(code == mark)) for mark, step in steps.items())
        limits.NESTING.check(depth - 2)  # a call and a wrapper may be open too
        if depth <= 0:
            return


def _windows(text: str) -> Iterator[Array]:
    """The text's bytes, in pieces that fit the processor's cache and end outside a number."""
    start, separator = 0, re.compile(r"[\[\], \n]")
    while start < len(text):
        found = separator.search(text, start + _WINDOW)
        stop = found.end() if found else len(text)
        yield np.frombuffer(text[start:stop].encode("ascii", "replace"), np.uint8)
        start = stop


def _scan(code: Array) -> tuple[Array, Array]:
    """Where each bracket, comma and number ends, and its symbol."""
    marks = (code == _OPEN) | (code == _CLOSE) | (code == _COMMA)
    gaps = marks | (code == _GAP) | (code == ord("\n")) | (code == ord("\t"))
    marks[:-1] |= gaps[1:] > gaps[:-1]
    places = np.flatnonzero(marks)
    return places, np.where(gaps[places], code[places], _NUMBER)


class _Skeleton:
    """An array's numbers, and its text with each shrunk to an n and spaces dropped: [[n,n],[n,n]]."""

    def __init__(self, chunk: Chunk, number_format: NumberFormat | None) -> None:
        self._chunk = chunk
        every_symbol, values = [], []
        for code in _windows(chunk.text):
            places, symbols = _scan(code)
            every_symbol.append(symbols)
            if (ends := places[symbols == _NUMBER] + 1).size:
                joined = code.copy()
                joined[places[symbols != _NUMBER]], joined[ends] = _GAP, _COMMA
                values.append(parse_many(joined[: ends[-1]].tobytes(), number_format))
        self._symbols = np.concatenate(every_symbol)
        parsed = [each for each in values if each is not None]
        self.values = (
            np.concatenate([[], *parsed]) if len(parsed) == len(values) else self._one_by_one(number_format)
        )

    def _one_by_one(self, number_format: NumberFormat | None) -> Array:
        numbers = []
        for token in re.finditer(r"[^\[\], \t\n]+", self._chunk.text):
            try:
                numbers.append(parse_number(token[0], number_format))
            except InputError as error:
                raise self._chunk.fault(token.start(), error.cause, error.hint) from None
        return np.array(numbers)

    def fault(self, position: int, cause: str, hint: str = "") -> InputError:
        places, _ = _scan(np.concatenate(list(_windows(self._chunk.text))))
        return self._chunk.fault(int(places[position]), cause, hint)

    def structure(self) -> tuple[Array, Shape]:
        """The length of every innermost row, and the shape of the first array."""
        self._check_commas()
        numbers_so_far = np.cumsum(self._symbols == _NUMBER, dtype=np.int32)
        brackets = np.flatnonzero((self._symbols == _OPEN) | (self._symbols == _CLOSE))
        if not len(brackets):
            if side_by_side := re.search(r"\S[ ,]+\S", self._chunk.text):
                hint = "Put each vector in brackets, or each number on a line of its own."
                raise self._chunk.fault(side_by_side.end() - 1, "these scalars are no array.", hint)
            return np.ones(numbers_so_far[-1], np.intp), ()
        opens = self._symbols[brackets] == _OPEN
        depth = np.cumsum(np.where(opens, 1, -1))
        rank = int(depth.max())
        limits.NESTING.check(rank)
        if depth.min() < 0 or depth[-1]:
            at = np.argmax(depth < 0) if depth.min() < 0 else np.flatnonzero(opens & (depth == 1))[-1]
            raise self.fault(brackets[at], "this bracket has no partner.", "Was the array cut off?")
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
                raise self.fault(at + 1, "a value is missing before this comma.", "Write nan for it.")
        spaced = (self._symbols[1:] == _NUMBER) & (self._symbols[:-1] == _NUMBER)
        at = max(text.find(b"n,nn"), text.find(b"nn,n")) if b"," in text and spaced.any() else -1
        if at >= 0 or pads_with_zero(self._chunk.text):
            raise self.fault(
                max(at, 0), "the commas here read two ways.", "Inside brackets, write decimal points."
            )
