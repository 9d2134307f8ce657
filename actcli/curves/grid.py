"""Evenly spaced points, each the float nearest its exact decimal value."""

import math
from fractions import Fraction

import numpy as np

from actcli import limits
from actcli.core.arithmetic.wide import Array


def grid(start: Fraction, stop: Fraction, step: Fraction) -> Array:
    """From start to the last point not past stop. Adding steps in floating point would miss 0 and 0.3."""
    count = (stop - start) // step + 1
    limits.GRID.check(count)
    unit = math.lcm(start.denominator, step.denominator)
    first, stride = int(start * unit), int(step * unit)
    if max(abs(first), abs(first + count * stride), unit) < 2**53:  # exact operands, so one rounding
        return (first + stride * np.arange(count)) / unit
    return np.fromiter(((first + stride * i) / unit for i in range(count)), np.float64, count)


def grid_of_count(start: Fraction, stop: Fraction, count: int) -> Array:
    if count == 1 or start == stop:
        return grid(start, start, Fraction(1))
    return grid(start, stop, (stop - start) / (count - 1))
