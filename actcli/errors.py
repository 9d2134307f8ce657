"""The errors a user can cause. Each is data: a cause, a place and a hint, worded here alone."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

_MOST_LISTED = 12


class ActError(ValueError):
    """A request that `act` cannot answer. A hint is given only if following it gives the right result."""

    def __init__(
        self, cause: str, hint: str = "", *, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause, self.hint = cause, hint
        self.source: str | None = None  # a file's name, stdin, or an option
        self.line, self.column = line, column  # both count from 1

    def __str__(self) -> str:
        place = [self.source, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        where = ", ".join(part for part in place if part)
        what = f"{self.cause} {self.hint}" if self.hint else self.cause
        return f"{where}: {what}" if where else what


class FunctionError(ActError):
    """An unknown function, or a parameter that it does not allow."""


class InputError(ActError):
    """Numbers that cannot be read, or that do not suit the function."""


class LimitError(ActError):
    """A job past one of the stated limits."""


class NoNumbersError(InputError):
    def __init__(self, cause: str = "no numbers to read.") -> None:
        super().__init__(cause, "Try: act eval relu -3 2, or: echo 1 2 3 | act softmax")


class UnsettledWarning(RuntimeWarning):
    def __str__(self) -> str:
        return "some values could not be settled at any precision tried, and are NaN."


@contextmanager
def locate_errors(
    source: str | None = None, line: int | None = None, column: int | None = None
) -> Iterator[None]:
    """Give any error from inside the parts of its place that it lacks."""
    try:
        yield
    except ActError as error:
        error.source = error.source or source
        if error.line is None and line is not None:
            error.line, error.column = line, column
        raise


def quote(text: str, longest: int = 40) -> str:
    """Users' text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= longest else text[: longest - 3] + "...")


def format_list(names: Iterable[str], whole: bool = False) -> str:
    """`whole` is for names that the user is to copy."""
    every = [repr(name[:200]) if whole else quote(name) for name in names]
    more = len(every) - _MOST_LISTED
    return ", ".join(every[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word[:100], list(choices), n=1, cutoff=likeness)), None)


def misspelled(word: str, choices: Collection[str]) -> str | None:
    """The name that a word is a slip for. In telu, sig and relu3, one character makes another function."""
    if swapped := next((each for each in choices if sorted(each) == sorted(word)), None):
        return swapped
    match = None if word[-1:].isdigit() else nearest(word, choices, likeness=0.8)
    return match if match and max(len(word), len(match)) > 4 and abs(len(match) - len(word)) < 2 else None
