"""How one model's logits differ from another's, row by row and in summary."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import PLAIN, WIDE
from actcli.core.distribution import Distribution
from actcli.models.batches import Figures, join_figures, measure_block
from actcli.models.divergence import kl_divergence
from actcli.models.logits import Logits
from actcli.models.scoring import MeanLoss, require_all_used, targets_at
from actcli.read.pairing import rows_in_step
from actcli.rows import IGNORED_TARGET, Array


class KlSummary(NamedTuple):
    rows: int
    mean_kl: float
    kl_error: float | None  # the standard error of that mean
    median_kl: float
    p99_kl: float
    max_kl: float
    same_top: float


class Diff:
    """It keeps a few figures for each row, which the median needs, and none of the logits."""

    def __init__(self, rows: Figures, names: Sequence[str] | None, most_kl: float | None) -> None:
        self.rows, self.names, self.most_kl = rows, names, most_kl

    @cached_property
    def summary(self) -> KlSummary:
        return _summarise(self.rows["kl"], self.rows["same_top"])

    @property
    def passes(self) -> bool:
        return self.summary.mean_kl <= (math.inf if self.most_kl is None else self.most_kl)

    @property
    def has_targets(self) -> bool:
        return "is_scored" in self.rows

    def perplexity(self, side: str) -> float:
        """That of model "a" or "b", over the rows that have a target."""
        loss = MeanLoss()
        loss.add(self.rows[f"loss_{side}"][self.rows["is_scored"]])
        return loss.perplexity

    def worst(self, count: int) -> Array:
        """The positions of the rows with the greatest KL. NaN is worse than any number."""
        return np.argsort(-np.nan_to_num(self.rows["kl"], nan=np.inf), kind="stable")[:count]


def compare_models(
    first: Logits, second: Logits, targets: Array | None = None, most_kl: float | None = None
) -> Diff:
    """The first model is the reference, A in KL(A‖B)."""
    batch = first.batch()

    def measure(x: Array, y: Array, rows: Array) -> Figures:
        precision = PLAIN if batch.is_narrow(x) and batch.is_narrow(y) else WIDE
        a, b = (Distribution(each, precision, in_parts=False) for each in (x, y))
        kl, top_a, top_b = kl_divergence(a, b), a.top, b.top
        figures = {
            "row": rows + batch.first_row,
            "kl": kl,
            "same_top": (top_a == top_b) & ~np.isnan(kl),
            "top_a": top_a,
            "top_b": top_b,
        }
        if targets is None:
            return figures
        chosen = targets_at(targets, rows, x.shape[1], batch.first_row)
        at = np.where(chosen == IGNORED_TARGET, 0, chosen)[:, None]
        loss_a, loss_b = (0.0 - each.log_probabilities_at(at)[:, 0] for each in (a, b))
        return figures | {"loss_a": loss_a, "loss_b": loss_b, "is_scored": chosen != IGNORED_TARGET}

    pairs = rows_in_step(
        first.vectors.numbers, second.vectors.numbers, (first.whole_shape, second.whole_shape)
    )
    figures = join_figures(list(batch.mapper(lambda pair: measure_block(pair[0], pair[1:], measure), pairs)))
    if targets is not None:
        require_all_used(targets, len(figures["row"]))
    return Diff(figures, first.names or second.names, most_kl)


@np.errstate(all="ignore")
def _summarise(kl: Array, same_top: Array) -> KlSummary:
    """Every figure is NaN if any row has no softmax."""
    rising = np.sort(kl) + (np.nan if np.isnan(kl).any() else 0.0)

    def quantile(share: float) -> float:
        place = share * (len(kl) - 1)
        low, high = rising[math.floor(place)], rising[math.ceil(place)]
        return float(low if low == high else low + (high - low) * (place % 1))

    error = float(kl.std(ddof=1)) / math.sqrt(len(kl)) if len(kl) > 1 else None
    return KlSummary(
        len(kl), float(kl.mean()), error, quantile(0.5), quantile(0.99), quantile(1), float(same_top.mean())
    )
