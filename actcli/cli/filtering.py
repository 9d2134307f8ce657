"""What `eval` and `softmax` share: a function applied to a stream of rows, and written out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from actcli.cli.output import ARRAYS, Output
from actcli.cli.reading import rounded
from actcli.cli.streams import tell
from actcli.core.activation import Activation
from actcli.core.catalogue import AnyFunction
from actcli.core.formats import FLOAT32, FLOAT64, NumberFormat
from actcli.core.vector import VectorFunction
from actcli.errors import ActError, counted
from actcli.read.binary import stored_format
from actcli.read.vectors import Vectors, as_vectors
from actcli.rows import RAGGED, Array, Numbers, Rows


def format_of_results(given: Numbers, asked: NumberFormat | None, output: Output) -> NumberFormat:
    """float64, except that an array file written from binary input keeps its float type, or float32."""
    stored = stored_format(given.array) if output.format in ARRAYS else None
    return asked or (FLOAT64 if stored in (None, FLOAT64) else FLOAT32)


class Job(NamedTuple):
    function: AnyFunction
    order: int
    number_format: NumberFormat
    prepare: Callable[[Array], Array] = lambda x: x  # applied to each matrix of vectors first

    def apply(self, rows: Rows) -> Rows:
        function, order, number_format, prepare = self
        if isinstance(function, Activation):
            return rows._replace(values=function.evaluate(rows.values, order, number_format))
        padding = None if order else function.padding
        return rows.map_vectors(lambda x: function.evaluate(prepare(x), order, number_format), padding)

    @property
    def gives_matrices(self) -> bool:
        return self.order > 0 and isinstance(self.function, VectorFunction)

    def over(self, given: Numbers) -> Numbers:
        rows, given = given.peek()
        first, result = given._replace(blocks=map(self.apply, given.blocks), array=None).peek()
        if not self.gives_matrices:
            return result._replace(
                names=given.names and given.names[: first.width] if first.width != rows.width else given.names
            )
        lines = first.height // rows.height if rows.height and rows.width != RAGGED else first.width
        result = result._replace(shape=(*(given.shape or (0,))[:-1], max(lines, 0), 0), label_names=())
        if not given.names:
            return result
        names = list(given.names[:lines])
        blocks = (each._replace(labels=(names * (each.height // lines),)) for each in result.blocks)
        return result._replace(blocks=blocks, label_names=("",))


def write_results(job: Job, vectors: Vectors, output: Output) -> None:
    given = output.settle_view(vectors.numbers)
    if not output.for_people:
        result = job.over(given)
        output.numbers(result if job.gives_matrices else vectors.restore(result), job.number_format)
        return
    from actcli.present.values import Excerpt, excerpt, matrix_view, values_view
    from actcli.present.words import primed

    def shown(numbers: Numbers) -> Excerpt:
        return (
            excerpt(numbers)
            if output.is_terminal and output.format == "table"
            else Excerpt(Rows.joined(list(numbers.blocks)))
        )

    heading, whole = primed(job.function, job.order), not output.is_terminal or output.format == "markdown"
    first, given = given.peek()
    if job.gives_matrices or (vectors.is_rearranged and first.height > 1):
        result = job.over(given) if job.gives_matrices else vectors.restore(job.over(given))
        title = f"Jacobian of {job.function.label}" if job.gives_matrices else heading
        output.report(matrix_view(result, shown(result), title, whole))
    else:
        output.report(values_view(given, shown(given), job.apply, heading, whole))


def vectors_for(
    function: AnyFunction, given: Numbers, axis: int | None, asked: NumberFormat | None
) -> Vectors:
    if isinstance(function, Activation) and axis is not None:
        raise ActError(f"--axis does not apply: {function.name} works on each number alone.")
    vectors = Vectors(given) if isinstance(function, Activation) else as_vectors(given, axis)
    return vectors._replace(numbers=rounded(vectors.numbers, asked))


@contextmanager
def noting_undefined(function: AnyFunction, given: Numbers, first_row: int = 0) -> Iterator[Numbers]:
    """Pass the rows on, and afterward say once which had no result and why."""
    found: list[tuple[int, int, str]] = []  # a count, the first such row and its cause, for each group

    def blocks(function: VectorFunction) -> Iterator[Rows]:
        start = first_row
        for rows in given.blocks:
            if not np.isfinite(rows.values).all():
                for positions, x in rows.matrices(function.padding):
                    with np.errstate(all="ignore"):
                        undefined = np.flatnonzero(function.undefined(x.astype(np.float64)))
                    if undefined.size:
                        row = positions[undefined[0]]
                        found.append((len(undefined), start + row, _cause(rows.cut(row, row + 1).values)))
                        found[:] = [(sum(each[0] for each in found), *min(each[1:] for each in found))]
            start += rows.height
            yield rows

    yield given._replace(blocks=blocks(function)) if isinstance(function, VectorFunction) else given
    for count, row, cause in found:
        extent = f"{counted(count, 'row')} in all gave NaN"
        tell(f"act: row {row} has no {function.name}, as it holds {cause}; {extent}.")


def _cause(x: Array) -> str:
    if np.isnan(x).any():
        return "NaN"
    if np.isinf(x).all() and (x == x.flat[0]).all():
        return f"only {float(x.flat[0]):+}"
    return "several +inf" if np.count_nonzero(x == np.inf) > 1 else "several -inf"
