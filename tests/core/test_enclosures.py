"""Every enclosure holds the true values, which are mpmath's."""

import math
import random

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get
from actcli.core.formula.basis import BASIS
from actcli.core.formula.enclosures import enclose
from actcli.core.formula.interval_rules import CONTINUOUS, DEFINED, IN_DOUBT, UNDEFINED
from actcli.core.formula.tree import X, apply
from tests import reference
from tests.core.test_formulas import random_formula


def random_cells(rng, count, exponents):
    """Of every width, from one float to a cell that reaches across 0."""
    starts = [rng.choice([-1, 1]) * 10 ** rng.uniform(*rng.choice(exponents)) for _ in range(count)]
    ends = [x * (1 + rng.choice([0, -1, 1]) * 10 ** rng.uniform(-16, 0.6)) for x in starts]
    return np.minimum(starts, ends), np.maximum(starts, ends)


def points_in(rng, low, high):
    return [mp.mpf(low), mp.mpf(high), mp.mpf(low) + (mp.mpf(high) - low) * rng.random()]


def assert_holds(enclosure, at, true, context, slack=0):
    low, high, sign, regularity, floor, ceiling = (
        float(each[at]) for each in (*enclosure[:4], *enclosure.log_sizes)
    )
    assert regularity != UNDEFINED, context
    margin = slack + mp.ldexp(abs(true), 50 - mp.mp.prec)  # the reference is rounded too
    assert low - margin <= true <= high + margin, context
    if not slack:
        assert math.isnan(sign) or regularity == IN_DOUBT or sign == mp.sign(true), context
        assert floor <= mp.log(abs(true)) <= ceiling, context


@pytest.mark.parametrize("name", BASIS)
def test_each_basic_function_is_enclosed_into_its_far_tails(name):
    rng, truth = random.Random(name), reference.BASIS[name]
    low, high = random_cells(rng, 250, [(-1, 1), (-1, 1), (1, 3), (3, 5), (-320, -1)])
    (found,) = enclose([apply(name, X)], low, high)
    for at in range(len(low)):
        with mp.workprec(2400 if abs(low[at]) < 1e-9 else 200):
            for x in points_in(rng, low[at], high[at]):
                if isinstance(true := truth(x), mp.mpc):
                    assert found.regularity[at] < DEFINED
                else:
                    assert_holds(found, at, true, (name, x))


@pytest.mark.parametrize("share", range(4))
def test_random_formulas_and_their_slopes_are_enclosed(share, thorough):
    compared = narrow = 0
    for seed in range(share, 6000 if thorough else 240, 4):
        rng = random.Random(seed)
        text, truth = random_formula(rng, 3)
        if not (function := get(f"f = {text}")).tree.has_x:
            continue
        low, high = random_cells(rng, 8, [(-1, 1), (-1, 1), (-12, -1), (1, 3), (-310, 300)])
        value, slope = enclose([function.expression.differentiate(n).root for n in (0, 1)], low, high)
        for at in range(len(low)):
            with mp.workprec(2400 if 1e-13 < abs(low[at]) < 1e4 else 9000):
                for x in points_in(rng, low[at], high[at]):
                    h = mp.ldexp(abs(x), -400)
                    try:
                        below, true, above = (truth(x + k * h) for k in (-1, 0, 1))
                    except ValueError:  # which the reference also raises for a piece that is not taken
                        assert value.regularity[at] < DEFINED or " if " in text, (text, x)
                        continue
                    except (ZeroDivisionError, OverflowError):
                        continue
                    if mp.isfinite(true) and (true or value.sign[at] == 0):
                        assert_holds(value, at, true, (text, x), slack=0 if true else mp.eps)
                        rise, noise = (above - below) / (2 * h), mp.ldexp((abs(true) + 1) / abs(x), -700)
                        assert_holds(slope, at, rise, (text, x), slack=noise + abs(rise) * 2.0**-200)
                        compared += 1
                        narrow += value.high[at] - value.low[at] <= abs(true) * 1e-3
    assert narrow > compared / 2 > 250


@pytest.mark.parametrize(
    ("text", "truth", "low", "high"),
    [
        ("x^2*exp(-x^2)", lambda x: x**2 * mp.exp(-(x**2)), 1e150, 1e200),
        ("x/sqrt(1+x^2)", lambda x: x / mp.sqrt(1 + x**2), 1e200, 1.1e200),
        ("log(1+exp(x)^2)/x", lambda x: mp.log1p(mp.exp(2 * x)) / x, 1e4, 1.1e4),
        ("log(Phi(x))/x^2", lambda x: mp.log(mp.ncdf(x)) / x**2, -1.1e3, -1e3),
        ("sin(x^3)/x/x/x", lambda x: mp.sin(x**3) / x**3, 1e-200, 1.1e-200),
        ("(x/1e9)^101", lambda x: (x / 10**9) ** 101, -1.01e9, -1e9),
        ("(x/1e9)^-100", lambda x: (x / 10**9) ** -100, -1.01e9, -1e9),
    ],
)
def test_underflow_and_overflow_on_the_way_leave_the_sign_and_the_size(text, truth, low, high):
    (found,) = enclose([get(text).expression.root], np.array([low]), np.array([high]))
    for x in (low, high):
        assert_holds(found, 0, truth(mp.mpf(x)), text)
    assert abs(found.sign[0]) == 1
    assert found.sizes[1][0] < 100


@pytest.mark.parametrize(
    ("text", "regularity"),
    [
        ("sign(x)", DEFINED), ("exp(step(x))", DEFINED), ("max(step(x), x)", DEFINED), ("abs(x)^0.5", CONTINUOUS),
        ("sqrt(relu(x))", CONTINUOUS), ("1/x", IN_DOUBT), ("log(x^2)", IN_DOUBT), ("log1p(x)", IN_DOUBT),
        ("1 if x > 0 else log(x - 5)", IN_DOUBT), ("1 if x > -2 else log(x - 5)", CONTINUOUS), ("sqrt(x - 2)", UNDEFINED),
        ("(x - 2)^sqrt(4)", IN_DOUBT), ("(x - 2)^pi", UNDEFINED), ("x^100", CONTINUOUS),
    ],
)  # fmt: skip
def test_jumps_poles_and_edges_of_the_domain_are_never_passed_over(text, regularity):
    assert enclose([get(text).expression.root], np.array([-1.0]), np.array([1.0]))[0].regularity == regularity
