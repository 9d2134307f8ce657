"""--labels and --target name exactly the entries that were meant, or ask."""

import json
from pathlib import Path

import pytest

TOKENIZER = {"model": {"vocab": {"<0x41>": 0, "▁1": 1, "A": 2, "1": 3, ",": 4}}}


def write(name, contents):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(contents if isinstance(contents, str) else json.dumps(contents), encoding="utf-8")


def targets(act, line, stdin=""):
    done = act(f"softmax {line} --format json", stdin)
    assert done.status == 0, done.err
    return [row["target"] for row in json.loads(done.out)]


@pytest.mark.parametrize(
    ("name", "contents", "argument"),
    [
        ("index.json", {"1": ["n02", "bee"], "0": ["n01", "Ġant"]}, "index.json"),
        ("classes.txt", "{0: 'Ġant',\n 1: 'bee'}\n", "classes.txt"),
        ("classes.json", {"bee": 1, "Ġant": 0}, "classes.json"),
        ("classes.csv", "index,name\n1,bee\n0,Ġant\n", "classes.csv:name"),
        ("classes.tsv", "n01\tĠant\nn02\tbee\n", "classes.tsv:2"),
        ("model/config.json", {"id2label": {"0": "Ġant", "1": "bee"}}, "model"),
        ("unused", "", "Ġant，bee"),
        ("unused", "", "\"['Ġant', 'bee']\""),
    ],
)
def test_classes_are_taken_as_written_and_must_fit(act, name, contents, argument):
    write(name, contents)
    assert list(json.loads(act(f"softmax 1 2 --labels {argument} --format json").out)) == ["Ġant", "bee"]
    assert act(f"softmax 1 2 3 --labels {argument}").refused()


def test_only_a_vocabulary_is_padded(act):
    for name in ("classes.txt", "vocab.txt"):
        write(name, "\n".join(f"c{at}" for at in range(1000)))
    assert act("softmax --labels classes.txt", "0 " * 1001).refused("1,000 labels", "1,001")
    assert act("softmax --labels vocab.txt", "0 " * 1001).status == 0


@pytest.mark.parametrize(
    ("name", "contents"), [("a.json", {"1": "ant", "2": "bee"}), ("a.csv", "name\nant\nbee")]
)
def test_lists_that_would_shift_every_name_are_refused(act, name, contents):
    write(name, contents)
    assert act(f"softmax 1 2 3 --labels {name}").refused(name)


@pytest.mark.parametrize(
    ("target", "position"), [("A", 2), ("' 1'", 1), ("1", 1), ("label:1", 3), (",", 4), ("0", 0)]
)
def test_tokens_as_targets(act, target, position):
    write("model/tokenizer.json", TOKENIZER)
    assert targets(act, f"0 0 0 0 0 0 --labels model --target {target}") == [position]


def test_a_target_that_reads_two_ways_gets_a_spelling_for_each(act):
    line = "5 6 7 --labels 1,2,3 --target"
    assert act(f"softmax {line} 1").refused("label:1", "position:1")
    assert [targets(act, f"{line} {each}") for each in ("label:1", "position:1", "3", "0")] == [
        [0],
        [1],
        [2],
        [0],
    ]
    assert act("softmax 1 2 --labels a,a --target a").refused("position:0 or position:1")


@pytest.mark.parametrize("answers", [("1", "0"), ("dog", "cat")])
def test_the_target_column_is_left_out_of_the_logits(act, answers):
    write("a.csv", "cat;dog;y\n0,5;0,5;{}\n1;1;{}\n".format(*answers))
    rows = json.loads(act("softmax -i a.csv --target ./a.csv:y --format json").out)
    assert [(row["target"], row["prob"]) for row in rows] == [(1, 0.5), (0, 0.5)]


def test_vectors_of_one_entry_get_a_note(act):
    assert "--axis 0" in act("softmax", "[[1], [2], [3]]").err


def test_a_key_and_columns_do_not_both_pick(act):
    assert act("eval relu -i -:a --columns b", "a,b\n1,2").refused(":a", "--columns")
