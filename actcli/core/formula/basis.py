"""The functions that all others are built from: a record for each, with all that any pass needs."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from actcli.core.arithmetic import normal, primitives
from actcli.core.arithmetic.wide import Array, Real
from actcli.core.formula.algebra import minus, negate, over, plus, times
from actcli.core.formula.tree import ONE, PI, TWO, Node, apply, node, number

Ball = Any  # one of Arb's

INF, NAN = math.inf, math.nan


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
    wide_bits: int = 61  # that are right in wide arithmetic: at least 2 fewer than the worst measured
    absolute_error: bool = False  # its error is relative to 1, not to its value
    squares_its_argument: bool = False  # which plain arithmetic rounds
    is_typed: bool = True  # users may write it


def _square(u: Node) -> Node:
    return node("mul", u, u)


def _erf_slope(u: Node) -> Node:
    return times(over(TWO, apply("sqrt", PI)), apply("exp", negate(_square(u))))


def _sigmoid(u: Ball) -> Ball:
    return 1 / (1 + (-u).exp()) if u > 0 else u.exp() / (1 + u.exp())


def _normal_cdf(u: Ball) -> Ball:
    return (-u / type(u)(2).sqrt()).erfc() / 2


def _bell(u: Array) -> Array:
    bell: Array = np.exp(-u * u / 2)
    return bell


BASIS = {
    "exp": Basic(
        lambda u: apply("exp", u), np.exp, lambda _, y: y, lambda u: u.exp(), (0, INF), wide_bits=70
    ),
    "expm1": Basic(
        lambda u: apply("exp", u),
        np.expm1,
        lambda _, y: y + 1,
        lambda u: u.expm1(),
        (-1, INF),
        distance_to_limit=lambda size: (-size).exp(),
    ),
    "log": Basic(lambda u: over(ONE, u), np.log, lambda u, _: 1 / u, lambda u: u.log(), (-INF, INF), least=0),
    "log1p": Basic(
        lambda u: over(ONE, plus(ONE, u)),
        np.log1p,
        lambda room, _: 1 / room,
        lambda u: u.log1p(),
        (-INF, INF),
        least=-1,
    ),
    "sqrt": Basic(
        lambda u: over(ONE, times(TWO, apply("sqrt", u))),
        np.sqrt,
        lambda _, y: 0.5 / y,
        lambda u: u.sqrt(),
        (0, INF),
        least=0,
        wide_bits=70,
    ),
    "sin": Basic(
        lambda u: apply("cos", u),
        np.sin,
        lambda *_: 1,
        lambda u: u.sin(),
        (NAN, NAN),
        absolute_error=True,
        wide_bits=70,
    ),
    "cos": Basic(
        lambda u: negate(apply("sin", u)),
        np.cos,
        lambda *_: 1,
        lambda u: u.cos(),
        (NAN, NAN),
        absolute_error=True,
        wide_bits=70,
    ),
    "atan": Basic(
        lambda u: over(ONE, plus(ONE, _square(u))),
        np.arctan,
        lambda u, _: 1 / (1 + u * u),
        lambda u: u.atan(),
        (NAN, NAN),
        absolute_error=True,
        wide_bits=70,
    ),
    "sinh": Basic(
        lambda u: apply("cosh", u),
        primitives.sinh,
        lambda _, y: abs(y) + 1,  # cosh = |sinh| + e^−|u|
        lambda u: u.sinh(),
        (-INF, INF),
    ),
    "cosh": Basic(
        lambda u: apply("sinh", u),
        primitives.cosh,
        lambda _, y: y,  # |sinh| ≤ cosh
        lambda u: u.cosh(),
        (INF, INF),
        wide_bits=70,
    ),
    "tanh": Basic(
        lambda u: apply("sech2", u),
        np.tanh,
        lambda _, y: 1 - y * y,
        lambda u: u.tanh(),
        (-1, 1),
        distance_to_limit=lambda size: 2 * _sigmoid(-2 * size),
        textbook_slope=lambda u: minus(ONE, _square(apply("tanh", u))),
    ),
    "sech2": Basic(
        lambda u: times(times(number(-2), apply("tanh", u)), apply("sech2", u)),
        lambda u: 4 * primitives.sigmoid_slope(2 * u),
        lambda _, y: 2 * y,  # |tanh| ≤ 1
        lambda u: u.sech() * u.sech(),
        (0, 0),
        is_typed=False,
        wide_bits=70,
    ),
    "sigmoid": Basic(
        lambda u: over(apply("sech2", over(u, TWO)), number(4)),
        primitives.sigmoid,
        lambda _, y: y * (1 - y + 2.0**-52),  # 1 − y has lost up to an ULP of 1
        _sigmoid,
        (0, 1),
        distance_to_limit=lambda size: _sigmoid(-size),
        textbook_slope=lambda u: times(apply("sigmoid", u), minus(ONE, apply("sigmoid", u))),
        wide_bits=70,
    ),
    "softplus": Basic(
        lambda u: apply("sigmoid", u),
        primitives.softplus,
        lambda _, y: np.minimum(y, 1),  # σ(u) ≤ ln(1 + e^u)
        lambda u: u + (-u).exp().log1p() if u > 0 else u.exp().log1p(),
        (0, INF),
    ),
    "erf": Basic(
        _erf_slope,
        lambda u: 1 - normal.erfc(u),
        lambda u, _: 1.2 * _bell(u) ** 2,  # 2/√π ≤ 1.2
        lambda u: u.erf(),
        (-1, 1),
        distance_to_limit=lambda size: size.erfc(),
        absolute_error=True,
        squares_its_argument=True,
    ),
    "erfc": Basic(
        lambda u: negate(_erf_slope(u)),
        normal.erfc,
        lambda u, _: 1.2 * _bell(u) ** 2,
        lambda u: u.erfc(),
        (2, 0),
        distance_to_limit=lambda size: size.erfc(),
        squares_its_argument=True,
    ),
    "Phi": Basic(
        lambda u: apply("phi", u),
        normal.cdf,
        lambda u, _: _bell(u),  # 1/√(2π) ≤ 1
        _normal_cdf,
        (0, 1),
        distance_to_limit=lambda size: _normal_cdf(-size),
        squares_its_argument=True,
    ),
    "phi": Basic(
        lambda u: times(negate(u), apply("phi", u)),
        lambda u: normal.bell(u) * normal.PEAK_DENSITY,
        lambda u, y: (abs(u) + 1) * y,  # |φ′| = |u|·φ is 0 at 0, but not beside it
        lambda u: (-u * u / 2).exp() / (2 * u.pi()).sqrt(),
        (0, 0),
        wide_bits=70,
        squares_its_argument=True,
    ),
}
PERIODIC = ("sin", "cos")
