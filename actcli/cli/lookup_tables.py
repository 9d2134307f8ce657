"""What `act table` does for an integer --dtype."""

from collections.abc import Callable
from typing import NamedTuple

from actcli.cli.options import at_most_one, command_line
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.quant_options import QuantOptions
from actcli.cli.ranges import GridOptions
from actcli.cli.streams import tell
from actcli.core.activation import Activation
from actcli.core.arithmetic.integer_formats import INTEGER_TYPES
from actcli.write.output_formats import C_HEADER, TABLE


class TableArguments(NamedTuple):
    function: Activation
    order: int
    dtype: str
    grid: GridOptions
    quant: QuantOptions
    out: OutputOptions

    @property
    def command_line(self) -> str:
        given = self.grid.given | {"--dtype": self.dtype} | self.quant.given | {"-o": self.out.path}
        return command_line("table", self.function, self.order, given)


def _write_q15(asked: TableArguments) -> None:
    from actcli.kernels.q15_table import q15_table
    from actcli.kernels.reports.lookup_tables import q15_notes, q15_report, q15_source

    at_most_one({"--dtype q15": True} | asked.quant.given)
    function, order = asked.function, asked.order
    output = open_output(asked.out, ("header", "report"), C_HEADER)
    table = q15_table(function, order, asked.grid.points(default_count=257))
    output.write(
        header=lambda: q15_source(function, order, table, asked.command_line),
        report=lambda: [q15_report(function, order, table)],
    )
    if output.path and "header" in output.format.writers:
        for note in q15_notes(function, order, table):
            tell(note)


def _write_integers(asked: TableArguments) -> None:
    from actcli.kernels.quantised import integer_table
    from actcli.kernels.reports.lookup_tables import integer_report, integer_source

    function, order, dtype, grid, quant, out = asked
    at_most_one({f"--dtype {dtype}": True} | grid.given)
    output = open_output(out, ("report", "header"), TABLE)
    inputs = quant.integer_format(dtype, "--in-quant", quant.in_quant)
    table = integer_table(
        function, order, inputs, quant.integer_format(dtype, "--out-quant", quant.out_quant)
    )
    output.write(
        report=lambda: [integer_report(table)],
        header=lambda: integer_source(function, order, dtype, table, asked.command_line),
    )


INTEGER_TABLES: dict[str, Callable[[TableArguments], None]] = {
    "q15": _write_q15,
    **dict.fromkeys(INTEGER_TYPES, _write_integers),
}
