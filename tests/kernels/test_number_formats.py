"""The number formats that kernels' data comes in."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from actcli.core.arithmetic.number_formats import parse_format


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (2, 1)])
def test_signed_integers_are_bit_patterns(act, factor, status):
    x = np.linspace(-4, 4, 99).astype(ml_dtypes.bfloat16)
    np.savez(
        "a.npz",
        x=x.view("i2"),
        y=(np.maximum(x, 0) * factor).astype(x.dtype).view("i2"),
        floats=x.astype("f4"),
    )
    assert act("check relu -i a.npz:x --got a.npz:y --dtype bf16").status == status
    assert act("check relu -i a.npz:x --got a.npz:y").refused("--dtype")
    assert act("check identity -i a.npz:x --got a.npz:floats --dtype bf16").refused("signed")


def test_inputs_of_a_wider_format(act):
    x = np.linspace(-9, 9, 4001, dtype="f4")
    np.savez("a.npz", x=x, y=np.exp(x.astype("f8")).astype("f2"))
    line = "check exp -i a.npz:x --got a.npz:y --max-ulp 0.5"
    assert act(line).refused("--in-dtype f32", "--in-dtype f16")
    assert [act(f"{line} --in-dtype {name}").status for name in ("f32", "f16")] == [0, 1]


def test_factors_keep_their_own_format(act):
    np.savez("a.npz", x=np.float16([1]), t=np.float32([1.0004]))
    assert (
        act("check identity -i a.npz:x --times a.npz:t --got a.npz:t --in-dtype f16 --max-ulp 0").status == 0
    )


@pytest.mark.parametrize(
    ("name", "dtype"), [("e4m3", ml_dtypes.float8_e4m3fn), ("e5m2", ml_dtypes.float8_e5m2)]
)
def test_fp8_agrees_with_ml_dtypes(act, name, dtype):
    ours, patterns = parse_format(name), np.arange(256, dtype=np.uint8)
    values = patterns.view(dtype).astype(np.float32)
    np.testing.assert_array_equal(ours.from_bits(patterns), values)
    assert (ours.to_bits(values) == patterns)[~np.isnan(values)].all()
    finite = np.sort(values[np.isfinite(values)])
    assert ours.every_finite().tolist() == finite.tolist()
    ties = (finite[1:] + finite[:-1]) / 2
    x = np.concatenate([ties, np.nextafter(ties, np.float32(1e9)), np.nextafter(ties, np.float32(-1e9))])
    assert ours.round(x).tolist() == x.astype(dtype).astype(float).tolist()
    assert act(f"eval identity 1e9 --dtype {name}").rows == [[448 if name == "e4m3" else np.inf]]
    save_file({"x": finite.astype(dtype)}, "a.safetensors")
    assert act("eval identity -i a.safetensors").rows == [finite.tolist()]


def test_a_signalling_nan_raises_no_warning(act):
    np.array([0x7F800001, 0], "<u4").tofile("x.bin")
    assert act("check identity -i x.bin --got x.bin --dtype f32").status == 0
    assert act("eval gelu -i x.bin --dtype f32").out == "nan 0.0\n"
    assert act("softmax -i x.bin --dtype f32 --stats").status == 0


TYPES = {
    "f64": np.float64,
    "f32": np.float32,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "e4m3": ml_dtypes.float8_e4m3fn,
    "e5m2": ml_dtypes.float8_e5m2,
}


def judged(act, line, x, got):
    """The totals for some values, once it is seen that the exit status agrees with them."""
    for name, values in {"x.txt": x, "got.txt": got}.items():
        Path(name).write_text(" ".join(repr(float(each)) for each in values))
    done = act(f"check {line} -i x.txt --got got.txt --format json")
    assert done.status in (0, 1), done.err
    (row,) = json.loads(done.out)
    assert done.status == (row["over"] > 0)
    return row


def subnormals_and_least_normal(name):
    """The least subnormal number, the greatest, and the next number above that."""
    facts = ml_dtypes.finfo(TYPES[name])
    least, normal = float(facts.smallest_subnormal), float(facts.smallest_normal)
    return least, normal - least, normal


@pytest.mark.parametrize("name", TYPES)
def test_ftz_lets_subnormal_inputs_count_as_zero(act, name):
    """The sign of a subnormal number is 1, so no flushing of results can excuse a 0."""
    least, greatest, normal = subnormals_and_least_normal(name)
    line, x = f"'sign(x)' --dtype {name}", [least, greatest, -least, -greatest]
    assert judged(act, line, x, [0] * 4)["over"] == 4
    assert judged(act, f"{line} --ftz", x * 2, [0, 0, 0, 0, 1, 1, -1, -1])["max_ulp"] == 0
    assert judged(act, f"{line} --ftz", [*x, normal, -normal], [2, 2, 2, 2, 0, 0])["over"] == 6


def test_ftz_reaches_derivatives_products_and_poles(act):
    Path("t.txt").write_text("3 3")
    x = [2.0**-140, 1]
    flushed = {"relu --deriv": [0, 1], "'1+sign(x)' --times t.txt": [3, 6], "log": [-np.inf, 0]}
    for line, got in flushed.items():
        assert [judged(act, f"{line} --dtype f32 {flag}", x, got)["over"] for flag in ("", "--ftz")] == [1, 0]


@pytest.mark.parametrize("name", ["f32", "f16", "bf16", "e4m3", "e5m2"])
def test_ftz_lets_subnormal_results_count_as_zero(act, name):
    _, greatest, normal = subnormals_and_least_normal(name)
    line, x = f"x/2 --dtype {name}", [2 * greatest, -2 * greatest]
    assert judged(act, line, x, [0, 0])["over"] == 2
    assert judged(act, f"{line} --ftz", x * 2, [0, 0, greatest, -greatest])["max_ulp"] == 0
    assert judged(act, f"{line} --ftz", [*x, 2 * normal, -2 * normal], [1, greatest, 0, 0])["over"] == 4


def test_an_input_is_subnormal_by_its_own_format(act):
    x = [2.0**-20, 1]  # subnormal in float16 alone
    assert judged(act, "step --in-dtype f16 --dtype f32 --ftz", x, [0, 1])["over"] == 0
    assert judged(act, "step --in-dtype f32 --dtype f16 --ftz", x, [0, 1])["over"] == 1


def test_e4m3_saturates_where_the_truth_is_past_448(act):
    line, x = "x^3 --dtype e4m3 --max-ulp 0", [8, -8, 448, -448]
    row = judged(act, line, x, [448, -448] * 2)
    assert (row["max_ulp"], row["max_abs"]) == (0, 0)
    row = judged(act, line, x, [416, -416] * 2)  # the next number down
    assert (row["over"], row["max_ulp"], row["max_abs"]) == (4, 1, 32)


@pytest.mark.parametrize(
    ("name", "x", "got", "words"),
    [
        ("e4m3", 465, 448, "saturates"),
        ("e4m3", -465, np.nan, "gives NaN"),
        ("e4m3", 464, np.nan, "FAIL"),  # the tie goes to 448
        ("e5m2", -61440, -57344, "saturates"),
        ("e5m2", 61440, np.inf, "gives infinity"),
        ("e5m2", 61439, np.inf, "FAIL"),
        ("e5m2", 61440, -np.inf, "FAIL"),
        ("e5m2", 61440, np.nan, "FAIL"),
    ],
)
def test_either_convention_passes_where_fp8_overflows(act, name, x, got, words):
    Path("y.txt").write_text(f"{got} 1")
    done = act(f"check identity --in-dtype f32 --dtype {name} --max-ulp 0.5 --got y.txt", f"{x} 1")
    assert (done.status, words in done.out) == (words == "FAIL", True)


def test_under_ftz_anything_as_close_as_zero_passes(act):
    tiny = 2.0**-130
    line, x = "x*2^-30 --dtype f32 --ftz", [2.0**-100] * 5
    assert judged(act, line, x, [0, tiny / 3, tiny, 1.5 * tiny, 2 * tiny])["over"] == 0
    assert judged(act, line, x[:2], [-tiny / 3, 2.1 * tiny])["over"] == 2
    line, x = "x*2^30 --dtype f32 --ftz", [tiny] * 2  # the input is subnormal, and the result is not
    assert judged(act, line, x, [0, 2.0**-101])["over"] == 0
    assert judged(act, line, x, [-(2.0**-101), 1.5 * 2.0**-100])["over"] == 2


@pytest.mark.parametrize("name", ["e4m3", "e5m2"])
def test_an_fp8_kernel_rounded_by_ml_dtypes_passes_on_every_input(act, name):
    x = np.arange(256, dtype=np.uint8).view(TYPES[name]).astype(np.float32).astype(float)
    with np.errstate(all="ignore"):
        true = np.clip(x**3, -448, 448) if name == "e4m3" else x**3
        got = true.astype(TYPES[name]).astype(float)
    assert judged(act, f"x^3 --dtype {name} --max-ulp 0.5", x, got)["over"] == 0


@pytest.mark.parametrize("name", ["f64", "f32", "f16", "bf16"])
def test_a_format_of_16_bits_or_more_may_not_saturate(act, name):
    largest = float(ml_dtypes.finfo(TYPES[name]).max)
    line, x = f"2*x --dtype {name}", [largest, -largest]
    assert judged(act, line, x, [np.inf, -np.inf])["over"] == 0
    assert judged(act, line, x, x)["over"] == 2


@pytest.mark.parametrize(
    ("dtype", "floats", "signed"), [("f16", "f2", "i2"), ("f32", "f4", "i4"), ("f64", "f8", "i8")]
)
def test_factors_may_be_bit_patterns_like_the_inputs(act, dtype, floats, signed):
    arrays = {"x": [1, 2], "t": [3, -0.5], "y": [3, -1]}
    np.savez("a.npz", **{name: np.array(values, floats).view(signed) for name, values in arrays.items()})
    assert act(f"check relu --dtype {dtype} -i a.npz:x --times a.npz:t --got a.npz:y --max-ulp 0").status == 0


def test_signed_integers_with_nothing_to_show_their_meaning_are_refused(act):
    np.savez("a.npz", x=np.float16([1, 2]), n=np.int16([1, 2]))
    assert act("check identity --dtype f16 -i a.npz:n --run cat").refused("-i", "signed")
    assert act("check identity --dtype f16 -i a.npz:x --got a.npz:x --times a.npz:n").refused(
        "--times", "signed"
    )
