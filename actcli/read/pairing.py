"""Two inputs read side by side, value for value, whatever the sizes of their blocks."""

from collections.abc import Iterator

from actcli.core.arithmetic.number_formats import unpacked
from actcli.core.arithmetic.precision import BLOCK
from actcli.errors import InputError, counted
from actcli.rows import Array, Numbers, OnProgress, Rows, Shape


def flat_pieces(numbers: Numbers, on_progress: OnProgress = lambda _: None) -> Iterator[Array]:
    if numbers.array is None or numbers.array.ndim > 1:
        yield from (rows.values.reshape(-1) for rows in numbers.blocks)
        return
    flat = numbers.array.reshape(-1)  # a stream of values, which unlike a vector has no limit
    for start in range(0, len(flat), BLOCK):
        on_progress(start / len(flat))
        yield unpacked(flat[start : start + BLOCK])


def refuse_other_shape(inputs: Numbers, outputs: Numbers) -> None:
    """A flat dump of a matrix is fine; its transpose is not."""
    if inputs.array is None or outputs.array is None:
        return
    if inputs.array.size != outputs.array.size:
        raise _unequal(inputs.array.size, outputs.array.size)
    shapes = inputs.array.squeeze().shape, outputs.array.squeeze().shape
    if shapes[0] != shapes[1] and min(map(len, shapes)) > 1:
        raise InputError(f"-i has the shape {inputs.array.shape}, but --got has {outputs.array.shape}.")


def in_step(inputs: Iterator[Array], outputs: Iterator[Array]) -> Iterator[tuple[Array, Array]]:
    """Pieces of equal length, cut along their first axis."""
    inputs, outputs = filter(len, inputs), filter(len, outputs)
    x, y, done = next(inputs, None), next(outputs, None), 0
    while x is not None and y is not None:
        size = min(len(x), len(y), BLOCK)
        yield x[:size], y[:size]
        done += size
        x = x[size:] if size < len(x) else next(inputs, None)
        y = y[size:] if size < len(y) else next(outputs, None)
    if x is not None or y is not None:
        raise _unequal(
            *(
                done + (0 if left is None else len(left) + sum(map(len, rest)))
                for left, rest in ((x, inputs), (y, outputs))
            )
        )


def _unequal(inputs: int, outputs: int) -> InputError:
    return InputError(
        f"-i has {counted(inputs, 'value')}, but --got has {outputs:,}.", "Their lengths must be equal."
    )


def rows_in_step(
    a: Numbers, b: Numbers, shapes: tuple[Shape | None, Shape | None]
) -> Iterator[tuple[int, Rows, Rows]]:
    """Blocks of the same rows of two inputs, each pair with the position of its first row."""
    if a.names and b.names and set(a.names) == set(b.names) and list(a.names) != list(b.names):
        raise InputError("A and B have their columns in different orders.", "Give the order with --columns.")
    axes = [[length for length in (shape or ())[:-1] if length != 1] for shape in shapes]
    if (
        all(axes)
        and axes[0] != axes[1]
        and (
            min(map(len, axes)) > 1
            or (a.array is not None and b.array is not None and a.array.size != b.array.size)
        )
    ):
        raise InputError(f"A has the shape {shapes[0]}, but B has {shapes[1]}.")
    x, y, start = next(a.blocks, None), next(b.blocks, None), 0
    while x is not None and y is not None:
        height = min(x.height, y.height)
        first, second = x.cut(0, height), y.cut(0, height)
        if (uneven := first.lengths != second.lengths).any():
            at = int(uneven.argmax())
            lengths = f"{counted(first.lengths[at], 'value')} in A, but {second.lengths[at]:,} in B"
            raise InputError(f"row {start + at} has {lengths}.")
        yield start, first, second
        start += height
        x = x.cut(height, x.height) if height < x.height else next(a.blocks, None)
        y = y.cut(height, y.height) if height < y.height else next(b.blocks, None)
    if x is not None or y is not None:
        heights = [
            start + (left.height + sum(rows.height for rows in rest.blocks) if left else 0)
            for left, rest in ((x, a), (y, b))
        ]
        raise InputError(f"A has {counted(heights[0], 'row')}, but B has {heights[1]:,}.")
