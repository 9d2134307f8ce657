"""What stands around a formula: a heading such as `f(x) =` or `lambda z:`, and parameters after a colon."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from actcli.core.formula.reading.cursor import CLOSERS, Cursor, check_brackets, outside_brackets
from actcli.core.formula.reading.tokens import Token, tokenize


class Heading(NamedTuple):
    name: str
    arguments: dict[str, str]  # each name, and the text of its default, if it has one

    @property
    def variable(self) -> str:
        return "x" if "x" in self.arguments else next(iter(self.arguments), "x")


def split_off_parameters(text: str) -> tuple[list[Token], str]:
    """The formula's tokens, with one more for its end, and the text after its colon."""
    tokens: list[Token] = []
    depth = colons_due = 0
    for token in tokenize(text):
        tokens.append(token)
        depth += (token.kind in CLOSERS) - (token.kind in CLOSERS.values())
        if depth == 0:
            starts_def = len(tokens) == 2 and _starts_def(tokens)
            colons_due += token.kind == "?" or starts_def or _starts_lambda(tokens[-3:])
            colons_due -= token.kind == ":"
            if colons_due < 0:
                break
    check_brackets(text, tokens)
    return [*_without_wrapping(tokens[:-1]), tokens[-1]], text[tokens[-1].end :]


def _starts_def(tokens: Sequence[Token]) -> bool:
    return [token.kind for token in tokens[:2]] == ["name", "name"] and tokens[0].text == "def"


def _starts_lambda(tokens: Sequence[Token]) -> bool:
    """Whether they begin as `lambda z:` does. Anywhere else, lambda is a parameter."""
    kinds = [token.kind for token in tokens[:3]]
    is_python = kinds in (["name", "name", ":"], ["name", "name", ","]) and not tokens[0].is_command
    return is_python and tokens[0].text == "lambda"


def _without_wrapping(tokens: list[Token]) -> list[Token]:
    """Without a sentence's punctuation at the end, or LaTeX's braces around the whole or around a word."""
    while tokens:
        if tokens[-1].kind in (".", ",", ";"):
            tokens = tokens[:-1]
        elif tokens[0].text in ("{", r"\[", r"\(") and len(list(outside_brackets(tokens))) == 2:
            tokens = tokens[1:-1]
        else:
            break
    for at in reversed(range(len(tokens))):
        kinds = [token.kind for token in tokens[at : at + 4]]
        is_an_argument = at > 0 and tokens[at - 1].kind in ("^", "root", "frac", "}", "name")
        is_called = kinds == ["{", "name", "}", "("] and not is_an_argument
        if is_called or kinds[:3] in (
            ["{", "if", "}"],
            ["{", "else", "}"],
            ["{", "and", "}"],
            ["{", "or", "}"],
        ):
            tokens[at : at + 3] = [tokens[at + 1]._replace(start=tokens[at].start, end=tokens[at + 2].end)]
    return tokens


def read_heading(cursor: Cursor) -> Heading:
    """Move past the heading, if there is one."""
    heading, tokens = _read_def(cursor) or _read_name(cursor) or Heading("", {}), cursor.tokens
    if _starts_lambda(tokens[cursor.at :]):
        colon = _next(cursor, ":")
        heading = heading._replace(arguments=_arguments(cursor, cursor.at, colon))
        cursor.at = colon
        cursor.expect(":")
    cursor.at += cursor.peek().text == "return"
    return heading


def _next(cursor: Cursor, *kinds: str) -> int:
    """Where the first token of these kinds stands outside brackets, or else the end."""
    places = outside_brackets(cursor.tokens, cursor.at)
    return next((at for at in places if cursor.tokens[at].kind in kinds), len(cursor.tokens) - 1)


def _read_def(cursor: Cursor) -> Heading | None:
    if not (_starts_def(cursor.tokens) and cursor.sees("name", "name", "(")):
        return None
    heading = Heading(cursor.peek(1).text, _arguments(cursor, 2, _next(cursor, ")")))
    cursor.at = _next(cursor, ":")
    cursor.expect(":")
    return heading


def _read_name(cursor: Cursor) -> Heading | None:
    """`NAME =` or `NAME(ARGUMENTS) =`. A name may be several words, as h-swish is, but x is none of them."""
    tokens, equals = cursor.tokens, _next(cursor, "=", "≈")
    opener = min(_next(cursor, "("), equals)
    words, listed = tokens[:opener], tokens[opener + 1 : equals - 1]
    is_a_name = (
        tokens[0].kind == "name"
        and all(word.kind in ("name", "number", "-", "'") for word in words)
        and (len(words) == 1 or all(word.text != "x" for word in words))
    )
    is_a_list = opener == equals or (
        _next(cursor, ")") == equals - 1
        and all(token.kind == "name" for token in listed[::2])
        and all(token.kind in (",", ";") for token in listed[1::2])
    )
    if tokens[equals].kind == "end" or _starts_lambda(tokens) or not (is_a_name and is_a_list):
        return None
    name, cursor.at = cursor.typed(0, opener), equals + 1
    if "\\" in name:
        name = "".join(word.text for word in words)
    return Heading(name, _arguments(cursor, opener, equals - 1))


def _arguments(cursor: Cursor, before: int, after: int) -> dict[str, str]:
    """The names between two positions, with their defaults. Annotations are passed over."""
    tokens = cursor.tokens
    inside = [at for at in outside_brackets(tokens, before + 1) if at < after]
    commas = [at for at in inside if tokens[at].kind in (",", ";")]
    arguments = {}
    for left, right in pairwise([before, *commas, after]):
        equals = next((at for at in inside if left < at < right - 1 and tokens[at].kind == "="), None)
        if left + 1 < right and tokens[left + 1].kind == "name" and tokens[left + 1].text != "self":
            arguments[tokens[left + 1].text] = cursor.typed(equals + 1, right) if equals else ""
    return arguments
