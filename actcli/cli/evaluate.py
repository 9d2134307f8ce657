"""act eval"""

from actcli.analysis.job import Job
from actcli.cli import options as o
from actcli.cli.filtering import format_of_results, noting_undefined, write_results
from actcli.cli.output import ARRAYS, Output
from actcli.cli.reading import read_numbers, read_options, rounded
from actcli.core.activation import Activation
from actcli.errors import ActError
from actcli.read.vectors import Vectors, as_vectors


def command(
    name: o.Function,
    values: o.Values = None,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    alpha: o.Alpha = None,
    dtype: o.Dtype = None,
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
    """Apply a function, or its derivative, to numbers.

    \b
      act eval relu -3 2
      act eval sigmoid --deriv 0 5 40
      seq -2 2 | act eval elu:alpha=0.5
      act eval gelu -3 1 --dtype f16 --hex

    For a vector function such as sparsemax, --deriv gives the Jacobian.
    """
    (function,), order = o.functions_named([name], alpha), o.single_order(deriv, deriv2)
    if axis is not None and isinstance(function, Activation):
        raise ActError(f"--axis does not apply: {function.name} works on each number alone.")
    output = Output(path, format_name, digits, ARRAYS, is_filter=True)
    reading = read_options(columns, header, delimiter, decimal_comma, encoding, dtype)
    reading = reading._replace(as_vectors=not isinstance(function, Activation))
    given = read_numbers(values, source, reading)
    job = Job(function, order, format_of_results(given, reading.number_format, output))
    output.use_bit_patterns(bit_patterns, job.number_format)
    vectors = Vectors(given) if isinstance(function, Activation) else as_vectors(given, axis)
    with noting_undefined(
        function, vectors._replace(numbers=rounded(vectors.numbers, reading.number_format))
    ) as vectors:
        write_results(job, vectors, output)
