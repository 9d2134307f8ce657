import json
import math
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from safetensors.numpy import save_file

from tests import outputs, reference

LOW, HIGH = 0.2689414213699951, 0.7310585786300049  # softmax(1, 2), by mpmath


def report(act, line, stdin=""):
    return outputs.report(act, f"softmax {line}", stdin)


@pytest.mark.parametrize(
    ("line", "stdin", "expected"),
    [
        ("", "1000 1001", [[LOW, HIGH]]),
        ("", "1\n2\n", [[LOW], [HIGH]]),
        ("", "name,logit\ncat,1\ndog,2\n", [[LOW], [HIGH]]),
        ("", "1\n1 2\n", [[1], [LOW, HIGH]]),
        ("", "[[1], [2]]", [[1], [1]]),
        ("--axis 0", "1 0\n2 0\n", [[LOW, 0.5], [HIGH, 0.5]]),
        ("--row -1", "0 0 0\n1 2\n", [[LOW, HIGH]]),
        ("--row -200000", "0 0\n1 2\n" + "0 0\n" * 199_999, [[LOW, HIGH]]),
        ("-T 0.5 1 1.5", "", [[LOW, HIGH]]),
        ("-T 0 2 2 0", "", [[0.5, 0.5, 0]]),
        ("--log 40 0", "", [[-4.248354255291589e-18, -40]]),
        ("--jacobian -T 0.5 0 0", "", [[0.5, -0.5], [-0.5, 0.5]]),
        ("--deriv --show 2 0 -inf 0 0 0", "", [[0.1875, -0.0625], [-0.0625, 0.1875]]),
        ("1 2 3 --top-k 2", "", [[0, LOW, HIGH]]),
        ("1 3 3 --top-k 1", "", [[0, 0.5, 0.5]]),
        ("1 2 --top-k 9 --top-p 1 --min-p 0", "", [[LOW, HIGH]]),
        ("1 2 3 --top-p 0.7", "", [[0, LOW, HIGH]]),
        ("1 2 3 --top-p 0", "", [[0, 0, 1]]),
        ("0 0 0 0 --top-p 0.5", "", [[0, 0, 0.5, 0.5]]),
        ("0 0 0 0 0 --top-p 0.8", "", [[0, 0.25, 0.25, 0.25, 0.25]]),
        ("1 2 3 --top-k 2 --top-p 0.7", "", [[0, 0, 1]]),
        ("1 2 3 --min-p 0.3", "", [[0, LOW, HIGH]]),
        ("2 1 2 --min-p 1", "", [[0.5, 0, 0.5]]),
        ("1 1.5 -T 0.5 --top-p 0.7", "", [[0, 1]]),
        ("1 1.5 -T 0.5 --top-p 0.7 --temperature-last", "", [[LOW, HIGH]]),
        ("--top-p 0.7", "1 2 3\n5\n1 2 3 -inf -inf\n", [[0, LOW, HIGH], [1], [0, LOW, HIGH, 0, 0]]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_probabilities(act, line, stdin, expected):
    assert act(f"softmax {line}", stdin).rows == expected


@pytest.mark.parametrize(
    ("row", "cause"), [("nan 1", "NaN"), ("inf inf", "several +inf"), ("-inf -inf", "only -inf")]
)
@pytest.mark.parametrize("more", ["", "--top-p 0.5 --top-k 1 --min-p 0.1", "-T 0"])
def test_vectors_with_no_softmax(act, row, cause, more):
    done = act(f"softmax {more}", f"inf 0\n{row}\n0 1 2\n{row}\n")
    assert done.out.splitlines()[:2] == ["1.0 0.0", "nan nan"]
    assert done.status == 0
    assert done.err.count("\n") == 1
    assert all(words in done.err for words in ("row 1", cause, "2 rows"))


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("-T -1", "temperature"),
        ("-T 0 --deriv", "temperature"),
        ("--top-p 1.5", "--top-p"),
        ("--min-p nan", "--min-p"),
        ("--labels a,b,c", "3 labels"),
        ("--labels absent.json", "absent.json"),
        ("--row 2", "2 rows"),
        ("--row -3", "2 rows"),
        ("--target 0", "1 target"),
        ("--target 0,1,1", "3 targets"),
        ("--target 0,2", "out of range"),
        ("--target 0,-1", "out of range"),
        ("--target 0,0.5", "0.5"),
        ("--target -100,-100", "no row"),
        ("--shift", "--target"),
        ("--stats --show 1", "do not go together"),
        ("--explain", "--row"),
        ("--deriv -o a.png", "--row"),
        ("--stats -o a.npy", "suffix"),
        ("--row 1:1", "2 rows"),
        ("--row 0:3", "2 rows"),
        ("--summary", "--target"),
        ("--from probs", "from 0 to 1"),
        ("--labels a,b --target a,c", "neither a label"),
    ],
)
def test_refusals(act, line, word):
    done = act(f"softmax {line}", "1 2\n3 4\n")
    assert done.refused(word), done


def test_jacobians_gain_an_axis(act):
    assert np.shape(report(act, "--deriv", "1 2 3")) == (3, 3)
    assert np.shape(report(act, "--deriv", "1 2 3\n4 5 6")) == (2, 3, 3)
    assert np.shape(report(act, "--deriv", "[[[1, 2, 3]], [[4, 5, 6]]]")) == (2, 1, 3, 3)
    assert act("softmax --deriv", "1\n" * 4097).refused("4,096")


def test_show_ranks_and_filters_nothing(act):
    rows = report(act, "1 2 -inf --labels a,b,c --show 2")
    assert list(rows[0]) == ["rank", "id", "label", "logit", "prob", "logprob", "cumulative"]
    assert [(row["rank"], row["id"], row["label"], row["prob"]) for row in rows] == [
        (1, 1, "b", HIGH),
        (2, 0, "a", LOW),
    ]
    assert [rows[1]["logprob"], rows[1]["cumulative"]] == pytest.approx([math.log(LOW), 1], rel=1e-15)
    assert [row["id"] for row in report(act, "--show 3", "0 " * 3000 + "1 0")] == [3000, 0, 1]


def test_stats_with_masked_entries(act):
    rows = report(act, "--stats", "0 0 -inf\n-inf 1000 1000 1000 1000\n")
    assert rows == [
        {"row": 0, "argmax": 0, "max_prob": 0.5, "entropy": math.log(2), "logsumexp": math.log(2), "kept": 2},
        {
            "row": 1,
            "argmax": 1,
            "max_prob": 0.25,
            "entropy": math.log(4),
            "logsumexp": 1000 + math.log(4),
            "kept": 4,
        },
    ]


def test_loss_where_the_probability_underflows(act):
    assert report(act, "0 -2000 --target 1") == [{"row": 0, "target": 1, "rank": 2, "prob": 0, "loss": 2000}]
    assert report(act, "1 2 --labels cat,dog --target dog")[0]["prob"] == HIGH


@pytest.mark.parametrize("source", ["m.safetensors:logits", "m.json"])
def test_shifted_loss_stays_within_each_sequence(act, source):
    x = np.random.default_rng(0).normal(size=(2, 3, 5)).astype(np.float16)
    save_file({"logits": x, "ids": np.array([[0, 1, 2], [3, -100, 4]])}, "m.safetensors")
    Path("m.json").write_text(json.dumps(x.tolist()))
    done = act(f"softmax -i {source} --target m.safetensors:ids --shift --format json")
    scored = [(0, 1), (1, 2), (4, 4)]
    losses = [
        float(-mp.log(reference.softmax(x.reshape(6, 5)[row].tolist())[target])) for row, target in scored
    ]
    rows = json.loads(done.out)
    assert [(row["row"], row["target"]) for row in rows] == scored
    assert [row["loss"] for row in rows] == pytest.approx(losses, rel=1e-14)
    assert f"perplexity {math.exp(np.mean(losses)):.6g}" in done.err
    assert report(act, f"-i {source} --target m.safetensors:ids --shift --row 4") == rows[-1:]


def test_targets_of_another_shape_are_refused(act):
    np.savez("m.npz", logits=np.zeros((2, 3, 5)), ids=np.zeros((3, 2), int))
    assert act("softmax -i m.npz:logits --target m.npz:ids").refused("(3, 2)", "(2, 3)")


@pytest.mark.parametrize(
    ("name", "contents", "labels"),
    [
        ("a.txt", "\ufeffa b\r\n#c\r\n,\r\n", ["a b", "#c", ","]),
        ("a.json", '["a", 7, "▁c"]', ["a", "7", "▁c"]),
        ("vocab.json", '{"ĠcafÃ©": 1, "Ċ": 0}', ["\n", " café", "<unused 2>"]),
        ("config.json", '{"id2label": {"1": "b", "0": "a", "2": "c"}}', ["a", "b", "c"]),
        ("tokenizer.json", '{"added_tokens": [{"id": 2, "content": "<▁s>"}], "model": {"vocab": [["▁é", 0], ["<0x0A>", 0]]}}', [" é", "\n", "<▁s>"]),
    ],
)  # fmt: skip
def test_label_files(act, name, contents, labels):
    Path(name).write_bytes(contents.encode())
    assert list(report(act, f"1 2 3 --labels {name}")) == labels


@pytest.mark.parametrize("given", ["1 0\n2 0\n", "[[1, 0], [2, 0]]"])
def test_labels_follow_the_axis(act, given):
    assert report(act, "--axis 0 --labels a,b", given) == {"a": [LOW, 0.5], "b": [HIGH, 0.5]}


def test_reports_are_rounded_to_the_dtype(act):
    assert report(act, "1 2 --show 1 --dtype f16")[0]["prob"] == float(np.float16(HIGH))


def test_a_probability_that_only_rounds_to_one_is_marked(act):
    assert "≈1" in act("softmax 0 50", terminal=True).out
    assert "≈" not in act("softmax 0 50 --top-k 1", terminal=True).out.splitlines()[2]


def test_a_vocabulary_of_another_model_is_refused(act):
    Path("vocab.json").write_text('{"a": 0, "b": 1}')
    assert act("softmax --labels vocab.json", "0 " * 5000).refused("2 labels", "5,000")


def test_a_short_vector_keeps_its_order_on_a_terminal(act):
    shown = act("softmax 1 2 --labels '\" low\",high'", terminal=True).out
    assert shown.index("␣low") < shown.index("0.268941") < shown.index("high")
    assert "█" in shown
    assert f"Entropy {-LOW * math.log(LOW) - HIGH * math.log(HIGH):.6g} nats" in shown


def test_a_long_vector_is_ranked_with_the_rest_summed(act):
    shown = act("softmax --top-k 60 --top-p 0.5", "0 " * 100, terminal=True).out
    assert ["90", "more", "0.9", "0.8"] in [line.split()[:4] for line in shown.splitlines()]
    assert "top-k 60 keeps 100, then top-p 0.5 keeps 50" in shown


@pytest.mark.parametrize(
    ("line", "naive", "words"),
    [
        ("1000 1000", "nan", "above 709.78"),
        ("709 709 709", 0, "no NaN to warn"),
        ("-800 -800", "nan", "underflows"),
        ("89 89 --dtype f32", "nan", "above 88.72"),
        ("12 12 --dtype f16", "nan", "above 11.09"),
        ("3 3", 0.5, "works here"),
    ],
)
def test_explain(act, line, naive, words):
    rows = report(act, f"{line} --explain")
    assert (rows[0]["naive_prob"], rows[0]["shifted"], rows[0]["prob"]) == (naive, 0, 1 / len(rows))
    assert words in act(f"softmax {line} --explain").out.replace("\n", " ")


def test_a_picture_keeps_labels_as_text(act):
    assert act("softmax 1 2 --labels '$\\bad$,<b>' --top-k 1 -o a.svg") == (0, "", "act: wrote a.svg\n")
    assert "<b>" not in Path("a.svg").read_text()


def test_log_reaches_the_reports(act):
    assert f"{math.log(LOW):.6g}" in act("softmax 1 2 --log", terminal=True).out
    assert act("softmax 0 0 --log --deriv --show 2").rows == [[0.5, -0.5], [-0.5, 0.5]]


def test_tied_targets_rank_as_argmax_does(act):
    assert [row["rank"] for row in report(act, "--target 0,1,2", "1 1 0\n" * 3)] == [1, 2, 3]
    assert report(act, "0 1 1 --target 2")[0]["rank"] == 2
