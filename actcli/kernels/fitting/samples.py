"""The points on which a fit is worked out, and its errors there."""

from functools import reduce
from operator import mul

import numpy as np

from actcli.core.arithmetic.wide import Array, Wide
from actcli.curves.floats import within
from actcli.kernels.fitting.forms import Form, Ratio, value_of
from actcli.kernels.fitting.target import Target

_FOR_EACH_PEAK = 32  # points
_INTO_A_SINGULARITY = 2.0 ** -np.arange(3, 56, 0.4)
_BETWEEN = np.linspace(0, 1, 12)[1:-1]


class Samples:
    def __init__(self, target: Target, form: Form, x: Array) -> None:
        y = target.values(x)
        has_value = ~np.isnan(y.pair[0])
        self.target, self.form, self.x, y = target, form, x[has_value], y[has_value]
        s, one = form.variable(self.x), Wide(np.ones(len(self.x)))
        self._u, self._lead = s * s if form.stride == 2 else s, reduce(mul, [s] * form.lowest, one)
        self._wanted = y - value_of(form.fixed, Wide(self.x)) if form.fixed else y
        self._weight = 1 / y.pair[0] if target.is_relative else one.pair[0]
        self.size = float(abs(y.pair[0] * self._weight).max(initial=0))  # by which an error is small or large
        # The error is wanted − lead·top(u)/bottom(u).
        self.u: Array = self._u.pair[0]
        self.lead: Array = self._lead.pair[0] * self._weight
        self.wanted: Array = self._wanted.pair[0] * self._weight

    @classmethod
    def spread(cls, target: Target, form: Form, ratio: Ratio) -> "Samples":
        """At Chebyshev's points, which crowd toward the ends as the peaks of an error do."""
        (low, high), peaks = form.span, len(ratio.top) + len(ratio.bottom) + 1
        shares = np.cos(np.linspace(0, np.pi / form.stride, _FOR_EACH_PEAK * peaks + 1))[1:-1]
        x = high * shares if form.stride == 2 else low / 2 + high / 2 + (high / 2 - low / 2) * shares
        if len(ratio.bottom) > 1 and form.centre in target.singularities:
            x = np.r_[
                x,
                form.centre + form.scale * _INTO_A_SINGULARITY,
                form.centre - form.scale * _INTO_A_SINGULARITY,
            ]
        return cls(target, form, within(np.r_[x, target.landmarks], form.span))

    def with_points(self, x: Array) -> "Samples":
        return Samples(self.target, self.form, within(np.r_[self.x, x], self.form.span))

    def bottoms(self, ratio: Ratio) -> Array:
        values: Array = value_of(ratio.bottom, self._u).pair[0]
        return values

    def errors(self, ratio: Ratio) -> Array:
        value = value_of(ratio.top, self._u)
        value = value * self._lead if self.form.lowest else value
        value = value if ratio.bottom == [1] else value / value_of(ratio.bottom, self._u)
        errors: Array = (self._wanted - value).pair[0] * self._weight
        return errors

    def greatest_error(self, ratio: Ratio) -> float:
        return float(abs(self.errors(ratio)).max(initial=0))

    def dips(self, ratio: Ratio) -> tuple[Array, bool]:
        """Where the bottom turns, which is where a pole could hide between samples; and whether one does."""
        if not any(ratio.bottom[1:]):
            return np.empty(0), False
        u = np.roots(np.polyder(np.array(ratio.bottom[::-1], float))).real
        u = u[(u > self.u.min()) & (u < self.u.max())]
        signs = np.sign(value_of(ratio.bottom, Wide(np.r_[u, self.u[[0, -1]]])).pair[0])
        x = self.form.centre + self.form.scale * (np.sqrt(u) if self.form.stride == 2 else u)
        return x, bool(abs(signs.sum()) != len(signs))

    def around_peaks(self, errors: Array, tolerance: float) -> Array:
        """More points wherever a parabola through three samples rises past the greatest error by a share."""
        sizes, steps = abs(errors), np.diff(self.x) / self.form.scale
        slopes = np.diff(errors) / steps
        bends = np.diff(slopes) / (steps[:-1] + steps[1:])
        rises = np.square(slopes[:-1] + bends * steps[:-1]) / abs(4 * bends)
        is_even = abs(np.log2(steps[1:] / steps[:-1])) < 20  # as they are not beside a corner or a jump
        is_peak = (slopes[:-1] * slopes[1:] < 0) & is_even
        at = np.flatnonzero(is_peak & (sizes[1:-1] + rises > sizes.max() * (1 + tolerance)))
        points: Array = (self.x[at, None] + np.outer(self.x[at + 2] - self.x[at], _BETWEEN)).ravel()
        return points
