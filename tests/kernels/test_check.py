import json
import math
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest

from tests.outputs import by_legend, drawn


def check(act, line, x, y):
    Path("y.txt").write_text(y)
    done = act(f"check {line} --got y.txt --format json", x)
    return done.status, json.loads(done.out)[0] if done.out else done


@pytest.mark.parametrize(
    ("line", "x", "y", "status"),
    [
        ("sigmoid --dtype f32 --max-ulp 0", "0", "0.5", 0),
        ("gelu --dtype f32", "-6.93", "0", 1),
        ("gelu --dtype f32 --atol 1e-9", "-6.93", "0", 0),
        ("sigmoid --deriv", "0", "0.25", 0),
        ("relu --atol inf --max-ulp inf", "1", "nan", 1),
        ("relu --atol inf", "nan", "0", 1),
        ("relu --atol inf", "1", "inf", 1),
        ("relu", "nan inf -inf", "nan inf -0", 0),
        ("1/x --dtype f32", "-0.0 0.0", "-inf inf", 0),
        ("1/x --dtype f32", "0.0", "-inf", 1),
        ("1/sqrt(x)", "-0.0", "-inf", 0),
        ("1/x --dtype f32 --ftz", "-1e-38", "-inf", 0),
        ("exp --dtype f16", "12", "inf", 0),
        ("exp --dtype f16 --atol 1e9", "12", "65504", 1),
        ("identity --dtype f16", "0x3c00", "0x3c01", 0),
        ("identity --dtype f16", "0x3c00", "0x3c05", 1),
        ("softmax --dtype f32", "0 0\n1 2", "0.5 0.5 0.26894143 0.7310586", 0),
        ("softmax --dtype f32", "0 0\n1 2", "0.5 0.5 0.2689 0.7310586", 1),
    ],
)
def test_verdicts(act, line, x, y, status):
    assert check(act, line, x, y)[0] == status


def test_float64_errors_are_measured_from_the_unrounded_truth(act):
    with mp.workdps(50):
        error = float(abs(mp.mpf(2.718281828459045) - mp.e))
    _, row = check(act, "exp", "0 1", "1 2.718281828459045")
    ulps = error * 2**51
    first = {"count": 2, "over": 0, "max_ulp": ulps, "max_abs": error, "worst_x": 1}
    later = {"max_rel": error / math.e, "mean_ulp": -ulps / 2, "worst_index": 1}  # that float is under e
    last = {"correctly_rounded": 1, "bias_to_zero": ulps / 2}
    assert row == pytest.approx(first | later | last, rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("x", "y", "words"), [("1 2", "1", "2 values"), ("1", "1\n2\n3", "has 3"), ("1", "", "no numbers")]
)
def test_unequal_lengths(act, x, y, words):
    assert check(act, "relu", x, y)[1].refused(words)


def test_no_values_is_no_pass(act):
    np.save("none.npy", np.empty(0))
    assert act("check relu -i none.npy --got none.npy").refused("no values")


def test_golden_files_check_in_every_form(act):
    for name, more in {"bits.npz": "--hex", "values.csv": ""}.items():
        assert act(f"table identity --dtype bf16 --all {more} -o {name}").status == 0
    for files in ("-i bits.npz:x --got bits.npz:y", "-i values.csv:x --got values.csv:identity"):
        assert act(f"check identity {files} --dtype bf16 --max-ulp 0").status == 0
        assert act(f"check relu {files} --dtype bf16").status == 1
    assert act("check relu -i bits.npz:x --got bits.npz:y").refused("--dtype")


def test_a_transposed_output_is_refused(act):
    np.savez("a.npz", x=np.zeros((2, 3)), y=np.zeros((3, 2)))
    assert act("check relu -i a.npz:x --got a.npz:y").refused("(3, 2)")


def test_binary_outputs_give_the_format_and_blocks_stay_in_step(act):
    x = np.linspace(-20, 20, 100_000, dtype=np.float32)
    y = np.maximum(x, 0)
    y.view(np.int32)[[70_000, 99_000]] += np.array([5, 9], np.int32)
    np.savetxt("x.txt", x)
    np.save("y.npy", y.reshape(-1, 8))
    done = act("check relu -i x.txt --got y.npy --format json -o errors.png")
    first = {"count": 100_000, "over": 2, "max_ulp": 9, "max_abs": 9 * 2.0**-19, "worst_x": x[99_000]}
    later = {"max_rel": 9 * 2.0**-19 / float(x[99_000]), "mean_ulp": 14 / 100_000, "worst_index": 99_000}
    last = {"correctly_rounded": 1 - 2e-5, "bias_to_zero": -14 / 100_000}
    assert json.loads(done.out) == [pytest.approx(first | later | last, rel=1e-5, abs=0)]
    assert (done.status, Path("errors.png").exists()) == (1, True)
    lines = [line.split() for line in act("check relu -i x.txt --got y.npy").out.splitlines()]
    assert ["10", "to", "100", "25000", "1", "9"] in [line[:6] for line in lines]


def test_chosen_parameters_get_a_wide_truth(act):
    """At this x, x + offset·width cancels to 3e-17 of its terms, where plain float64 has no digit left."""
    width = 1.5 / 0.3
    true = (Fraction(-1.5) + Fraction(0.3 + 2**-54) * Fraction(width)) / Fraction(width)
    np.save("x.npy", np.float32([-1.5]))
    np.save("y.npy", np.float32([true]))
    assert act(f"check hard_sigmoid:{width},{0.3 + 2**-54} -i x.npy --got y.npy --max-ulp 0.5").status == 0


def test_the_new_columns_come_last(act):
    np.savez(
        "a.npz",
        x=np.float32([1, 2, 4]),
        y=np.float32([1, 2 - 2**-22, 4]),
        p=np.float32([[0.5, 0.25]]),
        z=np.float32([[0, 0]]),
    )
    (row,) = json.loads(act("check identity -i a.npz:x --got a.npz:y --format json").out)
    assert list(row.items())[5:8] == [("max_rel", 2**-23), ("mean_ulp", -1 / 3), ("worst_index", 1)]
    assert list(row.items())[8:] == [("correctly_rounded", 2 / 3), ("bias_to_zero", 1 / 3)]
    done = act("check softmax -i a.npz:z --got a.npz:p --format json")
    assert (json.loads(done.out)[0]["min_row_sum"], "same" in done.err) == (0.75, True)
    assert list(json.loads(done.out)[0])[8:] == [
        "min_row_sum",
        "max_row_sum",
        "correctly_rounded",
        "bias_to_zero",
    ]


def test_the_picture_puts_each_error_at_its_input(act):
    np.savez("a.npz", x=np.float32([-4, 1, 2, 8]), y=np.float32([-4, 1 + 3 * 2**-23, np.nan, 8 + 9 * 2**-20]))
    marks = by_legend(drawn(act, "check identity -i a.npz:x --got a.npz:y --max-ulp 5", status=1))
    assert sorted(marks["worst error near x"].get_xydata().tolist()) == [[-4, 0.01], [1, 3], [8, 9]]
    assert marks["allowed"].get_xydata().tolist() == [[-4, 5], [1, 5], [2, 5], [8, 5]]
    ((x, y),) = marks["NaN or ∞ mismatch"].get_xydata()
    assert x == 2
    assert y > 9


def test_the_picture_draws_the_tolerance_that_was_used(act):
    np.save("x.npy", np.float32([1, 4, 1024]))
    marks = by_legend(drawn(act, f"check identity -i x.npy --got x.npy --atol {2**-15} --rtol {2**-22}"))
    assert marks["allowed"].get_xydata().tolist() == [[1, 258], [4, 66], [1024, 4]]


def test_a_range_filters_files_and_keeps_their_indices(act):
    status, row = check(act, "identity --dtype f32 --range 1:3", "-inf 0 1 3 4 nan", "nan 5 1 3.5 9 0")
    assert (status, row["count"], row["over"], row["worst_index"]) == (1, 2, 1, 3)
    assert check(act, "identity --range 1:3", "0 4", "0 4")[1].refused("no values", "--range")
    assert check(act, "softmax --range 1:3", "1 2", "0.3 0.7")[1].refused("--range")
    Path("t.txt").write_text("7 2 7")
    assert check(act, "identity --times t.txt --range 1:3", "0 2 4", "1 4 1")[0] == 0


def test_infinite_and_nan_inputs_are_listed_apart(act):
    x, y = "-inf inf inf nan 1 2", f"nan inf 7 nan 1 {2 + 2**-22}"
    status, row = check(act, "relu --dtype f32", x, y)
    assert (status, row["count"], row["over"], row["max_ulp"], row["max_abs"]) == (1, 6, 2, 1, 2**-22)
    assert (row["mean_ulp"], row["correctly_rounded"], row["worst_index"]) == (0.5, 0.5, 5)
    table = act("check relu --dtype f32 --got y.txt", x).out.partition("Infinite and NaN inputs")[2]
    rows = [line.split() for line in table.splitlines()[4:7]]
    assert rows == [
        ["-inf", "1", "1", "nan", "0"],
        ["inf", "2", "1", "7", "inf"],
        ["nan", "1", "0", "nan", "nan"],
    ]
    assert check(act, "relu", "inf -inf", "inf 0")[1]["max_ulp"] is None


def test_a_value_is_shown_in_full(act):
    Path("y.txt").write_text("57344")
    assert "49152  57344  49152" in act("check identity --dtype e5m2 --got y.txt", "49152").out


@pytest.mark.parametrize(
    ("line", "x", "got", "share"),
    [
        ("x/2 --dtype f16", 3 * 2.0**-24, 2 * 2.0**-24, 1),  # a tie, which goes to even
        ("x/2 --dtype f16", 3 * 2.0**-24, 2.0**-24, 0),
        ("x+2^-24+2^-70 --dtype f32", 1, 1 + 2.0**-23, 1),  # too near a tie for float64 to tell
        ("x+2^-24+2^-70 --dtype f32", 1, 1, 0),
        ("x+2^-53+2^-130", 1, 1 + 2.0**-52, 1),
        ("x+2^-53+2^-130", 1, 1, 0),
        ("identity --dtype f32", 1, 1 - 2.0**-24, 0),  # half a ULP below a power of two is another number
    ],
)
def test_what_counts_as_correctly_rounded(act, line, x, got, share):
    assert check(act, line, repr(x), repr(got))[1]["correctly_rounded"] == share


def test_the_greatest_absolute_error_need_not_have_the_most_ulps(act):
    x = np.float32([1.14, 1.15])  # close, with results on either side of 2
    y = np.float32(1.75 * x.astype(float)) + np.float32([3 * 2**-23, 2 * 2**-22])
    np.savez("a.npz", x=x, y=y)
    (row,) = json.loads(act("check 1.75*x -i a.npz:x --got a.npz:y --format json").out)
    assert (row["max_abs"], row["worst_index"]) == (abs(y - 1.75 * x.astype(float))[1], 0)
