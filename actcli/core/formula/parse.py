"""Text to a tree. Python's parser reads it, and nothing in it is ever run."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from actcli import limits
from actcli.core.formula.basis import BASIS
from actcli.core.formula.tree import ONE, ZERO, Callee, Node, X, apply, node, number
from actcli.errors import FunctionError, format_count, nearest, quote

_PRIME = "ʹ"  # a letter, so that Python takes it for part of a name
_RESPELLED = {"^": "**", "'": _PRIME, "′": _PRIME, "’": _PRIME, "″": _PRIME * 2, "−": "-", "·": "*", "×": "*"}
_RESPELLED |= {"π": "pi", "σ": "sigmoid", "Φ": "Phi", "≤": "<=", "≥": ">=", "\n": " ", "\r": " ", "\xa0": " "}
_PREFIXES = ("np", "numpy", "math", "torch", "F", "torch.nn.functional", "torch.special")
_SYNONYMS = {
    "ln": "log",
    "arctan": "atan",
    "maximum": "max",
    "minimum": "min",
    "clamp": "clip",
    "power": "pow",
}
_SYNONYMS |= {"fabs": "abs", "absolute": "abs", "sgn": "sign", "arcsinh": "asinh", "arctanh": "atanh"}
_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_OPERAND_COUNTS = {"abs": 1, "sign": 1, "pow": 2} | {name: 1 for name in BASIS if BASIS[name].is_typed}
_DERIVED = {
    "square": "x^2",
    "rsqrt": "1/sqrt(x)",
    "tan": "sin(x)/cos(x)",
    "log2": "log(x)/log(2)",
    "log10": "log(x)/log(10)",
    "asinh": "log(x + sqrt(x^2 + 1)) if x > 0 else -log(sqrt(x^2 + 1) - x)",
    "atanh": "(log1p(x) - log1p(-x))/2",
}
_OPERAND_COUNTS |= dict.fromkeys(_DERIVED, 1)
BUILT_IN = (*_OPERAND_COUNTS, "max", "min", "clip", "where", *_SYNONYMS)
_MOST_PRIMES = 3


class Known(NamedTuple):
    """A function that the caller knows by some name."""

    callee: Callee
    keywords: Mapping[str, str]  # each way to name a parameter, and its real name
    check: Callable[[dict[str, float]], object]  # raises for parameters that it does not allow


class Names(NamedTuple):
    find: Callable[[str], Known | None] = lambda _: None
    every: Collection[str] = ()  # for suggestions


def parse(text: str, names: Names = Names(), exact_decimals: bool = False, offset: int = 0) -> Node:  # noqa: B008
    """Each number is the float64 that it would be as an input, or with `exact_decimals` just what was typed.

    `offset` is where the text starts in what the user typed.
    """
    limits.FORMULA_LENGTH.check(len(text))
    return _Parser(text, names, exact_decimals, offset).parse()


class _Parser:
    def __init__(self, text: str, names: Names, exact_decimals: bool, offset: int) -> None:
        self._text, self._names, self._exact_decimals, self._offset = text, names, exact_decimals, offset
        start = len(text) - len(text.lstrip())
        pieces = [(at, _RESPELLED.get(text[at], text[at])) for at in range(start, len(text))]
        self._source = "".join(piece for _, piece in pieces)
        # ast counts bytes of what it was given; messages count characters of what was typed.
        self._places = [at for at, piece in pieces for _ in piece.encode("utf-8", "replace")] + [len(text)]

    def parse(self) -> Node:
        if odd := re.search(r"[^\w\s.,()+\-*/<>=!%&|~]|[²³¹⁰-⁹]", self._source):
            hint = (
                "Write a power as x^2."
                if odd[0].isalnum()
                else "A formula holds numbers, names, + - * / ^ and ( )."
            )
            raise self._fault(
                self._place_of_character(odd.start()), f"{quote(odd[0])} has no meaning here.", hint
            )
        self._check_parentheses()
        try:
            with warnings.catch_warnings(action="ignore"):
                expression = ast.parse(self._source, mode="eval").body
        except SyntaxError as error:
            raise self._syntax_fault(error) from None
        except (ValueError, RecursionError, MemoryError):
            raise limits.FORMULA_DEPTH.error() from None
        return self._value(expression, 0)

    def _place_of_character(self, position: int) -> int:
        return self._places[len(self._source[:position].encode("utf-8", "replace"))]

    def _fault(self, where: ast.expr | int, cause: str, hint: str = "") -> FunctionError:
        place = where if isinstance(where, int) else self._places[where.col_offset]
        return FunctionError(cause, hint, column=self._offset + place + 1)

    def _text_of(self, each: ast.expr) -> str:
        return self._text[self._places[each.col_offset] : self._places[each.end_col_offset or -1]]

    def _check_parentheses(self) -> None:
        opened = []
        for at, character in enumerate(self._text):
            if character == "(":
                opened.append(at)
                limits.FORMULA_DEPTH.check(len(opened))
            elif character == ")" and not opened:
                raise self._fault(at, "this ) closes nothing.", "Remove it, or add its (.")
            elif character == ")":
                opened.pop()
        if opened:
            raise self._fault(opened[-1], "this ( is never closed.", "Add its ).")

    def _syntax_fault(self, error: SyntaxError) -> FunctionError:
        if primed := re.search(r"\)\s*['′]", self._text):
            return self._fault(
                primed.end() - 1, "a prime follows a function's name.", "Write tanh'(x), or use --deriv."
            )
        if reserved := re.search(r"\blambda\b", self._text):
            return self._fault(
                reserved.start(), "lambda is a reserved word.", "Give the parameter another name."
            )
        if bars := re.search(r"\|", self._text):
            return self._fault(bars.start(), "bars have no meaning here.", "Write abs(x).")
        words = re.sub(r"\b(if|else|and|or|not)\b", lambda word: "," * len(word[0]), self._text)
        touching = r"(?<![\w.])(?>[\d.]+(?:[eE][+-]?\d+)?)\s*(?=[^\W\d])|\)\s*(?=\w)|\w\s+(?=\w)"
        if product := re.search(touching, words):
            return self._fault(
                product.end(), "an operator is missing.", "Write products with *, and calls with ( )."
            )
        if "if" in re.findall(r"\w+", self._text) and "else" not in self._text:
            return self._fault(len(self._text), "this if has no else.", "Write a if x > 0 else b.")
        place = (
            self._place_of_character(min(error.offset - 1, len(self._source)))
            if error.offset
            else len(self._text)
        )
        return self._fault(
            place, "the formula cannot go on this way.", "Is a value missing? An example: x*tanh(exp(x))"
        )

    def _value(self, each: ast.expr, depth: int) -> Node:
        limits.FORMULA_DEPTH.check(depth := depth + 1)
        match each:
            case ast.Constant():
                return self._number(each)
            case ast.Name() | ast.Attribute():
                return self._name(each)
            case ast.UnaryOp(op=ast.UAdd()):
                return self._value(each.operand, depth)
            case ast.UnaryOp(op=ast.USub()):
                return node("neg", self._value(each.operand, depth))
            case ast.BinOp() if type(each.op) in _OPERATORS:
                return node(
                    _OPERATORS[type(each.op)], self._value(each.left, depth), self._value(each.right, depth)
                )
            case ast.IfExp():
                condition = self._condition(each.test, depth)
                return node("if", condition, self._value(each.body, depth), self._value(each.orelse, depth))
            case ast.Compare():  # as NumPy has it in x*(x > 0)
                return node("if", self._condition(each, depth), ONE, ZERO)
            case ast.Call():
                return self._call(each, depth)
        raise self._fault(
            each, f"{quote(self._text_of(each))} is no value in a formula.", "The operators are + - * / ^."
        )

    def _condition(self, each: ast.expr, depth: int) -> Node:
        limits.FORMULA_DEPTH.check(depth := depth + 1)
        match each:
            case ast.Compare() if all(type(op) in _COMPARISONS for op in each.ops):
                sides = [self._value(side, depth) for side in (each.left, *each.comparators)]
                links = [
                    node("compare", *sides[at : at + 2], value=_COMPARISONS[type(op)])
                    for at, op in enumerate(each.ops)
                ]
                return reduce(lambda a, b: node("and", a, b), links)
            case ast.BoolOp():
                op = "and" if isinstance(each.op, ast.And) else "or"
                return reduce(
                    lambda a, b: node(op, a, b), [self._condition(part, depth) for part in each.values]
                )
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
                op = "and" if isinstance(each.op, ast.BitAnd) else "or"
                return node(op, self._condition(each.left, depth), self._condition(each.right, depth))
            case ast.UnaryOp(op=ast.Not() | ast.Invert()):
                return node("not", self._condition(each.operand, depth))
        raise self._fault(
            each, f"{quote(self._text_of(each))} is no condition.", "Compare two values, as in x > 0."
        )

    def _number(self, each: ast.Constant) -> Node:
        text = self._text_of(each).replace("−", "-")
        if not re.fullmatch(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,4})?", text):
            raise self._fault(each, f"{quote(text)} is not a decimal number.")
        if math.isinf(float(text)):
            raise self._fault(each, f"{quote(text)} is too large for float64.")
        return number(Fraction(text) if self._exact_decimals else float(text))

    def _name_of(self, each: ast.expr) -> tuple[str, int]:
        """A name less any prefix such as np., and how many primes it has."""
        if isinstance(each, ast.Attribute) and re.search(r"\bx\b", self._text_of(each.value)):
            raise self._fault(each, "act does not know methods.", f"Write {each.attr}(x).")
        if isinstance(each, ast.Attribute) and ast.unparse(each.value) not in _PREFIXES:
            raise self._fault(
                each, f"act does not know {quote(self._text_of(each.value))}.", "Leave the prefix out."
            )
        if not isinstance(each, ast.Name | ast.Attribute):
            raise self._fault(
                each, f"{quote(self._text_of(each))} is not a function.", "Write products with *."
            )
        spelled = each.id if isinstance(each, ast.Name) else each.attr
        name = spelled.rstrip(_PRIME)
        if len(spelled) - len(name) > _MOST_PRIMES:
            raise self._fault(each, f"a name may have up to {_MOST_PRIMES} primes.")
        return name, len(spelled) - len(name)

    def _name(self, each: ast.expr) -> Node:
        name, primes = self._name_of(each)
        if name in ("x", "pi", "e") and not primes:
            return node(name)
        if name in ("inf", "nan"):
            raise self._fault(each, "a formula's numbers are finite.")
        is_function = name in BUILT_IN and name not in ("min", "max")  # alone, those are parameters
        if primes or is_function or isinstance(each, ast.Attribute) or self._names.find(name):
            return self._apply(each, [X], {})
        return node("parameter", value=name)

    def _call(self, call: ast.Call, depth: int) -> Node:
        name, _ = self._name_of(call.func)
        if name == "where" and len(call.args) == 3 and not call.keywords:
            condition = self._condition(call.args[0], depth)
            return node("if", condition, *(self._value(arg, depth) for arg in call.args[1:]))
        if _SYNONYMS.get(name, name) == "clip" and any(self._text_of(arg) == "None" for arg in call.args):
            raise self._fault(call, "None is no number.", "Write max(x, 0) or min(x, 6) for one end.")
        operands = [self._value(arg, depth) for arg in call.args]
        keywords = {each.arg or "**": self._value(each.value, depth) for each in call.keywords}
        if len(keywords) < len(call.keywords):
            raise self._fault(call, "a parameter is given twice.")
        return self._apply(call.func, operands or [X], keywords)

    def _apply(self, where: ast.expr, operands: list[Node], keywords: dict[str, Node]) -> Node:
        name, primes = self._name_of(where)
        name = _SYNONYMS.get(name, name)
        is_plain = len(operands) == _OPERAND_COUNTS.get(name) and not keywords
        if not is_plain and (known := self._names.find(name)):
            return self._call_of(known, where, primes, operands, keywords)
        if name not in BUILT_IN:
            match = nearest(name, [*BUILT_IN, *self._names.every])
            is_typo = (
                match and match not in name and abs(len(match) - len(name)) < 2 and match[:-2] != name[:-2]
            )
            hint = (
                f"Did you mean {match}?" if is_typo else "Write it out with exp, log and those in act list."
            )
            hint = "Write products with *." if len(name) == 1 or name == "pi" else hint
            raise self._fault(where, f"unknown function {quote(name)}.", hint)
        if primes:
            body = self._built_in(name, where, [X], keywords)
            return self._call_of(Known(Callee(name, body), {}, lambda _: None), where, primes, operands, {})
        return self._built_in(name, where, operands, keywords)

    def _built_in(self, name: str, where: ast.expr, operands: list[Node], keywords: dict[str, Node]) -> Node:
        if name == "clip":
            ends = dict(zip(("min", "max"), operands[1:], strict=False))
            named = {key.removeprefix("a_"): value for key, value in keywords.items()}
            if len(operands) > 3 or not (ends or named) or set(named) - ({"min", "max"} - set(ends)):
                raise self._fault(
                    where, "clip takes a value and its ends.", "Write clip(x, -1, 1) or clamp(x, min=0)."
                )
            ends |= named
            if len(ends) == 2:
                return node("clip", operands[0], ends["min"], ends["max"])
            return node("max" if "min" in ends else "min", operands[0], *ends.values())
        if name in ("max", "min") and len(operands) > 1 and not keywords:
            return reduce(lambda a, b: node(name, a, b), operands)
        if keywords or len(operands) != _OPERAND_COUNTS.get(name):
            count = _OPERAND_COUNTS.get(name, 3 if name == "where" else 2)
            raise self._fault(where, f"{name} takes {format_count(count, 'argument')}, with no keywords.")
        if name in _DERIVED:
            return node("call", operands[0], value=Callee(name, parse(_DERIVED[name])))
        return apply(name, operands[0]) if name in BASIS else node(name, *operands)

    def _call_of(
        self, known: Known, where: ast.expr, primes: int, operands: list[Node], keywords: dict[str, Node]
    ) -> Node:
        callee, defaults = known.callee, dict(known.callee.defaults)
        has = f"It has {', '.join(defaults) or 'no parameters'}."
        if len(operands) > 1 + len(defaults):
            raise self._fault(where, f"{callee.name} is given too many arguments.", has)
        given = dict(zip(defaults, operands[1:], strict=False))
        for keyword, value in keywords.items():
            if keyword not in known.keywords:
                raise self._fault(where, f"{callee.name} has no parameter {quote(keyword)}.", has)
            if known.keywords[keyword] in given:
                raise self._fault(where, f"{keyword} is given twice.")
            given[known.keywords[keyword]] = value
        literals = {
            name: literal for name, value in given.items() if (literal := literal_of(value)) is not None
        }
        if len(literals) == len(given):
            known.check(literals)
        parameters = [given.get(name, number(default)) for name, default in defaults.items()]
        return node("call", operands[0], *parameters, value=callee._replace(order=primes))


def literal_of(each: Node) -> float | None:
    """The value of a plain number, with or without a minus sign."""
    if each.op == "neg" and each.args[0].op == "number":
        return -float(each.args[0].value)
    return float(each.value) if each.op == "number" else None
