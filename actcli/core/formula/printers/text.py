"""A tree as mathematics in plain text."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple

from actcli import limits
from actcli.core.formula.tree import INFINITE, UNDEFINED, Node, fold, number, parameters_in

CHOICE, LOGIC, SUM, NEGATIVE, QUOTIENT, PRODUCT, POWER, ATOM = range(8)  # how tightly each binds


class Printed(NamedTuple):
    text: str
    binding: int = ATOM


def digits_of(size: Fraction) -> str:
    """A float so that it reads back as itself; any other number without its factors' rounding."""
    if not 2**-1074 <= size < 2**1024 - 2**970 and size:
        raise OverflowError
    short = float(f"{float(size):.15g}")
    is_noise = float(size) != size and short < float("inf") and abs(Fraction(short) - size) < size / 2**51
    return re.sub(r"e\+?(-?)0*", r"e\1", repr(short if is_noise else float(size)).removesuffix(".0"))


class TextPrinter:
    minus = "−"
    symbols: ClassVar[dict[str, str]] = {
        "pi": "π",
        "infinite": "∞",
        "<=": "≤",
        ">=": "≥",
        "==": "=",
        "!=": "≠",
        "sigmoid": "σ",
        "Phi": "Φ",
        "phi": "φ",
        "log": "ln",
    }

    def __init__(self, root: Node) -> None:
        self._root = root

    def text(self) -> str:
        """Empty if it is past the limits of what act reads."""
        try:
            return (
                fold(self._root, self._render).text if self._root.height < limits.FORMULA_DEPTH.most else ""
            )
        except OverflowError:
            return ""

    def parameter(self, name: str) -> str:
        return name

    def named(self, name: str) -> str:
        return name

    def word(self, word: str) -> str:
        return f" {word} "

    def brackets(self, text: str) -> str:
        return f"({text})"

    def bars(self, text: str) -> str:
        return f"|{text}|"

    def at_least(self, part: Printed, binding: int) -> str:
        return part.text if part.binding >= binding else self.brackets(part.text)

    def decimal(self, text: str) -> Printed:
        return Printed(text, PRODUCT if "e" in text else ATOM)

    def may_touch_bracket(self, factor: Node) -> bool:
        """Whether nobody would take a bracket after this factor for its argument."""
        return factor.op == "number" or (factor.has_x and factor.op not in ("x", "pow"))

    def product(self, left: Printed, right: Printed, may_touch: bool) -> Printed:
        a, b = self.at_least(left, PRODUCT), self.at_least(right, PRODUCT)
        starts = (
            r"x(?![a-zA-Z\d_])|[(π√]" if a == "2" else r"x(?![a-zA-Z\d_])|[(π]"
        )  # 3√x looks like a cube root
        follows_number = re.fullmatch(r"[\d.]+", a) and a != "0" and re.match(starts, b)
        touches = follows_number or (may_touch and a[-1] == ")" and b[0] == "(")
        return Printed(a + ("" if touches and not re.search("[√^]", a) else "·") + b, PRODUCT)

    def quotient(self, top: Printed, bottom: Printed) -> Printed:
        a, b = self.at_least(top, PRODUCT), self.at_least(bottom, POWER)
        return Printed(f"{a} / {b}" if " " in b or re.search("[√^]", a) else f"{a}/{b}", QUOTIENT)

    def power(self, base: Printed, exponent: Printed) -> Printed:
        if raised := {"2": "²", "3": "³"}.get(exponent.text):
            return Printed(self.at_least(base, ATOM) + raised, POWER)
        is_short = re.fullmatch(r"−?([\d.]+|[a-zA-Z_π][a-zA-Z\d_]*)", exponent.text)
        return Printed(
            f"{self.at_least(base, ATOM)}^{exponent.text if is_short else f'({exponent.text})'}", POWER
        )

    def root(self, inside: Printed) -> Printed:
        is_short = inside.text.isalnum() and inside.binding == ATOM and inside.text != "1"  # as in √1 + x²
        return Printed(f"√{inside.text}" if is_short else f"√({inside.text})", POWER)

    def choice(self, each: Node, args: Sequence[Printed]) -> Printed:
        condition, then, otherwise = args
        first = f"{self.at_least(then, LOGIC)}{self.word('if')}{condition.text}"
        return Printed(f"{first},{self.word('else')}{otherwise.text}", CHOICE)

    def _render(self, each: Node, args: Sequence[Printed]) -> Printed:
        printed = self._printed(each, args)
        if len(printed.text) > limits.FORMULA_LENGTH.most:  # shared subtrees can double it at every level
            raise OverflowError
        return printed

    def _printed(self, each: Node, args: Sequence[Printed]) -> Printed:
        if each in (INFINITE, UNDEFINED):
            return Printed(self._function("infinite" if each is INFINITE else "undefined"))
        match each.op, args:
            case "number", _:
                size = self.decimal(digits_of(abs(each.value)))
                return size if each.value >= 0 else Printed(self.minus + size.text, NEGATIVE)
            case "parameter", _:
                return Printed(self.parameter(each.value))
            case "neg", [a]:
                return Printed(self.minus + self.at_least(a, QUOTIENT), NEGATIVE)
            case "add", [a, b]:
                right = self.at_least(b, QUOTIENT if b.binding == NEGATIVE else SUM)
                return Printed(f"{self.at_least(a, SUM)} + {right}", SUM)
            case "sub", [a, b]:
                if each.args[1].has_x and re.search(r"\be$", a.text):  # or it could be a damaged e^−x
                    a = Printed(self.brackets(a.text))
                return Printed(f"{self.at_least(a, SUM)} {self.minus} {self.at_least(b, QUOTIENT)}", SUM)
            case "mul" | "div", [a, b]:
                return self._join_signed(each, a, b)
            case "pow", [a, b]:
                name = each.args[0].value if each.args[0].op == "apply" else None
                if name in ("sin", "cos", "tanh", "sinh", "cosh") and b.text == "2":  # tanh²(x)
                    prefix = self._function(name)
                    return Printed(self.power(Printed(prefix), b).text + a.text.removeprefix(prefix), POWER)
                return self.power(a, b)
            case "abs", [a]:
                return Printed(self.bars(a.text))
            case "apply", [a]:
                return self._apply(each.value, a)
            case "call", [a, *parameters]:
                named = zip(each.value.defaults, each.args[1:], parameters, strict=True)
                given = [
                    text.text if default is None else f"{self.parameter(name)}={text.text}"
                    for (name, default), arg, text in named
                    if default is None or arg is not number(default)
                ]
                return self._call(each.value.name, [a.text, *given], each.value.order)
            case "if", _:
                return self.choice(each, args)
            case "compare", [a, b]:
                sign = self.symbols.get(each.value, each.value)
                return Printed(f"{self.at_least(a, SUM)} {sign} {self.at_least(b, SUM)}", SUM)
            case "and" | "or" | "not", _:
                return self._logic(each, args)
        if not args:
            return Printed(self.symbols.get(each.op, each.op))
        return self._call(each.op, [arg.text for arg in args])

    def _function(self, name: str) -> str:
        """A given parameter wins over a function of its name, so σ(x) cannot stand beside a sigma."""
        if name == "sigmoid" and "sigma" in parameters_in(self._root):
            return self.named(name)
        if name == "phi" and "phi" in parameters_in(self._root):
            return self.symbols["Phi"] + "'"
        return self.symbols.get(name) or self.named(name)

    def _join_signed(self, each: Node, a: Printed, b: Printed) -> Printed:
        """−a·b needs no brackets round −a."""
        is_signed = a.binding == NEGATIVE and not re.search(r"[ /]", a.text)
        left, last = Printed(a.text[1:], PRODUCT) if is_signed else a, each.args[0]
        while last.op in ("mul", "neg"):
            last = last.args[-1]
        joined = (
            self.product(left, b, self.may_touch_bracket(last))
            if each.op == "mul"
            else self.quotient(left, b)
        )
        return Printed(self.minus + joined.text, NEGATIVE) if is_signed else joined

    def _apply(self, name: str, a: Printed) -> Printed:
        if name == "exp":
            return self.power(Printed("e"), a)
        if name == "expm1":
            return Printed(f"{self._apply('exp', a).text} {self.minus} 1", SUM)
        if name == "log1p":
            return self._call("log", [f"1 + {self.at_least(a, QUOTIENT)}"])
        return self.root(a) if name == "sqrt" else self._call(name, [a.text])

    def _call(self, name: str, arguments: list[str], primes: int = 0) -> Printed:
        return Printed(self._function(name) + "'" * primes + self.brackets(", ".join(arguments)))

    def _logic(self, each: Node, args: Sequence[Printed]) -> Printed:
        if each.op == "not":
            return Printed(self.word("not").lstrip() + self.brackets(args[0].text), SUM)
        left, right = each.args
        if each.op == "and" and left.op == right.op == "compare" and left.args[1] is right.args[0]:
            shared = self.at_least(fold(right.args[0], self._render), SUM)  # the x of 0 < x < 6
            return Printed(args[0].text + args[1].text.removeprefix(shared), SUM)
        return Printed(self.word(each.op).join(self.at_least(arg, SUM) for arg in args), LOGIC)


def as_text(root: Node) -> str:
    return TextPrinter(root).text()
