"""act table"""

import shlex
from typing import Annotated

import numpy as np

from actcli.analysis.roundings import short_of_limit
from actcli.cli import options as o
from actcli.cli.output import ARRAYS, Output
from actcli.cli.ranges import grid_of
from actcli.cli.streams import tell
from actcli.core.activation import Activation
from actcli.core.formats import FLOAT64, NumberFormat
from actcli.errors import ActError
from actcli.present.words import primed
from actcli.report import Report
from actcli.rows import Array, array_numbers


def command(
    names: o.Functions,
    span: o.Range = o.DEFAULT_RANGE,
    step: Annotated[str | None, o.option("--step", metavar="S", help="The distance between points.")] = None,
    count: Annotated[
        int | None,
        o.option("--points", "-n", metavar="N", min=1, help="How many points: 11, or 257 for q15."),
    ] = None,
    every: Annotated[bool, o.option("--all", help="Every finite input of --dtype f16 or bf16.")] = False,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    alpha: o.Alpha = None,
    dtype: o.Dtype = None,
    path: o.Destination = None,
    format_name: o.Format = None,
    digits: o.Digits = None,
    bit_patterns: o.Hex = False,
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
    o.at_most_one(
        {"--all": every, "--range": span != o.DEFAULT_RANGE, "--step": step, "-n": count} if every else {}
    )
    if (dtype or "").lower() == "q15":
        o.at_most_one({"--dtype q15": True, "--all": every, "--hex": bit_patterns, "--format": format_name})
        settings: dict[str, object] = {"--range": span, "--step": step, "-n": count, "--dtype": "q15"}
        _write_lookup_table(
            functions, o.single_order(deriv, deriv2), grid_of(span, step, count, 257), settings, path
        )
        return
    if (path or "").endswith(".h"):
        raise ActError("a C header holds a lookup table. Add --dtype q15.")
    output = Output(path, format_name, digits, (*ARRAYS, "npz"))
    number_format = o.number_format_named(dtype) or FLOAT64
    output.use_bit_patterns(bit_patterns, number_format)
    if every and number_format.bits != 16:
        raise ActError("--all covers a 16-bit format. Add --dtype f16 or --dtype bf16.")
    x = number_format.every_finite() if every else number_format.round(grid_of(span, step, count, 11))
    _write_values(functions, o.every_order(deriv, deriv2), x, number_format, output)


def _write_values(
    functions: list[Activation], orders: list[int], x: Array, number_format: NumberFormat, output: Output
) -> None:
    results = {
        (each, order): each.evaluate(x, order, number_format) for each in functions for order in orders
    }
    if output.format == "npz":
        from actcli.write.arrays import write_npz

        stacks = {
            ("y", "dy", "d2y")[order]: np.column_stack([results[each, order] for each in functions])
            for order in orders
        }
        arrays = {name: stack[:, 0] if len(functions) == 1 else stack for name, stack in stacks.items()}
        with output.stream() as stream:
            write_npz({"x": x} | arrays, stream, output.notation.bits_of)
    elif output.format in ARRAYS:
        output.numbers(array_numbers(np.column_stack([x, *results.values()])), number_format)
    else:
        columns = {"x": x} | {primed(*key): y for key, y in results.items()}
        inexact = {primed(*key): short_of_limit(*key, x) for key in results} if output.for_people else {}
        output.report(Report(columns, in_full=["x"], inexact=inexact))


def _write_lookup_table(
    functions: list[Activation], order: int, x: Array, settings: dict[str, object], path: str | None
) -> None:
    from actcli.analysis.lookup_table import lookup_table
    from actcli.present.kernels import lookup_notes
    from actcli.write.c_header import c_header

    if len(functions) > 1:
        raise ActError("a lookup table holds one function. Run act table once for each.")
    if path and "." in path.rpartition("/")[2] and not path.endswith((".h", ".hpp", ".c", ".inc")):
        raise ActError(f"--dtype q15 writes a C header, so {path!r} should end in .h.")
    function, span, output = functions[0], (float(x[0]), float(x[-1])), Output(path, "plain")
    table = lookup_table(function, order, x)
    notes = lookup_notes(primed(function, order), table, span)
    suffix = ("", "deriv", "deriv2")[order]
    words = [
        str(word) for name, value in (settings | {"-o": path}).items() if value for word in (name, value)
    ]
    made_by = shlex.join(["act", "table", function.label, *[f"--{suffix}"] * bool(order), *words])
    with output.stream() as stream:
        stream.write(
            c_header(
                f"act_{function.label.replace('-', 'm')}_{suffix}",
                table.entries.tolist(),
                span,
                table.scale,
                [*notes, "", made_by],
            )
        )
    for note in notes if path else ():
        tell(note)
