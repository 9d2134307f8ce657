"""Users' formulas as functions, and expressions without x as numbers."""

import math
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache

from actcli.core.activation import Activation
from actcli.core.decimals import as_decimal
from actcli.core.equation import Equation
from actcli.core.formula.bounded import CONSTANTS
from actcli.core.formula.expression import value_of_constant
from actcli.core.formula.identities import recognise_sigmoids
from actcli.core.formula.lowering import lower
from actcli.core.formula.reading.cursor import Cursor
from actcli.core.formula.reading.grammar import parse, parse_sides
from actcli.core.formula.reading.heading import Heading, read_heading, split_off_parameters
from actcli.core.formula.reading.vocabulary import Known, Scope
from actcli.core.formula.tree import (
    Callee,
    Node,
    X,
    fold,
    literal_of,
    node,
    number,
    parameters_in,
    rebuild,
    with_values,
)
from actcli.core.function import Parameter
from actcli.core.functions.catalogue import ACTIVATIONS, AnyFunction, find
from actcli.errors import FunctionError, locate_errors, quote


def _find_known(name: str) -> Known | None:
    function = find(name)
    return None if function is None else _as_known(function)


@cache  # the grammar asks about one name several times
def _as_known(function: AnyFunction) -> Known:
    if not isinstance(function, Activation):
        raise FunctionError(f"{function.name} takes a whole vector, so it cannot stand in a formula.")
    callee = Callee(function.name, fold(function.tree, recognise_sigmoids), tuple(function.settings.items()))
    return Known(callee, function.keywords, lambda given: function.bind(**given))


_SCOPE = Scope(_find_known, [function.name for function in ACTIVATIONS])


class TypedFormula:
    """`[HEADING] FORMULA [:PARAMETERS]`. What its names mean depends on which parameters are given."""

    def __init__(self, text: str) -> None:
        self._text = text.strip()
        with locate_errors(quote(self._text)):
            self._tokens, self.arguments = split_off_parameters(self._text)
        self.source = self._text[: self._tokens[-1].start].rstrip()

    def _open(self, given: Collection[str], has_heading: bool = True) -> tuple[Heading, Cursor, Scope]:
        cursor = Cursor(self._text, self._tokens)
        heading = read_heading(cursor) if has_heading else Heading("", {})
        names = {*given, *heading.arguments}
        words = {token.text for token in self._tokens}.difference(given)
        is_pasted_body = "input" in words and "x" not in words and not heading.arguments  # of a forward()
        return (
            heading,
            cursor,
            _SCOPE._replace(given=names, variable="input" if is_pasted_body else heading.variable),
        )

    def as_function(self, given: Collection[str], exact_decimals: bool) -> Activation:
        with locate_errors(quote(self.source)):
            heading, cursor, scope = self._open(given)
            tree = parse(cursor, scope, exact_decimals)
            tree = tree if tree.has_x else parse(cursor, scope, exact_decimals=True)
        is_a_power = any(token.kind == "^" for token in self._tokens)  # e^x keeps its own name
        if not (heading.name or is_a_power) and (function := _as_catalogue_call(tree)):
            return function
        return Activation(
            name=heading.name or self.source,
            title="" if heading.name else _legible(self.source, tree),
            source=self.source,
            definition=tree,
            parameters=_parameters(tree, heading.arguments),
        )

    def as_equation(self, given: Collection[str]) -> Equation | None:
        """Its two sides, unless it has only one, or its left side is a new name for a function of x."""
        with locate_errors(quote(self.source)):
            heading, cursor, scope = self._open(given)
            words = [token.text for token in self._tokens[: cursor.at] if token.kind == "name"]
            known = _SCOPE._replace(given=given)
            is_a_side = bool(heading.name) and (find(heading.name) or all(map(known.knows, words)))
            sides = [] if is_a_side else parse_sides(cursor, scope)
            if is_a_side or (heading.name and len(sides) == 1 and not sides[0][1].has_x):
                heading, cursor, scope = self._open(given, has_heading=False)
                sides = parse_sides(cursor, scope)
        if len(sides) < 2:
            return None
        unused = set(given).difference(*(parameters_in(side) for _, side in sides))
        sides = [(text, _with_own_parameters(side, unused)) for text, side in sides]
        tree = node("sub", sides[0][1], sides[1][1])
        return Equation(
            name=self.source,
            source=self.source,
            definition=tree,
            parameters=_parameters(tree, heading.arguments),
            sides_for=lambda settings: [_side(*side, settings) for side in sides],
            could_be_definition=bool(is_a_side) and sides[1][1].has_x,
        )


def _legible(source: str, tree: Node) -> str:
    """A legend shows a formula as it was typed, unless that was LaTeX."""
    if "\\" not in source:
        return source
    from actcli.core.formula.printers.text import as_text

    return as_text(tree)


def _with_own_parameters(side: Node, names: Collection[str]) -> Node:
    """In `elu = -1:alpha=2`, alpha is elu's."""
    if side.op != "call" or not _as_catalogue_call(side):
        return side
    own = zip(dict(side.value.defaults), side.args[1:], strict=True)
    return rebuild(side, [X, *(node("parameter", value=name) if name in names else arg for name, arg in own)])


def _side(text: str, tree: Node, settings: Mapping[str, float]) -> Activation:
    tree = with_values(tree, {name: as_decimal(value) for name, value in settings.items()})
    return _as_catalogue_call(tree) or Activation(name=text, source=text, definition=tree)


def _parameters(tree: Node, declared: Mapping[str, str]) -> tuple[Parameter, ...]:
    """Those of the heading first, with any defaults; then the others, as they come."""
    used = parameters_in(tree)
    return tuple(
        Parameter(name, float(evaluate_constant(declared[name])) if declared.get(name) else math.nan)
        for name in dict.fromkeys([*declared, *used])
        if name in used
    )


def _as_catalogue_call(tree: Node) -> Activation | None:
    """elu(alpha=0.5) is the catalogue's own, with its notes."""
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


def read_constant(text: str) -> Node:
    """The tree of an expression without x, whose decimals are exact."""
    with locate_errors(quote(text.strip())):
        tokens, _ = split_off_parameters(text.strip())
        tree = parse(Cursor(text.strip(), tokens), _SCOPE, exact_decimals=True)
        if tree.has_x or parameters_in(tree) or tokens[-1].kind != "end":
            raise FunctionError("this is no number, since it has x or an unknown name.")
    return tree


def evaluate_constant(text: str) -> Fraction:
    """An expression without x: exactly if it is rational in pi and e, and otherwise to 30 digits."""
    tree = read_constant(text)
    with locate_errors(quote(text.strip())):
        rational = lower(tree)
        if rational.op == "number" and abs(rational.value) < 2**1023:
            return Fraction(rational.value)
        hi, lo = value_of_constant(rational)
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
