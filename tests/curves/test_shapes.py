"""What `info`, `compare` and `plot` say of a curve. Features are planted, or have closed forms."""

import math
import random

import mpmath as mp
import numpy as np
import pytest

from actcli.core import get
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.comparison import largest_gap
from actcli.curves.framing import USUAL, frame_of
from actcli.curves.properties import Properties
from actcli.curves.reports.plots import View, function_chart
from tests.curves.asking import card_lines, figures

STEEPEST_OF_A_BELL = math.sqrt(2 / math.e)  # of exp(−t²), at t = −1/√2


def planted_peaks(rng, count, reach):
    """Bells far enough apart not to touch: each one's place, width and height."""
    places = [
        float(f"{reach * (step + rng.uniform(0.2, 0.8)) / 5:.6g}") for step in rng.sample(range(-5, 5), count)
    ]
    return [
        (x, float(f"{reach * 10 ** rng.uniform(-9, -3):.2g}"), rng.choice([-1, 1]) * rng.randint(10, 99) / 10)
        for x in sorted(places)
    ]


def bells(peaks):
    return " + ".join(f"({height})*exp(-((x - ({x}))/{width})^2)" for x, width, height in peaks)


@pytest.mark.parametrize("share", range(2))
def test_planted_peaks_are_the_extrema_and_the_steepest_places(share, thorough):
    for seed in range(share, 400 if thorough else 16, 2):
        rng = random.Random(seed)
        reach = 10 ** rng.uniform(-3, 5)
        peaks = planted_peaks(rng, rng.randint(1, 3), reach)
        rise = float(f"{1e-9 / reach:.2g}")  # so that the turns beside each peak have a place
        found = Properties(get(f"{rise}*x + {bells(peaks)}"))
        tall = [each for each in found.extrema if abs(each.y) > 1e-6]
        assert [each.is_minimum for each in tall] == [height < 0 for *_, height in peaks], peaks
        assert [each[:2] for each in tall] == [pytest.approx((x, height), rel=1e-8) for x, _, height in peaks]
        assert len(found.extrema) == 2 * len(peaks)
        steepest = max(abs(height) / width for _, width, height in peaks) * STEEPEST_OF_A_BELL
        assert abs(found.steepest[0]) == pytest.approx(steepest, rel=1e-9), peaks


def test_planted_peaks_are_drawn_to_a_pixel_and_are_the_largest_gap(thorough):
    for seed in range(200 if thorough else 10):
        rng = random.Random(seed)
        peaks = planted_peaks(rng, 3, 5)
        (panel,) = function_chart([get(f"x/10 + {bells(peaks)}")], [0], View(is_free=False)).panels
        (curve,) = panel.series
        others = curve.y - curve.x / 10
        for x, _, height in peaks:
            near = abs(curve.x - x) < 0.011
            assert max(others[near], key=abs) == pytest.approx(height, abs=0.005), peaks
            others[near] = 0
        assert abs(others).max() < 0.5 or max(width for _, width, _ in peaks) > 0.003
        assert largest_gap(get(f"relu(x) + {bells(peaks)}"), get("relu"), USUAL).size == max(
            abs(height) for *_, height in peaks
        )


@pytest.mark.parametrize("places", [[4.6], [-4.99], [3.3, 3.8]])
def test_peaks_are_found_where_all_else_cancels(places):
    peaks = [(x, 1e-8, 1 + at) for at, x in enumerate(places)]
    gap = largest_gap(get(f"x + {bells(peaks)}"), get("identity"), USUAL)
    assert (gap.size, gap.x) == (len(places), places[-1])


def test_the_terminal_shows_a_narrow_slope_at_its_height(act):
    rows = act("plot 'sigmoid(1000*(x-1.2345))' --deriv --range -5:5 --term").out.splitlines()
    assert any(row.endswith("200") for row in rows)
    assert "o" in next(row for row in rows if row.startswith("│"))


def test_a_peak_stays_in_the_picture_while_a_pole_leaves_it():
    (panel,) = function_chart([get("1/x + 100*exp(-((x-2)/0.001)^2)")], [0], View()).panels
    assert 100.4 < panel.y_span[1] < 120
    (panel,) = function_chart([get("tan(x)")], [0], View((0, 700), is_free=False)).panels
    assert panel.y_span[1] < 1e4


@pytest.mark.parametrize(
    ("text", "inner", "outer"),
    [
        ("softcap", (-55, 55), (-100, 100)),
        ("logit", (0, 1), (-0.1, 1.1)),
        ("log(x)", (0, 5), (-0.5, 5)),
        ("sigmoid(1000*x)", (-0.004, 0.004), (-0.01, 0.01)),
        ("exp(-(x-1000)^2)", (998, 1002), (995, 1005)),
        ("sigmoid(x + 100)", (-104, -96), (-110, -90)),
        ("x^3 - 300*x", (-11, 11), (-15, 15)),
        ("threshold:20", (-5, 24), (-5, 26)),
        ("sin(x/100)", (-315, 315), (-700, 700)),
        ("sin(1000*x)", (-0.007, 0.007), (-0.05, 0.05)),
        ("sigmoid(x) + exp(-((x-3.3)/0.0001)^2)", USUAL, USUAL),
        ("x^2*exp(-x)", (-1, 5), (-2, 5)),
        ("sqrt(x^2 - 2*x + 1)", USUAL, USUAL),
        ("abs(x - 1)", USUAL, USUAL),
        ("1/x", USUAL, USUAL),
    ],
)
def test_the_default_range_shows_a_functions_own_features(text, inner, outer):
    low, high = frame_of(get(text).expression.root)
    assert outer[0] <= low <= inner[0] < inner[1] <= high <= outer[1]


def test_the_rest_of_the_catalogue_keeps_the_usual_range():
    moved = {each.name for each in ACTIVATIONS if frame_of(each.expression.root) != USUAL}
    assert moved == {"softcap", "logit", "log1mexp", "relu6", "gelu_10"}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("clip(1.2*x,-1,1)", ["range [-1, 1]", "corners -0.83333: slope 0; 0.83333: slope 0"]),
        ("(x^2-2)^2", ["range [0, ∞)"]),
        ("(1+1/x)^x", ["monotone no", "range [1, 2.7183) ∪ (2.7183, ∞)"]),
        ("x+0*sqrt(x^2-1)", ["monotone yes", "domain (-∞, -1] ∪ [1, ∞)"]),
        ("1/x", ["monotone no"]),
        ("x-step(x)", ["monotone no"]),
        ("abs(x)+step(x)*2-step(-x)", ["extrema none"]),
        ("sin(x)/x", ["range [-0.21723, 1)", "greatest slope 0.43618 at -2.0816"]),
        ("log(Phi(x))", ["greatest slope ∞", "range (-∞, 0)", "mean output -1", "variance 1"]),
        ("sqrt(x^2)", ["corners 0: no slope", "greatest slope 1"]),
        ("sqrt(x/(x-x))", ["domain (0, ∞)"]),
        ("sqrt(x+1)^2", ["range [0, ∞)"]),
        ("soft_shrink", ["greatest slope 1"]),
        ("sin(x)", ["range [-1, 1]", "extrema max 1 at 1.5708; min -1 at 4.7124; …", "greatest slope 1 at 0", "monotone no"]),
        ("x+sin(x)^2", ["range (-∞, ∞)", "monotone yes", "greatest slope 2 at 0.7854", "extrema none"]),
        ("sin(0.1*x)+sin(0.3*x)", [f"range [-{8 / 27**0.5:.5g}, {8 / 27**0.5:.5g}]"]),
        ("abs(sin(pi*x))", ["range [0, 1]", "corners 0: slope 0; 1: slope 0; …"]),
        ("sign(sin(x))", ["range {-1, 0, 1}", "variance 1"]),
        ("sqrt(sin(x))", ["domain [0, 3.1416], repeated every 6.2832", "range [0, 1]"]),
        ("x+9*sign(sin(x))", ["monotone no"]),
        ("(x+sin(x))-x", ["range [-1, 1]"]),
        ("abs(sin(x))*x --range -1000:1", ["range not determined"]),
        ("abs(sin(x))*x --range -1:1000", ["range not determined"]),
        ("x*sin(x)", ["range not determined", "greatest slope not determined", "saturates not determined"]),
        ("sin(x)+sin(sqrt(2)*x)", ["range not determined", "monotone no"]),
        ("x+sin(x)*tanh(x/1e6)", ["monotone not determined", "extrema not determined"]),
        ("2*x+sin(x)*sigmoid(x)", ["monotone yes", "range (-∞, ∞)"]),
        ("abs(sin(x)^2+cos(x)^2-1)", ["range {0}", "For all x, the figures rest on samples."]),
        ("x*cos(x) --range 0:3", ["range [-2.97, 0.5611]", "limits at 0, 3 0, -2.97", "extrema max 0.5611 at 0.86033"]),
        ("log(x) --range 0:1", ["domain (0, 1]", "range (-∞, 0]"]),
        ("1/x --range -1:0", ["range (-∞, -1]", "monotone yes"]),
        ("relu --range -1:0", ["range {0}", "greatest slope 0", "corners none"]),
        ("ln(cos(x)) --range 0:pi/2", ["range (-∞, 0]", "domain [0, 1.5708)"]),
        ("1/sin(x) --range 0:pi", ["range [1, ∞)"]),
        ("tan(x) --range -pi/2:pi/2", ["range (-∞, ∞)", "monotone yes"]),
        ("1/(10*x-1) --range 0:0.1", ["range (-∞, -1]", "monotone yes", "extrema none"]),
        ("x-5*(x>=1/3) --range 0:1/3", ["range {-4.6667} ∪ [0, 0.33333)", "monotone no"]),
        ("x+exp(-1e6*(x-37.123)^2) --range 30:40", ["saturates x < 37.12, x > 37.13"]),
        ("softplus(0.1*x)-x/10", ["range (0, ∞)", "extrema none", "limits at −∞, ∞ ∞, 0"]),
        ("log(x)", ["limits at −∞, ∞ undefined, ∞"]),
        ("sigmoid --range 0:10", ["saturates x > 5.986"]),
    ],
)  # fmt: skip
def test_cards(act, text, lines):
    assert set(lines) <= card_lines(act, text)


def test_a_narrow_bump_keeps_a_formula_from_equalling_a_known_one(act):
    assert "equals" not in act("info 'sigmoid(x) + exp(-((x-3.3)/1e-6)^2)'").out


def test_the_catalogues_own_cards_need_no_note_on_samples(act):
    for name in ("sigmoid", "gelu", "mish", "softplus", "hard_sigmoid"):
        assert act(f"info {name} --format csv").err == ""
    assert "x > 1" in act("compare tanh 'exp(x)/(exp(x)+2)' --format csv").err


@pytest.mark.parametrize(
    ("line", "size", "place"),
    [
        ("'x/10' '0.1*x'", 0, None),
        ("leaky_relu 'max(x, 0.01*x)'", 0, None),
        ("'tan(x)' identity --range 0:pi/2", "inf", math.pi / 2),
        ("'1/x' '1/x + x' --range -1:2", 2, 2),
        ("'sin(x)/x' '0*x' --range -1:2", 1, 0),
        ("'tan(x)' identity --range 0:2", "inf", math.pi / 2),
        (
            "'sin(300*x)*exp(-(x-1)^2)' '0*x' --range 0:2",
            pytest.approx(1, abs=1e-4),
            pytest.approx(1, abs=0.01),
        ),
    ],
)
def test_gaps_at_holes_poles_and_among_waves(act, line, size, place):
    row = figures(act, f"compare {line}")[1]
    assert (row["max_gap"], row["max_gap_x"]) == (size, place)


def expectation(integrand, mean, deviation, joins):
    edges = sorted({*np.linspace(-14, 14, 15), *((x - mean) / deviation for x in joins)})
    return mp.quad(lambda z: integrand(mean + deviation * z) * mp.npdf(z), edges)


@pytest.mark.parametrize(
    ("text", "mean", "deviation", "value", "slope", "joins"),
    [
        ("elu", 0.5, 2, lambda x: x if x > 0 else mp.expm1(x), lambda x: min(mp.exp(x), 1), [0]),
        ("tanh", 0, 1, mp.tanh, lambda x: mp.sech(x) ** 2, []),
        ("tanh", 1, 1e-9, mp.tanh, lambda x: mp.sech(x) ** 2, []),
        ("tanh", 25, 1, mp.tanh, lambda x: mp.sech(x) ** 2, []),
        ("tanh", 3, 1000, mp.tanh, lambda x: mp.sech(x) ** 2, [-30, -5, 0, 5, 30]),
        ("log(x)", 100, 1, mp.log, lambda x: 1 / x, []),
        ("abs(x^2-2)^1.5", 0, 1, lambda x: abs(x * x - 2) ** 1.5, lambda x: 3 * x * abs(x * x - 2) ** 0.5, [-(2**0.5), 2**0.5]),
        ("x/(1-exp(-x))", 0, 1, lambda x: -x / mp.expm1(-x), lambda x: mp.diff(lambda u: -u / mp.expm1(-u), x), [0]),
    ],
)  # fmt: skip
def test_moments_hold_ten_digits(act, text, mean, deviation, value, slope, joins):
    (row,) = figures(act, f"info '{text}' --normal {mean},{deviation}")
    with mp.workdps(45):
        centre = expectation(value, mean, deviation, joins)
        spreads = [
            expectation(integrand, mean, deviation, joins)
            for integrand in (lambda x: (value(x) - centre) ** 2, lambda x: slope(x) ** 2)
        ]
    assert row["mean"] == pytest.approx(float(centre), rel=1e-10, abs=1e-30)
    assert [row["variance"], row["mean_square_slope"]] == pytest.approx(
        list(map(float, spreads)), rel=1e-10, abs=0
    )
    assert list(row)[-2:] == ["variance", "mean_square_slope"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cos(30*x)", (0, 0.5, 450)),
        ("cos(3*x)", (math.exp(-4.5), 0.5 + math.exp(-18) / 2 - math.exp(-9), 4.5 * (1 - math.exp(-18)))),
        ("step", (0.5, 0.25, 0)),
        ("tanh(1e6*x)", (0, 1 - 2e-6 / math.sqrt(2 * math.pi), 4e6 / 3 / math.sqrt(2 * math.pi))),
        ("exp(-(1e5*(x-1))^2)", (1e-5 / math.sqrt(2 * math.e), 0.5e-5 / math.sqrt(math.e) - 0.5e-10 / math.e, 0.5e5 / math.sqrt(math.e))),
        ("sqrt(abs(x))", (2**0.25 * math.gamma(0.75) / math.sqrt(math.pi), math.sqrt(2 / math.pi) - 2**0.5 * math.gamma(0.75) ** 2 / math.pi, None)),
        ("exp(x^2/3)", (3**0.5, None, None)),
        ("log(abs(x))", (-(np.euler_gamma + math.log(2)) / 2, math.pi**2 / 8, None)),
        ("1/(x-4)", (None, None, None)),
        ("1/(x-20)", (None, None, None)),
        ("sin(1/x)", (None, None, None)),
    ],
)  # fmt: skip
def test_moments_of_waves_and_narrow_features_and_those_that_do_not_exist(act, text, expected):
    (row,) = figures(act, f"info '{text}'")
    for name, true in zip(("mean", "variance", "mean_square_slope"), expected, strict=True):
        assert row[name] == (true and pytest.approx(true, rel=2e-10, abs=0)), name


def test_the_gain_stays_that_for_standard_input(act):
    assert figures(act, "info relu --normal 3,2")[0]["gain"] == pytest.approx(2**0.5, rel=1e-13)
    assert list(figures(act, "compare relu gelu")[0])[-2:] == ["variance", "mean_square_slope"]


@pytest.mark.parametrize(
    ("line", "words"),
    [("relu --normal 1", "MEAN,STD"), ("relu --normal 0,0", "above 0"), ("relu --normal nan,1", "finite"), ("softmax --normal 0,1", "whole vector"), ("relu --range 0:1 --as c", "for the card")],
)  # fmt: skip
def test_refusals(act, line, words):
    assert act(f"info {line}").refused(words)
