"""The spellings of a number: one at a time with a reason for each refusal, or many at once."""

import math
import re
import struct

import numpy as np
import orjson

from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import InputError, quote
from actcli.rows import Array

# Not NFKC, which would turn 10² into 102.
TO_ASCII = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)} | str.maketrans(
    {"−": "-", "–": "-", "、": ",", "【": "[", "】": "]", "∞": "inf", "\ufeff": "", "\u200b": ""}
)

NUMBER = r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf(?:inity)?|nan)"
_HEX_FLOAT = r"[+-]?0x(?:[0-9a-f]+(?:\.[0-9a-f]*)?|\.[0-9a-f]+)p[+-]?[0-9]+"
_SPELLING = re.compile(f"({NUMBER})|({_HEX_FLOAT})|(0x[0-9a-f]+)", re.IGNORECASE | re.ASCII)
_MISSING = {"na", "n/a", "<na>", "none", "null", "nil", "-", "--", "?"}
_PIECE = 1 << 19  # bytes parsed at a time, so that one huge line needs no huge list


def to_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(TO_ASCII)


def is_number(token: str) -> bool:
    return bool(_SPELLING.fullmatch(to_ascii(token)))


def is_spreadsheet_error(token: str) -> bool:
    """#N/A, #DIV/0!, #ЗНАЧ! or #YOK: in every language one word, in capitals or with a mark. Or ####."""
    if not token.startswith("#"):
        return False
    word = re.fullmatch(r"#[¡¿]?[^\W\d][\w/.]*[!?]?", token)
    marked = token.endswith(("!", "?")) or ("/" in token and token == token.upper())
    return bool(word and (marked or token.isupper())) or (len(token) > 2 and not token.strip("#"))


def is_missing(token: str) -> bool:
    return token.lower() in _MISSING or is_spreadsheet_error(token)


def looks_numeric(token: str) -> bool:
    """A number, a missing one, or one with a typo such as 2x, $5 or O.5."""
    return (
        is_number(token)
        or is_missing(token)
        or bool(re.match(r"[^\w\s]*\d|\w\.\d+$|(?:tensor|np\.\w+)\(", to_ascii(token)))
    )


def is_label(token: str) -> bool:
    """Text that cannot be a mistyped number: words, a date, a time, or the likes of "3D printer"."""
    if not token or is_number(token) or is_missing(token) or re.match(r"(?:tensor|np\.\w+)\(", token):
        return False
    wordy = len(re.findall(r"[^\W\d]", token)) > 2 and not re.match(r"\W*\d*\.\d", token)
    dated = re.fullmatch(r"\d+([-/.])\d\d?\1\d{1,4}(?:[ T].*)?|\d{4}-\d\d|\d+:\d\d.*", token)
    return bool(wordy or dated or not looks_numeric(token))


def parse_number(token: str, number_format: NumberFormat | None = None) -> float:
    text = to_ascii(token)
    spelling = _SPELLING.fullmatch(text)
    if spelling is None:
        raise _why_not(token)
    if spelling[3]:
        return _bit_pattern(text, number_format)
    try:
        value = float(text) if spelling[1] else float.fromhex(text)
    except OverflowError:
        value = math.inf
    if math.isinf(value) and "inf" not in text.lower():
        raise InputError(f"{quote(token)} is too large for float64.", "Write inf if you mean infinity.")
    return value


def _why_not(token: str) -> InputError:
    if not token:
        return InputError("a cell is empty.", "Write nan for a missing value.")
    if is_missing(token):
        return InputError(f"{quote(token)} is a missing value.", "Write nan for it.")
    if any("\udc80" <= character <= "\udcff" for character in token):
        return InputError("these bytes do not decode.", "Name the file's encoding with --encoding.")
    if re.search(r"\d[ \xa0\u202f\u2009]\d{3}", token):
        hint = "Remove them." if " " in token else "--decimal-comma reads no-break spaces as such."
        return InputError(f"{quote(token)} may hold thousands marks.", hint)
    if re.search(r"\.\.\.|[…⋮⋱]", token):
        return InputError(
            "values are missing where the printout was shortened by '...'.", "Save the array to a file."
        )
    return InputError(f"{quote(token)} is not a number.")


def _bit_pattern(text: str, number_format: NumberFormat | None) -> float:
    if number_format is None:
        raise InputError(f"{quote(text)} is a bit pattern.", "Name its format with --dtype.")
    if int(text, 16) >> number_format.bits:
        raise InputError(
            f"{quote(text)} has more than the {number_format.bits} bits of {number_format.name}."
        )
    return float(number_format.from_bits(np.array([int(text, 16)], np.uint64))[0])


def parse_many(joined: bytes, number_format: NumberFormat | None = None) -> Array | None:
    """Numbers between commas, as `parse_number` reads them; or None, to leave the verdict to it."""
    pieces, start = [], 0
    while start <= len(joined):
        stop = joined.find(b",", start + _PIECE)
        piece = joined[start : stop if stop >= 0 else None]
        start += len(piece) + 1
        try:
            pieces.append(_parse_piece(piece, number_format))
        except (ValueError, OverflowError):
            return None
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _parse_piece(piece: bytes, number_format: NumberFormat | None) -> Array:
    if b"_" in piece:
        raise ValueError("Python allows 1_000, and we do not")
    if number_format and b"x" in piece:
        return _by_int(piece, number_format)
    try:
        return _by_json(piece)
    except (ValueError, TypeError, struct.error):
        return _by_float(piece)


def _by_json(piece: bytes) -> Array:
    """Seven times faster than float(), for the spellings that JSON has or can easily be given."""
    if b"u" in piece or b"s" in piece or b'"' in piece:  # true, false and "1" would pass for numbers
        raise ValueError("not numbers")
    text = b"[%b]" % piece
    if b"+" in text:
        code = np.frombuffer(text, np.uint8).copy()
        signs = np.flatnonzero(code == ord("+"))
        code[signs[np.isin(code[signs - 1], list(b"[, \t\n")) & (code[signs + 1] - ord("0") < 10)]] = ord(" ")
        text = code.tobytes()
    words = [word for word in (b"inf", b"nan", b"Infinity", b"NaN") if word[:1] in text and word[-1:] in text]
    for word in words:  # as strings, for float() to read
        text = text.replace(word, b'"%b"' % word).replace(b'-"%b' % word, b'"-%b' % word)
    items = orjson.loads(text)
    if words:
        values = np.fromiter(map(float, items), np.float64, len(items))
    else:
        values = np.frombuffer(struct.Struct(f"{len(items)}d").pack(*items))
    if not items or (not values.all() and re.search(rb"-0(?![.0-9eE])", piece)):
        raise ValueError("nothing, or -0, which JSON reads as an integer with no sign")
    return values


def _by_float(piece: bytes) -> Array:
    tokens = piece.split(b",")
    values = np.fromiter(map(float, tokens), np.float64, len(tokens))
    infinite = np.count_nonzero(np.isinf(values))
    if infinite and infinite != np.count_nonzero(np.frombuffer(piece, np.uint8) | 32 == ord("f")):
        raise OverflowError
    return values


def _by_int(piece: bytes, number_format: NumberFormat) -> Array:
    tokens = piece.split(b",")
    patterns = np.array([int(token, 16) for token in tokens], np.uint64)
    signed = b"-" in piece or b"+" in piece
    if signed or piece.count(b"x") != len(tokens) or int(patterns.max()) >> number_format.bits:
        raise ValueError("not bit patterns")
    with np.errstate(invalid="ignore"):
        return number_format.from_bits(patterns).astype(np.float64)
