"""What `eval` and `softmax` share: running a Job and writing its results."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from actcli.applying.job import Job, UndefinedRows
from actcli.cli.output import Output
from actcli.cli.streams import tell
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import FLOAT32, FLOAT64, NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import format_count
from actcli.read.axes import Vectors
from actcli.rows import Numbers
from actcli.write.output_formats import PLAIN

if TYPE_CHECKING:
    from actcli.report import Report


def format_of_results(given: Numbers, asked: NumberFormat | None, output: Output) -> NumberFormat:
    """float64, except that an array file written from a binary input of narrower floats is float32."""
    stored = given.stored_format
    keeps_size = stored is not None and stored.is_narrow and not output.format.is_text
    return asked or (FLOAT32 if keeps_size else FLOAT64)


def write_results(job: Job, vectors: Vectors, output: Output) -> None:
    given = vectors.numbers
    if output.format.is_styled and not output.elides:  # in a pipe, a table too long to read is plain lines
        is_long, given = _is_long(given)
        output = output._replace(format=PLAIN) if is_long else output

    def numbers() -> Numbers:
        result = job.apply_to_all(given)
        return result if job.gives_matrices else vectors.restore(result)

    def report() -> list["Report"]:
        from actcli.applying.reports.values import results_view

        return [results_view(job, vectors._replace(numbers=given), output.elides)]

    output.write(numbers=numbers, report=report)


def _is_long(given: Numbers) -> tuple[bool, Numbers]:
    from actcli.report import MOST_VIEW_ROWS

    seen, height = [], 0
    for rows in given.blocks:
        seen.append(rows)
        height += rows.height
        if max(height, rows.lengths.max(initial=0)) > MOST_VIEW_ROWS:
            return True, given._replace(blocks=chain(seen, given.blocks))
    return False, given._replace(blocks=iter(seen))


def note_lone_entries(vectors: Vectors) -> None:
    shape = vectors.numbers.shape
    if shape and shape[-1] == 1 and max(shape) > 1 and not vectors.is_rearranged:
        axis = max(axis for axis, length in enumerate(shape) if length > 1)
        tell(f"act: each vector has one entry, as the shape is {shape}. Did you mean --axis {axis}?")


def note_corners(function: Activation, typed: Numbers, order: int) -> Numbers:
    """Say where a derivative is only a convention. The numbers are given back unread."""
    from actcli.curves.corners import find_discontinuities

    blocks = list(typed.blocks)
    if faults := find_discontinuities(
        function, np.concatenate([rows.values.reshape(-1) for rows in blocks]), order
    ):
        places = " and ".join(f"{fault} at {x:g}" for x, fault in list(faults.items())[:3])
        what = "slope" if order == 1 else "second derivative"
        tell(f"act: {function.label} has {places}, so its {what} there is only a convention.")
    return typed._replace(blocks=iter(blocks))


@contextmanager
def note_undefined(function: AnyFunction, first_row: int = 0) -> Iterator[UndefinedRows]:
    """Afterward, say once which vectors had no result, and why."""
    undefined = UndefinedRows(function)
    yield undefined
    if undefined.first:
        (row, cause), extent = undefined.first, f"{format_count(undefined.count, 'row')} in all gave NaN"
        tell(f"act: row {first_row + row} has no {function.name}, as it holds {cause}; {extent}.")
