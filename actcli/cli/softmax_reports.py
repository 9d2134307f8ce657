"""What act softmax can give besides a stream of probabilities."""

from itertools import chain

from actcli import limits
from actcli.analysis import logits
from actcli.analysis.job import Job
from actcli.cli.filtering import write_results
from actcli.cli.output import Output
from actcli.core import log_softmax
from actcli.errors import ActError, InputError
from actcli.present import distributions, logit_reports
from actcli.present.explanation import explanation
from actcli.present.values import Excerpt, matrix_view
from actcli.read.vectors import Vectors
from actcli.rows import Array, Numbers, Rows, as_floats


class Reporter:
    """Each method that writes a report uses the vectors up."""

    def __init__(self, job: Job, vectors: Vectors, first_row: int, output: Output) -> None:
        blocks = (rows._replace(values=as_floats(rows.values)) for rows in vectors.numbers.blocks)
        first = next(blocks)
        opening = [first, *filter(None, [next(blocks, None) if first.height == 1 else None])]
        numbers = vectors.numbers._replace(blocks=chain(opening, blocks))
        self._job, self._output, self._names, self._first = job, output, numbers.names, first
        self._vectors = vectors._replace(numbers=numbers)
        self._batch = logit_reports.Batch(numbers, job.sampler, job.number_format, first_row)
        self._alone = len(opening) == first.height == 1 and first.width > 0
        self._log = job.function.name == log_softmax.name

    def _vector(self, needed_by: str) -> Array:
        if not self._alone:
            raise InputError(f"{needed_by} needs exactly one vector. Choose one with --row.")
        vector: Array = self._first.values[0]
        return vector

    def picture(self, count: int | None) -> None:
        chart = distributions.distribution_chart
        self._output.draw(lambda: chart(self._vector("a picture"), self._names, self._job.sampler, count))

    def statistics(self) -> None:
        self._output.report(logit_reports.statistics_report(self._batch))

    def loss(self, targets: Array) -> None:
        self._output.report(logit_reports.loss_report(self._batch, targets))

    def ranking(self, count: int) -> None:
        self._output.report(logit_reports.ranking_report(self._batch, count))

    def explanation(self) -> None:
        _, _, number_format, sampler = self._job
        if sampler.temperature == 0 or sampler.filters:
            raise ActError("--explain shows plain softmax. Use a temperature above 0, and no filters.")
        self._output.report(
            explanation(self._vector("--explain"), self._names, sampler.temperature, number_format)
        )

    def view(self) -> None:
        """The usual view on a terminal."""
        _, _, number_format, sampler = self._job
        long = self._first.lengths.max(initial=0) > distributions.SHORT
        if self._alone:
            x = self._first.values[0]
            self._output.report(
                distributions.distribution_view(x, self._names, sampler, self._log, number_format)
            )
        elif long and not self._vectors.is_rearranged:
            self._output.report(logit_reports.batch_view(self._batch))
        else:
            write_results(self._job, self._vectors, self._output)

    def jacobian_block(self, count: int) -> None:
        function, _, number_format, sampler = self._job
        x = self._vector("--deriv with --show")[None]
        limits.JACOBIAN.check(min(count, x.size))
        ids = logits.likeliest(x, count)
        block = logits.jacobian_block(
            sampler.filtered(x), sampler.temperature, ids, self._log, number_format
        )[0]
        labels = [self._names[i] if self._names else str(i) for i in ids[0].tolist()]
        rows = Rows(block, None, (labels,))
        labelled, bare = (
            Numbers(iter([rows]), labels, ("",), block.shape),
            Numbers(iter([Rows(block)]), shape=block.shape),
        )
        if self._output.for_people:
            title = f"Jacobian of {function.label}"
            self._output.report(matrix_view(labelled, Excerpt(rows), title, self._output.elides))
        else:
            self._output.numbers(labelled if self._names else bare, number_format)
