"""Verdicts on real kernels, right and subtly wrong."""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from tests.kernels.compiling import compiled, needs_cc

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
        ("tanh --range -1e6:1e6", "x > 3 && x < 3.001 ? 0 : tanh(x)", 1),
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


KERNEL = """
import sys, numpy as np
np.seterr(all="ignore")
x = np.frombuffer(sys.stdin.buffer.read(), np.float32).reshape(-1, {width})
e = np.exp(x - {peak})
sys.stdout.buffer.write(np.float32(e / {total}).tobytes())
"""


PEAK, TOTAL = "x.max(1, keepdims=True)", "e.sum(1, keepdims=True)"


@pytest.mark.parametrize(
    ("width", "peak", "total", "status"),
    [
        (1024, PEAK, TOTAL, 0),
        (1024, "x[:, -32:].max(1, keepdims=True)", TOTAL, 1),
        (1024, "x[:, :-1].max(1, keepdims=True)", TOTAL, 1),
        (50257, PEAK, "e[:, :-1].sum(1, keepdims=True)", 1),
        (8, f"{PEAK} + 60 * (abs(x - {PEAK} + 95) < 5)", TOTAL, 1),  # an exponent that wraps round
        (2, f"np.maximum({PEAK}, -1e4)", TOTAL, 1),
        (2, f"np.maximum({PEAK}, -1e30)", TOTAL, 1),
        (64, PEAK, TOTAL + " + 0 * x[:, :1]", 1),  # as a running maximum that starts at -inf does
    ],
)
def test_generated_rows_expose_a_wrong_maximum_or_sum(act, width, peak, total, status):
    Path("k.py").write_text(KERNEL.format(width=width, peak=peak, total=total))
    assert act(f"check softmax --dtype f32 --width {width} --run '{sys.executable} k.py'").status == status


@pytest.mark.parametrize("logits", ["1 2 3 -1e9", "-1e9 -1e9 -1e9 -1e9"])
def test_a_mask_buys_no_allowance(act, logits):
    x = np.float32(logits.split())
    e = np.exp((x - x.max()) / np.float32(0.7))
    np.savez("a.npz", x=x, good=e / e.sum(), bad=e / e.sum() * np.float32(1.01))
    assert [act(f"check softmax:0.7 -i a.npz:x --got a.npz:{y}").status for y in ("good", "bad")] == [0, 1]


def test_each_input_is_counted_in_its_region(act):
    edges = [-100, -10, -1, -0.001, 0.001, 1, 10, 100]
    np.save("x.npy", np.array([*(edge * share for edge in edges for share in (0.9, 1.05))]))
    lines = act("check identity -i x.npy --got x.npy").out.partition("By region")[2].splitlines()
    names = [f"{low} to {high}" for low, high in pairwise(["-∞", *edges, "∞"])]
    regions = [line.rsplit(maxsplit=4)[:2] for line in lines if " to " in line]
    assert regions == [[name, count] for name, count in zip(names, "122222221", strict=True)]


@pytest.mark.parametrize(("error", "status"), [(0, 0), (1e-4, 1)])
def test_sparsemax_is_allowed_the_rounding_of_its_threshold_and_no_more(act, error, status):
    x = np.float32([20.1, 20.4, 20.2, 3])
    y = np.maximum(x - (x[:3].sum() - np.float32(1)) / np.float32(3) + np.float32(error), 0)
    np.savez("a.npz", x=x, y=y)
    assert act("check sparsemax -i a.npz:x --got a.npz:y").status == status
    assert act("check sparsemax -i a.npz:x --got a.npz:y --max-ulp 4").status == 1


@pytest.mark.parametrize("temperature", [0.1, 0.7, 3])
def test_masked_rows_pass_a_kernel_that_divides_by_its_temperature_first(act, temperature):
    source = KERNEL.format(width=16, peak=PEAK, total=TOTAL)
    Path("k.py").write_text(source.replace("\ne = ", f" / np.float32({temperature})\ne = "))
    assert (
        act(f"check softmax:{temperature} --dtype f32 --width 16 --run '{sys.executable} k.py'").status == 0
    )
