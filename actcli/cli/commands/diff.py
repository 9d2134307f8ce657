"""act diff"""

from typing import Annotated

import typer

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import TextOptions, read_numbers
from actcli.cli.softmax_options import LogitOptions, Summary, TargetOptions
from actcli.cli.streams import note
from actcli.errors import ActError, locate_errors
from actcli.models.diff import compare_models
from actcli.models.logits import Logits, as_logits, widen_lone_logits, without_target_column
from actcli.models.reports.diff import diff_chart, diff_pages, diff_summary, diff_view
from actcli.read.source import split_key


def command(
    first: Annotated[str, typer.Argument(metavar="A", help="The reference's logits, as FILE or FILE:KEY.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The other model's logits for the same input.")],
    most_kl: Annotated[
        float | None, o.option("--max-kl", metavar="X", help="Exit with 1 if the mean KL is above X.")
    ] = None,
    *,
    chosen: LogitOptions,
    summary: Summary = False,
    scoring: TargetOptions,
    given: TextOptions,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Measure what quantising or porting a model changed: KL(A‖B) for each row.

    \b
      echo 2 1 0.1 > a.txt; echo 2 1.1 0 > b.txt
      act diff a.txt b.txt --labels cat,dog,fox
      act diff a.txt b.txt --summary --max-kl 0.01 --format json

    People see the summary and the worst rows; programs get every row. -o FILE.png draws the KL.
    """
    if most_kl is not None and not most_kl >= 0:
        raise ActError("--max-kl must be 0 or more.")
    if split_key(first)[0] == split_key(second)[0] == "-":
        raise ActError("A and B cannot both be stdin.", "Name a file for one of them.")
    output = open_output(out, ("report", "chart"), figure=figure)

    def read_logits(source: str) -> Logits:
        reading = without_target_column(given.for_reading(output, as_vectors=True), source, scoring.target)
        with locate_errors(source):
            numbers = widen_lone_logits(read_numbers(None, source, reading), chosen.given_as)
            return as_logits(numbers, reading, chosen.interpretation(), note=note)

    a, b = read_logits(first), read_logits(second)
    diff = compare_models(a, b, None if scoring.target is None else scoring.read(a), most_kl)

    output.draw(lambda: diff_chart(diff))
    if summary:
        output.report(diff_summary(diff))
    else:
        output.pages([diff_view(diff)] if output.format.for_people else diff_pages(diff))
    raise typer.Exit(0 if diff.passes else 1)
