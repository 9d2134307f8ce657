"""The reference figures, within their spread over seeds."""

from pathlib import Path

import numpy as np
import pytest

from actcli.core import get, relu, sigmoid
from actcli.lab.gradients import learning_speeds
from actcli.lab.network import Design
from actcli.lab.reports.training import training_result
from actcli.lab.training import Schedule, train
from tests.lab.running import rows


@pytest.mark.parametrize(
    ("options", "gradient", "verdict"),
    [
        ("", 0.0027, "vanishes"),
        ("--bias -0.5", 1 / 256, "vanishes"),
        ("--weight 4 --bias -2", 0.25, "holds up"),
        ("--weight 100 --bias -50", 3906.25, "explodes"),
    ],
)
def test_chain(act, options, gradient, verdict):
    first = rows(act, f"chain sigmoid {options}")[0]
    assert list(first) == ["layer", "z", "slope", "factor", "gradient", "activation"]
    assert first["gradient"] == pytest.approx(gradient, rel=0.005 if not options else 1e-15)
    assert verdict in act(f"lab chain sigmoid {options}").out


def last_over_first(function, design, seeds):
    speeds = [learning_speeds(function, design, 0, seed).by_layer[0] for seed in range(seeds)]
    return np.median([each[-1] / each[0] for each in speeds])


@pytest.mark.parametrize(
    ("depth", "init", "least", "most"),
    [(2, "lecun", 3.7, 6.9), (3, "lecun", 18, 32), (4, "lecun", 84, 189)],
)
def test_nielsens_ratios(depth, init, least, most):
    assert least < last_over_first(sigmoid, Design(depth, 30, init, "normal:1"), 40) < most


@pytest.mark.parametrize(
    ("name", "init", "first_over_last"),
    [("sigmoid", "xavier", 2e-6), ("relu", "he", 0.4), ("relu", "normal:1", 1.7e5)],
)
def test_ten_layers(name, init, first_over_last):
    assert 0.5 < first_over_last * last_over_first(get(name), Design(10, 30, init, "0"), 20) < 2


def test_unit_variance_weights_hide_the_effect():
    assert round(last_over_first(sigmoid, Design(4, 30, "normal:1", "normal:1"), 40)) in range(4, 12)


def test_gradients_over_training(act):
    found = rows(act, "gradients sigmoid --epochs 500")
    assert (len(found), list(found[0])) == (501 * 4, ["function", "epoch", "layer", "speed"])
    assert 84 < found[-1]["speed"] / found[-4]["speed"] < 189


def test_a_layers_speed_is_the_norm_of_its_neurons(act):
    neurons = [row["speed"] for row in rows(act, "gradients --neurons") if row["layer"] == 1]
    assert len(neurons) == 30
    assert np.linalg.norm(neurons) == pytest.approx(rows(act, "gradients")[0]["speed"])


# High rates are chaotic, so their figures have a wide spread.
@pytest.mark.parametrize(
    ("line", "dead", "accuracy", "spread"),
    [
        ("relu --lr 0.1", 0.07, 0.95, 0.04),
        ("relu --lr 1", 0.80, 0.24, 0.2),
        ("relu --lr 2", 0.90, 0.10, 0.1),
        ("leaky_relu --lr 1", 0, 0.42, 0.3),
        ("elu --lr 1", 0.88, 0.10, 0.25),
        ("relu --lr 0.1 --bias -1", 0.73, 0.09, 0.04),
        ("leaky_relu --lr 0.1 --bias -1", 0, 0.09, 0.03),
        ("elu --lr 0.1 --bias -1", 0, 0.94, 0.03),
        ("step --lr 0.1", 1, 0.45, 0.06),
    ],
)
def test_training(act, line, dead, accuracy, spread):
    (row,) = rows(act, f"train {line}")
    assert list(row) == ["function", "lr", "accuracy", "dead", "alpha"]
    assert (row["dead"], row["accuracy"]) == pytest.approx((dead, accuracy), abs=spread)


def test_the_picture_follows_the_dead_units():
    # A step has no slope anywhere, and the identity has one everywhere.
    design, schedule = Design(1, 4, "he", "0"), Schedule("sgd", 0.1, 2, 500)
    runs = {(each, 0.1): train(each, design, schedule, 0) for each in (get("step"), get("identity"))}
    _, dead = training_result(runs, "")[1].panels
    assert [each.y.tolist() for each in dead.series] == [[100, 100, 100], [0, 0, 0]]


def test_prelu_learns_its_slope(act):
    assert 0.85 < rows(act, "train prelu --lr 0.1")[0]["alpha"] < 2.44


def test_deep_sigmoids_converge_slowly(act):
    slow = rows(act, "train sigmoid --lr 0.1 --depth 4 --epochs 30 --seeds 1")[0]
    assert (
        slow["accuracy"]
        < 0.9
        < min(row["accuracy"] for row in rows(act, "train tanh relu --lr 0.1 --depth 4"))
    )


@pytest.mark.parametrize(
    ("line", "finding"),
    [
        ("chain step", "No gradient"),
        ("chain sigmoid --depth 1000", "underflows"),
        ("chain relu --weight 100 --depth 1000", "overflows"),
        ("gradients step", "no gradient"),
        ("gradients relu --init normal:9 --depth 300 --epochs 3", "overflows"),
        ("train identity --lr 1e9 --seeds 1", "diverged"),
        ("train relu --depth 40 --init normal:1e10 --epochs 1 --seeds 1", "diverged"),
        ("gradients relu --depth 500 --init normal:1", "explodes"),
        ("zigzag exp --lr 50", "diverges"),
        ("boundary identity --lr 1e200", "diverged"),
        ("chain exp --depth 9", "overflows"),
        ("gradients relu --width 1 --bias 0 --depth 9", "a factor on the way is 0"),
    ],
)
def test_breakdowns_are_findings(act, line, finding):
    done = act(f"lab {line} --format csv -o a.png")
    assert (done.status, Path("a.png").exists()) == (0, True)
    assert finding in done.err


@pytest.mark.parametrize(
    "line", ["gradients", "train --epochs 1", "zigzag", "chain --init he", "boundary relu --epochs 3"]
)
def test_a_seed_fixes_the_output(act, line):
    assert act(f"lab {line} --seed 3") == act(f"lab {line} --seed 3")
    assert "seed 3" in act(f"lab {line} --seed 3").out.replace("\n", " ")
    assert rows(act, f"{line} --seed 3") != rows(act, f"{line} --seed 40")


@pytest.mark.parametrize(
    ("line", "word"),
    [("chain --depth 1001", "1,000"), ("train --width 8000", "50,000,000"), ("train --init x", "xavier"), ("train --lr 0", "--lr"), ("gradients --bias x", "--bias"), ("train softmax", "vector")],
)  # fmt: skip
def test_refusals(act, line, word):
    assert act(f"lab {line}").refused(word)


def test_a_value_past_every_precision_is_not_called_an_overflow(act):
    assert act("lab chain 'sin(exp(x))' --weight 1e30").refused("cannot be worked out")


def test_the_dead_share_is_that_after_the_last_epoch():
    run = train(relu, Design(2, 30, "he", "0"), Schedule("sgd", 1.5, 2, 32), seed=0)
    assert run.dead == run.deaths[2] not in run.deaths[:2]
