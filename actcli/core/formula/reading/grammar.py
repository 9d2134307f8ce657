"""The one grammar. From the loosest binding to the tightest:

    a if c else b, c ? a : b    or    and    not    < <= > >= == !=    + -    * / and 2x    -a    a^b

Where people read some text in two ways, `doubts` asks which they mean.
"""

from collections.abc import Collection
from functools import reduce

from actcli import limits
from actcli.core.formula.conditions import HOLDS, as_value, compare, cover_everything, is_condition, piecewise
from actcli.core.formula.reading.cursor import Cursor, outside_brackets
from actcli.core.formula.reading.doubts import (
    check_chain_of_comparisons,
    check_implicit_product,
    check_operation,
)
from actcli.core.formula.reading.numbers import in_scientific_notation
from actcli.core.formula.reading.operands import read_power
from actcli.core.formula.reading.state import Reading
from actcli.core.formula.reading.tokens import tokenize
from actcli.core.formula.reading.vocabulary import Scope
from actcli.core.formula.tree import Node, node
from actcli.errors import quote

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN = range(7)
_BINDINGS = {"or": _OR, "and": _AND, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_BINDINGS |= dict.fromkeys(HOLDS, _COMPARISON)
_OPERATIONS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}


def parse(cursor: Cursor, scope: Scope, exact_decimals: bool = False) -> Node:
    """The tree of the tokens from the cursor on.

    Each number is the float64 that it would be as an input, or with `exact_decimals` just what was typed.
    """
    parser = _Parser(cursor, scope, exact_decimals)
    tree = parser.whole_value()
    parser.expect("end")
    return tree


def parse_sides(cursor: Cursor, scope: Scope) -> list[tuple[str, Node]]:
    """The text and the tree of each side of an equation, or of a lone formula. Decimals are exact."""
    parser, sides = _Parser(cursor, scope, exact_decimals=True), list[tuple[str, Node]]()
    outer = list(outside_brackets(parser.tokens))
    if not any(parser.tokens[at].kind in ("if", "?") for at in outer):
        for at in (at for at in outer if parser.tokens[at].kind == "=="):
            parser.tokens[at] = parser.tokens[at]._replace(kind="=")
    while not sides or (len(sides) == 1 and parser.take("=")):
        first, tree = parser.at, parser.whole_value()
        sides.append((parser.typed(first), tree))
    parser.expect("end")
    return sides


def parse_definition(text: str, parameters: Collection[str] = (), scope: Scope = Scope()) -> Node:  # noqa: B008
    """One of our own formulas."""
    return parse(Cursor(text, list(tokenize(text))), Scope(scope.find, given=parameters), exact_decimals=True)


class _Parser(Reading):
    power = read_power

    def whole_value(self) -> Node:
        try:
            tree = as_value(self.expression())
        except RecursionError:  # the caller has left too little of Python's stack for the limit
            raise limits.FORMULA_DEPTH.error() from None
        limits.FORMULA_DEPTH.check(tree.height)
        return tree

    def definition(self, text: str, parameters: Collection[str]) -> Node:
        return parse_definition(text, parameters, self.scope)

    def signed_power(self) -> Node:
        return self._operations(_SIGN)

    def expression(self) -> Node:
        first, tree = self.at, self._operations(_OR)
        if self.take("over"):
            return node("div", as_value(tree), as_value(self._operations(_SUM)))
        if not self.sees("?"):
            return self._choice(as_value(tree)) if self._sees_if() else tree
        condition = self._as_condition(tree, first)
        self.advance()
        with self.nested():
            then = as_value(self.expression())
            self.expect(":")
            return node("if", condition, then, as_value(self.expression()))

    def _sees_if(self) -> bool:
        return self.sees("if") or self.sees(",", "if")

    def _choice(self, value: Node) -> Node:
        """`a if c else b`; or with commas, `a if c, b if d` and `a if c, b otherwise`."""
        cases = []
        while self._sees_if():
            self.take(",")
            self.advance()
            cases.append((value, self._condition()))
            has_comma = self.take(",", ";") is not None
            if self.take("else"):
                with self.nested():
                    return piecewise(cases, as_value(self.expression()))
            if cover_everything([condition for _, condition in cases]):
                self.at -= has_comma
                return piecewise(cases)
            if has_comma:
                value = as_value(self._operations(_OR))
                if self.take("else"):
                    return piecewise(cases, value)
        raise self.mistake("this if has no else.", "Write a if x > 0 else b.")

    def cases(self) -> Node:
        cases: list[tuple[Node, Node]] = []
        otherwise = None
        while otherwise is None and not (cases and self.sees("esac")):
            self.take("&")
            value = as_value(self._operations(_SUM))
            while self.take(",", ";", ":", "&", "and", "if"):  # && reads as "and"
                pass
            if self.take("else"):
                otherwise = value
            else:
                cases.append((value, self._condition()))
            self.take(",", ";", ".")
            if not self.sees("esac"):
                self.expect("row")
        self.expect("esac")
        return piecewise(cases, otherwise)

    def _condition(self) -> Node:
        first = self.at
        with self.nested(is_condition=True):
            return self._as_condition(self._operations(_OR), first)

    def _as_condition(self, tree: Node, first: int) -> Node:
        if not is_condition(tree):
            cause = f"{quote(self.typed(first))} is no condition."
            raise self.mistake(cause, "Compare two values, as in x > 0.", at=first)
        return tree

    def _operations(self, least: int) -> Node:
        """Operands, and the operators between them that bind at least so tightly."""
        first = self.at
        left = self._with_prefix() if self.peek().kind in ("+", "-", "not", "!") else self.power()
        while (operator := self._operator_after(left)) and (binding := _BINDINGS[operator[0]]) >= least:
            kind, length = operator
            if binding == _COMPARISON:
                left = self._comparisons(as_value(left))
                continue
            if binding < _NOT:
                self._as_condition(left, first)
            if length == 0:
                check_implicit_product(self)
            may_be_one_number = self.peek().text == r"\times" and not self.exact_decimals
            second = self.at = self.at + length
            right = self._operations(binding + 1)
            if binding < _NOT:
                left = node(kind, left, self._as_condition(right, second))
            else:
                check_operation(self, kind, first, second, left, right)
                one_number = in_scientific_notation(left, right) if may_be_one_number else None
                left = one_number or node(_OPERATIONS[kind], as_value(left), as_value(right))
        return left

    def _with_prefix(self) -> Node:
        prefix, first = self.advance().kind, self.at
        with self.nested():
            operand = self._operations(_NOT if prefix == "not" else _SIGN)
        if prefix in ("not", "!"):
            return node("not", self._as_condition(operand, first))
        return node("neg", as_value(operand)) if prefix == "-" else as_value(operand)

    def _operator_after(self, left: Node) -> tuple[str, int] | None:
        """The next operator, and how many tokens spell it: none, for an implicit product."""
        kind = self.peek().kind
        if kind == "|" and not self.context.is_in_bars:
            if self.sees("|", "|") and self.touches(1):
                return "or", 2
            if not self.sees_factor() or (is_condition(left) and self.peek(1).kind in ("(", "!")):
                return "or", 1
        if kind == "=" and self.context.is_condition:
            return "==", 1
        if kind == "&" or kind in _BINDINGS:
            return "and" if kind == "&" else kind, 1
        return ("*", 0) if self.sees_factor() else None

    def _comparisons(self, left: Node) -> Node:
        """A chain such as 0 < x < 6."""
        links: list[Node] = []
        while (operator := self._operator_after(left)) and operator[0] in HOLDS:
            if links:
                check_chain_of_comparisons(self)
            self.advance()
            right = as_value(self._operations(_SUM))
            links.append(compare(left, operator[0], right))
            left = right
        return reduce(lambda a, b: node("and", a, b), links)
