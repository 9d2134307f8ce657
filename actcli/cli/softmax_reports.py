"""What act softmax can give besides a stream of probabilities."""

import os
from collections.abc import Sequence
from itertools import chain

import numpy as np

from actcli import limits
from actcli.analysis import logits
from actcli.analysis.sampling import Sampler
from actcli.cli.filtering import Job, write_results
from actcli.cli.output import Output
from actcli.cli.reading import read_numbers
from actcli.core import log_softmax
from actcli.errors import ActError, InputError, counted
from actcli.present import distributions, logit_reports
from actcli.present.logit_reports import Batch
from actcli.read.numerals import is_number
from actcli.read.options import ReadOptions
from actcli.read.source import naming, split_key
from actcli.read.vectors import Row, Vectors
from actcli.rows import Array, Numbers, Rows, as_floats


def batch_of(numbers: Numbers, sampler: Sampler, chosen: Row | None) -> Batch:
    blocks = (rows._replace(values=as_floats(rows.values)) for rows in numbers.blocks)
    return Batch(numbers._replace(blocks=blocks), sampler, chosen.position if chosen else 0)


def _sole_vector(batch: Batch) -> tuple[Array | None, Batch]:
    """The batch's vector if it has only one, and the batch still whole."""
    first = next(batch.numbers.blocks)
    second = next(batch.numbers.blocks, None) if first.height == 1 else None
    blocks = chain([first], [second] if second else [], batch.numbers.blocks)
    alone = first.height == 1 and second is None and first.width > 0
    return first.values[0] if alone else None, batch._replace(numbers=batch.numbers._replace(blocks=blocks))


def _needed(x: Array | None, by: str) -> Array:
    if x is None:
        raise InputError(f"{by} needs exactly one vector. Choose one with --row.")
    return x


def draw(batch: Batch, show: int | None, output: Output) -> Batch:
    x, batch = _sole_vector(batch)
    output.draw(
        lambda: distributions.distribution_chart(
            _needed(x, "a picture"), batch.numbers.names, batch.sampler, show
        )
    )
    return batch


def write(
    batch: Batch, job: Job, vectors: Vectors, output: Output, *, show: int | None, stats: bool, explain: bool
) -> None:
    x, batch = _sole_vector(batch)
    names, sampler, log = batch.numbers.names, batch.sampler, job.function.name == log_softmax.name
    if stats:
        output.report(logit_reports.statistics_report(batch))
    elif explain:
        if sampler.temperature == 0 or sampler.filters:
            raise ActError("--explain shows plain softmax. Use a temperature above 0, and no filters.")
        output.report(
            distributions.explanation(_needed(x, "--explain"), names, sampler.temperature, job.number_format)
        )
    elif show and job.order:
        _write_jacobian_block(_needed(x, "--deriv with --show"), batch, show, job, output)
    elif show:
        output.report(logit_reports.ranking_report(batch, show))
    elif x is not None:
        output.report(distributions.distribution_view(x, names, sampler, log, job.number_format))
    else:
        first, numbers = batch.numbers.peek()
        if first.lengths.max(initial=0) > distributions.SHORT and first.height and not vectors.is_rearranged:
            output.report(logit_reports.batch_view(batch._replace(numbers=numbers)))
        else:
            write_results(job, vectors._replace(numbers=numbers), output)


def _write_jacobian_block(x: Array, batch: Batch, count: int, job: Job, output: Output) -> None:
    from actcli.present.values import Excerpt, matrix_view

    limits.JACOBIAN.check(min(count, len(x)))
    ids, names, log = (
        logits.likeliest(x[None], count),
        batch.numbers.names,
        job.function.name == log_softmax.name,
    )
    block = logits.jacobian_block(
        batch.sampler.filtered(x[None]), batch.sampler.temperature, ids, log, job.number_format
    )[0]
    labels = [names[i] if names else str(i) for i in ids[0].tolist()]
    rows = Rows(block, None, (labels,))
    labelled = Numbers(iter([rows]), labels, ("",), block.shape)
    if output.for_people:
        output.report(
            matrix_view(labelled, Excerpt(rows), f"Jacobian of {job.function.label}", not output.is_terminal)
        )
    else:
        output.numbers(
            labelled if names else Numbers(iter([Rows(block)]), shape=block.shape), job.number_format
        )


def read_targets(
    argument: str, whole: Numbers, chosen: Row | None, shift: bool, names: Sequence[str] | None
) -> Array:
    """A target for each row that will be scored: from a file, or typed as positions or labels."""
    words = [word.strip() for word in argument.split(",")]
    if names and not os.path.lexists(split_key(argument)[0]) and not any(map(is_number, words)):
        positions = {name: at for at, name in reversed(list(enumerate(names)))}
        if all(word in positions for word in argument.split(",")):
            words = [str(positions[word]) for word in argument.split(",")]
    typed = all(is_number(part) for word in words for part in word.split() or [""])
    with naming("--target"):
        given = read_numbers([" ".join(words)] if typed else None, None if typed else argument, ReadOptions())
    rows = Rows.joined(list(given.blocks))
    values = (
        rows.values if rows.widths is not None else rows.values.reshape(given.whole_shape(*rows.values.shape))
    )
    if chosen and values.size == 1 and not shift:
        return logits.aligned_targets(values.astype(np.float64), None, shift)
    # Pasted arrays may come one after another, so only a shape that accounts for every target is known whole.
    pasted_whole = whole.shape and len(whole.shape) > 1 and np.prod(whole.shape[:-1]) == values.size
    shape = whole.shape if whole.array is not None or pasted_whole else None
    targets = logits.aligned_targets(values.astype(np.float64), shape, shift, rows.widths)
    if chosen and len(targets) != chosen.height:
        raise InputError(
            f"--target gives {counted(len(targets), 'target')} for {counted(chosen.height, 'row')}."
        )
    return targets[chosen.position :][:1] if chosen else targets


def loss(batch: Batch, targets: Array, output: Output) -> None:
    output.report(logit_reports.loss_report(batch, targets))
