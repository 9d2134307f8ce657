"""act info"""

import shutil
from typing import Annotated

from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.core.arithmetic.number_formats import FORMAT_NAMES
from actcli.curves.reports.cards import card

_TALLEST_CARD = 48


def command(
    name: o.Function,
    alpha: o.Alpha = None,
    dtype: Annotated[
        str | None,
        o.option("--dtype", metavar="TYPE", help=f"Also say where it saturates in one of {FORMAT_NAMES}."),
    ] = None,
    *,
    out: OutputOptions,
) -> None:
    """Show one function's formula, properties, uses and paper.

    \b
      act info gelu
      act info elu:0.5 --format json
      act info sigmoid --dtype f16
    """
    function, output = o.parse_one_function(name, alpha), open_output(out)
    is_cramped = output.elides and shutil.get_terminal_size().lines < _TALLEST_CARD
    output.report(card(function, o.parse_dtype(dtype), out.digits or 5, is_cramped))
