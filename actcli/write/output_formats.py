"""One record for each output format: its names, and its writer for each kind of result."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any, BinaryIO, Literal, NamedTuple

from actcli.write.context import Context

# A stream of Numbers; the pages of a Report; a Chart; named arrays; the text of a C header.
Kind = Literal["numbers", "report", "chart", "arrays", "header"]
Writer = Callable[[Any, BinaryIO, Context], None]


class OutputFormat(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    writers: Mapping[Kind, Callable[[], Writer]]
    is_text: bool = True
    for_people: bool = False
    is_styled: bool = False  # its own escape codes may reach a terminal
    is_picture: bool = False  # goes beside the command's text, not in its place


def _writer(module: str, function: str, **settings: Any) -> Callable[[], Writer]:
    """A writer's module, and so matplotlib, loads only when it is asked for."""
    return lambda: partial(getattr(import_module(f"actcli.write.{module}"), function), **settings)


def _delimited_format(name: str, delimiter: str) -> OutputFormat:
    numbers = _writer("number_lines", "write_delimited", delimiter=delimiter)
    report = _writer("report_text", "write_delimited", delimiter=delimiter)
    return OutputFormat(name, (f".{name}",), {"numbers": numbers, "report": report})


def _binary(name: str, kind: Kind) -> OutputFormat:
    return OutputFormat(name, (f".{name}",), {kind: _writer("array_files", f"write_{name}")}, is_text=False)


def _picture(name: str) -> OutputFormat:
    writer = _writer("image", "write_picture", kind=name)
    return OutputFormat(name, (f".{name}",), {"chart": writer}, is_text=False, is_picture=True)


TABLE = OutputFormat(
    "table",
    (),
    {"report": _writer("terminal", "write_report"), "chart": _writer("terminal", "write_chart")},
    for_people=True,
    is_styled=True,
)
PLAIN = OutputFormat(
    "plain",
    (".txt",),
    {"numbers": _writer("number_lines", "write_plain"), "report": _writer("report_text", "write_plain")},
)
PNG = _picture("png")
C_HEADER = OutputFormat("h", (".h", ".hpp", ".c", ".inc"), {"header": _writer("c_header", "write_header")})

OUTPUT_FORMATS = (
    TABLE,
    PLAIN,
    _delimited_format("csv", ","),
    _delimited_format("tsv", "\t"),
    OutputFormat(
        "json",
        (".json",),
        {"numbers": _writer("json_text", "write_json"), "report": _writer("report_text", "write_json")},
    ),
    OutputFormat("markdown", (".md",), {"report": _writer("markup", "write_markdown")}, for_people=True),
    OutputFormat("latex", (".tex",), {"report": _writer("latex", "write_latex")}, for_people=True),
    _binary("npy", "numbers"),
    _binary("bin", "numbers"),
    _binary("npz", "arrays"),
    PNG,
    _picture("svg"),
    _picture("pdf"),
    C_HEADER,
)
