"""The conditions under which a formula has a value."""

from collections.abc import Sequence
from functools import reduce

from actcli.core.formula.algebra import negate
from actcli.core.formula.basis import BASIS
from actcli.core.formula.conditions import compare
from actcli.core.formula.tree import UNDEFINED, ZERO, Node, fold, is_fractional_power, node, number


def domain_conditions(root: Node) -> list[Node]:
    """Those of its logarithms, roots and powers, the innermost first. The tree holds no calls."""
    return fold(root, _conditions)


def all_of(conditions: Sequence[Node]) -> Node:
    """A lone 0 ≤ x is turned round; beside x ≤ 1 it makes a chain."""
    first, *others = conditions
    if not others and first.value == "<=" and first.args[0].op == "number":
        return compare(first.args[1], ">=", first.args[0])
    return reduce(lambda a, b: node("and", a, b), conditions)


def _conditions(each: Node, inner: Sequence[list[Node]]) -> list[Node]:
    if each.op in ("if", "and", "or"):  # each evaluates a part only where it needs it
        holds, fails = each.args[0], node("not", each.args[0])
        unneeded = zip([holds] if each.op == "or" else [fails, holds], inner[1:], strict=False)
        return inner[0] + [node("or", where, all_of(needs)) for where, needs in unneeded if needs]
    own = []
    if is_fractional_power(each):
        own.append(_at_least(each.args[0], ZERO))
    elif each.op == "apply" and each is not UNDEFINED and (least := BASIS[each.value].least) > float("-inf"):
        own.append(_at_least(each.args[0], number(least)))
    return list(dict.fromkeys([*(condition for needs in inner for condition in needs), *own]))


def _at_least(value: Node, least: Node) -> Node:
    if value.op == "neg":
        return compare(value.args[0], "<=", negate(least))
    if value.op == "sub" and least is ZERO:
        return compare(value.args[1], "<=", value.args[0])
    return compare(least, "<=", value)
