"""From a tree as it was typed to one of few operations, ready to differentiate and evaluate."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from actcli.core.formula.algebra import absolute, greater, lesser
from actcli.core.formula.conditions import HOLDS
from actcli.core.formula.derivative import derivative
from actcli.core.formula.identities import stabilise_for_evaluating
from actcli.core.formula.tree import ONE, ZERO, Node, body_of, fold, node, number, rebuild

ARITHMETIC: dict[str, Callable[..., Any]] = {
    "neg": operator.neg,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
}
_MOST_BITS = 10_000  # of a constant that is worked out in advance
_MOST_MULTIPLIED = 64  # a greater power goes through its logarithm


def lower(root: Node) -> Node:
    return fold(root, _lower_node)


def _lower_node(each: Node, args: Sequence[Node]) -> Node:
    if each.op in ARITHMETIC and all(arg.op == "number" and _size(arg.value) < _MOST_BITS for arg in args):
        is_defined = not (each.op == "div" and args[1] is ZERO)
        return (
            number(ARITHMETIC[each.op](*(arg.value for arg in args))) if is_defined else rebuild(each, args)
        )
    match each.op, args:
        case "abs", [a]:
            return absolute(a)
        case "max", [a, b]:
            return greater(a, b)
        case "min", [a, b]:
            return lesser(a, b)
        case "mul" | "div", [a, b] if b is ONE:
            return a
        case "mul", [a, b] if a is ONE:
            return b
        case "clip", [a, low, high]:
            return lesser(greater(a, low), high)
        case "sign", [a]:
            return node("branch", a, ZERO, number(-1), ZERO, ONE)
        case "if", [condition, then, otherwise]:
            return _choice(condition, then, otherwise)
        case "pow", [a, b] if (
            b.op == "number" and b.value.denominator == 1 and 0 < abs(b.value) <= _MOST_MULTIPLIED
        ):
            power = _power_by_squaring(a, abs(int(b.value)))
            return power if b.value > 0 else _lower_node(node("div", ONE, power), [ONE, power])
        case "call", _:
            body = lower(each.value.body)
            for _ in range(each.value.order):
                body = derivative(body)
            return body_of(each, body, args)
    return stabilise_for_evaluating(each, args)


def _size(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power_by_squaring(a: Node, count: int) -> Node:
    if count == 1:
        return a
    half = _power_by_squaring(a, count // 2)
    square = _lower_node(node("mul", half, half), [half, half])
    return _lower_node(node("mul", square, a), [square, a]) if count % 2 else square


def _choice(condition: Node, then: Node, otherwise: Node) -> Node:
    match condition.op, condition.args:
        case "not", [a]:
            return _choice(a, otherwise, then)
        case "and", [a, b]:
            return _choice(a, _choice(b, then, otherwise), otherwise)
        case "or", [a, b]:
            return _choice(a, then, _choice(b, then, otherwise))
    return node(
        "branch", *condition.args, *(then if holds else otherwise for holds in HOLDS[condition.value])
    )
