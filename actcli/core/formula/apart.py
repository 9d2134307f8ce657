"""A tree as a head plus a rest, in which functions that are near the same limit do not cancel.

At x = 9, both Φ(x) and σ(9x) are 1 to 19 digits. Their heads are exactly 1 and cancel exactly, which leaves
the difference of their small rests with all its digits.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce

from actcli.core.formula.algebra import either, negate
from actcli.core.formula.tree import ONE, TWO, ZERO, Node, apply, fold, node, number, rebuild

Parts = tuple[Node | None, Node | None]  # a head, which has no function such as exp in it, and a rest
Three = tuple[Node, Node, Node]  # for an argument under −1, from −1 to 1, and over 1

_HALF, _MINUS_ONE = number(Fraction(1, 2)), number(-1)


def _size(u: Node) -> Node:
    return either(u, ZERO, negate(u), u)


def _halved(u: Node) -> Node:
    return node("mul", u, _HALF)


def _doubled(u: Node) -> Node:
    return node("mul", u, TWO)


def _odd(tail: Node, middle: Node) -> Three:
    return tail, middle, negate(tail)


def _even(outer: Node, middle: Node) -> Three:
    return outer, middle, outer


def _square(u: Node) -> Node:
    return node("mul", u, u)


_SPLITS: dict[str, tuple[Three, Callable[[Node], Three]]] = {
    "sigmoid": (
        (ZERO, _HALF, ONE),
        lambda u: _odd(apply("sigmoid", negate(_size(u))), _halved(apply("tanh", _halved(u)))),
    ),
    "Phi": (
        (ZERO, _HALF, ONE),
        lambda u: _odd(
            apply("Phi", negate(_size(u))), _halved(apply("erf", node("div", u, apply("sqrt", TWO))))
        ),
    ),
    "tanh": (
        (_MINUS_ONE, ZERO, ONE),
        lambda u: _odd(_doubled(apply("sigmoid", negate(_doubled(_size(u))))), apply("tanh", u)),
    ),
    "erf": ((_MINUS_ONE, ZERO, ONE), lambda u: _odd(apply("erfc", _size(u)), apply("erf", u))),
    "erfc": ((TWO, ONE, ZERO), lambda u: _odd(negate(apply("erfc", _size(u))), negate(apply("erf", u)))),
    "exp": ((ZERO, ONE, ZERO), lambda u: _even(apply("exp", u), apply("expm1", u))),
    "cosh": (
        (ZERO, ONE, ZERO),
        lambda u: _even(apply("cosh", u), _doubled(_square(apply("sinh", _halved(u))))),
    ),
    "cos": (
        (ZERO, ONE, ZERO),
        lambda u: _even(apply("cos", u), negate(_doubled(_square(apply("sin", _halved(u)))))),
    ),
    "sech2": ((ZERO, ONE, ZERO), lambda u: _even(apply("sech2", u), negate(_square(apply("tanh", u))))),
    "expm1": ((_MINUS_ONE, ZERO, ZERO), lambda u: (apply("exp", u), apply("expm1", u), apply("expm1", u))),
}


def with_limits_apart(root: Node) -> Node:
    head, rest = fold(root, _split)
    return node("nudge", head, rest) if head and rest else _whole((head, rest))


def _sum(*terms: Node | None) -> Node | None:
    present = [term for term in terms if term is not None]
    return reduce(lambda a, b: node("add", a, b), present) if present else None


def _whole(parts: Parts) -> Node:
    return _sum(*parts) or ZERO


def _product(a: Node | None, b: Node | None) -> Node | None:
    return a and b and node("mul", a, b)


def _negative(parts: Parts) -> Parts:
    return parts[0] and negate(parts[0]), parts[1] and negate(parts[1])


def _by_size(u: Node, forms: Three) -> Node:
    return either(u, _MINUS_ONE, forms[0], either(u, ONE, *forms[1:]))


def _split(each: Node, args: Sequence[Parts]) -> Parts:
    match each.op, args:
        case "x" | "number" | "parameter", _:
            return each, None
        case "neg", [a]:
            return _negative(a)
        case "add" | "sub", [a, b]:
            b = b if each.op == "add" else _negative(b)
            return _sum(a[0], b[0]), _sum(a[1], b[1])
        case "mul", [a, b]:
            return _product(a[0], b[0]), _sum(_product(a[0], b[1]), _product(a[1], _whole(b)))
        case "div", [a, (divisor, None)] if divisor:
            return a[0] and node("div", a[0], divisor), a[1] and node("div", a[1], divisor)
        case "apply", [a] if each.value in _SPLITS:
            (heads, rests), u = _SPLITS[each.value], _whole(a)
            return _by_size(u, heads), _by_size(u, rests(u))
        case "apply", [(head, rest)] if each.value == "log" and head and rest:  # whose head may be 1
            u, above_one = _whole((head, rest)), _whole((node("sub", head, ONE), rest))
            return None, either(u, _HALF, apply("log", u), apply("log1p", above_one))
        case "apply", [a] if each.value == "softplus":  # max(u, 0) + softplus(−|u|)
            u = _whole(a)
            head, rest = (part and either(u, ZERO, ZERO, part) for part in a)
            return head, _sum(rest, apply("softplus", negate(_size(u))))
        case "apply", [a] if each.value == "tanh_shrink":  # u − tanh u, away from 0
            u, (heads, rests) = _whole(a), _SPLITS["tanh"]
            head, rest = _sum(a[0], negate(_by_size(u, heads))), _sum(a[1], negate(_by_size(u, rests(u))))
            return _by_size(u, (head, ZERO, head)), _by_size(u, (rest, apply(each.value, u), rest))  # type: ignore[arg-type]
        case "branch" | "either", [left, right, *pieces]:
            gap = _whole(_split(node("sub", *each.args[:2]), [left, right]))
            head, rest = (
                rebuild(each, [gap, ZERO, *(part or ZERO for part in parts)])
                for parts in zip(*pieces, strict=True)
            )
            return head, rest
        case "within", [function, a]:
            return node("within", _whole(function), a[0] or ZERO), a[1]
        case "two_sided", [a, _]:
            return rebuild(each, [a[0] or ZERO, each.args[1]]), a[1]
    return None, rebuild(each, list(map(_whole, args)))
