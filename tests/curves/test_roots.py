"""`solve` misses no root and invents none. Roots are planted, or are mpmath's."""

import math
import random
from decimal import Decimal
from functools import reduce

import mpmath as mp
import numpy as np
import pytest

from tests import reference
from tests.curves.asking import solutions

INF, PI = math.inf, mp.pi


def nearest(*values):
    """The floats nearest some functions of no argument, which are worked out with digits to spare."""
    with mp.workprec(200):
        return [float(value()) for value in values]


def times_pi(*factors):
    return nearest(*(lambda factor=factor: mp.mpf(str(factor)) * PI for factor in factors))


ROOT_TWO = math.sqrt(2)


def planted_roots(rng):
    """A cluster of decimals at any scale, and how often each is a root."""
    centre = Decimal(f"{rng.choice([-1, 1]) * 10 ** rng.uniform(-8, 8):.4g}")
    gap = Decimal(f"{float(abs(centre)) * 10 ** rng.uniform(-11, 0):.2g}")
    return {centre + gap * step: rng.choice([1, 1, 2, 3]) for step in rng.sample(range(9), rng.randint(1, 4))}


@pytest.mark.parametrize("share", range(3))
def test_planted_roots_are_all_found_and_no_others(act, share, thorough):
    for seed in range(share, 900 if thorough else 45, 3):
        rng = random.Random(seed)
        roots = planted_roots(rng)
        factors = [
            rng.choice(["({})", "tanh({})", "atan({})"]).format(f"x - ({root})") + f"^{count}"
            for root, count in roots.items()
        ]
        pole = max(roots) + abs(max(roots)) / 1000
        rest = rng.choice(
            ["", "*exp(-x^2)", "*sigmoid(x)", f"/(x - ({pole}))", f"*(2*step(x - ({pole})) - 1)"]
        )
        text = "*".join(factors) + rest
        assert solutions(act, f"'{text}' 0") == sorted(map(float, roots)), text


def test_planted_roots_are_found_in_a_polynomial_that_is_multiplied_out(act, thorough):
    for seed in range(300 if thorough else 12):
        rng = random.Random(seed)
        first = Decimal(rng.randint(-999, 999)) / 100
        roots = [
            first + Decimal(rng.choice([0, 0, 1, 3])) / 10 ** rng.randint(0, 6)
            for _ in range(rng.randint(2, 4))
        ]
        coefficients = reduce(np.convolve, (np.array([Decimal(1), -root]) for root in roots))
        text = " + ".join(f"({each:f})*x^{power}" for power, each in enumerate(coefficients[::-1]) if power)
        assert solutions(act, f"'{text} = {-coefficients[-1]:f}'") == sorted(set(map(float, roots))), text


def test_a_bump_of_any_width_at_any_place_is_crossed_twice(act, thorough):
    for seed in range(300 if thorough else 15):
        rng = random.Random(seed)
        place = f"{rng.choice([-1, 1]) * 10 ** rng.uniform(-2, 4):.5g}"
        width = f"{min(abs(float(place)), 1) * 10 ** rng.uniform(-9, -2):.2g}"
        found = solutions(act, f"'sigmoid(x) + 2*exp(-((x - ({place}))/{width})^2)' 1.5")
        with mp.workprec(200):
            c, w = mp.mpf(place), mp.mpf(width)

            def excess(t, c=c, w=w):
                return reference.sigma(c + w * t) + 2 * mp.exp(-t * t) - 1.5

            true = [float(c + w * mp.findroot(excess, ends, "anderson")) for ends in ((-2, 0), (0, 2))]
        assert found == true, (place, width)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("'tan(x)' 1 --range 100:103", times_pi("32.25")),
        ("'tan(200*x)' 1 --range 0:1", times_pi(*(Decimal(4 * k + 1) / 800 for k in range(64)))),
        ("'tan(x)' 1e20 --range 0:3", times_pi("0.5")),
        ("'relu(sin(x))' 0 --range 202:209", [tuple(times_pi(65, 66))]),
        ("'relu(sin(x))' 0", [tuple(times_pi(k, k + 1)) for k in (-3, -1, 1, 3)]),
        ("'1/(1-cos(x))' 0.5 --range -7:7", times_pi(-1, 1)),
        ("'sin(x/100)' 1", times_pi(-150, 50)),
        ("'sin(pi*x)' 0 --range 0:3", [0, 1, 2, 3]),
        ("'sign(sin(pi*x))' 0 --range 0.5:2.5", [1, 2]),
        ("'relu(sin(pi*x))' 0 --range 0.5:2.5", [(1, 2)]),
        ("'sqrt(abs(x^2-2))' 0", [-ROOT_TWO, ROOT_TWO]),
        ("'abs(x^2-2)^0.01' 0", [-ROOT_TWO, ROOT_TWO]),
        ("'sign(x^2-2)' 0", [-ROOT_TWO, ROOT_TWO]),
        ("'exp(-1/(x^2-2)^2)' 0", [-ROOT_TWO, ROOT_TWO]),
        ("'x^4-4x^2+4' 0", [-ROOT_TWO, ROOT_TWO]),
        ("'x^4-4x^2+4' 1e-40", [-ROOT_TWO, ROOT_TWO]),
        ("'x^6-6x^4+12x^2-8' 0", [-ROOT_TWO, ROOT_TWO]),
        ("'relu(x^2-2)' 0", [(-ROOT_TWO, ROOT_TWO)]),
        ("'abs(x-1)' 1e-17", [math.nextafter(1, 0), math.nextafter(1, 2)]),
        ("'x^2-2.2*x+1.21' 0", [1.1]),
        ("'x^2-2.2x' -1.21", [1.1]),
        ("'x^2-a*x+1.21 = 0:a=2.2'", [1.1]),
        ("'x^2-a*x+1.21:a=2.2' 0", [1.1]),
        ("'x^2 - 2.46913578x + 1.5241578750190521' 0", [1.23456789]),
        ("'min(x, 0.1)' 0.1", [(0.1, INF)]),
        ("'clip(x, -0.9, 0.9)' -0.9", [(-INF, -0.9)]),
        ("'min(x, 1/3)' 1/3", [(1 / 3, INF)]),
        ("hard_sigmoid --deriv 1/6", [(math.nextafter(-3, 0), math.nextafter(3, 0))]),
        ("'x*exp(-x)' 1/e", [1]),
        ("sin 'sqrt(2)/2' --range 0:pi/4", times_pi("0.25")),
        ("sigmoid 0.99999999999999999999", nearest(lambda: mp.log(10**20 - 1))),
        ("hard_tanh:max=0.1 0.1", [(0.1, INF)]),
        ("'hard_tanh = 0.1:max=0.1'", [(0.1, INF)]),
        ('"leaky_relu\'(x) = 0.01"', [(-INF, 0)]),
        ("'(x+1000)^2*exp(-x^2)' 0", [-1000]),
        ("'(x-1e-200)*(x-2e-200)*(x-1e200)' 0", [1e-200, 2e-200, 1e200]),
        ("'exp(x) = 1+x+x^2/2+x^3/6'", [0]),
        ("'log(x) = log(2)'", [2]),
        ("'(-2)^x' 4", [2]),
        ("'(-2)^(x+1/2) = 4'", [1.5]),
        ("'relu(sin(x/10))' 0", [tuple(times_pi(-10, 0))]),
        ("'relu(-sin(x/200))' 0", [tuple(times_pi(0, 200))]),
        ("'sigmoid(x)+sigmoid(-x)+relu(1-abs(x-3.3)*1e6)' 2", [3.3]),
        ("'sin(x)^2+cos(x)^2' 1", [(-INF, INF)]),
    ],
)
def test_each_root_is_the_nearest_float(act, line, expected):
    assert solutions(act, line) == expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("'sign(sin(x))' 0.5 --range 100:105", "{-1, 0, 1}"),
        ("'(x^2-2)^2' -1e-40", "[0, ∞)"),
        ("'(x^2-2)^2+1e-300' 0", "[1e-300, ∞)"),
        ("'abs(x^2-2)^0.01' -1e-5", "[0, ∞)"),
        ("'(x^2-1)/(x-1)' 2", "(-∞, 2) ∪ (2, ∞)"),
        ("'(x^2-2)^2/(x^2-2)' 0", "0) ∪ (0, ∞)"),
        ("'1/(x^2-2)' 0", "∪ (0, ∞)"),
        ("'x if x > 1 else -1' 0", "{-1} ∪ (1, ∞)"),
        ("'x if x > 1.1 else -1' 0", "{-1} ∪ (1.1, ∞)"),
        ("'tanh(x)/3' 1/3", "(-0.33333333, 0.33333333)"),
        ("'atan(x)' pi/2", "1.5707963)"),
        ("'sin(x)' 2", "[-1, 1]"),
        ("'sqrt(erf(x))' 1", "[0, 1)"),
        ("'sqrt(erf(x))' 1 --range 70:100", "closer to that than float64"),
    ],
)
def test_poles_jumps_holes_and_near_misses_are_no_solutions(act, line, words):
    done = act(f"solve {line}")
    assert done.refused(words)
    assert "is never" in done.err


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("sigmoid 0.9", ""),
        ("gelu -0.1", ""),
        ("gelu 0", ""),
        ("'cos(x) = x'", ""),
        ("'x^4-4.4x^3+7.26x^2-5.324x+1.4641' 0", ""),
        ("'gelu(x) = x'", "For x > 8."),
        ("gelu --deriv 0", "For x < -3"),
        ("'sigmoid(x)+sigmoid(-x)' 1", "For all x, the search rests on samples."),
        ("'x*sin(x)' 1", "only some"),
        ("'sin(1/x)' 0 --range 0:1", "only some"),
    ],
)
def test_a_note_names_what_is_not_proved_and_only_that(act, line, note):
    done = act(f"solve {line} --format csv")
    assert done.status == 0
    assert note in done.err if note else not done.err


def test_never_is_not_said_where_waves_are_too_many_to_search(act):
    assert act("solve 'sin(x) + sin(sqrt(2)*x)' 1.9999999999").refused("no x was found")
    assert act("solve '(-2)^x' 2^300").refused("no x was found")
    assert act("solve '2^x' -1").refused("is never")
    assert act("solve 'exp(x)/(exp(x)+2)' 1").refused("rests on samples")
