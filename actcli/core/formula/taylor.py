"""Taylor models (Makino and Berz, 2003): on a cell of x, a polynomial and a bound on what it leaves out.

Terms that cancel do so in the coefficients, which Arb works out to many digits. So the bound can be far under
the size of the terms, which that of an enclosure cannot.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, arb_poly, arb_series, ctx, fmpq

from actcli.core.formula import balls
from actcli.core.formula.elementary_forms import elementary_form
from actcli.core.formula.expression import expression_of
from actcli.core.formula.tree import Node, X

TERMS = 28
_BITS = 256
_AS_FLOATS = 2.0**-50  # of each coefficient: what its rounding, and that of its use, may lose
_CANCELLED = 2.0**-200  # a coefficient that is narrower than this, and may be 0, is taken to be 0


class TaylorModel(NamedTuple):
    """At x = centre + reach·t, the tree is the polynomial in t, to within both errors."""

    coefficients: list[float]  # from the constant up
    truncation: float  # which a narrower cell makes smaller
    rounding: float  # which it does not


_NO_MODEL = TaylorModel([0.0], math.inf, 0.0)


class _Expansions(NamedTuple):
    """The series at the centre, and one that holds those at every point of the cell."""

    at_centre: Any
    on_cell: Any


def taylor_model(root: Node, centre: float, reach: float, cell: tuple[float, float]) -> TaylorModel:
    """For a lowered tree with no branch. It may have a hole at the centre, as sin(x)/x has at 0."""
    with balls.precision(_BITS):
        usual, ctx.cap = ctx.cap, TERMS
        try:
            starts = arb(centre), arb(cell[0]).union(arb(cell[1]))
            x = _Expansions(*(arb_series([start, reach]) for start in starts))
            found = _expand(root, x, t=(starts[1] - centre) / reach)
        except (ValueError, ZeroDivisionError):
            return _NO_MODEL
        finally:
            ctx.cap = usual
        last = found.on_cell.prec - 1  # by Lagrange's form of the remainder, that term bounds all the rest
        kept = [found.at_centre[power] for power in range(last)]
        truncation = float(found.on_cell[last].abs_upper()) if last > 0 else math.inf
        coefficients, rounding = list(map(float, kept)), sum(float(each.rad()) for each in kept)
    truncation += sum(map(abs, coefficients)) * _AS_FLOATS
    return (
        TaylorModel(coefficients, truncation, rounding) if math.isfinite(truncation + rounding) else _NO_MODEL
    )


def _expand(root: Node, x: _Expansions, t: Any) -> _Expansions:
    """The ball t holds its values on the cell."""
    results = {X: x}
    for each in expression_of(root).steps:
        if each is not X:
            results[each] = _step(each, [results[arg] for arg in each.args], t)
    return results[root]


def _step(each: Node, args: Sequence[_Expansions], t: Any) -> _Expansions:
    match each.op, args:
        case "number" | "pi" | "e", _:
            constant = arb_series([_constant(each)])
            return _Expansions(constant, constant)
        case "either", [left, right, below, _, above]:
            return above if left.at_centre[0] > right.at_centre[0] else below
        case "within", [_, a]:
            return a
        case "apply", [a] if form := elementary_form(each.value):
            return _expand(form, a, t)
        case "div", [a, b] if each.args[1].has_x:
            args = [_tightened(part, t) for part in _without_common_zeros(a, b)]
    return _Expansions(*(_operate(each, *operands) for operands in zip(*args, strict=True)))


def _constant(each: Node) -> Any:
    if isinstance(each.value, Fraction):
        return arb(fmpq(*each.value.as_integer_ratio()))
    return arb.pi() if each.op == "pi" else arb.const_e()


def _operate(each: Node, a: Any, b: Any = None) -> Any:
    match each.op:
        case "neg":
            return -a
        case "add":
            return a + b
        case "sub":
            return a - b
        case "mul":
            return a * b
        case "div" if not b[0].contains(0):
            return a / b
        case "pow":
            return (a.log() * b).exp()
        case "apply":
            return getattr(a, each.value)()
    raise ValueError("it has no series here")


def _without_common_zeros(a: _Expansions, b: _Expansions) -> tuple[_Expansions, _Expansions]:
    """Divide both by t while both are 0 at the centre.

    A coefficient of f/t, anywhere on the cell, is the next one of f at some point of the cell.
    """
    while all(_is_zero(each.at_centre[0]) and each.on_cell.prec > 1 for each in (a, b)):
        a, b = (_Expansions(*(arb_series(s.coeffs()[1:], prec=s.prec - 1) for s in each)) for each in (a, b))
    return a, b


def _tightened(a: _Expansions, t: Any) -> _Expansions:
    """On the cell a sum is as wide as its terms, which a quotient magnifies. Its own model is narrower."""
    last = a.on_cell.prec - 1
    model = arb_poly([*a.at_centre.coeffs()[:last], *[0] * (last - a.at_centre.length()), a.on_cell[last]])
    shifted = arb_series(model(arb_poly([t, 1])).coeffs(), prec=last + 1)
    return a._replace(on_cell=shifted) if shifted[0].rad() < a.on_cell[0].rad() else a


def _is_zero(ball: Any) -> bool:
    return bool(ball.contains(0) and ball.rad() < _CANCELLED)
