"""A function or a derivative as a tree to print, which has the function's own value at every x.

The textbook's rules hold between the places where pieces meet. So the tree is compared with the true
derivative at each such place and once between every two, and is mended where it differs.
"""

import math
import warnings
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.wide import Array
from actcli.core.formula.conditions import as_value, compare, has_pieces
from actcli.core.formula.domain import all_of, domain_conditions
from actcli.core.formula.filling import filled
from actcli.core.formula.identities import recognise_sigmoids, stabilise
from actcli.core.formula.reading.vocabulary import DEFINED
from actcli.core.formula.textbook import Rules
from actcli.core.formula.tidying import tidy
from actcli.core.formula.tree import (
    INFINITE,
    ONE,
    TWO,
    UNDEFINED,
    Node,
    X,
    apply,
    fold,
    node,
    number,
    rebuild,
    with_values,
)
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.zeros import places_of_joins
from actcli.errors import FunctionError, UnsettledWarning


class Wanted(NamedTuple):
    order: int = 0
    wrt: str | None = None  # the parameter that the derivative is taken along, if not x
    keeps_names: bool = False  # of the parameters, whose values are otherwise filled in
    for_code: bool = False


@np.errstate(all="ignore")
def printable(function: Activation, wanted: Wanted) -> Node:
    tree = _textbook_form(function, wanted, Rules(wanted.for_code))
    if not (wanted.order or wanted.for_code) or (wanted.keeps_names and _needs_no_mending(function)):
        return tree
    with warnings.catch_warnings(action="ignore", category=UnsettledWarning):
        checked = _Check(function, wanted)
        tree = checked.within_domain(tree)
        if not checked.faults(tree).any():
            return tree
        other = checked.within_domain(_textbook_form(function, wanted, Rules(wanted.for_code, True)))
        return checked.mended(min(tree, other, key=lambda each: checked.faults(each).sum()))


def _needs_no_mending(function: Activation) -> bool:
    """The tests check the catalogue's own cards. Only those with a logarithm need their domain added."""
    return function in ACTIVATIONS and not any(each.applies("log") for each in function.expression.steps)


def _textbook_form(function: Activation, wanted: Wanted, rules: Rules) -> Node:
    settings = {} if wanted.keeps_names else function.settings
    tree = filled(function.tree, {name: value for name, value in settings.items() if name != wanted.wrt})
    if wanted.for_code:
        tree = rules.written_out(tree, keeps=lambda callee: callee.name in DEFINED and not callee.order)
        tree = fold(filled(tree, {}), _in_stable_form)
    elif wanted.order:
        tree = fold(tree, recognise_sigmoids)
    variable = node("parameter", value=wanted.wrt) if wanted.wrt else X
    forms = [tree]
    for _ in range(wanted.order):  # a second derivative may come out shorter from either form of the first
        slopes = [rules.derivative(form, variable) for form in forms]
        forms = [min(map(tidy, slopes), key=lambda form: form.size), slopes[0]]
    tree = tidy(filled(forms[0], settings)) if wanted.wrt else forms[0]
    return filled(fold(tree, _with_tanh_squared), {})


def _with_tanh_squared(each: Node, args: Sequence[Node]) -> Node:
    """1 − sech²(u) = tanh²(u), which does not cancel."""
    if each.op == "sub" and args[0] is ONE and args[1].applies("sech2"):
        return node("pow", apply("tanh", *args[1].args), TWO)
    return rebuild(each, args)


def _in_stable_form(each: Node, args: Sequence[Node]) -> Node:
    stable = stabilise(each, args)
    if stable.op != "either":
        return stable
    left, right, below, _, above = stable.args
    return node("if", compare(left, "<", right), below, above)


class _Check:
    def __init__(self, function: Activation, wanted: Wanted) -> None:
        self._function, self._wanted = function, wanted
        derivative, order = function.derivative_along(wanted.wrt, wanted.order)
        joins = np.union1d(*(places_of_joins(each.expression.root) for each in (function, derivative)))
        ends = np.concatenate([joins[:1] - abs(joins[:1]) - 1, joins, joins[-1:] + abs(joins[-1:]) + 1])
        between = ends[:-1] * 0.382 + ends[1:] * 0.618 if joins.size else np.array([-0.7, 1.3])
        self._joins = joins
        self._x = np.concatenate([joins, between[np.isfinite(between) & ~np.isin(between, joins)]])
        self._true = derivative.evaluate(self._x, order)
        self._has_value = np.isfinite(function.evaluate(self._x))

    def _values(self, tree: Node) -> Array:
        return Activation(name="printed", definition=with_values(tree, self._function.settings)).evaluate(
            self._x
        )

    def faults(self, tree: Node) -> Array:
        """Where it differs. Where the chain rule met 0·∞, as for x·√x at 0, it may have the limit."""
        values = self._values(tree)
        agrees = np.isclose(values, self._true, rtol=1e-13, atol=1e-300, equal_nan=True)
        faults: Array = ~agrees & ~(np.isnan(self._true) & (self._has_value | np.isinf(values)))
        return faults

    def within_domain(self, tree: Node) -> Node:
        """1/x is the slope of ln(x) only where x ≥ 0. In code, max and comparisons lose a NaN."""
        is_outside = np.isnan(self._true) & ~self._has_value
        loses_nan = self._wanted.for_code and has_pieces(self._function.tree)
        unguarded = (
            is_outside & (loses_nan | ~np.isnan(self._values(tree))) if is_outside.any() else is_outside
        )
        if not unguarded.any():
            return tree
        settings = {} if self._wanted.keeps_names else self._function.settings
        needed = []
        for condition in domain_conditions(filled(Rules().written_out(self._function.tree), settings)):
            fails = self._values(as_value(condition)) == 0
            if (fails & unguarded).any() and is_outside[fails].all():
                needed.append(condition)
        return node("if", all_of(needed), tree, UNDEFINED) if needed else tree

    def mended(self, tree: Node) -> Node:
        faults = self.faults(tree)
        if faults[len(self._joins) :].any():
            raise FunctionError("act cannot write this as one formula.", "act eval gives its values.")
        for x, y in zip(self._x[faults][::-1].tolist(), self._true[faults][::-1].tolist(), strict=True):
            tree = node("if", compare(X, "==", number(x)), _as_tree(y), tree)
        return filled(tidy(tree), {}) if faults.any() and self._wanted.order else tree


def _as_tree(value: float) -> Node:
    """−1/3, for the float nearest to that."""
    if not math.isfinite(value):
        return UNDEFINED if math.isnan(value) else INFINITE if value > 0 else node("neg", INFINITE)
    simple = Fraction(value).limit_denominator(1000)
    if float(simple) != value:
        return number(value)
    return node("div", number(simple.numerator), number(simple.denominator))
