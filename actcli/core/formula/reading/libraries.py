"""Calls as code has them. Each means what it means in its own library, or is refused.

A library's function is act's of the same name, unless a record here says otherwise.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from actcli.core.formula.conditions import compare, is_condition
from actcli.core.formula.greek import GREEK
from actcli.core.formula.reading.calls import Call, Parse, meaning_of
from actcli.core.formula.reading.vocabulary import BUILT_IN, Scope
from actcli.core.formula.tree import Node, node, substitute
from actcli.errors import FunctionError, quote

_FLOAT_TYPE = r"\b(float(32|64)?|double|\w+\.dtype)$"


class Signature(NamedTuple):
    """A function as a formula in its arguments."""

    arguments: str  # as Python lists them, with any defaults
    formula: str


Rewrite = Callable[[Call], Call | Signature | Node]  # gives one of these that means the same
Library = Mapping[str, Signature | Rewrite]


def _refused(cause: str, hint: str = "") -> Rewrite:
    def refuse(call: Call) -> Call:
        raise FunctionError(f"{call.name} {cause}", hint)

    return refuse


def _reduction(call: Call) -> Call:
    raise FunctionError(
        f"this {call.name} reduces a whole array, and a formula is of one number.",
        f"Only {call.name}imum(a, b) compares two values.",
    )


def _of_two_tensors(call: Call) -> Call:
    """PyTorch's max and min take a second tensor, and take any plain number for an axis."""
    other = call.arguments[-1]
    is_tensor = other.value.has_x or re.search(r"tensor\(|_like\(|self\.", other.text)
    return call if len(call.arguments) == 2 and is_tensor and not call.keywords else _reduction(call)


def _gelu(by_default: str) -> Rewrite:
    def choose(call: Call) -> Call:
        x, *settings = [*call.arguments, *call.keywords.values()]
        forms = {"tanh": "gelu_tanh", "True": "gelu_tanh", "none": "gelu", "False": "gelu"}
        form = forms.get(settings[0].text) if settings else by_default
        if form is None or len(settings) > 1 or set(call.keywords) - {"approximate"}:
            raise FunctionError("gelu takes only approximate, as 'tanh', 'none', True or False.")
        return Call(form, [x], {}, call.primes)

    return choose


def _softplus(call: Call) -> Call | Signature:
    """Unless its threshold is given, PyTorch's is taken for the function that it stands for."""
    if "threshold" not in call.keywords and len(call.arguments) < 3:
        return call
    return Signature("a, beta=1, threshold=20", "a if beta*a > threshold else softplus(a, beta)")


def _log_with_base(call: Call) -> Call | Signature:
    return Signature("a, base", "log(a)/log(base)") if len(call.arguments) > 1 else call


def _logical(call: Call) -> Node:
    op = call.name.removeprefix("logical_")
    if call.keywords or len(call.arguments) != (1 if op == "not" else 2):
        raise FunctionError(f"{call.name} is given the wrong arguments.")
    return node(op, *(each.condition for each in call.arguments))


def _comparison(sign: str) -> Rewrite:
    def build(call: Call) -> Node:
        if call.keywords or len(call.arguments) != 2:
            raise FunctionError(f"{call.name} compares two values.")
        return compare(call.arguments[0].value, sign, call.arguments[1].value)

    return build


def _cast(call: Call) -> Node:
    """A mask is 0 or 1 in any type. Other values keep their digits only in float32 and float64."""
    receiver, *types = [*call.arguments, *call.keywords.values()]
    is_float = call.name == "type_as" or any(re.search(_FLOAT_TYPE, each.text) for each in types)
    if not (is_float or (receiver.tree and is_condition(receiver.tree))):
        raise FunctionError(f"this {call.name} may round its input, which a formula cannot do.")
    return receiver.value


def _without_parameters(*names: str) -> Library:
    """Functions that act reads only with their one argument, since any other means something else here."""
    return {name: Signature("a", f"{name}(a)") for name in names}


def _library(records: Library) -> Library:
    """With a key for each name, where one record serves several."""
    return {name: record for names, record in records.items() for name in names.split()}


_CODE = _library(
    {
        "add": Signature("a, b", "a + b"),
        "sub subtract": Signature("a, b", "a - b"),
        "mul multiply": Signature("a, b", "a*b"),
        "div divide true_divide": Signature("a, b", "a/b"),
        "neg negative": Signature("a", "-a"),
        "reciprocal": Signature("a", "1/a"),
        "fma": Signature("a, b, c", "a*b + c"),
        "clamp_min": Signature("a, min", "max(a, min)"),
        "clamp_max": Signature("a, max", "min(a, max)"),
        "zeros_like": Signature("a", "0"),
        "ones_like": Signature("a", "1"),
        "full_like": Signature("a, fill_value", "fill_value"),
        "float double tensor array asarray constant clone": Signature("a", "a"),
        "heaviside": Signature("a, values=0", "0 if a < 0 else values if a == 0 else 1"),
        "ndtr normcdf normcdff": Signature("a", "Phi(a)"),
        "log_ndtr": Signature("a", "log(Phi(a))"),
        "log_expit": Signature("a", "log_sigmoid(a)"),
        "softplus": _softplus,
        "gelu": _gelu(by_default="gelu"),
        "logical_and logical_or logical_not": _logical,
        "gt greater": _comparison(">"),
        "ge greater_equal": _comparison(">="),
        "lt less": _comparison("<"),
        "le less_equal": _comparison("<="),
        "sum mean amax amin prod std var logsumexp": _refused(
            "takes a whole array, and a formula is of one number."
        ),
    }
)
_ARRAYS = {
    **_CODE,
    **_library(
        {
            "max min": _reduction,
            "maximum fmax": Signature("a, b", "max(a, b)"),
            "minimum fmin": Signature("a, b", "min(a, b)"),
        }
    ),
}
_NUMPY = {**_ARRAYS, "identity": _refused("makes a matrix in NumPy.")}
_TORCH = {
    **_ARRAYS,
    **_without_parameters("silu", "selu", "hardsigmoid"),
    "max": _of_two_tensors,
    "min": _of_two_tensors,
}
_MODULES = {**_TORCH, "prelu": Signature("a, num_parameters=1, init=0.25", "prelu(a, init)")}
_MATH = {**_CODE, "log": _log_with_base}
_JAX = {**_NUMPY, "gelu": _gelu(by_default="gelu_tanh"), "identity": Signature("a", "a")}
_TENSORFLOW = {
    **_ARRAYS,
    **_without_parameters("elu", "selu", "softplus"),
    "cast": _cast,
    "leaky_relu": Signature("a, alpha=0.2", "leaky_relu(a, alpha)"),
    "clip_by_value": Signature(
        "a, clip_value_min, clip_value_max", "clip(a, clip_value_min, clip_value_max)"
    ),
}
_KERAS = {
    **_ARRAYS,
    **_without_parameters("relu"),
    "cast": _cast,
    "sqrt": Signature("a", "sqrt(max(a, 0))"),
    "leaky_relu": Signature("a, negative_slope=0.2", "leaky_relu(a, negative_slope)"),
    "hard_sigmoid": _refused(
        "has the width 5 in Keras 2, and 6 in Keras 3.", "Write hard_sigmoid(x, WIDTH)."
    ),
}
_KERAS_OPS = {
    **_KERAS,
    **_without_parameters("sqrt", "hard_sigmoid"),
    "gelu": _gelu(by_default="gelu_tanh"),
}
_NORMAL = {"cdf": Signature("a", "Phi(a)"), "pdf": Signature("a", "Phi'(a)")}
_METHODS = {
    **_TORCH,
    **dict.fromkeys(("to", "type", "type_as", "astype", "int", "long", "half"), _cast),
    "where": lambda call: call._replace(arguments=[*call.arguments[1::-1], *call.arguments[2:]]),
}
_CATALOGUE_METHODS = {"relu", "sigmoid", "logit", "hardshrink"}  # exponential_, for one, draws at random

_INPLACE_POSITIONS = dict.fromkeys(("relu", "relu6", "selu", "silu", "mish", "hardswish", "hardsigmoid"), 1)
_INPLACE_POSITIONS |= {"elu": 2, "celu": 2, "leakyrelu": 2, "hardtanh": 3, "threshold": 3}

_METHOD = "."  # the prefix of x.sigmoid()
_BY_PREFIX = {"": _CODE, _METHOD: _METHODS} | {
    prefix: library
    for prefixes, library in [
        ("np numpy jnp jax.numpy cp cupy tl scipy.special special", _NUMPY),
        ("torch F torch.nn torch.nn.functional nn.functional torch.special", _TORCH),
        ("math", _MATH),
        ("std Math", _CODE),
        ("jax.nn jax.scipy.special nn", _JAX),  # Flax's nn.gelu; PyTorch's nn has only modules
        ("tf tf.math tf.nn", _TENSORFLOW),
        ("K keras.activations tf.keras.activations", _KERAS),
        ("keras.ops", _KERAS_OPS),
        ("norm stats.norm scipy.stats.norm", _NORMAL),
    ]
    for prefix in prefixes.split()
}


def is_module(prefix: str, name: str) -> bool:
    """Whether a call such as nn.ELU(0.5) makes a function, with these as its parameters."""
    return prefix in ("nn", "torch.nn") and name[0].isupper()


def is_prefix(prefix: str) -> bool:
    return prefix in _BY_PREFIX


def is_in_place(call: Call) -> bool:
    flag = call.arguments[-1] if _ends_in_inplace(call) else call.keywords.get("inplace")
    return call.name.endswith("_") or (flag is not None and flag.text != "False")


def meaning_in_library(prefix: str, call: Call, scope: Scope, parse: Parse) -> Node:
    """The prefix is empty for a call with none, as C's are."""
    plain = _in_plain_form(call, prefix)
    if prefix == _METHOD and plain.name not in (*_METHODS, *BUILT_IN, *_CATALOGUE_METHODS):
        raise FunctionError(f"act does not know the method {quote(call.name)}.")
    record = (_MODULES if is_module(prefix, call.name) else _BY_PREFIX[prefix]).get(plain.name)
    meaning = record(plain) if callable(record) else record or plain
    if isinstance(meaning, Signature):
        return _expand(meaning, plain, parse)
    return meaning if isinstance(meaning, Node) else meaning_of(meaning, scope, parse)


def _in_plain_form(call: Call, prefix: str) -> Call:
    """Without what changes no value: where the result is put, and the marks of float32 in C's names."""
    name, arguments = call.name.strip("_") or call.name, call.arguments
    if name.endswith("f") and name not in BUILT_IN and name[:-1] in (*BUILT_IN, "fma"):
        name = name[:-1]
    if (name.lower() in BUILT_IN and name.lower() not in GREEK) or is_module(prefix, name):
        name = name.lower()
    if _ends_in_inplace(call):
        arguments = arguments[:-1]
    keywords = {
        keyword: argument
        for keyword, argument in call.keywords.items()
        if keyword not in ("inplace", "device")
        and not (keyword == "dtype" and re.search(_FLOAT_TYPE, argument.text))
    }
    return Call(name, arguments, keywords, call.primes)


def _ends_in_inplace(call: Call) -> bool:
    """As F.relu(x, True) does. In F.leaky_relu(x, True) that is the slope."""
    position = _INPLACE_POSITIONS.get(call.name.lower().replace("_", ""))
    return len(call.arguments) - 1 == position and call.arguments[-1].text in ("True", "False")


def _expand(signature: Signature, call: Call, parse: Parse) -> Node:
    defaults = dict(each.partition("=")[::2] for each in signature.arguments.split(", "))
    given = dict(zip(defaults, call.arguments, strict=False)) | call.keywords
    is_whole = len(given) == len(call.arguments) + len(call.keywords) and set(given) <= set(defaults)
    if call.primes or not is_whole or not all(name in given or default for name, default in defaults.items()):
        raise FunctionError(f"act reads {call.name} only as {call.name}({signature.arguments}).")
    values = {
        name: given[name].value if name in given else parse(text, ()) for name, text in defaults.items()
    }
    return substitute(parse(signature.formula, defaults), values)
