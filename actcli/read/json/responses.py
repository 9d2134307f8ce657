"""Telling an API's responses from other JSON, and finding the part of each that was asked for."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from actcli.errors import InputError, locate_errors
from actcli.read.events import DONE
from actcli.read.json import paths
from actcli.read.json.documents import Documents

CONTAINERS = ("choices", "output", "content", "logprobs", "completion_probabilities")


class Message(NamedTuple):
    """A whole response, or a piece of a streamed one."""

    line: int | None  # where it has one of its own
    envelope: Any  # says which response it belongs to, and whether that failed
    contents: Any  # the part of it that holds tokens
    custom_id: str | None  # of its request, in a batch's output
    has_prompt: bool  # unless the key asks for the generated tokens alone


class Responses(NamedTuple):
    """What a reader gives in place of Numbers, when the input is an API's responses."""

    messages: list[Message]
    are_events: bool = False
    choice: int | None = None  # the one that was asked for
    source: str | None = None  # a file's name, or stdin


def is_event(value: Any) -> bool:
    """One of the Responses API's."""
    return isinstance(value, dict) and "type" in value and str(value["type"]).startswith("response.")


def is_response(value: Any) -> bool:
    """By the fields that only responses have."""
    if not isinstance(value, dict):
        return False
    choice = next(iter(value["choices"]), None) if isinstance(value.get("choices"), list) else None
    return (
        (
            isinstance(choice, dict)
            and bool({"logprobs", "prompt_logprobs", "message", "delta"} & choice.keys())
        )
        or value.get("choices") == []
        or "completion_probabilities" in value
        or value.get("object") == "response"
        or is_event(value)
        or {"done", "model"} <= value.keys()
        or {"custom_id", "response"} <= value.keys()
    )


def error_in(value: Any) -> str | None:
    """What went wrong, if this says that a request failed."""
    if not isinstance(value, dict):
        return None
    error = value.get("error") or (value if "error" in (value.get("type"), value.get("object")) else None)
    if is_event(value) and not error:
        return error_in(value.get("response"))
    if not error or not isinstance(error, str | dict):  # a number of that name is a measurement
        return None
    return error if isinstance(error, str) else str(error.get("message") or error)


def is_prompt_position(value: Any) -> bool:
    """One of vLLM's prompt_logprobs, which maps token ids to their figures."""
    entry = next(iter(value.values()), None) if isinstance(value, dict) else None
    return isinstance(entry, dict) and "logprob" in entry and next(iter(value)).isdecimal()


def _holds_tokens(value: Any) -> bool:
    """A choice, its logprobs, a list of tokens, or bare log-probabilities after a null."""
    if isinstance(value, list):
        return bool(value) and (value[0] is None or _holds_tokens(value[0]))
    if not isinstance(value, dict):
        return False
    inside = [value[name] for name in (*CONTAINERS, "prompt_logprobs") if name in value]
    return (
        "token_logprobs" in value or {"token", "logprob"} <= value.keys() or any(map(_holds_tokens, inside))
    )


def _is_reply(value: Any) -> bool:
    return is_response(value) or error_in(value) is not None


def _first_item(value: Any) -> Any:
    return next((item for item in value if item is not None), None) if isinstance(value, list) else None


def _is_list_of_replies(value: Any) -> bool:
    return _is_reply(_first_item(value))


def _is_list_of_sequences(value: Any) -> bool:
    item = _first_item(value)
    return isinstance(item, list) or _is_reply(item) or (_holds_tokens(item) and "token" not in item)


def _part_asked_for(document: Any, key: str | None) -> Any:
    """A request that failed need not have that part."""
    try:
        return paths.follow([document], key)[0]
    except InputError:
        if document in (None, DONE) or error_in(document):
            return document
        raise


def _chosen_choice(key: str | None) -> int | None:
    match = re.fullmatch(r"choices\.([0-9]{1,9})(?:\.logprobs(?:\.content)?)?", key or "")
    return int(match[1]) if match else None


def holds_responses(first: Any, key: str | None, wants_tokens: bool, are_events: bool) -> bool:
    """Whether an input that starts with this document is to be read as responses."""
    if not wants_tokens:
        return key is None and is_response(first)
    if (are_events and key is None) or _is_list_of_replies(first):
        return True
    if _chosen_choice(key) is not None and is_response(first):
        return True
    found = _part_asked_for(first, key)
    return found is None or _is_reply(found) or _is_list_of_replies(found) or _holds_tokens(found)


def read_responses(batches: Iterable[Documents], key: str | None, are_events: bool) -> Responses:
    messages = []
    for batch in batches:
        lines = batch.lines()
        has_lines = len(lines) == 1 or lines[0] != lines[-1]
        for line, document in zip(lines, batch.items, strict=True):
            messages += _messages(line if has_lines else None, document, key)
    return Responses(messages, are_events, _chosen_choice(key))


def _messages(line: int | None, document: Any, key: str | None) -> list[Message]:
    if _is_list_of_replies(document) and not paths.starts_with_position(key, [_first_item(document)]):
        return [message for each in document for message in _messages(None, each, key)]
    choice = _chosen_choice(key)
    with locate_errors(line=line):
        found = _part_asked_for(document, key) if choice is None else document
    parts, line = (found, None) if _is_list_of_sequences(found) else ([found], line)
    has_prompt = choice is None or "logprobs" not in (key or "")
    return [_message(line, part if _is_reply(part) else document, part, choice, has_prompt) for part in parts]


def _message(line: int | None, envelope: Any, contents: Any, choice: int | None, has_prompt: bool) -> Message:
    custom_id = None
    if isinstance(envelope, dict) and "custom_id" in envelope:  # a line of a batch's output file
        custom_id, reply = str(envelope["custom_id"]), envelope.get("response")
        if isinstance(reply, dict) and not error_in(envelope):
            body = reply.get("body", reply)
            envelope, contents = body, body if contents is envelope else contents
    if (
        choice is not None
        and isinstance(contents, dict)
        and isinstance(choices := contents.get("choices"), list)
    ):
        # They go by their `index`, since a stream puts each first in its list.
        own = [
            each
            for at, each in enumerate(choices)
            if isinstance(each, dict) and each.get("index", at) == choice
        ]
        contents = contents | {"choices": own}
    return Message(line, envelope, contents, custom_id, has_prompt)
