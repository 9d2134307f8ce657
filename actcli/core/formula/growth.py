"""Rates of growth as t goes to ∞, such as t², 1/ln t and e^(−t²/2), and sums of them.

These are the monomials of a transseries (van der Hoeven, Transseries and Real Differential Algebra). A whole
number k stands for t with k logarithms taken. Any other rate is held as its logarithm, which is itself a sum
of rates that grow.
"""

from typing import TypeAlias

from flint import fmpq

from actcli.core.formula import balls
from actcli.core.formula.balls import Finite, Value

Terms: TypeAlias = tuple[tuple["Rate", Finite], ...]  # rates with their coefficients, the fastest first
Rate: TypeAlias = "int | Terms"

UNIT = Finite(fmpq(1))
STEADY: Rate = ()
LINEAR: Rate = 0


class UndeterminedError(Exception):
    """The terms at hand cannot decide something."""


def finite(value: Value) -> Finite:
    if not isinstance(value, Finite):
        raise UndeterminedError
    return value


def sign_of(coefficient: Value) -> int:
    if (sign := balls.sign(coefficient)) is None:
        raise UndeterminedError
    return sign


def logarithm(rate: Rate) -> Terms:
    return ((rate + 1, UNIT),) if isinstance(rate, int) else rate


def compare(a: Rate, b: Rate) -> int:
    """1 if a outgrows b, −1 if b outgrows a, and 0 if they are the same."""
    if isinstance(a, int) and isinstance(b, int):
        return (a < b) - (a > b)
    ratio = merge(logarithm(a), scale(logarithm(b), Finite(fmpq(-1))))
    return sign_of(ratio[0][1]) if ratio else 0


def merge(a: Terms, b: Terms) -> Terms:
    """The sum of two sums."""
    merged = []
    while a and b:
        order = compare(a[0][0], b[0][0])
        if order:
            merged.append(a[0] if order > 0 else b[0])
        elif balls.sign(total := balls.add_snapping(a[0][1], b[0][1])) != 0:
            merged.append((a[0][0], finite(total)))
        a, b = a[order >= 0 :], b[order <= 0 :]
    return (*merged, *a, *b)


def scale(terms: Terms, factor: Finite) -> Terms:
    return tuple((rate, finite(balls.multiply(coefficient, factor))) for rate, coefficient in terms)


def product(a: Rate, b: Rate) -> Rate:
    return merge(logarithm(a), logarithm(b))
