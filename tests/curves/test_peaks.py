"""Taylor models, and the largest gap between a function and a close approximation."""

import random

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get
from actcli.core.formula.taylor import taylor_model
from actcli.curves.comparison import largest_gap
from actcli.curves.places import piece_at
from tests.reference import gelu, sigma

SMOOTH = {
    "gelu(x)*tanh(x)": lambda x: gelu(x) * mp.tanh(x),
    "softplus(3*x)/(2+sin(x))": lambda x: mp.log1p(mp.exp(3 * x)) / (2 + mp.sin(x)),
    "sqrt(1+x^2)^1.5-atan(x)": lambda x: (1 + x * x) ** 0.75 - mp.atan(x),
    "sigmoid(x)/(x^2-2*x+1.25)": lambda x: sigma(x) / (x * x - 2 * x + 1.25),
    "sin(x)/x": lambda x: mp.sin(x) / x,
    "x^3/(x-tanh(x))": lambda x: x**3 / (x - mp.tanh(x)),
}


@pytest.mark.parametrize("text", SMOOTH)
def test_a_model_holds_on_its_cell(text):
    rng, root, useful = random.Random(text), piece_at(get(text).expression.root, 1.0), 0
    for _ in range(30):
        centre, reach = rng.choice([0, rng.uniform(-3, 3)]), 2 ** rng.uniform(-4, 1)
        first = rng.choice([-1, 0])
        model = taylor_model(root, centre, reach, (centre + first * reach, centre + reach))
        useful += 1e-14 < model.truncation < 1
        with mp.workdps(60):
            for t in np.linspace(first + 1e-9, 1 - 1e-9, 6):
                value = sum(each * mp.mpf(t) ** power for power, each in enumerate(model.coefficients))
                error = value - SMOOTH[text](centre + mp.mpf(reach) * t)
                assert abs(error) <= model.truncation + model.rounding
    assert useful


def chebyshev(degree, variable):
    """In Horner form, so that its terms cancel."""
    text = "0"
    for coefficient in np.polynomial.chebyshev.cheb2poly([0] * degree + [1])[::-1]:
        text = f"{coefficient:.0f} + {variable}*({text})"
    return text


@pytest.mark.parametrize("size", ["1e-9", "1e-20"])
@pytest.mark.parametrize("base", ["exp(x)", "gelu(x)+abs(x+1)"])
def test_the_highest_of_many_close_peaks_is_proved(base, size):
    """The peaks of T₂₀ are at cos(kπ/20), and the bell lifts the one nearest 0.3 a little above the rest."""
    ripple = f"({chebyshev(20, 'x')})*(1 - 1e-6*(x - 0.3)^2)"
    gap = largest_gap(get(f"{base} + {size}*{ripple}"), get(base), (-1.0, 1.0))
    with mp.workdps(40):

        def height(x):
            return mp.chebyt(20, x) * (1 - (x - mp.mpf("0.3")) ** 2 / 10**6)

        x = mp.findroot(lambda x: mp.diff(height, x), mp.cos(mp.pi * 8 / 20))
        assert (gap.size, gap.x, gap.sampled) == (float(abs(height(x)) * mp.mpf(size)), float(x), ())


def test_a_narrow_peak_is_found_among_terms_that_cancel():
    bell = "1e-9*exp(-((x - 0.3)/1e-5)^2)"
    gap = largest_gap(get(f"exp(x) + 1e-12*x + {bell}"), get("exp(x)"), (-1.0, 1.0))
    assert (gap.size, gap.x) == pytest.approx((1.0003e-9, 0.3), rel=1e-9, abs=0)


def test_a_peak_counts_where_only_part_of_the_range_has_models():
    gap = largest_gap(get("sqrt(x) + 1e-9*x*(1 - x)"), get("sqrt(x)"), (0.0, 1.0))
    assert (gap.size, gap.x) == (2.5e-10, 0.5)
