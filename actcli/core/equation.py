"""An equation in x. Its decimals are exact, or x² − 2.2x + 1.21 would not touch 0."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from actcli.core.activation import Activation
from actcli.core.formula.tree import Node, fold, number, rebuild, with_values


class Equation(Activation):
    """As a function, it is its left side minus its right."""

    def __init__(
        self,
        *,
        sides_for: Callable[[Mapping[str, float]], list[Activation]],
        could_be_definition: bool,
        **record: Any,
    ) -> None:
        super().__init__(**record)
        self._sides_for = sides_for
        self.could_be_definition = could_be_definition  # as tanh(x) = x/2 could

    @property
    def sides(self) -> list[Activation]:
        """With any side that has no x on the right."""
        return sorted(self._sides_for(self.settings), key=lambda side: not side.tree.has_x)


def as_decimal(value: float) -> Fraction:
    """The decimal that a float is printed as, and so was most likely typed as."""
    return Fraction(repr(value))


def with_decimal_parameters(function: Activation) -> Node:
    """Its tree with each parameter as a decimal, also those that a call such as leaky_relu(x) leaves out."""

    def with_decimal_defaults(each: Node, args: Sequence[Node]) -> Node:
        if each.op != "call":
            return rebuild(each, args)
        decimals = {number(value): number(as_decimal(value)) for _, value in each.value.defaults if value}
        return rebuild(each, [args[0], *(decimals.get(arg, arg) for arg in args[1:])])

    settings = {name: as_decimal(value) for name, value in function.settings.items()}
    return fold(with_values(function.tree, settings), with_decimal_defaults)
