"""A lowered tree's limit at ±∞ or beside a point, from its asymptotic series.

A limit that the series cannot decide is unknown, and is never guessed from values.
"""

import math
from collections.abc import Sequence

from flint import arb, fmpq

from actcli.core.formula import balls, series
from actcli.core.formula.balls import Finite, Value
from actcli.core.formula.basis import BASIS
from actcli.core.formula.elementary_forms import elementary_form
from actcli.core.formula.growth import LINEAR, STEADY, UndeterminedError, compare, finite, logarithm, scale
from actcli.core.formula.series import Expander, Series
from actcli.core.formula.tree import Node, fold

Expansion = Series | float | None  # as for a `Value`, a float is infinite or NaN, and None is unknown

_LENGTHS = (2, 5, 9)  # more terms are tried where the first ones cancel
_NARROW = 2.0**-100  # a coefficient whose ball is wider than this, for its size, has no one value


def limit_at_infinity(root: Node, side: int) -> Value:
    return _limit(root, Series(((LINEAR, Finite(fmpq(side))),)))


def limit_beside(root: Node, point: Finite, side: int) -> Value:
    """With x at the point plus or minus 1/t."""
    step = scale(logarithm(LINEAR), Finite(fmpq(-1))), Finite(fmpq(side))
    return _limit(root, Series((*series.constant(point).terms, step)))


def _limit(root: Node, x: Series) -> Value:
    with balls.precision(balls.SNAPPING_BITS):
        for length in _LENGTHS:
            try:
                found = _expand(root, x, Expander(length))
                if found is not None:
                    return _limit_of(found) if isinstance(found, Series) else found
            except UndeterminedError:
                continue
    return None


def _limit_of(a: Series) -> Value:
    if a.rate is None or compare(a.rate, STEADY) < 0:
        return Finite(fmpq(0))
    if a.grows:
        return a.sign * math.inf
    if not (a.terms and a.terms[0][1].ball.rad() < abs(a.terms[0][1].ball) * _NARROW):
        raise UndeterminedError
    return a.terms[0][1]


def _expand(root: Node, x: Series, expander: Expander) -> Expansion:
    def step(each: Node, args: Sequence[Expansion]) -> Expansion:
        try:  # a piece that is not taken may fail
            return x if each.op == "x" else _step(each, args, expander)
        except UndeterminedError:
            return None

    return fold(root, step)


def _step(each: Node, args: Sequence[Expansion], expander: Expander) -> Expansion:
    match each.op, args:
        case "number", _:
            return series.ratio(*each.value.as_integer_ratio())
        case "pi" | "e", _:
            return _of_value(balls.of_ball(arb.pi() if each.op == "pi" else arb.const_e()))
        case "branch" | "either", [left, right, *pieces]:
            return _branch(_operate("sub", [left, right], expander), pieces, expander)
        case "within", [function, a]:
            return function if function is None or balls.is_nan(function) else a
        case "two_sided", [a, _]:
            return a
    return _operate(each.value if each.op == "apply" else each.op, args, expander)


def _of_value(value: Value) -> Expansion:
    return value if isinstance(value, float) else series.constant(finite(value))


def _operate(name: str, args: Sequence[Expansion], expander: Expander) -> Expansion:
    if any(map(balls.is_nan, args)):
        return math.nan
    if None in args:
        return None
    match name, args:
        case "neg", [Series() as a]:
            return series.negative(a)
        case "add" | "sub", [Series() as a, Series() as b]:
            return expander.add(a, b if name == "add" else series.negative(b))
        case "mul", [Series() as a, Series() as b]:
            return expander.multiply(a, b)
        case "div", [Series() as a, Series() as b] if b.sign:
            return expander.multiply(a, expander.reciprocal(b))
        case "pow", [Series() as a, Series() as b] if a.sign:
            return _power(a, b, expander)
        case _, [Series() as a] if (value := a.as_constant) is not None:
            return _of_value(balls.apply_snapping(name, value))
        case _, [Series() as a]:
            return _apply(name, a, expander)
        case "pow", [a, b] if isinstance(b, float) or a == -math.inf:
            return None
    # What is left has an infinite operand, or is a division by 0 or a power of 0. Only signs matter there.
    signs = [Finite(fmpq(each.sign)) if isinstance(each, Series) else each for each in args]
    return _of_value(balls.apply_basic(name, *signs) if name in BASIS else balls.ARITHMETIC[name](*signs))


def _power(a: Series, b: Series, expander: Expander) -> Expansion:
    if (exponent := b.as_constant) is None:
        return expander.exp(expander.multiply(b, expander.log(a))) if a.sign > 0 else math.nan
    if balls.is_nan(balls.power(Finite(fmpq(a.sign)), exponent)):
        return math.nan
    return expander.power(a, exponent) if b.sign else series.ratio(1)


def _apply(name: str, a: Series, expander: Expander) -> Expansion:
    if form := elementary_form(name):
        return _expand(form, a, expander)
    if name == "log" and a.sign < 0:
        return math.nan
    result: Series = getattr(expander, name)(a)
    return result


def _branch(gap: Expansion, pieces: Sequence[Expansion], expander: Expander) -> Expansion:
    if not isinstance(gap, Series):
        return gap if gap is None or balls.is_nan(gap) else pieces[2 if gap > 0 else 0]
    try:
        return pieces[gap.sign + 1]
    except UndeterminedError:  # as for |sin t|, which is somewhere between its pieces
        between = pieces[0]
        for piece in pieces[1:]:
            if not (isinstance(between, Series) and isinstance(piece, Series)):
                return None
            step = expander.add(piece, series.negative(between))
            between = expander.add(between, expander.multiply(step, series.within(0.5, 0.5)))
        return between
