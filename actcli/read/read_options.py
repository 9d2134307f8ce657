"""What the user, and the command, have said about the input."""

from typing import NamedTuple

from actcli.core.arithmetic.number_formats import NumberFormat


class ReadOptions(NamedTuple):
    header: bool | None = None
    delimiter: str | None = None
    decimal_comma: bool = False
    columns: tuple[str, ...] = ()
    encoding: str | None = None
    number_format: NumberFormat | None = None  # gives bit patterns and raw files their meaning
    width: int | None = None  # of each vector in flat data
    as_vectors: bool = False  # one stray number would then change all the others' results
    as_logprobs: bool = False  # so a part of an API's response is taken for one
    side_columns: tuple[str, ...] = ()  # hold the targets or a mask, and so are no part of the vectors
    is_paired: bool = False  # with targets or another input, so the order of its entries must mean something
    typed: bool = False  # arguments, which never hold labels
    unmappable: str | None = None  # a file that must be loaded, not mapped, since it is about to be replaced
