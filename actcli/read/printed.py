"""What Python libraries print around an array, blanked out so that only brackets and numbers remain.

Every replacement keeps the text's length and line breaks, so places in messages stay true.
"""

import re
from heapq import merge

from actcli import limits
from actcli.errors import InputError, quoted
from actcli.read.chunks import Chunk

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
    return bool(re.match(rf"\s*(?:[\[({{]|<tf\.|{_CALL}\(|{_PREFIX})", text))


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


def _without_parentheses(chunk: Chunk) -> str:
    """Blank the calls that wrap an array or a number, and turn tuples into lists."""
    text, pieces, done = chunk.text, [], 0
    closers: list[str] = []
    for at in merge(*((found.start() for found in re.finditer(mark, text)) for mark in (r"\(", r"\)"))):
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
