"""Scoring rows of logits against their targets."""

import math
from collections.abc import Iterator

import numpy as np

from actcli.errors import InputError, format_count
from actcli.models.batches import Batch, Figures
from actcli.models.sampling import Sampler
from actcli.rows import IGNORED_TARGET, Array, delay_by_one


def align_targets(
    targets: Array, logits_shape: tuple[int, ...] | None, shift: bool, lengths: Array | None = None
) -> Array:
    """A target for each row of logits. With `shift`, each sequence's row i gets its target i + 1.

    `lengths` divides flat targets into sequences that differ in length.
    """
    if (odd := targets[~(abs(targets) < 2**53) | (targets != np.floor(targets))]).size:
        raise InputError(f"a target is an entry's position, so it cannot be {odd[0]:g}.")
    targets = np.atleast_1d(targets).astype(np.int64)
    if logits_shape is not None:
        targets = _reshape_like(logits_shape, targets)
    if shift:
        targets = np.roll(targets, -1, axis=-1)
        targets[..., -1:] = IGNORED_TARGET
        if lengths is not None:
            targets.flat[np.cumsum(lengths) - 1] = IGNORED_TARGET
    return targets.reshape(-1)


def _reshape_like(logits_shape: tuple[int, ...], targets: Array) -> Array:
    """Flat targets take the shape of the logits' rows, and flat logits that of the targets."""
    rows_shape = logits_shape[:-1] or (1,)
    own_axes = [length for length in targets.shape if length != 1]
    row_axes = [length for length in rows_shape if length != 1]
    both_shaped = len(own_axes) > 1 and len(row_axes) > 1
    if targets.size != math.prod(rows_shape) or (both_shaped and own_axes != row_axes):
        raise InputError(
            f"--target gives {format_count(targets.size, 'target')} of shape {targets.shape}, "
            f"but logits of shape {logits_shape} need {rows_shape}."
        )
    return targets.reshape(rows_shape) if len(row_axes) >= len(own_axes) else targets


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
