"""Characters beyond ASCII, as the LaTeX that they are short for: √, x², β₁ and ½."""

import unicodedata
from itertools import groupby

from actcli.core.formula.greek import GREEK

_COMMANDS = {letter: name for name, letter in GREEK.items()} | {
    "√": "sqrt",
    "∞": "infty",
    "×": "times",
    "≈": "approx",
}
_MARKS = {
    "-": "−–‐‑",
    "*": "·⋅∙•∗・⊙",
    "/": "÷∕⁄",
    "^": "ˆ",
    "'": "′’‘",
    '"': "“”",
    "|": "∣",
    ",": "、",
    ".": "。",
    "[": "【",
    "]": "】",
    "<=": "≤⩽≦",
    ">=": "≥⩾≧",
    "!=": "≠",
    ":=": "≔",
    "&": "∧",
    "||": "∨",
    " ": "\u200b\u2060\u2061\u2062\ufeff",  # invisible, and common in text copied from the web
}
_SPELLINGS = {mark: plain for plain, marks in _MARKS.items() for mark in marks}
_SCRIPTS = {"<super>": "^{", "<sub>": "_{"}


def to_latex(text: str) -> tuple[str, list[int]]:
    """The respelled text, and where each of its characters, and its end, stood in what was typed."""
    pieces: list[tuple[int, str]] = []
    for script, run in groupby(enumerate(text), lambda each: _script_of(each[1])):
        spelled = [(at, _spelling(character, text[at + 1 : at + 2])) for at, character in run]
        pieces += [(spelled[0][0], script), *spelled, (spelled[-1][0], "}")] if script else spelled
    places = [at for at, piece in pieces for _ in piece]
    return "".join(piece for _, piece in pieces), [*places, len(text)]


def _script_of(character: str) -> str:
    return _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0], "")


def _spelling(character: str, following: str) -> str:
    plain = unicodedata.normalize("NFKC", character)  # which undoes full-width and italic forms
    if unicodedata.decomposition(character).startswith("<fraction>"):
        return r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
    if plain in _COMMANDS:
        return f"\\{_COMMANDS[plain]}{' ' if following.isalpha() else ''}"
    return "".join(_SPELLINGS.get(each, each) for each in plain)
