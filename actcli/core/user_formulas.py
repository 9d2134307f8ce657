"""Users' formulas as functions, and expressions without x as numbers."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from actcli.core.activation import Activation
from actcli.core.evaluation import Within
from actcli.core.formula.bounded import CONSTANTS
from actcli.core.formula.expression import Expression
from actcli.core.formula.identities import recognise_sigmoids
from actcli.core.formula.lowering import lower
from actcli.core.formula.parse import Known, Names, literal_of, parse
from actcli.core.formula.tree import Callee, Node, X, fold, number, rebuild, topological_order
from actcli.core.function import Parameter
from actcli.core.functions.catalogue import ACTIVATIONS, find
from actcli.errors import FunctionError, locate_errors, quote


def _find_known(name: str) -> Known | None:
    function = find(name)
    if function is None:
        return None
    if not isinstance(function, Activation):
        raise FunctionError(f"{function.name} takes a whole vector, so it cannot stand in a formula.")
    callee = Callee(function.name, fold(function.tree, recognise_sigmoids), tuple(function.settings.items()))
    return Known(callee, function.keywords, lambda given: function.bind(**given))


_NAMES = Names(_find_known, [function.name for function in ACTIVATIONS])


def _parse(text: str, offset: int = 0) -> Node:
    tree = parse(text, _NAMES, offset=offset)
    return tree if tree.has_x else parse(text, _NAMES, exact_decimals=True, offset=offset)


def parse_formula(text: str) -> Activation:
    """The function that `[NAME =] formula` stands for."""
    text = text.strip()
    heading = re.match(r"([^\W\d][\w -]*?)\s*(?:\(\s*x\s*\)\s*)?=(?!=)\s*", text)
    start = heading.end() if heading else 0
    with locate_errors(quote(text)):
        tree = _parse(text[start:], start)
    if not heading and (function := _as_catalogue_call(tree)):
        return function
    names = dict.fromkeys(each.value for each in topological_order(tree) if each.op == "parameter")
    parameters = tuple(Parameter(name, math.nan) for name in names)
    return Activation(
        name=heading[1] if heading else text, source=text, definition=tree, parameters=parameters
    )


def _as_catalogue_call(tree: Node) -> Activation | None:
    """elu(alpha=0.5) is the catalogue's own, with its notes and its fast formulas."""
    if tree.op not in ("call", "apply") or tree.args[0] is not X or (tree.op == "call" and tree.value.order):
        return None
    function = find(tree.value.name if tree.op == "call" else tree.value)
    values = list(map(literal_of, tree.args[1:]))
    if not isinstance(function, Activation) or None in values:
        return None
    pairs = zip(function.settings.items(), values, strict=False)
    return function.bind(
        **{name: value for (name, default), value in pairs if value is not None and value != default}
    )


def evaluate_constant(text: str) -> Fraction:
    """An expression without x: exactly if it is rational in pi and e, and otherwise to 30 digits."""
    with locate_errors(quote(text.strip())):
        tree = _parse(text.strip())
        if tree.has_x or any(each.op == "parameter" for each in topological_order(tree)):
            raise FunctionError("this is no number, since it has x or an unknown name.")
        rational = lower(tree)
        if rational.op == "number" and abs(rational.value) < 2**1023:
            return Fraction(rational.value)
        with np.errstate(all="ignore"):
            exact = Expression(rational).evaluate_exactly(np.zeros(1), Within(0).agree)
        hi, lo = np.array(exact).ravel().tolist()
        if not math.isfinite(hi):
            raise FunctionError(
                "it has no value." if math.isnan(hi) else "it is infinite, or too large for float64."
            )
    rational = lower(fold(tree, _with_digits))
    return (
        Fraction(rational.value)
        if rational.op == "number" and float(rational.value) == hi
        else Fraction(hi) + Fraction(lo)
    )


def _with_digits(each: Node, args: Sequence[Node]) -> Node:
    return number(CONSTANTS[each.op]) if each.op in CONSTANTS else rebuild(each, args)
