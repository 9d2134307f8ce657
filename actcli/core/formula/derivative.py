"""Symbolic differentiation."""

from collections.abc import Sequence

from actcli.core.formula.algebra import branch, minus, negate, over, plus, times
from actcli.core.formula.basis import BASIS
from actcli.core.formula.tree import ONE, ZERO, Node, X, apply, body_of, fold, node, topological_order

_SHORT = 6  # nodes in a definition whose derivative is written out, where others get a prime


def derivative(root: Node) -> Node:
    """The derivative of a lowered tree. It is undefined wherever the function is."""
    slope = fold(root, _slope)
    nodes = topological_order(root)
    if any(each.op == "branch" for each in nodes):
        slope = node("two_sided", slope, X)
    return node("within", root, slope) if any(map(_may_be_undefined, nodes)) else slope


def textbook_derivative(root: Node) -> Node:
    """The derivative of a tree as it was typed, for people to read. It ignores the corners themselves."""
    return fold(root, _textbook_slope)


def _may_be_undefined(each: Node) -> bool:
    if each.op == "div":
        return each.args[1].op != "number" or each.args[1] is ZERO
    return each.op == "pow" or (each.op == "apply" and BASIS[each.value].least > float("-inf"))


def _slope(each: Node, slopes: Sequence[Node]) -> Node:
    if not each.has_x:
        return ZERO
    match each.op, each.args, slopes:
        case "x", _, _:
            return ONE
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
            return plus(along_base, times(times(each, apply("log", a)), db))
        case "apply", [a], [da]:
            return times(BASIS[each.value].slope(a), da)
        case "branch", [left, right, *_], [_, _, below, at, above]:
            return branch(left, right, below, _nearest_zero(below, above) if each.value else at, above)
        case ("within", _, [_, da]) | ("two_sided", _, [da, _]):
            return da
    raise NotImplementedError(each.op)


def _nearest_zero(p: Node, q: Node) -> Node:
    """Of all the slopes between p and q, the one nearest 0."""
    if p.op == q.op == "number":
        return ZERO if p.value * q.value <= 0 else min(p, q, key=lambda slope: abs(slope.value))
    if ZERO in (p, q):
        return ZERO
    both_negative = branch(q, ZERO, branch(p, q, q, p, p), q, ZERO)
    both_positive = branch(q, ZERO, ZERO, q, branch(p, q, p, p, q))
    return branch(p, ZERO, both_negative, p, both_positive)


def _textbook_slope(each: Node, slopes: Sequence[Node]) -> Node:
    if not each.has_x:
        return ZERO
    match each.op, each.args, slopes:
        case "apply", [a], [da] if textbook := BASIS[each.value].textbook_slope:
            return times(textbook(a), da)
        case "abs", [a], [da]:
            return times(node("sign", a), da)
        case "max" | "min", [a, b], [da, db]:
            return _choice(node("compare", a, b, value=">" if each.op == "max" else "<"), da, db)
        case "clip", [a, low, high], [da, d_low, d_high]:
            above_low, under_high = node("compare", low, a, value="<"), node("compare", a, high, value="<")
            return _choice(node("and", above_low, under_high), da, _choice(under_high, d_low, d_high))
        case "if", [condition, *_], [_, then, otherwise]:
            return _choice(condition, then, otherwise)
        case "call", _, _:
            return _call_slope(each, slopes)
        case "sign" | "compare" | "and" | "or" | "not", _, _:
            return ZERO
    return _slope(each, slopes)


def _choice(condition: Node, then: Node, otherwise: Node) -> Node:
    return then if then is otherwise else node("if", condition, then, otherwise)


def _call_slope(call: Node, slopes: Sequence[Node]) -> Node:
    callee = call.value
    body = callee.body
    if any(slope is not ZERO for slope in slopes[1:]):  # a parameter moves with x
        for _ in range(callee.order):
            body = textbook_derivative(body)
        return textbook_derivative(body_of(call, body, call.args))
    nodes = topological_order(body)
    if callee.order == 0 and len(nodes) <= _SHORT and all(each.op not in ("if", "clip") for each in nodes):
        return times(body_of(call, textbook_derivative(body), call.args), slopes[0])
    return times(node("call", *call.args, value=callee._replace(order=callee.order + 1)), slopes[0])
