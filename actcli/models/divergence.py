"""How far one model's distributions are from another's."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.precision import PLAIN, WIDE
from actcli.core.arithmetic.wide import leading_part, row_dot, where
from actcli.core.distribution import Distribution
from actcli.models.batches import Batch, Figures, measure_block
from actcli.models.scoring import require_all_used, targets_at
from actcli.rows import IGNORED_TARGET, Array, Rows

_SERIES_BELOW = 0.25


def kl_divergence(a: Distribution, b: Distribution, is_wide: bool) -> Array:
    """KL(a‖b) for each row, in nats, to 12 digits. It is E[ln a − ln b], in which terms may cancel."""
    (weights,), (own,), (other,) = a.weights, a.exponents, b.exponents
    gaps = own - other
    mean_gap = row_dot(weights, gaps) / a.total
    if not np.isfinite(leading_part(mean_gap)).all():
        is_masked = leading_part(own) == -np.inf
        is_missed = ((leading_part(other) == -np.inf) & ~is_masked).any(axis=1, keepdims=True)
        gaps = where(is_masked | is_missed, 0.0, gaps)
        mean_gap = where(is_missed, np.inf, row_dot(weights, gaps) / a.total)
    kl: Array = (WIDE if is_wide else PLAIN).round(mean_gap - a.log_total + b.log_total)[:, 0].copy()
    terms = sum(abs(leading_part(term)[:, 0]) for term in (mean_gap, a.log_total, b.log_total))
    small = np.flatnonzero(kl < terms * (1e-6 if is_wide else 3e-4))
    if small.size:
        rows = small if small.size < len(kl) else slice(None)
        shifts = leading_part(mean_gap[rows] - gaps[rows])
        scaled = leading_part(b.weights[0][rows]), np.exp(leading_part(mean_gap[rows]))
        kl[rows] = np.log1p(
            _excess(leading_part(weights[rows]), shifts, *scaled) / leading_part(a.total[rows])[:, 0]
        )
    return kl


def _excess(weights: Array, d: Array, others: Array, scale: Array) -> Array:
    """Σ weight·(e^d − 1 − d), in which no term is negative.

    weight·e^d is other·scale, even where weight is 0.
    """
    total, largest = np.zeros(len(d)), max(d.max(), -d.min())
    if largest > _SERIES_BELOW or not weights.min() > 0:
        is_far = (abs(d) > _SERIES_BELOW) | (weights == 0)
        total = ((others * scale - weights * (1 + d)) * is_far).sum(axis=1)
        d, largest = d * ~is_far, _SERIES_BELOW
    term, power = weights * d, 2
    while largest ** (power - 2) / math.factorial(power) > 1e-13:
        if power > 2:
            term *= d
        total += np.vecdot(term, d) / math.factorial(power)
        power += 1
    return total


def differences(
    batch: Batch, pairs: Iterator[tuple[int, Rows, Rows]], targets: Array | None
) -> Iterator[Figures]:
    def measure(x: Array, y: Array, rows: Array) -> Figures:
        is_wide = not (batch.is_narrow(x) and batch.is_narrow(y))
        a, b = (Distribution(each, WIDE if is_wide else PLAIN, in_parts=False) for each in (x, y))
        kl, top_a, top_b = kl_divergence(a, b, is_wide), a.top, b.top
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

    height = 0
    for figures in batch.mapper(lambda pair: measure_block(pair[0], pair[1:], measure), pairs):
        height += len(figures["row"])
        yield figures
    if targets is not None:
        require_all_used(targets, height)


class KlSummary(NamedTuple):
    rows: int
    mean_kl: float
    kl_error: float | None  # the standard error of that mean
    median_kl: float
    p99_kl: float
    max_kl: float
    same_top: float


@np.errstate(all="ignore")
def summarise(kl: Array, same_top: Array) -> KlSummary:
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
