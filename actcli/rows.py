"""Numbers on their way from a reader to a writer: a stream of blocks of rows, with labels."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple, TypeVar

import numpy as np

from actcli import limits
from actcli.core.arithmetic.number_formats import NumberFormat, format_of, unpack
from actcli.core.arithmetic.wide import Array as Array
from actcli.core.compiling.workload import Mapper as Mapper
from actcli.errors import locate_errors

Shape = tuple[int, ...]
Span = tuple[float, float]
OnNote = Callable[[str], None]  # told what the user should know beside the result
OnProgress = Callable[[float], None]  # told what fraction of the work is done

RAGGED = -1  # the last entry of a shape whose rows differ in length
Item = TypeVar("Item")

IGNORED_TARGET = -100  # skips a row, as in PyTorch
BLOCK_VALUES = 1 << 16  # how many values become text at a time
_ARRAY_BLOCK = 1 << 20  # and how many of an array are read at a time


class Rows(NamedTuple):
    values: Array  # a matrix; or flat, when the rows differ in length
    widths: Array | None = None  # those lengths
    labels: tuple[Sequence[str], ...] = ()  # each column of text

    @classmethod
    def of(cls, flat: Array, widths: Array, labels: tuple[Sequence[str], ...] = ()) -> "Rows":
        if len(widths) and (widths != widths[0]).any():
            return cls(flat, widths, labels)
        return cls(flat.reshape(len(widths), widths[0] if len(widths) else 0), None, labels)

    @classmethod
    def join(cls, blocks: Sequence["Rows"]) -> "Rows":
        if len(blocks) == 1:
            return blocks[0]
        labels = tuple(list(chain(*parts)) for parts in zip(*(rows.labels for rows in blocks), strict=True))
        flat = np.concatenate([rows.values.reshape(-1) for rows in blocks])
        if len({rows.width for rows in blocks}) == 1 and blocks[0].width > 0:
            return cls(flat.reshape(-1, blocks[0].width), None, labels)
        return cls.of(flat, np.concatenate([rows.lengths for rows in blocks]), labels)

    @property
    def height(self) -> int:
        return len(self.values if self.widths is None else self.widths)

    @property
    def width(self) -> int:
        return RAGGED if self.widths is not None else int(self.values.shape[1])

    @property
    def lengths(self) -> Array:
        return np.full(self.height, self.width) if self.widths is None else self.widths

    @property
    def starts(self) -> Array:
        """Where each row begins among the flat values."""
        starts: Array = np.cumsum(self.lengths) - self.lengths
        return starts

    @property
    def row_names(self) -> Sequence[str]:
        """Each row's labels as one text."""
        return (
            self.labels[0] if len(self.labels) == 1 else list(map(" ".join, zip(*self.labels, strict=True)))
        )

    def cut(self, start: int, stop: int) -> "Rows":
        labels = tuple(column[start:stop] for column in self.labels)
        if self.widths is None:
            return Rows(self.values[start:stop], None, labels)
        first, last = self.widths[:start].sum(), self.widths[:stop].sum()
        return Rows.of(self.values[first:last], self.widths[start:stop], labels)

    def take(self, chosen: Array) -> "Rows":
        """The rows that some booleans choose. One run of them is not copied."""
        positions = np.flatnonzero(chosen)
        if positions[-1] - positions[0] < len(positions):
            return self.cut(positions[0], positions[-1] + 1)
        labels = tuple(list(compress(column, chosen.tolist())) for column in self.labels)
        if self.widths is None:
            return Rows(self.values[positions], None, labels)
        return Rows.of(self.values[np.repeat(chosen, self.widths)], self.widths[positions], labels)

    def matrices(self, filler: float | None = None) -> Iterator[tuple[Array, Array]]:
        """The rows grouped by length, as (their positions, a matrix).

        With a filler, rows within a factor of two share a matrix, which makes for far fewer groups.
        """
        if self.widths is None:
            yield np.arange(self.height), self.values
            return
        starts = self.starts
        groups = self.widths if filler is None else np.frexp(self.widths - 1)[1]
        for group in set(groups.tolist()):
            positions = np.flatnonzero(groups == group)
            widths = self.widths[positions, None]
            columns = np.arange(widths.max())
            matrix = self.values.take(starts[positions, None] + columns, mode="clip")
            yield positions, matrix if filler is None else np.where(columns < widths, matrix, filler)

    def map_entries(self, compute: Callable[[Array], Array], filler: float) -> "Rows":
        """Apply a function that gives a result for each entry of a vector, and that ignores a filler."""
        if self.widths is None:
            return self._replace(values=compute(self.values))
        results = [(positions, compute(matrix)) for positions, matrix in self.matrices(filler)]
        return Rows(_scatter(results, self.widths), self.widths)

    def map_vectors(self, compute: Callable[[Array], Array]) -> "Rows":
        """Apply a function that gives a vector, or a matrix, for each vector. A matrix makes several rows."""
        if self.widths is None:
            result = compute(self.values)
            if result.ndim == 2:
                return self._replace(values=result)
            return Rows(result.reshape(math.prod(result.shape[:2]), result.shape[2]))
        results = []
        heights, widths = np.empty((2, self.height), np.intp)
        for positions, matrix in self.matrices():
            result = compute(matrix)
            heights[positions] = result.shape[1] if result.ndim == 3 else 1
            widths[positions] = result.shape[-1]
            results.append((positions, result.reshape(len(positions), -1)))
        return Rows.of(_scatter(results, heights * widths), np.repeat(widths, heights))


def _scatter(results: list[tuple[Array, Array]], sizes: Array) -> Array:
    """Groups of rows back in their order, end to end, each cut to its size."""
    starts = np.cumsum(sizes) - sizes
    flat = np.empty(sizes.sum(), results[0][1].dtype)
    for positions, result in results:
        columns = np.arange(result.shape[1])
        inside = columns < sizes[positions, None]
        flat[(starts[positions, None] + columns)[inside]] = result[inside]
    return flat


def enumerate_blocks(blocks: Iterable[Rows]) -> Iterator[tuple[int, Rows]]:
    """Each block with the position of its first row."""
    start = 0
    for rows in blocks:
        yield start, rows
        start += rows.height


class Numbers(NamedTuple):
    blocks: Iterator[Rows]  # never empty, and can be read once
    names: Sequence[str] | None = None  # of the columns of numbers
    label_names: tuple[str, ...] = ()  # of the columns of text
    shape: Shape | None = None  # of each array in the input; None for lines of text
    array: Array | None = None  # the whole input, where any part can be had without reading the rest
    keys: Sequence[str] = ()  # everything in the same file that FILE:KEY can name
    by_label: bool = False  # the entries of a vector have labels, and their order means nothing
    likely_values: int = 0  # about how many a text has at least, where its length is known
    is_in_pieces: bool = False  # each block is a column of the next values of one array, not of its rows
    is_stacked: bool = False  # from a tuple of arrays, so its rows have no one flat order

    @property
    def stored_format(self) -> NumberFormat | None:
        """The float format of a binary input."""
        return None if self.array is None else format_of(self.array.dtype)

    def peek(self) -> tuple[Rows, "Numbers"]:
        """The first block, and the same numbers still unread."""
        (first,), _, blocks = look_ahead(self.blocks, 0)
        return first, self._replace(blocks=blocks)

    def locate_errors(self, source: str | None) -> "Numbers":
        """The same numbers, with the name of their source on any error in reading them."""

        def blocks() -> Iterator[Rows]:
            with locate_errors(source):
                yield from self.blocks

        return self._replace(blocks=blocks())

    def whole_shape(self, height: int, width: int) -> Shape:
        """The shape of all the rows as one array."""
        if self.shape and self.is_in_pieces:
            return self.shape
        if self.shape is None:
            return (height * width,) if width != RAGGED and 1 in (height, width) else (height, width)
        each = (*self.shape[:-1], width) if self.shape else ()
        rows_in_each = math.prod(each[:-1])
        return each if height == rows_in_each else (height // rows_in_each, *each)


def round_numbers(numbers: Numbers, number_format: NumberFormat | None) -> Numbers:
    """The input as a kernel working in a format would see it."""
    if number_format is None:
        return numbers
    blocks = (rows._replace(values=number_format.round(rows.values)) for rows in numbers.blocks)
    return numbers._replace(blocks=blocks, array=None)


def can_follow(first: Shape, later: Shape) -> bool:
    """Arrays in one stream may differ only in the length of their rows."""
    return (len(later), later[:-1]) == (len(first), first[:-1])


@np.errstate(invalid="ignore")
def as_floats(values: Array) -> Array:
    """The same numbers as float32 or float64. Files may hold integers and narrower floats."""
    return (
        values
        if values.dtype.char in "fd"
        else values.astype(np.float32 if values.itemsize < 4 else np.float64)
    )


def array_numbers(array: Array, on_progress: OnProgress = lambda _: None) -> Numbers:
    """The vectors along an array's last axis, copying no more than a block at a time."""
    return Numbers(
        array_blocks(array, 0, math.prod(array.shape[:-1]), on_progress), shape=array.shape, array=array
    )


def array_blocks(
    array: Array, first: int, stop: int, on_progress: OnProgress = lambda _: None
) -> Iterator[Rows]:
    step = max(_ARRAY_BLOCK // max((*array.shape[-1:], 1)), 1) if array.size else max(stop, 1)
    for start in range(first, max(stop, 1), step):
        on_progress(start / max(stop, 1))
        yield Rows(array_rows(array, start, min(start + step, stop)))


def in_pieces(numbers: Numbers, on_progress: OnProgress) -> Numbers:
    """An array with very long rows, cut up for a job that needs only the order of its values."""
    array = numbers.array
    if array is None or not array.ndim or not array.size or array.shape[-1] <= _ARRAY_BLOCK:
        return numbers

    def pieces() -> Iterator[Rows]:
        for count, row in enumerate(np.ndindex(array.shape[:-1])):
            for start in range(0, array.shape[-1], _ARRAY_BLOCK):
                on_progress((count * array.shape[-1] + start) / array.size)
                yield Rows(unpack(array[row][start : start + _ARRAY_BLOCK, None]))

    return numbers._replace(blocks=pieces(), is_in_pieces=True)


def array_rows(array: Array, start: int, stop: int) -> Array:
    """Some vectors of the last axis, counting through the leading axes in C order."""
    array = np.atleast_2d(array)
    limits.VECTOR.check(array.shape[-1])
    if array.ndim == 2 or array.flags.c_contiguous:
        return unpack(array.reshape(math.prod(array.shape[:-1]), array.shape[-1])[start:stop])
    return unpack(array[np.unravel_index(np.arange(start, stop), array.shape[:-1])])


def look_ahead(
    items: Iterable[Item], most: float, size: Callable[[Item], float] = lambda _: 1
) -> tuple[list[Item], bool, Iterator[Item]]:
    """Read items until their sizes add up to more than `most`.

    Gives those items, whether they ran out before that, and all the items again from the first.
    """
    items, opening, total = iter(items), [], 0.0
    for item in items:
        opening.append(item)
        if (total := total + size(item)) > most:
            break
    return opening, total <= most, chain(opening, items)


def delay_by_one(items: Iterator[Item]) -> Iterator[Item]:
    """Each item once the next has been made, so that an error at the end comes before the last is written."""
    held: list[Item] = []
    for item in items:
        yield from held
        held = [item]
    yield from held
