"""What the parts of the grammar share: the place, the names, and what surrounds the text being read."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from actcli import limits
from actcli.core.formula.reading.cursor import Cursor, outside_brackets
from actcli.core.formula.reading.vocabulary import Scope
from actcli.core.formula.tree import Node
from actcli.errors import FunctionError, quote

_STARTS_OF_FACTORS = {"name", "(", "[", "{", "(|", "frac", "root", "cases"}


class Context(NamedTuple):
    depth: int = 0
    is_in_bars: bool = False  # so that the next | closes them
    is_condition: bool = False  # so that = compares


class Reading(Cursor, ABC):
    def __init__(self, cursor: Cursor, scope: Scope, exact_decimals: bool) -> None:
        super().__init__(cursor.text, cursor.tokens[cursor.at :])
        self.scope, self.exact_decimals, self.context = scope, exact_decimals, Context()
        self.bare_functions = 0  # how often a name has stood for name(x)

    @abstractmethod
    def expression(self) -> Node:
        """A value or a condition."""

    @abstractmethod
    def power(self) -> Node:
        """An operand, with any exponent."""

    @abstractmethod
    def signed_power(self) -> Node:
        """The same, with any sign before it."""

    @abstractmethod
    def cases(self) -> Node:
        """The rows of LaTeX's cases, each a value and then its condition."""

    @abstractmethod
    def definition(self, text: str, parameters: Collection[str]) -> Node:
        """Another formula, which defines a function that this one calls."""

    @contextmanager
    def nested(self, **changes: bool) -> Iterator[None]:
        outer, self.context = self.context, self.context._replace(depth=self.context.depth + 1, **changes)
        limits.FORMULA_DEPTH.check(self.context.depth)
        yield
        self.context = outer

    def sees_factor(self) -> bool:
        """Whether an operand follows with no operator before it. A number never does."""
        if self.sees("|"):
            return not self.context.is_in_bars and self.next_bar(self.at + 1) is not None
        return self.peek().kind in _STARTS_OF_FACTORS

    def sees_function(self) -> bool:
        token = self.peek()
        return token.kind == "name" and self.scope.is_function(token.text)

    def next_bar(self, start: int) -> int | None:
        return next((at for at in outside_brackets(self.tokens, start) if self.tokens[at].kind == "|"), None)

    def two_readings(self, first: int, second: int) -> FunctionError:
        """The question for 1/2x, given where the 1 and the 2 start: does what follows join the second?"""
        split, sign = self.at, "" if self.take("*", "/", "+", "-") else "*"
        self.signed_power()
        while self.sees_factor():
            self.power()
        apart = f"({self.typed(first, split)}){sign}{self.typed(split)}"
        together = f"{self.typed(first, second)}({self.typed(second)})"
        return self.mistake(
            f"people read {quote(self.typed(first))} in two ways.",
            f"Write {quote(apart, 200)} or {quote(together, 200)}.",
            at=first,
        )
