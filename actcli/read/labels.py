"""Labels for the entries of a vector: typed with commas, a list in a file, or a model's vocabulary."""

import csv
import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, overload

import orjson

from actcli.errors import InputError, counted
from actcli.read.chunks import decoded
from actcli.read.source import naming

_VOCABULARY_FROM = 1000  # a list this long is a vocabulary, which a model may pad


@cache
def _bytes_by_character() -> dict[str, int]:
    """Byte-level BPE writes a printable byte as itself, and the others as U+0100 onward."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return {chr(byte): byte for byte in printable} | {chr(256 + at): byte for at, byte in enumerate(others)}


class Labels(Sequence[str]):
    """Each token's real text, worked out only for those that are shown."""

    def __init__(self, tokens: dict[int, str], is_vocabulary: bool, verbatim: Sequence[int] = ()) -> None:
        self._tokens, self._verbatim = tokens, set(verbatim)
        self._length = max(tokens, default=-1) + 1
        self._is_vocabulary = is_vocabulary or self._length >= _VOCABULARY_FROM
        every = "".join(tokens.values())
        self._byte_level = every.count("Ġ") + every.count("Ċ") > every.count("▁")

    def fitted(self, width: int) -> "Labels":
        """These labels for vectors of a length. Models pad their vocabulary to a round size."""
        padding = max(1024, self._length // 10) if self._is_vocabulary else 0
        if not self._length <= width <= self._length + padding:
            raise InputError(f"--labels gives {counted(self._length, 'label')}, for a vector of {width:,}.")
        self._length = width
        return self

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
        if self._is_vocabulary and re.fullmatch(r"<0x[0-9A-F]{2}>", token):  # SentencePiece's byte tokens
            return bytes.fromhex(token[3:5]).decode("utf-8", "backslashreplace")
        return token.replace("▁", " ")


def read_labels(argument: str, encoding: str | None) -> Labels:
    if not (os.path.lexists(argument) or re.fullmatch(r"[^,]*\.(json|txt|csv|tsv|model)", argument)):
        typed = next(csv.reader([",".join(argument.splitlines())], skipinitialspace=True), [])
        return Labels(dict(enumerate(typed)), is_vocabulary=False)
    try:
        data = Path(argument).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read labels from {argument!r}: {error.strerror}.") from None
    with naming(argument):
        text = "".join(decoded(iter([data]), encoding))
        try:
            document = orjson.loads(text)
        except orjson.JSONDecodeError as error:
            if argument.lower().endswith(".json"):
                raise InputError(
                    f"this is not valid JSON in UTF-8 ({error}). Is --encoding needed?"
                ) from None
            document = None
        if not isinstance(document, list | dict):
            document = text.rstrip("\n").split("\n")
        try:
            return _from_json(document)
        except (AttributeError, KeyError, TypeError, ValueError, IndexError):
            raise InputError("expected a list of labels, a vocab.json or a tokenizer.json.") from None


def _from_json(document: Any) -> Labels:
    if isinstance(document, list):
        if {list, dict} & set(map(type, document)):
            raise TypeError
        return Labels(dict(enumerate(map(str, document))), is_vocabulary=False)
    if isinstance(document.get("id2label"), dict):  # a classifier's config.json
        document = document["id2label"]
    if all(isinstance(label, str) for label in document.values()):
        return Labels({int(index): label for index, label in document.items()}, is_vocabulary=False)
    added = {}
    if isinstance(document.get("model"), dict):
        added = {token["id"]: token["content"] for token in document.get("added_tokens") or ()}
        document = document["model"]["vocab"]
    if isinstance(document, list):  # a Unigram model lists [token, score]
        tokens = {index: entry[0] for index, entry in enumerate(document)}
    else:
        tokens = dict(zip(document.values(), document, strict=True))
    if set(map(type, tokens | added)) != {int}:
        raise TypeError
    return Labels(tokens | added, is_vocabulary=True, verbatim=list(added))
