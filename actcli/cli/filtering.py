"""What `eval` and `softmax` share: running a Job and writing its results."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from actcli.applying.job import Job, UndefinedRows
from actcli.cli.output import Output
from actcli.cli.streams import note
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import FLOAT32, FLOAT64, NumberFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import format_count
from actcli.read.axes import Vectors
from actcli.rows import Numbers, Rows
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
        from actcli.applying.reports.values import fits_a_view

        fits, given = fits_a_view(given)
        output = output if fits else output._replace(format=PLAIN)

    def numbers() -> Numbers:
        result = job.apply_to_all(given)
        return result if job.gives_matrices else vectors.restore(result)

    def report() -> list["Report"]:
        from actcli.applying.reports.values import results_view

        return [results_view(job, vectors._replace(numbers=given), output.elides)]

    output.write(numbers=numbers, report=report)


def note_corners(function: Activation, typed: Numbers, order: int) -> Numbers:
    """Say where a derivative is only a convention. The numbers are given back unread."""
    from actcli.curves.breaks import find_discontinuities

    blocks = list(typed.blocks)
    if found := find_discontinuities(function, Rows.join(blocks).values.reshape(-1), order):
        places = " and ".join(f"{kind} at {x:g}" for x, kind in list(found.items())[:3])
        what = "slope" if order == 1 else "second derivative"
        has_none = all(math.isnan(function.deriv(x) if order == 1 else function.deriv2(x)) for x in found)
        verdict = f"it has no {what} there" if has_none else f"its {what} there is only a convention"
        note(f"{function.label} has {places}, so {verdict}.")
    return typed._replace(blocks=iter(blocks))


@contextmanager
def note_undefined(function: AnyFunction, row_number: Callable[[int], int] = int) -> Iterator[UndefinedRows]:
    """Afterward, say once which vectors had no result, and why."""
    undefined = UndefinedRows(function)
    yield undefined
    if undefined.first:
        (row, cause), extent = undefined.first, f"{format_count(undefined.count, 'row')} in all gave NaN"
        note(f"row {row_number(row)} has no {function.name}, as it holds {cause}; {extent}.")
