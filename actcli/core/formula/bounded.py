"""Running error analysis: a lowered tree evaluated on arrays, with a bound on each value's error."""

from collections.abc import Sequence
from fractions import Fraction

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.precision import Arithmetic
from actcli.core.arithmetic.wide import Array
from actcli.core.formula import bound_rules as rules
from actcli.core.formula.basis import BASIS
from actcli.core.formula.bound_rules import Bounded
from actcli.core.formula.tree import Node

CONSTANTS = {
    "pi": Fraction(pairs.PI_DIGITS, pairs.PI_SCALE),
    "e": Fraction("2.718281828459045235360287471352662497757247093699959574966967"),
}


def evaluate_bounded(steps: Sequence[Node], x: Array, arithmetic: Arithmetic) -> Bounded:
    """Evaluate the last of `steps`, each of which follows its operands.

    The caller silences NumPy's warnings.
    """
    last_use = {arg: each for each in steps for arg in each.args}
    results: dict[Node, Bounded] = {}
    ties = None
    for each in steps:
        results[each] = _step(each, [results[arg] for arg in each.args], x, arithmetic)
        ties = rules.total(ties, results[each].ties)
        for arg in each.args:
            if last_use[arg] is each:
                results.pop(arg, None)
    results[steps[-1]].ties = ties
    return results[steps[-1]]


def _step(each: Node, args: list[Bounded], x: Array, arithmetic: Arithmetic) -> Bounded:
    match each.op, args:
        case "x", _:
            return Bounded(arithmetic.lift(x))
        case "number" | "pi" | "e", _:
            return rules.constant(CONSTANTS.get(each.op, each.value), arithmetic)
        case "neg", [a]:
            return rules.negate(a)
        case "add", [a, b]:
            return rules.add(a, b, arithmetic)
        case "sub", [a, b]:
            return rules.subtract(a, b, arithmetic)
        case "mul", [a, b]:
            return rules.multiply(a, b, arithmetic)
        case "div", [a, b]:
            return rules.divide(a, b, arithmetic)
        case "pow", [a, b]:
            return rules.power(a, b, arithmetic)
        case "apply", [a]:
            return rules.apply_basic(BASIS[each.value], a, arithmetic)
        case "two_sided", [a, _]:
            return Bounded(a.y, a.bound, a.undefined)
        case "within", [function, a]:
            return rules.restrict(a, function)
    return rules.branch(args[0], args[1], args[2:], arithmetic)
