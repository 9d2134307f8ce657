"""Reading a pickle as plain data. Nothing that it names is ever imported or called.

We follow the opcodes ourselves, so a damaged file can neither reserve memory nor reach any object's methods.
"""

import pickletools
from collections.abc import Sequence
from typing import Any

from actcli.errors import InputError

_LITERALS = (
    *("INT", "BININT", "LONG1", "LONG4", "BINFLOAT"),
    *("BINUNICODE", "SHORT_BIN", "BINSTRING", "BINBYTES", "BYTEARRAY8", "UNICODE"),
)
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_OWN_CLASSES = {"EMPTY_DICT": "dict", "EMPTY_SET": "set"}
STORED = "stored"  # the name of a reference to data outside the pickle


class Inert:
    """Stands for a class, function or object: its name, and what the file would have built it from."""

    __slots__ = ("arguments", "elements", "items", "name", "state")

    def __init__(self, name: str, arguments: Sequence[Any] = ()) -> None:
        self.name, self.arguments = name, arguments
        self.items: list[tuple[Any, Any]] = []  # as a dict has, with keys that are never hashed
        self.elements: list[Any] = []  # as a list or a set has
        self.state: Any = None


def unpickle(data: bytes) -> Any:
    """Numbers, strings, bytes, tuples and lists come back as they were, and all else as Inert."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[int, Any] = {}

    def take_from(start: int) -> list[Any]:
        items, stack[start:] = stack[start:], []
        return items

    for opcode, argument, _ in pickletools.genops(data):
        match op := opcode.name:
            case "PROTO" | "FRAME" | "STOP" | "READONLY_BUFFER":
                pass
            case "MARK":
                marks.append(len(stack))
            case "POP" | "POP_MARK":
                take_from(-1 if op == "POP" else marks.pop())
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if argument is None else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])  # type: ignore[index]
            case "EMPTY_DICT" | "EMPTY_SET" | "EMPTY_LIST":
                stack.append(Inert(_OWN_CLASSES[op]) if op in _OWN_CLASSES else [])
            case "TUPLE" | "FROZENSET" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(take_from(-int(op[-1]) if op[-1].isdecimal() else marks.pop())))
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = take_from(-1 if op == "APPEND" else marks.pop())
                list.extend(stack[-1].elements if isinstance(stack[-1], Inert) else stack[-1], items)
            case "SETITEM" | "SETITEMS":
                items = take_from(marks.pop() if op == "SETITEMS" else -2)
                stack[-1].items.extend(zip(items[::2], items[1::2], strict=True))
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(Inert(".".join(take_from(-2) if argument is None else argument.split(" "))))
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                called, arguments, *_ = take_from(-3 if op == "NEWOBJ_EX" else -2)
                stack.append(Inert(called.name, arguments))
            case "BUILD":
                state = stack.pop()
                stack[-1].state = state
            case "BINPERSID":
                stack.append(Inert(STORED, stack.pop()))
            case _ if op in _CONSTANTS or op.startswith(_LITERALS):
                stack.append(_CONSTANTS.get(op, argument))
            case _:
                raise InputError(
                    f"act does not read the pickle opcode {op}.", "Save it with torch.save's usual protocol."
                )
    return stack[-1]
