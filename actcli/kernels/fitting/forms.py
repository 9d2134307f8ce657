"""Which powers a fit uses, and the exact arithmetic of its coefficients."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.pairs import constant
from actcli.core.arithmetic.wide import Array, Wide
from actcli.errors import ActError
from actcli.kernels.fitting.target import Target
from actcli.rows import Span

Coefficients = list[Fraction]  # from the constant up

_SYMMETRIC = 2.0**-58  # of the function's size
_TRIAL_POINTS = 0.5 + 0.5 * np.cos(np.arange(40.0))


class Degrees(NamedTuple):
    top: int
    bottom: int = 0


class Ratio(NamedTuple):
    """A polynomial is one whose bottom is a constant."""

    top: Coefficients
    bottom: Coefficients


class Form(NamedTuple):
    """The fit is fixed(x) + s^lowest·top(u)/bottom(u), with s = (x − centre)/scale and u = s^stride."""

    span: Span  # on which to fit: under a symmetry, the right half of the range
    centre: float
    scale: float  # a power of two that keeps s near 1
    lowest: int = 0
    stride: int = 1
    fixed: tuple[Fraction, ...] = ()

    def empty_ratio(self, degrees: Degrees) -> Ratio:
        """0, with room for each power up to those degrees."""
        top, bottom = max(degrees.top - self.lowest, -1) // self.stride, degrees.bottom // self.stride
        return Ratio([Fraction(0)] * (top + 1), [Fraction(1)] + [Fraction(0)] * bottom)

    def power_of(self, side: int, at: int) -> int:
        """That of x − centre for a coefficient of the top (side 0) or the bottom (side 1)."""
        return at * self.stride + (0 if side else self.lowest)

    def unit_of(self, side: int, at: int) -> Fraction:
        """What turns a coefficient of the scaled variable into that of x − centre."""
        return Fraction(self.scale) ** -self.power_of(side, at)

    def variable(self, x: Array) -> Wide:
        s: Wide = (Wide(x) - self.centre) * (1 / self.scale)
        return s


def form_of(target: Target, span: Span, degrees: Degrees) -> Form:
    low, high = span
    scale = 2.0 ** math.ceil(math.log2(max(high / 2 - low / 2, 1e-300)))
    if target.zero and low <= target.zero[0] <= high:
        form = Form(span, target.zero[0], scale, lowest=target.zero[1])
    else:
        # Powers of the distance from a singularity are the only ones that can follow a ratio into it.
        middle, reach = middle_of(span, scale, target.number_format), (high - low) * 5 / 8
        singular = target.singularities if degrees.bottom else []
        near = [x for x in singular if abs(x - low / 2 - high / 2) < reach]
        form = Form(span, min(near, key=lambda x: abs(x - middle), default=middle), scale)
    if form.lowest > degrees.top:
        raise ActError(
            f"to match the root at x = {form.centre:g}, a relative fit needs a degree of {form.lowest}."
        )
    is_centred = low == -high < 0 and not (form.lowest and form.centre)
    return (is_centred and _symmetric(form._replace(centre=0.0), target, degrees)) or form


def middle_of(span: Span, scale: float, number_format: NumberFormat) -> float:
    """A round number of the format near the middle."""
    middle = round((span[0] / 2 + span[1] / 2) / scale * 4) / 4 * scale if span[0] < span[1] else 0.0
    held = float(number_format.round(np.array(middle)))
    return held if math.isfinite(held) else 0.0


def _symmetric(form: Form, target: Target, degrees: Degrees) -> Form | None:
    """The best fit is unique, so it shares a symmetry of the problem.

    tanh is odd, sigmoid is 1/2 plus an odd part, and gelu is x/2 plus an even part. Such a first term keeps
    the problem symmetric only if the error is absolute, and the degrees leave room to add it to any ratio.
    """
    reach = form.span[1]
    x = np.r_[reach * _TRIAL_POINTS, abs(target.landmarks[abs(target.landmarks) < reach])]
    right, left = target.values(x), target.values(-x)
    noise, room = np.nanmax(abs(right.pair[0])) * _SYMMETRIC, degrees.top - degrees.bottom
    for power, part in enumerate([(right + left) * 0.5, (right - left) * 0.5]):
        factor = part[:1] / x[:1] ** power
        symmetric = form._replace(span=(0.0, reach), stride=2, lowest=form.lowest or 1 - power)
        if not (abs(part.pair[0]) > noise).any():
            return symmetric
        is_one_term = not (abs((part - factor * x**power).pair[0]) > noise).any()
        if is_one_term and room >= power and not target.is_relative:
            return symmetric._replace(fixed=(*[Fraction(0)] * power, Fraction(factor.pair[0][0])))
    return None


def from_products(multiples: Sequence[Fraction], roots: Sequence[Fraction]) -> Coefficients:
    """The polynomial m₀ + (u − r₀)·(m₁ + (u − r₁)·(m₂ + …)), multiplied out."""
    found = list(multiples[-1:])
    for multiple, root in zip(multiples[-2::-1], roots[: len(multiples) - 1][::-1], strict=False):
        found = [a - root * b for a, b in zip([multiple, *found], [*found, Fraction(0)], strict=True)]
    return found


def value_of(coefficients: Sequence[Fraction], u: Wide) -> Wide:
    """By Horner's rule, to about 32 digits of the largest term."""
    total = Wide(np.zeros(u.shape))
    for at, coefficient in enumerate(reversed(coefficients)):
        term = Wide(*constant(*coefficient.as_integer_ratio()))
        total = (total * u if at else total) + term
    return total
