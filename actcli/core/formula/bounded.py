"""Running error analysis: a lowered tree evaluated on arrays, with a bound on each value's error."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from types import ModuleType
from typing import Any

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.arrays import Part
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.formula.basis import BASIS
from actcli.core.formula.tree import Node

Rules = ModuleType  # `bound_rules`, or `scaled_rules`, which has the same functions for another kind of value
Value = Any
Sides = dict[tuple[Node, ...], Part]  # for the two operands of each comparison: the left less the right

CONSTANTS = {
    "pi": Fraction(pairs.PI_DIGITS, pairs.PI_SCALE),
    "e": Fraction("2.718281828459045235360287471352662497757247093699959574966967"),
}


def evaluate_bounded(
    steps: Sequence[Node],
    inputs: Mapping[Node, Part],
    rules: Rules,
    arithmetic: Arithmetic,
    watch: Callable[[Value], None] | None = None,
) -> tuple[Value, Sides]:
    """Evaluate the last of `steps`, each of which follows its operands. `watch` is shown every result.

    The caller silences NumPy's warnings.
    """
    last_use = {arg: each for each in steps for arg in each.args}
    results: dict[Node, Value] = {}
    sides: Sides = {}
    for each in steps:
        args = [results[arg] for arg in each.args]
        if each in inputs:
            results[each] = rules.exact(inputs[each], arithmetic)
        elif each.op in ("branch", "either"):
            gap = rules.compare(args[0], args[1], arithmetic)
            sides[each.args[:2]] = gap.high_part
            results[each] = rules.branch(gap, args[2:], is_any_piece_right=each.op == "either")
        else:
            results[each] = _step(each, args, rules, arithmetic)
        if watch:
            watch(results[each])
        for arg in each.args:
            if last_use[arg] is each:
                results.pop(arg, None)
    return results[steps[-1]], sides


def _step(each: Node, args: list[Value], rules: Rules, arithmetic: Arithmetic) -> Value:
    match each.op, args:
        case "number" | "pi" | "e", _:
            return rules.constant(CONSTANTS.get(each.op, each.value), arithmetic)
        case "neg", [a]:
            return rules.negate(a)
        case "add", [a, b]:
            return rules.add(a, b, arithmetic)
        case "sub", [a, b]:
            return rules.add(a, rules.negate(b), arithmetic)
        case "nudge", [a, b]:
            return rules.nudge(a, b, arithmetic)
        case "mul", [a, b]:
            return rules.multiply(a, b, arithmetic)
        case "div", [a, b]:
            return rules.divide(a, b, arithmetic)
        case "pow", [a, b]:
            return rules.power(a, b, arithmetic)
        case "apply", [a]:
            return rules.apply_basic(BASIS[each.value], a, arithmetic)
        case "within", [function, a]:
            return rules.restrict(a, function)
        case "two_sided", [a, _]:
            return rules.without_minus_zero(a)
    raise NotImplementedError(each.op)
