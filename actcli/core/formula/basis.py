"""The functions that all others are built from: a record for each, with all that any pass needs."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from actcli.core.arithmetic import normal, primitives
from actcli.core.arithmetic.primitives import ramp
from actcli.core.arithmetic.wide import Array, Real
from actcli.core.formula.algebra import minus, negate, over, plus, times
from actcli.core.formula.tree import ONE, PI, TWO, Node, apply, node, number

Ball = Any  # one of Arb's

INF, NAN = math.inf, math.nan
TAIL_FROM = 500  # from e^±500 on, a function is its `tail`


class Basic(NamedTuple):
    slope: Callable[[Node], Node]  # in a form that does not cancel
    approximate: Callable[[Real], Real]  # on plain and on wide arrays
    # At least |f′| near u, given u and f(u). Where the domain has a low end, u is measured from there.
    derivative_bound: Callable[[Array, Array], Array | float]
    exact: Callable[[Ball], Ball]
    limits: tuple[float, float]  # at the low end of its domain, and at +∞; NaN where it is no simple number
    least: float = -INF  # the low end of its domain
    distance_to_limit: Callable[[Ball], Ball] | None = None  # given a large |u|
    textbook_slope: Callable[[Node], Node] | None = None
    # The power of u that it goes as: toward −∞, near 0, and toward +∞. NaN where it goes as none.
    orders: tuple[float, float, float] = (0, 0, 0)
    tail: Callable[[Real], tuple[Real, Real]] | None = None  # c and p, with f(u) = c·e^p where |p| is large
    # The bits that are right in wide arithmetic, at least two fewer than the worst measured: of the value,
    # and of the greater of the value and 1.
    wide_bits: tuple[int, int] = (71, 71)
    squares_its_argument: bool = False
    reduces_its_argument: bool = False  # by whole turns
    is_typed: bool = True  # users may write it


def _square(u: Node) -> Node:
    return node("mul", u, u)


def _erf_slope(u: Node) -> Node:
    return times(over(TWO, apply("sqrt", PI)), apply("exp", negate(_square(u))))


def _sigmoid(u: Ball) -> Ball:
    return 1 / (1 + (-u).exp()) if u > 0 else u.exp() / (1 + u.exp())


def _erfc(u: Ball) -> Ball:
    """From about a million on, Arb gives only an upper bound.

    The asymptotic series errs by less than its first omitted term (DLMF 7.12.1).
    """
    if not u > 100_000:
        return u.erfc()
    term, total, k = 1 / (u * u.pi().sqrt()), type(u)(0), 0
    while abs(term) > total.rad():
        total, term, k = total + term, -term * (2 * k + 1) / (2 * u * u), k + 1
    return (total + term * type(u)(0, 1)) * (-u * u).exp()


def _normal_cdf(u: Ball) -> Ball:
    return _erfc(-u / type(u)(2).sqrt()) / 2


def _lost(u: Array) -> Array:
    """What a computed value's distance from its limit may lack. Past 100 that is far under its own error."""
    return np.where(abs(u) < 100, 2.0**-48, 0.0)


def _normal_density_bound(u: Array, tail: Array) -> Array:
    """φ(u) ≤ (|u| + 1)·Φ(−|u|), given that tail. Past 40 both have underflowed."""
    bound: Array = (np.minimum(abs(u), 40) + 1) * tail
    return bound


def _erf_slope_bound(u: Array, y: Array) -> Array:
    """Given y = erfc(u), or erfc(|u|)."""
    return _normal_density_bound(1.5 * u, 1.5 * np.minimum(y, 2 - y + _lost(u)))


def _normal_tail(u: Real) -> tuple[Real, Real]:
    return normal.far_scaled_tail(abs(u)), np.square(ramp(-u)) * -0.5


def _erfc_tail(u: Real) -> tuple[Real, Real]:
    return 2 * normal.far_scaled_tail(abs(u) * normal.ROOT_TWO), -np.square(ramp(u))


_FROM_EXPM1 = (61, 71)  # it is least accurate beside ±0.0003, where its table's entries cancel

BASIS = {
    "exp": Basic(
        lambda u: apply("exp", u),
        np.exp,
        lambda _, y: y,
        lambda u: u.exp(),
        (0, INF),
        orders=(0, 0, NAN),
        tail=lambda u: (1.0, u),
        wide_bits=(72, 72),
    ),
    "expm1": Basic(
        lambda u: apply("exp", u),
        np.expm1,
        lambda u, y: y + 1 + _lost(u),
        lambda u: u.expm1(),
        (-1, INF),
        distance_to_limit=lambda size: (-size).exp(),
        orders=(0, 1, NAN),
        tail=lambda u: (1.0, ramp(u)),
        wide_bits=_FROM_EXPM1,
    ),
    "log": Basic(
        lambda u: over(ONE, u),
        np.log,
        lambda u, _: 1 / u,
        lambda u: u.log(),
        (-INF, INF),
        least=0,
        orders=(NAN, NAN, NAN),
        wide_bits=_FROM_EXPM1,
    ),
    "log1p": Basic(
        lambda u: over(ONE, plus(ONE, u)),
        np.log1p,
        lambda room, _: 1 / room,
        lambda u: u.log1p(),
        (-INF, INF),
        least=-1,
        orders=(NAN, 1, NAN),
        wide_bits=_FROM_EXPM1,
    ),
    "sqrt": Basic(
        lambda u: over(ONE, times(TWO, apply("sqrt", u))),
        np.sqrt,
        lambda _, y: 0.5 / y,
        lambda u: u.sqrt(),
        (0, INF),
        least=0,
        orders=(0.5, 0.5, 0.5),
        wide_bits=(96, 96),
    ),
    "sin": Basic(
        lambda u: apply("cos", u),
        np.sin,
        lambda *_: 1,
        lambda u: u.sin(),
        (NAN, NAN),
        orders=(NAN, 1, NAN),
        reduces_its_argument=True,
    ),
    "cos": Basic(
        lambda u: negate(apply("sin", u)),
        np.cos,
        lambda *_: 1,
        lambda u: u.cos(),
        (NAN, NAN),
        orders=(NAN, 0, NAN),
        reduces_its_argument=True,
    ),
    "atan": Basic(
        lambda u: over(ONE, plus(ONE, _square(u))),
        np.arctan,
        lambda u, _: 1 / (1 + u * u),
        lambda u: u.atan(),
        (NAN, NAN),
        orders=(0, 1, 0),
    ),
    "sinh": Basic(
        lambda u: apply("cosh", u),
        primitives.sinh,
        lambda _, y: abs(y) + 1,  # cosh = |sinh| + e^−|u|
        lambda u: u.sinh(),
        (-INF, INF),
        orders=(NAN, 1, NAN),
        tail=lambda u: (np.sign(u) / 2, abs(u)),
        wide_bits=_FROM_EXPM1,
    ),
    "cosh": Basic(
        lambda u: apply("sinh", u),
        primitives.cosh,
        lambda _, y: y,  # |sinh| ≤ cosh
        lambda u: u.cosh(),
        (INF, INF),
        orders=(NAN, 0, NAN),
        tail=lambda u: (0.5, abs(u)),
    ),
    "tanh": Basic(
        lambda u: apply("sech2", u),
        np.tanh,
        lambda u, y: 1 - y * y + _lost(u),
        lambda u: u.tanh(),
        (-1, 1),
        distance_to_limit=lambda size: 2 * _sigmoid(-2 * size),
        textbook_slope=lambda u: minus(ONE, _square(apply("tanh", u))),
        orders=(0, 1, 0),
        wide_bits=_FROM_EXPM1,
    ),
    "tanh_shrink": Basic(
        lambda u: _square(apply("tanh", u)),
        primitives.tanh_shrink,
        lambda u, _: np.square(np.minimum(abs(u) + 2.0**-19, 1)),  # |tanh u| ≤ |u|, also just beside u
        lambda u: u - u.tanh(),
        (-INF, INF),
        orders=(1, 3, 1),
        is_typed=False,
    ),
    "sech2": Basic(
        lambda u: times(times(number(-2), apply("tanh", u)), apply("sech2", u)),
        primitives.sech_squared,
        lambda _, y: 2 * y,  # |tanh| ≤ 1
        lambda u: u.sech() * u.sech(),
        (0, 0),
        tail=lambda u: (4.0, abs(u) * -2),
        is_typed=False,
    ),
    "sigmoid": Basic(
        lambda u: over(apply("sech2", over(u, TWO)), number(4)),
        primitives.sigmoid,
        lambda u, y: y * (1 - y + _lost(u)),
        _sigmoid,
        (0, 1),
        distance_to_limit=lambda size: _sigmoid(-size),
        textbook_slope=lambda u: times(apply("sigmoid", u), minus(ONE, apply("sigmoid", u))),
        tail=lambda u: (1.0, -ramp(-u)),
        wide_bits=(72, 72),
    ),
    "softplus": Basic(
        lambda u: apply("sigmoid", u),
        primitives.softplus,
        lambda _, y: np.minimum(y, 1),  # σ(u) ≤ ln(1 + e^u)
        lambda u: u + (-u).exp().log1p() if u > 0 else u.exp().log1p(),
        (0, INF),
        orders=(0, 0, 1),
        tail=lambda u: (1.0, -ramp(-u)),
        wide_bits=_FROM_EXPM1,
    ),
    "erf": Basic(
        _erf_slope,
        normal.erf,
        lambda u, y: _erf_slope_bound(u, 1 - abs(y) + _lost(u)),
        lambda u: u.erf(),
        (-1, 1),
        distance_to_limit=_erfc,
        orders=(0, 1, 0),
        squares_its_argument=True,
    ),
    "erfc": Basic(
        lambda u: negate(_erf_slope(u)),
        normal.erfc,
        _erf_slope_bound,
        _erfc,
        (2, 0),
        distance_to_limit=_erfc,
        tail=_erfc_tail,
        squares_its_argument=True,
    ),
    "Phi": Basic(
        lambda u: apply("phi", u),
        normal.cdf,
        lambda u, y: _normal_density_bound(u, np.minimum(y, 1 - y + _lost(u))),
        _normal_cdf,
        (0, 1),
        distance_to_limit=lambda size: _normal_cdf(-size),
        tail=_normal_tail,
        wide_bits=(72, 72),
        squares_its_argument=True,
    ),
    "phi": Basic(
        lambda u: times(negate(u), apply("phi", u)),
        lambda u: normal.bell(u) * normal.PEAK_DENSITY,
        lambda u, y: (abs(u) + 1) * y,  # |φ′| = |u|·φ is 0 at 0, but not beside it
        lambda u: (-u * u / 2).exp() / (2 * u.pi()).sqrt(),
        (0, 0),
        tail=lambda u: (normal.PEAK_DENSITY, np.square(u) * -0.5),
        squares_its_argument=True,
    ),
}
PERIODIC = ("sin", "cos")
