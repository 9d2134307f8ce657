"""The chain's numbers, and the verdict that it shares with `gradients`."""

import mpmath
import numpy as np
import pytest

from actcli.lab.reports.depth_verdict import depth_verdict
from tests.lab.running import rows, words


def test_a_weight_for_each_layer(act):
    def activations(first_bias):
        signals = [mpmath.mpf(0.5)]
        for weight, bias in [(0.5, first_bias), (0.8, 0), (1.2, 0)]:
            signals.append(mpmath.sigmoid(weight * signals[-1] + bias))
        return signals[1:]

    found = rows(act, "chain sigmoid --weight 0.5,0.8,1.2 --depth 3")
    assert [row["activation"] for row in found] == pytest.approx(list(map(float, activations(0))), rel=1e-14)
    gradient = mpmath.diff(lambda bias: activations(bias)[-1], 0)
    assert found[0]["gradient"] == pytest.approx(float(gradient), rel=1e-14)
    assert act("lab chain sigmoid --weight 0.5,0.8,1.2 --format csv").out.count("\n") == 4


@pytest.mark.parametrize(
    ("options", "word"),
    [("1,2 --depth 4", "--depth is 4"), ("1,,2", "finite"), ("1,nan", "finite"), ("1,2 --init he", "--init")],
)
def test_bad_weights(act, options, word):
    assert act(f"lab chain --weight {options}").refused(word)


def test_the_widest_chain_fits_80_columns(act):
    lines = act("lab chain identity --weight -1.23456e-70 --input -1.23456e-10").out.splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[2].split() == ["layer", "z", "activation", "slope", "factor", "gradient"]


@pytest.mark.parametrize(
    ("factor", "depth", "verdict"),
    [
        (0.5, 4, "vanishes: layer 1 gets 0.125× that of layer 4, a factor of 0.5 for each layer"),
        (0.5, 2, "vanishes: layer 1 gets 0.5× that of layer 2"),
        (2, 4, "explodes: layer 1 gets 8× that of layer 4, a factor of 2 for each layer"),
        (-1, 4, "holds up: layer 1 gets 1×"),
        (0.9, 3, "holds up: layer 1 gets 0.81×"),
        (0.9, 100, "vanishes slowly"),
        (1.1, 100, "explodes slowly"),
    ],
)
def test_the_verdict_follows_the_factor(act, factor, depth, verdict):
    assert verdict in words(act, f"chain identity --weight {factor} --depth {depth}")


def test_a_ratio_past_float64_still_has_a_factor():
    assert "a factor of 1e+200" in depth_verdict(np.array([1e200, 1, 1e-200]), blocked=False)


def test_gradients_sets_layer_1_against_the_last_throughout(act):
    assert words(act, "gradients --epochs 1").count("layer 1 gets 0.0") == 2
