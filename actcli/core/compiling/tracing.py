"""A stand-in for an array that, instead of computing, writes down an LLVM instruction for each operation."""

import re
import struct
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, cast

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from actcli.core.compiling.compounds import COMPOUNDS
from actcli.core.compiling.instructions import (
    CONVERSIONS,
    ELEMENT_TYPES,
    FUSED_MULTIPLY_ADD,
    INSTRUCTIONS,
    LANES,
)

DataType = np.dtype[Any]

BOOL, FLOAT64 = np.dtype(bool), np.dtype(np.float64)


def vector_type(dtype: DataType) -> str:
    return f"<{LANES} x {ELEMENT_TYPES[dtype.char]}>"


class Trace:
    """A list of instructions, in which an equal one is never written twice."""

    def __init__(self, can_fuse: bool) -> None:
        self.can_fuse = can_fuse  # the processor has a fused multiply-add
        self.lines: list[str] = []
        self.declarations: set[str] = set()
        self.tables: dict[tuple[int, ...], tuple[Any, Any]] = {}  # which the machine code will point into
        self._names: dict[str, str] = {}

    def name_of(self, instruction: str) -> str:
        if instruction not in self._names:
            self._names[instruction] = name = f"%v{len(self._names)}"
            self.lines.append(f"{name} = {instruction}")
        return self._names[instruction]

    def emit(self, instruction: str, dtype: DataType) -> "Traced":
        return Traced(self, self.name_of(instruction), dtype)

    def fill_in(self, template: str, operands: Sequence["Traced"], result: DataType) -> "Traced":
        dtype = operands[0].dtype
        types = {"type": vector_type(dtype), "suffix": f"v{LANES}{dtype.kind}{8 * dtype.itemsize}"}
        if template.startswith("call"):
            self.declarations.add("declare" + re.sub(r"^call| \{\d}", "", template).format(**types))
        return self.emit(template.format(*(each.name for each in operands), **types), result)

    def vector(self, value: Any, dtype: DataType) -> "Traced":
        """A traced value or a number, as a vector of some type."""
        if isinstance(value, Traced):
            return value.astype(dtype)
        number = dtype.type(value).item()
        text = f"0x{struct.pack('>d', number).hex()}" if dtype.kind == "f" else str(number).lower()
        return Traced(self, f"<{', '.join([f'{ELEMENT_TYPES[dtype.char]} {text}'] * LANES)}>", dtype)

    def fused(self, *operands: Any) -> "Traced":
        return self.fill_in(FUSED_MULTIPLY_ADD, [self.vector(each, FLOAT64) for each in operands], FLOAT64)

    def where(self, condition: Any, a: Any, b: Any) -> "Traced":
        typed = [each.dtype for each in (a, b) if hasattr(each, "dtype")]
        dtype = np.result_type(*typed) if typed else BOOL if isinstance(a, bool) else FLOAT64
        if not isinstance(condition, Traced):
            return self.vector(a if condition else b, dtype)
        return self.emit(f"select {condition}, {self.vector(a, dtype)}, {self.vector(b, dtype)}", dtype)


@cache
def _types_for(ufunc: np.ufunc, given: tuple[Any, ...]) -> tuple[DataType, ...]:
    """The types that NumPy would convert the operands to, and that of the result."""
    return ufunc.resolve_dtypes((*given, None))


def _type_of(operand: Any) -> Any:
    if hasattr(operand, "dtype"):
        return operand.dtype
    return BOOL if isinstance(operand, bool) else int if isinstance(operand, int) else float


class Traced(NDArrayOperatorsMixin):
    """One vector in the body of a loop. An operation that it lacks raises TypeError."""

    __slots__ = ("dtype", "name", "trace_of_loop")
    ndim = 1

    def __init__(self, trace: Trace, name: str, dtype: DataType) -> None:
        self.trace_of_loop, self.name, self.dtype = trace, name, dtype

    def __str__(self) -> str:
        return f"{vector_type(self.dtype)} {self.name}"

    def __bool__(self) -> bool:
        raise TypeError("a trace cannot branch on its values")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, out: Any = None) -> Any:
        """`a += b` gives a new value, as it does for a number."""
        if method != "__call__" or not all(isinstance(each, _OPERANDS) for each in operands):
            return NotImplemented
        kind = "f" if any(np.dtype(_type_of(each)).kind == "f" for each in operands) else self.dtype.kind
        if (ufunc, kind) in COMPOUNDS:
            return COMPOUNDS[ufunc, kind](*operands)
        *types, result = _types_for(ufunc, tuple(map(_type_of, operands)))
        if (ufunc, types[0].kind) not in INSTRUCTIONS:
            return NotImplemented
        vectors = list(map(self.trace_of_loop.vector, operands, types))
        return self.trace_of_loop.fill_in(INSTRUCTIONS[ufunc, types[0].kind], vectors, result)

    def __array_function__(self, function: Callable[..., Any], _: Any, operands: Any, options: Any) -> Any:
        return self.trace_of_loop.where(*operands) if function is np.where else NotImplemented

    def astype(self, dtype: Any, copy: bool = False) -> "Traced":
        dtype, trace = np.dtype(dtype), self.trace_of_loop
        if dtype == self.dtype:
            return self
        if self.dtype == BOOL and dtype.kind == "f":
            return trace.where(self, dtype.type(1), dtype.type(0))
        opcode = CONVERSIONS[ELEMENT_TYPES[self.dtype.char], ELEMENT_TYPES[dtype.char]]
        converted = trace.emit(f"{opcode} {self} to {vector_type(dtype)}", dtype)
        # Without `freeze`, LLVM may assume that no NaN is ever made an integer.
        return trace.emit(f"freeze {converted}", dtype) if opcode == "fptosi" else converted

    def view(self, dtype: Any) -> "Traced":
        dtype = np.dtype(dtype)
        if dtype == self.dtype:
            return self
        return self.trace_of_loop.emit(f"bitcast {self} to {vector_type(dtype)}", dtype)

    @property
    def can_fuse(self) -> bool:
        return self.trace_of_loop.can_fuse

    def rotated(self, places: int) -> "Traced":
        order = _lanes([(lane + places) % LANES for lane in range(LANES)])
        return self.trace_of_loop.emit(f"shufflevector {self}, {self}, {order}", self.dtype)

    def look_up(self, rows: Sequence[Any]) -> list["Traced"]:
        """Each lane loads its entries two at a time, from a transposed table. That beats a gather."""
        trace, count = self.trace_of_loop, len(rows) + len(rows) % 2
        key = tuple(row.ctypes.data for row in rows)
        if key not in trace.tables:
            trace.tables[key] = rows, np.stack([*rows, rows[0]][:count], axis=1)
        table = f"inttoptr (i64 {trace.tables[key][1].ctypes.data} to ptr)"
        index = np.minimum(np.maximum(cast(Any, self), 0), len(rows[0]) - 1)
        lanes = [trace.name_of(f"extractelement {index}, i32 {lane}") for lane in range(LANES)]
        found = []
        for row in range(0, count, 2):
            places = (f"getelementptr [{count} x double], ptr {table}, i32 {at}, i32 {row}" for at in lanes)
            twos = [trace.name_of(f"load <2 x double>, ptr {trace.name_of(at)}, align 8") for at in places]
            both = ", ".join(_joined(trace, twos[parity::2]) for parity in (0, 1))
            for first in (0, 1):
                order = [first + lane // 2 * 2 + lane % 2 * LANES for lane in range(LANES)]
                found.append(trace.emit(f"shufflevector {both}, {_lanes(order)}", FLOAT64))
        return found[: len(rows)]


def _joined(trace: Trace, twos: Sequence[str]) -> str:
    """Vectors of two floats, end to end."""
    if len(twos) == 1:
        return f"<2 x double> {twos[0]}"
    halves = ", ".join(_joined(trace, half) for half in (twos[: len(twos) // 2], twos[len(twos) // 2 :]))
    return f"<{2 * len(twos)} x double> " + trace.name_of(
        f"shufflevector {halves}, {_lanes(range(2 * len(twos)))}"
    )


def _lanes(numbers: Sequence[int]) -> str:
    return f"<{len(numbers)} x i32> <{', '.join(f'i32 {each}' for each in numbers)}>"


_OPERANDS = (Traced, float, int, np.generic, np.ndarray)
