"""act calibrate"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import InputOptions, read_numbers
from actcli.cli.softmax_options import LogitOptions, TargetOptions
from actcli.cli.streams import note
from actcli.errors import ActError
from actcli.models.calibration import calibrate
from actcli.models.logits import as_logits, as_two_classes, without_target_column
from actcli.models.reports.calibration import calibration_result


def command(
    bins: Annotated[
        int,
        o.option(
            "--bins", metavar="N", min=1, max=10**6, help="Equal bins of the top probability, for the ECE."
        ),
    ] = 15,
    *,
    chosen: LogitOptions,
    scoring: TargetOptions,
    given: InputOptions,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Find the temperature at which a classifier's loss is least.

    \b
      printf 'no,yes,y\\n0,4,1\\n3,0,0\\n0,5,0\\n6,0,0\\n' > scores.csv
      act calibrate -i scores.csv --target scores.csv:y -o reliability.png

    One column of logits is a binary classifier.
    """
    if scoring.target is None:
        raise ActError(
            "calibrate needs each row's right answer.", "Give --target FILE or --target FILE:COLUMN."
        )
    output = open_output(out, ("report", "chart"), figure=figure)

    reading = without_target_column(given.for_reading(output, as_vectors=True), given.source, scoring.target)
    numbers = as_two_classes(read_numbers(None, given.source, reading), chosen.given_as)
    logits = as_logits(numbers, reading, chosen.interpretation(), note=note)
    output.report_and_draw(*calibration_result(*calibrate(logits, scoring.read(logits), bins)))
