"""How a user's text names a function: from the catalogue, or as a formula."""

import copyreg
import re

from actcli.core.activation import Activation
from actcli.core.functions.catalogue import AnyFunction, closest_name, find
from actcli.core.vector_function import VectorFunction
from actcli.errors import FunctionError, format_count, quote

_GATES = {"swiglu": "silu", "geglu": "gelu", "reglu": "relu"}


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
    return parse_function(text).complete()


def parse_function(text: str) -> AnyFunction:
    """Like `get`, but a formula may still lack values for its parameters."""
    name, _, arguments = text.partition(":")
    if gate := _GATES.get(name.strip().lower().replace("_", "").replace("-", "")):
        raise FunctionError(
            f"libraries disagree on which half of {name.strip()}'s input is the gate.",
            f"Name both: act eval {gate} -i GATE --times UP.",
        )
    function = find(name) or _formula(name)
    return function.bind(**_parameters(function, arguments)) if arguments else function


def _formula(text: str) -> Activation:
    from actcli.core.user_formulas import parse_formula

    is_one_name = re.fullmatch(r"\s*[^\W\d][\w -]*\s*", text) and not re.search("[²³]", text)
    try:
        function = parse_formula(text)
        if function.tree.has_x or not function.parameters:
            return function
        if not is_one_name:
            raise FunctionError(f"{quote(text.strip())} has no x.", "Call the input x.")
    except FunctionError:
        if not is_one_name or re.search(r"\bx\b", text):
            raise
    match = closest_name(text)
    raise FunctionError(
        f"unknown function {quote(text.strip())}.",
        f"Did you mean {match}?" if match else "act list shows them all.",
    )


def _parameters(function: AnyFunction, arguments: str) -> dict[str, float | str]:
    names = list(function.settings)
    given: dict[str, float | str] = {}
    for position, argument in enumerate(arguments.replace("−", "-").split(",")):
        name, is_named, value = argument.rpartition("=")
        if not is_named and position >= len(names):
            takes = (
                f"{format_count(len(names), 'parameter')} ({', '.join(names)})" if names else "no parameters"
            )
            raise FunctionError(f"{function.name} takes {takes}, so {quote(argument)} is one too many.")
        name = function.parameter_named(name.strip()) if is_named else names[position]
        if name in given:
            raise FunctionError(f"{function.name}: {quote(name)} is given twice.")
        given[name] = _value(value)
    return given


def _value(text: str) -> float | str:
    if not re.search(r"[*/^(]|^\s*-?(pi|e)\s*$", text):
        return text
    from actcli.core.user_formulas import evaluate_constant

    return float(evaluate_constant(text))


# Fast formulas are lambdas, which pickle refuses, so a worker process gets a function by its text.
for _kind in (Activation, VectorFunction):
    copyreg.pickle(_kind, lambda function: (get, (function.spelling,)))
