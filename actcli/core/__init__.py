"""Activation functions on arrays. Elementwise results are correctly rounded, and the others within 1 ULP.

>>> from actcli.core import elu, get, softmax
>>> elu([-1, 2], alpha=0.5)
array([-0.31606028,  2.        ])
>>> get("elu:alpha=0.5").deriv([-1, 2])
array([0.18393972, 1.        ])
>>> softmax([1, 2], temperature=0.5)
array([0.11920292, 0.88079708])

Inputs are never changed. Errors are `ActError`, a kind of `ValueError`.
"""

from actcli.core.activation import Activation
from actcli.core.functions.catalogue import CATALOGUE
from actcli.core.functions.clipped import (
    hard_mish,
    hard_sigmoid,
    hard_swish,
    hard_tanh,
    relu6,
    sparse_sigmoid,
)
from actcli.core.functions.exponentials import (
    celu,
    elu,
    exponential,
    selu,
    softplus,
    sqrtsoftplus,
    squareplus,
    xielu,
)
from actcli.core.functions.gated import gelu, gelu_10, gelu_tanh, mish, quick_gelu, silu
from actcli.core.functions.inverses import log1mexp, logit
from actcli.core.functions.rectifiers import (
    identity,
    leaky_relu,
    prelu,
    relu,
    relu2,
    rrelu,
    sparse_plus,
    threshold,
)
from actcli.core.functions.shrinks import hard_shrink, soft_shrink, tanh_shrink
from actcli.core.functions.sigmoids import laplace, log_sigmoid, sigmoid, softcap, softsign, step, tanh
from actcli.core.functions.vectorwise import glu, hardmax, log_softmax, softmax, softmin, sparsemax
from actcli.core.naming import get
from actcli.core.vector_function import VectorFunction
from actcli.errors import ActError

__all__ = [
    "CATALOGUE",
    "ActError",
    "Activation",
    "VectorFunction",
    "celu",
    "elu",
    "exponential",
    "gelu",
    "gelu_10",
    "gelu_tanh",
    "get",
    "glu",
    "hard_mish",
    "hard_shrink",
    "hard_sigmoid",
    "hard_swish",
    "hard_tanh",
    "hardmax",
    "identity",
    "laplace",
    "leaky_relu",
    "log1mexp",
    "log_sigmoid",
    "log_softmax",
    "logit",
    "mish",
    "prelu",
    "quick_gelu",
    "relu",
    "relu2",
    "relu6",
    "rrelu",
    "selu",
    "sigmoid",
    "silu",
    "soft_shrink",
    "softcap",
    "softmax",
    "softmin",
    "softplus",
    "softsign",
    "sparse_plus",
    "sparse_sigmoid",
    "sparsemax",
    "sqrtsoftplus",
    "squareplus",
    "step",
    "tanh",
    "tanh_shrink",
    "threshold",
    "xielu",
]
