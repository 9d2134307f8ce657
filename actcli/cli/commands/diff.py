"""act diff"""

from typing import Annotated

import typer

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.logit_input import LogitOptions, as_logits, as_two_classes, without_target_column
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import TextOptions, read_numbers
from actcli.cli.softmax_options import Summary, TargetOptions
from actcli.cli.targets import read_targets
from actcli.errors import ActError, locate_errors
from actcli.models.divergence import differences
from actcli.models.reports.diff import Diff
from actcli.read.pairing import rows_in_step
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

    sides = []
    for source in (first, second):
        reading = without_target_column(given.for_reading(output, as_vectors=True), source, scoring.target)
        with locate_errors(source):
            numbers = read_numbers(None, source, reading)
            if numbers.array is not None and numbers.array.ndim > 1 and numbers.array.shape[-1] == 1:
                numbers = as_two_classes(numbers, chosen.given_as)
            sides.append(as_logits(numbers, reading, chosen, if_probabilities="ask"))
    a, b = sides
    pairs = rows_in_step(a.vectors.numbers, b.vectors.numbers, (a.whole_shape, b.whole_shape))
    targets = None if scoring.target is None else read_targets(scoring, a)
    diff = Diff(differences(a.batch(), pairs, targets), a.names or b.names, most_kl)

    output.draw(diff.chart)
    if summary:
        output.report(diff.summary())
    else:
        output.pages([diff.for_people()] if output.format.for_people else diff.by_row())
    raise typer.Exit(0 if diff.passes else 1)
