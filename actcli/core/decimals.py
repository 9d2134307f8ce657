"""A function with its decimals exact, for questions about its shape.

As floats, x² − 2.2x + 1.21 would cross 0 twice, and softplus(0.1x) − x/10 would have a minimum.
"""

from collections.abc import Sequence
from fractions import Fraction

from actcli.core.activation import Activation
from actcli.core.formula.tree import Node, fold, number, rebuild, with_values


def as_decimal(value: float) -> Fraction:
    """The decimal that a float is printed as, and so was most likely typed as."""
    return Fraction(repr(value))


def with_exact_decimals(function: Activation) -> Activation:
    settings = {name: as_decimal(value) for name, value in function.settings.items()}
    tree = fold(with_values(function.tree, settings), _as_typed)
    return Activation(name=function.label, source=function.source, definition=tree)


def _as_typed(each: Node, args: Sequence[Node]) -> Node:
    """A float is only by chance the nearest to a decimal of 15 digits, unless it was read from that."""
    if each.op == "number" and abs(each.value) < 1e308 and float(f"{float(each.value):.15g}") == each.value:
        return number(as_decimal(float(each.value)))
    return rebuild(each, args)
