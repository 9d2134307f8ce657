"""A function's formula and derivatives: on a card, and alone in a notation of the user's choice."""

from collections.abc import Callable
from typing import NamedTuple

from actcli.core.activation import Activation
from actcli.core.formula.printers.latex import as_inline_latex, as_latex
from actcli.core.formula.printers.text import as_text
from actcli.core.formula.tree import Node
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import ActError, FunctionError
from actcli.report import Mathematics


class Notation(NamedTuple):
    write: Callable[[Node], str]  # gives nothing for a tree that is too long
    is_code: bool = False


def _code(language: str) -> Notation:
    def write(tree: Node) -> str:
        from actcli.core.formula.printers import code, languages

        return code.as_code(tree, getattr(languages, language))

    return Notation(write, is_code=True)


NOTATIONS = {
    "text": Notation(as_text),
    "latex": Notation(as_latex),
    "numpy": _code("NUMPY"),
    "torch": _code("TORCH"),
    "c": _code("C"),
}


def expression_of(function: Activation, notation: Notation, order: int = 0, wrt: str | None = None) -> str:
    """One expression in x, with the parameters' values filled in."""
    from actcli.curves.printable import Wanted, printable

    if text := notation.write(printable(function, Wanted(order, wrt, for_code=notation.is_code))):
        return text
    raise ActError("this is too long to print, or holds a number past float64.", "act eval gives its values.")


def _as_mathematics(tree: Node) -> str:
    text = as_text(tree)
    return Mathematics(text, lambda: as_inline_latex(tree)) if text else "too long to show"


def formula_of(function: AnyFunction) -> str:
    if isinstance(function, Activation):
        return _as_mathematics(function.tree)
    return Mathematics(function.formula.text, lambda: function.formula.latex)


def derivative_of(function: AnyFunction) -> str:
    from actcli.curves.printable import Wanted, printable

    if not isinstance(function, Activation):
        return Mathematics(function.derivative.text, lambda: function.derivative.latex)
    try:
        return _as_mathematics(printable(function, Wanted(order=1, keeps_names=True)))
    except FunctionError:
        return "no single formula"


def latex_of(function: Activation) -> str:
    return as_inline_latex(function.tree)
