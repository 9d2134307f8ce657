"""Text to tokens. Mathematics, LaTeX and code give the same ones for the same things."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from actcli import limits
from actcli.errors import FunctionError, quote


class Token(NamedTuple):
    kind: str  # number, name, string or end; or else the operator or keyword itself
    text: str
    start: int  # in what was typed
    end: int
    is_command: bool = False  # typed as \beta or β, which is never a part of a longer word


# Every other way to write an operator or a keyword.
_SYNONYMS = {
    "*": r".* \cdot \times \ast \odot",
    "/": r"./ \div",
    "^": "** .^",
    "<": r"\lt",
    ">": r"\gt",
    "<=": r"\le \leq \leqslant \leqq",
    ">=": r"\ge \geq \geqslant \geqq",
    "!=": r"~= \ne \neq",
    "=": r":= \coloneqq \triangleq \doteq \equiv",
    "≈": r"\approx",
    "(": r"\(",
    ")": r"\)",
    "[": r"\[ \{ \lbrack \lbrace",
    "]": r"\] \} \rbrack \rbrace",
    "|": r"\vert",
    "(|": r"\lvert",
    "|)": r"\rvert",
    ".": "::",
    "!": "~",
    "and": r"and && \land \wedge",
    "or": r"or \lor \vee",
    "not": r"not \neg \lnot",
    "if": "if for when",
    "else": "else otherwise",
    "frac": r"\frac \dfrac \tfrac \cfrac",
    "over": r"\over",
    "root": r"\sqrt",
}
_KINDS = {spelling: kind for kind, spellings in _SYNONYMS.items() for spelling in spellings.split()}
_SPACES = {"\\" + name for name in "quad qquad displaystyle textstyle rm nonumber mathop".split()}  # noqa: SIM905

_PLAIN = r"""
      (?P<space>  \s+ | \#.* | \$ )
    | (?P<number> 0[xX][\da-fA-F.]+[pP][-+]?\d+ | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)? )
    | (?P<name>   (?:(?!_[{\\])\w)+ )
    | (?P<mark>   \*\* | \.[*/^] | [<>=!~:]= | && | :: | -> | // | [][(){}*/^<>=|&~!?:;,.'"+-] )
"""
# Tried first, but compiled only for text with a backslash, since that takes a millisecond.
_LATEX = r"""
      (?P<space>  \\[\s,;:!] | \\right\s*\. | &(?=\s*(?:=|\\approx))
                | \\(?:begin|end)\{(?:equation|align)\*?\} | \\(?:label|tag|hspace)\{[^{}]*\}
                # An indicator's sign, since the condition after it counts as 1 or 0 by itself.
                | \\math(?:bbm?|bf|ds)\{[1I]\}\s*_?
                  (?=\s*(?:\\left)?\\?[({\[][^][(){}]*(?:[<>=]|\\[lgn]eq?\b)) )
    | (?P<cases>  \\begin\{d?cases\*?\}
                | (?:\\left\s*)?\\\{\s*\\begin\{(?:array\}\s*\{[lcr\ ]*|matrix|aligned)\} )
    | (?P<row>    \\\\(?:\[[\d.]+[a-z]{2}\])? )
    | (?P<esac>   \\end\{\w+\*?\} )
    | (?P<primes> \^\s*\\prime | \^\{\s*(?:\\prime\s*)+\} )
    | (?P<font>   \\(?:text(?:rm|it|bf|normal)?|math(?:rm|it|bf|sf)|operatorname\*?|mbox)
                  \s*(?=\{) (?:\{(?P<content>[^{}]*)\})? )
    | (?P<size>   \\(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])\s* )?
      (?P<mark>   \\[a-zA-Z]+ | \\[][(){}] | [][()|] )
"""
_SUBSCRIPT = r"\s*_(?:\{(?:\\[a-z]+\{[\w-]+\}|\\?\w+\s*)\}|\\[a-z]+\{\w+\}|\d+|\\?[a-zA-Z]+)|\d+"


def mistake(place: int, cause: str, hint: str = "") -> FunctionError:
    return FunctionError(cause, hint, column=place + 1)


def tokenize(text: str) -> Iterator[Token]:
    """Each token, and then one for the end. Text past the last that is asked for is never looked at."""
    if text.isascii():
        source, places = text, list(range(len(text) + 1))
    else:
        from actcli.core.formula.reading.characters import to_latex

        source, places = to_latex(text)
    for token in _scan(source, 0, len(source), is_latex="\\" in text):
        start, end = places[token.start], places[token.end - 1] + 1
        limits.FORMULA_LENGTH.check(start if token.kind == ":" else end)
        if token.kind == "unknown":
            hint = "The operators are + - * / and ^." if token.text in ("%", "//", "@") else ""
            raise mistake(start, f"{quote(text[start:end])} has no meaning here.", hint)
        yield Token(token.kind, token.text, start, end, token.is_command)
    yield Token("end", "", len(text), len(text))


def _scan(source: str, at: int, stop: int, is_latex: bool) -> Iterator[Token]:
    patterns = [re.compile(each, re.VERBOSE) for each in ([_LATEX, _PLAIN] if "\\" in source else [_PLAIN])]
    while at < stop:
        found = next(filter(None, (pattern.match(source, at, stop) for pattern in patterns)), None)
        if found is None or found[0] == "//":
            yield Token("unknown", found[0] if found else source[at], at, found.end() if found else at + 1)
            return
        if found.lastgroup == "font" and found["content"] is not None and not _is_one_name(found["content"]):
            yield from _scan(source, *found.span("content"), is_latex)  # as in \text{if } or \mathrm{2x}
            at = found.end()
            continue
        token = _token_of(found)
        if token.kind == "name":
            token = _with_subscript(token, source[token.end : min(token.end + 100, stop)])
        elif token.kind == "'":
            token = _string_at(source, at) or token
        if token.kind != "space" and not (is_latex and token.text == "~"):
            yield token
        at = token.end


def _with_subscript(name: Token, rest: str) -> Token:
    index = re.match(_SUBSCRIPT, rest) if rest.lstrip()[:1] == "_" or rest[:1].isdigit() else None
    if index is None:
        return name
    return name._replace(
        text=name.text + re.sub(r"\\[a-z]+\{|[\\{}\s]", "", index[0]), end=name.end + index.end()
    )


def _is_one_name(content: str) -> bool:
    """Such as hard\\_tanh or Leaky ReLU."""
    words = content.replace("\\ ", " ").split()
    is_a_phrase = len(words) > 1 and all(word.isalpha() and len(word) > 1 for word in words)
    is_a_word = len(words) == 1 and words[0].replace("\\_", "_").isidentifier()
    return (is_a_word or is_a_phrase) and not any(word in _KINDS for word in words)


def _token_of(found: re.Match[str]) -> Token:
    kind, text = found.lastgroup or "", found["mark"] or found[0]
    if kind == "font" and found["content"]:
        name = "_".join(found["content"].replace("\\", "").split())
        return Token("name", name, *found.span(), is_command=True)
    if kind == "font" or text in _SPACES:
        return Token("space", text, *found.span())
    if kind == "primes" or text in ("'", '"'):
        return Token("'", "'" * (text.count("prime") or 1 + (text == '"')), *found.span())
    if kind == "mark" and text not in _KINDS and text.startswith("\\"):
        return Token("name", re.sub("^var(?!sigma)", "", text[1:]), *found.span(), is_command=True)
    kind = _KINDS.get(text, text if kind == "mark" else kind)
    if kind == "|" and (size := (found.groupdict().get("size") or "").strip()):
        kind = "(|" if size.endswith(("left", "l")) else "|)" if size.endswith(("right", "r")) else kind
    return Token(kind, text, *found.span())


def _string_at(source: str, at: int) -> Token | None:
    """A quotation mark opens a string where a value is due, and is otherwise a prime."""
    string = re.match(r"""(['"])(\w*)\1""", source[at:])
    if string and source[:at].rstrip().endswith(("=", "(", ",")):
        return Token("string", string[2], at, at + string.end())
    return None
