"""Lowered trees evaluated on intervals, many cells at a time."""

from collections.abc import Mapping, Sequence

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.core.formula import interval_rules as rules
from actcli.core.formula.basis import BASIS
from actcli.core.formula.bounded import CONSTANTS
from actcli.core.formula.expression import expression_of
from actcli.core.formula.interval_rules import Enclosure
from actcli.core.formula.tree import ONE, ZERO, Node, X, is_fractional_power

Sides = Mapping[tuple[Node, ...], Array]  # for two operands that are compared: the sign on each cell, or NaN


def steps_of(roots: Sequence[Node]) -> list[Node]:
    return list(dict.fromkeys(each for root in roots for each in expression_of(root).steps))


@np.errstate(all="ignore")
def enclose(roots: Sequence[Node], low: Array, high: Array, sides: Sides | None = None) -> list[Enclosure]:
    """Each tree's enclosure on the cells from `low` to `high`. What the trees share is worked out once."""
    steps, results = steps_of(roots), {X: rules.variable(low, high)}
    last_use = {arg: each for each in steps for arg in each.args}
    for each in steps:
        if each is not X:
            results[each] = _step(each, [results[arg] for arg in each.args], sides or {})
        for arg in each.args:
            if last_use[arg] is each and arg not in roots:
                results.pop(arg, None)
    return [_for_each_cell(results[root], low.shape) for root in roots]


def _for_each_cell(a: Enclosure, shape: tuple[int, ...]) -> Enclosure:
    low, high, sign, regularity, *logs = (np.broadcast_to(each, shape) for each in (*a[:4], *a.log_sizes))
    return Enclosure(low, high, sign, regularity, (logs[0], logs[1]))


def _step(each: Node, args: list[Enclosure], sides: Sides) -> Enclosure:
    match each.op, args:
        case "number" | "pi" | "e", _:
            return rules.constant(CONSTANTS.get(each.op, each.value))
        case "neg", [a]:
            return rules.negate(a)
        case "add", [a, b]:
            return rules.add(a, b)
        case "sub", [a, b]:
            return rules.add(a, rules.negate(b))
        case "mul", [a, b]:
            return rules.multiply(a, b)
        case "div", [a, b]:
            return rules.reciprocal(b) if each.args[0] is ONE else rules.multiply(a, rules.reciprocal(b))
        case "pow", [a, b]:
            return (
                rules.power(a, b)
                if is_fractional_power(each)
                else rules.whole_power(a, int(each.args[1].value))
            )
        case "apply", [a]:
            return rules.apply_basic(BASIS[each.value], a)
        case "branch" | "either", [a, b, *pieces]:
            gap = a if each.args[1] is ZERO else rules.add(a, rules.negate(b))
            if (known := sides.get(each.args[:2])) is not None:
                gap = gap._replace(sign=np.where(np.isnan(known), gap.sign, known))
            result = rules.branch(gap, pieces, pieces_meet=each.op == "either" or bool(each.value))
            return _as_extreme(each, result, a, b) if each.value else result
        case "within", [function, a]:
            is_defined = function.regularity >= rules.DEFINED
            return a._replace(
                regularity=np.minimum(
                    a.regularity, np.where(is_defined, rules.CONTINUOUS, function.regularity)
                )
            )
        case "two_sided", [a, _]:
            return a
    raise NotImplementedError(each.op)


def _as_extreme(each: Node, hull: Enclosure, a: Enclosure, b: Enclosure) -> Enclosure:
    """max is at least each of its operands, min at most each, and max(a, −a) at least 0."""
    left, right, _, _, above = each.args
    if above is not left:
        return hull._replace(high=np.minimum(hull.high, np.minimum(a.high, b.high)))
    is_size = right.op == "neg" and right.args[0] is left
    return hull._replace(low=np.maximum(hull.low, a.sizes[0] if is_size else np.maximum(a.low, b.low)))
