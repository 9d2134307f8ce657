"""The functions that every formula knows, and what a name means among them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from actcli.core.formula.basis import BASIS
from actcli.core.formula.greek import GREEK
from actcli.core.formula.tree import INFINITE, PI, TWO, UNDEFINED, Callee, E, apply, node, number


class Known(NamedTuple):
    """A function that the caller knows by some name."""

    callee: Callee
    keywords: Mapping[str, str] = {}  # each way to name a parameter, and its real name
    check: Callable[[dict[str, float]], object] = lambda _: None  # raises for values that it does not allow


class Defined(NamedTuple):
    """A function of x, or of x and y, in terms of others."""

    formula: str
    slopes: Mapping[str, str] = {}  # along x and y, where a textbook has shorter ones than the formula gives
    has_y: bool = False


DEFINED = {
    "square": Defined("x^2"),
    "rsqrt": Defined("1/sqrt(x)"),
    "cbrt": Defined("x^(1/3) if x >= 0 else -(-x)^(1/3)", {"x": "1/(3*cbrt(x)^2)"}),
    "exp2": Defined("2^x"),
    "log2": Defined("log(x)/log(2)"),
    "log10": Defined("log(x)/log(10)"),
    "tan": Defined("sin(x)/cos(x)", {"x": "1/cos(x)^2"}),
    "asin": Defined("2*atan(x/(1 + sqrt(1 - x^2)))", {"x": "1/sqrt(1 - x^2)"}),
    "acos": Defined("2*atan(sqrt(1 - x)/sqrt(1 + x))", {"x": "-1/sqrt(1 - x^2)"}),
    "sech": Defined("1/cosh(x)", {"x": "-sech(x)*tanh(x)"}),
    "asinh": Defined(
        "log(x + sqrt(x^2 + 1)) if x > 0 else -log(sqrt(x^2 + 1) - x)", {"x": "1/sqrt(x^2 + 1)"}
    ),
    "acosh": Defined("log(x + sqrt(x - 1)*sqrt(x + 1))", {"x": "1/sqrt(x^2 - 1)"}),
    "atanh": Defined("(log1p(x) - log1p(-x))/2", {"x": "1/(1 - x^2)"}),
    "logaddexp": Defined(
        "x + log(1 + exp(y - x)) if x > y else y + log(1 + exp(x - y))",
        {"x": "sigmoid(x - y)", "y": "sigmoid(y - x)"},
        has_y=True,
    ),
    "copysign": Defined("abs(x) if y >= 0 else -abs(x)", has_y=True),
    "hypot": Defined("sqrt(x^2 + y^2)", has_y=True),
}
OF_ONE_VALUE = {"abs", "sign"} | {name for name, function in BASIS.items() if function.is_typed}
SYNONYMS = {
    "ln": "log",
    "log_e": "log",
    "log_2": "log2",
    "log_10": "log10",
    "maximum": "max",
    "fmax": "max",
    "minimum": "min",
    "fmin": "min",
    "clamp": "clip",
    "power": "pow",
    "fabs": "abs",
    "absolute": "abs",
    "sgn": "sign",
    "sigma": "sigmoid",
} | {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
SYNONYMS |= {f"ar{name}": f"a{name}" for name in ("sinh", "cosh", "tanh")}
BUILT_IN = {*OF_ONE_VALUE, *DEFINED, *SYNONYMS, "pow", "max", "min", "clip", "where"}

CONSTANTS = {
    "pi": PI,
    "e": E,
    "M_PI": PI,
    "M_E": E,
    "M_LN2": apply("log", TWO),
    "M_SQRT2": apply("sqrt", TWO),
}
CONSTANTS |= {"M_SQRT1_2": apply("sqrt", number(0.5)), "M_2_SQRTPI": node("div", TWO, apply("sqrt", PI))}
CONSTANTS |= dict.fromkeys(("inf", "infty", "INFINITY"), INFINITE)
CONSTANTS |= dict.fromkeys(("undefined", "nan", "NAN"), UNDEFINED)

# Functions whose names are also common for parameters, so that a bare one could be either.
OFTEN_PARAMETERS = {"sigma", "phi", "threshold", "step", "softcap", "shrink", "logit", "linear", "sign"}
OFTEN_PARAMETERS |= {"power", "clip"}
_PARAMETERS_WHEN_BARE = {"min", "max", "sigma", "phi"}  # unless they are typed as \max or σ


class Scope(NamedTuple):
    """What the names in one formula stand for."""

    find: Callable[[str], Known | None] = lambda _: None  # the caller's own functions
    every: Collection[str] = ()  # their names, for suggestions
    given: Collection[str] = ()  # the parameters that have been given a value by name
    variable: str = "x"

    def is_value(self, name: str) -> bool:
        return name == self.variable or name in self.given or name in CONSTANTS

    def is_function(self, name: str) -> bool:
        return not self.is_value(name) and (name in BUILT_IN or self.find(name) is not None)

    def knows(self, word: str) -> bool:
        return self.is_value(word) or self.is_function(word) or bool(self.factors_of(word, "("))

    def is_bare_function(self, name: str, is_command: bool) -> bool:
        """Whether a name with no bracket after it is a function's."""
        return self.is_function(name) and (is_command or name not in _PARAMETERS_WHEN_BARE)

    def factors_of(self, word: str, following: str) -> list[str]:
        """The names that an unknown word runs together, as ax, xe^x and xtanh(x) do; or none."""
        factors: list[str] = []
        while word:
            if following == "(" and factors and self.is_function(word):
                return [*factors, word]
            first = next(self._leading_values(word), "e" if (word, following) == ("e", "^") else "")
            if not first:
                return []
            factors, word = [*factors, first], word[len(first) :]
        return factors

    def _leading_values(self, word: str) -> Iterator[str]:
        """Not e, since ex is what a copy from a PDF makes of e^x."""
        names = sorted({self.variable, "pi", *self.given}, key=len, reverse=True)
        return filter(word.startswith, names)

    def coefficient_in(self, word: str) -> str | None:
        """b, for an unknown word such as bx that may be one name or a product."""
        rest = word.removesuffix(self.variable)
        stem, _, index = rest.rstrip("0123456789").partition("_")
        return rest if rest != word and (len(stem) == 1 or stem in GREEK) and len(index) < 2 else None
