"""Every function, and how a user's text names one."""

import copyreg

from actcli.core.activation import Activation
from actcli.core.functions import clipped, exponentials, gated, rectifiers, shrinks, sigmoids, vectorwise
from actcli.core.vector_function import VectorFunction
from actcli.errors import FunctionError, counted, nearest, quoted

AnyFunction = Activation | VectorFunction

CATALOGUE: tuple[AnyFunction, ...] = (
    sigmoids.step,
    sigmoids.sigmoid,
    sigmoids.tanh,
    sigmoids.softsign,
    sigmoids.log_sigmoid,
    rectifiers.identity,
    rectifiers.relu,
    rectifiers.leaky_relu,
    rectifiers.prelu,
    rectifiers.rrelu,
    rectifiers.relu2,
    rectifiers.sparse_plus,
    rectifiers.threshold,
    exponentials.elu,
    exponentials.selu,
    exponentials.celu,
    exponentials.softplus,
    exponentials.squareplus,
    exponentials.exponential,
    gated.gelu,
    gated.gelu_tanh,
    gated.silu,
    gated.quick_gelu,
    gated.mish,
    clipped.relu6,
    clipped.hard_tanh,
    clipped.hard_sigmoid,
    clipped.sparse_sigmoid,
    clipped.hard_swish,
    shrinks.tanh_shrink,
    shrinks.soft_shrink,
    shrinks.hard_shrink,
    vectorwise.softmax,
    vectorwise.log_softmax,
    vectorwise.softmin,
    vectorwise.sparsemax,
    vectorwise.hardmax,
    vectorwise.glu,
)
ACTIVATIONS = tuple(record for record in CATALOGUE if isinstance(record, Activation))


def _folded(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "")


_BY_NAME = {_folded(name): record for record in CATALOGUE for name in (record.name, *record.aliases)}


def find(name: str) -> AnyFunction | None:
    return _BY_NAME.get(_folded(name))


def get(text: str) -> AnyFunction:
    """The function that `name[:parameters]` stands for. Case, `_` and `-` do not matter in the name.

    >>> get("LeakyReLU:0.2")([-1, 3])
    array([-0.2,  3. ])
    >>> get("hard_tanh:min=-2,max=2")
    <Activation hard_tanh:min=-2,max=2>
    >>> get("sigmod")
    Traceback (most recent call last):
    actcli.errors.FunctionError: unknown function 'sigmod'. Did you mean sigmoid?
    """
    name, _, arguments = text.partition(":")
    function = find(name)
    if function is None:
        match = nearest(_folded(name), _BY_NAME)
        hint = f"Did you mean {_BY_NAME[match].name}?" if match else "act list shows them all."
        raise FunctionError(f"unknown function {quoted(name.strip())}. {hint}")
    return function.bind(**_parameters(function, arguments)) if arguments else function


def _parameters(function: AnyFunction, arguments: str) -> dict[str, str]:
    names = list(function.settings)
    given: dict[str, str] = {}
    for position, argument in enumerate(arguments.replace("−", "-").split(",")):
        name, named, value = argument.rpartition("=")
        if not named and position >= len(names):
            takes = f"{counted(len(names), 'parameter')} ({', '.join(names)})" if names else "no parameters"
            raise FunctionError(f"{function.name} takes {takes}, so {quoted(argument)} is one too many.")
        name = name.strip().lower() if named else names[position]
        if name in given:
            raise FunctionError(f"{function.name}: {quoted(name)} is given twice.")
        given[name] = value
    return given


# Formulas are lambdas, which pickle refuses, so a worker process gets a function by its label.
for _kind in (Activation, VectorFunction):
    copyreg.pickle(_kind, lambda function: (get, (function.label,)))
