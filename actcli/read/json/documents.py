"""JSON text to Python objects: one document, or one to a line."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import orjson

from actcli import limits
from actcli.errors import InputError, quote
from actcli.read.chunks import Chunk, codes, join_chunks
from actcli.read.numerals import parse_number
from actcli.read.pasted.python import without_prefixes


class Documents(NamedTuple):
    items: list[Any]
    chunk: Chunk  # where they came from

    def lines(self) -> list[int]:
        """The line of each item, where each has its own; otherwise the first for all."""
        lines = [
            number for number, text in enumerate(self.chunk.text.split("\n"), self.chunk.line) if text.strip()
        ]
        return lines if len(lines) == len(self.items) else lines[:1] * len(self.items)


def documents(chunks: Iterator[Chunk]) -> Iterator[Documents]:
    first = _from_first_bracket(next(chunks))
    top = first.text.lstrip().partition("\n")[0]
    try:
        items = _parse(Chunk(first.line, top + "\n"), by_line=True)
    except InputError:  # the first line is no whole document, so these are not JSON Lines
        whole = join_chunks(chain([first], chunks))
        yield Documents(_parse(whole, by_line=False), whole)
        return
    yield Documents(items if len(top) + 1 == len(first.text) else _parse(first, by_line=True), first)
    for chunk in chunks:
        if not chunk.text.isspace():
            yield Documents(_parse(chunk, by_line=True), chunk)


def _from_first_bracket(chunk: Chunk) -> Chunk:
    """Blank the comments and the `name =` above a document."""
    comments = re.match(r"(?:\s*+#.*+\n)*+", chunk.text)
    line, text = chunk.from_line(chunk.line + (comments[0].count("\n") if comments else 0))
    return Chunk(line, without_prefixes(text[:1000]) + text[1000:])


def _parse(chunk: Chunk, by_line: bool) -> list[Any]:
    if _has_whole_negative_zero(chunk.text):  # orjson reads -0 as an integer, which has no sign
        return _parse_leniently(chunk)
    try:
        items = list(map(orjson.loads, filter(None, chunk.text.split("\n")) if by_line else [chunk.text]))
        if not _may_repeat_a_key(items, chunk.text):
            return items
    except orjson.JSONDecodeError:
        pass
    return _parse_leniently(chunk)


def _has_whole_negative_zero(text: str) -> bool:
    code = codes(text + " ")
    after = code[2:][(code[:-2] == ord("-")) & (code[1:-1] == ord("0"))]
    return bool(after.tobytes().translate(None, b".0123456789eE"))


def _may_repeat_a_key(items: list[Any], text: str) -> bool:
    """Whether the text has more keys than the parsed items. orjson keeps only the last of equal ones."""
    keys, level, colons = 0, items, text.count(":")
    while level:
        objects = [each for each in level if type(each) is dict]
        keys += sum(map(len, objects))
        if keys == colons:  # each is accounted for, so nothing deeper has a key
            return False
        # Lists of numbers hold no keys, and walking them would cost as much as parsing them.
        lists = [each for each in level if type(each) is list and each and type(each[-1]) in (dict, list)]
        inside = chain(chain.from_iterable(map(dict.values, objects)), chain.from_iterable(lists))
        level = [each for each in inside if type(each) in (dict, list)]
    # Strings may hold colons too; a key's colon follows its closing quote.
    return keys != len(re.findall(r'"\s*:', text))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(pairs)) < len(pairs):
        raise InputError(
            f"the key {quote(Counter(key for key, _ in pairs).most_common(1)[0][0])} is there twice."
        )
    return unique


def _as_json(python: str) -> str:
    """A printed dict, with its strings and its scalars spelled as JSON spells them."""
    words = {"inf": "Infinity", "nan": "NaN", "None": "null", "True": "true", "False": "false"}

    def respell(match: re.Match[str]) -> str:
        if match["single"] is not None:
            return json.dumps(match["single"].replace("\\'", "'"), ensure_ascii=False)
        if match["key"]:
            return f'"{match["key"]}"'
        word = match["scalar"] or match[0]
        return re.sub("^(-?)inf$", r"\1Infinity", words.get(word, word))

    tokens = (
        r""""(?:[^"\\\n]|\\.)*+"|'(?P<single>(?:[^'\\\n]|\\.)*+)'"""
        r"|(?<![\w.])(?:np\.int\d+\()?(?P<key>-?\d++)\)?(?= *:)"
        r"|np\.\w+\((?P<scalar>[^()]*)\)|\b[A-Za-z]+"
    )
    return re.sub(tokens, respell, python)


def _parse_leniently(chunk: Chunk) -> list[Any]:
    """The standard library also reads NaN and Infinity, which Python's own json.dump writes."""
    is_python = re.match(r"[\s\[]*(?:\{\s*(?:['\d-]|np\.)|None)", chunk.text)
    text = _as_json(chunk.text) if is_python else chunk.text
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=parse_number, parse_int=parse_number)
    items, end, visible = [], 0, re.compile(r"\S")
    while start := visible.search(text, end):
        try:
            item, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            cause = f"this is not valid JSON ({error.msg.lower()})."
            raise Chunk(chunk.line, text).fault(min(error.pos, len(text) - 1), cause) from None
        except InputError as error:
            raise Chunk(chunk.line, text).fault(start.start(), error.cause, error.hint) from None
        except RecursionError:
            raise limits.NESTING.error() from None
        items.append(item)
    return items
