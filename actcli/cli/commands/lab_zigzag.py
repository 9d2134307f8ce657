"""act lab zigzag"""

from typing import Annotated

from actcli.cli import lab_options as lab
from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.lab.zigzag import descend
from actcli.present.zigzag_report import zigzag_result


def command(
    name: o.Function = "sigmoid",
    batch: lab.Batch = 1,
    rate_text: Annotated[str, o.option("--lr", metavar="R", help="The learning rate.")] = "2",
    seed: lab.Seed = 0,
    alpha: o.Alpha = None,
    *,
    out: OutputOptions,
) -> None:
    """Why outputs that are not zero-centred make descent zigzag.

    \b
      act lab zigzag -o paths.png
      act lab zigzag --batch 32
    """
    function, output = o.activation_named(name, alpha), open_output(out, ("report", "chart"))
    rate = lab.learning_rate(rate_text)
    raw, centred = (descend(function, centred, batch, rate, seed) for centred in (False, True))
    output.illustrated(
        *zigzag_result(function.label, raw, centred, f"Batch {batch}, rate {rate:g}, seed {seed}")
    )
