"""act softmax"""

import re
from typing import Annotated

from actcli.cli import options as o
from actcli.cli.batch_options import LogitOptions
from actcli.cli.figure_options import FigureOptions
from actcli.cli.filtering import format_of_results, note_undefined
from actcli.cli.output import NumberOutputOptions, open_output
from actcli.cli.reading import InputOptions
from actcli.cli.softmax_options import FilterOptions, ReportOptions
from actcli.cli.softmax_reports import choose_report, draw, write_sweep
from actcli.errors import ActError
from actcli.models.interpretation import Assumptions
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
    rows: LogitOptions,
    filters: FilterOptions,
    options: ReportOptions,
    given: InputOptions,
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
    asked = options.asked(has_targets=rows.target is not None)
    report = choose_report(asked)
    if re.fullmatch(r"0,\d+" if not given.decimal_comma else r"\d+,\d+", temperature):
        raise ActError(
            f"-T {temperature} may be one temperature or two.",
            f"Write {temperature.replace(',', '.')}, or {temperature.replace(',', '.0,')}.",
        )
    temperatures = o.parse_numbers(temperature, "-T")
    function, *others = (softmax_function(each, log) for each in temperatures)
    if others and asked:
        raise ActError(f"{asked.split()[0]} takes one temperature.", "Give one, or leave it out.")
    sampler = filters.sampler(temperatures[0])
    output = open_output(out, report.kinds, report.piped, figure)

    source = rows.read(given.source, given.for_reading(output, o.parse_dtype(dtype), as_vectors=True), values)
    is_read_by_people = report.piped is TABLE or output.format.for_people or output.picture
    assumed = Assumptions(
        if_probabilities="note" if is_read_by_people else "ignore",
        asks_for_mask=rows.target is not None,
        keeps_layout=report.keeps_layout,
    )
    (batch,) = rows.batches(assumed, source)

    number_format = format_of_results(source.numbers, source.reading.number_format, output)
    output = output.in_number_format(number_format, out.bit_patterns)
    with note_undefined(function, batch.row_number) as undefined:
        task = SoftmaxTask(batch, sampler, log, number_format, undefined)
        if others:
            write_sweep(task, temperatures, output)
        else:
            report.write(draw(task, options, output), options, output)
