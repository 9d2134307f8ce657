"""Formulas, sums and `solve` on the command line. Irrational roots are from mpmath."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import mpmath as mp
import pytest

from tests import reference
from tests.curves.asking import card_lines, solutions

INF = math.inf


@pytest.mark.parametrize(
    "line",
    ["table F -d", "plot F -d", "info F --dtype f16", "compare F mish -o a.svg", "lab chain F", "lab train F --epochs 1 --seeds 1", "table F --dtype q15", "solve F 1"],
)  # fmt: skip
def test_a_formula_works_wherever_a_name_does(act, line):
    done = act(line.replace("F", "'x*tanh(exp(b*x)):b=1'"))
    assert (done.status, done.err.replace("act: wrote a.svg\n", "")) == (0, "")


def test_sums_stand_for_numbers_in_arguments_alone(act):
    assert act("eval identity 0.1+0.2-0.3 1/4 -2^2 '1 -2' -pi").rows == [[0, 0.25, -4, 1, -2, -math.pi]]
    assert act("eval 'sqrt(0.01) - 0.1'").rows == [[0]]
    assert act("eval -x*alpha --alpha 2 3").rows == [[-6]]
    assert [row[0] for row in act("table identity --range -pi:pi --step pi/3 --format plain").rows][::3] == [
        -math.pi,
        0,
        math.pi,
    ]
    assert act("eval identity", "1/2").refused("1/2")
    assert act("eval identity '1/2 -3'").refused("two values")
    assert act("eval identity 'ln(2) ln(3)'").refused("two values")
    assert act(r"eval identity 2pi √4 10^2 '\frac{1}{4}'").rows == [[2 * math.pi, 2, 100, 0.25]]
    assert act("eval identity ［1，2］").rows == act("eval identity", "【1、2】").rows == [[1, 2]]
    assert act("eval identity 10²").refused("10²")  # which may carry a footnote's mark
    assert act("eval identity 0/0").refused("no value")
    assert act("eval 1 2").refused("function")


def test_unsettled_values_get_one_line(act):
    done = act("eval 'sign(sin(x)^2+cos(x)^2-1)' 1 2")
    assert (done.status, done.out, done.err.count("\n")) == (0, "nan nan\n", 1)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("relu 0", [(-INF, 0)]),
        ("relu6 6", [(6, INF)]),
        ("hard_swish 0", [(-INF, -3), 0]),
        ("soft_shrink 0", [(-0.5, 0.5)]),
        ("gelu 0", [0]),
        ("sigmoid --deriv 0.25", [0]),
        ("'(x^2-2)^2' 0", [-math.sqrt(2), math.sqrt(2)]),
        ("'(x-1)*(x-1.001)*(x-1.002)' 0", [1, 1.001, 1.002]),
        ("'1/(x^2-2)' 0.5", [-2, 2]),
        ("'exp(-1e6*(x-33.3)^2)' 1", [33.3]),
        ("softsign 0.5 --range 0:9", [1]),
        ("'sqrt(x)' 1e150", [1e300]),
        ("logit inf", [1]),
        ("'x*exp(x)' --deriv 0", [-1]),
        ("'sigmoid(x)+sigmoid(-x)' 1", [(-INF, INF)]),
        ("'sqrt(2-x^2)' 0", [-math.sqrt(2), math.sqrt(2)]),
        ("sin 0 --range -pi:pi", [-math.pi, 0, math.pi]),
        ("sin 1 --range 0:7", [math.pi / 2]),
    ],
)
def test_solutions(act, line, expected):
    found = solutions(act, line)
    assert len(found) == len(expected)
    assert all(
        got == pytest.approx(true, rel=2.3e-16, abs=0) for got, true in zip(found, expected, strict=True)
    )


@pytest.mark.parametrize(
    ("line", "difference", "guesses"),
    [
        ("'sigmoid(x) = x'", lambda x: reference.sigma(x) - x, [0.6]),
        ("'x = cos(x)' --range 0:1", lambda x: mp.cos(x) - x, [0.7]),
        ("'e^x == 2x + 1'", lambda x: mp.exp(x) - 2 * x - 1, [0, 1.2]),
        ("'a = x^2:a=2'", lambda x: x * x - 2, [-1.4, 1.4]),
        ("'xe^x = 1/3'", lambda x: 3 * x * mp.exp(x) - 1, [0.2]),
        ("'f(z) = z^3 = z + 1'", lambda x: x**3 - x - 1, [1.3]),
        ("'elu = -1' --alpha 2", lambda x: 2 * mp.expm1(x) + 1, [-0.7]),
        ("'x^3 = 1/3' --deriv", lambda x: 9 * x * x - 1, [-0.3, 0.3]),
        ("'f(x) = x^3' 2", lambda x: x**3 - 2, [1.2]),
    ],
)
def test_an_equation_has_any_two_sides(act, line, difference, guesses):
    with mp.workprec(200):
        roots = [float(mp.findroot(difference, guess)) for guess in guesses]
    assert solutions(act, line) == pytest.approx(roots, rel=2.3e-16, abs=0)


def test_y_is_the_side_that_has_no_x(act):
    assert act("solve '1/4 = x' --format csv").out == "y,x,to\n0.25,0.25,\n"
    assert act("solve '2x = x + 1' --format csv").out == "y,x,to\n,1.0,\n"
    assert act("solve '2x = x + 1'").out.split()[0] == "x"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("'tanh(x) = x/2' 0", "may be an equation"),
        ("'x^2 = 2' 3", "takes no Y"),
        ("'atan(x) = pi/2'", "no solution"),
        ("'sigmoid = 1'", "(0, 1)"),
        ("'sigmod(x) = 0.5'", "sigmoid?"),
        ("'gelu = x' --deriv", "one side"),
        ("'x^2 = x = 1'", "one equation"),
    ],
)
def test_equations_that_are_refused(act, line, words):
    assert act(f"solve {line}").refused(words)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot poll a pipe")
@pytest.mark.parametrize(("piped", "status"), [(b"0.5", 2), (b"", 0)])
def test_values_in_a_pipe_make_it_ask_too(piped, status):
    command = [sys.executable, "-m", "actcli", "solve", "tanh(x) = x/2"]
    assert subprocess.run(command, input=piped, capture_output=True).returncode == status


def test_a_function_or_a_sum_alone_means_eval(act):
    assert act("relu -3 2").rows == act("'max(x, 0)' -3 2").rows == act("ReLU", "-3 2").rows == [[0, 2]]
    assert act("'sigmoid(0)'").rows == act("σ 0").rows == act("sqrt 1/4").rows == act("1-1/2").rows == [[0.5]]
    assert act("'sigmoid(0)' --format markdown").out.split("\n")[::2] == ["| sigmoid(0) |", "| 0.5 |"]
    assert act("-2^2").rows == act("-x 4").rows == [[-4]]
    assert act("leaky-relu:0.5 --deriv -1").rows == [[0.5]]
    assert act("sigmod 2").refused("Did you mean sigmoid?")
    assert act("data/logits.npy").refused("no such command")
    assert act("lab relu").refused("no such command")


def test_diff_of_a_function_points_to_its_derivative(act):
    assert act("diff sigmoid").refused("act info sigmoid --deriv")
    assert act("diff 'x^2 + 1' 2").refused("act eval 'x^2 + 1' --deriv")
    assert act("diff a/b.npy c.npy").refused("cannot read")
    Path("relu").write_text("1 2")
    assert act("diff relu relu").status == 0


def test_crowded_solutions_are_all_found(act):
    assert solutions(act, "'sin(1/x)' 0 --range 0.001:1") == pytest.approx(
        [1 / (k * math.pi) for k in range(318, 0, -1)]
    )


@pytest.mark.parametrize("line", ["'exp(-exp(x))' 0", "'exp(x)/(exp(x)+2)' 1", "'tanh(exp(1000*x))' 1"])
def test_a_tail_that_no_precision_tells_from_its_limit_is_no_solution(act, line):
    assert act(f"solve {line}").refused("never")


def test_solutions_are_within_one_ulp(act):
    for y in (-0.1, -1e-200, -0.16997120747990365):
        found = solutions(act, f"gelu {y}")
        assert len(found) == 2
        with mp.workprec(200):
            for x in found:
                assert (reference.gelu(mp.mpf(x) - math.ulp(x)) - y) * (
                    reference.gelu(mp.mpf(x) + math.ulp(x)) - y
                ) < 0


@pytest.mark.parametrize(
    ("line", "words"),
    [("sigmoid 1", "(0, 1)"), ("sigmoid 0", "(0, 1)"), ("step 0.5", "{0, 1}"), ("threshold 1", "{0} ∪ (1, ∞)"), ("1/x 0", "(-∞, 0) ∪ (0, ∞)"), ("'x^2+1e-40' 0", "[1e-40"), ("log 1000", "largest float64")],
)  # fmt: skip
def test_no_solution_states_the_range(act, line, words):
    assert act(f"solve {line}").refused(words)


def test_a_periodic_function_lists_some_and_says_so(act):
    done = act("solve sin 0 --format csv")
    assert "only some" in done.err
    assert [float(line.split(",")[1]) for line in done.out.split()[1:]] == pytest.approx(
        [k * math.pi for k in range(-3, 4)]
    )


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("hard_shrink", ["range (-∞, -0.5) ∪ {0} ∪ (0.5, ∞)", "saturates |x| < 0.5"]),
        ("relu2 --dtype f64", ["in f64 rounds to 0 below 1.572e-162; ∞ above 1.341e+154"]),
        ("x*tanh(softplus(x))", ["equals mish"]),
        ("x/(1+exp(-1.5*x))", ["equals silu:beta=1.5"]),
        ("log(x)", ["domain (0, ∞)", "range (-∞, ∞)", "mean output not determined", "monotone yes"]),
        ("sqrt(2-x^2)", ["range [0, 1.4142]", "domain [-1.4142, 1.4142]"]),
        ("1/(x-1)^2", ["domain (-∞, 1) ∪ (1, ∞)", "range (0, ∞)", "extrema none"]),
        ("exp(-(x-1000)^2)", ["range (0, 1]", "extrema max 1 at 1000"]),
        ("x*exp(x)", ["range [-0.36788, ∞)", "extrema min -0.36788 at -1"]),
        ("x*cos(x)", ["mean output 0"]),
        ("x^x", ["domain [0, ∞)"]),
        ("sqrt(x^2)", ["extrema min 0 at 0", "init gain 1"]),
        ("x+exp(-100*(x-50)^2)", ["monotone no"]),
        ("1-exp(-exp(x))", ["greatest slope 0.36788 at 0"]),
        ("exp(x^2/2)", ["mean output not determined"]),
    ],
)
def test_cards_say_only_what_is_true(act, text, lines):
    assert set(lines) <= card_lines(act, text)


def test_a_formula_that_differs_only_far_out_equals_nothing(act):
    assert "equals" not in act("info 'min(relu(x), 1e6)'").out


def test_gaps_are_true_when_tiny_and_placed_at_round_numbers(act):
    def gap(line):
        row = json.loads(act(f"compare {line} --format json").out)[1]
        return row["max_gap"], row["max_gap_x"]

    assert gap("tanh identity --range -1e-9:1e-9") == pytest.approx((1e-27 / 3, 1e-9), rel=1e-12, abs=0)
    assert gap("softplus silu") == (math.log(2), 0)
    assert gap("\"sigmoid'\" 'sigmoid(x)*(1-sigmoid(x))'") == (0, None)


@pytest.mark.parametrize("text", ["2*a", "1 + sin(x)"])
def test_a_sum_with_an_unknown_name_is_no_number(act, text):
    assert act(["eval", "relu", text]).refused("no number")


def test_past_a_thousand_solutions_the_first_are_listed_with_a_note(act):
    done = act("solve 'sin(x)' 0 --range 1:10000 --format json")
    assert [row["x"] for row in json.loads(done.out)] == pytest.approx([k * math.pi for k in range(1, 1001)])
    assert "only some" in done.err
