"""Which of the input's numbers form each vector: lines, one column, an axis, one row, or some columns."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from actcli import limits
from actcli.errors import InputError, format_count
from actcli.read import columns
from actcli.read.read_options import ReadOptions
from actcli.rows import (
    RAGGED,
    Numbers,
    OnNote,
    Rows,
    array_blocks,
    array_numbers,
    array_rows,
    enumerate_blocks,
    look_ahead,
)


class Vectors(NamedTuple):
    numbers: Numbers  # a vector to a row
    undo: Callable[[Numbers], Numbers] | None = None

    @property
    def is_rearranged(self) -> bool:
        return self.undo is not None

    def restore(self, result: Numbers) -> Numbers:
        """Lay a result out as the input was."""
        return self.undo(result) if self.undo else result


def as_vectors(numbers: Numbers, axis: int | None) -> Vectors:
    if axis not in (None, -1):
        return _vectors_along(numbers, int(axis or 0))
    if numbers.shape:
        return Vectors(numbers)
    opening, is_column, blocks = look_ahead(
        numbers.blocks, limits.VECTOR.most, lambda rows: rows.height if rows.width == 1 else math.inf
    )
    if is_column:
        return _transpose(numbers, Rows.join(opening))
    if opening[-1].width == 1:
        raise limits.VECTOR.error()
    return Vectors(numbers._replace(blocks=blocks))


def note_lone_entries(vectors: Vectors, note: OnNote) -> None:
    """Vectors of one entry usually mean that another axis was meant."""
    shape = vectors.numbers.shape
    if shape and shape[-1] == 1 and max(shape) > 1 and not vectors.is_rearranged:
        axis = max(axis for axis, length in enumerate(shape) if length > 1)
        note(f"each vector has one entry, as the shape is {shape}. Did you mean --axis {axis}?")


def _vectors_along(numbers: Numbers, axis: int) -> Vectors:
    array = numbers.array
    if array is None:
        rows = Rows.join(list(numbers.blocks))
        if rows.width == RAGGED:
            raise InputError(f"--axis {axis} needs rows of one length, and these differ.")
        shape = numbers.whole_shape(rows.height, rows.width)
        if numbers.shape is None and axis in (0, 1, -2):
            downward = axis == -2 or (axis == 0 and rows.height > 1)
            return _transpose(numbers, rows) if downward else Vectors(numbers._replace(blocks=iter([rows])))
        array = rows.values.reshape(shape)
    if not -array.ndim <= axis < array.ndim:
        raise InputError(f"--axis {axis} is out of range for the input's shape, {array.shape}.")
    if axis in (array.ndim - 1, -1):
        return Vectors(numbers if numbers.array is not None else array_numbers(array))
    moved = np.moveaxis(array, axis, -1)

    def restore(result: Numbers) -> Numbers:
        values = Rows.join(list(result.blocks)).values
        restored = np.moveaxis(values.reshape(*moved.shape[:-1], values.shape[1]), -1, axis)
        if not result.names:
            return array_numbers(restored)
        names, entries = list(result.names), np.indices(restored.shape[:-1])[axis % restored.ndim].reshape(-1)
        rows = Rows(array_rows(restored, 0, len(entries)), None, ([names[i] for i in entries.tolist()],))
        return Numbers(iter([rows]), None, ("label",), restored.shape)

    return Vectors(array_numbers(moved), restore)


def _transpose(numbers: Numbers, rows: Rows) -> Vectors:
    """Each column is a vector, whose entries the row labels name."""
    names = rows.row_names

    def restore(result: Numbers) -> Numbers:
        values = Rows.join(list(result.blocks)).values.T
        if result.names is None or result.names is names:
            labels, label_names = (rows.labels, numbers.label_names) if result.names else ((), ())
        else:
            labels, label_names = (result.names,), ("label",)
        return numbers._replace(
            blocks=iter([Rows(values, None, labels)]), label_names=label_names, array=None
        )

    labels = (numbers.names,) if numbers.names and rows.width > 1 else ()
    vectors = Numbers(iter([Rows(rows.values.T, None, labels)]), names or None, ("column",) * len(labels))
    return Vectors(vectors, restore)


class Selection(NamedTuple):
    numbers: Numbers
    start: int  # the position of its first row
    stop: int
    height: int  # of the whole input


def select_rows(numbers: Numbers, asked: int | slice) -> Selection:
    """The vectors at an index or in a range, with leading axes flattened.

    Of a mapped file, nothing else is read.
    """
    span = asked if isinstance(asked, slice) else slice(asked, asked + 1 or None)
    if numbers.array is not None:
        height = math.prod(numbers.array.shape[:-1])
        start, stop = _ends(asked, span, height)
        blocks = array_blocks(numbers.array, start, stop)
    else:
        first_kept, kept, height = _keep_blocks(numbers.blocks, span)
        start, stop = _ends(asked, span, height)
        blocks = iter([Rows.join(kept).cut(start - first_kept, stop - first_kept)])
    return Selection(Numbers(blocks, numbers.names, numbers.label_names), start, stop, height)


def _keep_blocks(blocks: Iterator[Rows], span: slice) -> tuple[int, list[Rows], int]:
    """Keep the blocks that may hold some rows. Gives their first row, them, and the input's height."""
    start, kept, height = span.start or 0, deque[tuple[int, Rows]](), 0
    for at, rows in enumerate_blocks(blocks):
        height = at + rows.height
        if start < 0 or span.stop is None or not 0 <= span.stop <= at:
            kept.append((at, rows))
        while kept and kept[0][0] + kept[0][1].height <= (start if start >= 0 else height + start):
            kept.popleft()
    return kept[0][0] if kept else 0, [rows for _, rows in kept], height


def _ends(asked: int | slice, span: slice, height: int) -> tuple[int, int]:
    start, stop, _ = span.indices(height)
    if start >= stop or not all(end is None or -height <= end <= height for end in (span.start, span.stop)):
        typed = (
            asked
            if isinstance(asked, int)
            else ":".join("" if end is None else str(end) for end in (span.start, span.stop))
        )
        raise InputError(
            f"--row {typed} is out of range: the input has {format_count(height, 'row')}, from 0."
        )
    return start, stop


def in_rows_of(numbers: Numbers, width: int | None) -> Numbers:
    """Flat values as vectors of a length. Rows of that length already stay as they are."""
    if width is None:
        return numbers
    first, numbers = (None, numbers) if numbers.array is not None else numbers.peek()
    if first and first.width == width:
        return numbers
    flat = numbers.array if numbers.array is not None else Rows.join(list(numbers.blocks)).values
    if flat.ndim > 1 and flat.shape[-1] == width:
        return numbers if numbers.array is not None else array_numbers(flat)
    if flat.squeeze().ndim > 1 or flat.size % width:
        raise InputError(f"values of the shape {flat.shape} are no flat run of vectors of --width {width}.")
    return array_numbers(flat.reshape(-1, width))


def is_flat(numbers: Numbers) -> tuple[bool, Numbers]:
    """Whether the input is one flat array, or a number to a line; and the input, still unread."""
    if numbers.array is not None or len(numbers.shape or ()) > 1:
        return len(numbers.shape or ()) <= 1, numbers
    if numbers.shape:  # other flat arrays may follow it
        _, flat, blocks = look_ahead(numbers.blocks, 1, lambda rows: rows.height)
    else:
        _, flat, blocks = look_ahead(numbers.blocks, 0, lambda rows: rows.width != 1)
    return flat, numbers._replace(blocks=blocks)


def as_column(flat: Numbers) -> Numbers:
    """A flat input with a row for each number."""
    if flat.array is not None:
        return array_numbers(flat.array.reshape(-1, 1))
    return array_numbers(Rows.join(list(flat.blocks)).values.reshape(-1, 1)) if flat.shape else flat


def with_columns(numbers: Numbers, options: ReadOptions) -> Numbers:
    """--columns on an array picks along its last axis."""
    if not options.columns:
        return numbers
    first, numbers = numbers.peek()
    positions = columns.find_positions(options.columns, numbers.names, max(first.width, 0))

    def pick(rows: Rows) -> Rows:
        if rows.width == RAGGED or rows.width != first.width:
            raise InputError(f"--columns needs every row to have {format_count(first.lengths[0], 'value')}.")
        return Rows(rows.values[:, positions])

    shape = (*numbers.shape[:-1], len(positions)) if numbers.shape else None
    if numbers.array is not None and numbers.array.ndim:
        is_one_run = positions == list(range(positions[0], positions[-1] + 1))  # which needs no copy
        return array_numbers(
            numbers.array[..., slice(positions[0], positions[-1] + 1) if is_one_run else positions]
        )
    names = numbers.names and [numbers.names[position] for position in positions]
    return Numbers(map(pick, numbers.blocks), names, shape=shape)
