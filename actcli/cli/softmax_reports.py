"""Which report `act softmax` writes for each set of options.

A piped softmax must start quickly, so each report loads what only it needs.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from actcli.cli.filtering import write_results
from actcli.cli.output import Output
from actcli.cli.softmax_options import ReportOptions
from actcli.errors import ActError
from actcli.models.softmax_task import SoftmaxTask
from actcli.write.output_formats import PLAIN, TABLE, Kind, OutputFormat

if TYPE_CHECKING:
    from actcli.models.reports.rows import RowReports
    from actcli.report import Report


def draw(task: SoftmaxTask, options: ReportOptions, output: Output) -> SoftmaxTask:
    """Write the picture, if -o names one. The task comes back unread."""
    if output.picture:
        from actcli.models.reports.softmax_charts import softmax_chart

        chart, task = softmax_chart(task, options.show, of_jacobian=options.deriv)
        output.draw(lambda: chart)
    return task


def write_sweep(task: SoftmaxTask, temperatures: list[float], output: Output) -> None:
    from actcli.models.reports.temperatures import sweep_chart, sweep_view

    sweep = task.sweep(temperatures)
    if output.picture:
        output.draw(lambda: sweep_chart(sweep))
    else:
        output.write(numbers=sweep.numbers, report=lambda: [sweep_view(sweep)])


def _write_probabilities(task: SoftmaxTask, _: ReportOptions, output: Output) -> None:
    if output.picture:
        return
    if output.format.is_styled:
        _write_view(task, output)
    else:
        write_results(task.job, task.batch.vectors, output)


def _write_view(task: SoftmaxTask, output: Output) -> None:
    from actcli.models.reports.distributions import SHORT, distribution_view
    from actcli.models.row_figures import statistics

    first, is_alone, task = task.peek()
    if is_alone:
        x, _ = task.only_vector("a view")
        output.report(distribution_view(x, task.batch.names, task.sampler, task.log, task.number_format))
    elif first.lengths.max(initial=0) > SHORT and not task.batch.vectors.is_rearranged:
        output.pages(_row_reports(task).overview(statistics(task)))
    else:
        write_results(task.job, task.batch.vectors, output)


def _write_jacobian(task: SoftmaxTask, _: ReportOptions, output: Output) -> None:
    if not output.picture:
        write_results(task.job._replace(order=1), task.batch.vectors, output)


def _write_jacobian_block(task: SoftmaxTask, options: ReportOptions, output: Output) -> None:
    from actcli.models.reports.jacobian import JacobianBlock
    from actcli.models.row_figures import likeliest_jacobian

    block = JacobianBlock(*likeliest_jacobian(task, options.show or 1), task.batch.names)
    output.write(numbers=block.numbers, report=lambda: [block.view(task.job.function.label, output.elides)])


def _row_reports(task: SoftmaxTask) -> "RowReports":
    from actcli.models.reports.rows import RowReports

    return RowReports(task.batch, task.number_format)


def _write_ranking(task: SoftmaxTask, options: ReportOptions, output: Output) -> None:
    from actcli.models.row_figures import rankings

    output.pages(_row_reports(task).rankings(rankings(task, options.show or 1)))


def _write_statistics(task: SoftmaxTask, _: ReportOptions, output: Output) -> None:
    from actcli.models.row_figures import statistics

    output.pages(_row_reports(task).statistics(statistics(task)))


def _write_losses(task: SoftmaxTask, _: ReportOptions, output: Output) -> None:
    from actcli.models.scoring import scores

    output.pages(_row_reports(task).losses(scores(task)))


def _write_mean_loss(task: SoftmaxTask, options: ReportOptions, output: Output) -> None:
    from actcli.models.reports.rows import loss_summary_report
    from actcli.models.scoring import summarise_scores

    output.report(loss_summary_report(task.batch, *summarise_scores(task, options.per_sequence)))


def _write_loss_gradient(task: SoftmaxTask, _: ReportOptions, output: Output) -> None:
    from actcli.models.loss_gradient import loss_gradients

    if task.sampler.filters or task.log:
        raise ActError(
            "--target --deriv gives the gradient of the plain loss.", "Leave out the filters and --log."
        )
    gradients = loss_gradients(task)

    def view() -> list["Report"]:
        from actcli.applying.reports.values import numbers_view

        return [numbers_view(gradients, "Gradient of each row's loss, (p − y)/T", output.elides)]

    output.write(numbers=lambda: gradients, report=view)


def _write_explanation(task: SoftmaxTask, _: ReportOptions, output: Output) -> None:
    from actcli.models.reports.explanation import explanation
    from actcli.models.softmax_steps import trace_softmax

    sampler, batch = task.sampler, task.batch
    if sampler.temperature == 0 or sampler.filters:
        raise ActError("--explain shows plain softmax.", "Use a temperature above 0, and no filters.")
    x = task.only_vector("--explain")[0]
    target = None if batch.targets is None else int(batch.targets[0])
    output.report(explanation(trace_softmax(x, sampler.temperature, task.number_format, target), batch.names))


class SoftmaxReport(NamedTuple):
    write: Callable[[SoftmaxTask, ReportOptions, Output], None]
    kinds: tuple[Kind, ...] = ("report", "chart")
    piped: OutputFormat = TABLE
    keeps_layout: bool = False  # it has a line for every row, whether that counts or not


_REPORTS = {
    "": SoftmaxReport(_write_probabilities, ("numbers", "report", "chart"), PLAIN),
    "--deriv": SoftmaxReport(_write_jacobian, ("numbers", "report", "chart"), PLAIN),
    "--show --deriv": SoftmaxReport(_write_jacobian_block, ("numbers", "report", "chart"), PLAIN),
    "--show": SoftmaxReport(_write_ranking),
    "--stats": SoftmaxReport(_write_statistics),
    "--target": SoftmaxReport(_write_losses),
    "--target --summary": SoftmaxReport(_write_mean_loss),
    "--target --per-sequence": SoftmaxReport(_write_mean_loss),
    "--target --deriv": SoftmaxReport(_write_loss_gradient, ("numbers", "report"), PLAIN, keeps_layout=True),
    "--explain": SoftmaxReport(_write_explanation),
    "--target --explain": SoftmaxReport(_write_explanation),
}


def choose_report(asked: str) -> SoftmaxReport:
    if asked.startswith(("--summary", "--per-sequence")):
        raise ActError(f"{asked.split()[0]} sums up the loss, so it needs --target.")
    if asked not in _REPORTS:
        raise ActError(f"{' and '.join(asked.split())} do not go together.", "Give one of them.")
    return _REPORTS[asked]
