"""The table view of a filter: inputs beside results."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from actcli.report import END_ROWS, MOST_VIEW_ROWS, Column, Report, distinct
from actcli.rows import RAGGED, Array, Numbers, Rows, as_floats

_MOST_COLUMNS = 24  # of a matrix on a terminal
_END_COLUMNS = 2


class Excerpt(NamedTuple):
    rows: Rows
    omitted: int = 0  # rows left out after the first END_ROWS


def excerpt(numbers: Numbers) -> Excerpt:
    """All the rows if a view can hold them, else only both ends, in bounded memory."""
    kept: list[Rows] = []
    height = values = 0
    for rows in numbers.blocks:
        kept.append(rows)
        height, values = height + rows.height, values + rows.values.size
        if height > MOST_VIEW_ROWS or (height > 2 * END_ROWS and values > MOST_VIEW_ROWS * _MOST_COLUMNS):
            every = Rows.joined(kept)
            kept = [every.cut(0, END_ROWS), every.cut(every.height - END_ROWS, every.height)]
    rows = Rows.joined(kept)
    return Excerpt(rows, height - rows.height)


def values_view(
    given: Numbers, shown: Excerpt, compute: Callable[[Rows], Rows], heading: str, whole: bool
) -> Report:
    """One vector runs down the page beside its inputs; anything else is a matrix of results."""
    rows, result = shown.rows, compute(shown.rows)
    if result.values.shape == rows.values.shape and rows.width != RAGGED and 1 in rows.values.shape:
        names = [("label", given.names)] if given.names and rows.width > 1 else []
        labels = names if rows.width > 1 else list(zip(given.label_names, rows.labels, strict=True))
        named: list[tuple[str, Column]] = [
            *labels,
            ("x", as_floats(rows.values.reshape(-1))),
            (heading, result.values.reshape(-1)),
        ]
        headings = distinct(name for name, _ in named)
        columns = dict(zip(headings, (column for _, column in named), strict=True))
        return Report(columns, in_full=headings[-2:-1], omitted=shown.omitted)
    return matrix_view(given, Excerpt(result, shown.omitted), heading, whole)


def matrix_view(given: Numbers, shown: Excerpt, title: str, whole: bool) -> Report:
    rows = shown.rows
    width = int(rows.lengths.max(initial=0))
    names: Sequence[str] = given.names if given.names and len(given.names) == width else []
    positions = [*range(_END_COLUMNS), *range(width - _END_COLUMNS, width)]
    positions = list(range(width)) if whole or width <= _MOST_COLUMNS else positions
    index = np.arange(rows.height) + shown.omitted * (np.arange(rows.height) >= END_ROWS)
    named: list[tuple[str, Column]] = list(zip(given.label_names, rows.labels, strict=False)) or [
        ("row", index)
    ]
    named += [(names[i] if names else str(i), _column(rows, i)) for i in positions]
    summary = []
    if len(positions) < width:
        named.insert(len(named) - _END_COLUMNS, ("…", ["…"] * rows.height))
        summary = [f"{width - len(positions):,} columns are not shown. --format plain prints them all."]
    columns = dict(zip(distinct(name for name, _ in named), (column for _, column in named), strict=True))
    return Report(columns, title, summary, omitted=shown.omitted)


def _column(rows: Rows, position: int) -> Column:
    if rows.widths is None:
        return rows.values[:, position]
    cells: Array = rows.values.take(np.cumsum(rows.widths) - rows.widths + position, mode="clip")
    return [cell if position < width else None for cell, width in zip(cells, rows.widths, strict=True)]
