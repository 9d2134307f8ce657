"""act compare"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.ranges import Range, span_of
from actcli.errors import ActError
from actcli.present.side_by_side import comparison, difference_chart


def command(
    names: o.Functions,
    span: Range = None,
    timed: Annotated[bool, o.option("--time", help="Measure each function's cost per value.")] = False,
    alpha: o.Alpha = None,
    *,
    out: OutputOptions,
) -> None:
    """Put functions side by side, with the largest gap from the first.

    \b
      act compare sigmoid tanh relu --time
      act compare gelu gelu_tanh -o gap.png

    The gap is sought within --range. A picture shows the difference curve.
    """
    functions, ends = o.activations_named(names, alpha), span_of(span)
    output = open_output(out, ("report", "chart"))
    if output.picture and len(functions) < 2:
        raise ActError("a difference curve needs two different functions.")
    output.draw(lambda: difference_chart(functions, ends))
    output.report(comparison(functions, ends, timed, out.digits or 5))
