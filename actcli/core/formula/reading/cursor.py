"""A place among a formula's tokens, and the brackets around it."""

from collections.abc import Iterator, Sequence

from actcli import limits
from actcli.core.formula.reading.tokens import Token, mistake
from actcli.errors import FunctionError, quote

CLOSERS = {"(": ")", "[": "]", "{": "}", "(|": "|)", "cases": "esac"}


def outside_brackets(tokens: Sequence[Token], start: int = 0) -> Iterator[int]:
    """The positions from `start` that no later bracket holds, up to the end of the bracket that holds it."""
    depth = 0
    for at in range(start, len(tokens)):
        depth -= tokens[at].kind in CLOSERS.values()
        if depth < 0:
            return
        if depth == 0:
            yield at
        depth += tokens[at].kind in CLOSERS


def check_brackets(text: str, tokens: Sequence[Token]) -> None:
    opened: list[Token] = []
    for token in tokens:
        if token.kind in CLOSERS:
            opened.append(token)
            limits.FORMULA_DEPTH.check(len(opened))
        elif token.kind in CLOSERS.values():
            if not opened:
                raise mistake(token.start, f"this {text[token.start : token.end]} closes nothing.")
            if CLOSERS[opened[-1].kind] != token.kind:
                break
            opened.pop()
    if opened:
        raise mistake(opened[-1].start, f"this {text[opened[-1].start : opened[-1].end]} is never closed.")


class Cursor:
    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        """The last token marks the end, whatever its kind."""
        self.text, self.tokens, self.at = text, [*tokens[:-1], tokens[-1]._replace(kind="end")], 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def sees(self, kind: str, *following: str) -> bool:
        """Whether the next tokens are of these kinds, in this order."""
        return self.peek().kind == kind and all(
            self.peek(at).kind == each for at, each in enumerate(following, 1)
        )

    def advance(self) -> Token:
        token, self.at = self.peek(), self.at + 1
        return token

    def take(self, *any_of: str) -> Token | None:
        return self.advance() if self.peek().kind in any_of else None

    def expect(self, kind: str) -> Token:
        if token := self.take(kind):
            return token
        raise self.unexpected()

    def touches(self, ahead: int = 0) -> bool:
        """Whether no space stands before a token."""
        return self.peek(ahead - 1).end >= self.peek(ahead).start

    def typed(self, first: int, stop: int | None = None) -> str:
        """What was typed from one token up to another, or up to the next."""
        return self.text[self.tokens[first].start : self.tokens[(self.at if stop is None else stop) - 1].end]

    def mistake(self, cause: str, hint: str = "", at: int | None = None) -> FunctionError:
        return mistake((self.peek() if at is None else self.tokens[at]).start, cause, hint)

    def unexpected(self) -> FunctionError:
        token = self.peek()
        if token.kind == "end":
            return self.mistake("the formula stops too soon.", "Is a value missing?")
        cause = f"{quote(self.typed(self.at, self.at + 1))} cannot stand here."
        return self.mistake(cause, _HINTS.get(token.kind, ""))


_HINTS = {
    "number": "Is an operator missing before it?",
    "'": "A prime follows a function's name, as in tanh'(x). Or use --deriv.",
    "=": "Give one formula, or for act solve one equation.",
    "≈": "Give one formula.",
}
