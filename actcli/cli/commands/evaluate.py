"""act eval"""

from actcli.applying.job import Job
from actcli.applying.threads import mapper_for
from actcli.cli import options as o
from actcli.cli import progress
from actcli.cli.filtering import (
    format_of_results,
    note_corners,
    note_undefined,
    write_results,
)
from actcli.cli.output import NumberOutputOptions, open_output
from actcli.cli.reading import Axis, InputOptions, Times, read_numbers
from actcli.cli.streams import note, stdin_brings_data
from actcli.core.activation import Activation
from actcli.core.vector_function import VectorFunction
from actcli.errors import ActError
from actcli.read.axes import Vectors, as_vectors, note_lone_entries
from actcli.rows import in_pieces, round_numbers
from actcli.write.output_formats import PLAIN


def command(
    name: o.Function,
    values: o.Values = None,
    deriv: o.Deriv = False,
    deriv2: o.Deriv2 = False,
    wrt: o.Wrt = None,
    alpha: o.Alpha = None,
    dtype: o.Dtype = None,
    times: Times = None,
    *,
    given: InputOptions,
    axis: Axis = None,
    out: NumberOutputOptions,
) -> None:
    """Apply a function, or its derivative, to numbers.

    \b
      act eval relu -3 2
      act eval sigmoid --deriv 0 5 40
      seq -2 2 | act eval elu:alpha=0.5
      act eval gelu -3 1 --dtype f16 --hex
      act eval 'x tanh(e^x)' -1 1/2
      act eval silu:beta=2 --wrt beta 1

    For a vector function such as sparsemax, --deriv gives the Jacobian.
    """
    function = o.parse_one_function(name, alpha, allows_constants=True)
    order = o.single_order(deriv, deriv2, wrt)
    if o.is_constant(function):
        if o.parameter_spelling(name) and (values or given.source or order or stdin_brings_data()):
            raise o.constant_error(name)
        if values or given.source:
            raise ActError(f"{function.name} has no x, so it takes no numbers.", "Name a function first.")
        values = ["0"]
    if parameter := o.parameter_of([function], wrt):
        function, order = o.elementwise(function).wrt(parameter, order), 0
    takes_vectors = isinstance(function, VectorFunction)
    if axis is not None and not takes_vectors:
        raise ActError(f"--axis does not apply: {function.name} works on each number alone.")
    output = open_output(out, ("numbers", "report"), PLAIN)

    reading = given.for_reading(output, o.parse_dtype(dtype), takes_vectors)
    numbers = read_numbers(values, given.source, reading)
    vectors = Vectors(numbers if output.format.is_text else in_pieces(numbers, progress.advance))
    if takes_vectors:
        vectors = as_vectors(numbers, axis)
        note_lone_entries(vectors, note)
    vectors = vectors._replace(numbers=round_numbers(vectors.numbers, reading.number_format))

    if values and order and isinstance(function, Activation):
        vectors = vectors._replace(numbers=note_corners(function, vectors.numbers, order))

    number_format = format_of_results(numbers, reading.number_format, output)
    output = output.in_number_format(number_format, out.bit_patterns)
    with note_undefined(function) as undefined:
        job = Job(function, order, number_format, undefined=undefined, mapper=mapper_for(numbers))
        if times is None:
            write_results(job, vectors, output)
        else:
            from actcli.applying.products import multiply
            from actcli.applying.reports.values import products_view
            from actcli.read.pairing import refuse_other_shape

            factors = read_numbers(None, times, reading._replace(columns=()))
            refuse_other_shape(numbers, factors, "--times")
            products = multiply(job, vectors.numbers, factors, reading.number_format)
            output.write(
                numbers=lambda: products, report=lambda: [products_view(job, products, output.elides)]
            )
