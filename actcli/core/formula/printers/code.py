"""A tree as one expression of NumPy, PyTorch or C. A language is a record of how it spells each operation."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from actcli.core.formula.algebra import negate
from actcli.core.formula.conditions import as_value, is_condition
from actcli.core.formula.expression import value_of_constant
from actcli.core.formula.lowering import lower
from actcli.core.formula.printers.text import Printed, digits_of
from actcli.core.formula.reading.grammar import parse_definition
from actcli.core.formula.textbook import Rules
from actcli.core.formula.tree import ONE, Node, X, fold, node, rebuild, substitute

_CHOICE, _LOGIC, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(8)  # how tightly each binds
_LONGEST = 100_000  # characters; shared subtrees can double an expression at every level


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


# In forms that neither cancel nor overflow.
_WRITTEN_OUT = {
    "sigmoid": "1/(1 + exp(-x))",
    "softplus": "max(x, 0) + log1p(exp(-abs(x)))",
    "Phi": "erfc(-x/sqrt(2))/2",
    "phi": "exp(-x^2/2)/sqrt(2*pi)",
    "sech2": "1/cosh(x)^2",
    "sign": "1 if x > 0 else -1 if x < 0 else 0",
    "clip": "min(max(x, y), z)",
}
_ARITHMETIC = {
    "add": Operator("{} + {}", _SUM, (_SUM, _PRODUCT)),
    "sub": Operator("{} - {}", _SUM, (_SUM, _PRODUCT)),
    "mul": Operator("{} * {}", _PRODUCT, (_PRODUCT, _SIGN)),
    "div": Operator("{} / {}", _PRODUCT, (_PRODUCT, _SIGN)),
    "neg": Operator("-{}", _SIGN, (_POWER,)),
} | {sign: Operator(f"{{}} {sign} {{}}", _COMPARISON, (_SUM, _SUM)) for sign in "< <= > >= == !=".split()}  # noqa: SIM905
_PYTHON = _ARITHMETIC | {
    "pow": Operator("{}**{}", _POWER, (_ATOM, _SIGN)),
    "and": Operator("{} & {}", _LOGIC, (_SIGN, _SIGN)),
    "or": Operator("{} | {}", _LOGIC, (_SIGN, _SIGN)),
    "not": Operator("~{}", _SIGN, (_ATOM,)),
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
    name, constants = _name_of(each), [arg for arg in each.args if not arg.has_x]
    if name in ("max", "min") and len(constants) == 1:
        tensor = next(arg for arg in each.args if arg.has_x)
        if name == "max" and constants[0].value == 0:
            return node("relu", tensor)
        return node("at_least" if name == "max" else "at_most", tensor, *constants)
    if name == "if" and len(constants) == 2:
        return node("if", each.args[0], node("array", each.args[1], X), each.args[2])
    if name in ("logaddexp", "hypot", "copysign") or (name == "clip" and constants != list(each.args[1:])):
        return rebuild(each, [arg if arg.has_x else node("array", arg, X) for arg in each.args])
    return each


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
        "and": Operator("{} && {}", _LOGIC, (_COMPARISON, _COMPARISON)),
        "or": Operator("{} || {}", _LOGIC, (_COMPARISON, _COMPARISON)),
        "not": Operator("!{}", _SIGN, (_ATOM,)),
        "if": Operator("{} ? {} : {}", _CHOICE, (_LOGIC, _LOGIC, _CHOICE)),
        "abs": "fabs({})",
        "max": "fmax({}, {})",
        "min": "fmin({}, {})",
    },
    lacks=(*_WRITTEN_OUT, "sech", "rsqrt", "square", "logaddexp"),
    infinity="INFINITY",
    nan="NAN",
)


def as_code(root: Node, language: Language) -> str:
    """Empty if it is too long. The tree has no parameters, and calls only what every formula knows."""
    tree = Rules(for_code=True).written_out(root, keeps=lambda callee: callee.name not in language.lacks)
    tree = fold(tree, lambda each, args: _in_its_functions(rebuild(each, args), language))
    tree = fold(tree, lambda each, args: _with_fewer_brackets(rebuild(each, args)))
    tree = fold(_with_constants_worked_out(tree), lambda each, args: language.adapt(rebuild(each, args)))
    try:
        text = fold(tree, lambda each, args: _render(each, args, language)).text
    except OverflowError:
        return ""
    return text if tree.has_x else language.array_of.format(text)


def _name_of(each: Node) -> str:
    name: str = each.value.name if each.op == "call" else each.value
    return name if each.op in ("call", "apply", "compare") else each.op


def _in_its_functions(each: Node, language: Language) -> Node:
    if (name := _name_of(each)) not in language.lacks:
        return each
    others = dict(zip("yz", each.args[1:], strict=False))
    return substitute(parse_definition(_WRITTEN_OUT[name], others), others, each.args[0])


def _with_fewer_brackets(each: Node) -> Node:
    if each.op == "mul" and each.args[1].op == "div" and each.args[1].args[0] is ONE:  # a·(1/b)
        return node("div", each.args[0], each.args[1].args[1])
    return _negated(each.args[0]) if each.op == "neg" else each


def _negated(each: Node) -> Node:
    """−a·b, which needs no brackets, for −(a·b)."""
    return (
        rebuild(each, [_negated(each.args[0]), each.args[1]]) if each.op in ("mul", "div") else negate(each)
    )


def _with_constants_worked_out(root: Node) -> Node:
    """Each part with no x becomes a float, correctly rounded, and each condition with no x is decided."""

    def value_of(each: Node) -> float:
        return float(each.value) if each.op == "number" else value_of_constant(lower(as_value(each)))[0]

    def as_float(each: Node) -> Node:
        if each.has_x or each.op == "float" or (each.op == "number" and abs(each.value) < 2**1023):
            return each
        return node("float", value=repr(value_of_constant(lower(each))[0]))

    def work_out(each: Node, args: Sequence[Node]) -> Node:
        if not each.has_x:
            return each
        if each.op == "if" and not args[0].has_x:
            return args[1] if value_of(args[0]) else args[2]
        if each.op in ("and", "or") and (fixed := [arg for arg in args if not arg.has_x]):
            decides = bool(value_of(fixed[0])) == (each.op == "or")
            return fixed[0] if decides else args[1] if args[0] is fixed[0] else args[0]
        if not any(arg.has_x for arg in args):
            return rebuild(each, args)
        return rebuild(each, [arg if is_condition(arg) else as_float(arg) for arg in args])

    return as_float(fold(root, work_out))


def _render(each: Node, args: Sequence[Printed], language: Language) -> Printed:
    if sum(len(arg.text) for arg in args) > _LONGEST:
        raise OverflowError
    if each.op in ("number", "float"):
        return _number(each.value if each.op == "number" else float(each.value), language)
    if each is X:
        return Printed("x", _ATOM)
    if each.op == "pow" and each.args[1].op == "number" and args[1].text.removesuffix(".0").isdigit():
        args = [args[0], Printed(args[1].text.removesuffix(".0"), _ATOM)]
    spelling = language.array_of if each.op == "array" else language.spellings.get(_name_of(each))
    if isinstance(spelling, Operator):
        bracketed = zip(args, spelling.operands, strict=True)
        texts = [arg.text if arg.binding >= least else f"({arg.text})" for arg, least in bracketed]
        return Printed(spelling.template.format(*texts), spelling.binding)
    template = spelling or f"{language.prefix}{_name_of(each)}({', '.join(['{}'] * len(args))})"
    return Printed(template.format(*(arg.text for arg in args)), _ATOM)


def _number(value: Fraction | float, language: Language) -> Printed:
    if isinstance(value, float) and not math.isfinite(value):
        size = language.nan if math.isnan(value) else language.infinity
    else:
        size = digits_of(abs(Fraction(value)))
    size += ".0" if size.isdigit() else ""  # C would divide whole numbers as integers
    return Printed(f"-{size}", _SIGN) if value < 0 else Printed(size, _ATOM)
