"""A finished piece of a fit, and its formula in Horner form."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from actcli.core.arithmetic.wide import Array
from actcli.core.formula.algebra import negate, times
from actcli.core.formula.lowering import ARITHMETIC
from actcli.core.formula.tree import ZERO, Node, X, fold, node, number
from actcli.kernels.fitting.minimax import Solution
from actcli.kernels.fitting.rounding import neighbours

Terms = Mapping[int, float]  # the coefficients that are not 0, by their powers


class Formula(NamedTuple):
    """polynomial + top/bottom, each in powers of x − centre. A plain polynomial has no top or bottom."""

    centre: float
    polynomial: Terms
    top: Terms
    bottom: Terms

    @property
    def tree(self) -> Node:
        variable = _sum(X, number(-self.centre))
        polynomial, top, bottom = (_horner(terms, variable) for terms in self[1:])
        return _sum(polynomial, node("div", top, bottom)) if self.top else polynomial

    @np.errstate(all="ignore")
    def computed(self, x: Array) -> Array:
        """As C computes it in the type of x, with each operation rounded."""

        def step(each: Node, args: Sequence[Any]) -> Any:
            if each.args:
                return ARITHMETIC[each.op](*args)
            return x if each is X else x.dtype.type(float(each.value))

        return np.broadcast_to(fold(self.tree, step), x.shape)


def formula_of(solution: Solution) -> Formula:
    form, number_format = solution.samples.form, solution.samples.target.number_format
    top, bottom = (
        {
            form.power_of(side, at): float(each * form.unit_of(side, at))
            for at, each in enumerate(coefficients)
            if each
        }
        for side, coefficients in enumerate(solution.ratio)
    )
    fixed = {
        power: float((neighbours(each, number_format) or [Fraction(0)])[0])
        for power, each in enumerate(form.fixed)
        if each
    }
    if bottom == {0: 1} or not top:
        return Formula(form.centre if top.keys() - {0} else 0.0, dict(sorted((fixed | top).items())), {}, {})
    return Formula(form.centre, fixed, top, bottom)


def _horner(terms: Terms, variable: Node) -> Node:
    total, above = ZERO, None
    for power in sorted({0, *terms}, reverse=True):
        factors = [variable] * (0 if above is None else above - power)
        product = times(reduce(times, factors), total) if factors else ZERO
        total, above = _sum(number(terms.get(power, 0)), product), power
    return total


def _sum(a: Node, b: Node) -> Node:
    """With the sign of a last number brought out: a − x·2, for a + x·−2."""
    if ZERO in (a, b):
        return b if a is ZERO else a
    if b.op == "number" and b.value < 0:
        return node("sub", a, negate(b))
    if b.op == "mul" and b.args[1].op == "number" and b.args[1].value < 0:
        return node("sub", a, times(b.args[0], negate(b.args[1])))
    return node("add", a, b)
