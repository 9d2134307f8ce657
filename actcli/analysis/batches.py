"""Measuring every vector of an input, a block of them at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from actcli.analysis.job import UndefinedRows
from actcli.core.arithmetic.precision import BLOCK, blocks
from actcli.errors import InputError
from actcli.rows import Array, Mapper, Numbers, Rows, as_floats, numbered

Figures = dict[str, Array]  # columns, of which "row" gives each line's vector
Measure = Callable[[Array, Array], Figures]  # takes a matrix of vectors, and their positions in the input


class Batch(NamedTuple):
    numbers: Numbers
    first_row: int = 0  # the position in the whole input of its first vector
    undefined: UndefinedRows | None = None
    mapper: Mapper = map

    def measured(self, measure: Measure, filler: float | None = None) -> Iterator[tuple[Figures, int]]:
        """The figures of each block, in the order of its rows, and how many rows have been seen by its end.

        `filler` is a value that may be added to short rows without changing their figures.
        """

        def work(block: tuple[int, Rows]) -> tuple[int, Rows, Figures]:
            return *block, _figures(*block, measure, filler)

        for start, rows, figures in self.mapper(work, numbered(self.numbers.blocks)):
            has_nan = any(column.dtype.kind == "f" and np.isnan(column).any() for column in figures.values())
            if self.undefined and has_nan:
                self.undefined.look_at(rows, start)
            yield figures | {"row": figures["row"] + self.first_row}, start + rows.height


@np.errstate(all="ignore")
def _figures(start: int, rows: Rows, measure: Measure, filler: float | None) -> Figures:
    if not rows.values.size:
        raise InputError("the array is empty, so there is nothing to report.")
    parts = []
    for positions, matrix in rows.matrices(filler):
        for some in blocks(len(matrix), BLOCK // matrix.shape[1]):
            x = as_floats(matrix[some])
            # NumPy reduces short rows far faster when each column is contiguous.
            parts.append(measure(np.asfortranarray(x) if x.shape[1] < 16 else x, start + positions[some]))
    figures = {name: np.concatenate([part[name].reshape(-1) for part in parts]) for name in parts[0]}
    if rows.widths is None:
        return figures
    order = np.argsort(figures["row"], kind="stable")
    return {name: column[order] for name, column in figures.items()}
