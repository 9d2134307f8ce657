"""A function between quantised integers, for tables and for checks alike."""

import math
from fractions import Fraction

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.integer_formats import IntegerFormat
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.core.decimals import as_decimal, with_exact_decimals
from actcli.core.formula.algebra import minus, over, plus, times
from actcli.core.formula.tree import X, number, substitute
from actcli.errors import ActError
from actcli.rows import Span


def between_formats(
    function: Activation, order: int, inputs: NumberFormat | None, outputs: NumberFormat | None
) -> Activation:
    """The derivative of that order, as it takes a value of one format to an unrounded value of the other.

    Its decimals are exact, as the scales are, so that 0.3·5 is a tie.
    """
    root = with_exact_decimals(function).expression.differentiate(order).root
    if isinstance(inputs, IntegerFormat):
        root = substitute(root, {}, times(number(inputs.scale), minus(X, number(inputs.zero))))
    if isinstance(outputs, IntegerFormat):
        root = plus(over(root, number(outputs.scale)), number(outputs.zero))
    return Activation(name=function.label, definition=root)


def integers_within(span: Span, inputs: IntegerFormat) -> Span:
    """The first and last integer that stand for an x in a range."""
    low, high = (as_decimal(x) / inputs.scale + inputs.zero for x in span)
    reach = Fraction(2 << inputs.bits)
    return float(math.ceil(min(max(low, -reach), reach))), float(math.floor(min(max(high, -reach), reach)))


def integer_table(function: Activation, order: int, inputs: IntegerFormat, outputs: IntegerFormat) -> Array:
    """A row for each input in rising order, with the exact output rounded once, and clamped."""
    x = inputs.every_finite()
    y = between_formats(function, order, inputs, outputs).evaluate(x, 0, outputs)
    if np.isnan(y).any():
        raise ActError(
            f"{function.label} is undefined at the input {x[np.isnan(y).argmax()]:g}.",
            "Choose another --in-quant.",
        )
    return np.column_stack([x, y]).astype(np.int64)
