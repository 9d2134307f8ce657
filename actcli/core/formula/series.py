"""Arithmetic on the first few terms of an asymptotic series, with the order of what is left out.

A coefficient that is a wide ball stands for a function that stays within it, as sin t does within ±1.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from flint import arb, arb_series, fmpq

from actcli.core.formula import balls, growth
from actcli.core.formula.balls import Finite
from actcli.core.formula.growth import STEADY, UNIT, Rate, Terms, UndeterminedError, compare, finite, sign_of


class Series(NamedTuple):
    terms: Terms
    rest: "Rate | None" = None  # what is left out grows no faster than this. None if nothing is.

    @property
    def rate(self) -> "Rate | None":
        """It grows no faster than this. None if it is 0."""
        return self.terms[0][0] if self.terms else self.rest

    @property
    def sign(self) -> int:
        if self.terms:
            return sign_of(self.terms[0][1])
        if self.rest is not None:
            raise UndeterminedError
        return 0

    @property
    def grows(self) -> bool:
        return self.rate is not None and compare(self.rate, STEADY) > 0

    @property
    def as_constant(self) -> Finite | None:
        if self.rest is not None or any(compare(rate, STEADY) for rate, _ in self.terms):
            return None
        return self.terms[0][1] if self.terms else Finite(fmpq(0))


def constant(value: Finite) -> Series:
    return Series(() if balls.sign(value) == 0 else ((STEADY, value),))


def ratio(top: int, bottom: int = 1) -> Series:
    return constant(Finite(fmpq(top, bottom)))


def within(middle: Any, radius: Any) -> Series:
    return constant(finite(balls.of_ball(arb(middle, radius))))


def negative(a: Series) -> Series:
    return Series(growth.scale(a.terms, Finite(fmpq(-1))), a.rest)


def _fastest(*rates: "Rate | None") -> "Rate | None":
    fastest = None
    for rate in rates:
        if rate is not None and (fastest is None or compare(rate, fastest) > 0):
            fastest = rate
    return fastest


def _product(a: "Rate | None", b: "Rate | None") -> "Rate | None":
    return None if a is None or b is None else growth.product(a, b)


class Expander(NamedTuple):
    """The operations that keep so many terms."""

    length: int

    def _cut(self, terms: Terms, rest: "Rate | None") -> Series:
        rest = _fastest(rest, *(rate for rate, _ in terms[self.length :][:1]))
        kept = (term for term in terms[: self.length] if rest is None or compare(term[0], rest) > 0)
        return Series(tuple(kept), rest)

    def add(self, a: Series, b: Series) -> Series:
        return self._cut(growth.merge(a.terms, b.terms), _fastest(a.rest, b.rest))

    def multiply(self, a: Series, b: Series) -> Series:
        terms: Terms = ()
        for rate, coefficient in a.terms:
            row = tuple((growth.product(rate, other), each) for other, each in b.terms)
            terms = growth.merge(terms, growth.scale(row, coefficient))
        return self._cut(terms, _fastest(_product(a.rest, b.rate), _product(b.rest, a.rate)))

    def _power_series(self, coefficients: Sequence[Finite], small: Series) -> Series:
        """By Horner's rule, which starts from the unknown coefficient after the last."""
        total = Series((), STEADY)
        for coefficient in reversed(coefficients):
            total = self.add(constant(coefficient), self.multiply(small, total))
        return total

    def _factored(self, a: Series) -> tuple[Rate, Finite, Series]:
        """r, c and a small s, with a = c·r·(1 + s)."""
        if not a.sign:
            raise UndeterminedError
        rate, coefficient = a.terms[0]
        inverse = growth.scale(growth.logarithm(rate), Finite(fmpq(-1)))
        divisor = Series(((inverse, finite(balls.reciprocal(coefficient))),))
        return rate, coefficient, self.multiply(Series(a.terms[1:], a.rest), divisor)

    def _parts(self, a: Series) -> tuple[Terms, Finite, Series]:
        """The terms that grow, the constant, and what goes to 0."""
        if a.rest is not None and compare(a.rest, STEADY) >= 0:
            raise UndeterminedError
        large, steady, small = (
            tuple(term for term in a.terms if compare(term[0], STEADY) == side) for side in (1, 0, -1)
        )
        return large, steady[0][1] if steady else Finite(fmpq(0)), Series(small, a.rest)

    def power(self, a: Series, exponent: Finite) -> Series:
        """By the binomial series."""
        rate, coefficient, small = self._factored(a)
        binomials = [UNIT]
        for k in range(self.length):
            factor = balls.multiply(balls.add(exponent, Finite(fmpq(-k))), Finite(fmpq(1, k + 1)))
            binomials.append(finite(balls.multiply(binomials[-1], factor)))
        lead = growth.scale(growth.logarithm(rate), exponent), finite(balls.power(coefficient, exponent))
        return self.multiply(Series((lead,)), self._power_series(binomials, small))

    def reciprocal(self, a: Series) -> Series:
        return self.power(a, Finite(fmpq(-1)))

    def log(self, a: Series) -> Series:
        rate, coefficient, small = self._factored(a)
        mercator = [Finite(fmpq((-1) ** (k + 1), k) if k else fmpq(0)) for k in range(self.length + 1)]
        steady = constant(finite(balls.apply_snapping("log", coefficient)))
        return self.add(self.add(Series(growth.logarithm(rate)), steady), self._power_series(mercator, small))

    def _taylor(self, name: str, a: Series) -> Series:
        """For an argument that does not grow."""
        large, centre, small = self._parts(a)
        if large:
            raise UndeterminedError
        found = getattr(arb_series([centre.ball, 1], prec=self.length + 1), name)().coeffs()
        later = [finite(balls.snapped(balls.of_ball(each), found)) for each in found[1:]]
        later += [Finite(fmpq(0))] * (self.length - len(later))
        return self._power_series([finite(balls.apply_snapping(name, centre)), *later], small)

    def exp(self, a: Series) -> Series:
        if a.grows and a.rest is not None and compare(a.rest, STEADY) >= 0:
            # What is left out matters, but is in the end less than any share of the first term.
            rate, coefficient, _ = self._factored(a)
            nearly_one = finite(balls.of_ball(arb(1, 2.0**-20)))
            return Series(((growth.scale(((rate, coefficient),), nearly_one), UNIT),))
        large, centre, small = self._parts(a)
        return self.multiply(Series(((large, UNIT),)), self._taylor("exp", self.add(constant(centre), small)))

    def sin(self, a: Series) -> Series:
        return within(0, 1) if a.grows else self._taylor("sin", a)

    def cos(self, a: Series) -> Series:
        return within(0, 1) if a.grows else self._taylor("cos", a)

    def atan(self, a: Series) -> Series:
        if not a.grows:
            return self._taylor("atan", a)
        right_angle = constant(finite(balls.of_ball(arb.pi() / 2 * a.sign)))
        return self.add(right_angle, negative(self._taylor("atan", self.reciprocal(a))))

    def erfc(self, a: Series) -> Series:
        """For a large a, it is e^(−a²)/(a·√π) times 1 − 1/(2a²) + 3/(2a²)² − … (DLMF 7.12.1)."""
        if not a.grows:
            return self._taylor("erfc", a)
        if a.sign < 0:
            return self.add(ratio(2), negative(self.erfc(negative(a))))
        inverse = self.reciprocal(a)
        coefficients = accumulate(range(self.length), lambda c, k: -c * (2 * k + 1) / 2, initial=fmpq(1))
        total = self._power_series(list(map(Finite, coefficients)), self.multiply(inverse, inverse))
        bell = self.exp(negative(self.multiply(a, a)))
        factor = self.multiply(inverse, constant(finite(balls.of_ball(1 / arb.pi().sqrt()))))
        return self.multiply(self.multiply(bell, factor), total)
