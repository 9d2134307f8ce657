"""Reports of `act softmax` on many rows of model output."""

import math
from pathlib import Path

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


def test_each_temperature_of_a_list_gets_the_filters(act):
    expected = [[0, *special.softmax(np.array([2, 3]) / temperature)] for temperature in (1, 2)]
    np.testing.assert_allclose(act("softmax 1 2 3 -T 1,2 --top-k 2").rows, expected, rtol=1e-15)


@pytest.mark.parametrize(("temperature", "ending"), [(1, "entry 1."), (2, "entry 1, over 2.")])
def test_the_explanation_follows_the_temperature(act, temperature, ending):
    line, p = (
        f"softmax 1 2 -T {temperature} --target 1 --explain",
        special.softmax(np.array([1, 2]) / temperature),
    )
    assert column(report(act, line), "gradient") == pytest.approx((p - [0, 1]) / temperature)
    words = " ".join(act(line).out.split())
    assert words.endswith(ending)
    assert f"= {-math.log(p[1]):.6g} nats" in words
    assert ("divide by the temperature" in words) == (temperature != 1)


def test_rows_are_numbered_even_if_each_fills_a_block(act):
    x = np.zeros((2, 1_100_000), np.float32)
    x[0, 5] = x[1, 7] = 1
    np.save("wide.npy", x)
    assert [(row["row"], row["id"]) for row in report(act, "softmax -i wide.npy --show 1")] == [
        (0, 5),
        (1, 7),
    ]


def test_a_block_of_the_jacobian_is_labelled_by_its_entries(act):
    p = special.softmax([1, 3, 2])
    block = (np.diag(p) - np.outer(p, p))[1:, 1:]
    lines = [
        line.split(",")
        for line in act("softmax 1 3 2 --labels a,b,c --deriv --show 2 --format csv").out.split()
    ]
    assert [lines[0][1:], [line[0] for line in lines[1:]]] == [["b", "c"]] * 2
    np.testing.assert_allclose([list(map(float, line[1:])) for line in lines[1:]], block, rtol=1e-14)


def test_a_response_given_to_softmax_is_named(act):
    Path("r.json").write_text('{"choices": [{"message": {}}]}')
    assert act("softmax -i r.json").refused("r.json:", "act logprobs")
    assert act("logprobs -i r.json").refused("r.json:", "no log-probabilities")
