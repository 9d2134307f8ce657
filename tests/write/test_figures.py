"""What a teacher needs of a figure or a table."""

import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib import get_data_path
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread
from mpmath import mp

from actcli.core import CATALOGUE
from actcli.core.naming import get
from actcli.curves.reports.plots import View, function_chart
from actcli.report import Panel, Series
from actcli.write import fonts
from actcli.write.image_panels import draw_panel
from actcli.write.palette import STYLES

DRAWING = ["plot relu", "softmax 1 2", "compare relu gelu", "lab chain", "lab zigzag", "diff a.txt a.txt"]


def words_in(act, line):
    """An SVG keeps each of its texts as a comment."""
    assert act(f"{line} -o a.svg").status == 0
    return re.findall(r"<!-- (.*?) -->", Path("a.svg").read_text(encoding="utf-8"))


def test_a_font_is_found_by_what_it_covers(monkeypatch):
    folder = Path(get_data_path(), "fonts/ttf")
    monkeypatch.setattr(
        fonts, "findSystemFonts", lambda: [str(folder / name) for name in ("cmr10.ttf", "STIXGeneral.ttf")]
    )
    assert fonts.families_for("aα") == ["DejaVu Sans"]
    assert fonts.families_for("a\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}") == ["DejaVu Sans", "STIXGeneral"]


def test_each_of_several_equal_curves_shows(act):
    assert act("plot relu leaky_relu elu prelu --range 1:2 --legend none -o a.png").status == 0
    pixels = imread("a.png")[..., :3]
    counts = [(abs(pixels - to_rgb(each)).max(axis=2) < 0.02).sum() for each in STYLES["light"].colours[:4]]
    assert min(counts) > max(counts) / 2 > 100


def test_derivatives_have_a_panel_and_their_functions_dash():
    panels = function_chart([get("tanh"), get("elu:1")], [0, 1], View()).panels
    assert [panel.y_label for panel in panels] == ["f(x)", "f′(x)"]
    dashes = []
    for panel in panels:
        draw_panel(axes := Figure().add_subplot(), panel, STYLES["mono"])
        dashes.append(
            {line.get_label().strip(): line.get_linestyle() for line in axes.get_legend_handles_labels()[0]}
        )
    assert dashes == [{"tanh": "-", "ELU, α = 1": "--"}] * 2


@pytest.mark.parametrize("line", DRAWING)
def test_every_picture_takes_the_same_options(act, line):
    Path("a.txt").write_text("1 2 3")
    words = words_in(act, f"{line} --title TT --xlabel XX --ylabel YY --style dark")
    assert {"TT", "XX", "YY"} <= {word.split()[0] for word in words if word}
    done = act(f"{line} --size 10x7.5cm --dpi 254 -o a.png")
    assert imread("a.png").shape[:2] == (750, 1000)
    assert "a.png" in done.out + done.err


def test_a_print_size_is_the_pages_size(act):
    assert act("plot relu --size 3.5x2.5in -o a.svg").status == 0
    size = re.search(r'width="([\d.]+)pt" height="([\d.]+)pt"', Path("a.svg").read_text())
    assert [float(side) for side in size.groups()] == pytest.approx([252, 180])


def test_words_of_your_own(act):
    assert not any("max" in word for word in words_in(act, "plot relu --title T"))
    assert "_a, b" in words_in(act, "plot relu --legend '_a, b'")
    assert {"a, b", "c", "y", "f′(x)"} <= set(
        words_in(act, "plot relu elu -d --legend '\"a, b\", c' --ylabel y")
    )
    assert "ELU, α = 1" in words_in(act, "plot relu elu --grid")
    assert "y (log scale)" in words_in(act, "plot exp --log-y --ylabel y")


def test_bars_carry_their_values():
    draw_panel(
        axes := Figure().add_subplot(),
        Panel([Series("", np.arange(2), np.array([0.25, 1 / 3]), kind="bars")]),
        STYLES["light"],
    )
    assert [text.get_text() for text in axes.texts] == ["0.25", "0.333"]


def test_a_mark_has_its_tangent_unless_there_is_none():
    _, smooth = function_chart([get("x^2")], [0], View(marks=[3])).panels[0].series
    assert smooth.label.endswith("at 3: value 9, slope 6")
    assert smooth.y == pytest.approx(6 * smooth.x - 9)
    _, corner = function_chart([get("relu")], [0], View(marks=[0])).panels[0].series
    assert (corner.label, np.ptp(corner.x)) == ("ReLU at 0: value 0, no tangent at a corner", 0)


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("softmax 1 2 --title T", "-o"),
        ("plot relu --size 3.5x2.5", "3.5x2.5in"),
        ("plot relu --size 1x1cm", "inch"),
        ("plot relu --size 90x90in", "100,000,000"),
        ("plot relu elu --legend a,b,c", "3 names"),
        ("plot relu elu --legend a,a", "same name"),
        ("plot relu --mark 9 --range 0:1", "outside"),
        ("plot relu --mark nan", "outside"),
        ("plot softmax --mark 1", "vector"),
        ("eval elu --alpha 1,2 3", "table"),
        ("table elu --alpha 1,x", "0.5,1,2"),
        ("softmax 1 2 -T 1,-2", "temperature"),
        ("softmax 1 2 -T 1,2 --stats", "one temperature"),
        ("softmax 1 2 --target 0 -d --top-k 1", "filters"),
        ("softmax 1 2 --target 0,1 -d", "target"),
        ("softmax 1 2 --target 2 --explain", "out of range"),
    ],
)
def test_refusals(act, line, word):
    assert act(line).refused(word)
    assert not list(Path().iterdir())


def test_latex_keeps_text_as_text(act):
    lines = act(r"softmax 0 -20 --labels '[a]&\b,50%_$--' --format latex").out.splitlines()
    assert (lines[0], lines[-1]) == (r"\begin{tabular}{lrr}", r"\end{tabular}")
    assert lines[4].startswith(r"{[}a]\&\textbackslash{}b & $0$ &")
    assert lines[5] == r"50\%\_\$-{}- & $-20$ & $2.06115\times10^{-9}$ \\"


@pytest.mark.parametrize(("form", "closing"), [("latex", r"\end{tabular}"), ("json", "]")])
def test_notes_follow_the_closing_line(shell, form, closing):
    *_, last, note = shell(f"act solve relu 0 --format {form} 2>&1").out.splitlines()
    assert last == closing
    assert note.startswith("Where `to` is filled")


def test_sweeps(act):
    assert act("table elu relu --alpha 0.5,2 -n 3 --format csv").out.startswith(
        "x,elu:alpha=0.5,elu:alpha=2,relu\n"
    )
    with mp.workdps(40):
        rows = [[float(1 / (1 + mp.exp(side / mp.mpf(t)))) for side in (-1, 1)] for t in (0.5, 2)]
    assert np.loadtxt(act("softmax 2 1 -T 0.5,2").out.splitlines()).tolist() == rows
    assert re.match(r"id +logit +T = 0.5 +T = 2\n", act("softmax 2 1 -T 0.5,2 --format table").out)


@pytest.mark.parametrize("temperature", [1, 0.7])
def test_the_gradient_of_the_loss_does_not_cancel(act, temperature):
    rows, targets = [[0, 40], [2, 1, 0.1], [5, 5, -3], [1, 2]], [1, 2, 0, -100]
    Path("x.txt").write_text("\n".join(" ".join(map(str, row)) for row in rows))
    printed = act(
        f"softmax -i x.txt --target {','.join(map(str, targets))} -d -T {temperature}"
    ).out.splitlines()
    for line, row, target in zip(printed, rows, targets, strict=True):
        with mp.workdps(80):
            e = [mp.exp(mp.mpf(x) / temperature) for x in row]
            true = [float((each / sum(e) - (at == target)) / temperature) for at, each in enumerate(e)]
        assert list(map(float, line.split())) == (true if target >= 0 else [0, 0])


def test_the_explanation_reaches_the_loss(act):
    shown = " ".join(act("softmax 0 0 --target 1 --explain").out.split())
    assert "= 0.693147 nats" in shown
    assert act("softmax 0 0 --target 1 --explain --format csv").out.endswith(",0.5,-0.5\n")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("step -d 0", "a jump at 0"),
        ("relu6 -d 1 6", "a corner at 6"),
        ("'abs(x-2)' -d 2", "a corner at 2"),
        ("elu --deriv2 0", "curvature"),
        ("elu -d 0", ""),
        ("relu 0", ""),
        ("relu -d 1e-300 nan", ""),
    ],
)
def test_a_slope_that_is_a_convention_is_noted(act, line, words):
    done = act(f"eval {line}")
    assert words in done.err if words else not done.err


def test_a_small_screen_keeps_each_formula(act, monkeypatch):
    monkeypatch.setenv("LINES", "24")
    for function in CATALOGUE:
        last = act(f"info {function.name}", terminal=True).out.splitlines()[-23:]
        assert any(re.match(r"(\x1b\S*?m)?formula", line) for line in last), function.name
