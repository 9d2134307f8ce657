import json
import re
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("options", "start", "step", "count"),
    [
        ("", "-5", "1", 11),
        ("--range -3:3 --step 0.1", "-3", "0.1", 61),
        ("--range 0:1 --step 0.3", "0", "0.3", 4),
        ("--range -1:1 -n 21", "-1", "0.1", 21),
        ("--range 2:2", "2", "1", 1),
        ("--range 1e-30:1e-29 --step 1e-30", "1e-30", "1e-30", 10),
        ("--range -1e308:1e308 -n 5", "-1e308", "5e307", 5),
    ],
)
def test_grids_are_exact_decimals(act, options, start, step, count):
    x = [row[0] for row in act(f"table relu {options} --format plain").rows]
    assert x == [float(Decimal(start) + i * Decimal(step)) for i in range(count)]


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("relu --range 5:-5", "backward"),
        ("relu --range 5", "A:B"),
        ("relu --range 0:inf", "finite"),
        ("relu --step 0", "above 0"),
        ("relu --step 1e-300", "10,000,000"),
        ("relu --step 1 -n 3", "do not go together"),
        ("softmax", "whole vector"),
        ("relu --all", "f16"),
        ("relu tanh --dtype q15", "one function"),
        ("exp --dtype q15 --range 0:800", "does not fit"),
        ("relu --dtype q15 -o a.npy", ".h"),
    ],
)
def test_refusals(act, options, word):
    assert act(f"table {options}").refused(word)


def test_formats(act):
    line = "table relu2 --deriv --deriv2 --range 0:3 -n 2"
    assert act(f"{line} --format csv").out == "x,relu2,relu2',relu2''\n0.0,0.0,0.0,0.0\n3.0,9.0,6.0,2.0\n"
    assert json.loads(act(f"{line} --format json").out)[1] == {"x": 3, "relu2": 9, "relu2'": 6, "relu2''": 2}
    assert act(f"{line} --format markdown").out.splitlines()[-1] == "| 3 | 9 | 6 | 2 |"
    assert act(line).out.splitlines()[-1].split() == ["3", "9", "6", "2"]
    assert len(act("table relu -n 1001").rows) == 1001


def test_list(act):
    rows = json.loads(act("list --format json").out)
    assert len(rows) == 46
    assert all(row["name"] in act("list", encoding="ascii").out for row in rows[::9])


@pytest.mark.parametrize(("dtype", "count"), [("f16", 63488), ("bf16", 65280)])
def test_golden_files_read_back_with_numpy_alone(act, dtype, count):
    for suffix in ("npz", "csv", "bin"):
        assert act(f"table relu --dtype {dtype} --all -o golden.{suffix}").status == 0
    with np.load("golden.npz") as golden:
        x, y = golden["x"], golden["y"]
    assert len(set(x.tolist())) == count - 1  # both zeros are there
    assert np.array_equal(y, np.maximum(x, 0))
    bits = np.fromfile("golden.bin", "<u2").reshape(-1, 2)
    raw = bits.view(np.float16) if dtype == "f16" else (bits.astype(np.uint32) << 16).view(np.float32)
    for table in (raw, np.loadtxt("golden.csv", delimiter=",", skiprows=1)):
        assert np.array_equal(table, np.column_stack([x, y]))


PROGRAM = """
#include <math.h>
#include <stdio.h>
#include "lut.h"
int main(void) {
    double inside = 0, integers = 0, outside = 0;
    for (int i = -32768; i < 32768; i++) {
        double x = i / 4096.0, far = x + (x < 0 ? -8 : 8);
        inside = fmax(inside, fabs((double)LOOKUP((float)x) - TRUTH(x)));
        integers = fmax(integers, fabs(INTEGERS((int16_t)i) * SCALE / 32768 - TRUTH(x)));
        outside = fmax(outside, fabs((double)LOOKUP((float)far) - TRUTH(far)));
    }
    printf("%g %g %g %g", inside, integers, outside, (double)LOOKUP(8.0f));
    return !isnan(LOOKUP(NAN));
}
"""


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(
    ("name", "truth", "at_8"),
    [
        ("sigmoid", "(1 / (1 + exp(-x)))", 0.99966),
        ("tanh", "tanh(x)", 1),
        ("silu", "(x / (1 + exp(-x)))", 7.9973),
    ],
)
def test_lookup_tables_compile_and_have_the_stated_error(act, name, truth, at_8):
    assert act(f"table {name} --dtype q15 --range -8:8 -o lut.h").status == 0
    Path("main.c").write_text(PROGRAM)
    macros = [
        f"-DTRUTH(x)={truth}",
        f"-DLOOKUP=act_{name}_lookup",
        f"-DINTEGERS=act_{name}_lookup_q15",
        f"-DSCALE=ACT_{name.upper()}_LUT_SCALE",
    ]
    warnings = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
    subprocess.run(["cc", *warnings, *macros, "main.c", "-lm"], check=True)
    inside, integers, outside, last = map(float, subprocess.check_output("./a.out").split())
    header = Path("lut.h").read_text()
    stated = re.search(r"inside the range: (\S+) \((\S+) in", header).groups()
    assert [inside, integers] == pytest.approx(list(map(float, stated)), rel=0.05)
    assert last == pytest.approx(at_8, rel=1e-4)
    assert f"act table {name} --range -8:8 --dtype q15 -o lut.h" in header
    if name == "sigmoid":
        assert (f"{inside:.1e}", f"{outside:.1e}") == ("5.2e-05", "3.4e-04")
        assert "outside the range: 0.00034" in header
    if name == "silu":
        assert "scaled down by 8" in header
        assert "unbounded" in header
