"""Reports of `act softmax` on many rows of model output."""

import math

import numpy as np
import pytest
from scipy import special

from tests.outputs import column, report


@pytest.mark.parametrize("temperature", [1, 0.7])
def test_float32_reports_have_twelve_digits(act, model, temperature):
    x, targets = model
    logs = special.log_softmax(x.astype(np.longdouble) / temperature, axis=1)
    rest = np.sort(np.exp(logs - logs.max(axis=1, keepdims=True)), axis=1)[:, :-1].sum(axis=1)
    logs[np.arange(40), x.argmax(axis=1)] = -np.log1p(rest)
    line, twelve = f"softmax -i a.npy -T {temperature}", {"rel": 1e-12, "abs": 0}
    losses = -logs[np.arange(40), targets].astype(float)
    assert column(report(act, f"{line} --target y.npy"), "loss") == pytest.approx(losses, **twelve)
    assert column(report(act, f"{line} --stats"), "entropy") == pytest.approx(
        -(np.exp(logs) * logs).sum(axis=1).astype(float), **twelve
    )
    assert (
        column(report(act, f"{line} --show 3"), "id") == np.argsort(-x, kind="stable")[:, :3].ravel().tolist()
    )
    expected = {
        "targets": 40,
        "mean_loss": losses.mean(),
        "perplexity": math.exp(losses.mean()),
        "accuracy": np.mean(x.argmax(axis=1) == targets),
    }
    assert report(act, f"{line} --target y.npy --summary") == [pytest.approx(expected, **twelve)]
    assert act(f"{line} -o p.npy").status == 0
    np.testing.assert_array_max_ulp(np.load("p.npy"), np.exp(logs).astype(np.float32), 1)


@pytest.mark.parametrize("source", ["a.npy", "a.txt"])
@pytest.mark.parametrize(
    ("row", "expected"),
    [("1:3", [1, 2]), (":2", [0, 1]), ("-2:", [99_998, 99_999]), ("99997:-1", [99_997, 99_998])],
)
def test_ranges_of_rows(act, source, row, expected):
    x = np.column_stack([np.arange(100_000), np.full(100_000, -1)])
    np.save(source, x) if source.endswith("npy") else np.savetxt(source, x, "%d.0")
    rows = report(act, f"softmax -i {source} --row {row} --show 1")
    assert column(rows, "row") == column(rows, "logit") == expected


def test_notes_on_probabilities_and_ties(act):
    assert "--from" in act("softmax 0.7 0.2 0.1 --stats").err
    assert act("softmax 0.7 0.2 0.1 --stats --from logits").err == act("softmax 0.7 0.2 0.1").err == ""
    assert act("softmax 0.75 0.25 --from probs -T 0.5").rows == [pytest.approx([0.9, 0.1], rel=1e-15)]
    assert act("softmax --top-p 0.5", "0 0 0 0\n" * 3).err.count("splits a tie") == 1
    assert act("softmax 1 2 3 3 --top-p 0.7").err == ""


def test_labels_reach_programs_and_many_rows_fit_a_terminal(act):
    for asked in ("--stats", "--target 1", "--show 1", "--explain"):
        assert "dog" in column(report(act, f"softmax 1 2 --labels cat,dog {asked}"), "label")
    shown = act(
        "softmax --show 2 --labels a_long_label,another", "1.2345678 2.3456789\n" * 3, terminal=True
    ).out
    assert shown.count("rank") == 1
