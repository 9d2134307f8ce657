"""An elementwise function: its definition, and the routes to its values."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.precision import Arithmetic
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

    @cached_property
    def tree(self) -> "Node":
        """The definition, with its parameters by name. The parser loads only when something needs it."""
        if isinstance(self._definition, str):
            from actcli.core.formula.reading.grammar import parse_definition

            return parse_definition(self._definition, self.settings)
        return self._definition

    @property
    def is_constant(self) -> bool:
        """Whether it is a typed formula with no x, such as sigmoid(2)."""
        return bool(self.source) and not self.tree.has_x

    @cached_property
    def expression(self) -> "Expression":
        from actcli.core.formula.expression import Expression

        return Expression.of(self.tree, self.settings)

    def wrt(self, parameter: str, order: int = 1) -> "Activation":
        """Its derivative with respect to a parameter, as a function of x.

        >>> from actcli.core import elu
        >>> elu.wrt("alpha")([-1, 2])
        array([-0.63212056,  0.        ])
        """
        from actcli.core.formula.expression import Expression

        name, raised = self.parameter_named(parameter), {1: "", 2: "²"}.get(order, f"^{order}")
        label = self.label if self.label.isidentifier() else f"({self.label})"
        slope = Expression.along_parameter(self.tree, self.settings, name, order)
        return Activation(name=f"∂{raised}{label}/∂{name}{raised}", definition=slope.root)

    def derivative_along(self, parameter: str | None, order: int) -> tuple["Activation", int]:
        """A derivative along a parameter or along x, as a function and the order at which to evaluate it."""
        return (self.wrt(parameter, order), 0) if parameter and order else (self, order)

    @cached_property
    def fast(self) -> Fast | None:
        """Its hand-written formulas, if it has any that suit its parameters."""
        return self._fast if self._fast and self._fast.suits(self.settings.values()) else None

    def evaluate(
        self, x: Array, order: int = 0, number_format: NumberFormat = FLOAT64, times: Array | None = None
    ) -> Array:
        """The derivative of the given order, times any factors. x is not rounded to the format first.

        The result is within 1 ULP in float64, and correctly rounded in narrower formats.
        """
        return self._settle(
            x, order, Rounded(number_format) if number_format.is_narrow else _LAST_DIGIT, times
        )

    def true_values(self, x: Array, order: int, judged: NumberFormat, times: Array | None = None) -> Pair:
        """Unrounded values by which to judge results in a format: to 58 bits for float64, or else to 35."""
        if judged.is_narrow:
            return self._settle(x, order, Within(2.0**-35), times), None
        hi, lo = self._settle(x, order, PairWithin(2.0**-58), times)
        return hi, lo

    def estimate(self, x: Array, order: int, settings: Sequence[float] | None = None) -> Array:
        """As a network would compute it, in plain float64. The caller silences NumPy's warnings."""
        if self._fast and (self.fast or settings):
            y: Array = self._fast.of_order(order)(x, *(settings or self.settings.values()))
            return y
        return self._settle(x, order, _NINE_DIGITS)

    def _settle(self, x: Array, order: int, goal: Goal, times: Array | None = None) -> Array:
        def expression() -> "Expression":
            return self.expression.differentiate(order)

        def true_signs(x: Array) -> Array:
            from actcli.core.formula.tree import node

            return Activation(name="sign", definition=node("sign", expression().root)).evaluate(x)

        flat, routes = x.reshape(-1), [self._route(order, arithmetic) for arithmetic in goal.arithmetics]
        if times is None:
            results = settle(
                [flat], routes, lambda rest: expression().evaluate_exactly(rest, goal.agree), goal
            )
        else:
            from actcli.core.products import settle_products

            results = settle_products(flat, times.reshape(-1), routes, expression, true_signs, goal)
        return results.reshape(results.shape[:-1] + x.shape)

    def _route(self, order: int, arithmetic: Arithmetic) -> Route:
        if self.fast:
            return partial(
                self.fast.estimate, order=order, settings=self.settings.values(), arithmetic=arithmetic
            )
        expression = self.expression.differentiate(order)
        return lambda x: Estimate(*expression.estimate(x, arithmetic))

    def _in_own_type(self, x: "ArrayLike", order: int) -> Array:
        array = real_array(x)
        return self.evaluate(array, order, result_format(array)).astype(array.dtype.type, copy=False)[()]
