"""What the user has said about a model's output, and what a command assumes where they have not."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from actcli.errors import InputError
from actcli.read.columns import is_position
from actcli.read.read_options import ReadOptions
from actcli.read.source import are_one_file, names_a_file, split_key
from actcli.rows import Numbers

Reader = Callable[[str, ReadOptions], Numbers]  # reads FILE or FILE:KEY

NO_MASK = "none"  # the value of --mask that counts every row
_MASK_NAMES = ("attention_mask", "decoder_attention_mask")  # as transformers has them


class Interpretation(NamedTuple):
    rows: int | slice | None = None  # those to take, if not all
    axis: int | None = None  # that the classes lie along
    mask: str | None = None
    labels: str | None = None  # names for the classes, or a file of them
    given_as: Literal["logits", "probs"] | None = None
    target: str | None = None
    shift: bool = False
    sigmoid: bool = False

    @property
    def beside(self) -> dict[str, str]:
        """The options that give a value for each row, and their arguments."""
        given = {"--target": self.target, "--mask": None if self.mask == NO_MASK else self.mask}
        return {option: argument for option, argument in given.items() if argument is not None}


class Assumptions(NamedTuple):
    flat_array: Literal["one vector", "decisions", "ask", "as given"] = "one vector"
    if_probabilities: Literal["ask", "note", "ignore"] = "ask"
    asks_for_axis: bool = False  # where there are four or more
    asks_for_mask: bool = False  # where padding would get into a sum
    keeps_layout: bool = False  # so a row that does not count is made blank, and stays

    @property
    def allows_binary(self) -> bool:
        """Whether a row of one logit is a binary decision."""
        return self.flat_array in ("decisions", "ask")


FOR_DIFF = Assumptions("ask", asks_for_axis=True, asks_for_mask=True)
FOR_CALIBRATION = FOR_DIFF._replace(flat_array="decisions")
FOR_A_LAYER = FOR_DIFF._replace(flat_array="as given", if_probabilities="ignore")
FOR_TOKENS = FOR_A_LAYER._replace(asks_for_axis=False)


class Source(NamedTuple):
    """One model's output, as it was read."""

    numbers: Numbers
    argument: str | None = None  # FILE or FILE:KEY, unless the numbers were typed
    reading: ReadOptions = ReadOptions()


def attention_masks(keys: Sequence[str]) -> list[str]:
    return [key for key in keys if key.rpartition(".")[2] in _MASK_NAMES]


def without_side_columns(reading: ReadOptions, source: str, meant: Interpretation) -> ReadOptions:
    """Leave out the columns that --target and --mask name, if the logits have them too."""
    sides = {option: split_key(split_meaning(argument)[1]) for option, argument in meant.beside.items()}
    own_path = split_key(source)[0]
    paths = {"the input": own_path} | {option: path for option, (path, _) in sides.items()}
    if len(piped := [name for name, path in paths.items() if path == "-"]) > 1:
        raise InputError(f"{piped[0]} and {piped[1]} cannot both be stdin.", "Name a file for one of them.")
    columns = [
        column
        for path, key in sides.values()
        for column in (key.split(",") if key else ())
        if are_one_file(path, own_path) or not is_position(column)
    ]
    is_paired = reading.is_paired or meant.target is not None
    return reading._replace(side_columns=tuple(columns), is_paired=is_paired)


def split_meaning(target: str) -> tuple[str | None, str]:
    """label:FILE and position:FILE say what a file's numbers are."""
    meaning, _, rest = target.partition(":")
    is_meaning = meaning in ("label", "position") and names_a_file(rest)
    return (meaning, rest) if is_meaning else (None, target)
