"""A tree as a textbook would write it: like terms collected, factors cancelled, numbers in front."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from actcli.core.formula.algebra import choice
from actcli.core.formula.conditions import assuming, is_condition
from actcli.core.formula.tree import ONE, UNDEFINED, ZERO, E, Node, X, apply, fold, node, number, rebuild

Powers = dict[Node, Fraction]  # each factor and its exponent, which is whole or a half

_MOST_POWER = 12
_MOST_BITS = 500  # of a number that joins a coefficient
_MOST_EXPANDED = 16  # terms that one product may be multiplied out into
_HALF = Fraction(1, 2)


class Term(NamedTuple):
    coefficient: Fraction
    powers: Powers

    def times(self, other: "Term") -> "Term":
        powers = {key: self.powers.get(key, 0) + power for key, power in other.powers.items()}
        kept = {factor: power for factor, power in (self.powers | powers).items() if power}
        return Term(self.coefficient * other.coefficient, kept)

    def over(self, factor: Node) -> "Term":
        return self.times(Term(Fraction(1), {factor: Fraction(-1)}))


def tidy(root: Node) -> Node:
    """For reading only: cancelling x/x changes the function at 0. Conditions stay just as they are."""
    return fold(fold(root, _without_settled_choices), _tidy_node)


def _without_settled_choices(each: Node, args: Sequence[Node]) -> Node:
    if each.op != "if":
        return rebuild(each, args)
    condition, then, otherwise = args
    return choice(condition, assuming(condition, True, then), assuming(condition, False, otherwise))


def _tidy_node(each: Node, args: Sequence[Node]) -> Node:
    if is_condition(each) or each is UNDEFINED:
        return each
    each = rebuild(each, args)
    if each.op == "if":
        return choice(*each.args)
    if each.op in ("add", "sub"):
        terms = _collected(_terms_of(each))
        return min(_sum(terms), _sum(_expanded(terms)), _product(_factored(terms)), key=_size)
    if each.op in ("neg", "mul", "div", "pow"):
        return _product(_without_nested_fractions(_term_of(each)))
    return ONE if each is apply("log", E) else each


def _size(each: Node) -> int:
    return each.size


def _term_of(each: Node) -> Term:
    coefficient, powers = Fraction(1), Powers()
    pending = [(each, Fraction(1))]
    while pending:
        factor, power = pending.pop()
        match factor.op if power.denominator == 1 else "a root", factor.args:
            case "number", _ if (factor.value or power > 0) and _is_modest(factor.value, power):
                coefficient *= factor.value ** int(power)
            case "neg", [a]:
                coefficient *= -1 if power % 2 else 1
                pending.append((a, power))
            case "mul" | "div", [a, b]:
                pending += [(b, power if factor.op == "mul" else -power), (a, power)]
            case "pow", [a, b] if (exponent := _small_exponent(b, power)) is not None:
                pending.append((a, power * exponent))
            case "abs", [a] if power % 2 == 0:
                pending.append((a, power))
            case "apply", [a] if factor.value == "sqrt" and factor is not UNDEFINED:
                pending.append((a, power * _HALF))
            case _:
                powers[factor] = powers.get(factor, 0) + power
    for sign in [factor for factor, power in powers.items() if factor.op == "sign" and power == 1]:
        (signed,) = sign.args
        for a, b in ((signed, node("abs", signed)), (node("abs", signed), signed)):
            if powers[sign] and powers.get(a) == 1:  # u·sign(u) = |u|, and |u|·sign(u) = u
                powers |= {sign: Fraction(0), a: Fraction(0), b: powers.get(b, 0) + Fraction(1)}
    return Term(coefficient, {factor: power for factor, power in powers.items() if power})


def _is_modest(value: Fraction, power: Fraction) -> bool:
    return max(value.numerator.bit_length(), value.denominator.bit_length()) * abs(power) < _MOST_BITS


def _small_exponent(exponent: Node, power: Fraction) -> Fraction | None:
    value, others = _term_of(exponent)
    return value if not others and value.denominator <= 2 and abs(value * power) <= _MOST_POWER else None


def _terms_of(each: Node) -> list[Term]:
    terms, pending = [], [(each, Fraction(1))]
    while pending:
        part, sign = pending.pop()
        if part.op in ("add", "sub"):
            pending += [(part.args[1], sign if part.op == "add" else -sign), (part.args[0], sign)]
            continue
        coefficient, powers = _term_of(part)
        if abs(coefficient) == 1 and len(powers) == 1 and _sums_in(powers):
            pending.append((next(iter(powers)), sign * coefficient))
        else:
            terms.append(Term(sign * coefficient, powers))
    return terms


def _sums_in(powers: Powers) -> list[Node]:
    return [factor for factor, power in powers.items() if factor.op in ("add", "sub") and power == 1]


def _collected(terms: Iterable[Term]) -> list[Term]:
    alike: dict[frozenset[tuple[Node, Fraction]], Term] = {}
    for term in terms:
        so_far = alike.get(key := frozenset(term.powers.items()), Term(Fraction(0), term.powers))
        alike[key] = so_far._replace(coefficient=so_far.coefficient + term.coefficient)
    return [term for term in alike.values() if term.coefficient]


def _expanded(terms: Sequence[Term]) -> list[Term]:
    """With the sums among their factors multiplied out."""
    every = []
    for term in terms:
        parts = [term]
        for inner in _sums_in(term.powers):
            parts = [part.over(inner).times(other) for part in parts for other in _terms_of(inner)]
            if len(parts) > _MOST_EXPANDED:
                return list(terms)
        every += parts
    return _collected(every)


def _factored(terms: Sequence[Term]) -> Term:
    """A sum as one term: what its terms have in common, over their common denominator, times the rest."""
    factors = dict.fromkeys(factor for term in terms for factor in term.powers)
    least = {factor: min(term.powers.get(factor, Fraction(0)) for term in terms) for factor in factors}
    sizes = {abs(term.coefficient) for term in terms}
    common = Term(sizes.pop() if len(sizes) == 1 else Fraction(1), {f: p for f, p in least.items() if p})
    inverse = Term(1 / common.coefficient, {factor: -power for factor, power in common.powers.items()})
    rest = _collected(_terms_of(_sum([term.times(inverse) for term in terms])))
    return common.times(_term_of(min(_sum(rest), _sum(_expanded(rest)), key=_size)))


def _without_nested_fractions(term: Term) -> Term:
    def has_fraction(each: Term) -> bool:
        return any(factor.has_x and power < 0 for factor, power in each.powers.items())

    for inner in _sums_in(term.powers) if has_fraction(term) else ():
        if term.powers.get(inner) == 1 and any(map(has_fraction, parts := _terms_of(inner))):
            term = term.over(inner).times(_factored(parts))
    return term


def _sum(terms: Sequence[Term]) -> Node:
    """In the order given, except that the first positive term leads."""
    first = next((at for at, term in enumerate(terms) if term.coefficient > 0), 0)
    total = _product(terms[first]) if terms else ZERO
    for coefficient, powers in (*terms[:first], *terms[first + 1 :]):
        total = node("add" if coefficient > 0 else "sub", total, _product(Term(abs(coefficient), powers)))
    return total


def _product(term: Term) -> Node:
    coefficient, powers = term
    if not coefficient:
        return ZERO
    for pieces in (factor for factor, power in powers.items() if factor.op == "if" and power == 1):
        if all(piece.op == "number" for piece in pieces.args[1:]):
            scaled = (_product(term.over(pieces).times(_term_of(piece))) for piece in pieces.args[1:])
            return choice(pieces.args[0], *scaled)
    size = abs(coefficient)
    is_decimal = size.denominator >= 10 and (10**20 % size.denominator == 0 or size.denominator > 10**6)
    top, bottom = (size, 1) if is_decimal else (Fraction(size.numerator), size.denominator)
    above, below = ([] if part == 1 else [number(part)] for part in (top, bottom))
    for factor in sorted(powers, key=lambda factor: (factor.has_x, factor is not X)):
        (above if powers[factor] > 0 else below).append(_raised(factor, abs(powers[factor])))
    product = node("div", _multiplied(above), _multiplied(below)) if below else _multiplied(above)
    return product if coefficient > 0 else node("neg", product)


def _raised(base: Node, power: Fraction) -> Node:
    if power in (1, _HALF):
        return base if power == 1 else apply("sqrt", base)
    return node("pow", base, _product(Term(power, {})))


def _multiplied(factors: Sequence[Node]) -> Node:
    return reduce(lambda a, b: node("mul", a, b), factors) if factors else ONE
