"""The options that the lab's experiments share."""

from typing import Annotated

from actcli.cli.options import option
from actcli.errors import ActError, quote
from actcli.lab.digits import TRAINING_SIZE
from actcli.lab.initialisation import finite_number

INIT = option("--init", metavar="NAME", help="Starting weights: lecun, xavier, he or normal:STD.")

Depth = Annotated[int, option("--depth", metavar="N", min=1, help="Hidden layers.")]
Width = Annotated[int, option("--width", metavar="N", min=1, help="Neurons in each hidden layer.")]
Init = Annotated[str, INIT]
Bias = Annotated[str, option("--bias", metavar="B", help="Starting biases: a number, or normal:STD.")]
Batch = Annotated[int, option("--batch", metavar="N", min=1, max=TRAINING_SIZE, help="Samples in each step.")]
Rate = Annotated[str, option("--lr", metavar="R", help="The learning rate.")]
Seed = Annotated[int, option("--seed", metavar="N", min=0, help="The same seed gives the same output.")]
Seeds = Annotated[int, option("--seeds", metavar="N", min=1, help="Report the median of this many seeds.")]


def learning_rate(text: str) -> float:
    if (rate := finite_number(text)) is None or rate <= 0:
        raise ActError(f"--lr needs finite numbers above 0, and {quote(text)} is not one.")
    return rate
