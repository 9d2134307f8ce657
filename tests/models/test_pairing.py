"""Logits are never paired with targets, a mask or other logits that are in another order."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from tests.outputs import column, report

LOGITS, TARGETS = {"a": [2, 0], "b": [0, 3], "c": [1, 0]}, {"a": 0, "b": 1, "c": 1}
LOSS = np.log1p(np.exp([-2, -3, 1])).mean()


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def save(name, order, field, spell):
    records = [{field: spell(each), "z": LOGITS[each], "y": TARGETS[each]} for each in order]
    table = f"{field},p,q,y\n" + "".join("{},{},{},{}\n".format(r[field], *r["z"], r["y"]) for r in records)
    Path(name).write_text({"csv": table, "jsonl": lines(records), "json": json.dumps(records)}[name[2:]])


@pytest.mark.parametrize(
    ("field", "spell"),
    [("id", ord), ("sample_idx", lambda name: 2**60 + ord(name)), ("qid", str), ("text", str)],
)
@pytest.mark.parametrize(("form", "logits"), [("csv", "p,q"), ("jsonl", "z"), ("json", "z")])
def test_rows_whose_ids_are_in_another_order_are_refused(act, form, logits, field, spell):
    for name, order in {f"a.{form}": "abc", f"b.{form}": "abc", f"c.{form}": "acb", "c.csv": "acb"}.items():
        save(name, order, field, spell)
    a = f"a.{form}:{logits}"
    assert report(act, f"calibrate -i {a} --target b.{form}:y")[0]["loss"] == pytest.approx(LOSS)
    assert column(report(act, f"diff {a} b.{form}:{logits}"), "kl") == [0, 0, 0]
    for line in (
        f"calibrate -i {a} --target c.{form}:y",
        f"softmax -i {a} --mask c.csv:y",
        f"diff {a} c.{form}:{logits}",
    ):
        assert act(line).refused("different rows")


def test_a_query_id_is_no_class(act):
    assert act("calibrate --target 1,0", "qid,score\n1,8.5\n1,-2.5\n").refused("--columns score")


@pytest.mark.parametrize("count", [1, 20_000])
def test_fields_that_change_their_order_go_by_label(act, count):
    Path("p.jsonl").write_text(lines([{"pos": 0.9, "neg": 0.1}] * count + [{"neg": 0.8, "pos": 0.2}]))
    np.savez("m.npz", y=np.ones(count + 1), p=np.full((count + 1, 2), 0.5))
    line = "calibrate -i p.jsonl --from probs --target m.npz:y"
    assert act(line).refused("--labels")
    assert act("diff p.jsonl m.npz:p --from probs").refused("--labels")
    loss = -(count * math.log(0.9) + math.log(0.2)) / (count + 1)
    for order in ("--labels neg,pos", "--columns neg,pos"):
        assert report(act, f"{line} {order}")[0]["loss"] == pytest.approx(loss)


def test_fields_that_keep_their_order_go_by_position(act):
    Path("p.jsonl").write_text(lines([{"y": 0, "a": 2, "b": 0}, {"a": 0, "b": 3, "y": 1}]))
    rows = report(act, "softmax -i p.jsonl --target p.jsonl:y")
    assert column(rows, "loss") == pytest.approx(np.log1p(np.exp([-2, -3])))


def scores(**by_label):
    return [{"label": label, "score": score} for label, score in by_label.items()]


def test_several_labels_scores_need_targets_with_names_or_an_order(act):
    Path("p.json").write_text(json.dumps([scores(spam=0.9, rude=0.2), scores(rude=0.7, spam=0.4)]))
    Path("y.csv").write_text("rude,spam\n0,1\n1,1\n")
    np.save("y.npy", [[0, 1], [1, 1]])
    line = "calibrate -i p.json --sigmoid --from probs --target"
    assert act(f"{line} y.npy").refused("--labels")
    assert act(f"{line} y.csv --mask y.npy").refused("--labels")
    for targets in ("y.csv", "y.csv --mask 1,1", "y.npy --labels rude,spam"):
        row = report(act, f"{line} {targets}")[0]
        assert row["loss"] == pytest.approx(-np.log([0.9, 0.8, 0.7, 0.4]).mean())


@pytest.mark.parametrize("form", [lines, json.dumps, lambda records: f"```json\n{lines(records)}```\n"])
def test_targets_may_be_labels_in_a_json_field(act, form):
    records = [{"p": scores(yes=0.9, no=0.1), "gold": "no"}, {"p": scores(no=0.7, yes=0.3), "gold": "yes"}]
    Path("p.json").write_text(form(records))
    rows = report(act, "softmax -i p.json:p --from probs --target p.json:gold")
    assert column(rows, "prob") == pytest.approx([0.1, 0.3])


def test_a_predicted_labels_score_is_not_that_of_class_1(act):
    Path("a.csv").write_text("label,score\npos,0.9\nneg,0.8\n")
    Path("b.csv").write_text("label,score\npos,0.9\nneg,0.2\n")
    assert act("diff a.csv a.csv --sigmoid --from probs").refused("class 1", "--columns")
    assert act("calibrate -i a.csv --from probs --target 1,0").refused("class 1")
    for options, probability in {
        "a.csv --columns score --target 1,0": 0.2,
        "a.csv:score --target 1,0": 0.2,
        "a.csv --target a.csv:label --labels neg,pos": 0.2,
        "b.csv --target 1,0": 0.8,
    }.items():
        row = report(act, f"calibrate --from probs -i {options}")[0]
        assert row["loss"] == pytest.approx(-math.log(0.9 * probability) / 2)


X, MASK = np.random.default_rng(0).normal(0, 2, (2, 3, 4)), np.array([[1, 1, 1], [0, 1, 1]])


def test_models_that_were_padded_differently_are_not_compared(act):
    np.savez("left.npz", x=X, attention_mask=MASK)
    np.savez("right.npz", x=X, attention_mask=MASK[:, ::-1])
    line = "diff left.npz:x right.npz:x"
    assert act(line).refused("differ")
    assert act(f"{line} --mask left.npz:attention_mask").refused("differ")
    assert act(f"{line} --mask none").status == act(f"{line} --mask 1,1,1,0,1,0").status == 0


def test_the_mask_of_logits_that_were_shifted_before_saving_is_noticed(act):
    np.savez("m.npz", x=X[:, :-1], attention_mask=MASK, y=[[0, 1], [-100, 2]])
    assert act("diff m.npz:x m.npz:x").refused("one more position")
    assert "3 of 4 rows" in act("diff m.npz:x m.npz:x --target m.npz:y").out


def test_one_mask_serves_every_channel_of_an_image(act):
    mask = np.array([[[1, 0], [0, 0]], [[0, 0], [0, 1]]])
    np.savez("m.npz", x=np.arange(16.0).reshape(2, 2, 2, 2), mask=mask[:, None])
    assert column(report(act, "diff m.npz:x m.npz:x --sigmoid --mask m.npz:mask"), "row") == [0, 4, 11, 15]


@pytest.mark.parametrize("name", ["m.npz", "m.jsonl"])
def test_padding_among_bare_log_probabilities(act, name):
    logprobs = [[-1, -2, -3], [7, -4, -6]]
    np.savez("m.npz", lp=logprobs, attention_mask=MASK, short=np.full((2, 2), -1.0))
    rows = zip(logprobs, MASK.tolist(), strict=True)
    Path("m.jsonl").write_text(lines({"lp": lp, "attention_mask": mask} for lp, mask in rows))
    assert act(f"logprobs -i {name}:lp").refused(f"--mask {name}:attention_mask")
    line = f"logprobs -i {name}:lp --mask {name}:attention_mask"
    assert column(report(act, f"{line} --per-sequence"), "mean_loss") == [2, 5]
    assert column(report(act, line), "position") == [0, 1, 2, 1, 2]
    assert act("logprobs -i m.npz:short").refused("one more position")
    assert len(report(act, "logprobs -i m.npz:short --mask none")) == 4


def test_a_mask_of_tokens_may_be_typed_or_a_column(act):
    Path("t.csv").write_text("token,logprob,keep\na,-1,0\nb,-3,1\n")
    assert column(report(act, "logprobs -i t.csv --mask t.csv:keep"), "token") == ["b"]
    assert column(report(act, "logprobs -1 -3 --mask 0,1"), "logprob") == [-3]
    assert act("logprobs --mask 1", '[{"token": "a", "logprob": -1}]').refused("no padding")
