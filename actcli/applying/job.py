"""A function applied to a stream of rows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.core.vector_function import VectorFunction
from actcli.rows import RAGGED, Array, Mapper, Numbers, Rows, as_floats, enumerate_blocks


class UndefinedRows:
    """Keeps count of the vectors that a function has no result for."""

    def __init__(self, function: AnyFunction) -> None:
        self._function = function
        self._counted = 0  # rows before this one have been looked at
        self.count = 0
        self.first: tuple[int, str] | None = None  # its position, and what it holds

    @np.errstate(all="ignore")
    def inspect(self, rows: Rows, start: int) -> None:
        function = self._function
        if not isinstance(function, VectorFunction) or start < self._counted or not rows.values.size:
            return
        self._counted = start + rows.height
        for positions, x in rows.matrices(function.filler):
            undefined = np.flatnonzero(function.undefined(as_floats(x)))
            if undefined.size:
                found = start + int(positions[undefined[0]]), _cause(x[undefined[0]], function.filler or 0.0)
                self.count += undefined.size
                self.first = min(found, self.first or found)


def _cause(x: Array, masked: float) -> str:
    if np.isnan(x).any():
        return "NaN"
    return f"only {masked:+}" if (x == masked).all() else f"several {-masked:+}"


class Job(NamedTuple):
    function: AnyFunction
    order: int
    number_format: NumberFormat
    prefilter: Callable[[Array], Array] = lambda x: x  # changes each matrix of vectors first
    undefined: UndefinedRows | None = None
    mapper: Mapper = map

    @property
    def gives_matrices(self) -> bool:
        return self.order > 0 and isinstance(self.function, VectorFunction)

    def apply(self, rows: Rows) -> Rows:
        function = self.function
        if isinstance(function, Activation):
            return rows._replace(values=function.evaluate(rows.values, self.order, self.number_format))

        def compute(x: Array) -> Array:
            return function.evaluate(self.prefilter(as_floats(x)), self.order, self.number_format)

        if self.order == 0 and function.filler is not None:
            return rows.map_entries(compute, function.filler)
        return rows.map_vectors(compute)

    def apply_to_all(self, given: Numbers) -> Numbers:
        rows, given = given.peek()
        first, result = given._replace(blocks=self._results(given.blocks), array=None).peek()
        if self.gives_matrices:
            regular = rows.height and rows.width != RAGGED
            return _as_matrices(result, first.height // rows.height if regular else max(first.width, 0))
        if given.names and first.width != rows.width:  # glu halves a vector
            return result._replace(names=given.names[: first.width])
        return result

    def _results(self, blocks: Iterator[Rows]) -> Iterator[Rows]:
        for (start, rows), result in self.mapper(
            lambda block: (block, self.apply(block[1])), enumerate_blocks(blocks)
        ):
            # A vector with no result gives NaN throughout, so one column is enough to look at.
            if (
                self.undefined
                and np.isnan(result.values[:, :1] if result.widths is None else result.values).any()
            ):
                self.undefined.inspect(rows, start)
            yield result


def _as_matrices(result: Numbers, lines: int) -> Numbers:
    """Shape the results as a matrix of so many lines for each vector, labelled by the entries' names."""
    result = result._replace(shape=(*(result.shape or ())[:-1], lines, 0), label_names=())
    if not result.names:
        return result
    names = list(result.names[:lines])
    blocks = (rows._replace(labels=(names * (rows.height // lines),)) for rows in result.blocks)
    return result._replace(blocks=blocks, label_names=("",))
