"""Where to sample a function so that no feature is missed, and where its pieces join."""

import math
import warnings
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

import numpy as np

from actcli.core.activation import Activation
from actcli.core.arithmetic.goals import GUESSED, LIKELY_SIGN, TRUE_SIGN, Sign, rounded_to
from actcli.core.arithmetic.number_formats import FLOAT64
from actcli.core.arithmetic.wide import Array
from actcli.core.evaluation import settle
from actcli.core.formula.tree import Node, X
from actcli.curves.crossings import Classify, Run, refine, runs, with_neighbours, with_zero
from actcli.errors import UnsettledWarning

LARGEST = float(np.finfo(np.float64).max)
NEAR_ZERO = 100.0  # a function with a periodic term is searched closely only this far out

_POINTS_PER_DECADE = 50


def extend_to_infinity(x: float) -> float:
    """Give ±∞ for the largest floats, since a stretch that reaches one is taken to have no end."""
    return math.copysign(math.inf, x) if abs(x) == LARGEST else x


def sign_of(tree: Node, goal: Sign = TRUE_SIGN) -> Classify:
    """A function that gives a lowered tree's true sign at each x, even where its value underflows.

    The sign is 0 where no precision can tell the value from 0.
    """

    def classify(x: Array) -> Array:
        with warnings.catch_warnings(action="ignore", category=UnsettledWarning):
            (signs,) = settle(tree, [x], goal)
            if (unknown := np.flatnonzero(np.isnan(signs))).size:
                signs[unknown[settle(tree, [x[unknown]], rounded_to(FLOAT64))[0] == 0]] = 0
        return signs

    return classify


def refine_signs(tree: Node, x: Array) -> tuple[Array, Array]:
    """Samples and their true signs, which change only between neighbouring floats.

    Very far out in a tail only Arb can prove a sign. Those samples are left out, unless it seems to change.
    """
    classify, signs = sign_of(tree), sign_of(tree, LIKELY_SIGN)(x := with_zero(x))
    is_steady = np.sign(signs[1:]) == np.sign(signs[:-1])
    is_needless = (abs(signs) == GUESSED) & np.append(is_steady, True) & np.append(True, is_steady) & (x != 0)
    if not is_needless.all():
        x, signs = x[~is_needless], signs[~is_needless]
    if (is_guessed := abs(signs) == GUESSED).any():
        signs[is_guessed] = classify(x[is_guessed])
    return refine(classify, x, signs)


def sign_runs(tree: Node, x: Array, joins: list[float]) -> list[Run]:
    """Divide the samples into stretches of one sign.

    A function can be 0 on a whole piece, from join to join. Any other stretch of zeros is only too small
    to tell from 0, so it becomes one root, or takes the sign beside it.
    """
    found = list(runs(*refine_signs(tree, x)))
    ends = with_neighbours(x[[0, -1]], joins)
    for at, run in enumerate(found):
        if run.kind == 0 and run.first < run.last and not np.isin(run[1:], ends).all():
            beside = [each.kind for each in found[max(at - 1, 0) : at + 2] if abs(each.kind) == 1]
            middle = 0.0 if run.first <= 0 <= run.last else run.first / 2 + run.last / 2
            holds_a_root = len(beside) == 2 and (beside[0] != beside[1] or middle == 0)
            found[at] = Run(0, middle, middle) if holds_a_root else run._replace(kind=(*beside, math.nan)[0])
    return found


def has_periodic_term(function: Activation) -> bool:
    return function.expression.has_periodic_term


@cache
def joins_of(function: Activation) -> list[float]:
    """Where pieces meet, and any poles and edges of the domain. With a periodic term, only those near 0."""
    found = set()
    for switch in function.expression.switches():
        if (root := _plain_root(switch)) is not None:
            found.add(root)
            continue
        stretches = list(runs(*refine_signs(switch, with_neighbours(_base_samples(function), [0.0]))))
        stretches = [run for run in stretches if run.kind or not _is_tail(run)]
        for before, after in pairwise(stretches):
            if after.kind == 0 or before.kind == 0:
                found.add(after.first if after.kind == 0 else before.last)
            elif before.kind * after.kind < 0:  # between floats; a domain ends on its positive side
                found.add(after.first if after.kind > 0 else before.last)
    return sorted(found)


def _plain_root(switch: Node) -> float | None:
    """That of x, or of x − c for a float c, which needs no search."""
    if switch.op == "sub" and switch.args[0] is X and switch.args[1].op == "number":
        c = switch.args[1].value
        return float(c) if abs(c) < LARGEST and float(c) == c else None
    return 0.0 if switch is X else None


def _is_tail(run: Run) -> bool:
    """Whether a run goes from far out to the largest float. Zeros there are only too small to tell."""
    return (run.first > NEAR_ZERO and run.last == LARGEST) or (
        run.last < -NEAR_ZERO and run.first == -LARGEST
    )


def value_at(function: Activation, x: float) -> float:
    """The value at a turn or a join. The true place may lie between floats, so a value near 0 is 0."""
    if not 0 < abs(y := float(function(x))) <= 1e-6:
        return y + 0.0
    slope = abs(float(function.deriv(x)))
    return 0.0 if slope < math.inf and abs(y) <= 4 * slope * math.ulp(x) else y


def step_across(x: float) -> float:
    """A step that is sure to cross a join at x, even one whose place was rounded."""
    return 4 * math.ulp(max(abs(x), 1e-100))


def _scale_of(function: Activation) -> float:
    """The largest of the function's constants and their reciprocals, which sets its features' scale."""
    numbers = function.expression.constants
    sizes = [abs(value) for value in numbers if value]
    return min(max([1.0, *sizes, *(1 / size for size in sizes)]), 1e100)


def _log_spaced(smallest: float, largest: float, per_decade: float) -> Array:
    """Points at every scale, on both sides of 0."""
    exponents = math.log10(smallest), math.log10(largest)
    sizes = 10 ** np.linspace(*exponents, min(int((exponents[1] - exponents[0]) * per_decade), 1000) + 2)[:-1]
    return np.concatenate([-sizes, sizes])


def _base_samples(function: Activation) -> Array:
    if has_periodic_term(function):
        return np.union1d(np.linspace(-NEAR_ZERO, NEAR_ZERO, 8001), _log_spaced(1e-6, 1, 10))
    near = 1e3 * _scale_of(function)
    scales = [
        _log_spaced(1 / near, near, _POINTS_PER_DECADE),
        _log_spaced(1e-300, 1e308, 0.125),
        _log_spaced(near, near * 1e20, 1),
    ]
    for centre in [each for each in function.expression.constants if abs(each) > 4][:8]:
        scales += [
            side * centre + np.append(_log_spaced(1e-4, 1e-1 * abs(centre), 6), 0.0) for side in (-1, 1)
        ]
    return np.unique(np.concatenate([*scales, np.linspace(-20, 20, 161), [-LARGEST, LARGEST]]))


def sample_whole_line(function: Activation) -> Array:
    """Samples out to the largest floats, closest where the function's numbers put its features."""
    return with_neighbours(_base_samples(function), [0.0, *joins_of(function)])


def sample_points(functions: Iterable[Activation], low: float, high: float, count: int = 1001) -> Array:
    """An even grid; points at every scale around 0, where the bends are; and both sides of each join."""
    functions = list(functions)
    largest = max(abs(low), abs(high))
    smallest = min(largest, 1 / max(map(_scale_of, functions))) * 1e-3
    joins = [x + side * step_across(x) for each in functions for x in joins_of(each) for side in (-1, 0, 1)]
    scales = _log_spaced(smallest, largest, _POINTS_PER_DECADE)
    points = np.unique(np.concatenate([np.linspace(low, high, count), scales, [0.0], joins]))
    return points[(points >= low) & (points <= high)]
