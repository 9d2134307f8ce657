"""Derivatives of a tree as it was typed, for people to read. They hold except where pieces meet."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

from actcli.core.formula.algebra import choice, over, plus, times
from actcli.core.formula.basis import BASIS
from actcli.core.formula.conditions import compare, has_pieces, is_condition
from actcli.core.formula.derivative import slope_of
from actcli.core.formula.reading.grammar import parse_definition
from actcli.core.formula.reading.vocabulary import DEFINED
from actcli.core.formula.tree import (
    ONE,
    UNDEFINED,
    ZERO,
    Callee,
    Node,
    X,
    apply,
    body_of,
    fold,
    node,
    rebuild,
)

_SHORT = 6  # nodes in a definition whose derivative is written out, where others get a prime


class Rules(NamedTuple):
    for_code: bool = False  # which has no primes, and needs slopes that do not cancel, as 1 − tanh² does
    ties_go_first: bool = False  # to a, in max(a, b) and clip(a, b, c)

    def derivative(self, root: Node, variable: Node = X) -> Node:
        return fold(root, lambda each, slopes: ONE if each is variable else self._slope(each, slopes))

    def written_out(self, root: Node, keeps: Callable[[Callee], bool] = lambda _: False) -> Node:
        """With a definition in place of each call that is not kept."""

        def replace(each: Node, args: Sequence[Node]) -> Node:
            if each.op != "call" or keeps(each.value):
                return rebuild(each, args)
            return body_of(each, self.written_out(self._body(each.value), keeps), args)

        return fold(root, replace)

    def _body(self, callee: Callee) -> Node:
        """Its definition, differentiated once for each of its primes."""
        return self._partial(callee._replace(order=callee.order - 1), "x") if callee.order else callee.body

    def _partial(self, callee: Callee, name: str) -> Node:
        """Its derivative along x, or along one of its parameters."""
        if not callee.order and callee.name in DEFINED and (given := DEFINED[callee.name].slopes.get(name)):
            return parse_definition(given, ["y"])
        return self.derivative(self._body(callee), X if name == "x" else node("parameter", value=name))

    def _slope(self, each: Node, slopes: Sequence[Node]) -> Node:
        if each is UNDEFINED:
            return each
        if is_condition(each) or each.op == "sign" or all(slope is ZERO for slope in slopes):
            return ZERO
        match each.op, each.args, slopes:
            case "apply", [a], [da] if not self.for_code and (textbook := BASIS[each.value].textbook_slope):
                return times(textbook(a), da)
            case "abs", [a], [da]:
                return times(node("sign", a), da)
            case "pow", [a, b], [da, db] if db is not ZERO:
                slope = times(each, plus(times(apply("log", a), db), over(times(b, da), a)))
                return (
                    choice(compare(a, "==", ZERO), ZERO, slope) if has_pieces(a) else slope
                )  # as in relu(x)^b
            case "max" | "min", [a, b], [da, db]:
                sign = (">" if each.op == "max" else "<") + ("=" if self.ties_go_first else "")
                return choice(compare(a, sign, b), da, db)
            case "clip", [a, low, high], [da, d_low, d_high]:
                return self._clip_slope(a, (low, high), da, (d_low, d_high))
            case "if", [condition, *_], [_, then, otherwise]:
                return choice(condition, then, otherwise)
            case "call", _, _:
                return self._call_slope(each, slopes)
        return slope_of(each, slopes)

    def _clip_slope(self, a: Node, ends: Sequence[Node], da: Node, slopes: Sequence[Node]) -> Node:
        (low, high), (d_low, d_high) = ends, slopes
        is_inside = node("and", compare(low, "<", a), compare(a, "<", high))
        if d_low is d_high:
            return choice(is_inside, da, d_low)
        is_low = node("and", compare(a, "<", low), compare(low, "<", high))
        is_high = node("or", compare(high, "<", a), compare(high, "<", low))
        inside = da if self.ties_go_first else choice(is_inside, da, ZERO)
        return choice(is_high, d_high, choice(is_low, d_low, inside))

    def _call_slope(self, call: Node, slopes: Sequence[Node]) -> Node:
        callee, body = call.value, self._body(call.value)
        is_plain = callee.name in DEFINED or has_pieces(body) or (not callee.order and body.size <= _SHORT)
        terms = []
        for name, slope in zip(["x", *dict(callee.defaults)], slopes, strict=True):
            if name == "x" and not (is_plain or self.for_code):
                terms.append(
                    times(node("call", *call.args, value=callee._replace(order=callee.order + 1)), slope)
                )
            elif slope is not ZERO:
                terms.append(times(body_of(call, self._partial(callee, name), call.args), slope))
        return reduce(plus, terms)
