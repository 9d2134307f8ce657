"""The basic functions in terms of the few that power series have: exp, log, sin, cos, atan and erfc."""

from functools import cache

from actcli.core.formula.reading.grammar import parse_definition
from actcli.core.formula.tree import Node

_DEFINITIONS = {
    "sqrt": "x^(1/2)",
    "expm1": "exp(x) - 1",
    "log1p": "log(1 + x)",
    "sinh": "(exp(x) - exp(-x))/2",
    "cosh": "(exp(x) + exp(-x))/2",
    "tanh": "1 - 2/(exp(2*x) + 1)",
    "tanh_shrink": "x - tanh(x)",
    "sech2": "1/cosh(x)^2",
    "sigmoid": "1/(1 + exp(-x))",
    "softplus": "log(1 + exp(x))",
    "erf": "1 - erfc(x)",
    "Phi": "erfc(-x/sqrt(2))/2",
    "phi": "exp(-x^2/2)/sqrt(2*pi)",
}


@cache
def elementary_form(name: str) -> Node | None:
    """None for one of those few."""
    return parse_definition(_DEFINITIONS[name]) if name in _DEFINITIONS else None
