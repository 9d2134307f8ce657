"""What `act softmax` can give: a table of reports, each a function of a batch of rows.

A piped softmax must start quickly, so each loads what only it needs.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from actcli import limits
from actcli.applying.job import Job
from actcli.cli.filtering import write_results
from actcli.cli.logit_input import Logits
from actcli.cli.output import Output
from actcli.cli.softmax_options import ReportOptions
from actcli.errors import ActError, InputError
from actcli.rows import Array, Numbers, Rows, as_floats
from actcli.write.output_formats import PLAIN, TABLE, Kind, OutputFormat

if TYPE_CHECKING:
    from actcli.models.batches import Batch, Figures
    from actcli.models.reports.rows import RowReports
    from actcli.report import Report


_MOST_ROWS_DRAWN = 256


class Request(NamedTuple):
    logits: Logits
    job: Job
    log: bool
    options: ReportOptions
    output: Output

    @property
    def batch(self) -> "Batch":
        return self.logits.batch(self.job.undefined)

    @property
    def presenter(self) -> "RowReports":
        from actcli.models.reports.rows import RowReports

        return RowReports(self.logits.names, self.job.number_format)

    def peek(self, most: int = 1) -> tuple[Rows, bool, "Request"]:
        """The first rows, whether they are all there is and at most so many, and the request still unread."""
        numbers, opening, height = self.logits.vectors.numbers, [], 0
        for rows in numbers.blocks:
            opening.append(rows)
            if (height := height + rows.height) > most:
                break
        vectors = self.logits.vectors._replace(
            numbers=numbers._replace(blocks=chain(opening, numbers.blocks))
        )
        are_all = 0 < height <= most and opening[0].width != 0
        first = Rows.join(opening) if are_all else opening[0]
        return first, are_all, self._replace(logits=self.logits._replace(vectors=vectors))

    def only_vector(self, needed_by: str) -> tuple[Array, "Request"]:
        first, is_alone, request = self.peek()
        if not is_alone:
            raise InputError(f"{needed_by} needs exactly one vector.", "Choose one with --row.")
        if self.job.undefined:
            self.job.undefined.inspect(first, 0)
        return as_floats(first.values[0]), request


def draw(request: Request) -> Request:
    """Write the picture, if -o names one."""
    if request.output.picture is None:
        return request
    from actcli.models.reports.distributions import distribution_chart, heat_map, jacobian_chart

    names, sampler, count = request.logits.names, request.job.sampler, request.options.show
    rows, are_all, request = request.peek(_MOST_ROWS_DRAWN)
    if rows.height == 1 or request.options.deriv:
        x, request = request.only_vector("a picture of a Jacobian" if request.options.deriv else "a picture")
        chart = (
            jacobian_chart(x, names, sampler, count, request.log)
            if request.options.deriv
            else distribution_chart(x, names, sampler, count)
        )
    elif are_all and rows.widths is None:
        row_names = rows.row_names or [str(request.logits.first_row + at) for at in range(rows.height)]
        chart = heat_map(as_floats(rows.values), row_names, names, sampler, count)
    else:
        raise InputError(
            f"a picture holds up to {_MOST_ROWS_DRAWN} rows, of one length.", "Choose some with --row A:B."
        )
    request.output.draw(lambda: chart)
    return request


def _probabilities(request: Request) -> None:
    if request.output.picture:
        return
    if request.output.format.is_styled:
        _view(request)
    else:
        _values(request)


def _values(request: Request) -> None:
    write_results(request.job, request.logits.vectors, request.output)


def _jacobian(request: Request) -> None:
    if not request.output.picture:
        _values(request)


def _view(request: Request) -> None:
    from actcli.models.reports.distributions import SHORT, distribution_view
    from actcli.models.row_figures import statistics

    first, is_alone, request = request.peek()
    job, output = request.job, request.output
    if is_alone:
        x, _ = request.only_vector("a view")
        output.report(distribution_view(x, request.logits.names, job.sampler, request.log, job.number_format))
    elif first.lengths.max(initial=0) > SHORT and not request.logits.vectors.is_rearranged:
        output.pages(request.presenter.overview(statistics(request.batch, job.sampler)))
    else:
        _values(request)


def _ranking(request: Request) -> None:
    from actcli.models.row_figures import rankings

    measured = rankings(request.batch, request.job.sampler, request.options.show or 1)
    request.output.pages(request.presenter.rankings(measured))


def _statistics(request: Request) -> None:
    from actcli.models.row_figures import statistics

    request.output.pages(request.presenter.statistics(statistics(request.batch, request.job.sampler)))


def _scores(request: Request) -> Iterator["Figures"]:
    from actcli.cli.targets import read_targets
    from actcli.models.scoring import scores

    return scores(request.batch, request.job.sampler, read_targets(request.options, request.logits))


def _losses(request: Request) -> None:
    request.output.pages(request.presenter.losses(_scores(request)))


def _mean_loss(request: Request) -> None:
    request.output.report(request.presenter.mean_loss(_scores(request)))


def _loss_gradient(request: Request) -> None:
    from actcli.cli.targets import read_targets
    from actcli.models.loss_gradient import loss_gradients

    job, logits, output = request.job, request.logits, request.output
    if job.sampler.filters or request.log:
        raise ActError(
            "--target --deriv gives the gradient of the plain loss.", "Leave out the filters and --log."
        )
    targets = read_targets(request.options, logits)
    gradients = logits.vectors.restore(loss_gradients(job, logits.vectors.numbers, targets, logits.first_row))

    def view() -> list["Report"]:
        from actcli.applying.reports.values import excerpt, matrix_view

        title = "Gradient of each row's loss, (p − y)/T"
        return [matrix_view(gradients, excerpt(gradients, output.elides), title, output.elides)]

    output.write(numbers=lambda: gradients, report=view)


def _explanation(request: Request) -> None:
    from actcli.cli.targets import read_targets
    from actcli.models.reports.explanation import explanation
    from actcli.models.scoring import require_all_used, targets_at

    sampler, logits, target = request.job.sampler, request.logits, None
    if sampler.temperature == 0 or sampler.filters:
        raise ActError("--explain shows plain softmax.", "Use a temperature above 0, and no filters.")
    x, _ = request.only_vector("--explain")
    if request.options.target is not None:
        targets = read_targets(request.options, logits)
        require_all_used(targets, 1)
        target = int(targets_at(targets, np.arange(1), len(x), logits.first_row)[0])
    request.output.report(
        explanation(x, logits.names, sampler.temperature, request.job.number_format, target)
    )


def _jacobian_block(request: Request) -> None:
    from actcli.applying.reports.values import Excerpt, matrix_view
    from actcli.models.row_figures import jacobian_block, likeliest

    job, names, count = request.job, request.logits.names, request.options.show or 1
    x = request.only_vector("--deriv with --show")[0][None]
    limits.JACOBIAN.check(min(count, x.size))
    ids = likeliest(x, count)
    block = jacobian_block(
        job.sampler.filter(x), job.sampler.temperature, ids, request.log, job.number_format
    )[0]
    labels = [names[at] if names else str(at) for at in ids[0].tolist()]
    rows = Rows(block, None, (labels,))
    labelled = Numbers(iter([rows]), labels, ("",), block.shape)
    title = f"Jacobian of {job.function.label}"
    request.output.write(
        numbers=lambda: labelled if names else Numbers(iter([Rows(block)]), shape=block.shape),
        report=lambda: [matrix_view(labelled, Excerpt(rows), title, request.output.elides)],
    )


class SoftmaxReport(NamedTuple):
    write: Callable[[Request], None]
    kinds: tuple[Kind, ...] = ("report", "chart")
    piped: OutputFormat = TABLE


_REPORTS = {
    "": SoftmaxReport(_probabilities, ("numbers", "report", "chart"), PLAIN),
    "--deriv": SoftmaxReport(_jacobian, ("numbers", "report", "chart"), PLAIN),
    "--show --deriv": SoftmaxReport(_jacobian_block, ("numbers", "report", "chart"), PLAIN),
    "--show": SoftmaxReport(_ranking),
    "--stats": SoftmaxReport(_statistics),
    "--target": SoftmaxReport(_losses),
    "--target --summary": SoftmaxReport(_mean_loss),
    "--target --deriv": SoftmaxReport(_loss_gradient, ("numbers", "report"), PLAIN),
    "--explain": SoftmaxReport(_explanation),
    "--target --explain": SoftmaxReport(_explanation),
}


def choose_report(options: ReportOptions) -> SoftmaxReport:
    if options.summary and options.target is None:
        raise ActError("--summary sums up the loss, so it needs --target.")
    if options.asked not in _REPORTS:
        raise ActError(f"{' and '.join(options.asked.split())} do not go together.", "Give one of them.")
    return _REPORTS[options.asked]
