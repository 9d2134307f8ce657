"""What `torch.save` writes: a zip of one pickle, and a file of bytes for each storage."""

from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from actcli import limits
from actcli.errors import InputError, quote
from actcli.read.binary.archives import Archive
from actcli.read.binary.pickled_arrays import Storages, array_of
from actcli.read.binary.pickled_paths import Entry, Kind, entries_in
from actcli.read.binary.unpickling import unpickle
from actcli.read.binary.views import Buffer, Found, WantedArray, choose
from actcli.rows import Array

_MOST_ITEMS = 1_000_000  # looked through for tensors
_LISTED: tuple[Kind, ...] = ("array", "steps", "numbers")


def read_torch(data: Buffer, request: WantedArray) -> Found:
    if data[:2] != b"PK":
        raise InputError(
            "this is a bare pickle, or a file of PyTorch before 1.6.", "Save it again with torch.save."
        )
    archive = Archive(data)
    (folder,) = (
        name.removesuffix("data.pkl") for name in archive.names if name.partition("/")[2] == "data.pkl"
    )
    if f"{folder}byteorder" in archive.names and archive.contents(f"{folder}byteorder") != b"little":
        raise InputError("this file is from a big-endian machine.", "Save it as .safetensors.")
    entries = list(islice(entries_in(unpickle(archive.contents(f"{folder}data.pkl"))), _MOST_ITEMS))
    chosen = _choose_entry(entries, request.key)
    array = _array_in(chosen, cache(lambda key: archive.member(f"{folder}data/{key}")), len(data))
    return Found(array, _paths(entries, *_LISTED), chosen.kind == "steps")


def _paths(entries: list[Entry], *kinds: Kind) -> list[str]:
    return [entry.path for entry in entries if entry.kind in kinds]


def _choose_entry(entries: list[Entry], key: str | None) -> Entry:
    listed, arrays = _paths(entries, *_LISTED), _paths(entries, "array", "steps")
    path = (arrays[0] if len(arrays) == 1 else None) if key is None else key
    if path not in _paths(entries, "step", "unknown"):
        is_one_object = not listed and entries[0].kind == "unknown"
        path = "" if is_one_object else choose(listed, path)
    chosen, *others = (entry for entry in entries if entry.path == path and entry.kind != "container")
    if others:
        raise InputError("several tensors have that path.")
    if key is None and not chosen.is_plain:
        raise InputError("the only array is inside another object.", f"If it is the one, add :{path}.")
    return chosen


def _array_in(entry: Entry, storages: Storages, file_size: int) -> Array:
    if entry.kind == "numbers":
        return _from_lists(entry.value, entry.path)
    if entry.kind != "steps":
        return array_of(entry.value, storages)
    steps = [array_of(step, storages) for step in entry.value]
    if {(step.shape, step.dtype) for step in steps} != {(steps[0].shape, steps[0].dtype)} or steps[
        0
    ].ndim != 2:
        raise InputError(
            f"{quote(entry.path)} is a tuple, but not of steps that are each (batch, vocabulary).",
            f"Pick one of its tensors, as in :{entry.path}.0.",
        )
    if steps[0].nbytes * len(steps) > file_size:  # they repeat their values, and could go on for ever
        limits.VECTOR.check(steps[0].size * len(steps))
    return np.stack(steps, axis=1)


def _from_lists(value: Any, path: str) -> Array:
    """As a tokenizer gives its ids and masks, unless it is asked for tensors."""
    level, shape = [value], []
    while type(level[0]) is list:
        if {len(item) if type(item) is list else 0 for item in level} != {len(level[0])}:
            raise InputError(f"the lists in {quote(path)} differ in length.", "Pad them to one length.")
        shape.append(len(level[0]))
        limits.VECTOR.check(len(level) * shape[-1])
        level = [each for item in level for each in item]
    if not set(map(type, level)) <= {int, float, bool}:
        raise InputError(f"{quote(path)} holds more than numbers.")
    return np.array(level, np.float64).reshape(shape)
