"""What we add to Typer: options that travel as one value, no repeated options, and plain help."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from typer.core import TyperCommand, TyperGroup

from actcli.cli.menu import MENUS
from actcli.errors import ActError


class OptionGroup:
    """Options that a command takes as one parameter. Subclasses declare them as a signature would."""

    _declared: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        cls._declared = cls._declared | inspect.get_annotations(cls)

    def __init__(self, **values: Any) -> None:
        vars(self).update(values)


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer must see it, with a parameter for each option of each group."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    groups: dict[str, type[OptionGroup]] = {}
    parameters = []
    for parameter in inspect.signature(command).parameters.values():
        group = parameter.annotation
        if isinstance(group, type) and issubclass(group, OptionGroup):
            groups[parameter.name] = group
            parameters += [
                inspect.Parameter(name, keyword, default=getattr(group, name), annotation=annotation)
                for name, annotation in group._declared.items()
            ]
        else:
            parameters.append(parameter.replace(kind=keyword))

    def spread(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{option: values.pop(option) for option in group._declared})
        command(**values)

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    spread.__doc__ = command.__doc__
    return spread


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser would keep the last of two values, and drop the other unseen."""
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for parameter in given:
            if given.count(parameter) > 1 and not ctx.resilient_parsing:
                names = " or ".join([*parameter.opts, *parameter.secondary_opts])
                raise ActError(f"{names} is given more than once.", "Give it once.")
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            usual = "Options" if parameter.param_type_name == "option" else "Arguments"
            heading = getattr(parameter, "rich_help_panel", None) or usual
            sections.setdefault(heading, []).append(describe(parameter))
        _write_help(self, ctx, formatter, sections)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*usage_of(self), "[OPTIONS]"]


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        menu = MENUS[ctx.info_name if ctx.parent else ""]
        sections = {
            heading: [(entry.name, entry.blurb) for entry in entries]
            for heading, entries in menu.sections.items()
        }
        _write_help(self, ctx, formatter, sections | {"Options": list(map(describe, self.get_params(ctx)))})


def usage_of(command: Any) -> Iterator[str]:
    for parameter in command.params:
        if parameter.param_type_name == "argument":
            yield parameter.metavar if parameter.required else f"[{parameter.metavar}]"


def describe(parameter: Any) -> tuple[str, str]:
    """How a parameter is typed, and what it does."""
    if parameter.param_type_name == "argument":
        return parameter.metavar, parameter.help
    names = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    if parameter.is_flag:
        return names, parameter.help
    default = "" if parameter.default in (None, "") else f" Default: {parameter.default}."
    return f"{names} {parameter.metavar}", parameter.help + default


def _write_help(command: Any, ctx: Any, formatter: Any, sections: dict[str, list[tuple[str, str]]]) -> None:
    """Typer's own panels load rich, which would double the time that help takes."""
    command.format_usage(ctx, formatter)
    formatter.write_paragraph()
    formatter.write_text(inspect.cleandoc(command.help))
    widest = min(max(len(term) for rows in sections.values() for term, _ in rows), 24)
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl([(term.ljust(widest), text) for term, text in rows], col_max=widest)
