"""The LLVM text of a loop over the rows and columns of some matrices, around a traced body.

The function takes a count of rows, a count of columns, and a list with each matrix's address and the bytes
from one of its rows to the next: the operands first, then the results. The end of a row that fills no whole
vector goes through a buffer, so that nothing is read or written past it.
"""

from typing import Any

import numpy as np

from actcli.core.arithmetic import pairs
from actcli.core.arithmetic.wide import Real, as_pair
from actcli.core.compiling.bodies import Body, Layout
from actcli.core.compiling.instructions import ELEMENT_TYPES, LANES
from actcli.core.compiling.tracing import BOOL, FLOAT64, DataType, Trace, Traced, vector_type

_FRAME = """
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
{declarations}
define void @kernel(i64 %rows, i64 %columns, ptr %list) {{
entry:
{entry}
br label %row
row:
%i = phi i64 [0, %entry], [%next_i, %row_end]
{row}
br label %vector
vector:
%j = phi i64 [0, %row], [%next_j, %vector_end]
{vector}
%left = sub i64 %columns, %j
%is_whole = icmp sge i64 %left, {lanes}
br i1 %is_whole, label %body, label %short_load
short_load:
%left_in_one = insertelement {integers} poison, i64 %left, i32 0
%left_in_all = shufflevector {integers} %left_in_one, {integers} poison, <{lanes} x i32> zeroinitializer
%beyond = sub {integers} <{lane_numbers}>, %left_in_all
{short_load}
br label %body
body:
%lane_is_used = phi {integers} [<{all_used}>, %vector], [%beyond, %short_load]
{addresses}
{body}
br i1 %is_whole, label %vector_end, label %short_store
short_store:
{short_store}
br label %vector_end
vector_end:
%next_j = add i64 %j, {lanes}
%row_goes_on = icmp slt i64 %next_j, %columns
br i1 %row_goes_on, label %vector, label %row_end
row_end:
{row_end}
%next_i = add i64 %i, 1
%rows_go_on = icmp slt i64 %next_i, %rows
br i1 %rows_go_on, label %row, label %done
done:
ret void
}}
"""


class KernelText:
    def __init__(self, body: Body, layout: Layout, sums: bool, can_fuse: bool) -> None:
        self.trace = Trace(can_fuse)
        places = ("entry", "row", "vector", "short_load", "addresses", "short_store", "row_end")
        self._lines: dict[str, list[str]] = {place: [] for place in places} | {"body": self.trace.lines}
        self._matrices = 0
        self.result_types: list[DataType | None] = []
        for result in body.run(*(self._load(*operand) for operand in layout)):
            (self._sum if sums else self._store)(result)

    def __str__(self) -> str:
        return _FRAME.format(
            **{place: "\n".join(lines) for place, lines in self._lines.items()},
            declarations="\n".join(self.trace.declarations),
            lanes=LANES,
            integers=f"<{LANES} x i64>",
            lane_numbers=", ".join(f"i64 {lane}" for lane in range(LANES)),
            all_used=", ".join(["i64 -1"] * LANES),
        )

    def _next_matrix(self) -> str:
        """The name of a pointer to the present row of the next matrix in the list."""
        m, at = f"%m{self._matrices}", 2 * self._matrices
        self._matrices += 1
        self._lines["entry"] += [
            f"{m}.entry = getelementptr i64, ptr %list, i64 {at}",
            f"{m}.start = load ptr, ptr {m}.entry",
            f"{m}.next_entry = getelementptr i64, ptr %list, i64 {at + 1}",
            f"{m}.stride = load i64, ptr {m}.next_entry",
        ]
        self._lines["row"] += [
            f"{m}.offset = mul i64 %i, {m}.stride",
            f"{m} = getelementptr i8, ptr {m}.start, i64 {m}.offset",
        ]
        return m

    def _address(self, m: str, dtype: DataType, is_result: bool) -> str:
        """Where the present vector of a matrix is to be had or put."""
        self._lines["entry"].append(f"{m}.buffer = alloca [{LANES} x i64]")
        self._lines["entry"].append(f"store [{LANES} x i64] zeroinitializer, ptr {m}.buffer")
        self._lines["vector"].append(f"{m}.here = getelementptr [{dtype.itemsize} x i8], ptr {m}, i64 %j")
        self._lines["addresses"].append(f"{m}.at = phi ptr [{m}.here, %vector], [{m}.buffer, %short_load]")
        to, source = (f"{m}.here", f"{m}.buffer") if is_result else (f"{m}.buffer", f"{m}.here")
        self._lines["short_store" if is_result else "short_load"] += [
            f"{m}.bytes = mul i64 %left, {dtype.itemsize}",
            f"call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {source}, i64 {m}.bytes, i1 false)",
        ]
        return f"ptr {m}.at, align 1"

    def _load(self, dtype: DataType, is_per_row: bool) -> Traced:
        m = self._next_matrix()
        vector, element = vector_type(dtype), ELEMENT_TYPES[dtype.char]
        if not is_per_row:
            return self.trace.emit(f"load {vector}, {self._address(m, dtype, is_result=False)}", dtype)
        self._lines["row"] += [
            f"{m}.value = load {element}, ptr {m}, align 1",
            f"{m}.one = insertelement {vector} poison, {element} {m}.value, i32 0",
            f"{m}.all = shufflevector {vector} {m}.one, {vector} poison, <{LANES} x i32> zeroinitializer",
        ]
        return Traced(self.trace, f"{m}.all", dtype)

    def _store(self, result: Real) -> None:
        self.result_types.append(dtype := None if result is None else result.dtype)
        if dtype is None:
            return
        value = str(self.trace.vector(result, dtype))
        if dtype == BOOL:
            value = f"<{LANES} x i8> " + self.trace.name_of(f"zext {value} to <{LANES} x i8>")
        self.trace.lines.append(f"store {value}, {self._address(self._next_matrix(), dtype, is_result=True)}")

    def _sum(self, term: Real) -> None:
        """Each lane keeps its sum and the errors of that sum, and so does the result.

        Fast2Sum misses an error only where a term outweighs the sum, and so no more than a plain term has.
        """
        trace, names = self.trace, [self._next_matrix(), self._next_matrix()]
        is_used = Traced(trace, "%lane_is_used", np.dtype(np.int64)) < 0
        term_hi, term_lo = as_pair(term)
        hi, lo = (Traced(trace, f"{m}.sum", FLOAT64) for m in names)
        used = np.where(is_used, term_hi, 0.0)
        if isinstance(term, Traced) and term.dtype == BOOL:  # a count is exact as it is
            hi, error = hi + used, 0.0
        elif term_lo is None:
            hi, error = pairs.fast_two_sum(hi, used)
        else:
            hi, error = pairs.two_sum(hi, used)
            error += np.where(is_used & np.isfinite(term_lo), term_lo, 0.0)
        total: Any = hi, lo + error
        for m, part in zip(names, total, strict=True):
            phi = f"{m}.sum = phi {vector_type(FLOAT64)} [zeroinitializer, %row], [{part.name}, %vector_end]"
            self._lines["vector"].insert(0, phi)
        trace.lines = self._lines["row_end"]
        for places in (LANES >> halvings for halvings in range(1, LANES.bit_length())):
            total = pairs.add(total, (total[0].rotated(places), total[1].rotated(places)))
        for m, part in zip(names, total, strict=True):
            trace.lines.append(f"store double {trace.name_of(f'extractelement {part}, i32 0')}, ptr {m}")
            self.result_types.append(FLOAT64)
        trace.lines = self._lines["body"]
