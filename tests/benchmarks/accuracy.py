"""Our worst error for each function, beside PyTorch's and JAX's on the same inputs."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import torch
from torch.nn import functional

from actcli.core.functions.catalogue import ACTIVATIONS
from tests import reference, samples
from tests.benchmarks.timing import print_header, print_row

jax.config.update("jax_enable_x64", True)

PYTORCH = {
    **{
        name: getattr(functional, name)
        for name in [
            "relu",
            "relu6",
            "leaky_relu",
            "rrelu",
            "elu",
            "selu",
            "celu",
            "gelu",
            "silu",
            "mish",
            "softplus",
            "softsign",
        ]
    },
    **{
        name: getattr(functional, name.replace("_", ""))
        for name in [
            "log_sigmoid",
            "hard_sigmoid",
            "hard_swish",
            "hard_tanh",
            "tanh_shrink",
            "soft_shrink",
            "hard_shrink",
        ]
    },
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "exponential": torch.exp,
    "prelu": lambda x: functional.prelu(x, torch.tensor([0.25], dtype=x.dtype)),
    "threshold": partial(functional.threshold, threshold=1, value=0),
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
}
JAX = {
    **{
        name: getattr(jax.nn, name)
        for name in [
            "relu",
            "relu6",
            "leaky_relu",
            "elu",
            "selu",
            "celu",
            "silu",
            "mish",
            "softplus",
            "sigmoid",
            "tanh",
            "identity",
            "log_sigmoid",
            "hard_sigmoid",
            "hard_swish",
            "hard_tanh",
            "squareplus",
            "sparse_plus",
            "sparse_sigmoid",
        ]
    },
    "softsign": jax.nn.soft_sign,
    "exponential": jnp.exp,
    "gelu": partial(jax.nn.gelu, approximate=False),
    "gelu_tanh": jax.nn.gelu,
}


def by_pytorch(function, x):
    x = torch.tensor(x, requires_grad=True)
    results = [function(x)]
    for _ in range(2):
        try:
            results += torch.autograd.grad(results[-1].sum(), x, create_graph=True, materialize_grads=True)
        except RuntimeError:  # it has no such derivative
            break
    return [result.detach().numpy() for result in results]


def by_jax(function, x):
    return [np.asarray(jax.vmap(f)(x)) for f in (function, jax.grad(function), jax.grad(jax.grad(function)))]


def worst(function, x, results, name, truths):
    errors = samples.errors(function, x, results, name, truths).max(axis=1)
    words = [
        "∞"
        if np.isinf(error)
        else f"{error:.2f}"
        if error < 10
        else f"{error:.0f}"
        if error < 1e4
        else f"{error:.0e}"
        for error in errors
    ]
    return ", ".join(word.replace("e+0", "e").replace("e+", "e") for word in words)


def main(only):
    for dtype, name in ((np.float64, "f64"), (np.float32, "f32")):
        print(f"## {dtype.__name__}\n")
        print_header(
            "function", "act", f"PyTorch {torch.__version__.split('+')[0]}", f"JAX {jax.__version__}"
        )
        for function in (each for each in ACTIVATIONS if only in each.name):
            # No framework is marked down for its choice at a corner, for flushing subnormals, or for huge x.
            x = samples.inputs(function, 250, dtype, seed=1)
            x = x[
                (abs(x) > 1e-30)
                & (abs(x) < 1e4)
                & ~np.isin(x, [float(c) for c in reference.corners(function)])
            ]
            truths = [reference.true_values(function, each) for each in x.tolist()]
            normal = [
                all(abs(t) > 1e3 * reference.FORMATS[name].floor or abs(t) * 1e30 < 1e-300 for t in truth)
                for truth in truths
            ]
            x, truths = x[normal], [truth for truth, keep in zip(truths, normal, strict=True) if keep]
            results = [
                [function(x), function.deriv(x), function.deriv2(x)],
                function.name in PYTORCH and by_pytorch(PYTORCH[function.name], x),
                function.name in JAX and by_jax(JAX[function.name], x),
            ]
            print_row(
                function.name, *(worst(function, x, each, name, truths) if each else "" for each in results)
            )
        print()
