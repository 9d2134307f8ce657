import math

import numpy as np
import pytest

from actcli.core import get, sigmoid
from actcli.lab.reports.zigzag import zigzag_result
from actcli.lab.zigzag import Descent, descend, median_descent, normalise
from tests.lab.running import rows, words


@pytest.mark.parametrize("size", [1, 1e-300, 1e300])
def test_inputs_have_a_mean_square_of_one(size):
    outputs = size * np.array([[1.0, 7.0], [7.0, 1.0]])  # mean 4, mean square 25
    assert normalise(outputs, False) == pytest.approx(np.array([[0.2, 1.4], [1.4, 0.2]]))
    assert normalise(outputs, True) == pytest.approx(np.array([[-1, 1], [1, -1]]))


def test_steps_follow_the_curvature(act):
    # From start to goal the curvature is the inputs' variance over their mean square, and each
    # large batch takes rate × curvature off the distance. The sigmoid of N(0, 1) has variance 0.04338.
    expected = [math.log(0.05 / 8**0.5) / math.log(1 - 0.2 * each) for each in (0.04338 / 0.29338, 1)]
    found = rows(act, "zigzag --batch 32")
    assert list(found[0]) == ["inputs", "same_sign", "path_ratio", "steps"]
    assert [row["steps"] for row in found] == pytest.approx(expected, rel=0.1)


def test_positive_inputs_zigzag_and_arrive_later(act):
    raw, centred = rows(act, "zigzag")
    assert raw["same_sign"] == 1
    assert centred["same_sign"] == pytest.approx(0.5, abs=0.1)
    assert (raw["steps"], centred["steps"]) == pytest.approx((130, 18), rel=0.15)


@pytest.mark.parametrize(
    ("line", "said", "unsaid"),
    [
        ("sigmoid", "it zigzags: 100%", "little"),
        ("tanh", "little difference", "zigzags"),
        ("--batch 32", "as fast", "zigzags"),
        ("--lr 50", "Try a lower --lr", "arrives"),
        ("--lr 1e-9 --seeds 1", "has not arrived after 5,000 steps", "lower"),
        ("0*x+0.1", "is constant", "arrives"),
        ("0*x", "is constant", "diverges"),
    ],
)
def test_verdicts(act, line, said, unsaid):
    text = words(act, f"zigzag {line}")
    assert said in text
    assert unsaid not in text


def test_a_quick_divergence_does_not_lower_the_median():
    ends = [(10, "arrived"), (2, "diverged"), (30, "arrived"), (1, "diverged"), (20, "arrived")]
    found = median_descent([Descent(np.zeros((steps + 1, 2)), np.eye(2), end) for steps, end in ends])
    assert (found.steps, found.typical.steps) == (20, 20)
    assert "20 steps (3 of 5 seeds)" in zigzag_result(get("tanh"), found, found, "")[0].summary[1]


def test_the_picture_marks_start_goal_and_direction():
    descents = median_descent([descend(sigmoid, False, 1, 0.2, 0)])
    for panel in zigzag_result(sigmoid, descents, descents, "")[1].panels:
        assert panel.remarks == [(-1, 1, "start"), (1, -1, "goal")]
        assert panel.series[-1].kind == "path"
