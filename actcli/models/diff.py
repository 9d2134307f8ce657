"""How one model's logits differ from another's, row by row and in summary."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import PLAIN, WIDE
from actcli.core.distribution import Distribution
from actcli.models.batch import Batch
from actcli.models.divergence import kl_divergence, missed_entries
from actcli.models.losses import summarise_losses
from actcli.models.measuring import Figures, join_figures, measure_block
from actcli.models.pairs import rows_in_step
from actcli.models.sequences import Groups
from actcli.rows import Array


class Gate(NamedTuple):
    """A limit on one figure of the summary."""

    figure: str
    limit: float
    is_floor: bool = False

    def passes(self, value: float) -> bool:
        return value >= self.limit if self.is_floor else value <= self.limit


class Diff:
    """It keeps a few figures for each row, which the median needs, and none of the logits."""

    def __init__(self, batch: Batch, rows: Figures, gates: tuple[Gate, ...]) -> None:
        self.batch, self.rows, self.gates = batch, rows, gates

    @cached_property
    def whole(self) -> Figures:
        """The figures of all the rows as one group."""
        return self.summarise(self.batch.groups(per_sequence=False))

    @property
    def summary(self) -> dict[str, float]:
        return {name: float(column[0]) for name, column in self.whole.items()}

    @property
    def failed_gates(self) -> list[Gate]:
        return [gate for gate in self.gates if not gate.passes(self.summary[gate.figure])]

    @property
    def passes(self) -> bool:
        return not self.failed_gates and not np.isnan(self.summary["mean_kl"])

    def summarise(self, groups: Groups) -> Figures:
        """The figures of each group that has a row."""
        figures = _summarise_kl(self.rows["kl"], groups) | {"same_top": groups.means(self.rows["same_top"])}
        for side in "ab" if self.batch.targets is not None else "":
            figures[f"perplexity_{side}"] = summarise_losses(self.rows[f"loss_{side}"], groups)["perplexity"]
        return figures

    def worst(self, count: int) -> Array:
        """The positions of the rows with the greatest KL. NaN is worse than any number."""
        badness = -np.nan_to_num(self.rows["kl"], nan=np.inf)
        last = min(count, len(badness)) - 1
        candidates = np.flatnonzero(badness <= np.partition(badness, last)[last])
        return candidates[np.argsort(badness[candidates], kind="stable")[:count]]


def compare_models(first: Batch, second: Batch, gates: tuple[Gate, ...] = ()) -> Diff:
    """The first model is the reference, A in KL(A‖B)."""

    def measure(x: Array, y: Array, positions: Array) -> Figures:
        precision = PLAIN if first.is_narrow(x) and second.is_narrow(y) else WIDE
        a, b = (Distribution(each, precision) for each in (x, y))
        kl, top_a, top_b = kl_divergence(a, b), a.top, b.top
        figures = {
            "row": positions,
            "kl": kl,
            "same_top": (top_a == top_b) & ~np.isnan(kl),
            "top_a": top_a,
            "top_b": top_b,
            "missed": missed_entries(a, b).argmax(axis=1) if (kl == np.inf).any() else np.zeros_like(top_a),
        }
        if first.targets is None:
            return figures
        targets = first.targets_at(positions)[:, None]
        loss_a, loss_b = (0.0 - each.log_probabilities_at(targets)[:, 0] for each in (a, b))
        return figures | {"loss_a": loss_a, "loss_b": loss_b}

    parts = first.mapper(
        lambda pair: measure_block(first, pair[0], pair[1:], measure), rows_in_step(first, second)
    )
    named = first.with_numbers(first.numbers._replace(names=first.names or second.names))
    named = named._replace(decision_names=first.decision_names or second.decision_names)
    return Diff(named, join_figures(list(parts)), gates)


@np.errstate(all="ignore")
def _summarise_kl(kl: Array, groups: Groups) -> Figures:
    """Every figure of a group is NaN if one of its rows has no softmax."""
    starts, counts = groups.filled
    means = groups.means(kl)
    rising = np.sort(kl) if len(counts) == 1 else kl[np.lexsort((kl, np.repeat(starts, counts)))]

    def quantile(share: float) -> Array:
        place = share * (counts - 1)
        low, high = (rising[starts + step(place).astype(np.intp)] for step in (np.floor, np.ceil))
        between = np.where(low == high, low, low + (high - low) * (place % 1))
        return np.where(np.isnan(means), np.nan, between)

    variances = groups.means((kl - np.repeat(means, counts)) ** 2)
    return {
        "mean_kl": means,
        "kl_error": np.sqrt(variances / (counts - 1)),  # the standard error of the mean
        "median_kl": quantile(0.5),
        "p99_kl": quantile(0.99),
        "max_kl": quantile(1),
    }
