"""act solve"""

import re
from typing import Annotated

import typer

from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.ranges import span_of
from actcli.cli.reading import read_numbers
from actcli.core.activation import Activation
from actcli.curves.reports.solutions import solutions_report
from actcli.curves.solving import solve
from actcli.phrases import derivative_name
from actcli.read.read_options import ReadOptions
from actcli.rows import Rows


def command(
    name: o.Function,
    values: Annotated[
        list[str] | None,
        typer.Argument(metavar="Y...", help="The values to reach. Without them, stdin is read."),
    ] = None,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    alpha: o.Alpha = None,
    span: Annotated[
        str | None, o.option("--range", metavar="A:B", help="Look only within this range of x.")
    ] = None,
    *,
    out: OutputOptions,
) -> None:
    """Find every x at which a function, or its derivative, is Y.

    \b
      act solve sigmoid 0.9
      act solve 'x^2 = 2'
      act solve gelu --deriv 0
      act solve 'sin(x)' 1/2 --range 0:pi
    """
    if not values and (equation := re.fullmatch(r"([^=<>!:]+)=([-+\d.e/ ]+)", name)):
        name, values = equation[1], [equation[2]]
    function, order = o.parse_activation(name, alpha), o.single_order(deriv, deriv2)
    if order:
        function = Activation(
            name=derivative_name(function, order), definition=function.expression.differentiate(order).root
        )
    output, ends = open_output(out), None if span is None else span_of(span)
    wanted = Rows.join(list(read_numbers(values, None, ReadOptions()).blocks)).values.ravel().tolist()
    output.report(solutions_report(function, solve(function, wanted, ends), ends))
