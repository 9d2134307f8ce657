"""The Kullback-Leibler divergence between two softmax distributions."""

import math

import numpy as np

from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.series import Series
from actcli.core.arithmetic.wide import Real, leading_part, where
from actcli.core.distribution import Distribution, Entry
from actcli.rows import Array

_EXCESS = Series(lambda n: (1, math.factorial(n + 2)), radius=0.25)  # (e^d − 1 − d)/d²
_EXCESS_BITS = 49
_MOST_CANCELLED = 30  # of the mean excess, as a multiple of the KL


def kl_divergence(a: Distribution, b: Distribution) -> Array:
    """KL(a‖b) for each row, in nats, to 12 digits.

    Let d be b's exponent less a's, and X the mean under a of the excess e^d − 1 − d. The ratio of the two
    totals is 1 + X + E[d], and with L its logarithm, the KL is X − excess(L). Where that cancels, as it
    seldom does, a row takes further passes.
    """
    gaps, excess = (leading_part(each)[:, 0] for each in a.sums(_gap_and_excess, b))
    total = leading_part(a.total)[:, 0]
    mean_excess, growth = excess / total, (excess - gaps) / total
    kl: Array = mean_excess - _weighted_excess(1.0, np.log1p(growth), 1 + growth)
    rest = np.flatnonzero(~((kl * _MOST_CANCELLED >= mean_excess) & (growth > -0.9) & (kl < np.inf)))
    if rest.size:
        kl[rest] = _from_mean_gap(a.of_rows(rest), b.of_rows(rest))
    return kl


def _from_mean_gap(a: Distribution, b: Distribution) -> Array:
    """E[ln a − ln b], in which terms may cancel."""
    (gaps,) = a.sums(_weighted_gap, b, columns=[a.total])
    mean_gap, own, other = gaps / a.total, a.log_total, b.log_total
    kl: Array = a.precision.round(mean_gap - own + other)[:, 0].copy()
    terms = sum(abs(leading_part(term)[:, 0]) for term in (mean_gap, own, other))
    # A KL far under its terms has lost digits, and is summed again from positive ones. In plain
    # arithmetic ln(total) may also be off by an ULP of 1, however small it is.
    cancels_below = terms * 1e-6 if a.precision.arithmetic is Arithmetic.WIDE else (terms + 1) * 3e-4
    small = np.flatnonzero(kl < cancels_below)
    if small.size:
        a, b, mean_gap = a.of_rows(small), b.of_rows(small), mean_gap[small]
        (excess,) = a.sums(_centred_excess, b, columns=[mean_gap, np.exp(leading_part(mean_gap))])
        kl[small] = np.log1p(leading_part(excess) / leading_part(a.total))[:, 0]
    return kl


def missed_entries(a: Distribution, b: Distribution) -> Array:
    """Those that b rules out and a does not, each of which makes the KL infinite."""
    is_possible = _is_possible(np.exp(a.exponents_at()), a.total)
    missed: Array = (leading_part(b.exponents_at()) == -np.inf) & is_possible
    return missed


def _is_possible(weight: Real, total: Real) -> Real:
    """An entry whose probability is 0 in float64 adds nothing, so that all ways to mask one agree."""
    return leading_part(weight) / leading_part(total) != 0


def _weighted_gap(a: Entry, b: Entry, total: Real) -> list[Real]:
    return [where(_is_possible(a.weight, total), a.weight * (a.exponent - b.exponent), 0.0)]


def _weighted_excess(weight: Real, d: Array, grown: Array) -> Array:
    """weight·(e^d − 1 − d), which is never negative. `grown` is weight·e^d, even for a weight of 0."""
    near = weight * d * d * _EXCESS.at((d, None), _EXCESS_BITS)[0]
    far = grown - where(np.isfinite(d), weight * (1 + d), 0.0)
    excess: Array = where(abs(d) <= _EXCESS.radius, near, far)
    return excess


def _gap_and_excess(a: Entry, b: Entry) -> list[Real]:
    weight, d = leading_part(a.weight), leading_part(b.exponent - a.exponent)
    return [where(weight != 0, weight * -d, 0.0), _weighted_excess(weight, d, leading_part(b.weight))]


def _centred_excess(a: Entry, b: Entry, mean_gap: Real, scale: Real) -> list[Real]:
    """With d less its mean, the mean excess is e^KL − 1."""
    d = leading_part(mean_gap + (b.exponent - a.exponent))
    return [_weighted_excess(leading_part(a.weight), d, leading_part(b.weight) * leading_part(scale))]
