import numpy as np
import pytest

from actcli.core import get
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.lab.digits import digits
from actcli.lab.network import Design, Network, sigmoid_loss, softmax_loss
from actcli.lab.training import OPTIMIZERS


@pytest.mark.parametrize(
    "function", [f for f in ACTIVATIONS if f.name not in ("logit", "log1mexp")], ids=repr
)
@pytest.mark.parametrize("loss", [softmax_loss, sigmoid_loss])
def test_backpropagation_agrees_with_finite_differences(function, loss):
    rng = np.random.default_rng(0)
    network = Network(function, Design(2, 4, "xavier", "normal:0.5"), rng)
    batch = [part[:6] for part in digits()[0]]
    network.backpropagate(*batch, loss)
    flat, gradient = network.parameters.flat, network.gradient.flat.copy()
    for index in [
        *rng.choice(len(flat), 12),
        *range(len(flat) - 20, len(flat)),
    ]:  # biases and alphas are last
        losses = []
        for step in (1e-6, -2e-6):
            flat[index] += step
            losses.append(network.backpropagate(*batch, loss))
        flat[index] += 1e-6
        assert gradient[index] == pytest.approx((losses[0] - losses[1]) / 2e-6, rel=1e-5, abs=1e-8)
    assert np.count_nonzero(network.gradient.alphas) == (2 if function.name == "prelu" else 0)


@pytest.mark.parametrize(
    ("init", "variance"), [("lecun", 1 / 64), ("xavier", 2 / 564), ("he", 2 / 64), ("normal:3", 9)]
)
def test_initial_variances(init, variance):
    network = Network(get("relu"), Design(1, 500, init, "-1"), np.random.default_rng(0))
    assert network.parameters.weights[0].var() == pytest.approx(variance, rel=0.03)
    assert set(network.parameters.biases[0]) == {-1}


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("sgd", [3, 4]),
        ("adagrad", [1, 4 / 5]),
        ("adam", [1, (0.27 + 0.4) / 0.19 / ((0.008991 + 0.016) / 0.001999) ** 0.5]),
    ],
)
def test_optimizers_take_their_published_steps(name, steps):
    direction = OPTIMIZERS[name](1)
    assert [direction(np.array([gradient]))[0] for gradient in (3.0, 4.0)] == pytest.approx(steps)
