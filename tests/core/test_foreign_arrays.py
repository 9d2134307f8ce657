"""The Python API on PyTorch's tensors and on masked arrays."""

import numpy as np
import pytest
from scipy import special

from actcli.core import sigmoid, softmax
from actcli.errors import ActError


class Tensor:
    """Refuses what a torch.Tensor refuses, so that PyTorch need not be installed."""

    requires_grad = True

    def __init__(self, values, dtype):
        self._values, self.dtype = values, f"torch.{dtype}"

    def __array__(self, *_, **__):
        return self.numpy()

    def float(self):
        return Tensor(self._values, "float32")

    def numpy(self, force=False):
        if not force:
            raise RuntimeError("the tensor requires grad")
        if self.dtype not in ("torch.float16", "torch.float32", "torch.float64"):
            raise TypeError("unsupported ScalarType")
        return np.array(self._values, self.dtype.removeprefix("torch."))


@pytest.mark.parametrize(
    ("dtype", "result"),
    [("float64", "f8"), ("float32", "f4"), ("float16", "f2"), ("bfloat16", "f4"), ("float8_e5m2", "f4")],
)
def test_a_tensor_with_a_gradient(dtype, result):
    x = Tensor([0.5, -2], dtype)
    for y, true in [(sigmoid(x), special.expit([0.5, -2])), (softmax([x, x])[1], special.softmax([0.5, -2]))]:
        assert y.dtype == result
        np.testing.assert_allclose(y, true, rtol=2 * np.finfo(result).eps)


def test_a_mask_is_never_ignored():
    masked = np.ma.array([1.0, 1, 30], mask=[0, 0, 1])
    for x in (masked, [masked, masked], [[1.0, np.ma.masked]]):
        for function in (softmax, sigmoid.deriv):
            with pytest.raises(ActError, match="filled"):
                function(x)
    assert softmax(masked.filled(-np.inf)).tolist() == [0.5, 0.5, 0]
    assert softmax(masked[:2]).tolist() == [0.5, 0.5]


def test_the_masks_of_arrays_in_a_tuple_are_never_ignored():
    masked = np.ma.array([1.0, 1, 30], mask=[0, 0, 1])
    with pytest.raises(ActError, match="filled"):
        softmax((masked, masked))
