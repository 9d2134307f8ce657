"""The options that several commands share, declared once so that each means the same everywhere."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import typer

from actcli.core.activation import Activation
from actcli.core.catalogue import CATALOGUE, AnyFunction, get
from actcli.core.formats import NumberFormat, format_named
from actcli.errors import ActError

DEFAULT_RANGE = "-5:5"


def _complete(incomplete: str) -> list[str]:
    return [function.name for function in CATALOGUE if function.name.startswith(incomplete)]


def option(*names: str, help: str, panel: str | None = None, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


def _function_argument(metavar: str) -> Any:
    words = "A name from act list, with any parameters: elu, elu:0.5, hard_tanh:min=-2,max=2."
    return typer.Argument(metavar=metavar, help=words, autocompletion=_complete)


Function = Annotated[str, _function_argument("FN")]
Functions = Annotated[list[str], _function_argument("FN...")]
OptionalFunctions = Annotated[list[str] | None, _function_argument("FN...")]
Values = Annotated[
    list[str] | None, typer.Argument(metavar="X...", help="Numbers. Without them, -i or stdin is read.")
]

Alpha = Annotated[
    float | None, option("--alpha", metavar="A", help="Set alpha on each function that has one.")
]
Deriv = Annotated[bool, option("--deriv", "-d", help="The first derivative.")]
Deriv2 = Annotated[bool, option("--deriv2", help="The second derivative.")]
Range = Annotated[str, option("--range", metavar="A:B", help="The range of x.")]
Dtype = Annotated[
    str | None, option("--dtype", metavar="TYPE", help="Round inputs and results to f64, f32, f16 or bf16.")
]

_IN, _OUT = "Input", "Output"
Input = Annotated[
    str | None,
    option(
        "--input",
        "-i",
        metavar="FILE:KEY",
        panel=_IN,
        help="Text, CSV, JSON, .npy, .npz, .safetensors or .bin; - is stdin. "
        "KEY, if needed, picks a field or tensor.",
    ),
]
Axis = Annotated[
    int | None,
    option("--axis", metavar="N", panel=_IN, help="The axis that vectors lie along, if not the last."),
]
Columns = Annotated[
    str | None,
    option("--columns", metavar="A,B", panel=_IN, help="Columns to read, by name or by position from 1."),
]
Header = Annotated[
    bool | None, option("--header/--no-header", panel=_IN, help="Whether the first row holds names.")
]
Delimiter = Annotated[
    str | None,
    option(
        "--delimiter", metavar="CHAR", panel=_IN, help="The one separator between cells, or tab, or space."
    ),
]
DecimalComma = Annotated[bool, option("--decimal-comma", panel=_IN, help="Read 1,5 as 1.5.")]
Encoding = Annotated[
    str | None,
    option(
        "--encoding", metavar="NAME", panel=_IN, help="The text's encoding, if not UTF-8 or marked by a BOM."
    ),
]

FormatName = Literal["table", "plain", "csv", "json", "markdown"]
Format = Annotated[
    FormatName | None,
    option("--format", metavar="NAME", panel=_OUT, help="table, plain, csv, json or markdown."),
]
Destination = Annotated[
    str | None,
    option(
        "--output",
        "-o",
        metavar="FILE",
        panel=_OUT,
        help="Write a file, in the format that its suffix names.",
    ),
]
Digits = Annotated[
    int | None,
    option(
        "--digits",
        metavar="N",
        min=1,
        max=17,
        panel=_OUT,
        help="Significant digits. Tables show 6; other formats are exact.",
    ),
]
Hex = Annotated[bool, option("--hex", panel=_OUT, help="Print bit patterns in place of decimals.")]


def functions_named(texts: Sequence[str], alpha: float | None) -> list[AnyFunction]:
    functions = [get(text) for text in texts]
    if alpha is not None:
        if not any("alpha" in function.settings for function in functions):
            raise ActError(
                f"--alpha does not apply: {' and '.join(each.name for each in functions[:4])} has no alpha."
            )
        if clash := next(
            (each for each in functions if dict(each.chosen).get("alpha", alpha) != alpha), None
        ):
            raise ActError(f"alpha is given twice: by {clash.label} and by --alpha.")
        functions = [each.bind(alpha=alpha) if "alpha" in each.settings else each for each in functions]
    return list({function.label: function for function in functions}.values())


def activations_named(texts: Sequence[str], alpha: float | None) -> list[Activation]:
    functions = functions_named(texts, alpha)
    for function in functions:
        if not isinstance(function, Activation):
            raise ActError(
                f"{function.name} takes a whole vector, and this command needs an elementwise function. "
                "Try act eval or act plot."
            )
    return [function for function in functions if isinstance(function, Activation)]


def single_order(deriv: bool, deriv2: bool) -> int:
    at_most_one({"--deriv": deriv, "--deriv2": deriv2})
    return 2 if deriv2 else int(deriv)


def every_order(deriv: bool, deriv2: bool) -> list[int]:
    return [0, *[1] * deriv, *[2] * deriv2]


def number_format_named(dtype: str | None) -> NumberFormat | None:
    return None if dtype is None else format_named(dtype)


def at_most_one(given: dict[str, object]) -> None:
    names = [name for name, value in given.items() if value is not None and value is not False]
    if len(names) > 1:
        raise ActError(f"{names[0]} and {names[1]} do not go together. Give one of them.")
