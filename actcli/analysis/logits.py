"""Figures about rows of logits, always from log-probabilities in float64."""

import math
from collections.abc import Callable

import numpy as np

from actcli.core.distribution import Distribution
from actcli.core.formats import NumberFormat
from actcli.core.precision import EXACT, Precision
from actcli.core.wide import Array
from actcli.errors import InputError, counted

IGNORED_TARGET = -100  # as in PyTorch

Figures = dict[str, Array]  # each has a row for each row of logits
Measure = Callable[[Array, Array], Figures]  # takes rows of logits and their positions in the input


def likeliest(x: Array, count: int) -> Array:
    """The positions of each row's greatest entries, greatest first; of equal ones, the earliest."""
    if x.shape[1] <= max(1024, 2 * count) or np.isnan(x).any():
        return np.argsort(-x, axis=1, kind="stable")[:, :count]
    cuts = np.partition(x, -count, axis=1)[:, -count]
    candidates = (np.flatnonzero(row >= cut) for row, cut in zip(x, cuts, strict=True))
    return np.array(
        [ids[np.argsort(-row[ids], kind="stable")[:count]] for row, ids in zip(x, candidates, strict=True)]
    )


def ranked_ids(x: Array, kept: Array, count: int) -> Array:
    """The likeliest entries of x. `kept` is x after any filters; of equal entries, those kept come first."""
    if kept is not x and _splits_a_tie(x, kept):
        return np.lexsort((-x, -kept), axis=1)[:, :count]
    return likeliest(x, count)


@np.errstate(all="ignore")
def ranking(x: Array, kept: Array, temperature: float, count: int) -> Figures:
    ids = ranked_ids(x, kept, count)
    distribution = Distribution(kept, EXACT, temperature)
    prob = distribution.probabilities_at(ids)
    return {
        "rank": np.broadcast_to(np.arange(1, ids.shape[1] + 1), ids.shape),
        "id": ids,
        "logit": np.take_along_axis(x, ids, axis=1),
        "prob": prob,
        "logprob": distribution.log_probabilities_at(ids),
        "cumulative": np.minimum(np.cumsum(prob, axis=1), 1),
    }


def _splits_a_tie(x: Array, kept: Array) -> bool:
    least_kept = np.where(kept > -np.inf, kept, np.inf).min(axis=1, keepdims=True)
    return bool(((x == least_kept) & (kept == -np.inf)).any())


@np.errstate(all="ignore")
def entropy(row: Array, temperature: float) -> float:
    return float(Distribution(row, EXACT, temperature).entropy()[0])


@np.errstate(all="ignore")
def statistics(x: Array, temperature: float) -> Figures:
    distribution = Distribution(x, EXACT, temperature)
    top = x.argmax(axis=1)
    return {
        "argmax": top,
        "max_prob": distribution.probabilities_at(top[:, None])[:, 0],
        "entropy": distribution.entropy(),
        "logsumexp": distribution.logsumexp(),
        "kept": (x > -np.inf).sum(axis=1),
    }


@np.errstate(all="ignore")
def scores(x: Array, kept: Array, temperature: float, targets: Array) -> Figures:
    distribution, at = Distribution(kept, EXACT, temperature), targets[:, None]
    return {
        "target": targets,
        "rank": 1 + (x > np.take_along_axis(x, at, axis=1)).sum(axis=1),
        "prob": distribution.probabilities_at(at)[:, 0],
        "loss": -distribution.log_probabilities_at(at)[:, 0],
    }


@np.errstate(all="ignore")
def jacobian_block(x: Array, temperature: float, ids: Array, log: bool, number_format: NumberFormat) -> Array:
    return Distribution(x, Precision(number_format, wide=True), temperature).jacobian(ids, log=log)


def aligned_targets(
    targets: Array, logits_shape: tuple[int, ...] | None, shift: bool, lengths: Array | None = None
) -> Array:
    """A target for each row of logits. With `shift`, each sequence's row i gets its target i + 1.

    `lengths` divides flat targets into sequences that differ in length.
    """
    if (odd := targets[~(abs(targets) < 2**53) | (targets != np.floor(targets))]).size:
        raise InputError(f"a target is an entry's position, so it cannot be {odd[0]:g}.")
    targets = np.atleast_1d(targets).astype(np.int64)
    if logits_shape is not None:
        leading = logits_shape[:-1] or (1,)
        long_axes = [[length for length in shape if length != 1] for shape in (targets.shape, leading)]
        if targets.size != math.prod(leading) or (
            len(long_axes[0]) > 1 < len(long_axes[1]) and long_axes[0] != long_axes[1]
        ):
            raise InputError(
                f"--target gives {counted(targets.size, 'target')} of shape {targets.shape}, "
                f"but logits of shape {logits_shape} need {leading}."
            )
        targets = targets.reshape(leading) if len(long_axes[1]) >= len(long_axes[0]) else targets
    if shift:
        targets = np.roll(targets, -1, axis=-1)
        targets[..., -1:] = IGNORED_TARGET
        if lengths is not None:
            targets.flat[np.cumsum(lengths) - 1] = IGNORED_TARGET
    return targets.reshape(-1)
