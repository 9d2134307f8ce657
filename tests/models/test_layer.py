"""`act compare -i`: functions on a layer's pre-activations."""

import numpy as np
import pytest
from scipy import special

from tests.outputs import report


def test_functions_on_a_layer(act):
    x = np.random.default_rng(4).normal(0, 1, (3, 700, 300)) + np.linspace(-8, 1, 300)
    np.save("pre.npy", x)
    relu, sigmoid = report(act, "compare relu sigmoid -i pre.npy")
    y, s = np.maximum(x, 0), special.expit(x)
    assert list(relu.values())[1:] == pytest.approx(
        [y.mean(), y.std(), (x <= 0).mean(), (x <= 0).all(axis=(0, 1)).mean(), 0]
    )
    assert list(sigmoid.values())[1:] == pytest.approx(
        [s.mean(), s.std(), (s * (1 - s) < 0.0025).mean(), 0, abs(s - y).max()]
    )
