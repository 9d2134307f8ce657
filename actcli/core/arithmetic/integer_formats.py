"""Quantised integers as number formats: an integer q stands for scale·(q − zero)."""

from fractions import Fraction
from typing import Any

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.errors import InputError

INTEGER_TYPES = ("int8", "uint8", "int16")


class IntegerFormat(NumberFormat):
    """Its values are the integers themselves, so its ULP is 1. Rounding clamps to the type's ends."""

    saturates = True
    smallest_normal = 1.0

    def __init__(self, name: str, scale: Fraction, zero: int, ties_away: bool = False) -> None:
        self._type = np.iinfo(name)
        bits = self._type.bits
        super().__init__(name, (), bits=bits, precision=bits, max_exponent=bits, storage=np.float32)
        self.scale, self.zero, self.unit, self.ties_away = scale, zero, float(scale), ties_away

    @property
    def least(self) -> float:
        return float(self._type.min)

    @property
    def largest(self) -> float:
        return float(self._type.max)

    @property
    def file_type(self) -> np.dtype[Any]:
        return np.dtype(self.name).newbyteorder("<")

    def ulp(self, x: Array) -> Array:
        ones: Array = np.where(x == x, 1.0, np.nan)
        return ones

    def nearest(self, x: Array) -> Array:
        """A tie goes to an even distance from the zero point, or away from it."""
        x = np.minimum(np.maximum(x.astype(np.float64, copy=False), self.least), self.largest)
        even = np.rint(x)
        odd = even + 2 * (x - even)  # the other neighbour, if x is a tie
        is_tie = abs(x - even) == 0.5
        if self.ties_away:
            return np.where(is_tie & (abs(odd - self.zero) > abs(even - self.zero)), odd, even)
        return np.where(is_tie, odd, even) if self.zero % 2 else even

    @np.errstate(all="ignore")
    def round(self, x: Array) -> Array:
        return self.nearest(x).astype(self.storage)

    def as_given(self, x: Array) -> Array:
        if (wrong := x[(held := self.round(x)) != x]).size:
            raise InputError(
                f"{wrong[0]:g} is no {self.name} value.",
                "Give the integers themselves, and not the real numbers that they stand for.",
            )
        return held

    def to_bits(self, x: Array) -> Array:
        return np.ascontiguousarray(x, self.file_type).view(f"<u{self.bits // 8}")

    def from_bits(self, patterns: Array) -> Array:
        return patterns.astype(f"u{self.bits // 8}").view(self.name).astype(self.storage)

    def every_finite(self) -> Array:
        return np.arange(self.least, self.largest + 1, dtype=self.storage)
