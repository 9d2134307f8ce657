"""The parts of a tree that have no x, worked out for code."""

from collections.abc import Sequence

from actcli.core.formula.conditions import HOLDS, as_value, compare, is_condition
from actcli.core.formula.expression import value_of_constant
from actcli.core.formula.lowering import lower
from actcli.core.formula.tree import ONE, ZERO, Node, fold, node, rebuild

_SIGNS = {holds: sign for sign, holds in HOLDS.items()}


def with_constants_worked_out(root: Node) -> Node:
    """Each such value becomes a `float` node, correctly rounded, and each such condition is decided."""
    return _as_float(fold(root, _work_out))


def _as_float(each: Node) -> Node:
    if each.has_x or each.op == "float" or (each.op == "number" and abs(each.value) < 2**1023):
        return each
    return node("float", value=repr(value_of_constant(lower(each))[0]))


def _holds(condition: Node) -> bool:
    return bool(value_of_constant(lower(as_value(condition)))[0])


def _work_out(each: Node, args: Sequence[Node]) -> Node:
    fixed = [arg for arg in args if not arg.has_x]
    if len(fixed) in (0, len(args)):
        return rebuild(each, args)
    if each.op == "if" and not args[0].has_x:
        return args[1] if _holds(args[0]) else args[2]
    if each.op in ("and", "or"):
        return fixed[0] if _holds(fixed[0]) == (each.op == "or") else args[args[0] is fixed[0]]
    if each.op == "compare":
        return _comparison_with_float(args[0], args[1], each.value)
    return rebuild(each, [arg if is_condition(arg) else _as_float(arg) for arg in args])


def _comparison_with_float(left: Node, right: Node, sign: str) -> Node:
    """The float 0.2 is a little over 1/5, so x ≤ 1/5 becomes x < 0.2."""
    constant = left if right.has_x else right
    is_float = (
        constant.op == "number" and abs(constant.value) < 2**1023 and float(constant.value) == constant.value
    )
    if not is_float and (rest := value_of_constant(lower(constant))[1]):
        below, _, above = HOLDS[sign]
        holds = (below, below if (rest > 0) == (constant is right) else above, above)
        if holds not in _SIGNS:  # no float is equal to it
            return compare(ZERO, "<" if below else ">", ONE)
        sign = _SIGNS[holds]
    return compare(_as_float(left), sign, _as_float(right))
