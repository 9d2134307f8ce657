"""int8, uint8 and int16, in tables and in checks."""

import json
import math
import subprocess
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest

from tests.kernels.compiling import compiled, needs_cc
from tests.outputs import report

TANH = "tanh --dtype int8 --in-quant 0.05,-3 --out-quant 1/128,0"


def tanh_table():
    return np.array(
        [[q, min(int(mp.nint(128 * mp.tanh(mp.mpf(q + 3) / 20))), 127)] for q in range(-128, 128)]
    )


def checked(act, line):
    done = act(f"check {line} --format json")
    return json.loads(done.out)[0]


@pytest.mark.parametrize("zero", [0, 5, -8])
@pytest.mark.parametrize("ties", ["even", "away"])
def test_ties_are_rounded_before_the_zero_point_is_added(act, zero, ties):
    def whole(value):
        return (
            round(value)
            if ties == "even"
            else int(math.copysign(math.floor(abs(value) + Fraction(1, 2)), value))
        )

    line = f"identity --dtype int8 --in-quant 0.3,1 --out-quant 0.2,{zero} --ties {ties}"
    expected = [[q, min(max(whole(Fraction(3 * (q - 1), 2)) + zero, -128), 127)] for q in range(-128, 128)]
    assert act(f"table {line} --format plain").rows == expected
    np.savez("a.npz", **dict(zip("xy", np.int8(expected).T, strict=True)))
    files = "-i a.npz:x --got a.npz:y --max-ulp 0.5"
    assert checked(act, f"{line} {files}")["correctly_rounded"] == 1
    other = checked(act, f"{line.removesuffix(ties)}{'away' if ties == 'even' else 'even'} {files}")
    assert (other["over"], other["correctly_rounded"] < 0.9) == (0, True)


@needs_cc
@pytest.mark.parametrize(
    ("dtype", "quant", "count"),
    [
        ("int8", "--in-quant 0.05,-3 --out-quant 1/256,-128", 256),
        ("uint8", "--in-quant 0.05,131 --out-quant 1/256,0", 256),
        ("int16", "--in-quant 1/4096,0 --out-quant 1/32768,0", 65536),
    ],
)
def test_a_header_passes_the_check_and_agrees_with_c(act, dtype, quant, count):
    line = f"sigmoid --dtype {dtype} {quant}"
    assert act(f"table {line} -o t.h").status == 0
    loop = "for (TYPE_t x, y; fread(&x, sizeof x, 1, stdin);) y = act_sigmoid_lookup_TYPE(x), fwrite(&y, sizeof y, 1, stdout);"
    compiled(f'#include <stdio.h>\n#include "t.h"\nint main(void) {{ {loop} }}'.replace("TYPE", dtype))
    row = checked(act, f"{line} --run ./kernel --max-ulp 0.5")
    assert (row["count"], row["over"], row["correctly_rounded"]) == (count, 0, 1)
    (scale, zero), (step, offset) = (map(Fraction, each.split(",")) for each in quant.split()[1::2])
    q, ends = np.arange(count).astype(dtype), np.iinfo(dtype)
    real = 1 / (1 + np.exp(-float(scale) * (q - float(zero))))
    got = np.frombuffer(subprocess.run("./kernel", input=q.tobytes(), capture_output=True).stdout, dtype)
    np.testing.assert_array_equal(got, np.clip(np.rint(real / float(step)) + int(offset), ends.min, ends.max))


def test_a_ulp_is_one_step_and_absolute_errors_are_real(act):
    x, y = tanh_table().T
    y[125] += 3  # where the truth is exactly 0
    np.savez("a.npz", x=np.int8(x), y=np.int8(y))
    line = f"{TANH} -i a.npz:x --got a.npz:y"
    row = checked(act, line)
    assert (row["over"], row["max_ulp"], row["max_abs"], row["worst_x"]) == (1, 3, 3 / 128, -3)
    assert [checked(act, f"{line} --atol {atol}")["over"] for atol in (0.023, 0.024)] == [1, 0]
    assert [checked(act, f"{line} --range {span}")["count"] for span in ("0:0.1", "-0.11:0.01")] == [3, 3]
    assert checked(act, f"{line} --range 0.01:9")["over"] == 0


@pytest.mark.parametrize(("ties", "expected"), [("even", [-4, -2]), ("away", [-5, -2])])
def test_a_decimal_parameter_makes_ties_too(act, ties, expected):
    line = f"table leaky_relu:0.3 --dtype int8 --in-quant 1,0 --out-quant 1,0 --ties {ties} --format plain"
    assert [y for x, y in act(line).rows if x in (-15, -5)] == expected


def test_rtol_is_a_share_of_the_real_value(act):
    np.savez("a.npz", x=np.int8([80]), y=np.int8([90]))
    line = "identity --dtype int8 --in-quant 0.01,-20 --out-quant 0.01,-20 -i a.npz:x --got a.npz:y"
    assert [checked(act, f"{line} --rtol {rtol}")["over"] for rtol in (0.099, 0.101)] == [1, 0]


def test_integers_read_alike_in_every_form(act):
    x, y = tanh_table().T
    np.savetxt("t.csv", np.c_[x, y], "%d", ",", header="x,y", comments="")
    np.savez("wide.npz", x=x.astype("i4"), y=y.astype("f4"))
    np.savez("bits.npz", x=x.astype("u1"), y=y.astype("u1"))
    x.astype("i1").tofile("x.bin")
    y.astype("i1").tofile("y.bin")
    for given, got in [
        *((f"{name}:x", f"{name}:y") for name in ("t.csv", "wide.npz", "bits.npz")),
        ("x.bin", "y.bin"),
    ]:
        row = checked(act, f"{TANH} -i {given} --got {got}")
        assert (row["count"], row["correctly_rounded"]) == (256, 1)


def test_a_shift_for_a_rounding_is_seen_as_truncation(act):
    x = np.arange(-128, 128, dtype="i1")
    np.savez("a.npz", x=x, y=x >> 3)
    done = act("check identity --dtype int8 --in-quant 1,0 --out-quant 8,0 -i a.npz:x --got a.npz:y")
    assert (done.status, "truncated downward" in done.out) == (0, True)


def test_one_side_may_be_a_float(act):
    np.savez("a.npz", q=np.int8([-128, 0, 3]), real=np.float32([-65, -1, 0.5]))
    for line in (
        "--in-dtype int8 --in-quant 0.5,2 --dtype f32 -i a.npz:q --got a.npz:real",
        "--in-dtype f32 --dtype int8 --out-quant 0.5,2 -i a.npz:real --got a.npz:q",
    ):
        assert report(act, f"check identity {line}")[0]["max_ulp"] == 0
    assert (
        report(act, "check relu --dtype uint8 --in-quant 1,0 --out-quant 1,0 --range 0:9 --run cat")[0][
            "count"
        ]
        == 10
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{TANH} -i one --got half", "0.5 is no int8"),
        (f"{TANH} -i large --got one", "200 is no int8"),
        ("tanh --dtype int8 --run cat", "--out-quant"),
        ("tanh --dtype int8 --out-quant 1,0 --run cat", "--in-quant"),
        ("tanh --dtype uint8 --in-quant 1,-1 --out-quant 1,0 --run cat", "from 0 to 255"),
        ("tanh --dtype f32 --in-quant 1,0 --run cat", "for integers"),
        ("tanh --dtype f32 --ties away --run cat", "for integers"),
        (f"{TANH} --ftz --run cat", "--ftz"),
        ("softmax --dtype int8 --in-quant 1,0 --out-quant 1,0 --run cat", "elementwise"),
    ],
)
def test_refusals(act, line, words):
    for name, text in {"one": "1", "half": "0.5", "large": "200"}.items():
        Path(name).write_text(text)
    assert act(f"check {line}").refused(words)
