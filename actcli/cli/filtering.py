"""What `eval` and `softmax` share: running a Job and writing its results."""

from collections.abc import Iterator
from contextlib import contextmanager

from actcli.analysis.job import Job, UndefinedRows
from actcli.cli.output import ARRAYS, Output
from actcli.cli.streams import tell
from actcli.core.catalogue import AnyFunction
from actcli.core.formats import FLOAT32, FLOAT64, NumberFormat
from actcli.core.vector import VectorFunction
from actcli.errors import counted
from actcli.read.binary.views import stored_format
from actcli.read.vectors import Vectors
from actcli.rows import Numbers


def format_of_results(given: Numbers, asked: NumberFormat | None, output: Output) -> NumberFormat:
    """float64, except that an array file written from binary input keeps its float type, or float32."""
    stored = stored_format(given.array) if output.format in ARRAYS else None
    return asked or (FLOAT64 if stored in (None, FLOAT64) else FLOAT32)


def write_results(job: Job, vectors: Vectors, output: Output) -> None:
    given = output.settle_view(vectors.numbers)
    if output.for_people:
        from actcli.present.values import results_view

        output.report(results_view(job, vectors._replace(numbers=given), output.elides))
    else:
        result = job.over(given)
        output.numbers(result if job.gives_matrices else vectors.restore(result), job.number_format)


@contextmanager
def noting_undefined(function: AnyFunction, vectors: Vectors, first_row: int = 0) -> Iterator[Vectors]:
    """Pass the vectors on, and afterward say once which had no result and why."""
    if not isinstance(function, VectorFunction):
        yield vectors
        return
    undefined, numbers = UndefinedRows(function), vectors.numbers
    if numbers.shape and numbers.shape[-1] == 1 and max(numbers.shape) > 1:
        axis = max(at for at, length in enumerate(numbers.shape) if length > 1)
        tell(f"act: each vector has one entry, as the shape is {numbers.shape}. Did you mean --axis {axis}?")
    yield vectors._replace(numbers=numbers._replace(blocks=undefined.watch(numbers.blocks, first_row)))
    if undefined.first:
        (row, cause), extent = undefined.first, f"{counted(undefined.count, 'row')} in all gave NaN"
        tell(f"act: row {row} has no {function.name}, as it holds {cause}; {extent}.")
