"""What Python libraries print around an array, blanked out so that only brackets and numbers remain.

Every replacement keeps the text's length and line breaks, so places in messages stay true.
"""

import re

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
    return re.sub(rf"(?m)^ *(?:{_PREFIX})", _blank, text) if ":" in text or "=" in text else text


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
    text = without_prefixes(text)

    def unwrap(match: re.Match[str]) -> str:
        name, inside = match[1] or "", match[2]
        if name and not re.fullmatch(_CALL, name):
            raise InputError(f"{chunk.place(match.start())}: {quoted(name + '(')} is not an array act knows.")
        return f"{' ' * len(name)} {inside} " if name else f"[{inside}]"

    for depth in range(1, limits.NESTING.most + 2):
        if ")" not in text:
            break
        limits.NESTING.check(depth)
        text, found = re.subn(r"((?<![\w.])[\w.]++)?\(([^()]*+)\)", unwrap, text)
        if not found:
            break
    return text
