"""The Kullback-Leibler divergence between two softmax distributions."""

import math

import numpy as np

from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import leading_part, row_dot, where
from actcli.core.distribution import Distribution
from actcli.rows import Array

_SERIES_BELOW = 0.25  # the |d| up to which e^d − 1 − d comes from its Taylor series
_SERIES_ERROR = 1e-13  # the series stops at a term this small, relative to d²


def kl_divergence(a: Distribution, b: Distribution) -> Array:
    """KL(a‖b) for each row, in nats, to 12 digits. It is E[ln a − ln b], in which terms may cancel."""
    (weights,), (own,), (other,) = a.weights, a.exponents, b.exponents
    gaps = own - other
    mean_gap = row_dot(weights, gaps) / a.total
    if not np.isfinite(leading_part(mean_gap)).all():
        is_missed = np.asarray(missed_entries(a, b).any(axis=1, keepdims=True))
        gaps = where(_underflows(a) | is_missed, 0.0, gaps)
        mean_gap = where(is_missed, np.inf, row_dot(weights, gaps) / a.total)
    kl: Array = a.precision.round(mean_gap - a.log_total + b.log_total)[:, 0].copy()
    terms = sum(abs(leading_part(term)[:, 0]) for term in (mean_gap, a.log_total, b.log_total))
    # A KL far under its terms has lost digits, and is summed again from positive ones. In plain
    # arithmetic ln(total) may also be off by an ULP of 1, however small it is.
    cancels_below = terms * 1e-6 if a.precision.arithmetic is Arithmetic.WIDE else (terms + 1) * 3e-4
    small = np.flatnonzero(kl < cancels_below)
    if small.size:
        rows = small if small.size < len(kl) else slice(None)
        shifts = leading_part(mean_gap[rows] - gaps[rows])
        scaled = leading_part(b.weights[0][rows]), np.exp(leading_part(mean_gap[rows]))
        kl[rows] = np.log1p(
            _excess(leading_part(weights[rows]), shifts, *scaled) / leading_part(a.total[rows])[:, 0]
        )
    return kl


def missed_entries(a: Distribution, b: Distribution) -> Array:
    """Those that b rules out and a does not, each of which makes the KL infinite."""
    missed: Array = (leading_part(b.exponents[0]) == -np.inf) & ~_underflows(a)
    return missed


def _underflows(a: Distribution) -> Array:
    """The entries whose probability is 0 in float64. They add nothing, so all ways to mask one agree."""
    is_zero: Array = leading_part(a.weights[0]) / leading_part(a.total) == 0
    return is_zero


def _excess(weights: Array, d: Array, others: Array, scale: Array) -> Array:
    """Σ weight·(e^d − 1 − d), in which no term is negative.

    With d = ln b − ln a + KL for each entry, this sum over the total weight is e^KL − 1.
    `others`·`scale` gives weight·e^d, even where the weight has underflowed to 0.
    """
    total, largest = np.zeros(len(d)), max(d.max(), -d.min())
    if largest > _SERIES_BELOW or not weights.min() > 0:
        is_far = (abs(d) > _SERIES_BELOW) | (weights == 0)
        total = ((others * scale - weights * (1 + d)) * is_far).sum(axis=1)
        d, largest = d * ~is_far, _SERIES_BELOW
    term, power = weights * d, 2
    while largest ** (power - 2) / math.factorial(power) > _SERIES_ERROR:
        if power > 2:
            term *= d
        total += np.vecdot(term, d) / math.factorial(power)
        power += 1
    return total
