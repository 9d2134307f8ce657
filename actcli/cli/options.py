"""The options that several commands share, declared once so that each means the same everywhere."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from actcli.core.activation import Activation
from actcli.core.arithmetic.number_formats import FORMAT_NAMES, NumberFormat, parse_format
from actcli.core.functions.catalogue import CATALOGUE, AnyFunction, find
from actcli.core.naming import functions_named
from actcli.errors import ActError, quote


def _complete(incomplete: str) -> list[str]:
    return [function.name for function in CATALOGUE if function.name.startswith(incomplete)]


def option(*names: str, help: str, panel: str | None = None, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


def _function_argument(metavar: str) -> Any:
    words = "A name from act list or a formula, with any parameters: elu:0.5, 'x*sigmoid(b*x):b=2'."
    return typer.Argument(metavar=metavar, help=words, autocompletion=_complete)


Function = Annotated[str, _function_argument("FN")]
Functions = Annotated[list[str], _function_argument("FN...")]
OptionalFunctions = Annotated[list[str] | None, _function_argument("FN...")]
Values = Annotated[
    list[str] | None, typer.Argument(metavar="X...", help="Numbers. Without them, -i or stdin is read.")
]

Alpha = Annotated[str | None, option("--alpha", metavar="A", help="Set the function's alpha.")]
Alphas = Annotated[
    str | None,
    option("--alpha", metavar="A,A", help="Set alpha wherever there is one; a list gives a function each."),
]
Deriv = Annotated[bool, option("--deriv", "-d", help="The first derivative.")]
Deriv2 = Annotated[bool, option("--deriv2", help="The second derivative.")]
WRT_HELP = "Take the derivative with respect to this parameter, not x."
Wrt = Annotated[str | None, option("--wrt", metavar="NAME", help=WRT_HELP)]
Dtype = Annotated[
    str | None, option("--dtype", metavar="TYPE", help=f"Round inputs and results to one of {FORMAT_NAMES}.")
]

REPORTS = "Reports"
Summary = Annotated[bool, option("--summary", panel=REPORTS, help="One row of figures for the whole input.")]
PerSequence = Annotated[
    bool, option("--per-sequence", panel=REPORTS, help="The summary's figures for each sequence.")
]


def parse_numbers(text: str, option_name: str) -> list[float]:
    """The different numbers in a list such as 0.5,1,2."""
    try:
        return list(dict.fromkeys(map(float, text.split(","))))
    except ValueError:
        raise ActError(
            f"{option_name} takes a number, or several as in 0.5,1,2, not {quote(text)}."
        ) from None


def is_constant(function: AnyFunction) -> bool:
    return isinstance(function, Activation) and function.is_constant


def parameter_spelling(text: str) -> str | None:
    """leaky_relu:0.2, for PyTorch's LeakyReLU(0.2), which as a formula is the value at 0.2."""
    call = re.fullmatch(r"\s*(\w+)\(([^()]+)\)\s*", text)
    function = find(call[1]) if call else None
    return f"{function.name}:{call[2]}" if call and function and function.parameters else None


def constant_error(text: str) -> ActError:
    meant = parameter_spelling(text)
    hint = (
        f"For a parameter, write {meant}."
        if meant
        else "Give numbers to act eval FN, and a range as --range A:B."
    )
    return ActError(f"{quote(text.strip())} has no x, so it is no function.", hint)


def parse_functions(
    texts: Sequence[str], alpha: str | None, allows_constants: bool = False, may_be_equation: bool = False
) -> list[AnyFunction]:
    functions = []
    for text in texts:
        functions += functions_named(text, () if alpha is None else ["alpha"], may_be_equation)
        if is_constant(functions[-1]) and not allows_constants:
            raise constant_error(text)
    if alpha is not None:
        functions = _with_alphas(functions, parse_numbers(alpha, "--alpha"))
    functions = list({function.complete().spelling: function for function in functions}.values())
    if len({function.label for function in functions}) < len(functions):
        raise ActError("two different formulas have the same name.", "Give each a name of its own.")
    return functions


def _with_alphas(functions: list[AnyFunction], alphas: list[float]) -> list[AnyFunction]:
    if not any("alpha" in function.settings for function in functions):
        names = " and ".join(function.name for function in functions[:4])
        raise ActError(f"--alpha does not apply: {names} has no alpha.")
    for function in functions:
        if "alpha" in function.given and [function.given["alpha"]] != alphas:
            raise ActError(f"alpha is given twice: with {function.name}, and by --alpha.")
    return [
        each.bind(alpha=alpha) if "alpha" in each.settings else each for each in functions for alpha in alphas
    ]


def parse_one_function(
    text: str, alpha: str | None, allows_constants: bool = False, may_be_equation: bool = False
) -> AnyFunction:
    function, *others = parse_functions([text], alpha, allows_constants, may_be_equation)
    if others:
        raise ActError(
            "this command takes one function, so one value for each parameter.",
            "table, plot and compare take a list.",
        )
    return function


def parse_activation(text: str, alpha: str | None, may_be_equation: bool = False) -> Activation:
    return elementwise(parse_one_function(text, alpha, may_be_equation=may_be_equation))


def parse_activations(texts: Sequence[str], alpha: str | None) -> list[Activation]:
    return list(map(elementwise, parse_functions(texts, alpha)))


def elementwise(function: AnyFunction, needed_by: str = "this command") -> Activation:
    if not isinstance(function, Activation):
        raise ActError(
            f"{function.name} takes a whole vector, and {needed_by} needs an elementwise function.",
            "Try act eval or act plot." if needed_by == "this command" else "",
        )
    return function


def parameter_of(functions: Sequence[AnyFunction], wrt: str | None) -> str | None:
    """The parameter that --wrt names, which each function must have; or None, for x."""
    if wrt in (None, "x"):
        return None
    return [elementwise(each, "--wrt").parameter_named(wrt) for each in functions][0]  # noqa: RUF015 (checks all)


def single_order(deriv: bool, deriv2: bool, wrt: str | None = None) -> int:
    """--wrt alone stands for the first derivative."""
    at_most_one({"--deriv": deriv, "--deriv2": deriv2})
    return 2 if deriv2 else int(deriv or wrt is not None)


def every_order(deriv: bool, deriv2: bool, wrt: str | None = None) -> list[int]:
    first = deriv or (wrt is not None and not deriv2)
    return [order for order, is_asked in enumerate([True, first, deriv2]) if is_asked]


def parse_dtype(dtype: str | None) -> NumberFormat | None:
    return None if dtype is None else parse_format(dtype)


def command_line(command: str, function: Activation, order: int, given: Mapping[str, object]) -> str:
    """The command that makes a file again, for that file to show."""
    import shlex

    words = ["act", command, function.spelling]
    for name, value in {"--deriv": order == 1, "--deriv2": order == 2, **given}.items():
        if value is not None and value is not False:
            words += [name] if value is True else [name, str(value)]
    return shlex.join(words)


def at_most_one(given: dict[str, object]) -> None:
    names = [name for name, value in given.items() if value is not None and value is not False]
    if len(names) > 1:
        raise ActError(f"{names[0]} and {names[1]} do not go together. Give one of them.")
