"""An elementwise function: its definition, and the routes to its values."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from actcli.core.arithmetic.goals import Goal, PairWithin, Within, rounded_to
from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat
from actcli.core.arithmetic.pairs import Pair
from actcli.core.arithmetic.wide import Array
from actcli.core.function import Function, real_array, result_format

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from actcli.core.formula.expression import Expression
    from actcli.core.formula.tree import Node
    from actcli.core.formula.unbounded import PlainPrograms

DEAD_SLOPE = 1e-8  # a unit whose slope is under this for every input has stopped learning

_NINE_DIGITS = Within(2.0**-30)
_TRUTH_FOR_NARROW = Within(2.0**-35, floor=2.0**-700)
_TRUTH_FOR_FLOAT64 = PairWithin(2.0**-58)


@cache
def _parse(definition: str, parameters: tuple[str, ...]) -> "Node":
    """The formula language loads only when something needs it, which vector functions do not."""
    from actcli.core.formula.reading.grammar import parse_definition

    return parse_definition(definition, parameters)


class Activation(Function):
    """An elementwise function. Results have the input's shape and float type, and are correctly rounded."""

    def __init__(self, *, definition: "str | Node", **record: Any) -> None:
        super().__init__(**record)
        self._definition = definition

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
        """The definition, with its parameters by name."""
        definition = self._definition
        return _parse(definition, tuple(self.settings)) if isinstance(definition, str) else definition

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

    def evaluate(
        self, x: Array, order: int = 0, number_format: NumberFormat = FLOAT64, times: Array | None = None
    ) -> Array:
        """The derivative of the given order, times any factors, correctly rounded. x is not rounded first."""
        (y,) = self._settle(x, order, rounded_to(number_format), times)
        with np.errstate(all="ignore"):
            return y.astype(number_format.storage, copy=False)

    def true_values(self, x: Array, order: int, judged: NumberFormat, times: Array | None = None) -> Pair:
        """Unrounded values by which to judge results in a format: to 58 bits for float64, or else to 35."""
        hi, *lo = self._settle(x, order, _TRUTH_FOR_NARROW if judged.is_narrow else _TRUTH_FOR_FLOAT64, times)
        return hi, lo[0] if lo else None

    def to_nine_digits(self, x: Array, order: int) -> Array:
        return self._settle(x, order, _NINE_DIGITS)[0]

    def estimate(self, x: Array, order: int, settings: Sequence[float] | None = None) -> Array:
        """As a network would compute it, in plain float64. The caller silences NumPy's warnings.

        The tests hold the catalogue's definitions to nine digits that way. A user's formula may cancel, and
        any may overflow on the way or leave its domain, so those take the routes that have bounds.
        """
        if (programs := self._plain_programs) is not None:
            if settings:
                return programs[order](x, *settings)
            if (y := programs[order].unless_it_overflows(x, *self.settings.values())) is not None:
                return y
        return self.to_nine_digits(x, order)

    @cached_property
    def _plain_programs(self) -> "PlainPrograms | None":
        from actcli.core.formula.unbounded import programs_of

        return programs_of(self.tree, tuple(self.settings)) if isinstance(self._definition, str) else None

    def _settle(self, x: Array, order: int, goal: Goal, times: Array | None = None) -> list[Array]:
        from actcli.core.evaluation import settle

        root = self.expression.differentiate(order).root
        if times is None:
            results = settle(root, [x.reshape(-1)], goal)
        else:
            from actcli.core.products import settle_products

            results = settle_products(root, x.reshape(-1), times.reshape(-1), goal)
        return [each.reshape(x.shape) for each in results]

    def _in_own_type(self, x: "ArrayLike", order: int) -> Array:
        array = real_array(x)
        return self.evaluate(array, order, result_format(array)).astype(array.dtype.type, copy=False)[()]
