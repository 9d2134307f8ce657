"""A function's formula and derivative as people read them."""

from actcli.core.activation import Activation
from actcli.core.formula.derivative import textbook_derivative
from actcli.core.formula.identities import recognise_sigmoids
from actcli.core.formula.printing import as_latex, as_text
from actcli.core.formula.tidying import tidy
from actcli.core.formula.tree import fold
from actcli.core.functions.catalogue import AnyFunction


def formula_of(function: AnyFunction) -> str:
    return as_text(function.tree) if isinstance(function, Activation) else function.formula


def derivative_of(function: AnyFunction) -> str:
    if not isinstance(function, Activation):
        return function.derivative
    return as_text(tidy(textbook_derivative(fold(function.tree, recognise_sigmoids)))) or "too long to show"


def latex_of(function: Activation) -> str:
    return as_latex(function.tree)
