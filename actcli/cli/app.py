"""The Typer app, and the one place where errors become messages and exit statuses."""

import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from actcli import __version__
from actcli.cli import progress
from actcli.cli.menu import MAIN, MENUS, Menu
from actcli.cli.parsing import Command, Group, spread_groups
from actcli.cli.streams import is_closed_pipe, note_unsettled, quiet_if_pipe_closes, tell
from actcli.errors import ActError

_NEGATIVE_NUMBER = r"(?i)-(\.?\d|∞|(inf(inity)?|nan)($|[,; ]))"
_NEGATIVE_FORMULA = r"-([ (π]|[\w.]+'*\(|(x|pi|e)\b(?!-?[a-z]{2}))"


def _show_version(asked: bool) -> None:
    if asked:
        print(f"act {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Every option here acts through its callback."""


def build(arguments: Sequence[str] | None = None) -> Any:
    """The app as Typer's command object: with the command that the arguments name, or else with all."""
    app = typer.Typer(
        callback=_root,
        add_completion=not (arguments and arguments[0] in MAIN.entries),
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        cls=Group,
        help=MAIN.introduction,
    )
    _add_commands(app, MAIN, arguments)
    return typer.main.get_command(app)


def _add_commands(app: typer.Typer, menu: Menu, arguments: Sequence[str] | None) -> None:
    for entry in menu.entries.values():
        if arguments is not None and entry.name not in arguments[:1]:
            continue
        if entry.module:
            command = import_module(f"actcli.cli.commands.{entry.module}").command
            app.command(entry.name, cls=Command)(spread_groups(command))
        else:
            inner = typer.Typer(cls=Group, help=MENUS[entry.name].introduction)
            _add_commands(inner, MENUS[entry.name], arguments and arguments[1:])
            app.add_typer(inner, name=entry.name)


def _shield_negatives(arguments: Sequence[str], command: Any) -> list[str]:
    """Put a space before each negative number or formula that is no option's value, so that it parses."""
    shielded: list[str] = []
    is_value = False
    for argument in arguments:
        shielded.append(" " + argument if not is_value and _is_negative(argument, command) else argument)
        if not is_value:
            command = getattr(command, "commands", {}).get(argument, command)
        is_value = not is_value and argument.startswith("-") and _takes_a_value(argument, command)
    return shielded


def _is_negative(argument: str, command: Any) -> bool:
    if not argument.startswith("-") or argument.startswith("--"):
        return False
    is_short_option = any(argument[:2] in each.opts for each in command.params)
    is_longer = len(argument) > 2 and not is_short_option  # as in -tanh or -a*x
    return bool(is_longer or re.match(_NEGATIVE_NUMBER, argument) or re.match(_NEGATIVE_FORMULA, argument))


def _takes_a_value(argument: str, command: Any) -> bool:
    return any(argument in each.opts and not getattr(each, "is_flag", True) for each in command.params)


def _with_command(arguments: list[str], name: str) -> list[str]:
    """A function or a sum in the command's place stands for eval."""
    menu = arguments[0] if arguments[0] in MENUS and len(arguments) > 1 else ""
    word = arguments[bool(menu)]
    is_option = word.startswith("-") and not re.match(f"{_NEGATIVE_FORMULA}|-[\\d.\\\\]", word)
    if word in MENUS[menu].entries or is_option:
        if word == "diff" and arguments[1:] and not os.path.lexists(arguments[1].partition(":")[0]):
            from actcli.cli.guesses import refuse_diff_of_a_function

            refuse_diff_of_a_function(arguments[1], name)
        return arguments
    from actcli.cli.guesses import is_a_calculation, unknown_command

    if not menu and is_a_calculation(word):
        return ["eval", *arguments]
    raise unknown_command(arguments, menu, name)


def _refuse_spaced_temperatures(arguments: list[str]) -> None:
    """In `2 1 -T 0.5 2`, the last number would silently join the logits."""
    for at in range(2, len(arguments) - 2):
        is_between = all(re.match(r"-?\.?\d", each) for each in (arguments[1], arguments[at + 2]))
        if arguments[at] in ("-T", "--temperature") and is_between:
            raise ActError("numbers stand on both sides of -T.", "List temperatures as in -T 0.5,1,2.")


def _invoke(arguments: list[str], name: str) -> int:
    if f"_{name.upper()}_COMPLETE" in os.environ:
        return int(build().main([], name, standalone_mode=False) or 0)
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    elif " ".join(arguments) in MENUS:
        arguments = [*arguments, "--help"]
    arguments = _with_command(arguments, name)
    _refuse_spaced_temperatures(arguments)
    app = build(arguments)
    try:
        return int(app.main(_shield_negatives(arguments, app), name, standalone_mode=False) or 0)
    except SystemExit as stop:  # Typer's answer to a closed pipe, and its way to end a completion
        return 0 if is_closed_pipe(stop.__context__) else int(stop.code or 0)


def _usage_message(error: Any) -> str:
    from actcli.cli import guesses

    context, message = getattr(error, "ctx", None), error.format_message()
    if context is None:
        return f"{message} See act --help."
    known = [name for parameter in context.command.params for name in parameter.opts]
    option = getattr(error, "option_name", None)
    if (
        option
        and option not in known
        and (hint := guesses.for_unknown_option(option, context.info_name, known))
    ):
        return f"no such option: {option}. {hint}"
    if "extra argument" in message and (hint := guesses.for_extra_arguments(context.info_name)):
        return f"too many arguments. {hint}"
    return f"{message}{'' if message.endswith(('.', '?')) else '.'} See {context.command_path} --help."


def _message(error: Exception) -> str:
    if isinstance(error, ActError):
        return str(error)
    if isinstance(error, typer.TyperException):
        return _usage_message(error)
    if isinstance(error, MemoryError):
        return "out of memory. Give a smaller input, or lines of text, which stream."
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename!r}' if error.filename else ''}."
    return f"unexpected {type(error).__name__}: {error}. This is a fault in act."


def run(arguments: Sequence[str], name: str) -> int:
    status = 0
    try:
        with quiet_if_pipe_closes():
            with progress.watch(), note_unsettled():
                status = _invoke(list(arguments), name)
            if sys.stdout:  # None when the shell has closed it
                sys.stdout.flush()
    except Exception as error:
        tell(f"{name}: {_message(error)}")
        return 2
    return status
