"""A tree with numbers for its parameters, less what they make needless. No value changes."""

from collections.abc import Mapping, Sequence

from actcli.core.formula.algebra import negate
from actcli.core.formula.conditions import HOLDS
from actcli.core.formula.tree import ONE, ZERO, Node, fold, node, rebuild, with_values


def filled(root: Node, settings: Mapping[str, float]) -> Node:
    return fold(with_values(root, settings), _shorten)


def _shorten(each: Node, args: Sequence[Node]) -> Node:
    match each.op, args:
        case "neg", [a]:
            return negate(a)
        case "mul", [a, b] if ONE in (a, b):
            return b if a is ONE else a
        case "div" | "pow", [a, b] if b is ONE:
            return a
        case "add" | "sub", [a, b] if b.op == "number" and b.value <= 0:
            return a if b is ZERO else node("sub" if each.op == "add" else "add", a, negate(b))
        case "and" | "or", [a, b]:
            for one, other in ((a, b), (b, a)):
                if (holds := _decided(one)) is not None:
                    return one if holds == (each.op == "or") else other
        case "if", [condition, then, otherwise] if (holds := _decided(condition)) is not None:
            return then if holds else otherwise
    return rebuild(each, args)


def _decided(condition: Node) -> bool | None:
    """Whether a comparison of two numbers holds."""
    if condition.op != "compare" or any(side.op != "number" for side in condition.args):
        return None
    left, right = (side.value for side in condition.args)
    return HOLDS[condition.value][1 + (left > right) - (left < right)]
