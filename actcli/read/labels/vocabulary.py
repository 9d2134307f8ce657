"""A tokenizer's vocabulary, with each token as its real text."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, overload

_BYTE_TOKEN = r"<0x[0-9A-F]{2}>"  # SentencePiece's fallback for characters that have no token
_MARKS = ("Ġ", "Ċ", "▁", "##", "<0x")


@cache
def _bytes_by_character() -> dict[str, int]:
    """Byte-level BPE writes a printable byte as itself, and the others as U+0100 onward."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return {chr(byte): byte for byte in printable} | {chr(256 + at): byte for at, byte in enumerate(others)}


def looks_like_tokens(names: Collection[str]) -> bool:
    """{"cat": 0, "dog": 1} has a vocabulary's form too, but none of its marks."""
    marked = sum(name.startswith(_MARKS) for name in names)
    return marked > 1 and marked >= len(names) / 10


class Vocabulary(Sequence[str]):
    """A token's text is worked out only when it is asked for."""

    def __init__(self, tokens: dict[int, str], verbatim: Collection[int] = ()) -> None:
        self._tokens, self._verbatim = tokens, verbatim
        self._length = max(tokens, default=-1) + 1
        every = "".join(tokens.values())
        self._byte_level = every.count("Ġ") + every.count("Ċ") > every.count("▁")

    @classmethod
    def of_tokenizer(cls, document: Any) -> "Vocabulary":
        added = {int(token["id"]): token["content"] for token in document.get("added_tokens") or ()}
        entries = document["model"]["vocab"]
        if isinstance(entries, list):  # a Unigram model lists [token, score]
            tokens = {index: entry[0] for index, entry in enumerate(entries)}
        else:
            tokens = dict(zip(map(int, entries.values()), entries, strict=True))
        return cls(tokens | added, verbatim=added.keys())

    def can_fill(self, width: int) -> bool:
        """Models pad their logits to a round size."""
        return self._length <= width <= self._length + max(1024, self._length // 10)

    def pad_to(self, width: int) -> "Vocabulary":
        self._length = width
        return self

    def positions(self) -> dict[str, list[int]]:
        """The one token for each text. A real token wins over the byte that stands in for it."""
        order = sorted(self._tokens, key=lambda at: (self._tokens[at].startswith("<0x"), at), reverse=True)
        return {self._text(at): [at] for at in order}

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        chosen = range(self._length)[index]
        return [self._text(each) for each in chosen] if isinstance(chosen, range) else self._text(chosen)

    def _text(self, index: int) -> str:
        token = self._tokens.get(index, f"<unused {index}>")
        table = _bytes_by_character()
        if index in self._verbatim:
            return token
        if self._byte_level and all(character in table for character in token):
            return bytes(map(table.__getitem__, token)).decode("utf-8", "backslashreplace")
        if re.fullmatch(_BYTE_TOKEN, token):
            return bytes.fromhex(token[3:5]).decode("utf-8", "backslashreplace")
        return token.replace("▁", " ")
