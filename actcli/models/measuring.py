"""Measuring every vector of a batch, a block of them at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from actcli.applying.job import UndefinedRows
from actcli.core.arithmetic.precision import PLAIN, WIDE, blocks, lay_out_for_reducing
from actcli.core.compiling.loops import rows_in_a_loop
from actcli.core.distribution import Distribution
from actcli.errors import InputError
from actcli.models.batch import Batch
from actcli.rows import Array, Rows, as_floats, enumerate_blocks

Figures = dict[str, Array]  # columns of one length; "row" says which vector each line is about
Measure = Callable[..., Figures]  # takes a matrix of vectors from each input, then their positions


def distribution_of(batch: Batch, x: Array, temperature: float) -> Distribution:
    """Narrow data has at most 7 digits, so plain float64, which gives 12, is enough for it."""
    return Distribution(x, PLAIN if batch.is_narrow(x) else WIDE, temperature)


def measure_batch(
    batch: Batch, measure: Measure, undefined: UndefinedRows | None = None, filler: float | None = None
) -> Iterator[Figures]:
    """The figures of each block.

    `filler` is a value that may be added to short rows without changing their figures.
    """

    def work(block: tuple[int, Rows]) -> tuple[int, Rows, Figures]:
        return *block, measure_block(batch, block[0], block[1:], measure, filler)

    for start, rows, figures in batch.mapper(work, enumerate_blocks(batch.numbers.blocks)):
        if undefined and any(each.dtype.kind == "f" and np.isnan(each).any() for each in figures.values()):
            undefined.inspect(rows, start)
        yield figures


def join_figures(parts: Sequence[Figures]) -> Figures:
    return {name: np.concatenate([part[name].reshape(-1) for part in parts]) for name in parts[0]}


@np.errstate(all="ignore")
def measure_block(
    batch: Batch, start: int, inputs: Sequence[Rows], measure: Measure, filler: float | None = None
) -> Figures:
    """The figures of one block of each input, whose rows have the same lengths.

    If `measure` gives positions in the batch as "row", they put the figures in order, and become row numbers.
    """
    rows = inputs[0]
    if not rows.values.size:
        raise InputError("the array is empty, so there is nothing to report.")
    parts = []
    for groups in zip(*(each.matrices(filler) for each in inputs), strict=True):
        positions, matrices = groups[0][0], [as_floats(matrix) for _, matrix in groups]
        for some in blocks(len(positions), rows_in_a_loop(matrices[0].shape[1])):
            pieces = [lay_out_for_reducing(matrix[some]) for matrix in matrices]
            parts.append(measure(*pieces, start + positions[some]))
    figures = join_figures(parts)
    if "row" not in figures:
        return figures
    figures["row"] = batch.row_numbers(figures["row"])
    if rows.widths is None:
        return figures
    order = np.argsort(figures["row"], kind="stable")
    return {name: column[order] for name, column in figures.items()}
