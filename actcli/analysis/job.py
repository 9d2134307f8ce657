"""A function applied to a stream of rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actcli.analysis.sampling import Sampler
from actcli.core.activation import Activation
from actcli.core.catalogue import AnyFunction
from actcli.core.formats import NumberFormat
from actcli.core.vector import VectorFunction
from actcli.rows import RAGGED, Array, Numbers, Rows, as_floats


class Job(NamedTuple):
    function: AnyFunction
    order: int
    number_format: NumberFormat
    sampler: Sampler = Sampler()  # filters each vector first

    @property
    def gives_matrices(self) -> bool:
        return self.order > 0 and isinstance(self.function, VectorFunction)

    def apply(self, rows: Rows) -> Rows:
        function, order, number_format, sampler = self
        if isinstance(function, Activation):
            return rows._replace(values=function.evaluate(rows.values, order, number_format))
        return rows.map_vectors(
            lambda x: function.evaluate(sampler.filtered(as_floats(x)), order, number_format),
            None if order else function.padding,
        )

    def over(self, given: Numbers) -> Numbers:
        rows, given = given.peek()
        first, result = given._replace(blocks=map(self.apply, given.blocks), array=None).peek()
        if self.gives_matrices:
            regular = rows.height and rows.width != RAGGED
            return _as_matrices(result, first.height // rows.height if regular else max(first.width, 0))
        if given.names and first.width != rows.width:  # glu halves a vector
            return result._replace(names=given.names[: first.width])
        return result


def _as_matrices(result: Numbers, lines: int) -> Numbers:
    """Each vector has become so many lines, which the names of its entries label."""
    result = result._replace(shape=(*(result.shape or ())[:-1], lines, 0), label_names=())
    if not result.names:
        return result
    names = list(result.names[:lines])
    blocks = (rows._replace(labels=(names * (rows.height // lines),)) for rows in result.blocks)
    return result._replace(blocks=blocks, label_names=("",))


class UndefinedRows:
    """Keeps count of the vectors that a function has no result for, as they stream past."""

    def __init__(self, function: VectorFunction) -> None:
        self._function = function
        self.count = 0
        self.first: tuple[int, str] | None = None  # its position, and what it holds

    def watch(self, blocks: Iterator[Rows], start: int) -> Iterator[Rows]:
        for rows in blocks:
            if not np.isfinite(rows.values).all():
                for positions, x in rows.matrices(self._function.padding):
                    with np.errstate(all="ignore"):
                        undefined = np.flatnonzero(self._function.undefined(as_floats(x)))
                    if undefined.size:
                        found = start + int(positions[undefined[0]]), self._cause(x[undefined[0]])
                        self.count, self.first = self.count + undefined.size, min(found, self.first or found)
            start += rows.height
            yield rows

    def _cause(self, x: Array) -> str:
        masked = self._function.padding or 0.0
        if np.isnan(x).any():
            return "NaN"
        return f"only {masked:+}" if (x == masked).all() else f"several {-masked:+}"
