"""Arguments that are sums to be worked out, such as 1/2 or ln(9). Files never hold these."""

import os
import re
from collections.abc import Sequence

from actcli.core.user_formulas import evaluate_constant
from actcli.errors import InputError, quote
from actcli.read.read_options import ReadOptions
from actcli.read.source import read_arguments

_SUM = r"[*/^]|\w\(|[\w).]\s*[-+−]\s*[\w(.]|^\s*[-−]?e\s*$|^[-−\d. ]*pi\s*$|[π√½\\]"
_TWO_VALUES = r"[\w).]\s+[-+−][\w(.]|(?:[\d)}π]|\bpi|\be)\s+[\w(√\\]"  # as 1/2 -3 and ln(2) ln(3) may be


def is_arithmetic(argument: str) -> bool:
    is_a_printout = re.search(r"[\[{\n]", argument) and "\\" not in argument
    if not re.search(_SUM, argument) or is_a_printout or os.path.lexists(argument):
        return False
    try:
        read_arguments([argument], ReadOptions())
    except InputError:
        return True
    return False


def evaluate_sums(arguments: Sequence[str]) -> list[str]:
    results = []
    for argument in arguments:
        if not is_arithmetic(argument):
            results.append(argument)
        elif re.search(_TWO_VALUES, argument):
            raise InputError(
                f"{quote(argument.strip())} may be one sum or two values.",
                "Write it with no spaces, or split it.",
            )
        else:
            results.append(repr(float(evaluate_constant(argument))))
    return results
