"""Exact identities that turn the usual naive forms into ones that neither cancel nor overflow."""

from collections.abc import Sequence

from actcli.core.formula.algebra import negate, times
from actcli.core.formula.tree import ONE, TWO, Node, apply, node, rebuild


def _term_beside_one(each: Node) -> Node | None:
    """u, if this is 1 + u or u + 1."""
    if each.op != "add" or ONE not in each.args:
        return None
    return each.args[1] if each.args[0] is ONE else each.args[0]


def recognise_sigmoids(each: Node, args: Sequence[Node]) -> Node:
    """Recognise σ and softplus. This much also makes derivatives read better."""
    each = rebuild(each, args)
    grown = _term_beside_one(args[-1]) if each.op == "div" or each.applies("log") else None
    if each.applies("log1p"):
        grown = args[0]
    if grown is None or not grown.applies("exp"):
        return each
    (u,) = grown.args
    if each.op != "div":
        return apply("softplus", u)
    if args[0] is grown:
        return apply("sigmoid", u)
    falling = apply("sigmoid", negate(u))
    return falling if args[0] is ONE else node("mul", args[0], falling)


def stabilise(each: Node, args: Sequence[Node]) -> Node:
    each = recognise_sigmoids(each, args)
    if u := _term_beside_one(each):
        if u.applies("erf"):
            return apply("erfc", negate(u.args[0]))
        if u.applies("tanh"):
            return times(TWO, apply("sigmoid", node("mul", TWO, u.args[0])))
    if each.op == "sub":
        a, b = each.args
        if a.applies("exp") and b is ONE:
            return apply("expm1", a.args[0])
        if a is ONE and b.applies("exp"):
            return node("neg", apply("expm1", b.args[0]))
        if a is ONE and b.applies("erf"):
            return apply("erfc", b.args[0])
        if a is ONE and b.applies("sigmoid"):
            return apply("sigmoid", negate(b.args[0]))
    return _stabilise_log(each) if each.applies("log") else each


def _stabilise_log(log: Node) -> Node:
    (u,) = log.args
    if rest := _term_beside_one(u):
        return apply("log1p", rest)
    if u.applies("sigmoid"):
        return node("neg", apply("softplus", negate(u.args[0])))
    if u.op == "neg" and u.args[0].applies("expm1"):  # ln(1 − e^v) has a good form on each side of v = −1
        (v,) = u.args[0].args
        far = apply("log1p", node("neg", apply("exp", v)))
        return node("branch", v, negate(ONE), far, log, log)
    return log
