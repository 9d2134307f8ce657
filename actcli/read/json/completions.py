"""Putting the messages of an API together into completions, in which each token counts once."""

from typing import Any

from actcli.errors import InputError, locate_errors
from actcli.read.events import DONE
from actcli.read.json.positions import Position, positions_in, prompt_positions
from actcli.read.json.responses import Message, Responses, error_in, is_event


class Completion:
    """What came back for one request."""

    def __init__(self, first: Message) -> None:
        self.line, self.custom_id = first.line, first.custom_id
        self.error: str | None = None
        self._prompt: list[Position] = []
        # The Responses API sends every token in each of several kinds of event.
        self._by_event: dict[str, list[Position]] = {}

    def add(self, message: Message) -> None:
        envelope, positions = message.envelope, list(positions_in(message.contents))
        self.error = self.error or error_in(envelope)
        if message.has_prompt and not self._prompt:
            self._prompt = prompt_positions(message.contents)
        so_far = self._by_event.setdefault(envelope["type"] if is_event(envelope) else "", [])
        is_last = isinstance(envelope, dict) and envelope.get("stop") is True
        if is_last and positions[:1] == so_far[:1]:  # until 2024, llama.cpp ended by repeating them all
            positions = positions[len(so_far) :]
        so_far += positions

    @property
    def generated(self) -> list[Position]:
        return max(self._by_event.values(), key=len)

    @property
    def prompt(self) -> list[Position]:
        """Under echo, the generated tokens start with the prompt's, whose first has no log-probability."""
        is_echoed = any(position.logprob is None for position in self.generated[:1])
        return [] if is_echoed else self._prompt


def _choices(value: Any) -> list[dict[str, Any]]:
    return list(value.get("choices") or ()) if isinstance(value, dict) else []


def _is_filler(envelope: Any) -> bool:
    """A chunk that holds only usage, or a content filter's results, belongs to no choice."""
    if not isinstance(envelope, dict) or error_in(envelope):
        return False
    fields = {"delta", "message", "text", "logprobs", "prompt_logprobs"}
    is_chunk = isinstance(envelope.get("choices"), list) and envelope.get("object") != "chat.completion"
    return envelope.get("type") == "ping" or (
        is_chunk and not any(fields & each.keys() for each in _choices(envelope))
    )


def _place_in_stream(message: Message, are_events: bool) -> tuple[str | None, bool]:
    """The stream that a message is a piece of, if any; and whether it is that stream's last."""
    envelope = message.envelope
    if not isinstance(envelope, dict):
        return None, True
    if is_event(envelope):
        return "", envelope["type"] in ("response.completed", "response.incomplete", "response.failed")
    if choices := _choices(envelope):
        stream, choice = str(envelope.get("id") or ""), choices[0]
        has_ended = any(each.get("finish_reason") for each in _choices(message.contents))
        if "delta" in choice or (are_events and "message" not in choice):
            return stream, has_ended and not stream  # more may follow under the same id
        return stream if "text" in choice and "finish_reason" in choice else None, has_ended
    for field in ("done", "stop"):  # Ollama's and llama.cpp's
        if isinstance(envelope.get(field), bool):
            return "", envelope[field]
    return "" if "token" in envelope or are_events else None, False


def completions_in(responses: Responses) -> list[Completion]:
    completions: list[Completion] = []
    streams: dict[str, Completion] = {}  # those that have not ended, by id
    indices = set()
    for message in responses.messages:
        if message.envelope == DONE or (
            is_event(message.envelope) and message.envelope["type"] == "response.created"
        ):
            streams.clear()
        try:
            if message.envelope == DONE or _is_filler(message.envelope):
                continue
            choices = _choices(message.contents)
            indices |= {each.get("index", at) for at, each in enumerate(choices)}
            if len(indices) > 1 or len(choices) > 1:
                raise InputError("the response has several choices.", "Pick one, as in -i FILE:choices.0.")
            stream, is_last = _place_in_stream(message, responses.are_events)
            if error_in(message.envelope) and responses.are_events:
                stream, is_last = next(reversed(streams), None), True
            completion = streams.get(stream) if stream is not None else None
            if completion is None:
                completions.append(completion := Completion(message))
            completion.add(message)
        except InputError:
            with locate_errors(line=message.line):
                raise
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            raise InputError("this response is not in a form that act knows.", line=message.line) from None
        if stream is not None:
            streams[stream] = completion
            if is_last:
                del streams[stream]
    if responses.choice is not None and not indices and not any(each.generated for each in completions):
        raise InputError(f"the response has no choice {responses.choice}.")
    return completions
