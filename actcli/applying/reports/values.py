"""A job's results as a table for people, beside their inputs where there is room."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actcli.applying.job import Job
from actcli.applying.roundings import inexact_results
from actcli.core.activation import Activation
from actcli.phrases import derivative_name
from actcli.read.axes import Vectors
from actcli.report import END_ROWS, MOST_VIEW_ROWS, Column, Report, make_distinct
from actcli.rows import Array, Numbers, Rows, as_floats, enumerate_blocks, look_ahead

_MOST_COLUMNS = 24  # of a matrix on a terminal
_END_COLUMNS = 2

NamedColumns = list[tuple[str, Column]]


class Excerpt(NamedTuple):
    rows: Rows
    omitted: int = 0  # rows left out after the first END_ROWS


def fits_a_view(given: Numbers) -> tuple[bool, Numbers]:
    """Whether the numbers are few enough to read as a table, and the same numbers still unread."""

    def lines(rows: Rows) -> float:
        return math.inf if rows.lengths.max(initial=0) > MOST_VIEW_ROWS else rows.height

    _, fits, blocks = look_ahead(given.blocks, MOST_VIEW_ROWS, lines)
    return fits, given._replace(blocks=blocks)


def excerpt(numbers: Numbers, elides: bool) -> Excerpt:
    """All the rows if a view can hold them, else only both ends, in bounded memory."""
    kept: list[Rows] = []
    height = values = 0
    for rows in numbers.blocks:
        kept.append(rows)
        height, values = height + rows.height, values + rows.values.size
        too_much = height > MOST_VIEW_ROWS or values > MOST_VIEW_ROWS * _MOST_COLUMNS
        if elides and too_much and height > 2 * END_ROWS:
            every = Rows.join(kept)
            kept = [every.cut(0, END_ROWS), every.cut(every.height - END_ROWS, every.height)]
    rows = Rows.join(kept)
    return Excerpt(rows, height - rows.height)


def _count_undefined(job: Job, blocks: Iterator[Rows]) -> Iterator[Rows]:
    """Rows that a view leaves out are never computed, but may still have no result."""
    for start, rows in enumerate_blocks(blocks):
        if job.undefined:
            job.undefined.inspect(rows, start)
        yield rows


def results_view(job: Job, vectors: Vectors, elides: bool) -> Report:
    """One vector runs down the page beside its inputs; anything else is a matrix of results."""
    heading = derivative_name(job.function, job.order)
    first, given = vectors.numbers.peek()
    if job.gives_matrices:
        return numbers_view(job.apply_to_all(given), f"Jacobian of {job.function.label}", elides)
    if vectors.is_rearranged and first.height > 1:
        return numbers_view(vectors.restore(job.apply_to_all(given)), heading, elides)
    rows, omitted = excerpt(given._replace(blocks=_count_undefined(job, given.blocks)), elides)
    result, inexact = job.apply(rows), inexact_results(job, rows)
    if rows.widths is not None or result.values.shape != rows.values.shape or 1 not in rows.values.shape:
        return matrix_view(given, Excerpt(result, omitted), heading, elides, inexact)
    named: NamedColumns = [("label", given.names)] if given.names and rows.width > 1 else []
    named += zip(given.label_names, rows.labels, strict=True) if rows.width == 1 else []
    columns = _by_name(
        [*named, ("x", as_floats(rows.values.reshape(-1))), (heading, result.values.reshape(-1))]
    )
    *_, x, y = columns
    if isinstance(job.function, Activation) and job.function.is_constant:
        return Report({y: columns[y]})
    return Report(
        columns, in_full=[x], inexact={} if inexact is None else {y: inexact.reshape(-1)}, omitted=omitted
    )


def products_view(job: Job, products: Numbers, elides: bool) -> Report:
    return numbers_view(products, f"{derivative_name(job.function, job.order)} × t", elides)


def numbers_view(numbers: Numbers, title: str, elides: bool) -> Report:
    return matrix_view(numbers, excerpt(numbers, elides), title, elides)


def matrix_view(
    given: Numbers, shown: Excerpt, title: str, elides: bool, inexact: Array | None = None
) -> Report:
    rows, width = shown.rows, int(shown.rows.lengths.max(initial=0))
    names: Sequence[str] = given.names if given.names and len(given.names) == width else []
    hidden = width - 2 * _END_COLUMNS if elides and width > _MOST_COLUMNS else 0
    positions = [*range(min(_END_COLUMNS, width)), *range(_END_COLUMNS + hidden, width)]
    index = np.arange(rows.height) + shown.omitted * (np.arange(rows.height) >= END_ROWS)
    labels: NamedColumns = list(zip(given.label_names, rows.labels, strict=False))
    labels = labels or [("row", index)]
    columns = _by_name(labels + [(names[i] if names else str(i), _column(rows, i)) for i in positions])
    headings = dict(zip(list(columns)[len(labels) :], positions, strict=True))
    marks = (
        {}
        if inexact is None
        else {name: _column(rows._replace(values=inexact), i) for name, i in headings.items()}
    )
    if not hidden:
        return Report(columns, title, inexact=marks, omitted=shown.omitted)
    named = list(columns.items())
    named.insert(-_END_COLUMNS, ("…", ["…"] * rows.height))
    note = f"{hidden:,} columns are not shown. --format plain prints them all."
    return Report(_by_name(named), title, [note], inexact=marks, omitted=shown.omitted)


def _by_name(named: NamedColumns) -> dict[str, Column]:
    return dict(zip(make_distinct(name for name, _ in named), (column for _, column in named), strict=True))


def _column(rows: Rows, position: int) -> Column:
    if rows.widths is None:
        return rows.values[:, position]
    cells: Array = rows.values.take(rows.starts + position, mode="clip")
    return [cell if position < width else None for cell, width in zip(cells, rows.widths, strict=True)]
