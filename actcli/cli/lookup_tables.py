"""What `act table` does for an integer --dtype."""

import shlex
from collections.abc import Sequence

from actcli.analysis.lookup_table import lookup_table
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.ranges import GridOptions
from actcli.cli.streams import tell
from actcli.core.activation import Activation
from actcli.errors import ActError
from actcli.present.kernels import lookup_notes
from actcli.present.phrases import primed
from actcli.write.c_header import Header
from actcli.write.output_formats import C_HEADER

_ORDER_NAMES = ("", "deriv", "deriv2")


def write_q15(functions: Sequence[Activation], order: int, grid: GridOptions, out: OutputOptions) -> None:
    if len(functions) > 1:
        raise ActError("a lookup table holds one function.", "Run act table once for each.")
    function, output = functions[0], open_output(out, ["lookup"], C_HEADER)
    x = grid.points(default_count=257)
    table, span = lookup_table(function, order, x), (float(x[0]), float(x[-1]))
    notes = lookup_notes(primed(function, order), table, span)
    made_by = _command_line(function, order, grid.given | {"--dtype": "q15", "-o": out.path})
    name = f"act_{function.label.replace('-', 'm')}_{_ORDER_NAMES[order]}"
    output.write(
        lookup=lambda: Header(name, table.entries.tolist(), span, table.scale, [*notes, "", made_by])
    )
    if output.path:
        for note in notes:
            tell(note)


def _command_line(function: Activation, order: int, settings: dict[str, object]) -> str:
    words = ["act", "table", function.spelling]
    if order:
        words.append(f"--{_ORDER_NAMES[order]}")
    for name, value in settings.items():
        if value is not None:
            words += [name, str(value)]
    return shlex.join(words)
