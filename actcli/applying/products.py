"""f(x)·t for each x of one input and its t in another."""

from collections.abc import Iterator

from actcli.applying.job import Job
from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError
from actcli.read.pairing import Follower, flat_pieces
from actcli.rows import Array, Numbers, Rows, delay_by_one


def multiply(
    job: Job, given: Numbers, factors: Numbers, factor_format: NumberFormat | None = None
) -> Numbers:
    """The job's results times the factors, rounded once. Any `factor_format` rounds the factors first."""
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
        times = factor_format.round(times) if factor_format else times
        return rows._replace(values=function.evaluate(rows.values, job.order, job.number_format, times))

    return given._replace(blocks=job.mapper(product, delay_by_one(pairs())), array=None)
