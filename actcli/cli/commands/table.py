"""act table"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.output import NumberOutputOptions, open_output
from actcli.cli.ranges import GridOptions
from actcli.core.arithmetic.number_formats import FLOAT64
from actcli.errors import ActError
from actcli.present.tabulation import Tabulation


def command(
    names: o.Functions,
    *,
    grid: GridOptions,
    every: Annotated[bool, o.option("--all", help="Every finite input of a --dtype of 16 bits.")] = False,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    alpha: o.Alpha = None,
    dtype: o.Dtype = None,
    out: NumberOutputOptions,
) -> None:
    """Tabulate functions over a grid.

    \b
      act table sigmoid tanh --deriv
      act table relu --range -3:3 --step 0.1 --format csv
      act table gelu --dtype bf16 --all -o golden.npz
      act table sigmoid --dtype q15 --range -8:8 -o lut.h

    --deriv and --deriv2 add columns. --dtype q15 writes a C lookup table.
    """
    functions = o.activations_named(names, alpha)
    if every:
        o.at_most_one({"--all": True} | grid.given)
    if (dtype or "").lower() == "q15":
        from actcli.cli.lookup_tables import write_q15

        o.at_most_one(
            {"--dtype q15": True, "--all": every, "--hex": out.bit_patterns, "--format": out.format_name}
        )
        write_q15(functions, o.single_order(deriv, deriv2), grid, out)
        return
    if (out.path or "").endswith(".h"):
        raise ActError("a C header holds a lookup table.", "Add --dtype q15.")
    number_format = o.number_format_named(dtype) or FLOAT64
    if every and number_format.bits > 16:
        raise ActError("--all covers a format of 16 bits.", "Add --dtype f16 or --dtype bf16.")
    output = open_output(out, ("report", "numbers", "arrays")).in_number_format(
        number_format, out.bit_patterns
    )

    x = number_format.every_finite() if every else number_format.round(grid.points(default_count=11))
    table = Tabulation(functions, o.every_order(deriv, deriv2), x, number_format)
    output.write(
        report=lambda: [table.report(output.format.for_people)], numbers=table.numbers, arrays=table.arrays
    )
