"""Users' text, made safe for each place that it is written to."""

import re
from collections.abc import Sequence

import orjson

from actcli.errors import InputError

_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_FORMULA_START = r"[\t\r]|\s*[=+\-@]"
_PLAIN_NUMBER = r"[+-]?\d+(\.\d*)?([eE][+-]?\d+)?"
_ASCII_FORMS = (  # each symbol, then what stands for it
    "σ sigmoid  Φ Phi  φ phi  Σ sum  δ delta  τ tau  π pi  √ sqrt  ² ^2  ³ ^3  · *  × x  − -  ± +-  ∞ inf "
    "∂ d  ≈ ~  → ->  … ...  ⋮ :  ␣ _  ∪ U  ≤ <=  ≥ >=  ≠ !=  ′ '  ″ ''  α alpha  β beta  θ theta  λ lambda"
)


def require_decodable(text: str) -> str:
    """Refuse text that came from bytes that did not decode."""
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise InputError("a label holds bytes that are not UTF-8. Name the input's encoding with --encoding.")
    return text


def escape_controls(text: str) -> str:
    """Spell out control characters, so that text cannot steer a terminal or break a line."""
    return text if text.isprintable() else re.sub(_CONTROL, lambda match: ascii(match[0])[1:-1], text)


def escape_label(text: str) -> str:
    """Also mark spaces that the eye would miss: " the" and "the" are different tokens."""
    return re.sub(r"^ +| +$|  +", lambda match: "␣" * len(match[0]), escape_controls(require_decodable(text)))


def make_encodable(text: str, encoding: str) -> str:
    """Respell our symbols for a terminal without UTF-8, and escape what it still cannot show."""
    if text.isascii() or encoding.lower().startswith("utf"):
        return text
    words = _ASCII_FORMS.split()
    bracketed = re.sub(r"√([\w.]+)", r"√(\1)", text)
    respelled = bracketed.translate(str.maketrans(dict(zip(words[::2], words[1::2], strict=True))))
    return respelled.encode(encoding, "backslashreplace").decode(encoding)


def csv_cells(texts: Sequence[str], delimiter: str) -> Sequence[str]:
    """Quoted where needed. A leading ' keeps a spreadsheet from running a cell as a formula."""
    special = f'",;\t\r\n#{delimiter}'
    every = require_decodable("\0".join(["", *texts]))
    if not any(mark in every for mark in special) and not re.search(r"\x00[\s=+\-@]", every):
        return texts
    formula, needs_quotes = re.compile(_FORMULA_START), re.compile(rf"[{special}]|^\s")

    def cell(text: str) -> str:
        if formula.match(text) and not re.fullmatch(_PLAIN_NUMBER, text):
            text = "'" + text
        return '"' + text.replace('"', '""') + '"' if needs_quotes.search(text) else text

    return list(map(cell, texts))


def json_strings(texts: Sequence[str]) -> list[str]:
    require_decodable("".join(texts))
    return [orjson.dumps(text).decode() for text in texts]


def literal_in_picture(text: str) -> str:
    return escape_controls(text).replace("$", r"\$")


def markdown_cell(text: str) -> str:
    marks = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(marks, r"\\\g<0>", escape_label(text))
