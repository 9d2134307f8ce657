"""Measuring every vector of an input, a block of them at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actcli.applying.job import UndefinedRows
from actcli.core.arithmetic.precision import BLOCK, PLAIN, SHORT_ROW, WIDE, blocks, lay_out_for_reducing
from actcli.core.distribution import Distribution
from actcli.errors import InputError
from actcli.rows import Array, Mapper, Numbers, Rows, as_floats, enumerate_blocks

Figures = dict[str, Array]  # columns of one length; "row" is the position of each line's vector
Measure = Callable[..., Figures]  # takes a matrix of vectors from each input, then their positions

_PLAIN_BLOCK = 16 * BLOCK  # plain arithmetic is so quick that smaller blocks would mostly wait for Python


class Batch(NamedTuple):
    numbers: Numbers
    first_row: int = 0  # the position in the whole input of its first vector
    undefined: UndefinedRows | None = None
    mapper: Mapper = map
    was_narrow: bool = False

    def is_narrow(self, x: Array) -> bool:
        return self.was_narrow or x.dtype == np.float32

    def distribution(self, x: Array, temperature: float) -> Distribution:
        """Narrow data has at most 7 digits, so plain float64, which gives 12, is enough for it."""
        return Distribution(x, PLAIN if self.is_narrow(x) else WIDE, temperature)

    def measure_blocks(self, measure: Measure, filler: float | None = None) -> Iterator[tuple[Figures, int]]:
        """The figures of each block, in the order of its rows, and how many rows have been seen by its end.

        `filler` is a value that may be added to short rows without changing their figures.
        """

        def work(block: tuple[int, Rows]) -> tuple[int, Rows, Figures]:
            return *block, measure_block(block[0], block[1:], measure, filler)

        for start, rows, figures in self.mapper(work, enumerate_blocks(self.numbers.blocks)):
            has_nan = any(column.dtype.kind == "f" and np.isnan(column).any() for column in figures.values())
            if self.undefined and has_nan:
                self.undefined.inspect(rows, start)
            yield figures | {"row": figures["row"] + self.first_row}, start + rows.height


def join_figures(parts: Sequence[Figures]) -> Figures:
    return {name: np.concatenate([part[name].reshape(-1) for part in parts]) for name in parts[0]}


@np.errstate(all="ignore")
def measure_block(
    start: int, inputs: Sequence[Rows], measure: Measure, filler: float | None = None
) -> Figures:
    """The figures of one block of each input, whose rows have the same lengths."""
    rows = inputs[0]
    if not rows.values.size:
        raise InputError("the array is empty, so there is nothing to report.")
    parts = []
    for groups in zip(*(each.matrices(filler) for each in inputs), strict=True):
        positions, matrices = groups[0][0], [as_floats(matrix) for _, matrix in groups]
        width = matrices[0].shape[1]
        is_long_and_narrow = matrices[0].dtype == np.float32 and width >= SHORT_ROW
        for some in blocks(len(positions), (_PLAIN_BLOCK if is_long_and_narrow else BLOCK) // width):
            pieces = [lay_out_for_reducing(matrix[some]) for matrix in matrices]
            parts.append(measure(*pieces, start + positions[some]))
    figures = join_figures(parts)
    if rows.widths is None:
        return figures
    order = np.argsort(figures["row"], kind="stable")
    return {name: column[order] for name, column in figures.items()}
