"""`act calibrate`, against scikit-learn."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss

from tests.outputs import column, report


@pytest.mark.parametrize("classes", [1, 4])
@pytest.mark.usefixtures("route")
def test_calibrate_agrees_with_scikit_learn(act, classes):
    rng = np.random.default_rng(3)
    given = rng.normal(0, 4, (600, classes))
    x = np.column_stack([0 * given, given]) if classes == 1 else given
    y = (x / 2.5 + rng.gumbel(size=x.shape)).argmax(axis=1)
    np.savez("m.npz", x=given.squeeze(), y=y, p=special.softmax(x, axis=1)[:, -classes:])
    best = optimize.minimize_scalar(
        lambda t: log_loss(y, special.softmax(x / t, axis=1)), (1, 5), tol=1e-10
    ).x
    rows = report(act, "calibrate -i m.npz:x --target m.npz:y --bins 10")
    assert column(rows, "temperature") == pytest.approx([1, best], rel=1e-6)
    for row in rows:
        p = special.softmax(x / row["temperature"], axis=1)
        right, top = p.argmax(axis=1) == y, p.max(axis=1)
        accuracy, confidence = calibration_curve(right, top, n_bins=10, strategy="uniform")
        counts = np.histogram(top, 10, (0, 1))[0]
        ece = np.average(abs(accuracy - confidence), weights=counts[counts > 0])
        assert list(row.values())[1:] == pytest.approx(
            [right.mean(), log_loss(y, p), ece, brier_score_loss(y, p, scale_by_half=False)]
        )
    assert act("calibrate -i m.npz:p --target m.npz:y").refused("--from")
    assert report(act, "calibrate -i m.npz:p --target m.npz:y --bins 10 --from probs")[1] == pytest.approx(
        rows[1]
    )


@pytest.mark.parametrize(
    ("stdin", "words"),
    [
        ("0 2\n0 3", "temperature 0"),
        ("2 0\n0 2", "chance"),
        ("2 -inf\n0 2", "infinite"),
        ("2 2\n3 3", "equal"),
    ],
)
def test_no_finite_temperature_is_best(act, stdin, words):
    done = act("calibrate --target 1,1 --format csv", stdin)
    assert (done.status, done.out.count("\n")) == (0, 2)
    assert words in done.err


def test_a_column_of_predictions_is_no_class(act):
    Path("a.csv").write_text("a,b,y_true,y_pred\n3,0,0,0\n0,2,0,1\n")
    assert act("calibrate -i a.csv --target a.csv:y_true").refused("y_pred")


@pytest.mark.parametrize(
    ("bins", "rows", "ece"),
    [
        # 1/2 is alone in (0, 1/2], and right. 3/4 is wrong.
        ("--bins 2", [([1, 1], 0), ([3, 1], 1)], (1 / 2 + 3 / 4) / 2),
        # 1/2 joins 2/5: half are right, at a mean of 9/20.
        ("--bins 2", [([1, 1, 0], 0), ([4, 3, 3], 1)], 1 / 2 - 9 / 20),
        # 1/4 joins 1/5, and not 2/5, which is wrong too.
        ("--bins 4", [([1, 1, 1, 1, 0], 0), ([1] * 5, 1), ([8, 3, 3, 3, 3], 1)], (2 * (1 / 2 - 9 / 40) + 2 / 5) / 3),
        # Certainty has no bin of its own: it joins 4/5.
        ("--bins 4", [([1, 0], 1), ([4, 1], 0)], 9 / 10 - 1 / 2),
        ("--bins 1", [([1, 0], 1), ([1, 1], 0)], 3 / 4 - 1 / 2),
        # Of the usual 15 bins, one ends between 0.66 and 0.67, and the next holds 0.73 too.
        ("", [([66, 34], 1), ([67, 33], 0), ([73, 27], 1)], (0.66 + 2 * (0.7 - 1 / 2)) / 3),
    ],
)  # fmt: skip
def test_a_bin_includes_its_upper_edge(act, bins, rows, ece):
    """Each row is some odds and a target. Equal odds put the top probability exactly on an edge."""
    odds, targets = zip(*rows, strict=True)
    with np.errstate(divide="ignore"):
        np.savez("m.npz", x=np.log(odds), y=targets)
    first = report(act, f"calibrate -i m.npz:x --target m.npz:y --from logits {bins}")[0]
    assert first["ece"] == pytest.approx(ece, rel=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("top", [0.4, 0.6, 0.8])
def test_equal_confidences_share_a_bin(act, dtype, top):
    """Each is on an edge, and is right just as often as it says."""
    shares = np.linspace(0.4, 0.6, 10)
    p = np.column_stack([np.full(10, top), (1 - top) * shares, (1 - top) * (1 - shares)])
    p = np.array([np.roll(row, at) for at, row in enumerate(p)])
    y = (np.arange(10) + (np.arange(10) >= 10 * top)) % 3
    np.savez("m.npz", p=p.astype(dtype), x=np.log(p), y=y)
    for given in ("p --from probs", "x"):
        assert report(act, f"calibrate -i m.npz:{given} --target m.npz:y")[0]["ece"] < 1e-7


def test_equal_confidences_share_a_bin_though_their_rows_were_rounded(act):
    rows = "0.6 0.2 0.2\n0.6 0.21 0.2\n0.6 0.2 0.2\n0.6 0.2 0.19\n0.6 0.2 0.19\n"
    assert report(act, "calibrate --from probs --target 0,0,0,1,1", rows)[0]["ece"] < 0.002
    np.save("p.npy", np.float32([0.6, 0.6, 0.6, 0.4, 0.4]))
    assert report(act, "calibrate -i p.npy --from probs --target 1,1,1,1,1")[0]["ece"] < 1e-7


@pytest.mark.parametrize("scale", [1e-310, 1e-30, 1, 1e300])
@pytest.mark.parametrize("masked", [-np.inf, np.finfo(float).min])
def test_the_best_temperature_scales_with_the_logits(act, scale, masked):
    """At it, the odds are 3 to 1, like the targets."""
    np.save("x.npy", [[0, 2 * scale, masked]] * 4)
    rows = report(act, "calibrate -i x.npy --target 1,1,1,0")
    assert rows[1]["temperature"] == pytest.approx(2 * scale / np.log(3), rel=1e-11, abs=0)


def test_a_given_temperature_is_judged_even_where_none_is_best(act):
    done = act("calibrate --target 1,1 -T 4", "0 2\n0 2")
    assert f"to {np.log1p(np.exp(-0.5)):.4}." in done.out
    assert "torchmetrics" in done.out
    assert "torchmetrics" not in act("calibrate --target 1,1 -T 4", "0 2 1\n0 2 1").out
    for temperature in ("0", "-1", "inf", "nan"):
        assert act(f"calibrate --target 1,1 -T {temperature}", "0 2\n0 2").refused("-T")


def test_a_tiny_brier_score_keeps_its_digits(act):
    (row,) = report(act, "calibrate --target 0,1", stdin="20 0\n0 20\n")
    assert row["brier"] == pytest.approx(2 / (1 + math.exp(20)) ** 2, rel=1e-12, abs=0)
