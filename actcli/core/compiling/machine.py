"""Machine code for this processor, compiled in memory. No other file imports llvmlite."""

import ctypes
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import llvmlite.binding as llvm

from actcli.core.arithmetic.wide import Array
from actcli.core.compiling.kernel_text import KernelText

_LEAST_LLVM = (20,)
_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.POINTER(ctypes.c_int64))


class Processor(NamedTuple):
    name: str
    features: str

    @property
    def can_fuse(self) -> bool:
        """Without the instruction, LLVM would call a slow library routine."""
        return "+fma" in self.features.split(",") or llvm.get_process_triple().startswith(
            ("aarch64", "arm64")
        )


@cache
def host() -> Processor:
    """Raises ImportError or OSError where llvmlite cannot be used."""
    if llvm.llvm_version_info < _LEAST_LLVM:  # another package's, on a platform where we ask for none
        raise ImportError("llvmlite is too old")
    llvm.check_jit_execution()  # a system may forbid memory that can be both written and run
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return Processor(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())


class Kernel:
    """A compiled loop. Its memory is freed with it, and it runs without the GIL."""

    def __init__(self, text: KernelText, processor: Processor) -> None:
        target = llvm.Target.from_triple(llvm.get_process_triple())
        machine = target.create_target_machine(processor.name, processor.features, opt=1, jit=True)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(str(text)), machine)
        self._engine.finalize_object()
        self._function = _SIGNATURE(self._engine.get_function_address("kernel"))
        self._tables = text.trace.tables
        self.result_types = text.result_types

    def run(self, shape: tuple[int, ...], matrices: Sequence[Array]) -> None:
        """Each matrix has that many rows or one, and the entries of a row lie side by side."""
        listed = [(each.ctypes.data, each.strides[0] if len(each) > 1 else 0) for each in matrices]
        self._function(*shape, (ctypes.c_int64 * (2 * len(listed)))(*sum(listed, ())))
