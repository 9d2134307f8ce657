"""An elementwise function, and the one evaluator that owns blocking, NaN, infinities and rounding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.precision import Precision, blocks
from actcli.core.arithmetic.wide import Array, Real, where
from actcli.core.function import Function, real_array, result_format

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Formula = Callable[..., Real]  # takes x, then the parameters in their declared order

_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Activation(Function):
    """An elementwise function. Results have the input's shape and float type, and are within 1 ULP."""

    value: Formula
    slope: Formula
    curvature: Formula
    limits: Callable[..., tuple[float, float]]  # the value at −∞ and at +∞, given the parameters
    joins: Callable[..., tuple[float, ...]] = lambda *_: ()  # where pieces meet, given the parameters

    def __call__(self, x: "ArrayLike", **parameters: float) -> Array:
        """f(x).

        >>> from actcli.core import elu, sigmoid
        >>> sigmoid([-3, 2])
        array([0.04742587, 0.88079708])
        >>> print(elu(float("-inf"), alpha=0.5))
        -0.5
        """
        return self.bind(**parameters)._in_own_type(x, 0)

    def deriv(self, x: "ArrayLike", **parameters: float) -> Array:
        """f'(x). At a corner it is the slope that PyTorch chooses.

        >>> from actcli.core import sigmoid
        >>> print(sigmoid.deriv(40))
        4.248354255291589e-18
        """
        return self.bind(**parameters)._in_own_type(x, 1)

    def deriv2(self, x: "ArrayLike", **parameters: float) -> Array:
        """f''(x). At a corner it comes from the same piece as the slope.

        >>> from actcli.core import softplus
        >>> print(softplus.deriv2(0, beta=2))
        0.5
        """
        return self.bind(**parameters)._in_own_type(x, 2)

    def evaluate(self, x: Array, order: int = 0, number_format: NumberFormat = FLOAT64) -> Array:
        """The derivative of the given order at x as it stands, rounded once into a format."""
        precision = self.precision_for(number_format)
        flat = x.reshape(-1)
        result = np.empty(flat.shape, number_format.storage)
        with np.errstate(all="ignore"):
            for block in blocks(flat.size):
                result[block] = precision.round(self.unrounded(flat[block], order, precision))
        return result.reshape(x.shape)

    def unrounded(self, x: Array, order: int, precision: Precision) -> Real:
        """One block in the precision's arithmetic. The caller silences NumPy's warnings."""
        formula = (self.value, self.slope, self.curvature)[order]
        settings = self.settings.values()
        parameters = map(precision.lift, settings)
        x = x.astype(np.float64, copy=False)
        if np.isfinite(x).all():
            return formula(precision.lift(x), *parameters)
        # Every derivative has reached its limit by the largest float; a value may still be growing.
        y = formula(precision.lift(np.clip(x, -_LARGEST, _LARGEST)), *parameters)
        if order == 0:
            y = where(np.isinf(x), where(x < 0, *self.limits(*settings)), y)
        return where(np.isnan(x), np.nan, y)

    def _in_own_type(self, x: "ArrayLike", order: int) -> Array:
        array = real_array(x)
        return self.evaluate(array, order, result_format(array)).astype(array.dtype.type, copy=False)[()]
