"""act softmax"""

import re
from typing import Annotated, Literal

from actcli.cli import options as o
from actcli.cli.figure_options import FigureOptions
from actcli.cli.filtering import format_of_results, note_undefined
from actcli.cli.output import NumberOutputOptions, open_output
from actcli.cli.reading import Axis, InputOptions, read_numbers
from actcli.cli.softmax_options import FilterOptions, LogitOptions, ReportOptions
from actcli.cli.softmax_reports import choose_report, draw, write_sweep
from actcli.cli.streams import note
from actcli.errors import ActError
from actcli.models.logits import as_logits, without_target_column
from actcli.models.softmax_task import SoftmaxTask, softmax_function
from actcli.write.output_formats import TABLE


def command(
    values: o.Values = None,
    temperature: Annotated[
        str,
        o.option(
            "--temperature",
            "-T",
            metavar="T,T",
            help="Divide the logits by T; 0 gives the limit. A list gives a row each.",
        ),
    ] = "1",
    log: Annotated[bool, o.option("--log", help="Log-probabilities, computed directly.")] = False,
    dtype: o.Dtype = None,
    *,
    chosen: LogitOptions,
    filters: FilterOptions,
    asked: ReportOptions,
    given: InputOptions,
    axis: Axis = None,
    out: NumberOutputOptions,
    figure: FigureOptions,
) -> None:
    """Turn logits into probabilities.

    \b
      echo 1000 1001 | act softmax
      act softmax 2 1 0.1 --labels cat,dog,fox -T 0.7 --top-p 0.9
      act softmax 2 1 0.1 -T 0.5,1,2
      act softmax 1000 1001 --explain
      act softmax 2 1 0.1 --target 0

    Each line is a vector; a single column is one vector.
    """
    report = choose_report(asked)
    if re.fullmatch(r"0,\d+" if not given.decimal_comma else r"\d+,\d+", temperature):
        raise ActError(
            f"-T {temperature} may be one temperature or two.",
            f"Write {temperature.replace(',', '.')}, or {temperature.replace(',', '.0,')}.",
        )
    temperatures = o.parse_numbers(temperature, "-T")
    function, *others = (softmax_function(each, log) for each in temperatures)
    if others and asked.asked:
        raise ActError(f"{asked.asked.split()[0]} takes one temperature.", "Give one, or leave it out.")
    sampler = filters.sampler(temperatures[0])
    output = open_output(out, report.kinds, report.piped, figure)

    reading = given.for_reading(output, o.parse_dtype(dtype), as_vectors=True)
    if not values:
        reading = without_target_column(reading, given.source, asked.target)
    numbers = read_numbers(values, given.source, reading)
    is_read_by_people = report.piped is TABLE or output.format.for_people or output.picture
    doubt: Literal["note", "ignore"] = "note" if is_read_by_people else "ignore"
    logits = as_logits(numbers, reading, chosen.interpretation(axis), doubt, note)

    number_format = format_of_results(numbers, reading.number_format, output)
    output = output.in_number_format(number_format, out.bit_patterns)
    with note_undefined(function, logits.first_row) as undefined:
        task = SoftmaxTask(logits, sampler, log, number_format, undefined)
        if others:
            write_sweep(task, temperatures, output)
        else:
            report.write(draw(task, asked, output), asked, output)
