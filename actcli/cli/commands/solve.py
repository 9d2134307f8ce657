"""act solve"""

import re
from typing import Annotated

import typer

from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.ranges import span_of
from actcli.cli.reading import read_numbers
from actcli.cli.streams import stdin_has_data_waiting
from actcli.core.equation import Equation
from actcli.core.formula.tree import Node
from actcli.curves.reports.solutions import equation_report, solutions_report
from actcli.errors import ActError, quote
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
    """Find every x at which a function, or its derivative, is Y; or solve an equation.

    \b
      act solve sigmoid 0.9
      act solve 'cos(x) = x'
      act solve gelu --deriv 0
      act solve 'sin(x)' 1/2 --range 0:pi
    """
    function = o.parse_activation(name, alpha, may_be_equation=True)
    order, output = o.single_order(deriv, deriv2), open_output(out)
    ends = None if span is None else span_of(span)
    if isinstance(function, Equation):
        _refuse_values(function, values)
        output.report(equation_report(function, order, ends))
        return
    wanted = Rows.join(list(read_numbers(values, None, ReadOptions()).blocks)).values.ravel().tolist()
    output.report(solutions_report(function, order, wanted, _typed_exactly(values or []), ends))


def _typed_exactly(values: list[str]) -> dict[float, Node]:
    """The arguments that no float stands for: sums, and decimals with more digits than a float prints."""
    from actcli.cli.typed_sums import is_arithmetic
    from actcli.core.user_formulas import evaluate_constant, read_constant

    texts = [text for text in values if is_arithmetic(text) or _has_many_digits(text)]
    return {float(evaluate_constant(text)): read_constant(text) for text in texts}


def _has_many_digits(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d{1,99}\.\d+", text)) and len(text.replace(".", "").strip("-0")) > 17


def _refuse_values(equation: Equation, values: list[str] | None) -> None:
    if equation.could_be_definition and (values or stdin_has_data_waiting()):
        raise ActError(
            f"{quote(equation.name)} may be an equation, or a formula with a name.",
            "For the equation give no Y. For the formula leave out the name.",
        )
    if values:
        raise ActError(f"{quote(equation.name)} is an equation, so it takes no Y.")
