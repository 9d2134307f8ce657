"""A tree as one expression of NumPy, PyTorch or C."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from actcli.core.formula.algebra import negate
from actcli.core.formula.printers.constants import with_constants_worked_out
from actcli.core.formula.printers.languages import ATOM, SIGN, WRITTEN_OUT, Language, Operator, name_of
from actcli.core.formula.printers.text import Printed, digits_of
from actcli.core.formula.reading.grammar import parse_definition
from actcli.core.formula.textbook import Rules
from actcli.core.formula.tree import ONE, Node, X, fold, node, rebuild, substitute

_LONGEST = 100_000  # characters; shared subtrees can double an expression at every level


def as_code(root: Node, language: Language) -> str:
    """Empty if it is too long. The tree has no parameters, and calls only what every formula knows."""
    tree = Rules(for_code=True).written_out(root, keeps=lambda callee: callee.name not in language.lacks)
    tree = fold(tree, lambda each, args: _in_its_functions(rebuild(each, args), language))
    tree = fold(tree, lambda each, args: _with_fewer_brackets(rebuild(each, args)))
    tree = fold(with_constants_worked_out(tree), lambda each, args: language.adapt(rebuild(each, args)))
    try:
        text = fold(tree, lambda each, args: _render(each, args, language)).text
    except OverflowError:
        return ""
    return text if tree.has_x else language.array_of.format(text)


def _in_its_functions(each: Node, language: Language) -> Node:
    if (name := name_of(each)) not in language.lacks:
        return each
    others = dict(zip("yz", each.args[1:], strict=False))
    return substitute(parse_definition(WRITTEN_OUT[name], others), others, each.args[0])


def _with_fewer_brackets(each: Node) -> Node:
    if each.op == "mul" and each.args[1].op == "div" and each.args[1].args[0] is ONE:  # a·(1/b)
        return node("div", each.args[0], each.args[1].args[1])
    return _negated(each.args[0]) if each.op == "neg" else each


def _negated(each: Node) -> Node:
    """−a·b, which needs no brackets, for −(a·b)."""
    return (
        rebuild(each, [_negated(each.args[0]), each.args[1]]) if each.op in ("mul", "div") else negate(each)
    )


def _render(each: Node, args: Sequence[Printed], language: Language) -> Printed:
    if sum(len(arg.text) for arg in args) > _LONGEST:
        raise OverflowError
    if each.op in ("number", "float"):
        return _number(each.value if each.op == "number" else float(each.value), language)
    if each is X:
        return Printed("x", ATOM)
    if each.op == "pow" and each.args[1].op == "number" and args[1].text.removesuffix(".0").isdigit():
        args = [args[0], Printed(args[1].text.removesuffix(".0"), ATOM)]
    spelling = language.array_of if each.op == "array" else language.spellings.get(name_of(each))
    if isinstance(spelling, Operator):
        bracketed = zip(args, spelling.operands, strict=True)
        texts = [arg.text if arg.binding >= least else f"({arg.text})" for arg, least in bracketed]
        return Printed(spelling.template.format(*texts), spelling.binding)
    template = spelling or f"{language.prefix}{name_of(each)}({', '.join(['{}'] * len(args))})"
    return Printed(template.format(*(arg.text for arg in args)), ATOM)


def _number(value: Fraction | float, language: Language) -> Printed:
    if isinstance(value, float) and not math.isfinite(value):
        size = language.nan if math.isnan(value) else language.infinity
    elif language.in_float32:
        size = str(np.float32(abs(float(value)))) + "f"
    else:
        size = digits_of(abs(Fraction(value)))
    size += ".0" if size.isdigit() else ""  # C would divide whole numbers as integers
    return Printed(f"-{size}", SIGN) if value < 0 else Printed(size, ATOM)
