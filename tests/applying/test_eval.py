import csv
import io
import json
import math
import stat
from pathlib import Path

import numpy as np
import pytest

TABLE = 'name,a,b\n"x, y",-1,2\n=z,3,-4\n'


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("eval relu -3 2", "0.0 2.0"),
        ("eval identity -1e-5 -10. -.5 -inf -NaN -3,-2", "-0.00001 -10.0 -0.5 -inf nan -3.0 -2.0"),
        ("eval identity -- -0.0", "0.0"),
        ("eval identity '[-1,' -2]", "-1.0 -2.0"),
        ("eval -d leaky_relu --alpha -2 -1 1", "-2.0 1.0"),
        ("eval relu2 --deriv2 -1 1", "0.0 2.0"),
        ("eval sigmoid 1 --digits 3", "0.731"),
        ("eval sparsemax 0 0.5 1", "0.0 0.25 0.75"),
        ("eval glu --deriv 4 0", "0.5 1.0"),
        ("eval identity 0.1 --dtype f16", "0.0999755859375"),
        ("eval gelu -3 1 -40 --dtype float16 --hex", "0x9c26 0x3abb 0x8000"),
        ("eval identity 1 0xc000 --dtype bf16 --hex", "0x3f80 0xc000"),
        ("eval identity 1 --hex", "0x3ff0000000000000"),
    ],
)
def test_arguments(act, line, printed):
    assert act(line) == (0, printed + "\n", "")


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("eval relu --derv 1", "--deriv"),
        ("eval sigmod 1", "sigmoid"),
        ("eval relu 1 two", "'two'"),
        ("eval relu cat 1", "'cat'"),
        ("evl relu 1", "eval"),
        ("eval relu", "act eval relu -3 2"),
        ("eval relu 1 --alpha 2", "no alpha"),
        ("eval elu:2 1 --alpha 3", "twice"),
        ("eval relu 1 -d --deriv2", "do not go together"),
        ("eval softmax 1 --deriv2", "Jacobian"),
        ("eval relu 1 --axis 0", "--axis"),
        ("eval relu 1 --dtype f8", "bf16"),
        ("eval relu 1 -i a.txt", "not both"),
        ("eval relu -i absent.csv", "absent.csv"),
        ("eval relu -i .", "directory"),
        ("eval relu 1 -o nowhere/a.txt", "does not exist"),
        ("eval relu 1 -o a.xyz", ".csv"),
        ("eval relu 1 -o a.npy --format csv", "does not fit"),
        ("eval relu 1 --digits 0", "--digits"),
    ],
)
def test_refusals(act, line, word):
    done = act(line)
    assert done.refused(word), done
    assert (done.out, list(Path().iterdir())) == ("", [])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("1 -2", [1, 0]),
        ("1\n-2", [1, 0]),
        ("1", [1]),
        ("1 2\n3 4", [[1, 2], [3, 4]]),
        ("1 2\n3", [[1, 2], [3]]),
        ("[[[1], [2]]]", [[[1], [2]]]),
        ("inf nan", ["inf", "nan"]),
        ("a,b\n1,2", {"a": 1, "b": 2}),
        ("a,a\n1,2", {"a": 1, "a (2)": 2}),
        ('name,x\n"%s ""q""",1\nb,2', {'%s "q"': 1, "b": 2}),
        (TABLE, [{"name": "x, y", "a": 0, "b": 2}, {"name": "=z", "a": 3, "b": 0}]),
    ],
)
@pytest.mark.parametrize("digits", ["", "--digits 3"])
def test_json_output(act, given, expected, digits):
    assert json.loads(act(f"eval relu --format json {digits}", given).out) == expected


def test_csv_keeps_labels_and_defuses_formulas(act):
    rows = list(csv.reader(io.StringIO(act("eval relu --format csv", TABLE).out)))
    assert rows == [["name", "a", "b"], ["x, y", "0.0", "2.0"], ["'=z", "3.0", "0.0"]]


@pytest.mark.parametrize("suffix", ["txt", "csv", "tsv", "json", "npy"])
def test_what_we_write_reads_back_exactly(act, suffix):
    x = np.random.default_rng(0).normal(size=(3, 30_000)) * [[1e-300], [1], [1e300]]
    x[1, :3] = math.inf, -math.inf, math.nan
    np.save("in.npy", x)
    assert act(f"eval identity -i in.npy -o out.{suffix}") == (0, "", "")
    np.testing.assert_array_equal(act(f"eval identity -i out.{suffix}").rows, x)


def test_npy_from_a_long_stream(act):
    assert act("eval relu -o out.npy", "1 -2\n" * 200_000).status == 0
    assert np.array_equal(np.load("out.npy"), np.tile([1.0, 0], (200_000, 1)))
    assert act("eval relu -o out.npy", "1 -2\n" * 200_000 + "3\n").refused("differ in length")
    assert act("eval relu -o out.npy", "1 -2\n" * 200_000 + "3 x\n").refused("line 200001")


@pytest.mark.parametrize("name", ["softmax", "softmin", "log_softmax", "sparsemax", "hardmax", "glu"])
@pytest.mark.parametrize("deriv", ["", "--deriv"])
def test_ragged_rows_give_what_each_gives_alone(act, name, deriv):
    lines = ["1 2 3 4 5 6", "0.5 -1", "3 1 2 2.5 0 1 7 7.25", "-1 -3"]
    alone = [act(f"eval {name} {deriv} {line}") for line in lines]
    assert all(done.rows for done in alone)  # two refusals would agree too
    assert act(f"eval {name} {deriv}", "\n".join(lines)).out == "".join(done.out for done in alone)


def test_output_may_replace_its_input_through_a_link(act):
    Path("real.txt").write_text("-1 2")
    Path("real.txt").chmod(0o640)
    Path("link.txt").symlink_to("real.txt")
    assert act("eval relu -i link.txt -o link.txt").status == 0
    assert Path("link.txt").is_symlink()
    assert (Path("real.txt").read_text(), stat.S_IMODE(Path("real.txt").stat().st_mode)) == (
        "0.0 2.0\n",
        0o640,
    )


def test_an_error_keeps_the_old_file(act):
    Path("out.txt").write_text("kept")
    assert act("eval relu -o out.txt", "1\n" * 200_000 + "x\n").refused("stdin, line 200001")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.txt", "kept")]


def test_labels_that_do_not_decode_matter_only_when_shown(act):
    data = "café,thé\n1,2\n".encode("cp1252")
    assert act("eval relu", data).rows == [[1, 2]]
    for name in ("csv", "json", "table", "markdown"):
        assert act(f"eval relu --format {name}", data).refused("--encoding")
    assert act("eval relu --format csv --encoding cp1252", data).out.startswith("café,thé\n")


def test_a_terminal_gets_a_table_that_never_rounds_to_one(act):
    lines = act("eval sigmoid 1000000.5 20 -700", terminal=True).out.splitlines()
    assert lines[0].split() == ["x", "sigmoid"]
    assert [line.split() for line in lines[2:]] == [
        ["1000000.5", "≈1"],
        ["20", "0.999999998"],
        ["-700", "9.85968e-305"],
    ]


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("eval sigmoid 40 -800 inf", ["≈1", "≈0", "1"]),
        ("eval sigmoid -d 800 0", ["≈0", "0.25"]),
        ("eval elu -50 0 1", ["≈-1", "0", "1"]),
        ("eval relu6 -9 1", ["0", "1"]),
        ("eval softmin 0 800 inf", ["≈1", "≈0", "0"]),
        ("eval softmax 0 -inf", ["1", "0"]),
        ("table tanh --range 0:40 -n 2", ["0", "≈1"]),
    ],
)
def test_views_mark_what_only_rounds_to_zero_or_one(act, line, cells):
    assert [row.split()[-1] for row in act(line, terminal=True).out.splitlines()[2:]] == cells


def test_a_key_picks_a_column_of_a_table(act):
    assert act("eval identity -i -:b", TABLE).rows == [[2], [-4]]
    assert act("eval identity -i -:b", '{"a": [1], "b": [2]}').rows == [[2]]


def test_wide_tables_fold_without_cutting_numbers(act):
    shown = act("eval identity", ("-1.23456e-100 " * 20 + "\n") * 2, terminal=True).out
    assert shown.count("-1.23456e-100") == 40
    assert max(map(len, shown.splitlines())) <= 80


def test_long_tables(act):
    numbers = "".join(f"{i}\n" for i in range(1, 200_001))
    shown = act("eval relu", numbers, terminal=True).out
    assert "199,980 rows are not shown" in shown
    assert {"10", "199991", "200000"} <= set(shown.split())
    assert act("eval relu --format table", numbers).out == numbers.replace("\n", ".0\n")


@pytest.mark.parametrize("name", ["table", "csv", "markdown"])
def test_labels_cannot_steer_a_terminal(act, name):
    shown = act(f"eval relu --format {name}", "[/INST],a\x1b[2J|b\n1,2\n", terminal=True).out
    assert "\x1b" not in shown
    assert (r"\[/INST\]" if name == "markdown" else "[/INST]") in shown


def test_raw_pipes_stream(shell):
    script = """
        mkfifo x.bin; cat /dev/zero > x.bin & act eval sigmoid -i x.bin --dtype f32 | head -1
        head -c 16 /dev/zero | act softmax -i -:bin --dtype f32 --width 2
    """
    assert shell(script).out == "0.5\n0.5 0.5\n0.5 0.5\n"


@pytest.mark.parametrize("shape", [(1_100_003,), (2, 1, 1_100_003)], ids=str)
def test_very_long_rows_keep_their_shape_and_order(act, shape):
    x = np.arange(np.prod(shape), dtype=np.float32).reshape(shape) - 5
    np.save("x.npy", x)
    assert act("eval relu -i x.npy -o y.npy").status == 0
    np.testing.assert_array_equal(np.load("y.npy"), np.maximum(x, 0), strict=True)
    assert act("eval relu --deriv -i x.npy --times x.npy -o y.bin").status == 0
    np.testing.assert_array_equal(np.fromfile("y.bin", np.float32), np.maximum(x, 0).ravel())


def test_a_text_of_only_a_delimiter_and_a_comment_has_no_numbers(act):
    assert act("eval relu", "; # note").refused("no numbers")
