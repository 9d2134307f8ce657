"""act info"""

import shutil
from typing import Annotated

from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.core.arithmetic.number_formats import FORMAT_NAMES
from actcli.curves.reports.formula_text import NOTATIONS, expression_of
from actcli.errors import ActError, quote

_TALLEST_CARD = 50
_PANEL = "One expression in place of the card"


def command(
    name: o.Function,
    alpha: o.Alpha = None,
    dtype: Annotated[
        str | None,
        o.option("--dtype", metavar="TYPE", help=f"Also say where it saturates in one of {FORMAT_NAMES}."),
    ] = None,
    span: Annotated[
        str | None, o.option("--range", metavar="A:B", help="Describe it only within this range of x.")
    ] = None,
    normal: Annotated[
        str | None,
        o.option(
            "--normal", metavar="MEAN,STD", help="The normal input that its averages are for. Default: 0,1."
        ),
    ] = None,
    notation: Annotated[
        str | None,
        o.option(
            "--as", metavar="FORM", panel=_PANEL, help=f"Print the formula as one of {', '.join(NOTATIONS)}."
        ),
    ] = None,
    deriv: Annotated[bool, o.option("--deriv", "-d", panel=_PANEL, help="Print its derivative.")] = False,
    deriv2: Annotated[bool, o.option("--deriv2", panel=_PANEL, help="Print its second derivative.")] = False,
    wrt: Annotated[str | None, o.option("--wrt", metavar="NAME", panel=_PANEL, help=o.WRT_HELP)] = None,
    *,
    out: OutputOptions,
) -> None:
    """Show one function's formula, properties, uses and paper.

    \b
      act info gelu
      act info elu:0.5 --format json
      act info sigmoid --dtype f16
      act info selu --normal 0.5,2
      act info 'x*cos(x)' --range 0:3
      act info mish --deriv --as latex
    """
    if order := o.single_order(deriv, deriv2, wrt):
        notation = notation or "text"
    if notation is None:
        _show_card(name, alpha, dtype, span, normal, out)
        return
    if notation.lower() not in NOTATIONS:
        raise ActError(f"unknown --as {quote(notation)}.", f"Use one of {', '.join(NOTATIONS)}.")
    for_the_card = {"--dtype": dtype, "--range": span, "--normal": normal}
    for option, value in (for_the_card | {"--format": out.format_name, "--digits": out.digits}).items():
        if value is not None:
            raise ActError(f"{option} is for the card.", "Choose the expression's form with --as.")
    function = o.parse_activation(name, alpha)
    output = open_output(OutputOptions(path=out.path, format_name="plain"))
    output.line(expression_of(function, NOTATIONS[notation.lower()], order, o.parameter_of([function], wrt)))


def _show_card(
    name: str, alpha: str | None, dtype: str | None, span: str | None, normal: str | None, out: OutputOptions
) -> None:
    from actcli.cli.ranges import normal_of, span_of
    from actcli.curves.moments import STANDARD, Normal
    from actcli.curves.reports.cards import CardOptions, card

    function, output = o.parse_one_function(name, alpha), open_output(out)
    if normal is not None:
        o.elementwise(function, "--normal")
    options = CardOptions(
        o.parse_dtype(dtype),
        None if span is None else span_of(span),
        STANDARD if normal is None else Normal(*normal_of(normal)),
        out.digits or 5,
        is_cramped=output.elides and shutil.get_terminal_size().lines < _TALLEST_CARD,
    )
    output.report(card(function, options))
