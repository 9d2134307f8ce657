"""A tree as LaTeX."""

import re
from collections.abc import Sequence
from typing import ClassVar

from actcli.core.formula.greek import GREEK, greek_name
from actcli.core.formula.printers.text import ATOM, CHOICE, POWER, PRODUCT, SUM, Printed, TextPrinter
from actcli.core.formula.tree import UNDEFINED, Node

_OPERATORS = {"sin", "cos", "tan", "sinh", "cosh", "tanh", "max", "min"}  # those that LaTeX itself has


class InlinePrinter(TextPrinter):
    """For one line of a table or a picture. It needs no package, and matplotlib can set it."""

    minus = "-"
    symbols: ClassVar[dict[str, str]] = {name: "\\" + name for name in _OPERATORS} | {
        "pi": r"\pi",
        "infinite": r"\infty",
        "undefined": r"\mathrm{undefined}",
        "<=": r"\leq",
        ">=": r"\geq",
        "==": "=",
        "!=": r"\neq",
        "sigmoid": r"\sigma",
        "Phi": r"\Phi",
        "phi": r"\varphi",
        "log": r"\ln",
        "log2": r"\log_{2}",
        "log10": r"\log_{10}",
    }

    def parameter(self, name: str) -> str:
        return parameter_in_latex(name)

    def named(self, name: str) -> str:
        return upright(name)

    def word(self, word: str) -> str:
        return rf"\ \ \mathrm{{{word}}}\ "

    def brackets(self, text: str) -> str:
        return rf"\left({text}\right)" if _is_tall(text) else f"({text})"

    def bars(self, text: str) -> str:
        return rf"\left|{text}\right|" if _is_tall(text) or "|" in text else f"|{text}|"

    def decimal(self, text: str) -> Printed:
        digits, _, exponent = text.partition("e")
        return Printed(rf"{digits}\times 10^{{{exponent}}}", PRODUCT) if exponent else Printed(text)

    def product(self, left: Printed, right: Printed, may_touch: bool) -> Printed:
        a, b = self.at_least(left, PRODUCT), self.at_least(right, PRODUCT)
        is_bracket = b.startswith(("(", r"\left("))
        needs_dot = re.match(r"\d|\\frac", b) or re.search(r"(\be|\|)$", a) or (is_bracket and not may_touch)
        touches = is_bracket or (re.fullmatch(r"[\d.]+", a) and a != "0" and b[0] != "e")
        return Printed(a + (r" \cdot " if needs_dot else "" if touches else r"\,") + b, PRODUCT)

    def may_touch_bracket(self, factor: Node) -> bool:
        return factor.op in ("number", "x") or super().may_touch_bracket(factor)

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        return Printed(rf"\frac{{{top.text}}}{{{bottom.text}}}", POWER)

    def power(self, base: Printed, exponent: Printed) -> Printed:
        flat = re.sub(r"^\\frac\{([\w\\]+)\}\{(\d+|\\?[a-zA-Z]+)\}$", r"\1/\2", exponent.text)
        return Printed(f"{self.at_least(base, ATOM)}^{{{flat}}}", POWER)

    def root(self, inside: Printed) -> Printed:
        return Printed(rf"\sqrt{{{inside.text}}}", POWER)


class DisplayPrinter(InlinePrinter):
    """For an equation of its own, with amsmath's cases."""

    def word(self, word: str) -> str:
        return rf" \text{{ {word} }} "

    def choice(self, each: Node, args: Sequence[Printed]) -> Printed:
        condition, then, otherwise = args
        rows = rf"{self.at_least(then, SUM)} & \text{{if }} {condition.text}"
        if each.args[2].op == "if":
            rows += r" \\ " + otherwise.text.removeprefix(r"\begin{cases} ").removesuffix(r" \end{cases}")
        elif each.args[2] is not UNDEFINED:
            rows += rf" \\ {otherwise.text} & \text{{otherwise}}"
        return Printed(rf"\begin{{cases}} {rows} \end{{cases}}", CHOICE)


def _is_tall(text: str) -> bool:
    return r"\frac" in text or r"\begin" in text


def upright(name: str) -> str:
    return r"\mathrm{" + name.replace("_", r"\_") + "}"


def parameter_in_latex(name: str) -> str:
    stem, _, index = name.partition("_")
    stem = greek_name(stem)
    if (stem in GREEK or len(stem) == 1) and (not index or index.isalnum()):
        return ("\\" if stem in GREEK else "") + stem + (f"_{{{index}}}" if index else "")
    return upright(name)


def as_inline_latex(root: Node) -> str:
    return InlinePrinter(root).text()


def as_latex(root: Node) -> str:
    return DisplayPrinter(root).text()
