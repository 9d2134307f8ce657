"""act calibrate"""

import math
from typing import Annotated

from actcli.cli import options as o
from actcli.cli.batch_options import ClassifierOptions
from actcli.cli.figure_options import FigureOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import InputOptions
from actcli.errors import ActError
from actcli.models.calibration import calibrate
from actcli.models.interpretation import FOR_CALIBRATION
from actcli.models.reports.calibration import calibration_result


def command(
    temperature: Annotated[
        float | None,
        o.option(
            "--temperature", "-T", metavar="T", help="Judge this temperature, in place of the best one."
        ),
    ] = None,
    bins: Annotated[
        int,
        o.option(
            "--bins", metavar="N", min=1, max=10**6, help="Equal bins of the top probability, for the ECE."
        ),
    ] = 15,
    *,
    rows: ClassifierOptions,
    given: InputOptions,
    out: OutputOptions,
    figure: FigureOptions,
) -> None:
    """Find the temperature at which a classifier's loss is least.

    \b
      printf 'no,yes,y\\n0,4,1\\n3,0,0\\n0,5,0\\n6,0,0\\n' > scores.csv
      act calibrate -i scores.csv --target scores.csv:y -o reliability.png
      act calibrate -i scores.csv --target scores.csv:y -T 3.7

    One column of logits is a binary classifier.
    """
    if rows.target is None:
        raise ActError(
            "calibrate needs each row's right answer.", "Give --target FILE or --target FILE:COLUMN."
        )
    if temperature is not None and not 0 < temperature < math.inf:
        raise ActError(f"-T must be a finite number above 0, not {temperature:g}.")
    output = open_output(out, ("report", "chart"), figure=figure)

    (batch,) = rows.batches(
        FOR_CALIBRATION, rows.read(given.source, given.for_reading(output, as_vectors=True))
    )
    output.report_and_draw(*calibration_result(batch, *calibrate(batch, bins, temperature)))
