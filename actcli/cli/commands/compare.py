"""act compare"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.batch_options import RowOptions
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import Output, OutputOptions, open_output
from actcli.cli.ranges import Range, span_of
from actcli.cli.reading import InputOptions
from actcli.core.activation import Activation
from actcli.curves.reports.comparison import comparison, difference_chart
from actcli.errors import ActError
from actcli.models.interpretation import FOR_A_LAYER
from actcli.rows import Span


def command(
    names: o.Functions,
    span: Range = None,
    timed: Annotated[bool, o.option("--time", help="Measure each function's cost per value.")] = False,
    alpha: o.Alphas = None,
    *,
    given: InputOptions,
    rows: RowOptions,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Put functions side by side, with the largest gap from the first.

    \b
      act compare sigmoid tanh relu --time
      act compare gelu gelu_tanh -o gap.png

    The gap is sought within --range. A picture shows the difference curve.
    With -i, the functions are judged on a layer's pre-activations, with units along --axis.
    """
    functions, ends = o.parse_activations(names, alpha), span_of(span)
    output = open_output(out, ("report", "chart"), figure=figure)
    if given.source is not None:
        o.at_most_one({"-i": True, "--time": timed})
        _on_a_layer(functions, given, rows, None if span is None else ends, output)
        return
    if any(each is not None for each in (rows.axis, rows.row, rows.mask)):
        raise ActError("--axis, --row and --mask are for a layer's pre-activations.", "Name them with -i.")
    if output.picture and len(functions) < 2:
        raise ActError("a difference curve needs two different functions.")
    output.draw(lambda: difference_chart(functions, ends))
    output.report(comparison(functions, ends, timed, out.digits or 5))


def _on_a_layer(
    functions: list[Activation], given: InputOptions, rows: RowOptions, span: Span | None, output: Output
) -> None:
    from actcli.models.layer_statistics import layer_statistics
    from actcli.models.reports.layer import layer_chart, layer_report

    (batch,) = rows.batches(FOR_A_LAYER, rows.read(given.source, given.for_reading(output, as_vectors=True)))
    every, sample = layer_statistics(functions, batch)
    output.draw(lambda: layer_chart(every, sample, span))
    output.report(layer_report(batch, every))
