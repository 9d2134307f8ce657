"""Write the files in this folder. Only this script needs PyTorch; they were made with 2.13."""

from pathlib import Path

import torch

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

files = {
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
