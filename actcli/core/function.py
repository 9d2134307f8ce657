"""What every entry of the catalogue has: names, parameters and notes."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from actcli.core.arithmetic.number_formats import FLOAT64, NumberFormat, format_of
from actcli.core.arithmetic.wide import Array
from actcli.errors import FunctionError, InputError, nearest, quote

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Parameter(NamedTuple):
    name: str
    default: float
    above: float = -math.inf
    at_least: float = -math.inf
    at_most: str | None = None  # the name of another parameter
    is_learned: bool = False  # a network trains it
    aliases: tuple[str, ...] = ()  # what frameworks call it

    @property
    def allowed(self) -> str:
        if self.above > -math.inf:
            return f"a finite number above {self.above:g}"
        if self.at_least > -math.inf:
            return f"a finite number, {self.at_least:g} or more"
        return f"a finite number, at most {self.at_most}" if self.at_most else "a finite number"

    def accepts(self, settings: dict[str, float]) -> bool:
        value = settings[self.name]
        too_large = self.at_most is not None and value > settings[self.at_most]
        return math.isfinite(value) and value > self.above and value >= self.at_least and not too_large


class Notes(NamedTuple):
    strengths: str = ""
    weaknesses: str = ""
    use: str = ""
    paper: str = ""
    frameworks: str = ""


class Function:
    def __init__(
        self,
        *,
        name: str,
        title: str = "",
        aliases: tuple[str, ...] = (),
        parameters: tuple[Parameter, ...] = (),
        notes: Notes = Notes(),  # noqa: B008 (immutable)
        source: str = "",
    ) -> None:
        self.name, self.aliases, self.parameters, self.notes = name, aliases, parameters, notes
        self.title = title or name  # as papers print it
        self.source = source  # the formula that a user typed, with any name
        self.given: dict[str, float] = {}  # the parameters that the user has set

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"

    @property
    def chosen(self) -> dict[str, float]:
        """The parameters that differ from their defaults."""
        settings = self.settings
        return {
            each.name: settings[each.name] for each in self.parameters if settings[each.name] != each.default
        }

    @cached_property
    def settings(self) -> dict[str, float]:
        """Every parameter's value, in the order that the formulas take them."""
        return {each.name: float(each.default) for each in self.parameters} | self.given

    @property
    def label(self) -> str:
        """Its name, with any parameters that differ from their defaults."""
        return self._with_parameters(self.name)

    @property
    def spelling(self) -> str:
        """The text that `get` turns back into this function."""
        return self._with_parameters(self.source or self.name)

    def _with_parameters(self, text: str) -> str:
        chosen = ",".join(f"{name}={repr(value).removesuffix('.0')}" for name, value in self.chosen.items())
        return f"{text}:{chosen}" if chosen else text

    @property
    def keywords(self) -> dict[str, str]:
        """Each way to name a parameter, and its real name."""
        return {keyword: each.name for each in self.parameters for keyword in (*each.aliases, each.name)}

    def parameter_named(self, keyword: str) -> str:
        plain = plain_name(keyword)
        if name := self.keywords.get(plain) or self.keywords.get(plain.lower()):
            return name
        match = nearest(keyword, self.settings)
        hint = f"Did you mean {match}?" if match else f"It has {', '.join(self.settings) or 'none'}."
        raise FunctionError(f"{self.name} has no parameter {quote(keyword)}.", hint)

    def complete(self) -> Self:
        """Return this function, or raise if one of its parameters has no value."""
        if lacking := [name for name, value in self.settings.items() if math.isnan(value)]:
            values = (
                f"{name}={1 if name in lacking else repr(value).removesuffix('.0')}"
                for name, value in self.settings.items()
            )
            raise FunctionError(
                f"{quote(lacking[0])} is no function that act knows, and has no value.",
                f"If it is a parameter, give it one, as in :{','.join(values)}.",
            )
        return self

    def bind(self, /, **given: float | str) -> Self:
        """This function with other parameters.

        >>> from actcli.core import elu
        >>> elu.bind(alpha=0.5).label
        'elu:alpha=0.5'
        """
        if not given:
            return self
        values = {self.parameter_named(name): self._number(name, value) for name, value in given.items()}
        if len(values) < len(given):
            raise FunctionError(f"{self.name}: a parameter is given twice, under two names.")
        settings, given_so_far = self.settings | values, self.given | values
        for each in self.parameters:
            is_set = each.name in given_so_far or not math.isnan(each.default)
            if is_set and not each.accepts(settings):
                value = settings[each.name]
                raise FunctionError(f"{self.name}: {each.name} must be {each.allowed}, not {value:g}.")
        bound = object.__new__(type(self))
        # What has been worked out from the old parameters stays behind.
        vars(bound).update(
            {name: value for name, value in vars(self).items() if not hasattr(type(self), name)}
        )
        bound.given = given_so_far
        return bound

    def _number(self, name: str, value: float | str) -> float:
        try:
            return float(value)
        except (TypeError, ValueError, OverflowError):
            raise FunctionError(f"{self.name}: {name} must be a number, not {quote(str(value))}.") from None


def plain_name(typed: str) -> str:
    """A parameter's name as a formula has it: beta, for β, \\beta and self.beta."""
    if typed.isascii() and typed.isidentifier():
        return typed
    from actcli.core.formula.reading.tokens import tokenize

    try:
        *tokens, _ = tokenize(typed.removeprefix("self."))
    except FunctionError:
        return typed
    return tokens[0].text if len(tokens) == 1 else typed


def real_array(x: "ArrayLike") -> Array:
    """x as an array of one of the number formats; integers become float64."""
    try:
        array = np.asarray(_without_wrappers(x))
        if format_of(array.dtype):
            return array
        # Integers too large for int64 and Fractions arrive as objects; so does None, which float refuses.
        if array.dtype == object and not any(isinstance(item, str) for item in array.flat):
            return np.array([float(item) for item in array.flat]).reshape(array.shape)
        return array.astype(np.float64, casting="same_kind")
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"expected real numbers in a regular array: {error}") from None


def _without_wrappers(x: Any) -> Any:
    """What NumPy cannot take as it is, or would take wrongly: PyTorch's tensors, and masked arrays."""
    if type(x) is np.ndarray:
        return x
    if isinstance(x, list | tuple):
        return x if set(map(type, x)) <= {float, int} else list(map(_without_wrappers, x))
    if isinstance(x, np.ndarray) and np.ma.is_masked(x):
        raise InputError(
            "a masked array's mask would be ignored.", "Fill it first, as in x.filled(-np.inf) for softmax."
        )
    if hasattr(type(x), "requires_grad"):  # so that PyTorch need not be imported
        is_unknown_to_numpy = "bfloat16" in str(x.dtype) or "float8" in str(x.dtype)
        return (x.float() if is_unknown_to_numpy else x).numpy(force=True)
    return x


def result_format(x: Array) -> NumberFormat:
    return format_of(x.dtype) or FLOAT64
