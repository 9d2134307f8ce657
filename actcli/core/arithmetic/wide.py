"""The wide array: pairs of floats behind NumPy's interface, so that one formula serves two precisions."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Self, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from actcli.core.arithmetic import elementary, pairs
from actcli.core.arithmetic.arrays import Part, is_traced
from actcli.core.arithmetic.pairs import FULL_BITS, PLAIN_BITS, WIDE_BITS, Pair

Array = np.ndarray[Any, np.dtype[Any]]
Real = Any  # what a formula takes and gives: a float64 array, a wide array, a trace of either, or a number


class Constant(float):
    """An exact ratio: its nearest float in plain arithmetic, and 32 digits of it in wide."""

    lo: float

    def __new__(cls, numerator: int, denominator: int) -> Self:
        hi, lo = pairs.from_ratio(numerator, denominator)
        constant = super().__new__(cls, hi)
        constant.lo = lo
        return constant


def _circular(name: str) -> Callable[[Pair, int], Pair]:
    """Only formulas need these, so they load on demand."""
    return lambda a, bits: getattr(import_module("actcli.core.arithmetic.circular"), name)(a, bits)


_ARITHMETIC: dict[object, Callable[..., Pair]] = {
    np.add: pairs.add,
    np.subtract: pairs.subtract,
    np.multiply: pairs.multiply,
    np.divide: pairs.divide,
    np.square: lambda a: pairs.multiply(a, a),
    np.negative: pairs.negative,
    np.absolute: pairs.absolute,
    np.sign: lambda a: (np.sign(a[0]), None),
    np.sqrt: pairs.sqrt,
}
_FUNCTIONS: dict[object, Callable[[Pair, int], Pair]] = {
    np.exp: elementary.exp,
    np.expm1: elementary.expm1,
    np.log1p: elementary.log1p,
    np.log: elementary.log,
    np.sin: _circular("sin"),
    np.cos: _circular("cos"),
    np.arctan: _circular("atan"),
    np.tanh: elementary.tanh,
}


class Wide(NDArrayOperatorsMixin):
    """An array of double-double numbers. An operation it lacks raises TypeError, never loses digits."""

    __slots__ = ("pair",)
    bits = WIDE_BITS  # that its functions aim for

    def __init__(self, hi: Part, lo: Part | None = None) -> None:
        self.pair: Pair = hi, lo

    @property
    def shape(self) -> tuple[int, ...]:
        return cast(tuple[int, ...], self.pair[0].shape)

    def __getitem__(self, key: Any) -> Self:
        return type(self)(*pairs.index(self.pair, key))

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Real, **options: Any) -> Any:
        if method != "__call__" or options:
            return NotImplemented
        if ufunc in _ARITHMETIC:
            return type(self)(*_ARITHMETIC[ufunc](*map(as_pair, operands)))
        if ufunc in _FUNCTIONS:
            return type(self)(*_FUNCTIONS[ufunc](self.pair, self.bits))
        if ufunc is np.greater:
            return pairs.greater(*map(as_pair, operands))
        if ufunc is np.less:
            return pairs.greater(*map(as_pair, reversed(operands)))
        return NotImplemented

    def __array_function__(self, *_: object) -> Any:
        return NotImplemented


class Full(Wide):
    """A wide array whose functions, such as exp, are right to the last digits. They take longer."""

    __slots__ = ()
    bits = FULL_BITS


def bits_of(x: Real) -> int:
    return x.bits if isinstance(x, Wide) else PLAIN_BITS


def as_pair(x: Real) -> Pair:
    if isinstance(x, Wide):
        return x.pair
    if isinstance(x, Constant):
        return np.float64(x), np.float64(x.lo)
    return x.astype(np.float64) if is_traced(x) else np.asarray(x, np.float64)[()], None


def leading_part(x: Real) -> Array:
    """The high part of x, as a plain array. It is enough for comparisons and for small terms."""
    return cast(Array, as_pair(x)[0])


def like(x: Real, hi: Array, lo: Array | None = None) -> Real:
    """The numbers hi + lo in the precision of x."""
    return type(x)(hi, lo) if isinstance(x, Wide) else hi


def where(condition: Array, a: Real, b: Real) -> Real:
    """a where the condition holds, else b; wide if either is."""
    return like(a if isinstance(a, Wide) else b, *pairs.where(condition, as_pair(a), as_pair(b)))


def row_sum(x: Real) -> Real:
    """The sum along the last axis, kept as an axis of length 1."""
    return Wide(*pairs.total(x.pair)) if isinstance(x, Wide) else x.sum(axis=-1, keepdims=True)
