"""A function of whole vectors, and its evaluator."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from actcli import limits
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.precision import (
    BLOCK,
    PLAIN,
    blocks,
    lay_out_for_reducing,
    precision_for,
)
from actcli.core.arithmetic.wide import Array
from actcli.core.compiling.loops import rows_in_a_loop
from actcli.core.compiling.workload import present_workload
from actcli.core.function import Function, real_array, result_format
from actcli.errors import FunctionError, InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Formula = Callable[..., Array]  # takes a matrix of vectors, a Precision, then the parameters


class Description(NamedTuple):
    text: str
    latex: str = ""


class VectorFunction(Function):
    """A function of each vector along an axis. Results have the input's float type."""

    def __init__(
        self,
        *,
        formula: Description,
        derivative: Description,
        value: Formula,
        jacobian: Formula,
        undefined: Callable[[Array], Array] = lambda x: np.zeros(len(x), bool),
        filler: float | None = None,
        keeps_length: bool = True,
        logit_sign: int | None = None,
        plotted_at: tuple[float | None, ...] = (None, 1.0, -1.0),
        sums_to_one: bool = False,
        runs_in_loops: bool = False,
        kernel_error: Formula | None = None,
        **record: Any,
    ) -> None:
        super().__init__(**record)
        self.formula, self.derivative = formula, derivative  # in words, since formulas are of one number
        self.value, self.jacobian = value, jacobian
        self.undefined = undefined  # the rows that give NaN
        self.filler = filler  # an entry that, added to a vector, changes none of its other results
        self.keeps_length = keeps_length  # each entry has a result of its own
        self.logit_sign = logit_sign  # where it is a softmax, or its logarithm, of the entries times this
        self.plotted_at = plotted_at  # a vector whose entry None runs along the x axis
        self.sums_to_one = sums_to_one
        self.runs_in_loops = runs_in_loops  # its value makes no temporaries, so it takes many rows at once
        self.kernel_error = kernel_error  # what `check` allows an ordinary kernel, beyond its ULPs

    def __call__(self, x: "ArrayLike", axis: int = -1, **parameters: float) -> Array:
        """f of each vector.

        >>> from actcli.core import softmax
        >>> softmax([1000, 1001])
        array([0.26894142, 0.73105858])
        >>> softmax([[2, 5], [1, 5]], axis=0, temperature=0)
        array([[1. , 0.5],
               [0. , 0.5]])
        """
        return np.moveaxis(self.bind(**parameters)._in_own_type(x, axis, 0), -1, axis)

    def deriv(self, x: "ArrayLike", axis: int = -1, **parameters: float) -> Array:
        """The Jacobian of each vector: the other axes first, then [i, j] = ∂f_i/∂x_j.

        >>> from actcli.core import softmax
        >>> softmax.deriv([0, 0])
        array([[ 0.25, -0.25],
               [-0.25,  0.25]])
        """
        return self.bind(**parameters)._in_own_type(x, axis, 1)

    def evaluate(self, x: Array, order: int = 0, number_format: NumberFormat = FLOAT64) -> Array:
        """The value (order 0) or Jacobian (order 1) along the last axis, rounded once into a format."""
        *leading, width = x.shape
        if order > 1:
            raise FunctionError(f"{self.name} has no second derivative here; --deriv gives its Jacobian.")
        (limits.JACOBIAN if order else limits.VECTOR).check(width)
        if width == 0:
            return np.empty(x.shape + (0,) * order, number_format.storage)
        rows = x.reshape(math.prod(leading), width)
        size = (
            rows_in_a_loop(width)
            if self.runs_in_loops and not order
            else max(BLOCK // width ** (1 + order), 1)
        )
        with present_workload().of_at_least(rows.size).expected():
            result = self._block(rows[:size], order, number_format)
            if len(rows) > size:  # into one array, so that the memory of each block serves the next
                first, result = result, np.empty((len(rows), *result.shape[1:]), result.dtype)
                for block in blocks(len(rows), size):
                    result[block] = self._block(rows[block], order, number_format) if block.start else first
        return result.reshape(*leading, *result.shape[1:])

    @np.errstate(all="ignore")
    def estimate(self, rows: Array) -> Array:
        """The values for a matrix of vectors, in plain float64."""
        result = np.array(self.value(rows, PLAIN, *self.settings.values()), np.float64)
        result[self.undefined(rows)] = np.nan
        return result

    def _block(self, rows: Array, order: int, number_format: NumberFormat) -> Array:
        formula = self.jacobian if order else self.value
        if rows.dtype not in (np.float32, np.float64):
            rows = rows.astype(np.float64)
        rows = lay_out_for_reducing(rows)
        with np.errstate(all="ignore"):
            result = formula(rows, precision_for(number_format), *self.settings.values())
            result = np.ascontiguousarray(result, number_format.storage)
            result[self.undefined(rows)] = np.nan
        return result

    def _in_own_type(self, x: "ArrayLike", axis: int, order: int) -> Array:
        array = real_array(x)
        if axis not in range(-array.ndim, array.ndim):
            raise InputError(f"{self.name} needs vectors along axis {axis}, but the shape is {array.shape}.")
        result = self.evaluate(np.moveaxis(array, axis, -1), order, result_format(array))
        return result.astype(array.dtype.type, copy=False)
