"""Model output that several commands are tried on."""

import numpy as np
import pytest


@pytest.fixture
def model(act):
    """Logits of several blocks, some rows nearly certain, and a target for each."""
    rng = np.random.default_rng(0)
    x = rng.normal(-60, 3, (40, 30_000)).astype(np.float32)
    x[::3, 7] = rng.uniform(-45, -20, 14)
    np.save("a.npy", x)
    np.save("y.npy", targets := np.where(rng.random(40) < 0.5, x.argmax(axis=1), 11))
    return x.astype(np.float64), targets
