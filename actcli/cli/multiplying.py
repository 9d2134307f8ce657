"""What `act eval --times` does: f(x)·t for each x and its t."""

from collections.abc import Iterator

from actcli.applying.job import Job
from actcli.applying.reports.values import excerpt, matrix_view
from actcli.cli.output import Output
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError
from actcli.phrases import derivative_name
from actcli.read.pairing import Follower, flat_pieces
from actcli.rows import Array, Numbers, Rows, delay_by_one


def write_products(
    job: Job, given: Numbers, factors: Numbers, rounded_to: NumberFormat | None, output: Output
) -> None:
    function = job.function
    if not isinstance(function, Activation):
        raise ActError(f"--times needs an elementwise function, and {function.name} takes vectors.")
    follower = Follower(flat_pieces(factors), "--times")

    def pairs() -> Iterator[tuple[Rows, Array]]:
        for rows in given.blocks:
            yield rows, follower.take(rows.values.size, given.blocks)
        follower.finish()

    def product(pair: tuple[Rows, Array]) -> Rows:
        rows, times = pair
        times = rounded_to.round(times) if rounded_to else times
        return rows._replace(values=function.evaluate(rows.values, job.order, job.number_format, times))

    result = given._replace(blocks=job.mapper(product, delay_by_one(pairs())), array=None)
    title = f"{derivative_name(function, job.order)} × t"
    output.write(
        numbers=lambda: result,
        report=lambda: [matrix_view(result, excerpt(result, output.elides), title, output.elides)],
    )
