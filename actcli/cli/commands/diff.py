"""act diff"""

from typing import Annotated

import typer

from actcli.cli import options as o
from actcli.cli.batch_options import ClassifierOptions
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.parsing import OptionGroup
from actcli.cli.reading import TextOptions
from actcli.errors import ActError
from actcli.models.diff import Gate, compare_models
from actcli.models.interpretation import FOR_DIFF
from actcli.models.reports.diff import diff_chart, diff_pages, diff_summary, diff_view, fit_the_screen
from actcli.read.source import split_key

_GATES = "Gates, each of which makes the exit status 1"


class GateOptions(OptionGroup):
    most_kl: Annotated[
        float | None, o.option("--max-kl", metavar="X", panel=_GATES, help="Fail if the mean KL is above X.")
    ] = None
    most_row_kl: Annotated[
        float | None,
        o.option("--max-row-kl", metavar="X", panel=_GATES, help="Fail if any row's KL is above X."),
    ] = None
    least_same_top: Annotated[
        float | None,
        o.option(
            "--min-same-top",
            metavar="SHARE",
            panel=_GATES,
            help="Fail if under this share of the rows, from 0 to 1, keep their top entry.",
        ),
    ] = None

    def gates(self) -> tuple[Gate, ...]:
        for name, limit in {"--max-kl": self.most_kl, "--max-row-kl": self.most_row_kl}.items():
            if limit is not None and not limit >= 0:
                raise ActError(f"{name} must be 0 or more.")
        if self.least_same_top is not None and not 0 <= self.least_same_top <= 1:
            raise ActError(f"--min-same-top must be from 0 to 1, not {self.least_same_top:g}.")
        limits = {"mean_kl": self.most_kl, "max_kl": self.most_row_kl, "same_top": self.least_same_top}
        return tuple(
            Gate(figure, limit, is_floor=figure == "same_top")
            for figure, limit in limits.items()
            if limit is not None
        )


def command(
    first: Annotated[str, typer.Argument(metavar="A", help="The reference's logits, as FILE or FILE:KEY.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The other model's logits for the same input.")],
    *,
    limits: GateOptions,
    rows: ClassifierOptions,
    summary: o.Summary = False,
    per_sequence: o.PerSequence = False,
    given: TextOptions,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Measure what quantising or porting a model changed: KL(A‖B) for each row.

    \b
      echo 2 1 0.1 > a.txt; echo 2 1.1 0 > b.txt
      act diff a.txt b.txt --labels cat,dog,fox
      act diff a.txt b.txt --summary --max-kl 0.01 --format json
      act diff a.txt b.txt --sigmoid --max-row-kl 0.01

    People see the summary and the worst rows; programs get every row. -o FILE.png draws the KL.
    """
    gates = limits.gates()
    if split_key(first)[0] == split_key(second)[0] == "-":
        raise ActError("A and B cannot both be stdin.", "Name a file for one of them.")
    output = open_output(out, ("report", "chart"), figure=figure)

    reading = given.for_reading(output, as_vectors=True)._replace(is_paired=True)
    a, b = rows.batches(FOR_DIFF, rows.read(first, reading), rows.read(second, reading))
    diff = compare_models(a, b, gates)

    output.draw(lambda: diff_chart(diff))
    if per_sequence:
        output.report(diff_summary(diff, per_sequence=True))
    elif summary or output.format.for_people:
        report = fit_the_screen(diff_summary(diff)) if output.format.is_styled else diff_summary(diff)
        output.report(report if summary else diff_view(diff, report))
    else:
        output.pages(diff_pages(diff))
    raise typer.Exit(0 if diff.passes else 1)
