import numpy as np
import pytest

from actcli.core import get
from actcli.lab.boundary import Boundary, Fit, median_boundary
from actcli.lab.network import Design, Network
from actcli.lab.patterns import pattern_examples
from tests.lab.running import rows, words


@pytest.mark.parametrize("seed", [0, 5])
@pytest.mark.parametrize("data", ["xor", "circles", "spiral"])
def test_the_defaults_show_the_lesson(act, data, seed):
    identity, relu = rows(act, f"boundary --data {data} --seed {seed}")
    assert list(identity) == ["function", "accuracy"]
    assert (identity["function"], relu["function"]) == ("identity", "relu")
    assert identity["accuracy"] < 0.65
    assert relu["accuracy"] >= 0.95


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("identity", "cannot bend"),
        ("'2*x+1'", "cannot bend"),
        ("relu --bias 100 --epochs 5", "cannot bend"),
        ("step", "no gradient"),
        ("tanh", "separate the classes"),
        ("tanh --width 1", "has not learned"),
    ],
)
def test_verdicts(act, line, said):
    assert said in words(act, f"boundary {line} --seeds 1")


def test_xor_is_xor_and_the_test_points_are_new():
    training, test = pattern_examples("xor")
    for points, answers in (training, test):
        assert (answers[:, 0] == (points[:, 0] > 0) ^ (points[:, 1] > 0)).all()
        assert answers.mean() == 0.5
    assert not np.isin(test.inputs, training.inputs).any()


def test_the_map_starts_at_the_bottom_left():
    network = Network(get("identity"), Design(1, 1, "he", "0", 2, 1), np.random.default_rng(0))
    network.parameters.weights[0][:, 0] = 1, 10
    network.parameters.weights[1][:] = 1
    margins = median_boundary([Fit(network, 0.5, True)]).margins  # x + 10y, out to ±1.1
    assert margins[[0, 0, -1], [0, -1, 0]] == pytest.approx([-12.1, -9.9, 9.9], rel=0.01)


def test_only_a_plane_is_linear():
    x, y = np.meshgrid(*[np.linspace(-1, 1, 9)] * 2)
    found = [Boundary(0.5, each).is_linear for each in (3 * x - y + 1, x * y, abs(x) + y)]
    assert found == [True, False, False]
