"""Write the files in this folder. Only this script needs PyTorch (2.13) and transformers (5.27)."""

import argparse
import enum
from pathlib import Path

import numpy as np
import torch
from transformers import BatchEncoding
from transformers.generation import GenerateDecoderOnlyOutput
from transformers.modeling_outputs import CausalLMOutput
from transformers.trainer_utils import PredictionOutput

types = {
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
    "bool": [True, False, False, True],
}
logits = torch.tensor([[1.0, 2], [3, 4]])
model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2))
model[0].load_state_dict({"weight": torch.tensor([[1.0, -2], [3, -4]]), "bias": torch.tensor([0.5, -0.5])})

steps = tuple(torch.arange(12.0, dtype=torch.bfloat16).reshape(2, 2, 3))
circle = argparse.Namespace(weights=torch.tensor([7.0]))
circle.self = circle
arrays = {
    "fortran": np.asfortranarray(np.arange(6, dtype=np.float32).reshape(2, 3)),
    "big_endian": np.array([1, -200], ">i2"),
    "scalar": np.float64(0.25),
    "words": np.array(["a"]),
    "masked": np.ma.array([1.0, 2], mask=[0, 1]),
}
Split = enum.Enum("Split", {"TEST": "test"})

files = {
    "objects.pt": {
        "output": CausalLMOutput(logits=logits),
        "inputs": BatchEncoding({"input_ids": torch.tensor([[1, 0]]), "attention_mask": [[1, 0]]}),
        "generated": GenerateDecoderOnlyOutput(torch.tensor([[1, 2]]), scores=steps),
        "predicted": PredictionOutput(np.eye(2), np.array([1, 0]), {"test_loss": 0.5}),
        "batches": {"logits": list(steps)},
        "buffer": torch.nn.Buffer(torch.tensor([0.5, 2])),
        "sparse": logits.to_sparse(),
        "complex": torch.tensor([1j]),
        "ragged": [[1, 2], [3]],
        ("block", 2): torch.tensor([8]),
        np.int64(5): torch.tensor([9]),
        np.str_("cat"): torch.tensor([10]),
        Split.TEST: torch.tensor([11]),
        "circle": circle,
        "others": [torch.device("cpu"), {1, 2}, frozenset([3]), b"", range(3), Path("a")],
        **arrays,
    },
    "types.pt": {name: torch.tensor(values, dtype=getattr(torch, name)) for name, values in types.items()},
    "view.pt": torch.arange(24, dtype=torch.float16).reshape(4, 6)[1:, 1::2].T,
    "nested.pt": {
        "epoch": 3,
        "note": "text",
        "outputs": [{"logits": logits}, (logits[:, 1], torch.tensor(0.5))],  # two share a storage
        "by_layer": {3: torch.tensor([5, 6]).expand(2, 2)},
        "parameter": torch.nn.Parameter(torch.tensor([-1.5, 0.25])),
    },
    "state_dict.pt": model.state_dict(),
}
for name, contents in files.items():
    torch.save(contents, Path(__file__).with_name(name))

torch.serialization.set_crc32_options(False)
torch.save(arrays | {"logits": logits, "set": {1}}, Path(__file__).with_name("no_crc.pt"), pickle_protocol=5)
