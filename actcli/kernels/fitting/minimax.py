"""The best ratio of given degrees, by differential correction (Barrodale, Powell and Roberts, 1972).

Each step solves a linear programme for a change to the coefficients. Errors are worked out to 32 digits, so
a change in float64 is enough. A polynomial needs one step, and another only to reach its last digits.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.pairs import from_ratio
from actcli.core.arithmetic.wide import Array
from actcli.kernels.fitting.forms import Coefficients, Ratio, from_products
from actcli.kernels.fitting.samples import Samples
from actcli.kernels.fitting.simplex import least_greatest

_MOST_BOLD_STEPS, _MOST_STEPS, _MOST_REFINEMENTS = 12, 200, 8
_EXACT = 2.0**-90  # of the function's size
_TRUSTED = 1e-9  # the least share of the error before it that a step can foresee


class Solution(NamedTuple):
    ratio: Ratio
    samples: Samples
    error: float  # on the samples

    @property
    def alternates(self) -> bool:
        """Whether it has one more peak of alternating sign than unknowns, each within 1% of the greatest.

        By de la Vallée Poussin's theorem, no fit is then better by more than that.
        """
        errors = self.samples.errors(self.ratio)
        signs = np.sign(errors[abs(errors) >= 0.99 * self.error])
        return bool(1 + np.count_nonzero(np.diff(signs)) >= sum(map(len, self.ratio)))


class _NewtonBasis:
    """Products (u − u₀)(u − u₁)…, each with its next root where it is largest under a weight (Leja points).

    Unlike powers, they stay far from dependent however uneven the weight is.
    """

    def __init__(self, u: Array, weight: Array, count: int) -> None:
        self.columns, self._roots, self._factors = np.empty((len(u), count)), list[float](), list[Fraction]()
        column, factor = weight, Fraction(1)
        for power in range(count):
            at = abs(column).argmax()
            size = 2.0 ** int(np.frexp(column[at])[1])
            self.columns[:, power], factor = column / size, factor / Fraction(size)
            self._roots.append(u[at])
            self._factors.append(factor)
            column = self.columns[:, power] * (u - u[at])

    def polynomial(self, multiples: Array) -> Coefficients:
        scaled = [Fraction(m) * factor for m, factor in zip(multiples.tolist(), self._factors, strict=True)]
        return from_products(scaled, list(map(Fraction, self._roots)))


@np.errstate(all="ignore")
def best_ratio(samples: Samples, ratio: Ratio, tolerance: float) -> Solution:
    """From any start that has no pole. Samples are added until the error between them is within a share."""
    if len(ratio.bottom) > 1 and not any(ratio.top):
        ratio = _by_bold_steps(samples, ratio)
    errors, refinements_left = samples.errors(ratio), _MOST_REFINEMENTS
    for _ in range(_MOST_STEPS):
        if (error := float(abs(errors).max(initial=0))) <= samples.size * _EXACT:
            break
        better, foreseen = _step(samples, ratio, errors / error, error, is_bold=False)
        new_errors, (dips, has_pole) = samples.errors(better), samples.dips(better)
        share = float(abs(new_errors).max()) / error
        if share < 1 and not has_pole:
            ratio, errors = better, new_errors
        if len(ratio.bottom) == 1:
            goes_on = share < 1 - tolerance and (foreseen < _TRUSTED or share > foreseen * (1 + tolerance))
        else:
            goes_on = share < 1 - tolerance / 10 and not has_pole
        if goes_on:
            continue
        more = np.setdiff1d(samples.around_peaks(errors, tolerance), samples.x)
        if not (more.size or (has_pole and share < 1)) or (refinements_left := refinements_left - 1) < 0:
            break
        samples = samples.with_points(np.r_[more, dips])
        errors = samples.errors(ratio)
    return Solution(ratio, samples, float(abs(errors).max(initial=0)))


def _by_bold_steps(samples: Samples, ratio: Ratio) -> Ratio:
    """The best without a pole among those of Loeb's method, which is quick but may wander."""
    errors = samples.errors(ratio)
    best, least = ratio, (error := float(abs(errors).max(initial=0)))
    for _ in range(_MOST_BOLD_STEPS):
        if not samples.size * _EXACT < error < np.inf:
            break
        ratio, foreseen = _step(samples, ratio, errors / error, error, is_bold=True)
        errors, expected = samples.errors(ratio), foreseen * error
        if (error := float(abs(errors).max())) < least and not samples.dips(ratio)[1]:
            best, least = ratio, error
        if abs(error - expected) < 0.1 * error:  # the bottom has settled
            break
    return best


def _step(samples: Samples, ratio: Ratio, shares: Array, error: float, is_bold: bool) -> tuple[Ratio, float]:
    """A better ratio, and the share of the error that it is foreseen to leave.

    With q for the new bottom over the old, it makes the greatest of (|new error| − old greatest)·q least.
    That is negative only if q stays positive. A bold step leaves out the old greatest.
    """
    inverse = 1 / samples.bottoms(ratio)
    top = _NewtonBasis(samples.u, samples.lead * inverse, len(ratio.top))
    bottom = _NewtonBasis(samples.u, inverse, len(ratio.bottom))
    # The bottom keeps its mean, which fixes the scale of both. A mean of q would trap it wherever it nears 0.
    means = np.average(bottom.columns[:, 1:], axis=0, weights=None if is_bold else 1 / inverse)
    growth = np.c_[np.zeros_like(top.columns), bottom.columns[:, 1:] - means]
    slopes = growth * samples.wanted[:, None]
    slopes[:, : len(ratio.top)] = -top.columns
    allowed = 0 if is_bold else growth * error
    change, foreseen = least_greatest(
        np.r_[shares, -shares], np.vstack([slopes - allowed, -slopes - allowed])
    )
    of_top, of_bottom = np.split(change * error, [len(ratio.top)])
    kept = 1 - Fraction(float(of_bottom @ means))
    return Ratio(
        [_shortened(a + b) for a, b in zip(ratio.top, top.polynomial(of_top), strict=True)],
        [
            _shortened(a * kept + b)
            for a, b in zip(ratio.bottom, bottom.polynomial(np.r_[0, of_bottom]), strict=True)
        ],
    ), foreseen


def _shortened(value: Fraction) -> Fraction:
    """To 32 digits."""
    hi, lo = from_ratio(*value.as_integer_ratio())
    return Fraction(hi) + Fraction(lo)
