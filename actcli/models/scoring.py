"""Scoring rows of logits against their targets."""

from collections.abc import Iterator

import numpy as np

from actcli.models.losses import summarise_losses
from actcli.models.measuring import Figures, distribution_of, join_figures, measure_batch
from actcli.models.sequences import Groups
from actcli.models.softmax_task import SoftmaxTask
from actcli.rows import Array


def ranks(x: Array, targets: Array) -> Array:
    """Each target's place among the entries. Of equal entries the earliest comes first, as in argmax."""
    own = np.take_along_axis(x, targets[:, None], axis=1)
    if x.shape[1] > 1000:  # counting a row at a time is many times quicker than summing booleans
        rows = zip(x, targets.tolist(), strict=True)
        return np.array(
            [
                1 + np.count_nonzero(row[:at] >= row[at]) + np.count_nonzero(row[at:] > row[at])
                for row, at in rows
            ],
            np.intp,
        )
    ahead = (x > own) | ((x == own) & (np.arange(x.shape[1]) < targets[:, None]))
    places: Array = 1 + ahead.sum(axis=1)
    return places


def scores(task: SoftmaxTask) -> Iterator[Figures]:
    batch, sampler = task.batch, task.sampler

    def measure(x: Array, positions: Array) -> Figures:
        targets = batch.targets_at(positions)
        distribution = distribution_of(batch, sampler.filter(x), sampler.temperature)
        return {
            "row": positions,
            "target": targets,
            "rank": ranks(x, targets),
            "prob": distribution.probabilities_at(targets[:, None])[:, 0],
            "loss": 0.0 - distribution.log_probabilities_at(targets[:, None])[:, 0],
        }

    return measure_batch(batch, measure, task.undefined)


def summarise_scores(task: SoftmaxTask, per_sequence: bool = False) -> tuple[Groups, Figures]:
    """The mean loss, perplexity and accuracy of each group that has a row."""
    rows = join_figures(
        [
            {"loss": figures["loss"], "right": (figures["rank"] == 1) & ~np.isnan(figures["loss"])}
            for figures in scores(task)
        ]
    )
    groups = task.batch.groups(per_sequence)
    return groups, summarise_losses(rows["loss"], groups) | {"accuracy": groups.means(rows["right"])}
