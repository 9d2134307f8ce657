"""The options that tell `act check` which kernel to judge: a program to run, or a file of its outputs."""

import shlex
from collections.abc import Generator, Iterator
from functools import partial
from typing import Annotated

from actcli.cli import progress
from actcli.cli.concurrency import pipe_through
from actcli.cli.options import at_most_one, option, parse_dtype
from actcli.cli.parsing import OptionGroup
from actcli.cli.ranges import span_of
from actcli.cli.reading import read_numbers
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import ActError, quote
from actcli.kernels.trials import Program, StatedFormats, Trial, recorded_trial, run_trial, stored_inputs
from actcli.read.read_options import ReadOptions
from actcli.read.source import split_key

_PANEL = "The kernel"


class KernelOptions(OptionGroup):
    program: Annotated[
        str | None,
        option(
            "--run",
            metavar="COMMAND",
            panel=_PANEL,
            help="A program that reads raw inputs and writes raw outputs.",
        ),
    ] = None
    outputs: Annotated[
        str | None,
        option(
            "--got",
            metavar="FILE:KEY",
            panel=_PANEL,
            help="Or its outputs for -i, in any form that -i reads.",
        ),
    ] = None
    dtype: Annotated[
        str | None,
        option(
            "--dtype",
            metavar="TYPE",
            panel=_PANEL,
            help="The format of its outputs, unless a binary --got shows it.",
        ),
    ] = None
    in_dtype: Annotated[
        str | None, option("--in-dtype", metavar="TYPE", panel=_PANEL, help="That of its inputs, if another.")
    ] = None
    every: Annotated[
        bool, option("--all", panel=_PANEL, help="Run it on every bit pattern of float32 or narrower.")
    ] = False
    span: Annotated[
        str | None, option("--range", metavar="A:B", panel=_PANEL, help="Run it only on this range of x.")
    ] = None

    @property
    def formats(self) -> StatedFormats:
        return StatedFormats(outputs=parse_dtype(self.dtype), inputs=parse_dtype(self.in_dtype))


def open_trial(
    function: AnyFunction, kernel: KernelOptions, source: str | None, reading: ReadOptions
) -> Trial:
    at_most_one({"--run": kernel.program, "--got": kernel.outputs})
    for name, value in {"--all": kernel.every, "--range": kernel.span}.items():
        at_most_one({name: value, "-i": source, "--got": kernel.outputs} if value else {})
    if kernel.outputs is not None:
        return _from_files(function, kernel, source, reading)
    if kernel.program is None:
        raise ActError("there is no kernel to check.", "Give --run PROGRAM, or -i INPUTS and --got OUTPUTS.")
    return _from_program(function, kernel, source, reading)


def _from_files(
    function: AnyFunction, kernel: KernelOptions, source: str | None, reading: ReadOptions
) -> Trial:
    if split_key(kernel.outputs or "")[0] == "-" == split_key(source or "-")[0]:
        raise ActError("-i and --got cannot both be stdin.", "Name a file for one of them.")
    formats = kernel.formats
    got = read_numbers(None, kernel.outputs, reading._replace(columns=(), number_format=formats.outputs))
    given = read_numbers(None, source, reading._replace(number_format=formats.of_inputs))
    return recorded_trial(function, given, got, formats, progress.advance)


def _from_program(
    function: AnyFunction, kernel: KernelOptions, source: str | None, reading: ReadOptions
) -> Trial:
    formats = kernel.formats
    if formats.outputs is None:
        raise ActError("raw values do not say what they are.", "Name the kernel's format with --dtype.")
    line = kernel.program or ""
    program = Program(quote(line), partial(_run, line), formats.inputs or formats.outputs, formats.outputs)
    if source is None:
        from actcli.kernels.inputs import choose_inputs

        span = None if kernel.span is None else span_of(kernel.span)
        inputs = choose_inputs(function, program, kernel.every, span, reading.width)
    else:
        given = read_numbers(None, source, reading._replace(number_format=program.in_format))
        inputs = stored_inputs(function, given, formats, program.in_format, progress.advance)
    return run_trial(program, inputs, progress.advance)


def _run(line: str, sent: Iterator[bytes]) -> Generator[bytes, None, None]:
    try:
        command = shlex.split(line)
    except ValueError:
        command = []
    if not command:
        raise ActError(f"--run needs a program and its arguments, not {quote(line)}.")
    return pipe_through(command, sent)
