"""Reading a pickle as plain data. Nothing that it names is ever imported or called.

We follow the opcodes ourselves, so a damaged file can neither reserve memory nor reach any object's methods.
"""

import pickletools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from actcli.errors import InputError, quote

_LITERALS = (
    "INT",
    "BININT",
    "LONG1",
    "LONG4",
    "BINFLOAT",
    "BINUNICODE",
    "SHORT_BIN",
    "BINSTRING",
    "BINBYTES",
    "UNICODE",
)
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_KEYS = (str, int, float, bool, type(None))


class Name(NamedTuple):
    """What a name that the file uses stands for here."""

    meaning: Any


def unpickle(data: bytes, known: Mapping[str, Any], stored: Callable[[Any], Any]) -> Any:
    """`known` gives the meaning of each allowed name, and `stored` that of each reference to outside data."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[int, Any] = {}

    def take_from(start: int) -> list[Any]:
        items, stack[start:] = stack[start:], []
        return items

    for opcode, argument, _ in pickletools.genops(data):
        match op := opcode.name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case "MARK":
                marks.append(len(stack))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])  # type: ignore[index]
            case "EMPTY_DICT" | "EMPTY_LIST":
                stack.append({} if op == "EMPTY_DICT" else [])
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(take_from(marks.pop() if op == "TUPLE" else -int(op[-1]))))
            case "APPEND" | "APPENDS":
                items = take_from(marks.pop() if op == "APPENDS" else -1)
                list.extend(stack[-1], items)
            case "SETITEM" | "SETITEMS":
                items = take_from(marks.pop() if op == "SETITEMS" else -2)
                pairs = zip(items[::2], items[1::2], strict=True)
                dict.update(stack[-1], [(key, value) for key, value in pairs if type(key) in _KEYS])
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(
                    _look_up(".".join(take_from(-2) if argument is None else argument.split(" ")), known)
                )
            case "REDUCE":
                name, arguments = take_from(-2)
                stack.append(name.meaning(*arguments))
            case "BUILD":  # a state dict's notes on versions
                stack.pop()
            case "BINPERSID":
                stack.append(stored(stack.pop()))
            case _ if op in _CONSTANTS or op.startswith(_LITERALS):
                stack.append(_CONSTANTS.get(op, argument))
            case _:
                raise InputError(f"act does not read the pickle opcode {op}.", _HINT)
    return stack[-1]


_HINT = "Save only tensors, in dicts and lists."


def _look_up(text: str, known: Mapping[str, Any]) -> Name:
    if text not in known:
        raise InputError(f"the file names {quote(text[-40:])}, which act neither loads nor runs.", _HINT)
    return Name(known[text])
