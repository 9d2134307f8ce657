"""The options that give integers their meaning, in `act table` and `act check`."""

from typing import Annotated, Literal

from actcli.cli.options import option, parse_dtype
from actcli.cli.parsing import OptionGroup
from actcli.cli.ranges import exact_number
from actcli.core.arithmetic.integer_formats import INTEGER_TYPES, IntegerFormat
from actcli.core.arithmetic.number_formats import NumberFormat
from actcli.errors import ActError, quote

_PANEL = "For int8, uint8 and int16"


class QuantOptions(OptionGroup):
    in_quant: Annotated[
        str | None,
        option(
            "--in-quant", metavar="SCALE,ZERO", panel=_PANEL, help="An input q stands for SCALE·(q − ZERO)."
        ),
    ] = None
    out_quant: Annotated[
        str | None,
        option("--out-quant", metavar="SCALE,ZERO", panel=_PANEL, help="The same for the outputs."),
    ] = None
    ties: Annotated[
        Literal["even", "away"] | None,
        option(
            "--ties",
            metavar="even|away",
            panel=_PANEL,
            help="Round a tie to even, as by default, or away from 0.",
        ),
    ] = None

    @property
    def given(self) -> dict[str, object]:
        return {"--in-quant": self.in_quant, "--out-quant": self.out_quant, "--ties": self.ties}

    def input_format(self, dtype: str | None) -> NumberFormat | None:
        return self._format(dtype, "--in-quant", self.in_quant)

    def output_format(self, dtype: str | None) -> NumberFormat | None:
        found = self._format(dtype, "--out-quant", self.out_quant)
        if self.ties and not isinstance(found, IntegerFormat):
            raise _only_for_integers("--ties")
        return found

    def _format(self, dtype: str | None, name: str, text: str | None) -> NumberFormat | None:
        if dtype is not None and dtype.lower() in INTEGER_TYPES:
            return self.integer_format(dtype.lower(), name, text)
        if text is not None:
            raise _only_for_integers(name)
        return parse_dtype(dtype)

    def integer_format(self, dtype: str, name: str, text: str | None) -> IntegerFormat:
        if text is None or text.count(",") != 1:
            raise ActError(f"{dtype} needs {name} SCALE,ZERO, such as 0.05,3.")
        scale, zero = (exact_number(part, name) for part in text.split(","))
        found = IntegerFormat(dtype, scale, int(zero), ties_away=self.ties == "away")
        if not (found.unit > 0 and zero == found.zero and found.least <= zero <= found.largest):
            raise ActError(
                f"{name} needs a scale above 0 and a whole zero point from {found.least:g} to "
                f"{found.largest:g}, not {quote(text)}."
            )
        return found


def _only_for_integers(name: str) -> ActError:
    return ActError(f"{name} is for integers.", "Name their type, as in --dtype int8, uint8 or int16.")
