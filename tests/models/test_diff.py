"""`act diff`, against SciPy and mpmath."""

import json
import math
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

from tests import reference
from tests.outputs import column, report


def true_kl(a, b):
    with mp.workprec(1200):  # so that 1 − p keeps its digits for any p that a float can hold
        pairs = [
            zip(reference.softmax(p), reference.softmax(q), strict=True)
            for p, q in zip(a.tolist(), b.tolist(), strict=True)
        ]
        return [float(mp.fsum(p * mp.log(p / q) for p, q in row if p)) for row in pairs]


@pytest.mark.usefixtures("route")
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
@pytest.mark.usefixtures("route")
def test_a_tiny_kl_keeps_its_digits(act, dtype, noise):
    rng = np.random.default_rng(2)
    a = rng.normal(0, 4, (5, 40)).astype(dtype)
    b = (a + 5 + rng.normal(0, noise, a.shape)).astype(dtype)
    a[0, 0] = a[1, 1] = b[1, 1] = -np.inf
    a[2, 2], b[2, 2] = -900, -20
    np.savez("m.npz", a=a, b=b)
    assert column(report(act, "diff m.npz:a m.npz:b"), "kl") == pytest.approx(true_kl(a, b), rel=2e-12, abs=0)


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [("1 2", "1 2 3", 2), ("1 2\n3 4", "1 2", 2), ("x,y\n1,2", "y,x\n2,1", 2), ("[[[1,2]],[[1,2]]]", "[[1,2]]", 2), ("nan 1", "1 2", 1), ("1 2", "-inf -inf", 1), ("0 -700", "0 -inf", 1), ("0.25 0.75", "1 2", 2)],
)  # fmt: skip
def test_what_diff_never_passes(act, a, b, status):
    Path("a").write_text(a)
    Path("b").write_text(b)
    assert act("diff a b --max-kl 1e9").status == status


@pytest.mark.usefixtures("route")
def test_one_logit_to_a_row_is_a_binary_classifier(act):
    np.savez("z.npz", a=[[5.0], [-5.0]], b=[[-5.0], [5.0]])
    (row,) = json.loads(act("diff z.npz:a z.npz:b --summary --format json").out)
    assert row["mean_kl"] == pytest.approx(5 * math.tanh(2.5))


# From a rounding to a wholly other model, and closely where a sum of terms gives way to a series.
GAPS = [*10.0 ** np.arange(-14, -4), *10 ** np.arange(-4, 2.1, 0.25), 0.24, 0.26]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.usefixtures("route")
def test_kl_has_twelve_digits_at_every_size_of_gap(act, dtype):
    """Each size has its own run, since the largest gap in a block sets the length of the series."""
    rng = np.random.default_rng(5)
    for gap in GAPS:
        a, moves = rng.normal(0, 2, (8, 5)), gap * rng.uniform(-1, 1, (8, 5))
        a[0] *= gap  # nearly uniform, so that float32 can hold a tiny gap
        a[1, 0] += 30  # nearly certain
        moves[2] += 5.3  # a shift changes nothing
        a[4:, 0], moves[4:] = [-6, -6, -14, -14], 0  # only a rare entry moves, so the KL stays small
        moves[4:, 0] = gap, -gap, gap, -gap
        a, b = a.astype(dtype), (a + moves).astype(dtype)
        np.savez("m.npz", a=a, b=b)
        kl = column(report(act, "diff m.npz:a m.npz:b"), "kl")
        assert kl == pytest.approx(true_kl(a, b), rel=2e-12, abs=0), gap


@pytest.mark.parametrize("gap", [0.047, 0.06, 0.08, 0.15, 0.25])
@pytest.mark.usefixtures("route")
def test_kl_has_twelve_digits_where_the_top_entry_is_likely_but_not_certain(act, gap):
    a = np.float32([[0, logit] for logit in np.linspace(3, 4.125, 20)])
    b = a - np.float32([0, gap])
    np.savez("m.npz", a=a, b=b)
    assert column(report(act, "diff m.npz:a m.npz:b"), "kl") == pytest.approx(true_kl(a, b), rel=1e-12, abs=0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rare", [-800, -np.inf])
@pytest.mark.usefixtures("route")
def test_an_entry_that_only_b_gives_any_weight_adds_to_the_kl(act, dtype, rare):
    """The other entries agree, so the KL is ln(1 + the odds of that one in B)."""
    logits = [-2, -8, -14, -20, -40]
    np.savez("m.npz", a=dtype([[0, 0, rare]] * 5), b=dtype([[0, 0, each] for each in logits]))
    assert column(report(act, "diff m.npz:a m.npz:b"), "kl") == pytest.approx(
        [float(mp.log1p(mp.exp(each) / 2)) for each in logits], rel=1e-12, abs=0
    )


def test_each_model_has_its_own_top_label(act):
    np.savez("m.npz", a=[[2.0, 0]], b=[[0, 2.0]])
    (row,) = report(act, "diff m.npz:a m.npz:b --labels cat,dog")
    assert (row["label_a"], row["label_b"]) == ("cat", "dog")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("gap", [0.5, 2**-20])
@pytest.mark.usefixtures("route")
def test_every_way_to_mask_an_entry_agrees(act, dtype, gap):
    masks = [-1e4, -1e9, np.finfo(dtype).min, -np.inf]
    pairs = [(first, second) for first in masks for second in masks]
    a, b = dtype([[2, 1, each] for each, _ in pairs]), dtype([[2, 1 + gap, each] for _, each in pairs])
    np.savez("m.npz", a=a, b=b)
    assert column(report(act, "diff m.npz:a m.npz:b"), "kl") == pytest.approx(
        true_kl(a[:, :2], b[:, :2]), rel=2e-12, abs=0
    )


@pytest.mark.usefixtures("route")
def test_an_infinite_kl_names_its_entry(act):
    np.savez("m.npz", a=[[1, 2, 3], [-1e4, 2, 3]], b=[[1, 2, 3], [-np.inf, 2, -np.inf]])
    assert (
        "In row 1, B gives entry 2 ('fox') probability 0"
        in act("diff m.npz:a m.npz:b --labels cat,dog,fox").out
    )


def test_a_padded_vocabulary_is_cut_with_columns(act):
    np.savez("m.npz", a=[[[2, 1.0], [0, 3]]], b=[[[2, 1, 7.0], [0, 3, 7]]])
    assert act("diff m.npz:a m.npz:b").refused("--columns 1-2")
    assert column(report(act, "diff m.npz:a m.npz:b --columns 1-2"), "kl") == [0, 0]


@pytest.mark.parametrize(
    ("gates", "status", "verdict"),
    [
        ("--max-row-kl 2.72", 0, "PASS: the greatest KL of a row, 2.7154, is at most 2.72."),
        ("--max-row-kl 2.71 --max-kl 1", 1, "FAIL: the greatest KL of a row, 2.7154, is above 2.71."),
        ("--max-row-kl 2.7154", 1, "2.71544"),
        ("--min-same-top 0.9", 0, "0.9, is at least 0.9."),
        ("--max-kl 1 --min-same-top 0.91 --per-sequence", 1, "0.9, is below 0.91."),
        ("--min-same-top 1 --row 0:9", 0, "PASS"),
    ],
)
def test_gates(act, gates, status, verdict):
    """One row of ten is reversed, and its KL is 3 tanh(3/2)."""
    np.savez("m.npz", a=[[3.0, 0]] * 10, b=[[3.0, 0]] * 9 + [[0, 3.0]])
    done = act(f"diff m.npz:a m.npz:b {gates}")
    assert (done.status, verdict in done.out.splitlines()[-1]) == (status, True)


@pytest.mark.parametrize(
    "gate", ["--max-row-kl -1", "--max-row-kl nan", "--min-same-top 90", "--min-same-top nan"]
)
def test_a_gate_that_means_nothing_is_refused(act, gate):
    assert act(f"diff a b {gate}").refused(gate.split()[0])


def test_the_summary_is_one_table_in_80_columns(act, model):
    x, targets = model
    np.save("b.npy", x + np.random.default_rng(1).normal(0, 1e-3, x.shape))
    lines = act("diff a.npy b.npy --target y.npy --summary", terminal=True).out.splitlines()
    assert sum("─" in line for line in lines) == 1
    perplexity = np.exp(-special.log_softmax(x, axis=1)[np.arange(40), targets].mean())
    assert float(lines[-1].split()[2]) == pytest.approx(perplexity, rel=1e-4)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("change", [1e-3, 0.3, -4, 40, -900])
def test_kl_has_twelve_digits_where_only_an_unlikely_top_entry_changes(act, dtype, change):
    """Every other entry then has the same gap from it, so the mean excess is far above the KL."""
    a = np.append(-0.999, np.full(300, -1)).astype(dtype)[None]
    b = a.copy()
    b[0, 0] += change
    np.savez("m.npz", a=a, b=b)
    assert column(report(act, "diff m.npz:a m.npz:b"), "kl") == pytest.approx(true_kl(a, b), rel=1e-12, abs=0)


def test_kl_of_a_flat_row_from_a_peaked_one(act):
    count = 128_256
    a, b = np.full((2, 1, count), -1.0)
    b[0, 0] += 20
    np.savez("m.npz", a=a, b=b)
    with mp.workprec(200):
        true = float(mp.log((mp.exp(20) + count - 1) / count) - mp.mpf(20) / count)
    assert column(report(act, "diff m.npz:a m.npz:b"), "kl") == pytest.approx([true], rel=1e-12, abs=0)
