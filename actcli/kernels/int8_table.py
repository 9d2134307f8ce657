"""A function as a table from int8 to int8, as TFLite and TVM use them."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.core.formula.tree import X, node, number, substitute
from actcli.errors import ActError

CODES = np.arange(-128, 128)


class Quantisation(NamedTuple):
    """An integer q stands for scale·(q − zero)."""

    scale: Fraction
    zero: int


class _WholeNumbers(NumberFormat):
    def nearest(self, x: Array) -> Array:
        whole: Array = np.rint(np.minimum(np.maximum(x, -256.0), 256.0))
        return whole


_WHOLE = _WholeNumbers("whole", (), bits=16, precision=9, max_exponent=8, storage=np.float64)


def int8_table(function: Activation, order: int, inputs: Quantisation, outputs: Quantisation) -> Array:
    """The output for each of CODES: the exact value rounded once, ties to even, then clamped."""
    at_code = substitute(
        function.expression.differentiate(order).root, {}, node("mul", number(inputs.scale), X)
    )
    in_steps = Activation(name="table", definition=node("div", at_code, number(outputs.scale)))
    steps = in_steps.evaluate((CODES - inputs.zero).astype(np.float64), 0, _WHOLE)
    if np.isnan(steps).any():
        code = CODES[np.isnan(steps).argmax()]
        raise ActError(f"{function.label} is undefined at the input {code}.", "Choose another --in-quant.")
    entries: Array = np.clip(steps + outputs.zero, -128, 127).astype(np.int64)
    return entries
