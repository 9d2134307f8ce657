"""Two inputs read side by side, value for value, whatever the sizes of their blocks."""

from collections.abc import Iterator, Sequence

import numpy as np

from actcli.core.arithmetic.number_formats import unpack
from actcli.errors import InputError, format_count, quote
from actcli.rows import BLOCK_VALUES, Array, Numbers, OnProgress, Rows


def flat_pieces(numbers: Numbers, on_progress: OnProgress = lambda _: None) -> Iterator[Array]:
    if numbers.array is None or numbers.array.ndim > 1:
        yield from (rows.values.reshape(-1) for rows in numbers.blocks)
        return
    flat = numbers.array.reshape(-1)  # a stream of values, which unlike a vector has no limit
    for start in range(0, len(flat), BLOCK_VALUES):
        on_progress(start / len(flat))
        yield unpack(flat[start : start + BLOCK_VALUES])


def refuse_other_shape(inputs: Numbers, others: Numbers, option: str) -> None:
    """Raise unless two arrays have one shape. A flat copy of a matrix may stand for it."""
    if inputs.array is None or others.array is None:
        return
    if inputs.array.size != others.array.size:
        raise _unequal(inputs.array.size, others.array.size, option)
    shapes = inputs.array.squeeze().shape, others.array.squeeze().shape
    if shapes[0] != shapes[1] and min(map(len, shapes)) > 1:
        raise InputError(f"-i has the shape {inputs.array.shape}, but {option} has {others.array.shape}.")


class Follower:
    """A stream of values that must have one for each value of the input."""

    def __init__(self, pieces: Iterator[Array], option: str) -> None:
        self._pieces, self._option = pieces, option
        self._spare: Array = np.empty(0)
        self._taken = 0

    def take(self, count: int, later_inputs: Iterator[Rows]) -> Array:
        """`later_inputs` are read only to count them, if this runs out."""
        parts, held = [self._spare] if len(self._spare) else [], len(self._spare)
        while held < count:
            if (piece := next(self._pieces, None)) is None:
                inputs = self._taken + count + sum(rows.values.size for rows in later_inputs)
                raise _unequal(inputs, self._taken + held, self._option)
            parts.append(piece)
            held += len(piece)
        values = parts[0] if len(parts) == 1 else np.concatenate(parts or [self._spare])
        self._spare, self._taken = values[count:], self._taken + count
        return values[:count]

    def finish(self) -> None:
        if left := len(self._spare) + sum(map(len, self._pieces)):
            raise _unequal(self._taken, self._taken + left, self._option)


def _unequal(inputs: int, others: int, option: str) -> InputError:
    return InputError(
        f"the input has {format_count(inputs, 'value')}, but {option} has {others:,}.",
        "Their lengths must be equal.",
    )


def refuse_other_order(first: Sequence[str], second: Sequence[str], both: str) -> None:
    """Rows are paired by position, so raise if unique row names, such as file names, are out of step."""
    if first == second:
        return
    places = {name: at for at, name in enumerate(second)}
    if len(places) == len(second) and len(set(first)) == len(first):
        moved = next((name for at, name in enumerate(first) if places.get(name, at) != at), None)
        if moved is not None:
            raise InputError(f"{both} have {quote(moved)} in different rows.", "Sort both in the same way.")


def in_order_of(names: Sequence[str], numbers: Numbers) -> Numbers:
    """The same columns, which have these names, in this order."""
    if list(names) == list(numbers.names or ()):
        return numbers
    places = {name: at for at, name in enumerate(numbers.names or ())}
    if len(places) < len(names):
        raise InputError("several columns have one name, so they cannot be paired by name.")
    order = np.array([places[name] for name in names])
    blocks = (rows._replace(values=rows.values[:, order]) for rows in numbers.blocks)
    return numbers._replace(blocks=blocks, names=names, array=None)
