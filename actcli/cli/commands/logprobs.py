"""act logprobs"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.batch_options import Mask, RowOptions
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import InputOptions, read_input
from actcli.errors import ActError
from actcli.models.interpretation import FOR_TOKENS, Source, attention_masks, without_side_columns
from actcli.models.reports.tokens import alternatives_report, tokens_report, tokens_summary
from actcli.models.token_probabilities import tokens_in
from actcli.rows import Array, Numbers


def command(
    values: o.Values = None,
    show: Annotated[
        int | None,
        o.option(
            "--show", metavar="N", min=1, panel=o.REPORTS, help="Each position's N likeliest alternatives."
        ),
    ] = None,
    summary: o.Summary = False,
    per_sequence: o.PerSequence = False,
    mask: Mask = None,
    *,
    given: InputOptions,
    out: OutputOptions,
) -> None:
    """Read the log-probabilities in an API's response, or bare ones.

    \b
      act logprobs -0.5 -1.5 -1 --summary
      echo '[{"token": "Yes", "logprob": -0.1}]' | act logprobs

    It reads the responses of OpenAI, vLLM, Ollama and llama.cpp: one, several, a saved stream or a
    batch's output file. Each response is a sequence.
    """
    o.at_most_one({"--show": show, "--summary": summary})
    o.at_most_one({"--show": show, "--per-sequence": per_sequence})
    output = open_output(out)
    reading = given.for_reading(output, as_vectors=True)._replace(as_logprobs=True)
    rows, source = RowOptions(mask=mask), None if values else given.source or "-"
    reading = without_side_columns(reading, source, rows.interpretation()) if source else reading
    found = read_input(values, given.source, reading)
    if mask is not None and not isinstance(found, Numbers):
        raise ActError("--mask is for bare log-probabilities, since an API's response has no padding.")

    def unmasked(numbers: Numbers) -> Array | None:
        if mask is None and not attention_masks(numbers.keys):
            return None
        return rows.batches(FOR_TOKENS, Source(numbers, source, reading))[0].counted_rows

    tokens = tokens_in(found, unmasked)
    if summary or per_sequence:
        output.report(tokens_summary(tokens, per_sequence))
    else:
        output.report(alternatives_report(tokens, show) if show else tokens_report(tokens))
