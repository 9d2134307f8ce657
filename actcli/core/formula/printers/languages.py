"""How NumPy, PyTorch and C spell each operation: a record for each language."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from actcli.core.formula.tree import (
    Node,
    X,
    is_fractional_power,
    node,
    rebuild,
    substitute,
    topological_order,
)

CHOICE, LOGIC, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)  # how tightly each binds


class Operator(NamedTuple):
    template: str
    binding: int
    operands: tuple[int, ...]  # how tightly each must bind to go without brackets


class Language(NamedTuple):
    prefix: str
    spellings: Mapping[str, str | Operator]  # a template for each operation that is not prefix + name(…)
    lacks: Sequence[str]  # the functions that it needs written out
    infinity: str
    nan: str
    array_of: str = "{}"  # a template that gives a number the shape and type of x
    adapt: Callable[[Node], Node] = lambda each: each
    in_float32: bool = False  # numbers are written as C's 0.1f


def name_of(each: Node) -> str:
    name: str = each.value.name if each.op == "call" else each.value
    return name if each.op in ("call", "apply", "compare") else each.op


# In forms that neither cancel nor overflow.
WRITTEN_OUT = {
    "sigmoid": "1/(1 + exp(-x))",
    "softplus": "max(x, 0) + log1p(exp(-abs(x)))",
    "Phi": "erfc(-x/sqrt(2))/2",
    "phi": "exp(-x^2/2)/sqrt(2*pi)",
    "sech2": "1/cosh(x)^2",
    "sign": "1 if x > 0 else -1 if x < 0 else 0",
    "clip": "min(max(x, y), z)",
}
_ARITHMETIC = {
    "add": Operator("{} + {}", SUM, (SUM, PRODUCT)),
    "sub": Operator("{} - {}", SUM, (SUM, PRODUCT)),
    "mul": Operator("{} * {}", PRODUCT, (PRODUCT, SIGN)),
    "div": Operator("{} / {}", PRODUCT, (PRODUCT, SIGN)),
    "neg": Operator("-{}", SIGN, (POWER,)),
} | {sign: Operator(f"{{}} {sign} {{}}", COMPARISON, (SUM, SUM)) for sign in "< <= > >= == !=".split()}  # noqa: SIM905
_PYTHON = _ARITHMETIC | {
    "pow": Operator("{}**{}", POWER, (ATOM, SIGN)),
    "and": Operator("{} & {}", LOGIC, (SIGN, SIGN)),
    "or": Operator("{} | {}", LOGIC, (SIGN, SIGN)),
    "not": Operator("~{}", SIGN, (ATOM,)),
}

NUMPY = Language(
    "np.",
    _PYTHON
    | {f"a{name}": f"np.arc{name}({{}})" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
    | {name: f"np.vectorize(math.{name})({{}})" for name in ("erf", "erfc")}
    | {
        "if": "np.where({}, {}, {})",
        "max": "np.maximum({}, {})",
        "min": "np.minimum({}, {})",
        "softplus": "np.logaddexp(0.0, {})",
    },
    lacks=("sigmoid", "Phi", "phi", "sech2", "sech", "rsqrt"),
    infinity="np.inf",
    nan="np.nan",
    array_of="np.full_like(x, {}, dtype=float)",
)


def _with_tensors(each: Node) -> Node:
    """PyTorch takes a plain number only in some places, and of two alone it would make float32."""
    name, constants = name_of(each), [arg for arg in each.args if not arg.has_x]
    if name in ("max", "min") and len(constants) == 1:
        tensor = next(arg for arg in each.args if arg.has_x)
        if name == "max" and constants[0].value == 0:
            return node("relu", tensor)
        return node("at_least" if name == "max" else "at_most", tensor, *constants)
    if name == "if":
        each = _with_pieces_kept_in_range(each)
    if name == "if" and len(constants) == 2:
        return node("if", each.args[0], node("array", each.args[1], X), each.args[2])
    if name in ("logaddexp", "hypot", "copysign") or (name == "clip" and constants != list(each.args[1:])):
        return rebuild(each, [arg if arg.has_x else node("array", arg, X) for arg in each.args])
    return each


def _with_pieces_kept_in_range(choice: Node) -> Node:
    """Autograd gives NaN where the piece that is not taken overflows, as e^x does in an ELU."""
    condition, *pieces = choice.args
    if condition.value not in ("<", "<=", ">", ">=") or condition.args[0] is not X or condition.args[1].has_x:
        return choice
    clamps = ("at_least", "at_most") if condition.value[0] == ">" else ("at_most", "at_least")
    for at, clamp in enumerate(clamps):
        if any(
            each.op in ("apply", "call") or is_fractional_power(each)
            for each in topological_order(pieces[at])
        ):
            pieces[at] = substitute(pieces[at], {}, node(clamp, X, condition.args[1]))
    return node("if", condition, *pieces)


TORCH = Language(
    "torch.",
    _PYTHON
    | {
        "if": "torch.where({}, {}, {})",
        "max": "torch.maximum({}, {})",
        "min": "torch.minimum({}, {})",
        "at_least": "torch.clamp({}, min={})",
        "at_most": "torch.clamp({}, max={})",
        "clip": "torch.clamp({}, {}, {})",
        "softplus": "torch.logaddexp({}, torch.zeros_like(x))",  # F.softplus is cut off at 20
    },
    lacks=("Phi", "phi", "sech2", "sech", "cbrt"),  # ndtr loses its left tail
    infinity="torch.inf",
    nan="torch.nan",
    array_of="torch.full_like(x, {})",
    adapt=_with_tensors,
)

C = Language(
    "",
    _ARITHMETIC
    | {
        "and": Operator("{} && {}", LOGIC, (COMPARISON, COMPARISON)),
        "or": Operator("{} || {}", LOGIC, (COMPARISON, COMPARISON)),
        "not": Operator("!{}", SIGN, (ATOM,)),
        "if": Operator("{} ? {} : {}", CHOICE, (LOGIC, LOGIC, CHOICE)),
        "abs": "fabs({})",
        "max": "fmax({}, {})",
        "min": "fmin({}, {})",
    },
    lacks=(*WRITTEN_OUT, "sech", "rsqrt", "square", "logaddexp"),
    infinity="INFINITY",
    nan="NAN",
)
C_FLOAT = C._replace(in_float32=True)  # for plain arithmetic, since its functions would still be double's
