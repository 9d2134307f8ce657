"""What newcomers type first, and what to type in its place. No command needs this."""

import os
import re
import shlex
from collections.abc import Sequence

from actcli.cli.menu import LAB, MENUS
from actcli.cli.options import is_constant
from actcli.core.functions.catalogue import CATALOGUE, closest_name, find
from actcli.core.naming import get
from actcli.errors import ActError, nearest, quote

_COMMANDS = {
    "deriv derivative differentiate grad gradient slope": "eval sigmoid 0 --deriv",
    "calc calculate compute run apply": "eval sigmoid 0",
    "draw graph show chart": "plot sigmoid",
    "inverse root roots": "solve sigmoid 0.9",
    "kl": "diff A B",
    "verify test": "check relu --dtype f32 --run ./kernel",
}
_OPTIONS = {
    "--xlim --xrange --xmin --xmax --domain": "--range A:B",
    "--save --out --outfile --png --svg --pdf": "-o FILE",
    "--derivative --grad --gradient --prime": "--deriv",
    "--temp -t": "-T",
    "--file --in": "-i FILE",
    "--figsize": "--size 8x5in",
}
_OPTIONS_OF = {
    ("plot", "--format"): "The suffix chooses it, as in -o relu.svg.",
    ("eval", "--range"): "Try: act table FN --range A:B",
    ("eval", "-T"): "Try: act softmax 1 2 3 -T 2",
    ("eval", "--temperature"): "Try: act softmax 1 2 3 -T 2",
}
_EXTRA_ARGUMENTS = {
    "info": "For several functions, try act compare.",
    "check": "Name files as in: act check relu -i x.npy --got y.npy",
    "calibrate": "Name files as in: act calibrate -i logits.npy --target labels.npy",
}


def _look_up(table: dict[str, str], word: str) -> str | None:
    return next((meant for words, meant in table.items() if word in words.split()), None)


def is_a_calculation(word: str) -> bool:
    """Whether the first argument is a function or a formula, and no mistyped command or file's name."""
    if find(word.partition(":")[0]):
        return True
    if os.path.lexists(word) or re.fullmatch(r"[\w~./-]*\w\.[a-zA-Z]\w*", word):
        return False
    from actcli.core.formula.reading.vocabulary import BUILT_IN

    is_a_word = all(part.isidentifier() and len(part) > 1 for part in word.split("-"))
    return word in (*BUILT_IN, "pi") or not (is_a_word or word.isspace() or not word)


def refuse_diff_of_a_function(text: str, name: str) -> None:
    """To a student, diff means to differentiate."""
    try:
        function = get(text) if not text.startswith("-") else None
    except ActError:
        return
    if function is not None and not is_constant(function):
        typed = shlex.quote(text)
        raise ActError(
            "diff compares two models' logits.",
            f"For a derivative, try: {name} info {typed} --deriv, or: {name} eval {typed} --deriv 0",
        )


def unknown_command(arguments: Sequence[str], menu: str, name: str) -> ActError:
    word, entries = arguments[bool(menu)], MENUS[menu].entries
    if not menu and (meant := f"lab {word}" if word in LAB.entries else _look_up(_COMMANDS, word)):
        return ActError(f"no such command {quote(word)}.", f"Try: {name} {meant}")
    match = (None if menu else closest_name(word)) or nearest(word, entries)
    hint = f"Did you mean {match}?" if match else f"There are {', '.join(entries)}."
    return ActError(f"no such command {quote(word)}.", hint)


def for_unknown_option(option: str, command: str, known: Sequence[str]) -> str | None:
    meant, keyword = _look_up(_OPTIONS, option), option.lstrip("-").replace("-", "_")
    if meant and meant.split()[0] in known:
        return f"Use {meant}."
    if hint := _OPTIONS_OF.get((command, option)):
        return hint
    if "--alpha" in known and (keyword == "slope" or any(keyword in each.keywords for each in CATALOGUE)):
        return "A parameter follows its function, as in leaky_relu:0.2 or silu:beta=2."
    return None


def for_extra_arguments(command: str) -> str | None:
    return _EXTRA_ARGUMENTS.get(command)
