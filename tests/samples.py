"""Inputs that probe a function everywhere it can go wrong, and the errors measured on them."""

import math

import numpy as np

from tests import reference

# Rough places, at default parameters, where a derivative changes sign away from 0.
SIGN_CHANGES = {
    ("gelu", 1): [-0.751791524693564],
    ("gelu", 2): [-1.4142135623730951, 1.4142135623730951],
    ("gelu_tanh", 1): [-0.7524614220710163],
    ("gelu_tanh", 2): [-1.418504, 1.418504],
    ("silu", 1): [-1.2784645427610738],
    ("silu", 2): [-2.3993572805154675, 2.3993572805154675],
    ("quick_gelu", 1): [-0.7511542554412889],
    ("quick_gelu", 2): [-1.409728, 1.409728],
    ("mish", 1): [-1.1924312145154952],
    ("mish", 2): [-2.256376, 1.490571],
    ("hard_swish", 1): [-1.5],
}


POLES = {"logit": [0, 1], "log1mexp": [0]}  # where differencing has no meaning


def sign_changes(function, order):
    return [x / function.settings.get("beta", 1) for x in SIGN_CHANGES.get((function.name, order), [])]


def inputs(function, count, dtype=np.float64, seed=0):
    """About 8·count floats: linear and logarithmic samples, underflow edges, and neighbours of corners."""
    rng = np.random.default_rng(seed)
    info = np.finfo(dtype)
    settings = function.settings
    stretch = settings["alpha"] if function.name == "celu" else 1 / settings.get("beta", 1)
    signs = lambda: rng.choice([-1.0, 1.0], count)  # noqa: E731
    edges = [21.2, 38, 350, 372, 416, 690, 709, 745] if dtype == np.float64 else [10.5, 14, 44, 52, 88, 103]
    roots = sign_changes(function, 1) + sign_changes(function, 2) or [0.0625]
    pieces = [
        rng.uniform(-6, 6, 2 * count) * stretch,
        rng.uniform(-45, 45, count) * stretch,
        signs() * 10 ** rng.uniform(-20, 3, count),
        signs() * 10 ** rng.uniform(-4, 0, count),
        signs() * 2 ** rng.uniform(info.minexp - info.nmant, info.maxexp - 1, count),
        signs() * rng.choice(edges, count) * rng.uniform(0.97, 1.01, count) * stretch,
        rng.choice(roots, count) + signs() * 10 ** rng.uniform(-17, -0.5, count),
        [0, info.max, -info.max, info.smallest_subnormal, -info.smallest_subnormal],
    ]
    for corner in reference.corners(function):
        x = dtype(float(corner))
        with np.errstate(under="ignore"):
            pieces.append([x, np.nextafter(x, dtype(math.inf)), np.nextafter(x, dtype(-math.inf))])
    if function.name == "logit":
        pieces += [rng.uniform(0, 1, count), 0.5 + pieces[3] / 1e4, 1 - abs(pieces[3]) ** 4]
    x = np.clip(np.concatenate(pieces), -float(info.max), float(info.max)).astype(dtype)
    return x[~np.isin(x, POLES.get(function.name, []))]


def errors(function, x, results, name, truths=None):
    """The error in ULPs of each of three result arrays (f, f', f''), as a 3 × n array."""
    truths = truths or [reference.true_values(function, each) for each in x.tolist()]
    return np.array(
        [
            [
                reference.ulp_error(got, true[order], name)
                for got, true in zip(results[order], truths, strict=True)
            ]
            for order in range(len(results))
        ]
    )
