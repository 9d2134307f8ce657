"""act info"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.output import Output
from actcli.present.cards import card


def command(
    name: o.Function,
    alpha: o.Alpha = None,
    dtype: Annotated[
        str | None,
        o.option("--dtype", metavar="TYPE", help="Also say where it saturates in f64, f32, f16 or bf16."),
    ] = None,
    path: o.Destination = None,
    format_name: o.Format = None,
    digits: o.Digits = None,
) -> None:
    """Show one function's formula, properties, uses and paper.

    \b
      act info gelu
      act info elu:0.5 --format json
      act info sigmoid --dtype f16
    """
    (function,) = o.functions_named([name], alpha)
    Output(path, format_name, digits).report(card(function, o.number_format_named(dtype), digits or 5))
