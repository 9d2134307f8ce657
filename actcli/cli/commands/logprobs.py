"""act logprobs"""

from typing import Annotated

from actcli.cli import options as o
from actcli.cli.output import OutputOptions, open_output
from actcli.cli.reading import InputOptions, read_numbers
from actcli.errors import InputError, locate_errors
from actcli.models.reports.tokens import Tokens
from actcli.read.json.responses import ResponseError, positions_in
from actcli.read.probabilities import are_log_distributions
from actcli.rows import Rows


def command(
    values: o.Values = None,
    show: Annotated[
        int | None, o.option("--show", metavar="N", min=1, help="Each position's N likeliest alternatives.")
    ] = None,
    summary: Annotated[
        bool, o.option("--summary", help="One row: tokens, mean loss and perplexity.")
    ] = False,
    *,
    given: InputOptions,
    out: OutputOptions,
) -> None:
    """Read the log-probabilities in an API's response, or bare ones.

    \b
      act logprobs -0.5 -1.5 -1 --summary
      echo '[{"token": "Yes", "logprob": -0.1}]' | act logprobs

    It reads OpenAI's chat and legacy completions, as vLLM and Ollama also send them, and llama.cpp's.
    """
    o.at_most_one({"--show": show, "--summary": summary})
    output = open_output(out)
    reading = given.for_reading(output, as_vectors=True)._replace(as_logprobs=True)
    try:
        numbers = read_numbers(values, given.source, reading)
    except ResponseError as response:
        with locate_errors(response.source):
            positions = positions_in(response.contents)
        tokens = Tokens([each.logprob for each in positions], positions)
    else:
        rows = Rows.join(list(numbers.blocks))
        if numbers.names and rows.width > 1 and rows.height > 1:
            raise InputError(
                "the table has several columns of numbers.", "Name the log-probabilities' with --columns."
            )
        if rows.height > 1 and rows.width > 1 and are_log_distributions(rows.values):
            raise InputError(
                "each row is a whole distribution, so nothing says which token was chosen.",
                "Use act softmax -i FILE --target TOKENS.",
            )
        tokens = Tokens.bare(rows.values.reshape(-1), rows.row_names if rows.width == 1 else numbers.names)
    output.report(
        tokens.summary() if summary else tokens.alternatives(show) if show else tokens.by_position()
    )
