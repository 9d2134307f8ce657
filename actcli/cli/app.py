"""The Typer app, and the one place where errors become messages and exit statuses."""

import re
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer

from actcli import __version__
from actcli.cli import progress
from actcli.cli.streams import tell
from actcli.core.catalogue import find
from actcli.core.precision import keep_heap
from actcli.errors import ActError

# Each module has a `command`: a function, or a Typer of subcommands. Only the one asked for is loaded.
COMMANDS = {
    "eval": "evaluate",
    "softmax": "softmax",
    "table": "table",
    "plot": "plot",
    "list": "listing",
    "info": "info",
    "compare": "compare",
    "check": "check",
    "lab": "lab",
}

_NEGATIVE_NUMBER = r"(?i)-(\.?\d|∞|(inf(inity)?|nan)($|[,; ]))"


def _show_version(asked: bool) -> None:
    if asked:
        print(f"act {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Calculate and plot neural-network activation functions.

    \b
      act eval relu -3 2
      echo 1000 1001 | act softmax
      act plot sigmoid --deriv
      act info gelu
    """


def build(names: Collection[str] = COMMANDS) -> Any:
    """The app as Typer's command object."""
    app = typer.Typer(
        callback=_root,
        add_completion=len(names) > 1,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        command = import_module(f"actcli.cli.{COMMANDS[name]}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return typer.main.get_command(app)


def _shielded(arguments: Sequence[str], command: Any) -> list[str]:
    """Put a space before each negative number that is no option's value, so the parser lets it through."""
    shielded: list[str] = []
    is_value = False
    for argument in arguments:
        shielded.append(" " + argument if not is_value and re.match(_NEGATIVE_NUMBER, argument) else argument)
        if not is_value:
            command = getattr(command, "commands", {}).get(argument, command)
        is_value = not is_value and argument.startswith("-") and _takes_a_value(argument, command)
    return shielded


def _takes_a_value(argument: str, command: Any) -> bool:
    return any(argument in each.opts and not getattr(each, "is_flag", True) for each in command.params)


def _invoke(arguments: Sequence[str], name: str) -> int:
    first = arguments[0] if arguments else ""
    if first not in COMMANDS and find(first.partition(":")[0]):
        raise ActError(f"{first} is a function, not a command. Try: {name} eval {' '.join(arguments[:8])}")
    if list(arguments) in ([], ["lab"]):
        arguments = [*arguments, "--help"]
    app = build([first] if first in COMMANDS else COMMANDS)
    return int(app.main(_shielded(arguments, app), name, standalone_mode=False) or 0)


def _message(error: Exception) -> str:
    if isinstance(error, ActError):
        return str(error)
    if isinstance(error, typer.TyperException):
        context = getattr(error, "ctx", None)
        text = " ".join(error.format_message().split()).rstrip(".")
        text = text[:1].lower() + text[1:] + "." * (text[-1:] != "?")
        return f"{text} See {context.command_path if context else 'act'} --help."
    if isinstance(error, MemoryError):
        return "out of memory. Give a smaller input, or lines of text, which stream."
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename!r}' if error.filename else ''}."
    return f"unexpected {type(error).__name__}: {error}. This is a fault in act."


def run(arguments: Sequence[str], name: str) -> int:
    keep_heap()
    try:
        with progress.watching():
            status = _invoke(arguments, name)
        if sys.stdout:  # None when the shell has closed it
            with suppress(BrokenPipeError):
                sys.stdout.flush()
    except Exception as error:
        tell(f"{name}: {_message(error)}")
        return 2
    return status
