"""What newcomers type first, and what to type in its place. Only a mistake loads this."""

import shlex
from collections.abc import Sequence

from actcli.cli.menu import LAB, MENUS
from actcli.core.functions.catalogue import CATALOGUE, find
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


def unknown_command(arguments: Sequence[str], menu: str, name: str) -> ActError:
    word, entries = arguments[bool(menu)], MENUS[menu].entries
    if not menu and (find(word.partition(":")[0]) or "(" in word):
        return ActError(
            f"{word} is a function, not a command.", f"Try: {name} eval {shlex.join(arguments[:8])}"
        )
    if not menu and (meant := f"lab {word}" if word in LAB.entries else _look_up(_COMMANDS, word)):
        return ActError(f"no such command {quote(word)}.", f"Try: {name} {meant}")
    match = nearest(word, entries)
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
