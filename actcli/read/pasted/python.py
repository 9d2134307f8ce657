"""What Python libraries print around an array, blanked out so that only brackets and numbers remain.

Every replacement keeps the text's length and line breaks, so places in messages stay true.
"""

import re
from collections.abc import Iterator
from heapq import merge
from typing import NamedTuple

from actcli import limits
from actcli.errors import quote
from actcli.read.chunks import Chunk, join_chunks


class Library(NamedTuple):
    calls: str  # a pattern for what wraps an array or a number
    keywords: str  # and for what may follow the array inside that call


LIBRARIES = {
    "NumPy": Library(r"(?:np\.|numpy\.)?(?:array|matrix|b?float\d*|u?int\d+|longdouble)", "dtype|shape"),
    "PyTorch": Library(r"(?:torch\.)?[tT]ensor", "dtype|device|grad_fn|requires_grad|size"),
    "JAX": Library(r"(?:Device)?Array|jnp\.\w*(?:array|float\d+)", "dtype|weak_type"),
    "TensorFlow": Library(r"tf\.(?:Tensor|constant)", "dtype|shape"),
    "MLX": Library(r"mx\.array", "dtype"),
}

_CALL = "|".join(library.calls for library in LIBRARIES.values())
_KEYWORD = (
    f"(?:{'|'.join(library.keywords for library in LIBRARIES.values())})="
    r"(?:<[^<>]{0,200}>|'[^']{0,200}'|\([\d, ]*\)|[\w.]+)"
)
_PREFIX = (
    r"Parameter containing:|Out ?\[\d+\]:"
    rf"|[A-Za-z_][\w. ]{{0,40}}[=:](?= *(?:[\[({{<]|(?:{_CALL}|\w+Output\w*)\())"
)
_TENSORFLOW = r"<tf\.(?:Tensor|Variable)[^<>]{0,400}?numpy="


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def without_prefixes(text: str) -> str:
    """Blank what a prompt or a print call puts before an array: `Out[3]:`, `logits =`."""
    return re.sub(rf"\n *(?:{_PREFIX})", _blank, "\n" + text)[1:] if ":" in text or "=" in text else text


def bare(chunk: Chunk) -> str:
    text = chunk.text
    if "#" in text:
        text = re.sub(r"#(?<!\S#)(?:[ a-z].*|(?=\n))", _blank, text)
    if '"' in text:  # how our own JSON writes them
        text = re.sub(r'"(-?inf|nan)"', r" \1 ", text)
    if "=" in text:
        text = re.sub(rf",\s*{_KEYWORD}", _blank, text)
        text, tensors = re.subn(_TENSORFLOW, _blank, text)
        text = text.replace(">", " ", tensors)
    if "(" in text:
        _refuse_printed_shape(Chunk(chunk.line, text))
    return _without_parentheses(Chunk(chunk.line, without_prefixes(text)))


def _refuse_printed_shape(chunk: Chunk) -> None:
    """`print(x.shape, x)` puts a tuple of whole numbers beside the array, where it would pass for a row."""
    text = chunk.text
    for shape in re.finditer(r"\((?<![\w=]\()\d+,[\d, ]*\)", text) if "[" in text else ():
        before = text[: shape.start()]
        if before.count("[") + before.count("(") > before.count("]") + before.count(")"):
            return  # inside an array, so tuples are its rows
        raise chunk.fault(
            shape.start(), f"{quote(shape[0].strip())} looks like a shape.", "Paste the array alone."
        )


def only_logits(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Blank all of each transformers output object but the value of its `logits=`."""
    whole = join_chunks(chunks)
    text, pieces = without_prefixes(whole.text), []
    depth = done = 0
    start: int | None = None  # of the logits, while inside them
    found = False
    for mark in re.finditer(r"\(|\)|(?:,\s*|(?<=\())(\w+)=", text):
        if depth == 1 and start is not None and mark[0] != "(":
            pieces += [re.sub(r"[^\n]", " ", text[done:start]), text[start : mark.start()]]
            done, start, found = mark.start(), None, True
        if depth == 1 and mark[1] == "logits":
            start = mark.end()
        if depth == 0 and not re.fullmatch(r"\s*[A-Z]\w*Output\w*\(", text[done : mark.end()]):
            raise whole.fault(mark.start(), "this is no output of a transformers model.")
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0:
            if not found:
                raise whole.fault(
                    mark.start(), "this output has no logits=.", "Paste the one tensor that you want."
                )
            pieces.append(re.sub(r"[^\n]", " ", text[done : mark.end()]))
            done, found = mark.end(), False
    if text[done:].strip():
        raise whole.fault(len(text) - 1, "the output does not end with its closing ).", "Was it cut off?")
    yield Chunk(whole.line, "".join([*pieces, text[done:]]))


def _places(mark: str, text: str) -> Iterator[int]:
    at = -1
    while (at := text.find(mark, at + 1)) >= 0:
        yield at


def _without_parentheses(chunk: Chunk) -> str:
    """Blank the calls that wrap an array or a number, and turn tuples into lists."""
    text, pieces, done = chunk.text, [], 0
    closers: list[str] = []
    for at in merge(_places("(", text), _places(")", text)):
        if text[at] == ")":
            pieces += [text[done:at], closers.pop() if closers else "]"]
        else:
            name = re.split(r"[^\w.]", text[max(at - 40, done) : at])[-1]
            if name and not re.fullmatch(_CALL, name):
                raise chunk.fault(at - len(name), f"act does not read {quote(name + '(')}.")
            pieces += [text[done : at - len(name)], " " * (len(name) + 1) if name else "["]
            closers.append(" " if name else "]")
            limits.NESTING.check(len(closers))
        done = at + 1
    if " " in closers:
        raise chunk.fault(len(text) - 1, "a closing ) is missing.", "Was the array cut off?")
    return "".join([*pieces, text[done:]])
