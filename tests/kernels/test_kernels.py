"""Verdicts on real C kernels, right and subtly wrong; and on the forms that kernels' data comes in."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import ml_dtypes
import mpmath as mp
import numpy as np
import pytest
from safetensors.numpy import save_file

from actcli.core import get
from actcli.core.arithmetic.number_formats import FLOAT32, parse_format
from tests import reference

needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")

ELEMENTWISE = """
#include <math.h>
#include <stdio.h>
int main(void) { for (float x; fread(&x, 4, 1, stdin);) { float y = %s; fwrite(&y, 4, 1, stdout); } }
"""
SOFTMAX = """
#include <math.h>
#include <stdio.h>
#define N 4128
int main(void) {
    for (float x[N]; fread(x, 4, N, stdin) == N;) {
        float m = -INFINITY, s = 0;
        for (int i = 0; i < N; i++) m = fmaxf(m, x[i]);
        for (int i = 0; i < %s; i++) s += expf(x[i] - %s);
        for (int i = 0; i < N; i++) x[i] = %s;
        fwrite(x, 4, N, stdout);
    }
}
"""


def compiled(source):
    subprocess.run(["cc", "-O1", "-xc", "-", "-o", "kernel", "-lm"], input=source.encode(), check=True)
    return "--dtype f32 --run ./kernel"


@needs_cc
@pytest.mark.parametrize(
    ("line", "body", "status"),
    [
        ("sigmoid", "1 / (1 + exp(-(double)x))", 0),
        ("sigmoid", "1 / (1 + expf(-x))", 1),
        ("sigmoid --ftz", "1 / (1 + expf(-x))", 0),
        ("relu", "x > 0 || x != x ? x : 0", 0),
        ("relu", "fmaxf(x, 0)", 1),
        ("relu6 --all --range 5.9:6.1", "x == 6 ? 0 : fminf(x, 6)", 1),
        ("relu6 --all --range -1e-40:1e-40", "fmaxf(x, 0)", 0),
        ("soft_shrink:0.3", "x - fmaxf(fminf(x, 0.3f), -0.3f)", 0),
        ("soft_shrink:0.3", "x - fmaxf(fminf(x, 0.300001f), -0.3f)", 1),
        ("gelu --range -9:9", "x * erfc(-x / sqrt(2)) / 2", 0),
        ("gelu --range -9:9", "x * (1 + erff(x * 0.70710678f)) / 2", 1),
        ("gelu --range -9:9 --atol 1e-6", "x * (1 + erff(x * 0.70710678f)) / 2", 0),
        ("tanh", "tanh(x) * 1.01", 1),
        ("tanh --rtol 0.02", "tanh(x) * 1.01", 0),
        ("x*tanh(exp(x))", "x == -INFINITY ? 0 : x * tanh(exp(x))", 0),
    ],
)
def test_elementwise_kernels(act, line, body, status):
    done = act(f"check {line} {compiled(ELEMENTWISE % body)}")
    assert done.status == status, done


@needs_cc
@pytest.mark.parametrize(
    ("name", "parts", "status"),
    [
        ("softmax", ("N", "m", "expf(x[i] - m) / s"), 0),
        ("softmax", ("N - 16", "m", "expf(x[i] - m) / s"), 1),
        ("softmax", ("N", "0", "expf(x[i]) / s"), 1),
        ("softmax", ("N", "m", "expf(x[i] - m) / s * 1.0005f"), 1),
        ("log_softmax", ("N", "m", "x[i] - (m + logf(s))"), 0),
        ("log_softmax", ("N - 16", "m", "x[i] - m - logf(s)"), 1),
    ],
)
def test_softmax_kernels(act, name, parts, status):
    done = act(f"check {name} --width 4128 {compiled(SOFTMAX % parts)}")
    assert done.status == status, done


def run_python(code):
    return "--run " + shlex.quote(
        shlex.join([sys.executable, "-c", f"import os, sys; data = sys.stdin.buffer.read(); {code}"])
    )


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("--run true", "0 values"),
        ("--run yes", "more than"),
        ("--run absent-kernel", "cannot run"),
        ("--run 'head -c 4001'", "whole number"),
        (run_python("sys.stdout.buffer.write(data); sys.exit(3)"), "status 3"),
        (run_python("os.kill(os.getpid(), 11)"), "Segmentation"),
    ],
    ids=lambda value: value[:14],
)
def test_a_kernel_that_misbehaves_is_an_error(act, program, words):
    assert act(f"check identity --dtype f32 {program}").refused(words)


def test_a_kernel_may_buffer_everything_and_leaves_no_process(act):
    assert act(f"check identity --dtype f32 {run_python('sys.stdout.buffer.write(data)')}").status == 0
    assert act("""check identity --dtype f16 --run 'sh -c "sleep 600 & echo $! > pid; cat"'""").status == 0
    status = Path(f"/proc/{Path('pid').read_text().strip()}/stat")
    time.sleep(0.1)
    assert not status.exists() or status.read_text().split()[2] == "Z"


def test_all_tries_each_value_in_the_range_once(act):
    done = act("check identity --dtype f32 --all --range 1:2 --run cat --format json")
    assert json.loads(done.out)[0]["count"] == 2**23 + 1
    assert json.loads(act("check identity --dtype e4m3 --run cat --format json").out)[0]["count"] == 256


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


def test_the_new_columns_come_last(act):
    np.savez(
        "a.npz",
        x=np.float32([1, 2, 4]),
        y=np.float32([1, 2 - 2**-22, 4]),
        p=np.float32([[0.5, 0.25]]),
        z=np.float32([[0, 0]]),
    )
    (row,) = json.loads(act("check identity -i a.npz:x --got a.npz:y --format json").out)
    assert list(row.items())[5:] == [("max_rel", 2**-23), ("mean_ulp", -1 / 3), ("worst_index", 1)]
    done = act("check softmax -i a.npz:z --got a.npz:p --format json")
    assert (json.loads(done.out)[0]["min_row_sum"], "same" in done.err) == (0.75, True)


@pytest.mark.parametrize("text", ["silu", "hard_sigmoid", "x*tanh(exp(x))"])
def test_products_are_rounded_once(text):
    rng = np.random.default_rng(0)
    x, t = (
        np.float32(np.append(rng.normal(0, 3, 300), [-100, 2.0**-149, 0])),
        np.float32(np.append(rng.normal(0, 3, 300), [1e30, 3, -1])),
    )
    truth = {
        "silu": lambda x: x * reference.sigma(x),
        "hard_sigmoid": lambda x: reference.clip((x + 3) / 6, 0, 1),
    }.get(text, lambda x: x * mp.tanh(mp.exp(x)))
    with mp.workprec(600):
        true = [truth(mp.mpf(a)) * b for a, b in zip(x.tolist(), t.tolist(), strict=True)]
        assert get(text).evaluate(x, 0, FLOAT32, t).tolist() == [
            reference.correctly_rounded(each, "f32") for each in true
        ]
    assert max(map(reference.ulp_error, get(text).evaluate(x, times=t), true)) <= 1


def test_times_on_the_command_line(act):
    Path("t").write_text("1e300 inf\n")
    assert act("eval exp -1000 0 --times t").rows == [
        [pytest.approx(float(mp.exp(-1000) * 1e300), rel=3e-16, abs=0), np.inf]
    ]
    assert act("eval relu 1 --times t")[:2] == (2, "")
    assert act("eval SwiGLU 1 2").refused("silu", "--times")
    for name, text in {"x": "0", "dy": "2", "y": "0.5"}.items():
        Path(name).write_text(text)
    assert [act(f"check sigmoid {flag} -i x --times dy --got y").status for flag in ("--deriv", "")] == [0, 1]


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


@needs_cc
def test_int8_tables(act):
    line = "table tanh --dtype int8 --in-quant 0.05,-3 --out-quant 1/128,0"
    expected = [[q, min(int(mp.nint(128 * mp.tanh(mp.mpf(q + 3) / 20))), 127)] for q in range(-128, 128)]
    assert act(f"{line} --format plain").rows == expected
    assert act(f"{line} -o t.h").status == 0
    compiled('#include "t.h"\nint main(void) { return act_tanh_lookup_int8(7); }')
    assert subprocess.run("./kernel").returncode == expected[135][1]
    ties = act("table identity --dtype int8 --in-quant 0.3,0 --out-quant 0.2,5 --format plain").rows
    assert [y for _, y in ties[128:134]] == [round(Fraction(3 * q, 2)) + 5 for q in range(6)]
    assert act("table relu --dtype q15 --range 0:0.5 -n 2 --format csv").out == "x,y\n0.0,0\n0.5,16384\n"


def test_raw_pipes_stream(shell):
    script = """
        mkfifo x.bin; cat /dev/zero > x.bin & act eval sigmoid -i x.bin --dtype f32 | head -1
        head -c 16 /dev/zero | act softmax -i -:bin --dtype f32 --width 2
    """
    assert shell(script).out == "0.5\n0.5 0.5\n0.5 0.5\n"


def test_a_signalling_nan_raises_no_warning(act):
    np.array([0x7F800001, 0], "<u4").tofile("x.bin")
    assert act("check identity -i x.bin --got x.bin --dtype f32").status == 0
    assert act("eval gelu -i x.bin --dtype f32").out == "nan 0.0\n"
    assert act("softmax -i x.bin --dtype f32 --stats").status == 0
