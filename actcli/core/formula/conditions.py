"""Conditions, and choices among pieces."""

from collections.abc import Mapping, Sequence
from itertools import product

from actcli.core.formula.tree import ONE, UNDEFINED, ZERO, Node, fold, node, rebuild, topological_order

# Whether each comparison holds for left < right, left = right and left > right.
HOLDS = {
    "<": (True, False, False),
    "<=": (True, True, False),
    ">": (False, False, True),
    ">=": (False, True, True),
    "==": (False, True, False),
    "!=": (True, False, True),
}
_MOST_COMPARED = 6  # pairs of values, each of which triples the orders to try

Sides = tuple[Node, ...]


def compare(left: Node, sign: str, right: Node) -> Node:
    return node("compare", left, right, value=sign)


def is_condition(each: Node) -> bool:
    return each.op in ("compare", "and", "or", "not")


def as_value(each: Node) -> Node:
    """A condition counts as 1 or 0, as NumPy has it in x*(x > 0)."""
    return node("if", each, ONE, ZERO) if is_condition(each) else each


def has_pieces(root: Node) -> bool:
    return any(
        each.op in ("if", "max", "min", "clip", "abs", "sign")
        or (each.op == "call" and has_pieces(each.value.body))
        for each in topological_order(root)
    )


def assuming(condition: Node, is_true: bool, root: Node) -> Node:
    """A tree without the choices that are settled where a condition is true, or where it is false."""

    def settle(each: Node, args: Sequence[Node]) -> Node:
        if each.op == "if" and cover_everything([unless, each.args[0]]):
            return args[1]
        if each.op == "if" and cover_everything([unless, node("not", each.args[0])]):
            return args[2]
        return rebuild(each, args)

    unless = node("not", condition) if is_true else condition
    return fold(root, settle)


def piecewise(cases: Sequence[tuple[Node, Node]], otherwise: Node | None = None) -> Node:
    """The value of the first case, a value and a condition, that holds. It is undefined where none does."""
    if otherwise is None and cover_everything([condition for _, condition in cases]):
        *cases, (otherwise, _) = cases
    tree = otherwise or UNDEFINED
    for value, condition in reversed(cases):
        tree = node("if", condition, value, tree)
    return tree


def cover_everything(conditions: Sequence[Node]) -> bool:
    """Whether one of them holds, however the values that they compare are ordered."""
    compared: list[Sides] = []
    for sides in (sides for condition in conditions for sides in _compared_in(condition)):
        compared += [] if sides in compared or sides[::-1] in compared else [sides]
    return len(compared) <= _MOST_COMPARED and all(
        any(_holds(condition, dict(zip(compared, orders, strict=True))) for condition in conditions)
        for orders in product(range(3), repeat=len(compared))
    )


def _compared_in(condition: Node) -> list[Sides]:
    if condition.op == "compare":
        return [condition.args]
    return [sides for part in condition.args for sides in _compared_in(part)]


def _holds(condition: Node, orders: Mapping[Sides, int]) -> bool:
    if condition.op == "compare":
        sides = condition.args
        return HOLDS[condition.value][orders[sides] if sides in orders else 2 - orders[sides[::-1]]]
    parts = [_holds(part, orders) for part in condition.args]
    return all(parts) if condition.op == "and" else any(parts) if condition.op == "or" else not parts[0]
