"""How formulas and derivatives are written: on cards, by `info --as`, and in LaTeX tables."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from actcli.core import get
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.reports.formula_text import derivative_of, formula_of
from actcli.phrases import printed_name
from actcli.write.escaping import make_encodable
from tests.curves.notations import by_act, by_c, by_numpy, printed
from tests.kernels.compiling import needs_cc


@pytest.mark.parametrize(
    ("text", "formula", "derivative"),
    [
        ("sigmoid", "1 / (1 + e^−x)", "σ(x)(1 − σ(x))"),
        ("softplus", "ln(1 + e^(beta·x)) / beta", "σ(beta·x)"),
        ("relu6", "clip(x, 0, 6)", "1 if 0 < x < 6, else 0"),
        ("x*x*x/6 - (x - 2)", "x·x·x/6 − (x − 2)", "x²/2 − 1"),
        ("(-x)^2 - -x^2", "(−x)² − (−x²)", "4x"),
        ("2/(3*x)", "2/(3x)", "−2/(3x²)"),
        ("x*tanh(e^x)", "x·tanh(e^x)", "tanh(e^x) + x·(1 − tanh²(e^x))·e^x"),
        ("x/sqrt(1+x^2)", "x / √(1 + x²)", "1 / (1 + x²)^(3/2)"),
        ("1 + (e) - x*sqrt(x)", "(1 + e) − x·√x", "−3·√x / 2"),
        ("x/sqrt(1+abs(x)^2)", "x / √(1 + |x|²)", "1 / (1 + x²)^(3/2)"),
        ("sqrt(1) + x", "√(1) + x", "1"),
        ("x^x", "x^x", "x^x·(ln(x) + 1)"),
        ("x*gelu_tanh(x)", "x·gelu_tanh(x)", "gelu_tanh(x) + x·gelu_tanh'(x)"),
        ("max(0.01x, x)", "max(0.01x, x)", "0.01 if 0.01x ≥ x, else 1"),
        ("log(x)", "ln(x)", "1/x if x ≥ 0, else undefined"),
        ("sin(x)/x if x != 0 else 1", "sin(x)/x if x ≠ 0, else 1", "(x·cos(x) − sin(x))/x² if x ≠ 0, else 0"),
        ("sigmoid(x/sigma):sigma=2", "sigmoid(x/sigma)", "sigmoid(x/sigma)(1 − sigmoid(x/sigma))/sigma"),
        ("Phi(x + phi):phi=2", "Φ(x + phi)", "Φ'(x + phi)"),
    ],
)
def test_a_card(text, formula, derivative):
    assert (formula_of(get(text)), derivative_of(get(text))) == (formula, derivative)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("silu --as text", "x·σ(x)"),
        ("silu:2 --as torch", "x * torch.sigmoid(2.0 * x)"),
        ("silu --as NumPy", "x / (1.0 + np.exp(-x))"),
        ("relu --as torch", "torch.relu(x)"),
        ("'min(x, 0)' --as torch", "torch.clamp(x, max=0.0)"),
        ("'x if a > 0 else 2x:a=0' --as text", "2x"),
        ("'e^(x/2) + e^(x/(2pi))' --as latex", r"e^{x/2} + e^{\frac{x}{2\pi}}"),
        ("leaky_relu --as c", "x > 0.0 ? x : 0.01 * x"),
        ("x/3 -d --as c", "0.3333333333333333"),
        ("laplace:-1,2 --as text", "Φ((x + 1)/2)"),
        ("silu --deriv2", "σ(x)(1 − σ(x))(2 + x·(1 − 2·σ(x)))"),
        ("silu:2 --wrt β", "x²·σ(2x)(1 − σ(2x))"),
        ("hard_tanh --wrt max", "1 if 1 < x, else 0"),
        (
            "elu --alpha 2 --as latex",
            r"\begin{cases} x & \text{if } x > 0 \\ 2(e^{x} - 1) & \text{otherwise} \end{cases}",
        ),
        ("'x*0.1*3 + 0.1234567890123456*x^2' -d", "0.3 + 0.2469135780246912x"),
    ],
)
def test_as_prints_one_expression_and_nothing_else(act, line, expected):
    done = act(f"info {line}")
    assert (done.status, done.out, done.err) == (0, expected + "\n", "")


# The formula, the order, a place where pieces meet, and the derivative there by its series.
JOINS = [
    ("where(x==0, 1, x/(1-exp(-x)))", 1, 0, 1 / 2),
    ("where(x==0, 1, x/(1-exp(-x)))", 2, 0, 1 / 6),
    ("1 if x == -2 else sin(x + 2)/(x + 2)", 2, -2, -1 / 3),
    ("max(x,0) + log1p(exp(-abs(x)))", 1, 0, 1 / 2),
    ("max(x - 0.3, 0) + min(x - 0.3, 0)", 1, 0.3, 1),
    ("sign(x)*log(1+abs(x))", 1, 0, 1),
    ("max(x, -2x)", 1, 0, 0),
    ("max(x/2, x) + max(x - 1, (x - 1)/4)", 1, 0, 3 / 4),
    ("max(x/2, x) + max(x - 1, (x - 1)/4)", 1, 1, 5 / 4),
    ("sqrt(relu(x))", 1, -1, 0),
    ("clip(x, -1, x)", 1, 3, 1),
    ("x if x <= 1/5 else 0", 1, 0.2, 0),  # the float 0.2 is over 1/5, and the float 1/3 under 1/3
    ("x if 1/3 > x else 0", 1, 1 / 3, 1),
    ("x if x != 1/3 else 0", 0, 1 / 3, 1 / 3),
    ("x^2/x", 1, 0, np.nan),
    ("logit", 1, 2, np.nan),
    ("atanh(x)", 1, -2, np.nan),
    ("log(x + 1) if x < 0 else log(2 - x)", 1, 3, np.nan),
    ("log(x) if x > 0 else x + log(x + 2)", 1, -1, 2),
    ("max(log(x), 0)", 0, -1, np.nan),
]


@pytest.mark.parametrize(("text", "order", "x", "expected"), JOINS)
def test_a_printed_derivative_holds_where_pieces_meet(text, order, x, expected):
    function, x = get(text), np.array([float(x)])
    got = [by_act(printed(function, form, order), x) for form in ("text", "latex")]
    got += [by_numpy(printed(function, "numpy", order), x), function.evaluate(x, order)]
    got += [by_act(derivative_of(function), x)] if order == 1 else []
    np.testing.assert_array_equal(got, np.full((len(got), 1), expected))


@needs_cc
def test_so_does_one_in_c(tmp_path):
    texts = [printed(get(text), "c", order) for text, order, _, _ in JOINS]
    every = by_c(texts, [x for _, _, x, _ in JOINS], tmp_path)
    np.testing.assert_array_equal(np.diagonal(every), [expected for *_, expected in JOINS])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("relu --as rust", "numpy"),
        ("softmax --as c", "whole vector"),
        ("relu --as c --format json", "card"),
        ("relu --wrt alpha", "no parameter"),
        ("'" + "mish(" * 30 + "x" + ")" * 30 + "' --deriv2", "too long"),
        ("'1e-200*(1e-200*x)' --deriv", "past float64"),
        ("'x if a == 0 else (e^(a*x) - 1)/a:a=0' --wrt a", "one formula"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(act, line, words):
    assert act(f"info {line}").refused(words)


def test_the_spelling_for_a_terminal_without_unicode_reads_back():
    text = formula_of(get("2pi + sqrt(x)*2 - tanh(x)^2*Phi(x) if x <= 3 else sigmoid(x)"))
    assert get(make_encodable(text, "ascii")).tree is get(text).tree


def test_a_legend_does_not_show_latex_commands():
    assert [printed_name(get(text)) for text in (r"\frac{x}{2}", "x / 2")] == ["x/2", "x / 2"]


def test_latex_tables_set_formulas_as_mathematics(act):
    assert r"sigmoid & $\frac{1}{1 + e^{-x}}$ &" in act("list --format latex").out
    assert r"softmax & $e^{z_k} / \sum_i" in act("list --format latex").out
    assert r"derivative & $\Phi(x) + x\,\varphi(x)$ \\" in act("info gelu --format latex").out
    assert r"parameters & $\beta = \mathrm{2}$" in act("info silu:2 --format latex").out
    assert r"x & $x^{3}$ & $\left(x^{3}\right)'$ & relu" in act("table x^b:b=3 relu -d --format latex").out
    assert r"& $e^{x}$ & my\_name" in act("compare e^x 'my_name = x' --format latex").out


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(act, tmp_path):
    tables = [
        act(f"{line} --format latex").out for line in ("list", "info xielu", "info glu", "info sparsemax")
    ]
    equations = [rf"\[{printed(each, 'latex', order)}\]" for each in ACTIVATIONS for order in range(3)]
    for preamble, body in (("", tables), (r"\usepackage{amsmath}", equations)):
        text = "\n".join(
            [r"\documentclass{article}", preamble, r"\begin{document}", *body, r"\end{document}"]
        )
        (tmp_path / "page.tex").write_text(text)
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "page.tex"], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, re.findall("^!.*", done.stdout, re.MULTILINE)
