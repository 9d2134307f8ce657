"""act softmax"""

from typing import Annotated

from actcli.analysis.job import Job
from actcli.analysis.sampling import Sampler
from actcli.cli import options as o
from actcli.cli.filtering import format_of_results, noting_undefined, write_results
from actcli.cli.output import ARRAYS, PICTURES, Output
from actcli.cli.reading import read_numbers, read_options, rounded
from actcli.core import log_softmax, softmax
from actcli.errors import ActError, InputError, counted
from actcli.read.vectors import Vectors, as_vectors, one_row
from actcli.rows import Numbers, Rows

_FILTERS, _REPORTS = "Sampling filters, in the order applied", "Reports"


def command(
    values: o.Values = None,
    temperature: Annotated[
        float, o.option("--temperature", "-T", metavar="T", help="Divide the logits by T; 0 gives the limit.")
    ] = 1.0,
    log: Annotated[bool, o.option("--log", help="Log-probabilities, computed directly.")] = False,
    deriv: Annotated[
        bool,
        o.option("--deriv", "-d", "--jacobian", help="The Jacobian; with --show N, its block for the top N."),
    ] = False,
    row: Annotated[
        int | None, o.option("--row", metavar="I", help="One vector of a batch, from 0; -1 is the last.")
    ] = None,
    labels: Annotated[
        str | None,
        o.option(
            "--labels",
            metavar="A,B|FILE",
            help="Names for the entries: typed, one per line, a JSON list, vocab.json or tokenizer.json.",
        ),
    ] = None,
    dtype: o.Dtype = None,
    top_k: Annotated[
        int | None,
        o.option(
            "--top-k",
            metavar="K",
            min=0,
            panel=_FILTERS,
            help="Keep the K likeliest, and any tied with the last.",
        ),
    ] = None,
    top_p: Annotated[
        float | None,
        o.option("--top-p", metavar="P", panel=_FILTERS, help="Keep the fewest whose probabilities reach P."),
    ] = None,
    min_p: Annotated[
        float | None,
        o.option(
            "--min-p",
            metavar="P",
            panel=_FILTERS,
            help="Keep those at least P times as likely as the likeliest.",
        ),
    ] = None,
    temperature_last: Annotated[
        bool,
        o.option(
            "--temperature-last", panel=_FILTERS, help="Filter before the temperature, as llama.cpp does."
        ),
    ] = False,
    show: Annotated[
        int | None, o.option("--show", metavar="N", min=1, panel=_REPORTS, help="The N likeliest entries.")
    ] = None,
    stats: Annotated[
        bool, o.option("--stats", panel=_REPORTS, help="Each vector's argmax, entropy and logsumexp.")
    ] = False,
    target: Annotated[
        str | None,
        o.option(
            "--target",
            metavar="T,T|FILE:KEY",
            panel=_REPORTS,
            help="Loss and perplexity against these entries; -100 skips a row.",
        ),
    ] = None,
    shift: Annotated[
        bool, o.option("--shift", panel=_REPORTS, help="Score position i against target i+1.")
    ] = False,
    explain: Annotated[
        bool, o.option("--explain", panel=_REPORTS, help="The steps, with the naive overflow beside them.")
    ] = False,
    source: o.Input = None,
    axis: o.Axis = None,
    columns: o.Columns = None,
    header: o.Header = None,
    delimiter: o.Delimiter = None,
    decimal_comma: o.DecimalComma = False,
    encoding: o.Encoding = None,
    path: o.Destination = None,
    format_name: o.Format = None,
    digits: o.Digits = None,
    bit_patterns: o.Hex = False,
) -> None:
    """Turn logits into probabilities.

    \b
      echo 1000 1001 | act softmax
      act softmax 2 1 0.1 --labels cat,dog,fox -T 0.7 --top-p 0.9
      act softmax 1000 1001 --explain
      act softmax 2 1 0.1 --target 0

    Each line is a vector; a single column is one vector.
    """
    o.at_most_one({"--show": show, "--stats": stats, "--target": target, "--explain": explain})
    o.at_most_one({"--deriv": deriv, "--stats": stats, "--target": target, "--explain": explain})
    if shift and target is None:
        raise ActError("--shift moves the targets, so it needs --target.")
    function = (log_softmax if log else softmax).bind(temperature=temperature)
    sampler = Sampler(
        temperature, top_k or 0, _share("--top-p", top_p, 1), _share("--min-p", min_p, 0), temperature_last
    )
    is_report = stats or explain or target is not None or (show is not None and not deriv)
    files = PICTURES * (not deriv) + ARRAYS * (not is_report)
    output = Output(path, format_name, digits, files, is_filter=not is_report)
    reading = read_options(columns, header, delimiter, decimal_comma, encoding, dtype)._replace(
        as_vectors=True
    )
    if target is not None:
        from actcli.cli.targets import read_targets, target_column

        reading = reading._replace(target_column=target_column(target, None if values else source or "-"))

    given = read_numbers(values, source, reading)
    job = Job(function, int(deriv), format_of_results(given, reading.number_format, output), sampler)
    output.use_bit_patterns(bit_patterns, job.number_format)
    whole = as_vectors(given, axis)
    chosen = None if row is None else one_row(whole.numbers, row)
    vectors, first_row = (Vectors(chosen.numbers), chosen.position) if chosen else (whole, 0)
    numbers = _labelled(rounded(vectors.numbers, reading.number_format), labels, encoding)
    with noting_undefined(function, vectors._replace(numbers=numbers), first_row) as vectors:
        if not (is_report or show or output.picture or (output.format == "table" and not deriv)):
            write_results(job, vectors, output)
            return
        from actcli.cli.softmax_reports import Reporter

        reporter = Reporter(job, vectors, first_row, output)
        reporter.picture(show)
        if target is not None:
            reporter.loss(
                read_targets(target, whole.numbers._replace(names=numbers.names), chosen, shift, reading)
            )
        elif show:
            (reporter.jacobian_block if deriv else reporter.ranking)(show)
        elif stats or explain:
            (reporter.statistics if stats else reporter.explanation)()
        elif not output.picture:
            reporter.view()


def _share(name: str, value: float | None, default: float) -> float:
    if value is not None and not 0 <= value <= 1:
        raise ActError(f"{name} must be from 0 to 1, not {value:g}.")
    return default if value is None else value


def _labelled(numbers: Numbers, argument: str | None, encoding: str | None) -> Numbers:
    if argument is None:
        return numbers
    from actcli.read.labels import read_labels

    first, numbers = numbers.peek()
    labels = read_labels(argument, int(first.lengths[0]) if first.height else first.width, encoding)

    def checked(rows: Rows) -> Rows:
        if rows.width != len(labels):
            raise InputError(
                f"--labels gives {counted(len(labels), 'label')}, but the vectors differ in length."
            )
        return rows

    return numbers._replace(blocks=map(checked, numbers.blocks), names=labels)
