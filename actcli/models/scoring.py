"""Scoring rows of logits against their targets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actcli.errors import InputError, format_count
from actcli.models.batches import Batch, Figures
from actcli.models.sampling import Sampler
from actcli.rows import IGNORED_TARGET, Array, delay_by_one


def targets_at(targets: Array, rows: Array, width: int, first_row: int = 0) -> Array:
    """The targets of some rows, each of which must be an entry's position or the mark that skips a row."""
    if rows.max() >= len(targets):
        raise InputError(
            f"--target gives {format_count(len(targets), 'target')}, and the input has more rows."
        )
    chosen: Array = targets[rows]
    outside = np.flatnonzero(((chosen < 0) | (chosen >= width)) & (chosen != IGNORED_TARGET))
    if outside.size:
        raise InputError(
            f"the target for row {rows[outside[0]] + first_row}, {chosen[outside[0]]}, is out of range: "
            f"entries run from 0 to {width - 1}, and {IGNORED_TARGET} skips a row."
        )
    return chosen


def require_count(targets: Array, height: int) -> None:
    if height != len(targets):
        raise InputError(
            f"--target gives {format_count(len(targets), 'target')} for {format_count(height, 'row')}."
        )


def require_all_used(targets: Array, height: int) -> None:
    require_count(targets, height)
    if (targets == IGNORED_TARGET).all():
        raise InputError(
            f"no row has a target: each is {IGNORED_TARGET}, or is last in its sequence under --shift."
        )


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


def scores(batch: Batch, sampler: Sampler, targets: Array) -> Iterator[Figures]:
    """The figures of the rows that have a target. A wrong count of targets is found before the last block."""

    def measure(x: Array, rows: Array) -> Figures:
        chosen = targets_at(targets, rows, x.shape[1], batch.first_row)
        if not (scored := chosen != IGNORED_TARGET).all():
            x, rows, chosen = x[scored], rows[scored], chosen[scored]
        distribution = batch.distribution(sampler.filter(x), sampler.temperature)
        return {
            "row": rows,
            "target": chosen,
            "rank": ranks(x, chosen),
            "prob": distribution.probabilities_at(chosen[:, None])[:, 0],
            "loss": 0.0 - distribution.log_probabilities_at(chosen[:, None])[:, 0],
        }

    def check_count() -> Iterator[Figures]:
        height = 0
        for figures, rows_seen in batch.measure_blocks(measure):
            height = rows_seen
            yield figures
        require_all_used(targets, height)

    return delay_by_one(check_count())


class MeanLoss:
    """The running mean of losses, which may each be as large as a float."""

    _SCALE = 2.0**64

    def __init__(self) -> None:
        self.count = 0
        self._sums: list[float] = []

    def add(self, losses: Array) -> None:
        self.count += len(losses)
        self._sums.append(math.fsum((losses.astype(np.float64) / self._SCALE).tolist()))

    @property
    def mean(self) -> float:
        return math.fsum(self._sums) / self.count * self._SCALE

    @property
    def perplexity(self) -> float:
        with np.errstate(over="ignore"):
            return float(np.exp(self.mean))


class LossSummary(NamedTuple):
    targets: int
    mean_loss: float
    perplexity: float
    accuracy: float


def summarise_scores(measured: Iterator[Figures]) -> LossSummary:
    loss, right = MeanLoss(), 0
    for figures in measured:
        loss.add(figures["loss"])
        right += int(np.count_nonzero((figures["rank"] == 1) & ~np.isnan(figures["loss"])))
    return LossSummary(loss.count, loss.mean, loss.perplexity, right / loss.count)
