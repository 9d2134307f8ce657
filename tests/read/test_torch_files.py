"""Files from the real torch.save, and odd ones in its layout from Python's own pickler."""

import collections
import io
import os
import pickle
import random
import shutil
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
from tests.outputs import report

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
    count, intact, refused = 300_000 if thorough else 4000, 0, 0
    for _ in range(count):
        damaged = bytearray(good)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.choice([0, 1, 1, 1, 5])] = [
                rng.choice([rng.randrange(256), rng.choice(good)])
            ]
        try:
            array, *_ = read_array(
                file_format_of(b"", ".pt"), archive(bytes(damaged)), WantedArray("view", None)
            )
        except ActError:
            refused += 1
            continue
        assert array.size > 10**6 or np.isin(array, np.arange(12)).all()
        intact += np.array_equal(array, [[1, 5, 9], [2, 6, 10]])
    # Most damage is fatal, but some falls on another tensor, or on a name or number that nothing uses.
    assert intact > count / 50
    assert refused > count / 2


def test_damage_to_one_tensor_spares_the_others(act):
    Path("m.pt").write_bytes(archive(pickled(SAVED | {"bad": tensor(1, (12,), (1,))})))
    assert act("eval identity -i m.pt:bad").refused("past the end")
    assert act("eval identity -i m.pt:view").rows == [[1, 5, 9], [2, 6, 10]]


@pytest.fixture
def saved(act, monkeypatch):
    """Read one of the files that torch_saved/make.py wrote, where importing torch would fail."""
    monkeypatch.setitem(sys.modules, "torch", None)
    shutil.copytree(Path(__file__).with_name("torch_saved"), "saved")
    return lambda name: report(act, f"eval identity -i saved/{name}")


# Signs and extremes tell apart the types of one width.
EVERY_TYPE = {
    "float64": [0.1, -2.5, 1e300, 5e-324],
    "float32": [1 + 2**-23, -2.5, 2.0**127, 2**-149],
    "float16": [1 + 2**-10, -2.5, 65504, 2**-24],
    "bfloat16": [1 + 2**-7, -2.5, 2.0**127, 2**-133],
    "float8_e4m3fn": [1.125, -2.5, 448, 2**-9],
    "float8_e5m2": [1.25, -2.5, 57344, 2**-16],
    "int64": [1, -2, 2**53 - 1, -(2**63)],
    "int32": [1, -2, 2**31 - 1, -(2**31)],
    "int16": [1, -2, 32767, -32768],
    "int8": [1, -2, 127, -128],
    "uint64": [1, 2, 2**53 - 1, 2**63],
    "uint32": [1, 2, 2**32 - 1, 2**31],
    "uint16": [1, 2, 65535, 32768],
    "uint8": [1, 2, 255, 128],
    "bool": [1, 0, 0, 1],
}


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_every_type_that_torch_saves(saved, name):
    assert saved(f"types.pt:{name}") == EVERY_TYPE[name]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("view.pt", [[7, 13, 19], [9, 15, 21], [11, 17, 23]]),
        ("nested.pt:outputs.0.logits", [[1, 2], [3, 4]]),
        ("nested.pt:outputs.1.0", [2, 4]),
        ("nested.pt:outputs.1.1", 0.5),
        ("nested.pt:by_layer.3", [[5, 6], [5, 6]]),
        ("nested.pt:parameter", [-1.5, 0.25]),
        ("state_dict.pt:0.weight", [[1, -2], [3, -4]]),
        ("state_dict.pt:0.bias", [0.5, -0.5]),
        ("state_dict.pt:1.running_var", [1, 1]),
        ("state_dict.pt:1.num_batches_tracked", 0),
    ],
)
def test_views_and_containers_that_torch_saves(saved, name, expected):
    assert saved(name) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("objects.pt:output.logits", [[1, 2], [3, 4]]),
        ("objects.pt:inputs.input_ids", [[1, 0]]),
        ("objects.pt:inputs.attention_mask", [[1, 0]]),
        ("objects.pt:generated.scores", [[[0, 1, 2], [6, 7, 8]], [[3, 4, 5], [9, 10, 11]]]),
        ("objects.pt:generated.scores.1", [[6, 7, 8], [9, 10, 11]]),
        ("objects.pt:predicted.predictions", [[1, 0], [0, 1]]),
        ("objects.pt:predicted.label_ids", [1, 0]),
        ("objects.pt:buffer", [0.5, 2]),
        ("objects.pt:block.2", [8]),
        ("objects.pt:5", [9]),
        ("objects.pt:cat", [10]),
        ("objects.pt:test", [11]),
        ("objects.pt:circle.weights", [7]),
        ("no_crc.pt:logits", [[1, 2], [3, 4]]),
        *((f"{file}.pt:fortran", [[0, 1, 2], [3, 4, 5]]) for file in ("objects", "no_crc")),
        *((f"{file}.pt:big_endian", [1, -200]) for file in ("objects", "no_crc")),
        *((f"{file}.pt:scalar", 0.25) for file in ("objects", "no_crc")),
    ],
)
def test_objects_that_people_save(saved, name, expected):
    assert saved(name) == expected


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("sparse", "_rebuild_sparse_tensor"),
        ("complex", "ComplexFloatStorage"),
        ("masked", "_mareconstruct"),
        ("words", "real numbers"),
        ("ragged", "differ in length"),
        ("circle", "argparse.Namespace"),
        ("batches.logits", "'batches.logits.0'"),  # a list may be of batches, where a tuple is of steps
    ],
)
def test_what_cannot_be_read_is_named(act, saved, key, words):
    assert act(f"eval identity -i saved/objects.pt:{key}").refused(words)


def test_a_tuple_that_may_hold_batches_is_paired_only_with_its_own_shape(act, saved):
    steps = "saved/objects.pt:generated.scores"
    np.savez("m.npz", flat=[0, 1, 2, 0], shaped=[[0, 1], [2, 0]], whole=np.ones((2, 5)), x=np.ones((4, 3)))
    assert act(f"calibrate -i {steps} --target m.npz:flat").refused("torch.cat")
    assert act(f"diff m.npz:x {steps}").refused("torch.cat")
    assert act(f"softmax -i {steps} --target m.npz:whole").refused("sequences[:, -2:]")
    for targets in ("m.npz:shaped", "0,1,2,0"):
        (row,) = act(f"softmax -i {steps} --target {targets} --summary --format plain").rows
        assert row[1] == pytest.approx(np.log(np.exp([0, 1, 2]).sum()) - 0.75)


def test_an_unknown_object_is_never_run_and_blocks_nothing(act):
    Path("m.pt").write_bytes(archive(pickled({"x": tensor(2, (2,), (1,)), "y": Reduced(os.mkdir, "ran")})))
    assert act("eval identity -i m.pt").rows == [[2, 3]]
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (types.SimpleNamespace(packed=tensor(0, (2,), (1,)), scale=0.1), ":packed"),
        ({("a", 0): tensor(0, (2,), (1,)), "b": tensor(2, (2,), (1,))}, "'a.0', 'b'"),
        ({"logits": np.ma.array([1.0], mask=[1]), "labels": tensor(0, (2,), (1,))}, "'logits', 'labels'"),
        ({"logits": (tensor(0, (2, 2), (2, 1)), tensor(0, (1, 2), (2, 1)))}, ":logits.0"),
        ({"scores": (tensor(0, (10**4, 10**4), (0, 0)),) * 2}, "limit"),
    ],
)
def test_no_tensor_is_taken_for_another(act, value, words):
    Path("m.pt").write_bytes(archive(pickled(value)))
    assert act("eval identity -i m.pt").refused(words)


def test_a_subclass_of_tensor_may_hold_packed_values(act):
    rebuild = type("_rebuild_from_type_v2", (), {"__module__": "torch._utils"})
    value = Reduced(rebuild, utils._rebuild_tensor_v2, Reduced, tensor(0, (2,), (1,)).parts[1], {})
    with mock.patch.object(utils, "_rebuild_from_type_v2", rebuild, create=True):
        Path("m.pt").write_bytes(archive(pickled(value)))
    assert act("eval identity -i m.pt").refused("Reduced")


def test_a_wrong_checksum_is_still_noticed(act):
    data = archive(pickled(tensor(0, (2,), (1,))))
    Path("m.pt").write_bytes(data.replace(np.float32(1).tobytes(), np.float32(1.5).tobytes()))
    assert act("eval identity -i m.pt").refused("damaged")
