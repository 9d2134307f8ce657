"""A tree as text for a terminal, or as LaTeX that matplotlib can set."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple

from actcli.core.formula.tree import Node, fold, number

_CHOICE, _LOGIC, _SUM, _NEGATIVE, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(8)  # how tightly each binds
_LONGEST = 2000  # characters; shared subtrees can double a formula at every level
_GREEK = {"alpha", "beta", "gamma", "delta", "epsilon", "theta", "lambda", "mu", "sigma", "tau", "omega"}


class Printed(NamedTuple):
    text: str
    binding: int = _ATOM

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class _Text:
    minus = "−"
    symbols: ClassVar[dict[str, str]] = {
        "pi": "π",
        "<=": "≤",
        ">=": "≥",
        "==": "=",
        "!=": "≠",
        "sigmoid": "σ",
        "Phi": "Φ",
        "phi": "φ",
        "log": "ln",
    }

    def parameter(self, name: str) -> str:
        return name

    def function(self, name: str) -> str:
        return self.symbols.get(name, name)

    def word(self, word: str) -> str:
        return f" {word} "

    def decimal(self, text: str) -> Printed:
        return Printed(text, _PRODUCT if "e" in text else _ATOM)

    def product(self, left: Printed, right: Printed) -> Printed:
        a, b = left.at_least(_PRODUCT), right.at_least(_PRODUCT)
        touches = (re.fullmatch(r"[\d.]+", a) and re.match(r"x(?![a-z])|[(π√]", b)) or (
            a[-1] == ")" and b[0] == "("
        )
        return Printed(a + ("" if touches and not re.search("[√^]", a) else "·") + b, _PRODUCT)

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        a, b = top.at_least(_PRODUCT), bottom.at_least(_POWER)
        return Printed(f"{a} / {b}" if " " in b or "^" in a else f"{a}/{b}", _QUOTIENT)

    def power(self, base: Printed, exponent: Printed) -> Printed:
        if raised := {"2": "²", "3": "³"}.get(exponent.text):
            return Printed(base.at_least(_ATOM) + raised, _POWER)
        is_short = (
            re.fullmatch(r"−?[\w.]+", exponent.text)
            and exponent.binding in (_ATOM, _NEGATIVE)
            and not re.search(r"\dx", exponent.text)
        )
        return Printed(
            f"{base.at_least(_ATOM)}^{exponent.text if is_short else f'({exponent.text})'}", _POWER
        )

    def root(self, inside: Printed) -> Printed:
        return Printed(
            f"√{inside.text}" if inside.text.isalnum() and inside.binding == _ATOM else f"√({inside.text})",
            _POWER,
        )

    def render(self, each: Node, args: Sequence[Printed]) -> Printed:
        if sum(len(arg.text) for arg in args) > _LONGEST:
            raise OverflowError
        match each.op, args:
            case "number", _:
                return self._number(each.value)
            case "parameter", _:
                return Printed(self.parameter(each.value))
            case "neg", [a]:
                return Printed(self.minus + a.at_least(_QUOTIENT), _NEGATIVE)
            case "add", [a, b]:
                return Printed(
                    f"{a.at_least(_SUM)} + {b.at_least(_QUOTIENT if b.binding == _NEGATIVE else _SUM)}", _SUM
                )
            case "sub", [a, b]:
                return Printed(f"{a.at_least(_SUM)} {self.minus} {b.at_least(_QUOTIENT)}", _SUM)
            case "mul" | "div", [a, b]:
                return self._join_signed(each.op, a, b)
            case "pow", [a, b]:
                name = each.args[0].value if each.args[0].op == "apply" else None
                if name in ("sin", "cos", "tanh", "sinh", "cosh") and b.text == "2":  # tanh²(x)
                    prefix = self.function(name)
                    return Printed(self.power(Printed(prefix), b).text + a.text.removeprefix(prefix), _POWER)
                return self.power(a, b)
            case "abs", [a]:
                return Printed(f"|{a.text}|")
            case "apply", [a]:
                return self._apply(each.value, a)
            case "call", [a, *parameters]:
                named = zip(each.value.defaults, each.args[1:], parameters, strict=True)
                given = [
                    f"{self.parameter(name)}={text.text}"
                    for (name, default), arg, text in named
                    if arg is not number(default)
                ]
                return self._call(each.value.name, [a.text, *given], each.value.order)
            case "if", [condition, then, otherwise]:
                first = f"{then.at_least(_LOGIC)}{self.word('if')}{condition.text}"
                return Printed(f"{first},{self.word('else')}{otherwise.text}", _CHOICE)
            case "compare", [a, b]:
                return Printed(
                    f"{a.at_least(_SUM)} {self.symbols.get(each.value, each.value)} {b.at_least(_SUM)}", _SUM
                )
            case "and" | "or" | "not", _:
                return self._logic(each, args)
        return (
            self._call(each.op, [arg.text for arg in args])
            if args
            else Printed(self.symbols.get(each.op, each.op))
        )

    def _number(self, value: Fraction) -> Printed:
        size = self.decimal(re.sub(r"e\+?(-?)0*", r"e\1", f"{float(abs(value)):.15g}"))
        return size if value >= 0 else Printed(self.minus + size.text, _NEGATIVE)

    def _join_signed(self, op: str, a: Printed, b: Printed) -> Printed:
        """−a·b needs no brackets round −a."""
        join = self.product if op == "mul" else self.quotient
        if a.binding == _NEGATIVE and not re.search(r"[ /]", a.text):
            return Printed(self.minus + join(Printed(a.text[1:], _PRODUCT), b).text, _NEGATIVE)
        return join(a, b)

    def _apply(self, name: str, a: Printed) -> Printed:
        if name == "exp":
            return self.power(Printed("e"), a)
        if name == "expm1":
            return Printed(f"{self._apply('exp', a).text} {self.minus} 1", _SUM)
        if name == "log1p":
            return self._call("log", [f"1 + {a.at_least(_QUOTIENT)}"])
        return self.root(a) if name == "sqrt" else self._call(name, [a.text])

    def _call(self, name: str, arguments: list[str], primes: int = 0) -> Printed:
        return Printed(self.function(name) + "'" * primes + f"({', '.join(arguments)})")

    def _logic(self, each: Node, args: Sequence[Printed]) -> Printed:
        if each.op == "not":
            return Printed(f"{self.word('not').lstrip()}({args[0].text})", _SUM)
        left, right = each.args
        if (
            each.op == "and" and left.op == right.op == "compare" and left.args[1] is right.args[0]
        ):  # 0 < x < 6
            shared = fold(right.args[0], self.render).at_least(_SUM)
            return Printed(args[0].text + args[1].text.removeprefix(shared), _SUM)
        return Printed(self.word(each.op).join(arg.at_least(_SUM) for arg in args), _LOGIC)


class _Latex(_Text):
    minus = "-"
    symbols: ClassVar[dict[str, str]] = {
        "pi": r"\pi",
        "<=": r"\leq",
        ">=": r"\geq",
        "==": "=",
        "!=": r"\neq",
        "sigmoid": r"\sigma",
        "Phi": r"\Phi",
        "phi": r"\varphi",
        "log": r"\ln",
    }

    def parameter(self, name: str) -> str:
        return parameter_in_latex(name)

    def function(self, name: str) -> str:
        return self.symbols.get(name) or upright(name)

    def word(self, word: str) -> str:
        return rf"\ \ \mathrm{{{word}}}\ "

    def decimal(self, text: str) -> Printed:
        digits, _, exponent = text.partition("e")
        power = f"10^{{{exponent}}}"
        return (
            Printed(power if digits == "1" else rf"{digits}\cdot {power}", _PRODUCT)
            if exponent
            else Printed(text)
        )

    def product(self, left: Printed, right: Printed) -> Printed:
        b = right.at_least(_PRODUCT)
        return Printed(
            left.at_least(_PRODUCT) + (r"\cdot " if re.match(r"\d|\\frac", b) else r"\,") + b, _PRODUCT
        )

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        return Printed(rf"\frac{{{top.text}}}{{{bottom.text}}}", _POWER)

    def power(self, base: Printed, exponent: Printed) -> Printed:
        flat = re.sub(r"^\\frac\{([\w\\]+)\}\{([\w\\]+)\}$", r"\1/\2", exponent.text)
        return Printed(f"{base.at_least(_ATOM)}^{{{flat}}}", _POWER)

    def root(self, inside: Printed) -> Printed:
        return Printed(rf"\sqrt{{{inside.text}}}", _POWER)


def upright(name: str) -> str:
    return r"\mathrm{" + name.replace("_", r"\_") + "}"


def parameter_in_latex(name: str) -> str:
    stem, _, index = name.partition("_")
    stem = {"lambd": "lambda", "eps": "epsilon"}.get(stem, stem)
    if (stem in _GREEK or len(stem) == 1) and (not index or index.isalnum()):
        return ("\\" if stem in _GREEK else "") + stem + (f"_{{{index}}}" if index else "")
    return upright(name)


def _render(root: Node, style: _Text) -> str:
    try:
        return fold(root, style.render).text
    except OverflowError:
        return ""


def as_text(root: Node) -> str:
    """Empty if it is too long to read."""
    return _render(root, _Text())


def as_latex(root: Node) -> str:
    return _render(root, _Latex())
