"""act table"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.lookup_tables import INTEGER_TABLES, TableArguments
from actcli.cli.output import NumberOutputOptions, open_output
from actcli.cli.quant_options import QuantOptions
from actcli.cli.ranges import GridOptions
from actcli.core.arithmetic.number_formats import FLOAT64
from actcli.curves.reports.tabulation import Tabulation
from actcli.errors import ActError
from actcli.write.output_formats import C_HEADER


def command(
    names: o.Functions,
    *,
    grid: GridOptions,
    every: Annotated[
        bool, o.option("--all", help="Every finite input of a --dtype of 16 bits or fewer.")
    ] = False,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    wrt: o.Wrt = None,
    alpha: o.Alphas = None,
    dtype: o.Dtype = None,
    quant: QuantOptions,
    out: NumberOutputOptions,
) -> None:
    """Tabulate functions over a grid.

    \b
      act table sigmoid tanh --deriv
      act table silu:beta=0.1,1,10 --wrt beta
      act table relu --range -3:3 --step 0.1 --format csv
      act table gelu --dtype bf16 --all -o golden.npz
      act table sigmoid --dtype q15 --range -8:8 -o lut.h
      act table tanh --dtype int8 --in-quant 0.05,-3 --out-quant 1/128,0

    --deriv, --deriv2 and --wrt add columns.
    --dtype q15, int8, uint8 and int16 give lookup tables, also as C headers.
    """
    functions = o.parse_activations(names, alpha)
    if every:
        o.at_most_one({"--all": True} | grid.given)
    if write_integers := INTEGER_TABLES.get((dtype or "").lower()):
        o.at_most_one({f"--dtype {dtype}": True, "--all": every, "--hex": out.bit_patterns, "--wrt": wrt})
        if len(functions) > 1:
            raise ActError("a lookup table holds one function.", "Run act table once for each.")
        order = o.single_order(deriv, deriv2)
        write_integers(TableArguments(functions[0], order, str(dtype).lower(), grid, quant, out))
        return
    wants_header = (out.path or "").endswith(C_HEADER.suffixes) and out.format_name in (None, C_HEADER.name)
    if wants_header or any(quant.given.values()):
        raise ActError(
            "a C header, --in-quant, --out-quant and --ties are for lookup tables.",
            "Add --dtype q15, int8, uint8 or int16.",
        )
    number_format = o.parse_dtype(dtype) or FLOAT64
    if every and number_format.bits > 16:
        raise ActError("--all covers a format of 16 bits or fewer.", "Add --dtype f16 or --dtype bf16.")
    output = open_output(out, ("report", "numbers", "arrays")).in_number_format(
        number_format, out.bit_patterns
    )

    x = number_format.every_finite() if every else number_format.round(grid.points(default_count=11))
    orders, parameter = o.every_order(deriv, deriv2, wrt), o.parameter_of(functions, wrt)
    table = Tabulation(functions, orders, x, number_format, parameter)
    output.write(
        report=lambda: [table.report(output.format.for_people)], numbers=table.numbers, arrays=table.arrays
    )
