"""The likeliest entries, entropy and Jacobian of each row of logits."""

from collections.abc import Iterator

import numpy as np

from actcli import limits
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.precision import WIDE, Arithmetic, Precision
from actcli.core.arithmetic.wide import Array
from actcli.core.distribution import Distribution
from actcli.models.measuring import Figures, distribution_of, measure_batch
from actcli.models.softmax_task import SoftmaxTask


def likeliest(x: Array, count: int) -> Array:
    """The positions of each row's greatest entries, greatest first; of equal ones, the earliest."""
    if x.shape[1] <= max(1024, 2 * count) or np.isnan(x.max()):
        return np.argsort(-x, axis=1, kind="stable")[:, :count]
    # Cut each row into groups. At least `count` entries reach the count-th greatest of the groups' maxima.
    groups = max(512, 2 * count)
    maxima = x[:, : x.shape[1] // groups * groups].reshape(len(x), -1, groups).max(axis=1)
    cuts = np.partition(maxima, -count, axis=1)[:, -count]
    candidates = (np.flatnonzero(row >= cut) for row, cut in zip(x, cuts, strict=True))
    return np.array(
        [ids[np.argsort(-row[ids], kind="stable")[:count]] for row, ids in zip(x, candidates, strict=True)]
    )


def ranked_ids(x: Array, kept: Array, count: int) -> Array:
    """The likeliest entries of x. `kept` is x after any filters; of equal entries, those kept come first."""
    if kept is not x and splits_a_tie(x, kept):
        return np.lexsort((-x, -kept), axis=1)[:, :count]
    return likeliest(x, count)


def splits_a_tie(x: Array, kept: Array) -> bool:
    least_kept = np.where(kept > -np.inf, kept, np.inf).min(axis=1, keepdims=True)
    return bool(((x == least_kept) & (kept == -np.inf)).any())


def rankings(task: SoftmaxTask, count: int) -> Iterator[Figures]:
    batch, sampler = task.batch, task.sampler

    def measure(x: Array, positions: Array) -> Figures:
        kept = sampler.filter(x)
        ids = ranked_ids(x, kept, count)
        distribution = distribution_of(batch, kept, sampler.temperature)
        prob = distribution.probabilities_at(ids)
        return {
            "row": np.broadcast_to(positions[:, None], ids.shape),
            "rank": np.broadcast_to(np.arange(1, ids.shape[1] + 1), ids.shape),
            "id": ids,
            "logit": np.take_along_axis(x, ids, axis=1),
            "prob": prob,
            "logprob": distribution.log_probabilities_at(ids),
            "cumulative": np.minimum(np.cumsum(prob, axis=1), 1),
        }

    return measure_batch(batch, measure, task.undefined)


def statistics(task: SoftmaxTask) -> Iterator[Figures]:
    batch, sampler = task.batch, task.sampler

    def measure(x: Array, positions: Array) -> Figures:
        kept = sampler.filter(x)
        distribution = distribution_of(batch, kept, sampler.temperature)
        top, entropy = distribution.top, distribution.entropy()  # whose pass also finds the total
        return {
            "row": positions,
            "argmax": top,
            "max_prob": distribution.probabilities_at(top[:, None])[:, 0],
            "entropy": entropy,
            "logsumexp": distribution.logsumexp(),
            "kept": (kept > -np.inf).sum(axis=1) if not kept.min() > -np.inf else np.full(len(x), x.shape[1]),
        }

    return measure_batch(batch, measure, task.undefined, filler=-np.inf)


@np.errstate(all="ignore")
def entropy(row: Array, temperature: float) -> float:
    return float(Distribution(row, WIDE, temperature).entropy()[0])


@np.errstate(all="ignore")
def jacobian_block(x: Array, temperature: float, ids: Array, log: bool, number_format: NumberFormat) -> Array:
    return Distribution(x, Precision(number_format, Arithmetic.WIDE), temperature).jacobian(ids, log=log)


def likeliest_jacobian(task: SoftmaxTask, count: int) -> tuple[Array, Array]:
    """The Jacobian among the likeliest entries of one vector, and their positions."""
    x, sampler = task.only_vector("--deriv with --show")[0][None], task.sampler
    limits.JACOBIAN.check(min(count, x.size))
    ids = likeliest(x, count)
    block = jacobian_block(sampler.filter(x), sampler.temperature, ids, task.log, task.number_format)
    return block[0], ids[0]
