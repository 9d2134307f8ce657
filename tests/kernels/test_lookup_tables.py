"""q15 and int8 tables, and their C headers."""

import re
import subprocess
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import pytest

from tests.kernels.compiling import compiled, needs_cc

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


@needs_cc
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


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("relu tanh --dtype q15", "one function"),
        ("exp --dtype q15 --range 0:800", "does not fit"),
        ("relu --dtype q15 -o a.npy", ".h"),
    ],
)
def test_refusals(act, options, word):
    assert act(f"table {options}").refused(word)


@needs_cc
def test_different_headers_never_share_a_guard(act):
    def compiles(*lines):
        for count, line in enumerate(lines):
            assert act(f"{line} -o {count}.h").status == 0
        Path("both.c").write_text('#include "0.h"\n#include "1.h"\n')
        return subprocess.run(["cc", "-c", "both.c"], capture_output=True).returncode == 0

    for line in (
        "table {} --dtype int8 --in-quant 1/{},0 --out-quant 1/128,0",
        "table {} --dtype q15 --range 0:{}",
        "fit {} --degree 3 --range 0:{}",
    ):
        assert not compiles(line.format("tanh", 4), line.format("tanh", 5))
        assert compiles(line.format("tanh", 4), line.format("tanh", 4))
        assert compiles(line.format("tanh", 4), line.format("'gate(x)=tanh(x)'", 5))
