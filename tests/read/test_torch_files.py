"""Files laid out as torch.save lays them out, written by Python's own pickler."""

import collections
import contextlib
import io
import os
import pickle
import random
import sys
import types
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from actcli.errors import ActError
from actcli.read.binary import file_format_of, read_array
from actcli.read.binary.views import WantedArray

torch, utils = types.ModuleType("torch"), types.ModuleType("torch._utils")
for module, name in [
    (torch, "FloatStorage"),
    (torch, "BFloat16Storage"),
    (utils, "_rebuild_tensor_v2"),
    (utils, "_rebuild_parameter"),
]:
    setattr(module, name, type(name, (), {"__module__": module.__name__}))

Storage = collections.namedtuple("Storage", "kind key")


class Reduced:
    def __init__(self, function, *arguments):
        self.parts = function, arguments

    def __reduce__(self):
        return self.parts


def tensor(offset, shape, strides, storage=Storage(torch.FloatStorage, "0")):  # noqa: B008
    return Reduced(
        utils._rebuild_tensor_v2, storage, offset, shape, strides, False, collections.OrderedDict()
    )


def pickled(value, protocol=2):
    class Pickler(pickle.Pickler):
        def persistent_id(self, item):
            return ("storage", *item, "cpu", 12) if isinstance(item, Storage) else None

    with mock.patch.dict(sys.modules, {"torch": torch, "torch._utils": utils}):
        Pickler(stream := io.BytesIO(), protocol).dump(value)
    return stream.getvalue()


def archive(description):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as members:
        members.writestr("m/data.pkl", description)
        members.writestr("m/data/0", np.arange(12, dtype="<f4").tobytes())
        members.writestr("m/data/1", np.array([0x3FC0], "<u2").tobytes())
    return stream.getvalue()


SAVED = collections.OrderedDict(
    view=tensor(1, (2, 3), (1, 4)),
    deep={
        "b": [
            Reduced(
                utils._rebuild_parameter, tensor(0, (), (), Storage(torch.BFloat16Storage, "1")), True, {}
            )
        ]
    },
    step=7,
)


@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize("name", ["m.pt", "m.pth", "pytorch_model.bin"])
def test_tensors_by_path(act, protocol, name):
    Path(name).write_bytes(archive(pickled(SAVED, protocol)))
    assert act(f"eval identity -i {name}:view").rows == [[1, 5, 9], [2, 6, 10]]
    assert act(f"eval identity -i {name}:deep.b.0").rows == [[1.5]]
    assert act(f"eval identity -i {name}").refused("'view', 'deep.b.0'")


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (Reduced(os.mkdir, "ran"), "mkdir"),
        (tensor(1, (12,), (1,)), "past the end"),
        (tensor(0, (2, 2), (11, 1)), "past the end"),
        (tensor(5, (2,), (-9,)), "damaged"),
        (tensor(0, (10**9, 10**9), (0, 0)), "limit"),
    ],
)
def test_refusals(act, value, words):
    Path("m.pt").write_bytes(archive(pickled(value)))
    assert act("eval identity -i m.pt").refused(words)
    assert not Path("ran").exists()


def test_parquet_says_what_to_do(act):
    Path("a.parquet").write_bytes(b"PAR1\x15")
    assert act("softmax -i a.parquet:logits").refused("CSV")


def test_a_damaged_pickle_gives_values_of_its_storage_or_our_error(thorough):
    good, rng = pickled(SAVED), random.Random(0)
    for _ in range(300_000 if thorough else 4000):
        damaged = bytearray(good)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.choice([0, 1, 1, 1, 5])] = [
                rng.choice([rng.randrange(256), rng.choice(good)])
            ]
        with contextlib.suppress(ActError):
            array = read_array(file_format_of(b"", ".pt"), archive(bytes(damaged)), WantedArray("view", None))
            assert array.size > 10**6 or np.isin(array, np.arange(12)).all()
