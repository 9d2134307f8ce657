"""How a user's text names a function: from the catalogue, or as a formula."""

import copyreg
import math
import re
from collections.abc import Collection, Iterator
from itertools import product

from actcli import limits
from actcli.core.activation import Activation
from actcli.core.function import plain_name
from actcli.core.functions.catalogue import AnyFunction, closest_name, find
from actcli.core.vector_function import VectorFunction
from actcli.errors import FunctionError, format_count, quote

_GATES = {"swiglu": "silu", "geglu": "gelu", "reglu": "relu"}
_PUNCTUATION = str.maketrans("：，、＝−", ":,,=-")


def get(text: str) -> AnyFunction:
    """The function that `name[:parameters]` or a formula stands for. A name's case, `_` and `-` are free.

    >>> get("LeakyReLU:0.2")([-1, 3])
    array([-0.2,  3. ])
    >>> get("hard_tanh:min=-2,max=2")
    <Activation hard_tanh:min=-2,max=2>
    >>> get("x*sigmoid(b*x):b=2").deriv([0, 40])
    array([0.5, 1. ])
    >>> get("sigmod")
    Traceback (most recent call last):
    actcli.errors.FunctionError: unknown function 'sigmod'. Did you mean sigmoid?
    """
    function, *others = functions_named(text)
    if others:
        raise FunctionError(f"{quote(text)} stands for several functions.", "Give each parameter one value.")
    return function.complete()


def functions_named(
    text: str, given_elsewhere: Collection[str] = (), may_be_equation: bool = False
) -> list[AnyFunction]:
    """A function for each combination of the parameters' values. A formula may still lack some values."""
    name, *rest = re.split("[:：](?![:=])", text, maxsplit=1)
    if gate := _GATES.get(name.strip().lower().replace("_", "").replace("-", "")):
        raise FunctionError(
            f"libraries disagree on which half of {name.strip()}'s input is the gate.",
            f"Name both: act eval {gate} -i GATE --times UP.",
        )
    function, arguments = find(name), "".join(rest)
    if function is None:
        function, arguments = _formula(text, given_elsewhere, may_be_equation)
    lists = _values_of_parameters(function, arguments)
    limits.FUNCTIONS.check(math.prod(map(len, lists.values())))
    return [function.bind(**dict(zip(lists, values, strict=True))) for values in product(*lists.values())]


def _formula(text: str, given_elsewhere: Collection[str], may_be_equation: bool) -> tuple[Activation, str]:
    """The formula, and the text of its parameters."""
    from actcli.core.user_formulas import TypedFormula

    typed = TypedFormula(text)
    given = {*given_elsewhere, *(plain_name(name) for name, _ in _split(typed.arguments) if name)}
    is_one_name = re.fullmatch(r"[^\W\d][\w -]*", typed.source) and typed.source.isascii()
    try:
        equation = typed.as_equation(given) if may_be_equation else None
        function = equation or typed.as_function(given, exact_decimals=may_be_equation)
        if function.tree.has_x or given.issuperset(function.settings):
            return function, typed.arguments
        if not is_one_name:
            raise FunctionError(f"{quote(typed.source)} has no x.", "Call the input x, or start with f(z) =.")
    except FunctionError:
        if not is_one_name or re.search(r"\bx\b", typed.source):
            raise
    match = closest_name(typed.source)
    raise FunctionError(
        f"unknown function {quote(typed.source)}.",
        f"Did you mean {match}?" if match else "act list shows them all.",
    )


def _split(arguments: str) -> Iterator[tuple[str | None, str]]:
    """Each parameter's name, if it has one, and its value. A comma within brackets divides nothing."""
    item = ""
    for piece in arguments.translate(_PUNCTUATION).split(",") if arguments else ():
        item += piece
        if item.count("(") > item.count(")"):
            item += ","
            continue
        named = re.fullmatch(r"([^=(]*)=(.*)", item, re.DOTALL)
        yield (named[1].strip(), named[2]) if named else (None, item)
        item = ""
    if item:
        yield None, item.removesuffix(",")


def _values_of_parameters(function: AnyFunction, arguments: str) -> dict[str, list[float | str]]:
    """Values go by position until one has a name. After that, a further value is another for that name."""
    names, last_named = list(function.settings), None
    lists: dict[str, list[float | str]] = {}
    for position, (keyword, value) in enumerate(_split(arguments)):
        if keyword is not None:
            if (last_named := function.parameter_named(keyword)) in lists:
                raise FunctionError(f"{function.name}: {quote(last_named)} is given twice.")
        elif last_named is None and position >= len(names):
            takes = (
                f"{format_count(len(names), 'parameter')} ({', '.join(names)})" if names else "no parameters"
            )
            raise FunctionError(f"{function.name} takes {takes}, so {quote(value)} is one too many.")
        lists.setdefault(last_named or names[position], []).append(_value(value))
    return lists


def _value(text: str) -> float | str:
    """A sum is worked out. Anything else is left for the function to take or refuse."""
    if text.isascii() and not re.search(r"[*/^(\\]|pi\s*$|^\s*-?e\s*$", text):
        return text
    from actcli.core.user_formulas import evaluate_constant

    return float(evaluate_constant(text))


# A record holds lambdas, which pickle refuses, and trees, which are shared,
# so a worker process gets a function by its text.
for _kind in (Activation, VectorFunction):
    copyreg.pickle(_kind, lambda function: (get, (function.spelling,)))
