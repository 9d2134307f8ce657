"""What summaries of a batch share: the rows that they took, and a line for each sequence."""

from collections.abc import Mapping

import numpy as np

from actcli.errors import format_count
from actcli.models.batch import Batch
from actcli.models.sequences import Groups
from actcli.phrases import number
from actcli.report import Column
from actcli.rows import RAGGED, Array


def extent_phrase(batch: Batch, noun: str = "class", plural: str = "classes") -> str:
    """Such as "31 of 40 rows, 50,257 classes". The batch must have been read."""
    taken, (width, *others) = batch.extent.rows, batch.extent.widths
    whole = batch.whole_rows or taken
    share = f"{taken:,} of " if taken < whole else ""
    if batch.is_binary:
        return share + format_count(whole, "binary decision")
    rows = share + format_count(whole, "row")
    if others or width == RAGGED:
        return f"{rows} of different lengths"
    return f"{rows}, {width:,} {noun if width == 1 else plural}"


def group_columns(groups: Groups, counted: str, figures: Mapping[str, Array]) -> dict[str, Column]:
    """A line for each group, with its count under the heading `counted`. An empty group has no figures."""
    columns: dict[str, Column] = {} if groups.sequences is None else {"sequence": groups.sequences}
    columns[counted] = groups.counts
    is_filled = groups.counts > 0
    for name, values in figures.items():
        cells = np.full(len(is_filled), None)
        cells[is_filled] = values
        columns[name] = values if is_filled.all() else cells.tolist()
    return columns


def loss_sentence(figures: Mapping[str, Array], count: int, noun: str) -> str:
    return (
        f"Mean loss {number(figures['mean_loss'][0], 7)} nats over {format_count(count, noun)}; "
        f"perplexity {number(figures['perplexity'][0], 6)}."
    )
