"""Write act.1 from the app and the catalogue: python man/generate.py"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from actcli import __version__
from actcli.cli import parsing
from actcli.cli.app import build
from actcli.core import CATALOGUE
from actcli.curves.reports.catalogue import settings_text
from actcli.curves.reports.formula_text import formula_of
from actcli.write.escaping import make_encodable

PAGE = Path(__file__).with_name("act.1")
DATE = "2027-01-02"  # of the version, so that the page is the same on every run

DESCRIPTION = [
    "act evaluates, tabulates, plots and compares activation functions, with correctly rounded "
    "results. actcli and python -m actcli are the same program.",
    "FN is a name with any parameters, such as elu, elu:0.5 or hard_tanh:min=-2,max=2.",
    "Numbers come from the arguments, else from -i, else from stdin: as lines, CSV, JSON, a pasted Python "
    "array, .npy, .npz, .safetensors or .pt.",
    "eval and softmax print a table on a terminal and bare numbers in a pipe.",
]
STATUSES = {"0": "Done.", "1": "act check or act diff failed.", "2": "An error.", "130": "Ctrl-C."}


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("^", r"\(ha")
    escaped = "".join(each if each.isascii() else rf"\[u{ord(each):04X}]" for each in escaped)
    return r"\&" + escaped if escaped.startswith(".") else escaped


def prose(text: str) -> Iterator[str]:
    """Lines that are short after escaping, as mandoc wants them."""
    line = ""
    for word in map(roff, text.split()):
        if line and len(line) + len(word) > 76:
            yield line
            line = ""
        line = f"{line} {word}".lstrip()
    yield line


def entry(term: str, text: str) -> Iterator[str]:
    yield from (".TP", rf"\fB{roff(term)}\fR", *prose(text))


def described(command: Any) -> Iterator[str]:
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        if paragraph.startswith("\b"):
            yield from (".IP", ".nf", *(roff(line.strip()) for line in paragraph.split("\n")[1:]), ".fi")
        else:
            yield from (".PP", *prose(paragraph))


def options(command: Any) -> Iterator[str]:
    for option in command.params:
        if option.param_type_name == "option":
            yield from entry(*parsing.describe(option))


def commands(group: Any, path: str) -> Iterator[str]:
    for name, command in group.commands.items():
        usage = parsing.usage_of(command)
        yield f'.SS "{" ".join([path, name, *usage])}"'
        yield from list(described(command))[1:]  # a heading already starts a paragraph
        yield from commands(command, f"{path} {name}") if hasattr(command, "commands") else options(command)


def functions() -> Iterator[str]:
    for function in CATALOGUE:
        settings = f" Defaults: {settings_text(function)}." if function.parameters else ""
        text = f"{make_encodable(formula_of(function), 'ascii')}.{settings}"
        yield from entry(", ".join([function.name, *function.aliases]), text)


def page() -> str:
    app = build()
    lines = [
        f'.TH ACT 1 {DATE} "act {__version__}" "User Commands"',
        ".SH NAME",
        r"act \- calculate and plot neural-network activation functions",
        ".SH SYNOPSIS",
        r"\fBact\fR \fICOMMAND\fR [\fIOPTIONS\fR] [\fIARGUMENTS\fR]",
        ".SH DESCRIPTION",
        *list(described(app))[1:],
        *(line for paragraph in DESCRIPTION for line in (".PP", *prose(paragraph))),
        ".SH OPTIONS",
        *entry("-h, --help", "Show the help of act or of a command."),
        *options(app),
        ".SH COMMANDS",
        *commands(app, "act"),
        ".SH FUNCTIONS",
        *functions(),
        ".SH ENVIRONMENT",
        *entry("NO_COLOR", "Turns colour off."),
        *entry("COLUMNS", "The width of tables and terminal plots."),
        '.SH "EXIT STATUS"',
        *(line for status, meaning in STATUSES.items() for line in entry(status, meaning)),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="ascii")
