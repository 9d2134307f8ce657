"""Every notation gives the tree of the plain spelling, whose values other tests hold to mpmath."""

import math
import random

import numpy as np
import pytest

from actcli.core import ActError, get


def tree(text):
    """With a heading, a formula is never swapped for the catalogue's function."""
    return get(text if text.startswith(("def ", "f(")) else f"f = {text}").tree


def pairs(table):
    return [line.strip().split("  ==  ") for line in table.strip().splitlines()]


MATHEMATICS = r"""
    2x  ==  2*x
    -2x^2  ==  -2*x**2
    2e-1x  ==  0.2*x
    2e^x  ==  2*exp(x)
    x tanh(x)  ==  x*tanh(x)
    xtanh(x)  ==  x*tanh(x)
    xe^-x  ==  x*exp(-x)
    2pix  ==  2*pi*x
    (x+1)(x-2)  ==  (x+1)*(x-2)
    x(1+x)  ==  x*(1+x)
    2x/3  ==  (2*x)/3
    a(x-1):a=2  ==  a*(x-1):a=2
    ax^2+bx:a=1,b=2  ==  a*x**2+b*x:a=1,b=2
    x^2(1-x)  ==  x**2*(1-x)
    x^2e^x  ==  x**2*exp(x)
    e^x sin(x)  ==  exp(x)*sin(x)
    e^(2)x  ==  exp(2)*x
    2^x^2  ==  2**(x**2)
    0.5x[1+erf(x/√2)]  ==  0.5*x*(1+erf(x/sqrt(2)))
    x/(1+|x|)  ==  x/(1+abs(x))
    ||x|-1|  ==  abs(abs(x)-1)
    x|x|+2|x||x-1|  ==  x*abs(x)+2*abs(x)*abs(x-1)
    |x(2|x|-1)|  ==  abs(x*(2*abs(x)-1))
    ln|x|/2  ==  log(abs(x))/2
    √x²  ==  sqrt(x**2)
    √(x)²  ==  sqrt(x)**2
    √x tanh(x)  ==  sqrt(x)*tanh(x)
    x^3/6 + e^x/(1+x) + e^x / 2 + √x/2  ==  x**3/6 + exp(x)/(1+x) + exp(x)/2 + sqrt(x)/2
    (e-1)x + (2)x + (x>0)+(x>1)  ==  (e-1)*x + 2*x + (x>0)+(x>1)
    x⁻¹+x²³  ==  x**-1+x**23
    1/(1+e⁻ˣ)  ==  1/(1+exp(-x))
    ½x  ==  1/2*x
    1 − tanh²(x)  ==  1-tanh(x)**2
    sin^2 x  ==  sin(x)**2
    sin 2x cos x  ==  sin(2*x)*cos(x)
    sin x * 2  ==  sin(x)*2
    log₂(x)  ==  log2(x)
    σ′(x)·Φ(x)×π÷2  ==  sigmoid'(x)*Phi(x)*pi/2
    xσ(βx):beta=2  ==  x*sigmoid(beta*x):β=2
    α₁x+β_max:α_1=1,beta_max=2  ==  alpha_1*x+beta_max:1,2
    x if x > 0, else 0.5x  ==  x if x > 0 else 0.5*x
    x if x > 0, 0.5x otherwise  ==  x if x > 0 else 0.5*x
    x, if 0 < x, 0.5x if x ≤ 0  ==  x if 0 < x else 0.5*x
    max(x if x > 0, 1 if x <= 0, 2)  ==  max(x if x > 0 else 1, 2)
    1 if x = 0, else x  ==  1 if x == 0 else x
    x - 1.1×10^-7  ==  x - 1.1e-7
    max（0，x）＋１  ==  max(0, x) + 1
    𝑥/(1+𝑒^−𝑥)  ==  x/(1+exp(-x))
    f(z) = 1/(1+e^-z)  ==  1/(1+exp(-x))
    f(a, x) = a^x:2  ==  a**x:2
    gelu - tanh^2  ==  gelu(x) - tanh(x)**2
"""
LATEX = r"""
    \frac{1}{1+e^{-x}}  ==  1/(1+exp(-x))
    \dfrac12x  ==  1/2*x
    \frac{x}{2}(1+x)  ==  x/2*(1+x)
    {x \over 1+x}  ==  x/(1+x)
    e^{2}x  ==  exp(2)*x
    e^x\tanh x  ==  exp(x)*tanh(x)
    \sqrt{x}\sqrt[3]{x}\sqrt[4]{x}  ==  sqrt(x)*cbrt(x)*x**(1/4)
    x \cdot \tanh\left(\ln(1+e^x)\right)  ==  x*tanh(log(1+exp(x)))
    x\,\Bigl[1+\operatorname{erf}\bigl(x\bigr)\Bigr]  ==  x*(1+erf(x))
    \max\left\{0, x\right\}  ==  max(0, x)
    \left|2\left|x\right|-1\right| + \lvert x\rvert  ==  abs(2*abs(x)-1) + abs(x)
    \exp{-x}~\sin^{2}\pi x  ==  exp(-x)*sin(pi*x)**2
    \text{Leaky ReLU}(2x) + \mathrm{hard\_tanh}(x) + {\rm ReLU}(x-1)  ==  leaky_relu(2*x) + hardtanh(x) + relu(x-1)
    \mathrm{e}^{-kx}:k=2  ==  exp(-k*x):k=2
    \alpha_{p}x + \varepsilon:alpha_p=1,ε=2  ==  alpha_p*x + epsilon:1,2
    \sigma^{\prime\prime}(x) + \log_{10} x  ==  sigmoid''(x) + log10(x)
    x\mathbb{1}_{x \ge 0} + \mathbf{1}[x < 0]  ==  x*(x >= 0) + (x < 0)
    \phi(x) + \varphi(x)  ==  φ(x) + φ(x)
    \begin{cases} x, & x > 0 \\ 2x, & \text{otherwise.} \end{cases}  ==  x if x > 0 else 2*x
    \begin{cases} x & \text{if $x \ge 0$} \\[2pt] 0 & \text{if } 0 > x \\ \end{cases}  ==  x if x >= 0 else 0
    \begin{cases}0&{\text{for }}x<0\\x&{\text{for }}x\geq 0\end{cases}  ==  0 if x < 0 else x
    2\begin{cases} 0 & x \le -1 \\ x & -1 < x < 1 \\ 1 & x \ge 1 \end{cases}  ==  2*(0 if x <= -1 else x if -1 < x < 1 else 1)
    \left\{\begin{array}{ll} x & (x > 0) \\ 0 & (x \leq 0) \end{array}\right.  ==  x if x > 0 else 0
    \begin{cases} x & x > 0 \\ 1 & x < 0 \end{cases}  ==  x if x > 0 else 1 if x < 0 else undefined
"""
CODE = r"""
    lambda z: np.maximum(0.25*z, z)  ==  max(0.25*x, x)
    lambda t, b=2: t*b  ==  x*b:2
    def forward(self, input: Tensor) -> Tensor: return input * 2  # double  ==  x*2
    return x * F.relu6(x + 3., inplace=True) / 6.;  ==  x*relu6(x + 3)/6
    x * torch.sigmoid(self.threshold * x):2  ==  x*sigmoid(threshold*x):threshold=2
    x*(1.702*x).sigmoid()  ==  x*sigmoid(1.702*x)
    -x.abs().pow(2)  ==  -abs(x)**2
    x.mul_(F.softplus(x).tanh())  ==  x*tanh(softplus(x))
    x.add_(3).clamp_(0, 6).div_(6)  ==  clip(x + 3, 0, 6)/6
    x.clamp_min(0) + x.clamp(max=1).neg()  ==  max(x, 0) + -min(x, 1)
    x.where(x > 0, 2)  ==  x if x > 0 else 2
    (x > 0).float() + x.gt(1).to(torch.int8) + x.to(x.dtype)  ==  (x > 0) + (x > 1) + x
    F.gelu(x, approximate='tanh') + F.gelu(x, approximate="none")  ==  gelu_tanh(x) + gelu(x)
    jax.nn.gelu(x) + jax.nn.gelu(x, approximate=False) + nn.gelu(x)  ==  gelu_tanh(x) + gelu(x) + gelu_tanh(x)
    tf.nn.gelu(x) + tf.nn.gelu(x, True)  ==  gelu(x) + gelu_tanh(x)
    nn.GELU()(2*x) + nn.LeakyReLU(0.5, False) + ELU(alpha=2)(-x)  ==  gelu(2*x) + leaky_relu(x, 0.5) + elu(-x, 2)
    nn.PReLU(3, 0.5)  ==  prelu(x, 0.5)
    F.softplus(x, 2, 5)  ==  x if 2*x > 5 else softplus(x, 2)
    torch.max(x, torch.zeros_like(x)) + x.min(2*x)  ==  max(x, 0) + min(x, 2*x)
    torch.max(x, torch.tensor(1., dtype=x.dtype, device=x.device))  ==  max(x, 1)
    np.clip(x, 0, None) + np.clip(x, -np.inf, 1)  ==  max(x, 0) + min(x, 1)
    ((x>0)&(x<1))*x  ==  (x > 0 and x < 1)*x
    np.where(~(x>0)|(x>2)&(x<3), 1, x)  ==  1 if not x > 0 or x > 2 and x < 3 else x
    np.logical_or(x < 0, np.logical_not(x < 1))  ==  x < 0 or not x < 1
    x < 0 || !(x < 1) && x != 2 ? 0.5f : x > 3 ? 1 : x  ==  0.5 if x < 0 or not x < 1 and x != 2 else 1 if x > 3 else x
    fmaf(0x1.8p-1, x, 0.5f)  ==  0.75*x + 0.5
    0.1f*x  ==  0.100000001490116119384765625*x
    0.5f*x:f=2  ==  0.5*f*x:f=2
    erff(x*M_SQRT1_2) + std::max(__expf(x), 1.f)  ==  erf(x*sqrt(0.5)) + max(exp(x), 1)
    math.log(x, 2) + math.log(x) + np.arcsinh(x)  ==  log(x)/log(2) + log(x) + asinh(x)
    scipy.special.expit(x) * norm.cdf(x)  ==  logistic(x)*Phi(x)
    np.heaviside(x, 0.5)  ==  0 if x < 0 else 0.5 if x == 0 else 1
    input * keras.ops.gelu(input) + tf.cast(input > 0, tf.float32)  ==  x*gelu_tanh(x) + (x > 0)
    np.e - x + e**x/2 + (x > 0 ? 4/2 : 1.0/3)  ==  (e) - x + exp(x)/2 + (4/2 if x > 0 else 1/3)
    x.ge(0) & x.le(1) | x.lt(-1) & x.gt(-2)  ==  ((x >= 0) and (x <= 1)) or ((x < -1) and (x > -2))
    1./(1 + x.^2)  ==  1/(1 + x**2)
"""


@pytest.mark.parametrize(("typed", "plain"), pairs(MATHEMATICS) + pairs(LATEX) + pairs(CODE))
def test_each_notation_gives_the_plain_tree(typed, plain):
    assert tree(typed) is tree(plain)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (r"$f(x) = x^2$.", "f"),
        (r"$$\text{GELU}(x) \approx x^2,$$", "GELU"),
        (r"\[ g(x) := x^2 \]", "g"),
        (r"{\displaystyle \sigma (x)={x^{2}}}", "sigma"),
        (r"\begin{equation} y &= x^2 \label{eq:square} \end{equation}", "y"),
        (r"\operatorname {swish} _{\beta }(x) \doteq x^2", "swish_beta"),
        ("h-swish 2(x) = x^2", "h-swish 2"),
        ("square = lambda x: x**2", "square"),
    ],
)
def test_a_heading_names_the_formula(text, name):
    assert (get(text).name, get(text)(3)) == (name, 9)


def test_a_heading_orders_the_parameters_and_gives_defaults():
    assert get("f(x, b, a) = a*x + b:1,2").settings == {"b": 1, "a": 2}
    assert get("def f(x, a=1/4, inplace=False, b=3): return a*x + b:b=5").settings == {"a": 0.25, "b": 5}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tf.nn.leaky_relu(x)", -0.4),
        ("keras.activations.leaky_relu(x)", -0.4),
        ("jax.nn.leaky_relu(x)", -0.02),
        ("K.sqrt(x)", 0),
        ("cbrt(4x)", -2),
        (r"\sqrt[5]{16x}", -2),
        ("exp2(x)", 0.25),
        ("copysign(3, x) + copysign(x, 1)", -1),
        ("hypot(1.5, x)", 2.5),
        ("logaddexp(x, 0)", math.log1p(math.exp(-2))),
        ("logaddexp(0, 400x) + logaddexp(-500x, 1)", 1000),
        ("asin(x/2) + asin(x/4)", -2 * math.pi / 3),
        ("acos(x/2) + acos(x/4) + acos(-x/2)", 5 * math.pi / 3),
        ("acosh(-x) * sech(x)", math.acosh(2) / math.cosh(2)),
        ("acosh(x)", math.nan),
        ("x*M_LN2*M_SQRT2*M_2_SQRTPI", -4 * math.log(2) * math.sqrt(2 / math.pi)),
    ],
)
def test_values_at_minus_two(text, expected):
    assert get(text)(-2) == pytest.approx(expected, rel=1e-15, nan_ok=True)


@pytest.mark.parametrize(
    ("text", "apart", "together"),
    [
        ("1/2x", "(1/2)*x", "1/(2x)"),
        ("6/2(1+x)", "(6/2)*(1+x)", "6/(2(1+x))"),
        ("1 + x/2 tanh(x)", "(x/2)*tanh(x)", "x/(2 tanh(x))"),
        ("e^2x", "(e^2)*x", "e^(2x)"),
        ("e^-2 x", "(e^-2)*x", "e^(-2 x)"),
        ("x^2x", "(x^2)*x", "x^(2x)"),
        ("2^x(1+x)", "(2^x)*(1+x)", "2^(x(1+x))"),
        ("√2x", "(√2)*x", "√(2x)"),
        ("√2 x", "(√2)*x", "√(2 x)"),
        ("(1+x)^1/2", "((1+x)^1)/2", "(1+x)^(1/2)"),
        ("e^-x²/2", "(e^-x²)/2", "e^(-x²/2)"),
        ("√2/π*x", "(√2)/π", "√(2/π)"),
        ("x/√1+x²", "(√1)+x²", "√(1+x²)"),
        ("√x²+1", "(√x²)+1", "√(x²+1)"),
        ("sin x/2", "(sin x)/2", "sin(x/2)"),
        ("sin 2*x", "(sin 2)*x", "sin(2*x)"),
        ("ln 2 x", "(ln 2)*x", "ln(2 x)"),
        ("tanh x (1-x)", "(tanh x)*(1-x)", "tanh(x (1-x))"),
    ],
)
def test_two_readings_are_both_shown(text, apart, together):
    with pytest.raises(ActError, match="two ways") as caught:
        get(text)
    assert caught.value.hint == f"Write {apart!r} or {together!r}."
    assert get(apart)(0.7) != get(together)(0.7)


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("x*tanh^-1(x)", 3, "inverse"),
        ("tanh^n(x):n=2", 1, "power"),
        (r"\exp^{x}", 1, "power"),
        ("1+exp -x", 3, "brackets"),
        (r"x\tanh + 1", 2, "brackets"),
        ("ln(1+ex)", 6, r"e\^x"),
        ("1+e(-x)", 4, "raised"),
        ("x*sigmoid(bx):2", 11, r"b\*x"),
        ("a(x-1):2", 1, ":a=1"),
        ("|2|x|-1|", 1, "two ways"),
        ("1+|x", 3, "never closed"),
        ("(x]", 1, "never closed"),
        ("2½x", 2, "added or multiplied"),
        ("x^{2}^{3}", 6, "power follows"),
        ("x 2", 3, "operator"),
        ("x//2", 2, "operators"),
        ("(sigmoid+tanh)(2x)", 1, "applied"),
        ("x*phi(x)", 3, "Φ or φ"),
        ("x + 1 = 2", 7, "solve"),
        ("√x + σ²", 6, "σ"),
        (r"x\pm 1", 2, "command"),
        (r"\begin{cases} x & 1 \end{cases}", 19, "condition"),
        ("x if x > 0, 1 if x < 0", 23, "no else"),
        ("lambda z: x*z", 11, "called z"),
        ("lambda t, t*b", 14, "too soon"),
        ("x[0]", 2, "array"),
        ("x[x>0]", 2, "array"),
        ("x - np.max(x, -1)", 5, "whole array"),
        ("jnp.min(x, 0)", 1, "whole array"),
        ("torch.max(x, 0)", 1, "whole array"),
        ("x.max(0)", 1, "whole array"),
        ("x/np.sum(x)", 3, "whole array"),
        ("np.maximum(x, 0, x)", 1, r"maximum\(a, b\)"),
        ("F.silu(x, 2)", 1, r"silu\(a\)"),
        ("tf.nn.elu(x, 2)", 1, r"elu\(a\)"),
        ("np.identity(x)", 1, "matrix"),
        ("x.add(1, alpha=2)", 1, r"add\(a, b\)"),
        ("x.exponential_()", 1, "method"),
        ("x.to(torch.int8)", 1, "round"),
        ("torch.tensor(x, dtype=torch.int8)", 1, "tensor"),
        ("F.rrelu(x, 0.1, 0.3, True)", 1, "no number"),
        ("F.gelu(x, approximate='sigmoid')", 1, "approximate"),
        ("x * F.relu(x, inplace=True)", 5, "overwrites"),
        ("F.relu(x, True) - x", 1, "overwrites"),
        ("x.sigmoid_() * x", 1, "overwrites"),
        ("self.relu(x + 3)", 1, "any function"),
        ("self.e * x", 1, "another name"),
        ("K.hard_sigmoid(x)", 1, "Keras 2"),
        ("jax.lax.clamp(0, x, 6)", 1, "jax.lax"),
        ("x·σ(x) (2)", 8, "equation's number"),
        ("x·σ(x) [12]", 8, "equation's number"),
        (r"\frac{x}{2} \quad (3-1)", 19, "equation's number"),
        ("1/(1 + e − x)", 8, "PDF"),
        ("tanh−1(x)", 1, "inverse"),
        ("x^+ - 1", 3, "positive"),
        ("x^- ln(x)", 3, "negative"),
        (r"tanh(\varsigma(x))", 6, "unknown"),
        ("fmaxf(x, 0) * (1 / 6)", 16, "whole numbers"),
        ("0.5f*pow(x, 1/3)", 13, "whole numbers"),
        ("0 < x < 1 ? x : 0", 7, "chain"),
        ("F.leaky_relu(x, True)", 1, "no number"),
        ("((x > 0) + (x > 1)).float()", 10, "logical or"),
        ("((x > 0) ^ (x > 1))*x", 10, "exclusive"),
        ("K.relu(x, alpha=0.1)", 1, r"relu\(a\)"),
        ("sig(x)", 1, "Write it out"),
        ("x*a + b:b=3", None, "If it is a parameter.*:a=1,b=3"),
        ("LeakyReLU(0.2)(x)", 1, r"LeakyReLU\(x, 0.2\)"),
        ("x*1e39f", 3, "float32"),
    ],
)
def test_what_could_be_another_function_is_refused_at_its_place(text, column, words):
    with pytest.raises(ActError, match=words) as caught:
        get(text)
    assert caught.value.column == column


@pytest.mark.parametrize("name", ["σ", r"\sigma", "threshold", "step", "softcap", "φ"])
def test_a_given_parameter_wins_and_a_bare_one_asks(name):
    assert get(f"x/{name} + {name}(x - 1):{name}=2")(4) == 8
    with pytest.raises(ActError, match="function or a parameter"):
        get(f"x/{name}:2")


def test_names_that_are_also_functions():
    assert get("σ").name == "sigmoid"
    assert get("tanh*x:tanh=3")(2) == 6
    assert get("min(max(x, min), max):min=-1,max=1")([-5, 5]).tolist() == [-1, 1]
    assert get("x/sigma:2")(4) == 2
    assert get("x*ex:ex=3")(2) == 6
    assert get("gelu - tanh").source
    assert get("silu：β＝2").label == get("silu").bind(β=2).label == "silu:beta=2"


def test_a_number_that_the_text_holds_is_read_once_as_an_input_is():
    assert get(r"1 if x < -1\times 10^{-6} else 0")([-1e-6, np.nextafter(-1e-6, -1)]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("(", ")"),
        ("exp(", ")"),
        (r"\frac{1}{", "}"),
        ("|", "|"),
        ("√", ""),
        ("sin ", ""),
        ("x^", ""),
        ("-", ""),
        ("tanh^(", ")"),
    ],
)
def test_nesting_is_read_up_to_its_limit(opening, closing):
    assert get(opening * 95 + "x" + closing * 95).tree.has_x
    with pytest.raises(ActError, match="past the limit"):
        get(opening * 101 + "x" + closing * 101)


def test_fuzzing_gives_a_function_or_a_mistake_within_the_text(thorough):
    samples = [text for pair in pairs(MATHEMATICS) + pairs(LATEX) + pairs(CODE) for text in pair]
    rng, accepted = random.Random(0), 0
    for _ in range(400_000 if thorough else 4000):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            other, at, start = rng.choice(samples), rng.randint(0, len(text)), rng.randint(0, 30)
            text = (
                text[:at]
                + other[start : start + rng.choice([0, 1, 2, 7])]
                + text[at + rng.choice([0, 1, 5]) :]
            )
        try:
            accepted += get(text) is not None
        except ActError as error:
            assert 1 <= (error.column or 1) <= len(text) + 1, text
    assert accepted > 400
