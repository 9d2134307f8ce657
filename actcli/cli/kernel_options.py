"""The options that tell `act check` which kernel to judge: a program to run, or a file of its outputs."""

import shlex
from collections.abc import Generator, Iterator
from functools import partial
from typing import Annotated

from actcli.cli import progress
from actcli.cli.concurrency import pipe_through
from actcli.cli.options import at_most_one, option
from actcli.cli.parsing import OptionGroup
from actcli.cli.quant_options import QuantOptions
from actcli.cli.reading import read_numbers
from actcli.core.arithmetic.integer_formats import IntegerFormat
from actcli.core.functions.catalogue import AnyFunction
from actcli.errors import ActError, quote
from actcli.kernels.trials import Program, StatedFormats, Trial, recorded_trial, run_trial, stored_inputs
from actcli.read.read_options import ReadOptions
from actcli.read.source import split_key
from actcli.rows import Span

_PANEL = "The kernel"
_TIMEOUT = 60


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
        str | None,
        option("--range", metavar="A:B", panel=_PANEL, help="Judge only the inputs in this range of x."),
    ] = None
    timeout: Annotated[
        float | None,
        option(
            "--timeout",
            metavar="SECONDS",
            panel=_PANEL,
            help=f"End a program that neither reads nor writes for so long. Default: {_TIMEOUT}.",
        ),
    ] = None

    def formats(self, quant: QuantOptions) -> StatedFormats:
        outputs = quant.output_format(self.dtype)
        has_own_inputs = self.in_dtype or quant.in_quant or isinstance(outputs, IntegerFormat)
        return StatedFormats(
            outputs, quant.input_format(self.in_dtype or self.dtype) if has_own_inputs else None
        )


def open_trial(
    function: AnyFunction,
    kernel: KernelOptions,
    formats: StatedFormats,
    span: Span | None,
    source: str | None,
    reading: ReadOptions,
) -> Trial:
    for name, value in {"--run": kernel.program, "--timeout": kernel.timeout, "--all": kernel.every}.items():
        at_most_one({name: value, "--got": kernel.outputs})
    at_most_one({"--all": kernel.every, "-i": source})
    if kernel.outputs is not None:
        if split_key(kernel.outputs)[0] == "-" == split_key(source or "-")[0]:
            raise ActError("-i and --got cannot both be stdin.", "Name a file for one of them.")
        got = read_numbers(None, kernel.outputs, reading._replace(columns=(), number_format=formats.outputs))
        given = read_numbers(None, source, reading._replace(number_format=formats.of_inputs))
        return recorded_trial(function, given, got, formats, progress.advance)
    program = _program(kernel, formats)
    if source is None:
        from actcli.kernels.inputs import choose_inputs

        inputs = choose_inputs(function, program, kernel.every, span, reading.width)
    else:
        given = read_numbers(None, source, reading._replace(number_format=program.in_format))
        inputs = stored_inputs(function, given, formats, program.in_format, progress.advance)
    return run_trial(program, inputs, progress.advance)


def _program(kernel: KernelOptions, formats: StatedFormats) -> Program:
    if kernel.program is None:
        raise ActError("there is no kernel to check.", "Give --run PROGRAM, or -i INPUTS and --got OUTPUTS.")
    if formats.outputs is None:
        raise ActError("raw values do not say what they are.", "Name the kernel's format with --dtype.")
    if not (timeout := _TIMEOUT if kernel.timeout is None else kernel.timeout) > 0:
        raise ActError("--timeout must be above 0.")
    run = partial(_run, kernel.program, timeout)
    return Program(quote(kernel.program), run, formats.inputs or formats.outputs, formats.outputs)


def _run(line: str, timeout: float, sent: Iterator[bytes]) -> Generator[bytes, None, None]:
    try:
        command = shlex.split(line)
    except ValueError:
        command = []
    if not command:
        raise ActError(f"--run needs a program and its arguments, not {quote(line)}.")
    return pipe_through(command, sent, timeout)
