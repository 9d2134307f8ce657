"""Symbolic differentiation."""

from collections.abc import Sequence

from actcli.core.formula.algebra import absolute, branch, either, minus, negate, over, plus, times
from actcli.core.formula.basis import BASIS
from actcli.core.formula.identities import as_hyperbola
from actcli.core.formula.tree import ONE, ZERO, Node, X, apply, node, topological_order


def derivative(root: Node, variable: Node = X) -> Node:
    """The derivative of a lowered tree, along x or a parameter. It is undefined wherever the function is."""
    nodes, slopes = topological_order(root), {variable: ONE}
    for each in nodes:
        if steady := _steady_slope(each):
            slopes[each] = times(steady[1], slopes[steady[0]])
        elif each is not variable:
            slopes[each] = slope_of(each, [slopes[arg] for arg in each.args])
    slope = slopes[root]
    if variable is X:
        slope = node("two_sided", slope, X)
    return node("within", root, slope) if any(map(_may_be_undefined, nodes)) else slope


def _may_be_undefined(each: Node) -> bool:
    if each.op == "div":
        return each.args[1].op != "number" or each.args[1] is ZERO
    return each.op == "pow" or (each.op == "apply" and BASIS[each.value].least > float("-inf"))


def slope_of(each: Node, slopes: Sequence[Node]) -> Node:
    """The chain rule for one node, given its operands' slopes."""
    if all(slope is ZERO for slope in slopes):
        return ZERO
    match each.op, each.args, slopes:
        case "sub" | "div", [a, b], _ if a is b:
            return ZERO
        case "neg", _, [da]:
            return negate(da)
        case "add", _, [da, db]:
            return plus(da, db)
        case "sub", _, [da, db]:
            return minus(da, db)
        case "mul", [a, b], [da, db]:
            return plus(times(da, b), times(a, db))
        case "div", [a, b], [da, db]:
            return over(da, b) if db is ZERO else over(minus(times(da, b), times(a, db)), times(b, b))
        case "pow", [a, b], [da, db]:
            along_base = times(times(b, node("pow", a, minus(b, ONE))), da)
            log = apply("log", branch(a, ZERO, a, ONE, a) if a.has_x else a)  # 0^b is 0 for every b > 0
            return plus(along_base, times(times(each, log), db))
        case "apply", [a], [da]:
            return times(BASIS[each.value].slope(a), da)
        case "branch", [left, right, *_], [_, _, below, at, above]:
            return branch(left, right, below, _nearest_zero(below, above) if each.value else at, above)
        case "either", [left, right, *_], [_, _, below, _, above]:
            return either(left, right, below, above)
        case ("within", _, [_, da]) | ("two_sided", _, [da, _]):
            return da
    raise NotImplementedError(each.op)


def _steady_slope(each: Node) -> tuple[Node, Node] | None:
    """u, and the slope along u, of ln cosh u, √(u² + c), u/√(u² + c) or u/(c + |u|), for a c above 0.

    By the general rules, their derivatives would cancel as u grows.
    """
    if each.applies("log") and each.args[0].applies("cosh"):
        return each.args[0].args[0], apply("tanh", *each.args[0].args)
    if (found := as_hyperbola(each)) and _is_positive(found[1]):
        return found[0], over(found[0], each)
    if each.op != "div":
        return None
    u, divisor = each.args
    if (found := as_hyperbola(divisor)) and found[0] is u and _is_positive(found[1]):
        return u, over(found[1], times(times(divisor, divisor), divisor))
    size = absolute(u)
    if (
        divisor.op == "add"
        and size in divisor.args
        and _is_positive(c := divisor.args[divisor.args[0] is size])
    ):
        return u, over(c, times(divisor, divisor))
    return None


def _is_positive(c: Node) -> bool:
    return c.op == "number" and bool(c.value > 0)


def _nearest_zero(p: Node, q: Node) -> Node:
    """Of all the slopes between p and q, the one nearest 0."""
    if p.op == q.op == "number":
        return ZERO if p.value * q.value <= 0 else min(p, q, key=lambda slope: abs(slope.value))
    if ZERO in (p, q):
        return ZERO
    both_negative = branch(q, ZERO, branch(p, q, q, p, p), q, ZERO)
    both_positive = branch(q, ZERO, ZERO, q, branch(p, q, p, p, q))
    return branch(p, ZERO, both_negative, p, both_positive)
