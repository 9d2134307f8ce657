"""A tree as a textbook would write it: like terms collected, factors cancelled, numbers in front."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from actcli.core.formula.tree import ONE, ZERO, Node, X, fold, node, number, rebuild

Powers = dict[Node, int]  # each factor, and how often it is multiplied; divided, if negative

_MOST_POWER = 12


def tidy(root: Node) -> Node:
    """For reading only: cancelling x/x changes the function at 0."""
    return fold(root, _tidy_node)


def _tidy_node(each: Node, args: Sequence[Node]) -> Node:
    each = rebuild(each, args)
    if each.op == "if" and args[1] is args[2]:
        return args[1]
    if each.op in ("add", "sub"):
        return _sum(each)
    return _product(*_factors(each)) if each.op in ("neg", "mul", "div", "pow") else each


def _factors(each: Node) -> tuple[Fraction, Powers]:
    coefficient, powers = Fraction(1), Powers()
    pending = [(each, 1)]
    while pending:
        factor, power = pending.pop()
        match factor.op, factor.args:
            case "number", _ if (factor.value or power > 0) and factor.value.numerator.bit_length() < 500:
                coefficient *= factor.value**power
            case "neg", [a]:
                coefficient *= -1 if power % 2 else 1
                pending.append((a, power))
            case "mul" | "div", [a, b]:
                pending += [(b, power if factor.op == "mul" else -power), (a, power)]
            case "pow", [a, b] if (
                b.op == "number" and b.value.denominator == 1 and abs(b.value * power) <= _MOST_POWER
            ):
                pending.append((a, power * int(b.value)))
            case _:
                powers[factor] = powers.get(factor, 0) + power
    for factor, power in list(powers.items()):
        if factor.op == "sign" and power == 1 == powers.get(factor.args[0]):
            powers |= {factor: 0, factor.args[0]: 0, node("abs", *factor.args): 1}
        elif factor.applies("sqrt") and power % 2 == 0:
            powers |= {factor: 0, factor.args[0]: powers.get(factor.args[0], 0) + power // 2}
    return coefficient, {factor: power for factor, power in powers.items() if power}


def _multiply(factors: list[Node]) -> Node:
    return reduce(lambda a, b: node("mul", a, b), factors) if factors else ONE


def _product(coefficient: Fraction, powers: Powers) -> Node:
    if not coefficient:
        return ZERO
    above: list[Node] = []
    below: list[Node] = []
    for factor in sorted(powers, key=lambda factor: (factor.has_x, factor is not X)):
        count = abs(powers[factor])
        (above if powers[factor] > 0 else below).append(
            factor if count == 1 else node("pow", factor, number(count))
        )
    size = abs(coefficient)
    is_decimal = size.denominator >= 10 and (10**20 % size.denominator == 0 or size.denominator > 10**6)
    top, bottom = (size, 1) if is_decimal else (Fraction(size.numerator), size.denominator)
    if top != 1:
        above.insert(0, number(top))
    if bottom != 1:
        below.insert(0, number(bottom))
    product = node("div", _multiply(above), _multiply(below)) if below else _multiply(above)
    return product if coefficient > 0 else node("neg", product)


def _sum(each: Node) -> Node:
    terms: dict[frozenset[tuple[Node, int]], tuple[Fraction, Powers]] = {}
    pending = [(each, Fraction(1))]
    while pending:
        term, sign = pending.pop()
        if term.op in ("add", "sub"):
            pending += [(term.args[1], sign if term.op == "add" else -sign), (term.args[0], sign)]
            continue
        coefficient, powers = _factors(term)
        if (
            len(powers) == 1
            and abs(coefficient) == 1
            and [(inner.op, power) for inner, power in powers.items()] in ([("add", 1)], [("sub", 1)])
        ):
            pending.append((next(iter(powers)), sign * coefficient))
            continue
        so_far, first_order = terms.get(key := frozenset(powers.items()), (Fraction(0), powers))
        terms[key] = so_far + sign * coefficient, first_order
    total = ZERO
    for coefficient, powers in terms.values():
        if total is ZERO:
            total = _product(coefficient, powers)
        elif coefficient:
            total = node("add" if coefficient > 0 else "sub", total, _product(abs(coefficient), powers))
    return total
