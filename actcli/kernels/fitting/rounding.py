"""A fit's coefficients as numbers of a format.

They are fixed one at a time, and after each the others are fitted again to make up for its rounding. A search
by branch and bound tries the neighbours on both sides.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.core.arithmetic.wide import Array
from actcli.kernels.fitting.forms import Ratio, from_products, middle_of
from actcli.kernels.fitting.minimax import Solution
from actcli.kernels.fitting.samples import Samples
from actcli.kernels.fitting.simplex import least_greatest

_HARMLESS = 1e-4  # of the error
_NOTHING = 1e-7, 2.0**-75  # of the error, and of the function: a change that does not matter
_SHORT = 12  # digits
_WORTH_A_SHIFT = 4  # times less noise


class _Term(NamedTuple):
    side: int  # 0 for the top, and 1 for the bottom
    at: int  # its place there


@np.errstate(all="ignore")
def rounded(solution: Solution, tries: int) -> Solution | None:
    """It is never worse than with each coefficient rounded alone. `tries` bounds the search for better.

    None if the format cannot hold the coefficients, or its numbers would give the ratio a pole.
    """
    ratio, samples, error = _recentred(solution)
    ratio, one = _normalised(ratio, samples)
    floor = max(error * _NOTHING[0], samples.size * _NOTHING[1])
    effects = _effects(ratio, samples)
    for term, effect in effects.items():
        if term != one:
            ratio = _without_idle_digits(ratio, term, samples, floor / abs(effect).max())
    free = {term: effect for term, effect in effects.items() if ratio[term.side][term.at] and term != one}
    search = _Search(samples, free, max(error * (1 + _HARMLESS), floor), tries + len(free))
    search.consider(search.each_alone(ratio))
    search.descend(ratio, _coarsest_last(free, ratio, samples))
    return search.best and Solution(search.best, samples, search.least)


class _Search:
    def __init__(self, samples: Samples, effects: dict[_Term, Array], enough: float, tries: int) -> None:
        self._samples, self._effects, self._enough, self._tries = samples, effects, enough, tries
        self.best: Ratio | None = None
        self.least = math.inf

    def consider(self, ratio: Ratio | None) -> None:
        if ratio is None or self._samples.dips(ratio)[1]:
            return
        if (error := self._samples.greatest_error(ratio)) < self.least:
            self.best, self.least = ratio, error

    def each_alone(self, ratio: Ratio) -> Ratio | None:
        for term in self._effects:
            if not (choices := self._choices(ratio, term)):
                return None
            ratio = choices[0]
        return ratio

    def descend(self, ratio: Ratio, free: list[_Term]) -> None:
        if not free:
            self.consider(ratio)
            return
        for choice in self._choices(ratio, free[-1]):
            if self.least <= self._enough or (self._tries <= 0 and self.best):
                return
            self._tries -= 1
            refitted, error = self._refitted(choice, free[:-1])
            if error < self.least * (1 - _HARMLESS) and self._tries > -len(self._effects):
                self.descend(refitted, free[:-1])

    def _choices(self, ratio: Ratio, term: _Term) -> list[Ratio]:
        unit = self._samples.form.unit_of(*term)
        values = neighbours(ratio[term.side][term.at] * unit, self._samples.target.number_format)
        return [_with(ratio, term, value / unit) for value in values]

    def _refitted(self, ratio: Ratio, free: list[_Term]) -> tuple[Ratio, float]:
        errors = self._samples.errors(ratio)
        if not 0 < (error := float(abs(errors).max())) < math.inf or not free:
            return ratio, error
        slopes = np.column_stack([self._effects[term] for term in free])
        change, share = least_greatest(np.r_[errors, -errors] / error, np.vstack([-slopes, slopes]))
        for term, step in zip(free, (change * error).tolist(), strict=True):
            ratio = _with(ratio, term, ratio[term.side][term.at] + Fraction(step))
        return ratio, error * share


def neighbours(value: Fraction, number_format: NumberFormat) -> list[Fraction]:
    """The format's numbers on either side of a value, the nearer first; none if it is past them all."""
    if abs(value) > number_format.largest:
        return []
    step = Fraction(float(number_format.ulp(np.array([float(abs(value))]))[0]))
    below = value // step * step
    near = sorted([below - step, below, below + step, below + 2 * step], key=lambda each: abs(each - value))
    held = [each for each in near if _is_unmistakable(each, number_format)]
    return held[:1] if value in held else held[:2]


def _is_unmistakable(value: Fraction, number_format: NumberFormat) -> bool:
    """`compare` takes a float64 of up to 15 digits for that decimal, which is meant only if it is short."""
    if abs(value) > number_format.largest or float(value) != value or not number_format.holds(float(value)):
        return False
    x = float(value)
    return number_format.is_narrow or float(f"{x:.15g}") != x or float(f"{x:.{_SHORT}g}") == x


def _without_idle_digits(ratio: Ratio, term: _Term, samples: Samples, slack: float) -> Ratio:
    """With a coefficient of 0, or else a short decimal, if a change of at most `slack` makes it one."""
    value, unit = ratio[term.side][term.at], samples.form.unit_of(*term)
    if not abs(value) > slack:
        return _with(ratio, term, Fraction(0))
    if abs(value) > slack * 10 ** (_SHORT - 1) or not 1e-300 < abs(value * unit) < 1e300:
        return ratio
    digits = math.ceil(math.log10(float(abs(value)) / slack) + 0.7)
    return _with(ratio, term, Fraction(float(f"{float(value * unit):.{digits}g}")) / unit)


def _with(ratio: Ratio, term: _Term, value: Fraction) -> Ratio:
    sides = [list(side) for side in ratio]
    sides[term.side][term.at] = value
    return Ratio(*sides)


def _effects(ratio: Ratio, samples: Samples) -> dict[_Term, Array]:
    """How the fit moves at each sample for a unit of each coefficient."""
    inverse, fit = 1 / samples.bottoms(ratio), samples.wanted - samples.errors(ratio)
    return {
        _Term(side, at): factor * inverse * samples.u**at
        for side, factor in enumerate([samples.lead, -fit])
        for at in range(len(ratio[side]))
    }


def _normalised(ratio: Ratio, samples: Samples) -> tuple[Ratio, _Term]:
    """With a coefficient of 1 for the bottom's first term of any size, and that term."""
    sizes = [abs(float(each)) * abs(samples.u).min() ** at for at, each in enumerate(ratio.bottom)]
    one = _Term(1, next(at for at, size in enumerate(sizes) if size >= max(sizes) * 2.0**-20))
    divisor = ratio.bottom[one.at] * samples.form.unit_of(*one)
    return Ratio(*([each / divisor for each in side] for side in ratio)), one


def _recentred(solution: Solution) -> Solution:
    """In powers of x itself, unless their terms would cancel so much that rounding shows."""
    form, number_format = solution.samples.form, solution.samples.target.number_format
    if form.lowest or form.stride == 2:
        return solution
    own = [form.centre] if number_format.holds(form.centre) else []
    centres = dict.fromkeys([0.0, middle_of(form.span, form.scale, number_format), *own])
    options = [(_noise(each), each) for centre in centres if (each := _about(centre, solution))]
    harmless = max(
        solution.error * _HARMLESS, _WORTH_A_SHIFT * min((noise for noise, _ in options), default=0)
    )
    return next((each for noise, each in options if noise <= harmless), solution)


def _about(centre: float, solution: Solution) -> Solution | None:
    """The same fit in powers of x − centre, unless those overflow."""
    ratio, samples, error = solution
    if centre == (form := samples.form).centre:
        return solution
    shifts = [(Fraction(form.centre) - Fraction(centre)) / Fraction(form.scale)] * max(map(len, ratio))
    ratio = Ratio(*(from_products(side, shifts) for side in ratio))
    if max(abs(each) for side in ratio for each in side) > 1e280:
        return None
    return Solution(ratio, Samples(samples.target, form._replace(centre=centre), samples.x), error)


def _noise(solution: Solution) -> float:
    """About how much rounding each term would add to the error."""
    ratio, samples, _ = solution
    effects = _effects(ratio, samples).items()
    terms = [abs(effect * float(ratio[side][at])) for (side, at), effect in effects]
    return (
        float(np.nan_to_num(np.sum(terms, axis=0).max(), nan=np.inf))
        * 2.0**-samples.target.number_format.precision
    )


def _coarsest_last(effects: dict[_Term, Array], ratio: Ratio, samples: Samples) -> list[_Term]:
    """Each next term is the one whose rounding leaves least that those before it cannot make up for."""
    rest = {}
    for term, effect in effects.items():
        unit = samples.form.unit_of(*term)
        size = float(min(abs(ratio[term.side][term.at] * unit), Fraction(1e300)))
        step = Fraction(float(samples.target.number_format.ulp(np.array([size]))[0])) / unit
        rest[term] = effect * float(min(step / Fraction(samples.size), Fraction(1e100)))
    order = []
    while rest:
        order.append(term := min(rest, key=lambda each: float(np.linalg.norm(rest[each]))))
        direction = rest.pop(term)
        direction = direction / max(float(np.linalg.norm(direction)), 1e-300)
        rest = {each: effect - direction * (direction @ effect) for each, effect in rest.items()}
    return order
