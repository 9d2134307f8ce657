"""The log-probabilities in an API's response: OpenAI's, and those of vLLM, Ollama and llama.cpp."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from actcli.errors import InputError, quote
from actcli.read.json.lists import floats


class Position(NamedTuple):
    token: str | None
    logprob: float | None  # None for a first token, which has nothing before it
    alternatives: list[tuple[str, float]]


class Response(NamedTuple):
    """What a reader gives in place of Numbers, when the input is an API's response."""

    contents: list[Any]  # the response, or each piece of a streamed one
    source: str | None = None  # a file's name, or stdin


_CONTAINERS = ("choices", "output", "content", "logprobs", "completion_probabilities")


def is_response(value: Any) -> bool:
    """A whole response, by the fields that only responses have."""
    if not isinstance(value, dict):
        return False
    choice = next(iter(value["choices"]), None) if isinstance(value.get("choices"), list) else None
    return (
        (isinstance(choice, dict) and bool({"logprobs", "message", "delta"} & choice.keys()))
        or "completion_probabilities" in value
        or value.get("object") == "response"
        or ("done" in value and "model" in value)
    )


def is_part_of_response(value: Any) -> bool:
    """A choice, its logprobs, a list of tokens, or bare log-probabilities after a null."""
    if isinstance(value, list):
        return bool(value) and (value[0] is None or is_part_of_response(value[0]))
    if not isinstance(value, dict):
        return False
    inside = [value[name] for name in _CONTAINERS if name in value]
    return (
        "token_logprobs" in value
        or {"token", "logprob"} <= value.keys()
        or any(map(is_part_of_response, inside))
    )


def names_a_choice(key: str) -> bool:
    return bool(re.fullmatch(r"choices\.[0-9]{1,9}(\.logprobs(\.content)?)?", key))


def pieces_of_choice(responses: list[Any], key: str) -> list[Any]:
    """The pieces of one choice. They go by their `index`, since a stream puts each first in its list."""
    wanted = int(key.split(".")[1])
    lists = [
        each["choices"]
        for each in responses
        if isinstance(each, dict) and isinstance(each.get("choices"), list)
    ]
    pieces = [
        choice
        for choices in lists
        for position, choice in enumerate(choices)
        if isinstance(choice, dict) and choice.get("index", position) == wanted
    ]
    if not pieces:
        raise InputError(f"the response has no choice {wanted}.")
    return pieces


def positions_in(contents: list[Any]) -> list[Position]:
    """Every position of one choice. A stream's pieces follow one another."""
    try:
        choices = [
            choice for each in contents if isinstance(each, dict) for choice in each.get("choices") or ()
        ]
        numbers = {choice.get("index", 0) for choice in choices}
        if len(numbers) > 1 or any(
            len(each.get("choices") or ()) > 1 for each in contents if isinstance(each, dict)
        ):
            raise InputError("the response has several choices.", "Pick one, as in -i FILE:choices.0.")
        positions = [position for each in contents for position in _positions(each)]
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError("this response is not in a form that act knows.") from None
    if not positions:
        raise InputError(
            "the response holds no log-probabilities.", "Ask for them with logprobs in the request."
        )
    return positions


def _number(value: Any) -> float | None:
    return value if value is None or type(value) is float else float(floats([value])[0])


def _logprob(entry: dict[str, Any]) -> float | None:
    if "logprob" in entry:
        return _number(entry["logprob"])
    prob = float(floats([entry["prob"]])[0])  # llama.cpp's, after sampling
    return math.log(prob) if prob else -math.inf


def _alternative(token: Any, logprob: float | None) -> tuple[str, float]:
    if logprob is None:
        raise InputError(f"the alternative {quote(str(token))} has no log-probability.")
    return str(token), logprob


def _positions(value: Any) -> Iterator[Position]:
    if isinstance(value, list):
        for item in value:
            yield from (
                _positions(item) if isinstance(item, dict | list) else [Position(None, _number(item), [])]
            )
    elif not isinstance(value, dict):
        return
    elif "token_logprobs" in value:  # legacy completions
        tops = value.get("top_logprobs") or [None] * len(value["tokens"])
        for token, logprob, top in zip(value["tokens"], value["token_logprobs"], tops, strict=True):
            listed = [_alternative(name, _number(each)) for name, each in (top or {}).items()]
            yield Position(str(token), _number(logprob), listed)
    elif "token" in value:
        top = value.get("top_logprobs") or value.get("top_probs") or ()
        listed = [_alternative(each["token"], _logprob(each)) for each in top]
        yield Position(str(value["token"]), _logprob(value), listed)
    elif (
        "probs" in value
    ):  # llama.cpp until 2024, which gives the chosen token's probability only among the rest
        listed = [_alternative(each["tok_str"], _logprob(each)) for each in value["probs"]]
        yield Position(str(value["content"]), dict(listed).get(value["content"], PLACEHOLDER), listed)
    else:
        for name in _CONTAINERS:
            yield from _positions(value.get(name))


PLACEHOLDER = -9999.0  # what OpenAI sends for a token outside the 20 likeliest
