"""A target of -100 skips its row in every command, against SciPy and scikit-learn on the other rows."""

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.metrics import brier_score_loss, log_loss

from tests.outputs import column, report


@pytest.fixture(params=["in place", "shifted"])
def padded(act, request):
    """Logits of two models, a target for each row, and the option that gives those targets."""
    rng = np.random.default_rng(0)
    a = rng.normal(0, 4, (4, 10, 3))
    b = a + rng.normal(size=a.shape)
    y = (a / 2 + rng.gumbel(size=a.shape)).argmax(axis=2)
    y[0, :3] = y[1, 4] = y[2] = y[:, -1] = -100
    shifted = np.column_stack([np.ones(4, int), y[:, :-1]])
    np.savez("m.npz", a=a, b=b, y=y, shifted=shifted)
    option = "--target m.npz:y" if request.param == "in place" else "--target m.npz:shifted --shift"
    return a.reshape(-1, 3), b.reshape(-1, 3), y.ravel(), option


def losses(x, y):
    return -special.log_softmax(x, axis=1)[y >= 0, y[y >= 0]]


def test_calibrate_leaves_out_skipped_rows(act, padded):
    a, _, y, option = padded
    a, y = a[y >= 0], y[y >= 0]
    best = optimize.minimize_scalar(lambda t: losses(a / t, y).mean(), (1, 5), tol=1e-10).x
    rows = report(act, f"calibrate -i m.npz:a {option} --bins 1")
    for row, temperature in zip(rows, [1, best], strict=True):
        p, accuracy = special.softmax(a / temperature, axis=1), np.mean(a.argmax(axis=1) == y)
        expected = {
            "temperature": temperature,
            "accuracy": accuracy,
            "loss": log_loss(y, p),
            "ece": abs(accuracy - p.max(axis=1).mean()),
            "brier": brier_score_loss(y, p, scale_by_half=False),
        }
        assert row == pytest.approx(expected, rel=1e-6, abs=1e-7)


def test_softmax_leaves_out_skipped_rows(act, padded):
    a, _, y, option = padded
    rows, loss = report(act, f"softmax -i m.npz:a {option}"), losses(a, y)
    assert column(rows, "row") == np.flatnonzero(y >= 0).tolist()
    assert column(rows, "loss") == pytest.approx(loss)
    (summary,) = report(act, f"softmax -i m.npz:a {option} --summary")
    accuracy = np.mean((a.argmax(axis=1) == y)[y >= 0])
    assert list(summary.values()) == pytest.approx([len(loss), loss.mean(), np.exp(loss.mean()), accuracy])


def test_a_skipped_row_has_no_gradient(act, padded):
    a, _, y, option = padded
    gradient = (special.softmax(a, axis=1) - (y[:, None] == np.arange(3))) * (y[:, None] >= 0)
    np.testing.assert_allclose(act(f"softmax -i m.npz:a {option} --deriv").rows, gradient, rtol=1e-7)


def test_diff_leaves_out_skipped_rows(act, padded):
    a, b, y, option = padded
    kl = special.rel_entr(special.softmax(a, axis=1), special.softmax(b, axis=1)).sum(axis=1)
    rows = report(act, f"diff m.npz:a m.npz:b {option}")
    (summary,) = report(act, f"diff m.npz:a m.npz:b {option} --summary")
    assert column(rows, "row") == np.flatnonzero(y >= 0).tolist()
    assert column(rows, "kl") == pytest.approx(kl[y >= 0])
    for side, x in {"a": a, "b": b}.items():
        assert column(rows, f"loss_{side}") == pytest.approx(losses(x, y))
        assert summary[f"perplexity_{side}"] == pytest.approx(np.exp(losses(x, y).mean()))


@pytest.mark.parametrize("line", ["softmax -i a --summary", "calibrate -i a"])
def test_a_skipped_row_need_have_no_softmax(act, line):
    np.savetxt("a", [[np.nan, 0], [0, np.log(3)], [-np.inf, -np.inf]])
    row = report(act, f"{line} --target -100,1,-100")[0]
    assert (row["accuracy"], row.get("loss") or row["mean_loss"]) == pytest.approx((1, np.log(4 / 3)))


@pytest.mark.parametrize("line", ["softmax -i a", "calibrate -i a", "diff a a"])
def test_only_minus_100_skips_and_some_row_must_be_left(act, line):
    np.savetxt("a", [[1, 2], [4, 3]])
    assert act(f"{line} --target -100,-100").refused("no row has a target")
    for other in (-1, -99, -101):
        assert act(f"{line} --target 0,{other}").refused("out of range")
