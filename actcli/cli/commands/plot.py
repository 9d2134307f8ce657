"""act plot"""

import re
from typing import Annotated

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import Destination, OutputOptions, Picture, open_output
from actcli.cli.ranges import Range, span_of
from actcli.core.functions.catalogue import ACTIVATIONS
from actcli.curves.reports.plots import View, function_chart
from actcli.errors import ActError
from actcli.write.output_formats import PNG

_MOST_TERMINAL_PANELS = 4  # beside a file; --term draws any number


def command(
    names: o.OptionalFunctions = None,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    wrt: o.Wrt = None,
    alpha: o.Alphas = None,
    span: Range = None,
    y_span: Annotated[str | None, o.option("--ylim", metavar="A:B", help="The range of y.")] = None,
    log_y: Annotated[
        bool, o.option("--log-y", help="A log scale, which shows positive values only.")
    ] = False,
    grid: Annotated[bool, o.option("--grid", help="A panel for each function.")] = False,
    every: Annotated[bool, o.option("--all", help="Every elementwise function, on a grid.")] = False,
    marks: Annotated[
        str | None, o.option("--mark", metavar="X,X", help="Show the point at X, its value and its tangent.")
    ] = None,
    path: Destination = None,
    term: Annotated[bool, o.option("--term", panel="Output", help="Draw in the terminal only.")] = False,
    *,
    figure: FigureOptions,
) -> None:
    """Draw functions as PNG, SVG or PDF, and in the terminal.

    \b
      act plot sigmoid --deriv
      act plot relu gelu silu --range -3:3 -o rectifiers.svg
      act plot step sigmoid --style mono
      act plot elu --alpha 0.5,1,2 --size 3.5x2.5in -o elu.pdf
      act plot tanh --mark 1 --term

    Without -o the picture gets a name of its own, and never replaces a file.
    """
    o.at_most_one({"--term": term, "-o": path})
    o.at_most_one({"FN": names or None, "--all": every})
    if not (names or every):
        raise ActError("name a function to plot, as in: act plot sigmoid. Or give --all.")
    functions = o.parse_functions(names or [function.name for function in ACTIVATIONS], alpha)
    view = View(span_of(span), None if y_span is None else span_of(y_span, "--ylim"), log_y, span is None)
    view = view._replace(marks=[] if marks is None else o.parse_numbers(marks, "--mark"))
    view = view._replace(wrt=o.parameter_of(functions, wrt))
    if log_y and view.y_span and not 0 < view.y_span[0] < view.y_span[1] <= 1e200:
        raise ActError("with --log-y, both ends of --ylim must be above 0, and at most 1e200.")
    output = open_output(OutputOptions(path=path), ["chart"], figure=figure)
    if path is None and not term:
        words = ["all"] if every else list(dict.fromkeys(_stem(function.name) for function in functions))[:6]
        words += [word for word, is_asked in {"deriv": deriv, "deriv2": deriv2}.items() if is_asked]
        words += ["wrt", _stem(view.wrt)] if view.wrt else []
        output = output._replace(picture=Picture("-".join(words) + ".png", PNG, is_ours=True))

    chart = function_chart(functions, o.every_order(deriv, deriv2, wrt), view, grid or every)
    written = output.save_picture(lambda: chart)
    if written is None or (output.context.is_terminal and len(chart.panels) <= _MOST_TERMINAL_PANELS):
        output.write(chart=lambda: figure.reword(chart))
    if written:
        output.line(written)


def _stem(name: str) -> str:
    return name if re.fullmatch(r"\w{1,30}", name) else "formula"
