"""What the pictures of model output show: the data, and which words go with which marks."""

import math
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_allclose
from scipy import optimize, special

from tests.outputs import by_legend, drawn

LOGITS = np.array([[1, 2, 0], [3, -1, 2]])
TEXT = "cat,dog,fox\n1,2,0\n3,-1,2\n"
NAMES = ["cat", "dog", "fox"]


def words(texts):
    return [text.get_text() for text in texts]


def test_a_heat_map_has_a_row_for_each_vector(act):
    axes, scale = drawn(act, "softmax", TEXT).axes
    p = special.softmax(LOGITS, axis=1)
    assert_allclose(axes.images[0].get_array(), p)
    assert (words(axes.get_xticklabels()), words(axes.get_yticklabels())) == (NAMES, ["0", "1"])
    assert {text.get_position(): text.get_text() for text in axes.texts} == {
        (across, down): f"{value:.2g}" for (down, across), value in np.ndenumerate(p)
    }
    assert scale.get_ylabel() == "probability"


def test_bars_show_a_vector_before_and_after_filtering(act):
    figure = drawn(act, "softmax --row 1 --top-k 2", TEXT)
    bars = by_legend(figure)
    assert {label: [bar.get_height() for bar in group] for label, group in bars.items()} == {
        "before filtering": pytest.approx(special.softmax([3, -1, 2])),
        "after filtering": pytest.approx(special.softmax([3, -np.inf, 2])),
    }
    ticks = {tick.get_position()[0]: tick.get_text() for tick in figure.axes[0].get_xticklabels()}
    for group in bars.values():
        assert [ticks[round(bar.get_center()[0])] for bar in group] == NAMES


@pytest.mark.parametrize(
    ("options", "kept"), [("--top-k 2", [1, 2, -np.inf]), ("--top-k 1", [-np.inf, 2, -np.inf]), ("--log", [1, 2, 0])]
)  # fmt: skip
def test_a_jacobian_has_outputs_down_and_logits_across(act, options, kept):
    """That of the logarithm is not symmetric, so it would show a transposition."""
    axes, _ = drawn(act, f"softmax --row 0 --deriv {options}", TEXT).axes
    p = special.softmax(kept)
    expected = np.eye(3) - p if options == "--log" else np.diag(p) - np.outer(p, p)
    assert_allclose(axes.images[0].get_array(), expected)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("logit", "output")
    assert words(axes.get_xticklabels()) == words(axes.get_yticklabels()) == NAMES


def test_diff_marks_the_rows_whose_top_entry_changed(act):
    a, b = np.array([[1, 2], [3, -1], [0, 4]]), np.array([[1, 3], [-1, 0], [0, 2]])
    np.savez("m.npz", a=a, b=b)
    kl = special.rel_entr(special.softmax(a, axis=1), special.softmax(b, axis=1)).sum(axis=1)
    figure = drawn(act, "diff m.npz:a m.npz:b")
    assert {label: mark.get_xydata() for label, mark in by_legend(figure).items()} == {
        "same top entry": pytest.approx(np.array([[0, kl[0]], [2, kl[2]]])),
        "another top entry": pytest.approx(np.array([[1, kl[1]]])),
        f"mean, {kl.mean():.3g}": pytest.approx(np.array([[0, kl.mean()], [2, kl.mean()]])),
    }
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_yscale()) == ("row", "log")


def test_a_kl_of_zero_is_drawn_on_a_linear_scale(act):
    Path("a").write_text(TEXT)
    figure = drawn(act, "diff a a")
    marks = {label: mark.get_xydata().tolist() for label, mark in by_legend(figure).items()}
    assert marks == {"same top entry": [[0, 0], [1, 0]], "mean, 0": [[0, 0], [1, 0]]}
    assert figure.axes[0].get_yscale() == "linear"


def test_a_reliability_diagram_has_a_dot_for_each_bin_at_each_temperature(act):
    """Of three rows with a margin of 1, two are right. Of six with a margin of 4, five are."""
    margins, right, counts = np.array([1, 4]), np.array([2, 5]), np.array([3, 6])
    np.savez("m.npz", x=np.repeat(margins, counts) * 1.0, y=[1, 1, 0, 1, 1, 1, 1, 1, 0])
    best = optimize.brentq(lambda t: margins @ (counts * special.expit(margins / t) - right), 1, 9)
    figure = drawn(act, "calibrate -i m.npz:x --target m.npz:y")
    for (label, dots), temperature in zip(by_legend(figure).items(), [1, best], strict=True):
        confidence, accuracy = special.expit(margins / temperature), right / counts
        ece = np.average(abs(confidence - accuracy), weights=counts)
        assert label == f"T = {temperature:.3g}: ECE {ece:.3g}"
        assert_allclose(dots.get_offsets(), np.column_stack([confidence, accuracy]))
        assert dots.get_sizes()[0] < dots.get_sizes()[1]
    assert figure.axes[0].get_xlabel().startswith("top probability")
    assert figure.axes[0].get_ylabel() == "accuracy"


def test_a_layers_curves_lie_over_its_histogram(act):
    np.save("pre.npy", np.repeat([-2.0, 0.55, 3], [10, 40, 20]))
    marks = by_legend(drawn(act, "compare relu gelu -i pre.npy"))
    assert list(marks) == ["ReLU", "GELU", "pre-activations"]
    for label, true in {"ReLU": lambda x: np.maximum(x, 0), "GELU": lambda x: x * special.ndtr(x)}.items():
        x, y = marks[label].get_data()
        assert (x.min(), x.max()) == (-2, 3)
        assert_allclose(y, true(x))
    x, height = marks["pre-activations"].get_paths()[0].vertices.T
    tops = {
        round(share, 6): x[np.isclose(height / height.max(), share)].mean()
        for share in set(height / height.max()) - {0}
    }
    assert tops == pytest.approx({0.25: -2, 1: 0.55, 0.5: 3}, abs=5 / 80)  # the width of a bar


def test_a_png_shows_bars_as_tall_as_their_probabilities(act):
    assert act(f"softmax 0 {math.log(3)} --size 400x300 -o a.png").status == 0
    is_coloured = np.ptp(imread("a.png")[..., :3], axis=2) > 0.3
    heights = is_coloured.sum(axis=0)
    first, second = (np.median(half) for half in np.array_split(heights[heights > 0], 2))
    assert first == pytest.approx(second / 3, abs=1.5)
    assert second > 100
