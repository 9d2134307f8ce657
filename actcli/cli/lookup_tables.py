"""What `act table` does for an integer --dtype."""

import shlex
from collections.abc import Callable
from typing import Annotated, NamedTuple

from actcli.cli.options import at_most_one, option
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.parsing import OptionGroup
from actcli.cli.ranges import GridOptions, exact_number
from actcli.cli.streams import tell
from actcli.core.activation import Activation
from actcli.errors import ActError, quote
from actcli.write.output_formats import C_HEADER, TABLE


class QuantOptions(OptionGroup):
    in_quant: Annotated[
        str | None,
        option(
            "--in-quant",
            metavar="SCALE,ZERO",
            help="For --dtype int8: an input q stands for SCALE·(q − ZERO).",
        ),
    ] = None
    out_quant: Annotated[
        str | None, option("--out-quant", metavar="SCALE,ZERO", help="The same for its outputs.")
    ] = None

    @property
    def given(self) -> dict[str, object]:
        return {"--in-quant": self.in_quant, "--out-quant": self.out_quant}


class TableArguments(NamedTuple):
    function: Activation
    order: int
    grid: GridOptions
    quant: QuantOptions
    out: OutputOptions

    def command_line(self, dtype: str) -> str:
        words = ["act", "table", self.function.spelling]
        if self.order:
            words.append("--deriv" if self.order == 1 else "--deriv2")
        for name, value in (
            self.grid.given | {"--dtype": dtype} | self.quant.given | {"-o": self.out.path}
        ).items():
            if value is not None:
                words += [name, str(value)]
        return shlex.join(words)


def _write_q15(asked: TableArguments) -> None:
    from actcli.kernels.q15_table import q15_table
    from actcli.kernels.reports.lookup_tables import q15_notes, q15_report, q15_source

    at_most_one({"--dtype q15": True} | asked.quant.given)
    function, order = asked.function, asked.order
    output = open_output(asked.out, ("lookup", "report"), C_HEADER)
    table = q15_table(function, order, asked.grid.points(default_count=257))
    output.write(
        lookup=lambda: q15_source(function, order, table, asked.command_line("q15")),
        report=lambda: [q15_report(function, order, table)],
    )
    if output.path and "lookup" in output.format.writers:
        for note in q15_notes(function, order, table):
            tell(note)


def _write_int8(asked: TableArguments) -> None:
    from actcli.kernels.int8_table import Quantisation, int8_table
    from actcli.kernels.reports.lookup_tables import int8_report, int8_source

    def quantisation(name: str, text: object) -> Quantisation:
        if not isinstance(text, str) or text.count(",") != 1:
            raise ActError(f"--dtype int8 needs {name} SCALE,ZERO, such as 0.05,-3.")
        scale, zero = (exact_number(part, name) for part in text.split(","))
        if scale <= 0 or zero not in range(-128, 128):
            raise ActError(
                f"{name} needs a scale above 0 and a whole zero point from -128 to 127, not {quote(text)}."
            )
        return Quantisation(scale, int(zero))

    at_most_one({"--dtype int8": True} | asked.grid.given)
    output = open_output(asked.out, ("report", "lookup"), TABLE)
    inputs, outputs = (quantisation(*each) for each in asked.quant.given.items())
    entries = int8_table(asked.function, asked.order, inputs, outputs)
    output.write(
        report=lambda: [int8_report(entries)],
        lookup=lambda: int8_source(asked.function, asked.order, entries, asked.command_line("int8")),
    )


INTEGER_TABLES: dict[str, Callable[[TableArguments], None]] = {"q15": _write_q15, "int8": _write_int8}
