"""What a row is, and which rows count: the questions that act asks, and the answers to them."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy import special, stats

from tests.outputs import column, drawn, report

X = np.random.default_rng(0).normal(0, 2, (2, 4, 3))
IDS, MASK = np.array([[0, 1, 2, 1], [0, 0, 2, 1]]), np.array([[1, 1, 1, 1], [0, 0, 1, 1]])
SUMS = ["softmax -i {} --summary", "calibrate -i {}", "diff {0} {0}"]


def write(**texts):
    for name, text in texts.items():
        Path(name).write_text(text if isinstance(text, str) else json.dumps(text))


@pytest.mark.parametrize("line", SUMS)
@pytest.mark.parametrize("name", ["m.npz", "m.safetensors", "m.json"])
def test_an_attention_mask_beside_the_logits_or_targets_is_asked_for(act, line, name):
    arrays = {"x": X, "ids": IDS, "labels": np.where(MASK, IDS, -100), "attention_mask": MASK}
    np.savez("m.npz", **arrays)
    np.savez("bare.npz", x=X, ids=IDS)
    save_file(arrays, "m.safetensors")
    Path("m.json").write_text(json.dumps({key: value.tolist() for key, value in arrays.items()}))
    own, bare = line.format(f"{name}:x"), line.format("bare.npz:x")
    for asks in (
        f"{own} --target bare.npz:ids",
        f"{bare} --target {name}:ids",
        f"{own} --target {name}:labels --shift",  # the last padding would predict the first token
    ):
        assert act(asks).refused(f"--mask {name}:attention_mask")
    for options, taken in {
        f"{name}:labels": "6 of 8 rows, 3 classes",
        f"{name}:ids --mask {name}:attention_mask --shift": "4 of 8 rows, 3 classes",
        f"{name}:ids --row 0:4": "4 of 8 rows, 3 classes",
        f"{name}:ids --mask none": "over 8 rows, 3 classes",
    }.items():
        assert taken in act(f"{own} --target {options}").out


def test_only_a_mask_of_these_rows_is_asked_for(act):
    np.savez("m.npz", x=X, pooled=X[:, 0], attention_mask=MASK)
    assert act("diff m.npz:x m.npz:x").refused("--mask")
    assert act("compare relu -i m.npz:x").refused("--mask")
    assert "6 of 8 rows, 3 units" in act("compare relu -i m.npz:x --mask m.npz:attention_mask").out
    assert act("diff m.npz:pooled m.npz:pooled").status == act("softmax -i m.npz:x --stats").status == 0
    assert act("compare relu -i -:x", Path("m.npz").read_bytes()).refused("--mask none")
    np.savez("n.npz", **{"0.x": X, "0.attention_mask": 1 + 0 * MASK, "1.x": X, "1.attention_mask": MASK})
    assert act("diff n.npz:0.x n.npz:0.x").status == 0
    assert act("diff n.npz:0.x n.npz:1.x").refused("n.npz:1.attention_mask")


def test_a_mask_in_the_logits_own_table_is_no_class(act):
    write(t="a,b,y,attention_mask\n0,0,1,1\n5,0,1,0\n")
    assert act("softmax -i t --target t:y").refused("attention_mask")
    assert act("softmax -i t --target t:y --columns a,b").refused("--mask t:attention_mask")
    (row,) = report(act, "softmax -i t --target t:y --mask t:attention_mask")
    assert row["loss"] == pytest.approx(math.log(2))


@pytest.mark.parametrize("line", [*SUMS, "compare relu -i {}"])
@pytest.mark.parametrize(
    ("mask", "words"), [("0,0,0", "no row"), ("1,2,1", "not 2"), ("0,-inf,0", "not -inf"), ("1,1", "row"), ("1,1,1,1", "row")]
)  # fmt: skip
def test_a_mask_that_cannot_be_right_never_passes(act, line, mask, words):
    write(a="1 2\n4 3\n5 7\n")
    targets = "" if "compare" in line or "diff" in line else "--target 0,1,1"
    assert act(f"{line.format('a')} {targets} --mask {mask}").refused(words)


def test_a_transposed_mask_is_refused(act):
    np.savez("m.npz", x=X, flat=X.reshape(8, 3), ids=IDS, mask=MASK.T, entries=np.ones(X.shape))
    assert act("diff m.npz:x m.npz:x --mask m.npz:mask").refused("(4, 2)", "(2, 4)")
    assert act("softmax -i m.npz:flat --target m.npz:ids --mask m.npz:mask").refused("different sequences")
    assert act("softmax -i m.npz:x --mask m.npz:entries").refused("whole rows")


def test_each_softmax_report_drops_masked_rows_and_keeps_their_numbers(act):
    write(a="nan 0\n0 0\n9 9 9\n1 1\n-inf -inf\n")
    assert act("softmax -i a --mask 0,1,0,1,0").rows == [[0.5, 0.5]] * 2
    assert act("softmax -i a --mask 0,1,0,1,0").err == ""
    assert "row 4 has no softmax" in act("softmax -i a --mask 0,1,0,0,1 --stats").err
    assert column(report(act, "softmax -i a --mask 0,0,0,1,0 --show 1"), "row") == [3]
    assert column(report(act, "softmax -i a --mask 0,1,1 --row 1:4 --stats"), "row") == [2, 3]
    assert "2 of 5 rows of different lengths" in act("softmax -i a --target 0,0,0,0,0 --mask 0,1,1,0,0").out
    axes = drawn(act, "softmax -i a --mask 0,1,0,1,0").axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["1", "3"]


def test_masked_rows_do_not_hide_or_spoil_probabilities(act):
    write(p="0.25 0.75\n0 0\n-1 7 7\n")
    assert act("diff p p --mask 1,0,0").refused("--from")
    assert act("diff p p --mask 1,0,0 --from probs").status == 0
    gradient = act("softmax -i p --from probs --target 0,0,9 --mask 1,0,0 --deriv").rows
    assert gradient == [pytest.approx([-0.75, 0.75]), [0, 0], [0, 0, 0]]


def test_a_long_stream_is_masked_across_its_blocks(act):
    x, rng = np.arange(60_000.0)[:, None] * [0, 1e-4], np.random.default_rng(1)
    mask = (rng.random(60_000) < 0.5) & (abs(np.arange(60_000) - 30_000) > 15_000)
    np.savetxt("a", x)
    np.savez("m.npz", mask=mask, y=np.zeros(60_000))
    (row,) = report(act, "softmax -i a --target m.npz:y --mask m.npz:mask --summary")
    assert [row["targets"], row["mean_loss"]] == pytest.approx([mask.sum(), np.logaddexp(*x[mask].T).mean()])


def test_lines_of_targets_are_sequences_of_their_own_lengths(act):
    write(a="0 1\n0 2\n0 3\n0 4\n0 5\n", b="0 1\n0 2\n0 3\n4 0\n0 5\n", y="0 1 1\n0 1\n")
    rows = report(act, "softmax -i a --target y --shift --per-sequence")
    assert column(rows, "mean_loss") == pytest.approx(
        [np.log1p(np.exp([-1, -2])).mean(), np.log1p(np.exp(-4))]
    )
    assert column(report(act, "softmax -i a --target y --row 3:5 --per-sequence"), "sequence") == [1]
    lines = act("diff a b --target y").out.splitlines()
    top = lines.index("Worst rows") + 2
    assert (lines[top].split()[:3], lines[top + 2].split()[:3]) == (
        ["row", "sequence", "position"],
        ["3", "1", "0"],
    )


def test_either_model_may_show_the_sequences(act):
    np.savez("m.npz", flat=X.reshape(8, 3), x=X, ids=IDS.ravel())
    assert column(report(act, "diff m.npz:flat m.npz:x --target m.npz:ids --shift"), "row") == [
        0,
        1,
        2,
        4,
        5,
        6,
    ]


@pytest.mark.parametrize("line", ["diff m.npz:x m.npz:x", "calibrate -i m.npz:x", "compare relu -i m.npz:x"])
def test_four_axes_ask_unless_another_shape_settles_them(act, line):
    option = "--mask" if "compare" in line else "--target"
    for shape, rows, taken in [
        ((2, 3, 3, 3), (2, 3, 3), None),
        ((2, 5, 1, 1), (2,), None),
        ((2, 5, 3, 3), (2, 3, 3), "18 rows, 5"),
        ((2, 3, 3, 4), (2, 3, 3), "18 rows, 4"),
    ]:
        np.savez("m.npz", x=np.random.default_rng(0).normal(0, 3, shape), y=np.ones(rows))
        done = act(f"{line} {option} m.npz:y")
        assert taken in done.out if taken else done.refused("--axis 1")


def test_the_shape_of_the_targets_points_to_an_option(act):
    np.savez("m.npz", x=X, y=np.ones((2, 3)), each=np.ones(X.shape))
    assert act("softmax -i m.npz:x --target m.npz:y").refused("--axis 1")
    assert act("calibrate -i m.npz:x --target m.npz:each").refused("--sigmoid")
    assert act("compare relu --axis 1").refused("-i")
    assert act("diff m.npz:x m.npz:x --sigmoid --target m.npz:each --shift").refused("--shift")


@pytest.mark.parametrize(
    ("a", "b"), [("-2\n-1\n", "2\n3\n"), ("[-2, -1]", "[2, 3]"), ("z\n-2\n-1\n", "z\n2\n3\n")]
)
def test_a_flat_input_to_diff_asks(act, a, b):
    write(a=a, b=b)
    assert act("diff a b").refused("--sigmoid", "--axis 0")
    assert column(report(act, "diff a b --sigmoid"), "same_top") == [False, False]
    assert column(report(act, "diff a b --axis 0"), "kl") == [0]
    assert column(report(act, "diff a b --sigmoid --labels no,yes"), "label_b") == ["yes", "yes"]


def test_a_table_of_several_labels_is_paired_by_name(act):
    write(**{"a.csv": "name,rude,spam\nx,2,-3\ny,-1,4\n", "y.csv": "spam,rude\n0,1\n1,1\n"})
    write(**{"b.csv": "name,rude,spam\ny,-1,4\nx,2,-3\n", "c.csv": "p,q,u,v\n2,-3,1,0\n-1,4,1,1\n"})
    loss = np.log1p(np.exp([-2, -3, 1, -4]))
    rows = report(act, "diff a.csv a.csv --sigmoid --target y.csv")
    assert (column(rows, "label"), column(rows, "loss_a")) == (["rude", "spam"] * 2, pytest.approx(loss))
    for columns in ("u,v", "3-4"):
        row = report(act, f"calibrate -i c.csv --sigmoid --target c.csv:{columns}")[0]
        assert row["loss"] == pytest.approx(loss.mean())
    assert column(report(act, "diff a.csv a.csv --sigmoid --mask 0,1"), "row") == [2, 3]
    assert column(report(act, "diff a.csv a.csv --sigmoid --mask 0,1,1,0"), "row") == [1, 2]
    assert act("diff a.csv b.csv --sigmoid").refused("different rows")
    assert act("diff y.csv y.csv --sigmoid").refused("--from")


@pytest.mark.parametrize(
    ("row", "is_doubted"),
    [
        ([0.13] * 8, True),
        ([0.03] * 30, True),
        ([0.3] * 3, True),
        ([0.13] * 7 + [0.12, 0.0012], True),  # to two digits
        ([0.14] * 8, False),
        ([0.131] * 8, False),
        ([0.5, 0.3, 0.11] + [0] * 5, False),
        ([1, 1, 0], False),
        ([0, 0, 0], False),
    ],
)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_rows_that_sum_to_one_within_their_rounding_ask(act, row, is_doubted, dtype):
    np.save("p.npy", np.array([row], dtype))
    assert act("diff p.npy p.npy").refused("--from") == is_doubted


def test_rounded_probabilities_are_taken_but_cut_ones_are_not(act):
    assert act("softmax --from probs", "0.03 " * 30).rows == [pytest.approx([1 / 30] * 30)]
    assert act("softmax --from probs 0.5 0.3 0.1").refused("sum to 1")


def records(**scores):
    return [{"label": label, "score": score} for label, score in scores.items()]


FIRST, SECOND = records(pos=0.9, neg=0.1), records(neg=0.8, pos=0.2)


def zero_shot(some):
    return {"sequence": "text", "labels": column(some, "label"), "scores": column(some, "score")}


@pytest.mark.parametrize(
    ("form", "key"),
    [
        (json.dumps, ""),
        (json.dumps, ":score"),
        (repr, ""),
        (lambda lists: "\n".join(map(json.dumps, lists)), ""),
        (lambda lists: json.dumps({"results": lists}), ""),
        (lambda lists: "\n".join(json.dumps({"text": "t", "p": each}) for each in lists), ":p"),
        (lambda lists: json.dumps([{"text": "t", "p": each} for each in lists]), ":p.score"),
        (lambda lists: json.dumps(list(map(zero_shot, lists))), ":scores"),
    ],
)
def test_scores_are_paired_by_label(act, form, key):
    write(a=form([FIRST, SECOND]), b=form([SECOND, FIRST]))
    kl = stats.entropy([[0.9, 0.1], [0.2, 0.8]], [[0.2, 0.8], [0.9, 0.1]], axis=1)
    rows = report(act, f"diff a{key} b{key} --from probs")
    assert (column(rows, "kl"), column(rows, "label_b")) == (pytest.approx(kl), ["neg", "pos"])
    line = f"calibrate -i a{key} --from probs --target"
    for targets in ("neg,neg", "0,0 --labels neg,pos", "1,1 --columns pos,neg"):
        assert report(act, f"{line} {targets}")[0]["loss"] == pytest.approx(-np.log([0.1, 0.8]).mean())


def test_one_list_of_scores_is_one_vector(act):
    write(a=FIRST, b=[SECOND], ordered="0.8 0.2")
    for line in ("a b", "a ordered --labels neg,pos"):
        assert column(report(act, f"diff {line} --from probs"), "kl") == pytest.approx(
            [stats.entropy([0.9, 0.1], [0.2, 0.8])]
        )
    assert report(act, "softmax -i a") == pytest.approx(
        {"pos": special.expit(0.8), "neg": special.expit(-0.8)}
    )
    assert column(report(act, "diff a b --sigmoid --from probs"), "same_top") == [False, False]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("diff a other", "'LABEL_0'"),
        ("diff a bare", "--labels"),
        ("calibrate -i a --target 0,1", "--labels"),
        ("calibrate -i a --target y", "--labels"),
        ("calibrate -i a --target position:0,position:1", "--labels"),
        ("calibrate -i a --target 0,1 --labels no,yes", "labels of their own"),
        ("diff top top", "top_k=None"),
        ("calibrate -i tops:score --target 0,1,1", "top_k=None"),
    ],
)
def test_scores_are_never_paired_by_position(act, line, words):
    write(a=[FIRST, SECOND], other=[records(LABEL_0=0.5, LABEL_1=0.5)] * 2, bare="0.9 0.1\n0.2 0.8", y="0\n1")
    write(top=[FIRST[:1], SECOND[:1]], tops=FIRST[:1] + SECOND)
    assert act(f"{line} --from probs").refused(words)


def test_choosing_rows_does_not_hide_that_the_models_have_different_numbers_of_them(act):
    write(a="1 2\n4 3\n5 7\n", b="1 2\n4 3\n5 7\n9 8\n")
    assert act("diff a b --row 0:2").refused("A has 3 rows", "B has 4")


def test_a_row_with_no_softmax_never_has_the_same_top(act):
    write(a="2 1\n2 1\n2 1\n2 1\n", b="3 1\nnan 1\n-inf -inf\n1 3\n")
    done = act("diff a b --format json")
    assert (done.status, column(json.loads(done.out), "same_top")) == (1, [True, False, False, False])
    assert json.loads(act("diff a b --summary --format json").out)[0]["same_top"] == 1 / 4


def test_shift_needs_the_targets_of_all_the_rows(act):
    """The last chosen row is scored against a target that lies beyond the chosen ones."""
    write(a="0 1\n0 2\n0 3\n0 4\n")
    line = "softmax -i a --row 1:3 --shift --target"
    assert act(f"{line} 1,1").refused("2 targets", "4 rows")
    assert column(report(act, f"{line} 0,0,1,1"), "loss") == pytest.approx(np.log1p(np.exp([-2, -3])))


def test_a_position_in_the_targets_file_takes_no_column_from_the_logits(act):
    write(**{"a.csv": "1,5,2\n4,3,0\n", "y.csv": "7,1\n8,0\n"})
    losses = -special.log_softmax([[1, 5, 2], [4, 3, 0]], axis=1)[[0, 1], [1, 0]]
    assert column(report(act, "softmax -i a.csv --target y.csv:2"), "loss") == pytest.approx(losses)


def test_a_decoders_attention_mask_is_asked_for(act):
    """The encoder's mask is for other rows."""
    x = np.random.default_rng(0).normal(0, 2, (2, 3, 4))
    np.savez("m.npz", x=x, attention_mask=np.ones((2, 5)), decoder_attention_mask=[[1, 1, 1], [1, 1, 0]])
    assert act("diff m.npz:x m.npz:x").refused("--mask m.npz:decoder_attention_mask")


def test_rows_of_different_lengths_are_no_table_of_decisions(act):
    write(a="[[1, -2, 3], [4, -5]]")
    assert act("diff a a --sigmoid").refused("differ in length")


@pytest.mark.parametrize("line", ["calibrate -i p --target 0,1,1", "diff p p --sigmoid"])
@pytest.mark.parametrize("outside", ["1.5", "-0.5"])
def test_a_binary_probability_is_from_0_to_1(act, line, outside):
    write(p=f"0.25\n{outside}\n0.75\n")
    assert act(f"{line} --from probs").refused("from 0 to 1", f"not {outside}")
