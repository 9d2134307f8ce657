"""Reports on model output, against SciPy, scikit-learn and mpmath."""

import json
import math
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss

from tests import reference


def report(act, line, stdin=""):
    done = act(f"{line} --format json", stdin)
    assert done.status == 0, done.err
    return json.loads(done.out)


def column(rows, name):
    return [row[name] for row in rows]


@pytest.fixture
def model(act):
    """Logits of several blocks, some rows nearly certain, and a target for each."""
    rng = np.random.default_rng(0)
    x = rng.normal(-60, 3, (40, 30_000)).astype(np.float32)
    x[::3, 7] = rng.uniform(-45, -20, 14)
    np.save("a.npy", x)
    np.save("y.npy", targets := np.where(rng.random(40) < 0.5, x.argmax(axis=1), 11))
    return x.astype(np.float64), targets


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


def test_diff_agrees_with_scipy(act, model):
    x, targets = model
    y = (x + np.random.default_rng(1).normal(0, 0.3, x.shape)).astype(np.float32)
    np.save("b.npy", y[None])
    kl = stats.entropy(special.softmax(x, axis=1), special.softmax(y.astype(float), axis=1), axis=1)
    rows = report(act, "diff a.npy b.npy --target y.npy")
    assert list(rows[0]) == ["row", "kl", "same_top", "top_a", "top_b", "loss_a", "loss_b"]
    assert column(rows, "kl") == pytest.approx(kl, rel=1e-11, abs=1e-14)
    assert column(rows, "loss_b") == pytest.approx(
        -special.log_softmax(y.astype(float), axis=1)[np.arange(40), targets]
    )
    same = np.mean(x.argmax(axis=1) == y.argmax(axis=1))
    (summary,) = report(act, "diff a.npy b.npy --summary")
    assert list(summary.values()) == pytest.approx(
        [40, kl.mean(), stats.sem(kl), np.median(kl), np.percentile(kl, 99), kl.max(), same]
    )
    assert [act(f"diff a.npy b.npy --max-kl {kl.mean() * share}").status for share in (1.01, 0.99)] == [0, 1]
    assert column(report(act, "diff a.npy a.npy"), "kl") == [0] * 40


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("noise", [3, 1e-2, 1e-6])
def test_a_tiny_kl_keeps_its_digits(act, dtype, noise):
    rng = np.random.default_rng(2)
    a = rng.normal(0, 4, (5, 40)).astype(dtype)
    b = (a + 5 + rng.normal(0, noise, a.shape)).astype(dtype)
    a[0, 0] = a[1, 1] = b[1, 1] = -np.inf
    a[2, 2], b[2, 2] = -900, -20
    np.savez("m.npz", a=a, b=b)
    with mp.workprec(200):
        pairs = [
            zip(reference.softmax(p), reference.softmax(q), strict=True)
            for p, q in zip(a.tolist(), b.tolist(), strict=True)
        ]
        true = [float(mp.fsum(p * mp.log(p / q) for p, q in row if p)) for row in pairs]
    assert column(report(act, "diff m.npz:a m.npz:b"), "kl") == pytest.approx(true, rel=2e-12, abs=0)


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [("1 2", "1 2 3", 2), ("1 2\n3 4", "1 2", 2), ("x,y\n1,2", "y,x\n2,1", 2), ("[[[1,2]],[[1,2]]]", "[[1,2]]", 2), ("nan 1", "1 2", 1), ("1 2", "-inf -inf", 1), ("0 -9999", "0 -inf", 1), ("0.25 0.75", "1 2", 2)],
)  # fmt: skip
def test_what_diff_never_passes(act, a, b, status):
    Path("a").write_text(a)
    Path("b").write_text(b)
    assert act("diff a b --max-kl 1e9").status == status


@pytest.mark.parametrize("classes", [1, 4])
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


TOKENS = [
    {
        "token": "a",
        "logprob": -1.0,
        "top_logprobs": [{"token": "a", "logprob": -1.0}, {"token": "z", "logprob": -0.5}],
    },
    {"token": "b", "logprob": -2.0, "top_logprobs": []},
]
LEGACY = {
    "tokens": ["a", "b"],
    "token_logprobs": [-1.0, -2.0],
    "top_logprobs": [{"a": -1.0, "z": -0.5}, None],
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"choices": [{"logprobs": {"content": TOKENS}}]}, indent=2),
        json.dumps({"choices": [{"logprobs": LEGACY}]}),
        json.dumps({"model": "m", "done": True, "logprobs": TOKENS}),
        json.dumps({"content": "ab", "completion_probabilities": TOKENS}),
        "".join(f"data: {json.dumps({'choices': [{'delta': {}, 'logprobs': {'content': [each]}}]})}\n\n" for each in TOKENS) + "data: [DONE]\n",
    ],
    ids=["chat", "legacy", "Ollama", "llama.cpp", "stream"],
)  # fmt: skip
def test_responses(act, text):
    first = {
        "position": 0,
        "token": "a",
        "logprob": -1,
        "prob": math.exp(-1),
        "best": "z",
        "best_prob": math.exp(-0.5),
        "unlisted": 1 - math.exp(-1) - math.exp(-0.5),
    }
    rows = report(act, "logprobs", text)
    assert (rows[0], rows[1]["best"]) == (pytest.approx(first), None)
    assert report(act, "logprobs --summary", text) == [
        pytest.approx({"tokens": 2, "mean_loss": 1.5, "perplexity": math.exp(1.5)})
    ]
    assert column(report(act, "logprobs --show 1", text), "alternative") == ["z"]
    assert act("softmax", text).refused("act logprobs")


def test_nulls_placeholders_and_positive_values(act):
    assert column(report(act, "logprobs", "[null, -1, -2]"), "position") == [1, 2]
    done = act("logprobs -1 -9999 --summary --format plain")
    assert (done.rows[0][:2], "position 1" in done.err) == ([1, 1], True)
    assert act("logprobs", "[null, -1, null]").refused("position 2")
    assert act("logprobs -1 0.5").refused("position 1", "above 0")
    two = json.dumps({"choices": [{"logprobs": LEGACY}, {"logprobs": {"content": TOKENS[1:]}}]})
    assert act("logprobs", two).refused("choices.0")
    assert column(report(act, "logprobs -i -:choices.1", two), "token") == ["b"]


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


@pytest.mark.parametrize(
    "line",
    [
        "softmax",
        "softmax --row 0 --deriv --top-k 1",
        "diff a a",
        "calibrate --target 0,0,1",
        "compare relu gelu -i a",
    ],
)
def test_pictures(act, line):
    Path("a").write_text(text := "1 2\n3 -1\n0 4\n")
    assert act(f"{line} -o a.png", text).status == 0
    assert Path("a.png").stat().st_size > 10_000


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
