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
from actcli.phrases import derivative_name
from actcli.report import Report
from actcli.write.output_formats import C_HEADER, TABLE

_ORDER_NAMES = ("", "deriv", "deriv2")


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


class Request(NamedTuple):
    function: Activation
    order: int
    grid: GridOptions
    quant: QuantOptions
    out: OutputOptions

    @property
    def c_name(self) -> str:
        return f"act_{self.function.label.replace('-', 'm')}_{_ORDER_NAMES[self.order]}"

    def command_line(self, dtype: str) -> str:
        words = ["act", "table", self.function.spelling]
        if self.order:
            words.append(f"--{_ORDER_NAMES[self.order]}")
        for name, value in (
            self.grid.given | {"--dtype": dtype} | self.quant.given | {"-o": self.out.path}
        ).items():
            if value is not None:
                words += [name, str(value)]
        return shlex.join(words)


def _write_q15(request: Request) -> None:
    from actcli.kernels.q15_table import lookup_table
    from actcli.kernels.reports.lookup_tables import lookup_notes
    from actcli.write.c_header import q15_header

    at_most_one({"--dtype q15": True} | request.quant.given)
    output = open_output(request.out, ("lookup", "report"), C_HEADER)
    x = request.grid.points(default_count=257)
    table, span = lookup_table(request.function, request.order, x), (float(x[0]), float(x[-1]))
    notes = lookup_notes(derivative_name(request.function, request.order), table, span)
    comment = [*notes, "", request.command_line("q15")]
    output.write(
        lookup=lambda: q15_header(request.c_name, table.entries.tolist(), span, table.scale, comment),
        report=lambda: [Report({"x": x, "y": table.entries}, summary=notes, in_full=["x"])],
    )
    if output.path and "lookup" in output.format.writers:
        for note in notes:
            tell(note)


def _write_int8(request: Request) -> None:
    from actcli.kernels.int8_table import CODES, Quantisation, int8_table
    from actcli.write.c_header import int8_header

    def quantisation(name: str, text: object) -> Quantisation:
        if not isinstance(text, str) or text.count(",") != 1:
            raise ActError(f"--dtype int8 needs {name} SCALE,ZERO, such as 0.05,-3.")
        scale, zero = (exact_number(part, name) for part in text.split(","))
        if scale <= 0 or zero not in range(-128, 128):
            raise ActError(
                f"{name} needs a scale above 0 and a whole zero point from -128 to 127, not {quote(text)}."
            )
        return Quantisation(scale, int(zero))

    at_most_one({"--dtype int8": True} | request.grid.given)
    output = open_output(request.out, ("report", "lookup"), TABLE)
    inputs, outputs = (quantisation(*each) for each in request.quant.given.items())
    entries = int8_table(request.function, request.order, inputs, outputs)
    comment = [
        f"{derivative_name(request.function, request.order)} from int8 to int8.",
        "",
        request.command_line("int8"),
    ]
    output.write(
        report=lambda: [Report({"x": CODES, "y": entries})],
        lookup=lambda: int8_header(request.c_name, entries.tolist(), comment),
    )


INTEGER_TABLES: dict[str, Callable[[Request], None]] = {"q15": _write_q15, "int8": _write_int8}
