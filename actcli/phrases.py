"""Numbers and names as they appear in sentences."""

import math
from collections.abc import Iterable, Sequence

from actcli.core.function import Function
from actcli.write.notation import for_people

PRIMES = ("", "′", "″")
_GREEK = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "theta": "θ",
    "lambd": "λ",
    "mu": "μ",
    "sigma": "σ",
    "eps": "ε",
}


def number(value: float, digits: int = 5) -> str:
    return for_people(value, digits).replace("inf", "∞")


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


def parameter_texts(function: Function, names: Iterable[str]) -> list[str]:
    """Such as α = 0.5, for each of these parameters."""
    symbols = {name: "_".join(_GREEK.get(part, part) for part in name.split("_")) for name in names}
    return [f"{symbol} = {number(function.settings[name], 6)}" for name, symbol in symbols.items()]


def printed_name(function: Function, order: int = 0) -> str:
    """As a paper's legend has it, with the parameters that the user typed: ELU′, α = 1."""
    is_one_word = not function.source or function.title.isidentifier()
    name = function.title if is_one_word or not order else f"({function.title})"
    typed = [each for each in function.settings if each in function.given]
    return ", ".join([name + PRIMES[order], *parameter_texts(function, typed)])


def derivative_name(function: Function, order: int) -> str:
    """The name of a derivative: relu', or (elu:alpha=2)' where a prime could be misread."""
    return (
        f"({function.label})" + "'" * order
        if order and not function.label.isidentifier()
        else function.label + "'" * order
    )
