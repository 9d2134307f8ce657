"""Numbers and names as they appear in sentences."""

import math
from collections.abc import Callable, Iterable, Sequence

from actcli.core.activation import Activation
from actcli.core.formula.greek import GREEK, greek_name
from actcli.core.function import Function
from actcli.report import Mathematics
from actcli.write.notation import for_people

_PRIMES = ("", "′", "″")
_RAISED = ("", "", "²")


def number(value: float, digits: int = 5) -> str:
    return for_people(value, digits).replace("inf", "∞")


def at_most(value: float, digits: int) -> str:
    """Rounded up, so that a bound stays one."""
    from decimal import ROUND_CEILING, Context

    return number(float(Context(digits, ROUND_CEILING).create_decimal(repr(value))), digits)


def percent(fraction: float) -> str:
    return f"{fraction:.0%}" if not 0 < fraction < 0.005 else "under 1%"


def times(ratio: float) -> str:
    return f"{number(ratio, 3)}×" if math.isfinite(ratio) else "beyond measure"


def intervals(parts: Sequence[tuple[float, float, bool, bool]], digits: int = 5) -> str:
    """Such as (−∞, -0.5) ∪ {0} ∪ (0.5, ∞), or {0, 1}."""
    texts = [
        f"{{{number(low, digits)}}}"
        if low == high
        else ("[" if has_low else "(")
        + f"{number(low, digits)}, {number(high, digits)}"
        + ("]" if has_high else ")")
        for low, high, has_low, has_high in parts
    ]
    return " ∪ ".join(texts).replace("} ∪ {", ", ") or "empty"


def _symbol_of(name: str) -> str:
    return "_".join(GREEK.get(greek_name(part), part) for part in name.split("_"))


def parameter_texts(function: Function, names: Iterable[str]) -> list[str]:
    """Such as α = 0.5, for each of these parameters."""
    return [f"{_symbol_of(name)} = {number(function.settings[name], 6)}" for name in names]


def settings_in_latex(function: Function, spell: Callable[[float], str]) -> str:
    from actcli.core.formula.printers.latex import parameter_in_latex, upright

    settings = function.settings.items()
    return r",\ \ ".join(f"{parameter_in_latex(name)} = {upright(spell(value))}" for name, value in settings)


def with_primes(name: str, order: int, wrt: str | None = None) -> str:
    """f′, or along a parameter ∂f/∂β."""
    if wrt and order:
        return f"∂{_RAISED[order]}{name}/∂{_symbol_of(wrt)}{_RAISED[order]}"
    return name + _PRIMES[order]


def printed_name(function: Function, order: int = 0, wrt: str | None = None) -> str:
    """As a paper's legend has it, with the parameters that the user typed: ELU′, α = 1."""
    is_one_word = not function.source or function.title.isidentifier()
    name = function.title if is_one_word or not order else f"({function.title})"
    typed = [each for each in function.settings if each in function.given]
    return ", ".join([with_primes(name, order, wrt), *parameter_texts(function, typed)])


def derivative_name(function: Function, order: int) -> str:
    """The name of a derivative: relu', or (elu:alpha=2)' where a prime could be misread."""
    primes = "'" * order
    text = (
        f"({function.label}){primes}"
        if order and not function.label.isidentifier()
        else function.label + primes
    )
    if not isinstance(function, Activation) or function.name != function.source:
        return text

    def in_latex() -> str:
        from actcli.core.formula.filling import filled
        from actcli.core.formula.printers.latex import as_inline_latex

        formula = as_inline_latex(filled(function.tree, function.settings))
        return rf"\left({formula}\right){primes}" if formula and order else formula

    return Mathematics(text, in_latex)
