"""Building trees without the zeros and ones that differentiation would leave in them."""

from actcli.core.formula.tree import ONE, ZERO, E, Node, apply, node, number


def negate(a: Node) -> Node:
    if a.op == "number":
        return number(-a.value)
    return a.args[0] if a.op == "neg" else node("neg", a)


def plus(a: Node, b: Node) -> Node:
    if a.op == b.op == "number":
        return number(a.value + b.value)
    return b if a is ZERO else a if b is ZERO else node("add", a, b)


def minus(a: Node, b: Node) -> Node:
    if a.op == b.op == "number":
        return number(a.value - b.value)
    return negate(b) if a is ZERO else a if b is ZERO else node("sub", a, b)


def times(a: Node, b: Node, depth: int = 2) -> Node:
    """A product. Where a factor is a flat piece the product is 0, even if the other factor is infinite."""
    if ZERO in (a, b):
        return ZERO
    if ONE in (a, b):
        return b if a is ONE else a
    if a.op == b.op == "number":
        return number(a.value * b.value)
    for pieces, other in ((b, a), (a, b)):
        if depth and pieces.op == "branch" and ZERO in pieces.args[2:]:
            return branch(*pieces.args[:2], *(times(other, piece, depth - 1) for piece in pieces.args[2:]))
        if depth and pieces.op == "if" and _has_flat_piece(pieces):
            return choice(pieces.args[0], *(times(other, piece, depth - 1) for piece in pieces.args[1:]))
    return node("mul", a, b)


def _has_flat_piece(each: Node) -> bool:
    while each.op == "if" and each.args[1] is not ZERO:
        each = each.args[2]
    return each is ZERO or each.op == "if"


def over(a: Node, b: Node) -> Node:
    return a if a is ZERO or b is ONE else node("div", a, b)


def raised(base: Node, exponent: Node) -> Node:
    return apply("exp", exponent) if base is E else node("pow", base, exponent)


def choice(condition: Node, then: Node, otherwise: Node) -> Node:
    return then if then is otherwise else node("if", condition, then, otherwise)


def greater(a: Node, b: Node) -> Node:
    return node("branch", a, b, b, b, a, value=True)


def lesser(a: Node, b: Node) -> Node:
    return node("branch", a, b, a, b, b, value=True)


def absolute(a: Node) -> Node:
    return greater(a, node("neg", a))


def either(left: Node, right: Node, below: Node, above: Node) -> Node:
    """Two forms of one function: the first is the better for left ≤ right."""
    return below if below is above else node("either", left, right, below, below, above)


def branch(*args: Node) -> Node:
    """Compare the first two operands, and choose among the last three for <, = and >."""
    return args[2] if len(set(args[2:])) == 1 else node("branch", *args)
