"""What Python libraries print around an array, blanked out so that only brackets and numbers remain.

Every replacement keeps the text's length and line breaks, so places in messages stay true.
"""

import re
from collections.abc import Iterator
from heapq import merge

from actcli import limits
from actcli.errors import InputError, quoted
from actcli.read.chunks import Chunk
from actcli.read.numerals import is_number

_CALL = (
    r"(?:(?:np|numpy|jnp|torch|tf|mx)\.)?"
    r"(?:array|matrix|tensor|Array|DeviceArray|Tensor|constant|b?float\d*|u?int\d+|longdouble)"
)
_PREFIX = rf"Parameter containing:|Out ?\[\d+\]:|[A-Za-z_][\w. ]{{0,40}}[=:](?= *(?:[\[({{<]|{_CALL}\())"
_KEYWORD = (
    r"(?:dtype|device|grad_fn|requires_grad|shape|size|weak_type)="
    r"(?:<[^<>]{0,200}>|'[^']{0,200}'|\([\d, ]*\)|[\w.]+)"
)
_TENSORFLOW = r"<tf\.(?:Tensor|Variable)[^<>]{0,400}?numpy="


def starts_like_an_array(text: str) -> bool:
    """A bracket round a word, as in the header "[CLS],[SEP]" or the title "(draft)", starts no array."""
    if not re.match(r"\s*[\[({<A-Za-z_]", text):
        return False
    word = re.match(r"\s*[\[(](/?[^\W\d][\w ]*)[\])]", text)
    if word and not is_number(word[1]):
        return False
    return text.lstrip()[0] in "[({" or bool(re.match(rf"\s*(?:<tf\.|{_CALL}\(|{_PREFIX})", text))


def without_session_lines(chunk: Chunk) -> Chunk:
    """Blank the lines that get copied along with the numbers: prompts, shapes and Markdown fences."""
    text = chunk.text
    if ":" in text and (footer := re.search(r"dtype: \w+\n", text)):
        raise InputError(
            f"{chunk.place(footer.start())}: this is a printed pandas Series, whose index would pass for "
            "data. Paste series.tolist() or series.to_dict()."
        )
    if any(mark in text for mark in "`/>SI"):
        lines = r"```\w*|// .*|>>>(?: .*)?|In \[\d+\]:.*|torch\.Size\(\[[\d, ]*\]\)"
        text = re.sub(rf"\n(?:{lines})(?=\n)", "\n", "\n" + text)[1:]
    return Chunk(chunk.line, text)


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def without_prefixes(text: str) -> str:
    """Blank what a prompt or a print call puts before an array: `Out[3]:`, `logits =`."""
    return re.sub(rf"\n *(?:{_PREFIX})", _blank, "\n" + text)[1:] if ":" in text or "=" in text else text


def bare(chunk: Chunk) -> str:
    text = chunk.text
    if "#" in text:
        text = re.sub(r"#.*", _blank, text)
    if '"' in text:  # how our own JSON writes them
        text = re.sub(r'"(-?inf|nan)"', r" \1 ", text)
    if "=" in text:
        text = re.sub(rf",\s*{_KEYWORD}", _blank, text)
        text, tensors = re.subn(_TENSORFLOW, _blank, text)
        text = text.replace(">", " ", tensors)
    return _without_parentheses(Chunk(chunk.line, without_prefixes(text)))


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
                raise InputError(f"{chunk.place(at - len(name))}: act does not read {quoted(name + '(')}.")
            pieces += [text[done : at - len(name)], " " * (len(name) + 1) if name else "["]
            closers.append(" " if name else "]")
            limits.NESTING.check(len(closers))
        done = at + 1
    if " " in closers:
        raise InputError(f"{chunk.place(len(text) - 1)}: a closing ) is missing. Was the array cut off?")
    return "".join([*pieces, text[done:]])
