"""The path to each thing in a pickle, as FILE:KEY names it."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from actcli import limits
from actcli.read.binary.pickled_arrays import is_array, spell_scalar
from actcli.read.binary.unpickling import Inert

_DICTS = ("dict", "collections.OrderedDict", "collections.defaultdict")
# A pickle leaves out the field names of a named tuple.
_NAMED_TUPLES = {"transformers.trainer_utils.PredictionOutput": ("predictions", "label_ids", "metrics")}
_LONGEST_PATH, _MOST_PARTS = 1000, 8


# "steps" is the tuple that transformers' generate gives, and a "step" one of its tensors.
Kind = Literal["array", "steps", "step", "numbers", "unknown", "container"]


class Entry(NamedTuple):
    path: str
    value: Any
    kind: Kind
    is_plain: bool  # no unknown object holds it, which might give its numbers another meaning


def entries_in(saved: Any) -> Iterator[Entry]:
    """An unknown object is looked into only once, since such objects often refer to each other."""
    seen: set[int] = set()

    def walk(path: str, value: Any, above: tuple[Entry, ...]) -> Iterator[Entry]:
        is_plain = all(each.kind != "unknown" for each in above)
        yield (entry := Entry(path, value, _kind(path, value, above), is_plain))
        is_too_deep = not is_plain and len(above) >= limits.NESTING.most
        if is_too_deep or id(value) in seen or any(value is each.value for each in above):
            return
        limits.NESTING.check(len(above))
        if entry.kind == "unknown":
            seen.add(id(value))
        for key, child in _children(value) if entry.kind in ("steps", "unknown", "container") else ():
            inner = f"{path}.{_spell(key)}" if above else _spell(key)
            yield from walk(inner[:_LONGEST_PATH], child, (*above, entry))

    return walk("", saved, ())


def _kind(path: str, value: Any, above: tuple[Entry, ...]) -> Kind:
    if is_array(value):
        return "step" if above and above[-1].kind == "steps" else "array"
    if isinstance(value, Inert):
        is_output = value.name in _NAMED_TUPLES or (value.name.startswith("transformers.") and value.items)
        return "container" if is_output or value.name in _DICTS or _wraps_a_dict(value) else "unknown"
    if type(value) is tuple and path.rpartition(".")[2] in ("scores", "logits"):
        return "steps" if value and all(map(is_array, value)) else "container"
    return "numbers" if _holds_only_numbers(value) else "container"


def _holds_only_numbers(value: Any) -> bool:
    """Of nested lists, only the first of the innermost is looked at."""
    for _ in range(limits.NESTING.most):
        if type(value) is not list or not value:
            break
        if set(map(type, value)) <= {int, float, bool}:
            return True
        if set(map(type, value)) != {list}:
            break
        value = value[0]
    return False


def _wraps_a_dict(value: Inert) -> bool:
    """Whether it keeps its items in the attribute `data`."""
    return value.name.endswith((".BatchEncoding", ".BatchFeature", ".UserDict"))


def _children(value: Any) -> list[tuple[Any, Any]]:
    if not isinstance(value, Inert):
        return list(enumerate(value)) if type(value) in (list, tuple) else []
    if value.items or value.name in _DICTS:  # an output object's attributes repeat its items
        return value.items
    if value.name in _NAMED_TUPLES:
        return list(zip(_NAMED_TUPLES[value.name], value.arguments, strict=False))
    states = value.state if type(value.state) is tuple else (value.state,)  # a tuple, where there are slots
    attributes = [item for state in states if isinstance(state, Inert) for item in state.items]
    if _wraps_a_dict(value):
        return [item for name, data in attributes if name == "data" for item in data.items]
    return [*enumerate(value.elements), *attributes]


def _spell(key: Any, depth: int = 0) -> str:
    """A tuple's parts become steps of the path. So does the value of a NumPy scalar or an enum's member."""
    if is_array(key):
        return spell_scalar(key)
    parts = key.arguments if isinstance(key, Inert) else key
    if type(parts) in (tuple, list):
        return ".".join(_spell(part, depth + 1) for part in parts[:_MOST_PARTS]) if depth < 2 else "?"
    return str(key)[:_LONGEST_PATH]
