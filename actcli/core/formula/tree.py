"""The tree that every pass works on. Equal subtrees are one object, so each is worked on once.

| op | args | value |
| x, pi, e | | |
| number | | a Fraction |
| parameter | | its name |
| neg, add, sub, mul, div, pow, abs, sign, max, min, clip | the operands | |
| apply | the argument | the name of a function in `basis` |
| call | the argument, then the parameters | a Callee |
| if | a condition, then, else | |
| compare; and, or, not | the operands | <, <=, >, >=, == or != |

`lowering` leaves only the leaves, arithmetic, apply, and four more:

| branch | left, right, then the results for left < right, = and > | true for max and min |
| either | the same, where the results are forms of one function, and any would be right | |
| within | a function, and what to give wherever that is defined | |
| two_sided | a derivative, and x | along a parameter: the derivative just below and above its value |

`apart` adds nudge, a sum that is only going to be rounded.

Pieces may meet with no corner, as in max(x, 0) + min(x, 0). `two_sided` gives the slope of both sides there.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from actcli import limits

Result = TypeVar("Result")


class Node:
    __slots__ = ("__weakref__", "args", "has_x", "height", "op", "size", "value")

    op: str
    args: tuple["Node", ...]
    value: Any
    has_x: bool
    height: int
    size: int  # how many nodes it has when it is printed

    def applies(self, name: str) -> bool:
        return self.op == "apply" and bool(self.value == name)


class Callee(NamedTuple):
    """A function that has a definition of its own, or a derivative of one."""

    name: str
    body: Node
    defaults: tuple[tuple[str, float | None], ...] = ()  # None for a second operand
    order: int = 0


_EVERY_NODE: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def node(op: str, *args: Node, value: Any = None) -> Node:
    found = _EVERY_NODE.get(key := (op, args, value))
    if found is None:
        _EVERY_NODE[key] = found = Node()
        found.op, found.args, found.value = op, args, value
        found.has_x = op == "x" or any(arg.has_x for arg in args)
        found.height = 1 + max([arg.height for arg in args], default=0)
        found.size = 1 + sum([arg.size for arg in args])
    return found


def number(value: float | Fraction) -> Node:
    return node("number", value=Fraction(value))


def apply(name: str, argument: Node) -> Node:
    return node("apply", argument, value=name)


X, PI, E, ZERO, ONE, TWO = node("x"), node("pi"), node("e"), number(0), number(1), number(2)
INFINITE, UNDEFINED = node("div", ONE, ZERO), apply("sqrt", number(-1))


def literal_of(each: Node) -> float | None:
    """The value of a plain number, with or without a minus sign."""
    if each.op == "neg" and each.args[0].op == "number":
        return -float(each.args[0].value)
    return float(each.value) if each.op == "number" else None


def is_fractional_power(each: Node) -> bool:
    """Whether it is a power whose exponent may not be a whole number."""
    return each.op == "pow" and not (each.args[1].op == "number" and each.args[1].value.denominator == 1)


def topological_order(root: Node) -> list[Node]:
    """Every node once, each after its operands. There is no recursion, so depth is no concern."""
    done: dict[Node, None] = {}
    pending: list[tuple[Node, Iterator[Node]]] = [(root, iter(root.args))]
    while pending:
        args = pending[-1][1]
        operand = next((arg for arg in args if arg not in done), None)
        if operand is None:
            done[pending.pop()[0]] = None
        else:
            pending.append((operand, iter(operand.args)))
    limits.FORMULA_STEPS.check(len(done))
    return list(done)


def fold(root: Node, rule: Callable[[Node, Sequence[Result]], Result]) -> Result:
    """Work up the tree: `rule` gets each node, and the results for its operands."""
    results: dict[Node, Result] = {}
    for each in topological_order(root):
        results[each] = rule(each, [results[arg] for arg in each.args])
    return results[root]


def parameters_in(root: Node) -> list[str]:
    return [each.value for each in topological_order(root) if each.op == "parameter"]


def rebuild(each: Node, args: Sequence[Node]) -> Node:
    return node(each.op, *args, value=each.value)


def substitute(root: Node, parameters: Mapping[str, Node], x: Node = X) -> Node:
    def replace(each: Node, args: Sequence[Node]) -> Node:
        if each.op == "parameter":
            return parameters.get(each.value, each)
        return x if each is X else rebuild(each, args)

    return fold(root, replace)


def with_values(root: Node, settings: Mapping[str, float | Fraction]) -> Node:
    return substitute(root, {name: number(value) for name, value in settings.items()})


def body_of(call: Node, body: Node, args: Sequence[Node]) -> Node:
    """A callee's body, or a derivative of it, at a call's arguments."""
    return substitute(body, dict(zip(dict(call.value.defaults), args[1:], strict=True)), args[0])
