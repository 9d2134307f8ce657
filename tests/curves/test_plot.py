from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.mathtext import MathTextParser

from actcli.core import exponential, get, relu, sigmoid, step
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.reports.comparison import difference_chart
from actcli.curves.reports.formula_text import latex_of
from actcli.curves.reports.plots import View, function_chart
from actcli.report import Dot, Panel, Series
from actcli.write.image_panels import draw_panel
from actcli.write.palette import STYLES


def only_series(function, order=0, **view):
    return function_chart([function], [order], View(**view, is_free=not view)).panels[0].series[0]


def test_a_chosen_name_never_replaces_a_file(act):
    Path("sigmoid-deriv.png").write_text("mine")
    assert act("plot sigmoid --deriv") == (0, "sigmoid-deriv-2.png\n", "")
    assert Path("sigmoid-deriv.png").read_text() == "mine"
    assert imread("sigmoid-deriv-2.png").shape[:2] == (750, 1200)


def test_size_style_and_title(act):
    assert act("plot step sigmoid -d --style mono --size 777x333 -o a.png").status == 0
    pixels = imread("a.png")
    assert pixels.shape[:2] == (333, 777)
    assert np.ptp(pixels[..., :3], axis=2).max() == 0
    assert act("plot relu --style dark --title '$\\bad$ <--> & é' -o a.svg") == (0, "a.svg\n", "")
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    "line",
    ["softmax -d", "exp --range -1e300:1e300", "exp --log-y --range -800:800", "log_sigmoid --log-y", "relu --ylim 7:9", "glu hardmax step --grid", "tanh --range 1:1.000001"],
)  # fmt: skip
def test_awkward_curves_draw_everywhere(act, line):
    done = act(f"plot {line} -o a.png", terminal=True)
    assert (done.status, done.err) == (0, "")
    assert max(map(len, done.out.splitlines())) <= 80


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("", "--all"),
        ("relu -o a.jpg", ".png"),
        ("relu --size 20000x20000", "100,000,000"),
        ("relu --size big", "WxH"),
        ("relu --range 1:1", "narrow"),
        ("relu --log-y --ylim -1:1", "above 0"),
        ("relu softmax", "--grid"),
    ],
)
def test_refusals(act, line, word):
    assert act(f"plot {line}").refused(word)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("width", [40, 60, 80, 120])
@pytest.mark.parametrize("line", ["step sigmoid", "--all --deriv"])
def test_the_terminal_picture_fits_without_colour_or_utf8(act, monkeypatch, width, line):
    monkeypatch.setenv("COLUMNS", str(width))
    shown = act(f"plot {line} --term", encoding="ascii").out
    assert width - 12 <= max(map(len, shown.splitlines())) <= width
    assert shown.isascii()
    assert "?" not in shown
    assert "****" in shown
    assert "ooo" in shown
    assert not list(Path().iterdir())


def test_missing_glyphs_are_reported(act):
    assert "font" in act("plot relu --title '\U0010fff0' -o a.png").err


def test_vector_functions_jump_with_dots_too():
    assert set(only_series(get("hardmax")).dots) == {Dot(1, 0, closed=False), Dot(1, 1, closed=True)}


def test_every_formula_typesets():
    formulas = [
        "a_b*x^-2 if not x > 1e-9 or x != 3 else 2^x^2:1",
        "||x|/2 - log2(x)|*(1 + 1/x)",
        "sign(x)*erfc(abs(x))*elu'(x, 2)*1e300",
    ]
    for function in [*ACTIVATIONS, *map(get, formulas)]:
        assert MathTextParser("path").parse(f"${latex_of(function)}$").width > 0


def test_jumps_are_broken_with_open_and_closed_dots():
    for series in (only_series(step), only_series(relu, 1)):
        assert series.dots == [Dot(0, 0, closed=True), Dot(0, 1, closed=False)]
        assert np.nanmax(abs(np.diff(series.y))) == 0


def test_corners_are_sampled_exactly_and_not_broken():
    series = only_series(get("hard_tanh:-0.123,7"))
    assert {-0.123, 7} <= set(series.x.tolist())
    assert np.isfinite(series.y).all()
    assert not series.dots


def test_narrow_features_survive_a_wide_range():
    assert only_series(sigmoid, 1, x_span=(-1e9, 3e9)).y.max() == 0.25
    assert only_series(get("silu:1000"), 1, x_span=(-1e9, 3e9)).y.max() == pytest.approx(1.09984, abs=1e-4)


def test_overflow_leaves_a_gap():
    series = only_series(exponential, x_span=(0, 1000))
    assert np.isnan(series.y[series.x > 710]).all()


def test_the_difference_curve_is_each_function_less_the_first():
    (series,) = difference_chart([relu, get("identity")], (-1, 1)).panels[0].series
    assert (series.x[0], series.y[0]) == (-1, -1)


@pytest.mark.parametrize(("closed", "fill"), [(True, "#0072B2"), (False, "#ffffff")])
def test_only_a_closed_dot_is_filled(closed, fill):
    axes = Figure().add_subplot()
    draw_panel(axes, Panel([Series("", [0, 1], [0, 1], dots=[Dot(0, 0, closed)])]), STYLES["light"])
    assert axes.lines[-1].get_markerfacecolor() == fill


def test_a_pole_runs_off_a_shared_axis():
    (panel,) = function_chart([get("1/x"), exponential], [0], View()).panels
    assert 148 < panel.y_span[1] < 200 < np.nanmax(panel.series[0].y)
    assert np.nanmin(panel.series[0].y) < panel.y_span[0]


def test_each_pole_reaches_past_the_axis():
    series = only_series(get("tan(x)"))
    assert all(np.nanmax(series.y[abs(series.x - k * np.pi / 2) < 0.1]) > 1e5 for k in (-3, -1, 1, 3))
