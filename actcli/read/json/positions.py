"""The tokens in one message of an API: OpenAI's, and those of vLLM, Ollama and llama.cpp."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from actcli.errors import InputError, quote
from actcli.read.json.lists import floats
from actcli.read.json.responses import CONTAINERS, is_prompt_position

PLACEHOLDER = -9999.0  # what OpenAI sends for a token outside the 20 likeliest
_LEAST_FLOAT32 = -3.4e38  # what llama.cpp sends for ln 0, since JSON has no −inf


class Position(NamedTuple):
    token: str | None
    logprob: float | None  # None for a first token, which has nothing before it
    alternatives: list[tuple[str, float]]


def _number(value: Any) -> float | None:
    if value is None:
        return None
    number: float = value if type(value) is float else float(floats([value])[0])
    return -math.inf if number <= _LEAST_FLOAT32 else number


def _logprob(entry: dict[str, Any]) -> float | None:
    if "logprob" in entry:
        return _number(entry["logprob"])
    prob = float(floats([entry["prob"]])[0])  # llama.cpp's, after sampling
    return math.log(prob) if prob else -math.inf


def _alternative(token: Any, logprob: float | None) -> tuple[str, float]:
    if logprob is None:
        raise InputError(f"the alternative {quote(str(token))} has no log-probability.")
    return str(token), logprob


def positions_in(value: Any) -> Iterator[Position]:
    if isinstance(value, list) and any(map(is_prompt_position, value[:2])):
        yield from prompt_positions({"prompt_logprobs": value})
    elif isinstance(value, list):
        for item in value:
            yield from (
                positions_in(item) if isinstance(item, dict | list) else [Position(None, _number(item), [])]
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
    elif "probs" in value:  # llama.cpp until 2024 gives the chosen token's probability only among the rest
        listed = [_alternative(each["tok_str"], _logprob(each)) for each in value["probs"]]
        yield Position(str(value["content"]), dict(listed).get(value["content"], PLACEHOLDER), listed)
    else:
        for name in (*CONTAINERS, "part", "item", "response"):  # the last three are the Responses API's
            if name in value:
                yield from positions_in(value[name])


def prompt_positions(value: Any) -> list[Position]:
    """vLLM's prompt_logprobs, which a chat response has at its top, and a completion in its choice."""
    holders = [value, *(value.get("choices") or ())] if isinstance(value, dict) else []
    holder = next((each for each in holders if each.get("prompt_logprobs")), None)
    if holder is None:
        return []
    every, ids = holder["prompt_logprobs"], holder.get("prompt_token_ids")
    own_ids = [str(int(each)) for each in ids] if ids else _own_ids(every)
    positions = []
    for entries, own in zip(every, own_ids, strict=True):
        listed = {
            token_id: _alternative(entry.get("decoded_token") or token_id, _number(entry["logprob"]))
            for token_id, entry in (entries or {}).items()
        }
        positions.append(
            Position(*listed[own], list(listed.values())) if listed else Position(None, None, [])
        )
    return positions


def _own_ids(every: list[Any]) -> list[str]:
    """Which of each position's entries is the prompt's own token.

    vLLM puts it first, before the k likeliest in order. A tool that sorts keys loses that, and then
    only a token outside the k likeliest can still be told.
    """
    most_listed = min(len(entries) for entries in every if entries)
    ids, is_in_order, is_certain = [], True, True
    for entries in every:
        ranks = [entry.get("rank") or 0 for entry in entries.values()] if entries else [0]
        is_outside = len(ranks) > most_listed or max(ranks) > len(ranks)
        own = ranks.index(max(ranks)) if is_outside and max(ranks) > sorted([0, *ranks])[-2] else 0
        is_in_order &= own == 0 and ranks[1:] == sorted(ranks[1:])
        is_certain &= is_outside or len(ranks) == 1
        ids.append(list(entries or [""])[own])
    if not is_in_order and not is_certain:
        raise InputError(
            "the keys in prompt_logprobs have been reordered, so nothing says which token is the prompt's.",
            "Save the response as it was sent, or ask for return_token_ids.",
        )
    return ids
