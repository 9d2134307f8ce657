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


def test_the_target_column_is_left_out_of_stdin_too(act):
    write("a.csv", "a,b,y\n1,1,1\n")
    assert json.loads(act("softmax --target a.csv:y --format json", "a,b,y\n1,1,1\n").out)[0]["prob"] == 0.5


def test_a_file_of_numbered_classes_must_say_what_it_holds(act):
    write("a.csv", "1,2,3,y\n0,0,0,1\n0,0,0,2\n")
    assert act("softmax -i a.csv --header --target a.csv:y").refused("label:", "position:")
    assert targets(act, "-i a.csv --header --target label:a.csv:y") == [0, 1]
    assert targets(act, "-i a.csv --header --target position:a.csv:y") == [1, 2]


@pytest.mark.parametrize(("name", "contents"), [("y.txt", "dog\ncat\n"), ("y.json", ["dog", "cat"])])
def test_a_file_of_class_names_as_targets(act, name, contents):
    write(name, contents)
    assert targets(act, f"--labels cat,dog --target {name}", "1 2\n3 4\n") == [1, 0]


def test_labels_never_rename_entries_out_of_order(act):
    assert act("softmax --labels cat,dog", '{"dog": 1, "cat": 2}').refused("another order")
    assert list(json.loads(act("softmax --labels a,b --format json", "{1: 0, 0: 0}").out)) == ["b", "a"]


@pytest.mark.parametrize(
    ("contents", "column"),
    [("name,parent_id\ncat,1\ndog,0\n", ":name"), ("id,name\n0,cat\n1,dog\n", ":2"), ('"cat"\n"dog"\n', "")],
)
def test_csv_labels_keep_their_order_and_lose_their_header(act, contents, column):
    write("a.csv", contents)
    assert list(json.loads(act(f"softmax 1 2 --labels a.csv{column} --format json").out)) == ["cat", "dog"]


def test_shift_stays_within_each_line_of_json(act):
    lines = '{"l": [[1, 2], [3, 4]]}\n' * 2
    assert targets(act, "-i -:l --target 0,1,1,0 --shift", lines) == [1, 0]


def test_a_name_that_is_also_a_position_cannot_double_a_column(act):
    assert act("softmax --header --columns 2,3,4", "id,1,2,3\n7,0,0,0\n").refused("twice")


def test_rows_in_another_order_are_refused(act):
    Path("a.csv").write_text("file,no,yes\na.jpg,5,0\nb.jpg,0,5\n")
    Path("b.csv").write_text("file,no,yes\nb.jpg,0,5\na.jpg,5,0\n")
    Path("t.csv").write_text("file,label\nb.jpg,yes\na.jpg,no\n")
    for line in (
        "diff a.csv b.csv",
        "softmax -i a.csv --target t.csv:label",
        "calibrate -i a.csv --target t.csv:label",
    ):
        assert act(line).refused("'a.jpg' in different rows")
    assert act("softmax -i b.csv --target t.csv:label").status == 0
