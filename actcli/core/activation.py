"""An elementwise function: its definition, and the routes to its values."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import Estimate, Goal, PairWithin, Rounded, Route, Within, settle
from actcli.core.fast_formulas import Fast
from actcli.core.function import Function, real_array, result_format

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from actcli.core.formula.expression import Expression
    from actcli.core.formula.tree import Node

DEAD_SLOPE = 1e-8  # a unit whose slope is under this for every input has stopped learning

_LAST_DIGIT = Within(2.0**-55)  # with the rounding, at most 0.75 ULP
_NINE_DIGITS = Within(2.0**-30)


class Activation(Function):
    """An elementwise function. Results have the input's shape and float type, and are within 1 ULP."""

    def __init__(self, *, definition: "str | Node", fast: Fast | None = None, **record: Any) -> None:
        super().__init__(**record)
        self._definition, self._fast = definition, fast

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

    @property
    def tree(self) -> "Node":
        """The definition, with its parameters by name. The parser loads only when something needs it."""
        if isinstance(self._definition, str):
            from actcli.core.formula.parse import parse

            return parse(self._definition, exact_decimals=True)
        return self._definition

    @cached_property
    def expression(self) -> "Expression":
        from actcli.core.formula.expression import Expression

        return Expression.of(self.tree, self.settings)

    @cached_property
    def fast(self) -> Fast | None:
        """Its hand-written formulas, if it has any that suit its parameters."""
        return self._fast if self._fast and self._fast.suits(self.settings.values()) else None

    def evaluate(
        self, x: Array, order: int = 0, number_format: NumberFormat = FLOAT64, times: Array | None = None
    ) -> Array:
        """The derivative of the given order at x as it stands, times any factors.

        The result is within 1 ULP in float64, and correctly rounded in narrower formats.
        """
        if number_format.is_narrow:
            return self._settle(x, order, Rounded(number_format), True, times)
        return self._settle(x, order, _LAST_DIGIT, False, times)

    def true_values(self, x: Array, order: int, wide: bool, times: Array | None = None) -> Pair:
        """True values to judge others by: to 58 bits, or else to 35."""
        if not wide:
            return self._settle(x, order, Within(2.0**-35), True, times), None
        pair = self._settle(x, order, PairWithin(2.0**-58, np.complex128), False, times)
        return pair.real.copy(), pair.imag.copy()

    def estimate(self, x: Array, order: int, settings: Sequence[float] | None = None) -> Array:
        """As a network would compute it, in plain float64. The caller silences NumPy's warnings."""
        if self._fast and (self.fast or settings):
            y: Array = self._fast.of_order(order)(x, *(settings or self.settings.values()))
            return y
        return self._settle(x, order, _NINE_DIGITS, plain_first=True)

    def _settle(
        self, x: Array, order: int, goal: Goal, plain_first: bool, times: Array | None = None
    ) -> Array:
        routes = [self._route(order, wide) for wide in ([False, True] if plain_first else [True])]
        if times is not None:
            from actcli.core.products import settle_products

            derived = lambda: self.expression.differentiate(order)  # noqa: E731
            return settle_products(x.reshape(-1), times.reshape(-1), routes, derived, goal).reshape(x.shape)

        def exactly(rest: Array, goal: Goal) -> Pair:
            return self.expression.differentiate(order).evaluate_exactly(rest, goal.agree)

        return settle(x.reshape(-1), routes, exactly, goal).reshape(x.shape)

    def _route(self, order: int, wide: bool) -> Route:
        if self.fast:
            return partial(self.fast.estimate, order=order, settings=self.settings.values(), wide=wide)
        expression = self.expression.differentiate(order)
        return lambda x: Estimate(*expression.estimate(x, wide))

    def _in_own_type(self, x: "ArrayLike", order: int) -> Array:
        array = real_array(x)
        return self.evaluate(array, order, result_format(array)).astype(array.dtype.type, copy=False)[()]
