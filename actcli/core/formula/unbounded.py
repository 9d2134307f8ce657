"""A lowered tree evaluated as a network would do it: in plain float64, with no bounds and few calls."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from actcli.core.arithmetic.arrays import select
from actcli.core.arithmetic.wide import Array
from actcli.core.formula.basis import BASIS
from actcli.core.formula.bound_rules import choose
from actcli.core.formula.bounded import CONSTANTS
from actcli.core.formula.derivative import derivative
from actcli.core.formula.identities import as_hyperbola
from actcli.core.formula.lowering import lower
from actcli.core.formula.tree import Node, X, fold, node, rebuild, topological_order

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "neg": np.negative,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
}


class PlainProgram:
    """A tree's derivative of some order. Its parameters stay free, since training may change them."""

    def __init__(self, tree: Node, parameters: tuple[str, ...], order: int) -> None:
        root = lower(tree)
        for _ in range(order):
            root = derivative(root)
        inputs = [X, *(node("parameter", value=name) for name in parameters)]
        steps = [each for each in topological_order(fold(root, _without_checks)) if each not in inputs]
        numbers = [each for each in steps if not each.args]
        operations = [each for each in steps if each.args]
        place = {each: at for at, each in enumerate([*inputs, *numbers, *operations])}
        self._numbers = [np.float64(CONSTANTS.get(each.op, each.value)) for each in numbers]
        self._steps = [(_operation(each), [place[arg] for arg in each.args]) for each in operations]
        self._result = place[steps[-1]] if steps else 0

    def __call__(self, x: Array, *settings: float) -> Array:
        values = [x, *settings, *self._numbers]
        for operation, operands in self._steps:
            values.append(operation(*[values[at] for at in operands]))
        y: Any = values[self._result]
        return y if isinstance(y, np.ndarray) else np.full(x.shape, y)

    @np.errstate(all="raise", under="ignore")
    def unless_it_overflows(self, x: Array, *settings: float) -> Array | None:
        """None where some step overflows or has no value, since later ones may hide that."""
        try:
            return self(x, *settings)
        except FloatingPointError:
            return None


class PlainPrograms(dict[int, PlainProgram]):
    """A tree's programs by order, each made when it is first asked for."""

    def __init__(self, tree: Node, parameters: tuple[str, ...]) -> None:
        self._tree, self._parameters = tree, parameters

    def __missing__(self, order: int) -> PlainProgram:
        return self.setdefault(order, PlainProgram(self._tree, self._parameters, order))


@cache
def programs_of(tree: Node, parameters: tuple[str, ...]) -> PlainPrograms | None:
    """None for a tree with a logarithm or a root whose argument may reach the edge of its domain."""
    applied = [each for each in topological_order(lower(tree)) if each.op == "apply"]
    has_edge = any(BASIS[each.value].least > -np.inf and not as_hyperbola(each) for each in applied)
    return None if has_edge else PlainPrograms(tree, parameters)


def _without_checks(each: Node, args: Sequence[Node]) -> Node:
    return args[1] if each.op == "within" else args[0] if each.op == "two_sided" else rebuild(each, args)


def _operation(each: Node) -> Callable[..., Any]:
    match each.op, each.args:
        case "apply", _:
            return BASIS[each.value].approximate
        case "branch", [left, _, _, _, above] if each.value:
            extreme = np.maximum if above is left else np.minimum
            return lambda left, right, *_: extreme(left, right)
        case "branch" | "either", [_, _, below, at, above] if at is below or at is above:
            compare = np.greater if at is below else np.greater_equal
            return lambda left, right, below, _, above: select(compare(left, right), above, below)
        case "branch", _:
            return lambda left, right, *pieces: choose(left - right, pieces)
    return _OPERATIONS[each.op]
