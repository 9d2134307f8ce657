"""Exact identities that turn the usual naive forms into ones that neither cancel nor overflow."""

from collections.abc import Sequence

from actcli.core.formula.algebra import either, negate, times
from actcli.core.formula.tree import ONE, TWO, ZERO, Node, apply, node, rebuild


def _term_beside_one(each: Node) -> Node | None:
    """u, if this is 1 + u or u + 1."""
    if each.op != "add" or ONE not in each.args:
        return None
    return each.args[1] if each.args[0] is ONE else each.args[0]


def recognise_sigmoids(each: Node, args: Sequence[Node]) -> Node:
    """Rewrite the written-out forms of σ and softplus, which also makes derivatives read better."""
    each = rebuild(each, args)
    exponential = _term_beside_one(args[-1]) if each.op == "div" or each.applies("log") else None
    if each.applies("log1p"):
        exponential = args[0]
    if exponential is None or not exponential.applies("exp"):
        return each
    (u,) = exponential.args
    if each.op != "div":  # ln(1 + e^u) = softplus(u)
        return apply("softplus", u)
    if args[0] is exponential:  # e^u / (1 + e^u) = σ(u)
        return apply("sigmoid", u)
    falling = apply("sigmoid", negate(u))  # a / (1 + e^u) = a·σ(−u)
    return falling if args[0] is ONE else node("mul", args[0], falling)


def stabilise(each: Node, args: Sequence[Node]) -> Node:
    """Apply every rewrite rule to a node whose operands have been rewritten to `args`."""
    each = recognise_sigmoids(each, args)
    if term := _term_beside_one(each):
        if term.applies("erf"):  # 1 + erf(u) = erfc(−u)
            return apply("erfc", negate(term.args[0]))
        if term.applies("tanh"):  # 1 + tanh(u) = 2σ(2u)
            return times(TWO, apply("sigmoid", node("mul", TWO, term.args[0])))
    if each.op == "sub":
        a, b = each.args
        if a.applies("exp") and b is ONE:  # e^u − 1 = expm1(u)
            return apply("expm1", a.args[0])
        if a is ONE and b.applies("exp"):  # 1 − e^u = −expm1(u)
            return node("neg", apply("expm1", b.args[0]))
        if a is ONE and b.applies("erf"):  # 1 − erf(u) = erfc(u)
            return apply("erfc", b.args[0])
        if a is ONE and b.applies("sigmoid"):  # 1 − σ(u) = σ(−u)
            return apply("sigmoid", negate(b.args[0]))
    return _stabilise_log(each) if each.applies("log") else each


def _stabilise_log(log: Node) -> Node:
    (inside,) = log.args
    if term := _term_beside_one(inside):  # ln(1 + u) = log1p(u)
        return apply("log1p", term)
    if inside.applies("sigmoid"):  # ln σ(u) = −softplus(−u)
        return node("neg", apply("softplus", negate(inside.args[0])))
    if inside.op == "neg" and inside.args[0].applies("expm1"):
        # Mächler's log1mexp: ln(−expm1(u)) = log1p(−e^u), which is the better form for u < −1.
        (u,) = inside.args[0].args
        far = apply("log1p", node("neg", apply("exp", u)))
        return either(u, negate(ONE), far, log)
    return log


def stabilise_for_evaluating(each: Node, args: Sequence[Node]) -> Node:
    """Those rules, and the ones whose results are not for people or printed code."""
    each = stabilise(each, args)
    if each.op not in ("add", "sub"):
        return each
    for u, other in (each.args, each.args[::-1]):
        if each.op == "sub" and other is apply("tanh", u):  # u − tanh u, which has a series
            return apply("tanh_shrink", u) if u is each.args[0] else node("neg", apply("tanh_shrink", u))
        if each.op == "add" and (found := as_hyperbola(other)) and found[0] is u:
            # u + √(u² + c) = c / (√(u² + c) + |u|) for u < 0, where the sum would cancel.
            size = either(negate(u), ZERO, u, negate(u))
            return either(negate(u), ZERO, each, node("div", found[1], node("add", other, size)))
    return each


def as_hyperbola(each: Node) -> tuple[Node, Node] | None:
    """u and c, if this is √(u² + c) for a c that has no x."""
    terms = each.args[0].args if each.applies("sqrt") and each.args[0].op == "add" else ()
    for square, c in (terms, terms[::-1]) if terms else ():
        if square.op == "mul" and square.args[0] is square.args[1] and not c.has_x:
            return square.args[0], c
    return None
