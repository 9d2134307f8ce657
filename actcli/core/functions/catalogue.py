"""Every function, and its names."""

from actcli.core.activation import Activation
from actcli.core.functions import (
    clipped,
    exponentials,
    gated,
    inverses,
    rectifiers,
    shrinks,
    sigmoids,
    vectorwise,
)
from actcli.core.vector_function import VectorFunction
from actcli.errors import misspelled

AnyFunction = Activation | VectorFunction

CATALOGUE: tuple[AnyFunction, ...] = (
    sigmoids.step,
    sigmoids.sigmoid,
    sigmoids.tanh,
    sigmoids.softsign,
    sigmoids.log_sigmoid,
    sigmoids.softcap,
    sigmoids.laplace,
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
    exponentials.sqrtsoftplus,
    exponentials.xielu,
    gated.gelu,
    gated.gelu_tanh,
    gated.silu,
    gated.quick_gelu,
    gated.mish,
    gated.gelu_10,
    clipped.relu6,
    clipped.hard_tanh,
    clipped.hard_sigmoid,
    clipped.sparse_sigmoid,
    clipped.hard_swish,
    clipped.hard_mish,
    shrinks.tanh_shrink,
    shrinks.soft_shrink,
    shrinks.hard_shrink,
    inverses.logit,
    inverses.log1mexp,
    vectorwise.softmax,
    vectorwise.log_softmax,
    vectorwise.softmin,
    vectorwise.sparsemax,
    vectorwise.hardmax,
    vectorwise.glu,
)
ACTIVATIONS = tuple(record for record in CATALOGUE if isinstance(record, Activation))


def _fold_name(name: str) -> str:
    return name.strip().lower().removesuffix("函数").translate(str.maketrans("", "", "_- "))


_BY_NAME = {_fold_name(name): record for record in CATALOGUE for name in (record.name, *record.aliases)}


def find(name: str) -> AnyFunction | None:
    """A - at the start, or beside a space, is a minus sign and no hyphen."""
    has_minus = " -" in f" {name}" or "- " in f"{name} "
    return None if has_minus else _BY_NAME.get(_fold_name(name))


def closest_name(name: str) -> str | None:
    match = misspelled(_fold_name(name), _BY_NAME)
    return _BY_NAME[match].name if match else None
