"""`act fit`: that a fit is the best, and that its error is true."""

import ast
import random
import re
import subprocess
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import ml_dtypes
import mpmath as mp
import numpy as np
import pytest

from tests.kernels.compiling import needs_cc
from tests.outputs import drawn, report
from tests.reference import gelu, sigma

TERMS = {"tanh": mp.tanh, "sigmoid": sigma, "gelu": gelu, "exp": mp.exp, "sin": mp.sin, "atan": mp.atan}


def as_function(formula):
    code = compile(formula, "fit", "eval")
    return lambda x: eval(code, {"x": x})


def numbers_in(formula):
    return [each.value for each in ast.walk(ast.parse(formula)) if isinstance(each, ast.Constant)]


def peaks(row, true, is_relative=False, count=240):
    """The extreme error between each change of its sign and the next, by mpmath."""
    fit, low, high = as_function(row["formula"]), row["from"], row["to"]

    def error(x):
        with mp.workdps(40):
            x = mp.mpf(x or 1e-25)
            return float((fit(x) - true(x)) / (true(x) if is_relative else 1))

    x = np.clip((low + high) / 2 - (high - low) / 2 * np.cos(np.linspace(0, np.pi, count)), low, high)
    errors, found = np.array(list(map(error, x))), []
    for run in np.split(np.arange(count), np.flatnonzero(np.diff(errors > 0)) + 1):
        at = run[abs(errors[run]).argmax()]
        near = np.linspace(x[max(at - 1, 0)], x[min(at + 1, count - 1)], 21)
        found.append(max(map(error, near), key=abs))
    return np.array(found)


def alternations(errors, level):
    """With as many as the fit has coefficients, and one more, no fit stays under that level (de la Vallée Poussin)."""
    signs = np.sign(errors[abs(errors) >= level])
    return 1 + np.count_nonzero(np.diff(signs))


def random_function(rng):
    parts = [
        (rng.choice(list(TERMS)), *(round(rng.uniform(0.3, 1.5), 2) for _ in range(3))) for _ in range(2)
    ]
    text = " + ".join(f"{a}*{name}({b}*x - {c})" for name, a, b, c in parts)

    def true(x):
        return sum(
            mp.mpf(str(a)) * TERMS[name](mp.mpf(str(b)) * x - mp.mpf(str(c))) for name, a, b, c in parts
        )

    return text, true


@pytest.mark.parametrize("kind", ["polynomial", "relative", "ratio"])
def test_the_error_of_a_random_function_equioscillates(act, kind, thorough):
    for seed in range(300 if thorough else 6):
        rng = random.Random(f"{kind} {seed}")
        (text, true), low = random_function(rng), round(rng.uniform(-4, 0), 2)
        top, bottom = (rng.randint(1, 4), rng.randint(1, 3)) if kind == "ratio" else (rng.randint(0, 12), 0)
        if kind == "relative":
            text, true = f"5 + {text}", lambda x, true=true: 5 + true(x)
        line = f"fit '{text}' --range {low}:{low + rng.uniform(3, 6):.2f} --degree {top}/{bottom}"
        (row,) = report(act, line + " --relative" * (kind == "relative"))
        errors = peaks(row, true, kind == "relative", 2000 if thorough else 240)
        assert row["max_error"] * 0.999 <= abs(errors).max() <= row["max_error"] * (1 + 1e-7), line
        assert alternations(errors, row["max_error"] * (0.99 if bottom else 0.999)) >= top + bottom + 2, line


@pytest.mark.parametrize(
    ("line", "true", "count"),
    [
        ("exp --range -1:1 --degree 12", mp.exp, 14),
        ("tanh --range -4:4 --degree 11 --relative", mp.tanh, 13),
        ("tanh --range -1:3 --degree 5/5", mp.tanh, 12),
        ("log --range 0.5:2 --degree 6 --relative", mp.log, 7),
        (
            "tanh_shrink --range -1:2 --degree 8 --relative",
            lambda x: mp.mpf(x) ** 3 / 3 if abs(x) < 1e-12 else x - mp.tanh(x),
            7,
        ),
        ("softplus --range -9:3 --degree 5/7", lambda x: mp.log1p(mp.exp(x)), 14),  # all but degenerate
        ("gelu --range -4:4 --degree 4/4", gelu, 10),  # which leaves no room for x/2 and an even ratio
        ("sigmoid --range -6:6 --degree 2/4", sigma, 8),
        ("sigmoid --range -4:4 --degree 5 --relative", sigma, 7),
        ("sin(x)/x --range -3:5 --degree 6", mp.sinc, 8),
        ("sigmoid --deriv --range 0:4 --degree 5", lambda x: sigma(x) * sigma(-x), 7),
        ("log --range 1000:1001 --degree 2", mp.log, 4),
    ],
)
def test_fits_that_need_care_are_the_best(act, line, true, count):
    (row,) = report(act, f"fit {line}")
    errors = peaks(row, true, "--relative" in line)
    assert abs(errors).max() == pytest.approx(row["max_error"], rel=1e-3, abs=0)
    assert alternations(errors, row["max_error"] * 0.998) >= count


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("x^6 --range -1:1 --degree 5", 2**-5),  # Chebyshev
        ("abs(x) --range -1:1 --degree 2", 1 / 8),
        ("1/(x+2) --range -1:1 --degree 7", (2 - 3**0.5) ** 7 / 3),
        ("sqrt(x) --range 0:1 --degree 4/4", 7.36563e-4),  # Varga, Ruttan and Carpenter, 1993
        ("sqrt(x) --range 0:1 --degree 10/10", 4.87596e-6),
        ("step --range -1:2 --degree 3", 0.5),
        ("sigmoid(x)+exp(-((x-3.3)/1e-6)^2) --range 0:5 --degree 4", 0.5),
        ("x^2 --range 0:1 --degree 1 --pieces 5", 1 / 200),
        ("x --range -3:5 --degree 0 --pieces 16", 1 / 4),
    ],
)
def test_errors_that_are_known(act, line, error):
    least, most = 1 - 1e-5, 1.006 if "--pieces" in line else 1 + 1e-5
    assert error * least <= max(row["max_error"] for row in report(act, f"fit {line}")) <= error * most


@pytest.mark.parametrize(
    ("line", "terms"),
    [
        ("tanh --range -3:3 --degree 6", "x x^3 x^5"),
        ("sigmoid --range -3:3 --degree 4", "1 x x^3"),
        ("gelu --range -3:3 --degree 5", "1 x x^2 x^4"),
        ("cos(x) --range -1:1 --degree 3 --relative", "1 x^2"),
        ("tanh --range 0:3 --degree 2", "1 x x^2"),
        ("x^2 --range 1:3 --degree 6/3", "x^2"),
        ("exp --range 20:21 --degree 2 --dtype f32 --relative", "1 (x-20.5) (x-20.5)^2"),
    ],
)
def test_the_powers_that_people_see(act, line, terms):
    table = act(f"fit {line}").out.partition("Coefficients\n\n")[2].partition("\n\n")[0]
    assert [row.replace(" - ", "-").split()[0] for row in table.splitlines()[2:]] == terms.split()


@pytest.mark.parametrize(
    "line",
    ["gelu --degree 8", "exp --degree 22", "sigmoid --degree 5/4 --dtype f32", "leaky_relu --degree 3"],
)
def test_compare_reads_the_formula_and_finds_the_same_error(act, line):
    (row,) = report(act, f"fit {line} --range -3:2")
    gap = report(act, f"compare {line.split()[0]} '{row['formula']}' --range -3:2")[1]["max_gap"]
    assert gap == row["max_error"]


@pytest.mark.parametrize(
    ("text", "degree", "value"), [("x^2-1", "2", 8), ("(-3)/(1+x^2)", "0/2", -0.3), ("0*x-2", "0", -2)]
)
def test_a_formula_with_a_leading_minus_comes_back_from_a_csv(act, text, degree, value):
    formula = (
        act(f"fit '{text}' --range -1:2 --degree {degree} --format csv").out.splitlines()[1].split(",")[3]
    )
    assert as_function(formula)(3) == value


def test_an_error_under_float64s_rounding_is_that_of_the_printed_floats(act):
    for degree in (11, 12, 13):
        (row,) = report(act, f"fit exp --range -0.35:0.35 --degree {degree} --relative")
        assert abs(peaks(row, mp.exp, True)).max() == pytest.approx(row["max_error"], rel=1e-3, abs=0)
        assert row["max_error"] < 5e-18


@pytest.mark.parametrize(
    ("line", "true", "dtype", "held"),
    [
        ("exp --range -0.35:0.35 --degree 6", mp.exp, "f32", np.float32),
        ("sigmoid --range -5:5 --degree 9", sigma, "f16", np.float16),
        ("tanh --range -4:4 --degree 5/4", mp.tanh, "bf16", ml_dtypes.bfloat16),
    ],
)
def test_coefficients_in_a_format_beat_those_rounded_alone(act, line, true, dtype, held):
    (exact,), (row,) = report(act, f"fit {line}"), report(act, f"fit {line} --dtype {dtype}")
    assert all(float(held(each)) == each for each in numbers_in(row["formula"]))
    assert abs(peaks(row, true)).max() == pytest.approx(row["max_error"], rel=1e-3, abs=0)
    alone = re.sub(r"\d[\d.]*(e-?\d+)?", lambda each: repr(float(held(float(each[0])))), exact["formula"])
    assert row["max_error"] < 0.7 * abs(peaks(exact | {"formula": alone}, true)).max()


@pytest.mark.parametrize(
    ("line", "true"),
    [
        ("sigmoid --range 0:8 --degree 1 --pieces 8", sigma),
        ("exp --range -5:1 --degree 2 --pieces 3 --relative", mp.exp),
        ("tanh --range -1e6:0 --degree 0 --pieces 4", mp.tanh),
    ],
)
def test_pieces_cover_the_range_with_equal_errors(act, line, true):
    """Any other cut has a piece that holds one of these, so it can do no better than the least of them."""
    rows, (low, high) = report(act, f"fit {line}"), map(float, line.split()[2].split(":"))
    assert (len(rows), rows[0]["from"], rows[-1]["to"]) == (int(line.split()[6]), low, high)
    assert all(before["to"] == after["from"] for before, after in pairwise(rows))
    level = max(row["max_error"] for row in rows)
    for row in rows:
        errors = peaks(row, true, "--relative" in line, count=60)
        assert alternations(errors, 0.99 * level) >= int(line.split()[4]) + 2


@pytest.mark.parametrize(
    ("line", "pieces"),
    [
        (
            "hard_shrink:0.3 --degree 1 --pieces 5",
            [(-2, np.nextafter(-0.3, -1), "x"), (-0.3, 0.3, "0.0"), (np.nextafter(0.3, 1), 2, "x")],
        ),
        ("relu --degree 1 --pieces 4", [(-2, 0, "0.0"), (0, 2, "x")]),
        ("step --degree 0 --max-error 0.1", [(-2, 0, "0.0"), (5e-324, 2, "1.0")]),
        ("sign(x) --degree 1 --pieces 3", [(-2, -5e-324, "-1.0"), (0, 0, "0.0"), (5e-324, 2, "1.0")]),
        ("'x if x > 0.1 else 0' --degree 1 --pieces 2", [(-2, 0.1, "0.0"), (np.nextafter(0.1, 1), 2, "x")]),
    ],
)
def test_pieces_break_at_corners_and_jumps(act, line, pieces):
    rows = report(act, f"fit {line} --range -2:2")
    assert [(row["from"], row["to"], row["formula"]) for row in rows] == pieces
    assert not any(row["max_error"] for row in rows)


@pytest.mark.parametrize("place", [1, 0.1, 0.3])
@pytest.mark.parametrize("sign", [">", ">="])
def test_a_jump_takes_a_break_of_its_own_among_others(act, place, sign):
    span = f"{place}-1:{place}+2"
    rows = report(act, f"fit 'x^2 + (1 if x {sign} {place} else 0)' --range {span} --degree 1 --pieces 3")
    assert rows[0]["to"] == np.nextafter(rows[1]["from"], -1)
    assert (rows[0]["to"] if sign == ">" else rows[1]["from"]) == place
    assert max(row["max_error"] for row in rows) == pytest.approx(1 / 8, rel=0.006)


@pytest.mark.parametrize(("allowed", "count"), [(1 / 200 * 1.01, 5), (1 / 200 * 0.99, 6), (1, 1)])
def test_the_fewest_pieces(act, allowed, count):
    rows = report(act, f"fit x^2 --range 0:1 --degree 1 --max-error {allowed}")
    assert len(rows) == count
    assert max(row["max_error"] for row in rows) <= allowed


@pytest.mark.parametrize(("share", "degree"), [(1.0001, 7), (0.9999, 8)])
def test_the_least_degree(act, share, degree):
    allowed = (2 - 3**0.5) ** 7 / 3 * share
    assert f"degree {degree}" in act(f"fit 1/(x+2) --range -1:1 --max-error {allowed}").out
    assert "2 pieces of degree 1" in act("fit x^2 --range 0:1 --pieces 2 --max-error 0.04").out


PROGRAM = """
#include <stdio.h>
#include "fit.h"
int main(void) {
    for (int i = 0; i <= 4096; i++) printf("%.17g\\n", (double)NAME((TYPE)(LOW + (HIGH - LOW) * i / 4096)));
}
"""


@needs_cc
@pytest.mark.parametrize(
    ("line", "true"),
    [
        ("tanh --range -4:4 --degree 5/4 --dtype f32", np.tanh),
        ("exp --range 0:1 --degree 7 --dtype f32", np.exp),
        ("exp --range -2:6 --degree 3 --pieces 5", np.exp),
        ("hard_shrink --range -2:2 --degree 1 --pieces 3 --dtype f16", lambda x: x * (abs(x) > 0.5)),
        ("tanh --range 20:21 --degree 0", np.tanh),
    ],
)
def test_the_c_function_compiles_and_has_the_stated_error(act, line, true):
    assert act(f"fit {line} -o fit.h").status == 0
    header, name = Path("fit.h").read_text(), re.search(r"inline (\w+) (\w+)", Path("fit.h").read_text())
    assert name[1] == ("float" if "--dtype" in line else "double")
    macros = {
        "TYPE": name[1],
        "NAME": name[2],
        "LOW": f"{name[2].upper()}_X_MIN",
        "HIGH": f"{name[2].upper()}_X_MAX",
    }
    Path("main.c").write_text(PROGRAM)
    warnings = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-Wdouble-promotion", "-pedantic", "-Werror"]
    subprocess.run(
        ["cc", *warnings, *(f"-D{key}={value}" for key, value in macros.items()), "main.c"], check=True
    )
    x = np.linspace(*map(float, line.split()[2].split(":")), 4097)
    error = abs(np.array(subprocess.check_output("./a.out").split(), float) - true(x)).max()
    stated = float(re.findall(r"(?:at most|about) (\S+?)\.?\s", header)[-1])
    assert stated * 0.6 - 1e-16 <= error <= stated * 1.02
    assert re.search(r"\* (act fit .*) -o fit.h", header)[1].split()[2:] in (
        line.split(),
        [name[2][4:-4], *line.split()[1:]],
    )


def test_the_error_of_working_in_float_is_relative_where_the_fit_is(act):
    line = "fit exp --range -10:-9 --degree 7 --relative --dtype f32"
    x = np.linspace(-10, -9, 20_001, dtype="f4")
    error = abs(as_function(report(act, line)[0]["formula"])(x) / np.exp(x.astype(float)) - 1).max()
    assert float(re.search(r"about (\S+)\.", act(line).out)[1]) == pytest.approx(error, rel=0.2, abs=0)


def test_the_coefficients_of_a_ratio_stand_under_their_headings(act):
    lines = act("fit sigmoid --range -2:2 --degree 3/2").out.partition("Coefficients\n\n")[2].splitlines()
    starts = [each.start() for each in re.finditer(r"\S+", lines[0])]
    sums = dict.fromkeys(lines[0].split()[1:], 0)
    for power, line in enumerate(lines[2:6]):
        for heading, (start, stop) in zip(sums, pairwise([*starts[1:], None]), strict=True):
            sums[heading] += float(line[start:stop].strip() or 0) * 1.5**power
    assert sums["added"] + sums["numerator"] / sums["denominator"] == pytest.approx(
        float(sigma(1.5)), abs=1e-4
    )


@pytest.mark.parametrize(
    ("line", "true"),
    [
        ("log --range 1e-6:1e6 --degree 6/6", np.log),
        ("1/sqrt(x) --range 1e-8:1 --degree 6/6 --relative", lambda x: x**-0.5),
    ],
)
def test_a_ratio_follows_a_singularity_beside_the_range(act, line, true):
    (row,) = report(act, f"fit {line}")
    x = np.geomspace(row["from"], row["to"], 5000)
    errors = (as_function(row["formula"])(x) - true(x)) / (true(x) if "--relative" in line else 1)
    assert alternations(errors, 0.99 * row["max_error"]) >= 14
    assert "may exist" not in act(f"fit {line}").out


def test_what_rounding_costs_is_said(act):
    words = f"not rounded to f16, the error would be {(2 - 3**0.5) ** 10 / 3:.3g}."
    assert words in act("fit 1/(x+2) --range -1:1 --degree 10 --dtype f16").out
    assert "not rounded" not in act("fit 1/(x+2) --range -1:1 --degree 10").out


def test_a_stated_error_is_rounded_up(act):
    assert Fraction(re.search(r"at most (\S+)", act("fit x --range 0:2/3 --degree 0").out)[1]) == Fraction(
        "0.3334"
    )


def test_the_picture_shows_the_error(act):
    (axes,) = drawn(act, "fit x^3 --range -1:1 --degree 2").axes
    x, y = max((line.get_xydata() for line in axes.lines), key=len)[:-1].T
    np.testing.assert_allclose(y, 0.75 * x - x**3, atol=1e-7)
    assert axes.get_ylim()[0] < -0.25 < 0.25 < axes.get_ylim()[1] < 0.5


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("log --range -1:1 --degree 3", "undefined between x = -1 and 0"),
        ("tan(x) --range 0:2 --degree 3", "no bound"),
        ("exp --range 0:1000 --degree 3", "too large"),
        ("step --range -1:1 --max-error 0.01", "within 0.01"),
        ("tanh --range -1:1 --max-error 1e-30", "finer than"),
        ("tanh --range -1:1 --max-error 1e-9 --dtype f16", "in f16"),
        ("exp --range 0:20 --degree 4 --dtype f16", "in f16"),
        ("tanh --range -1:1 --degree 25", "limit of 24"),
        ("tanh --range -1:1 --degree 13/12", "limit of 24"),
        ("tanh --range -1:1 --degree 1 --pieces 257", "limit of 256"),
        ("cos(x) --range 0:2 --degree 3 --relative", "root of cos(x) near x = 1.5708"),
        ("cos(x) --range 0:pi/2 --degree 3 --relative", "root of cos(x)"),
        ("relu --range -1:1 --degree 3 --relative", "one root"),
        ("sqrt(x) --range 0:1 --degree 3 --relative", "root"),
        ("tanh_shrink --range -1:1 --degree 2 --relative", "degree of 3"),
        ("exp --range -60:20 --degree 2 --relative", "relative error under 1"),
        ("tanh --degree 3", "--range"),
        ("tanh --range 0:1", "--degree"),
        ("tanh --range 0:1 --degree 1.5", "whole number"),
        ("tanh --range 0:1 --max-error 0", "above 0"),
        ("tanh --range 0:1 --degree 1 --pieces 2 --max-error 1", "either"),
        ("softmax --range 0:1 --degree 1", "elementwise"),
    ],
)
def test_refusals(act, line, words):
    assert act(f"fit {line}").refused(words)
