"""The errors a user can cause. A message names the cause, the place and the fix."""

from collections.abc import Iterable


class ActError(ValueError):
    """A request that `act` cannot answer."""


class FunctionError(ActError):
    """An unknown function, or a parameter that it does not allow."""


class InputError(ActError):
    """Numbers that cannot be read, or that do not suit the function."""


class LimitError(ActError):
    """A job past one of the stated limits."""


def quoted(text: str) -> str:
    """Users' text for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def listed(names: Iterable[str], most: int = 12) -> str:
    every = [quoted(name) for name in names]
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word[:100], list(choices), n=1, cutoff=0.6)), None)
