"""The LLVM instruction for each of NumPy's operations. Each is exact or correctly rounded, as NumPy's is.

There are no fast-math flags, so LLVM neither reorders nor fuses anything. In a template, {0} and {1} are
the operands, {type} is their vector type, and {suffix} names that type in an intrinsic.
"""

import numpy as np

LANES = 8  # two of AVX2's vectors, whose chains of operations hide each other's latency

ELEMENT_TYPES = {"?": "i1", "i": "i32", "l": "i64", "q": "i64", "f": "float", "d": "double"}


def _binary(opcode: str) -> str:
    return opcode + " {type} {0}, {1}"


def _intrinsic(name: str, operands: int = 1) -> str:
    listed = ", ".join(f"{{type}} {{{each}}}" for each in range(operands))
    return f"call {{type}} @llvm.{name}.{{suffix}}({listed})"


FUSED_MULTIPLY_ADD = _intrinsic("fma", 3)

# By the operation and NumPy's kind of its operands: float, integer or boolean.
INSTRUCTIONS: dict[tuple[object, str], str] = {
    (np.add, "f"): _binary("fadd"),
    (np.subtract, "f"): _binary("fsub"),
    (np.multiply, "f"): _binary("fmul"),
    (np.divide, "f"): _binary("fdiv"),
    (np.square, "f"): "fmul {type} {0}, {0}",
    (np.negative, "f"): "fneg {type} {0}",
    (np.absolute, "f"): _intrinsic("fabs"),
    (np.sqrt, "f"): _intrinsic("sqrt"),
    (np.rint, "f"): _intrinsic("rint"),
    (np.ceil, "f"): _intrinsic("ceil"),
    (np.copysign, "f"): _intrinsic("copysign", 2),
    (np.less, "f"): _binary("fcmp olt"),
    (np.less_equal, "f"): _binary("fcmp ole"),
    (np.greater, "f"): _binary("fcmp ogt"),
    (np.greater_equal, "f"): _binary("fcmp oge"),
    (np.equal, "f"): _binary("fcmp oeq"),
    (np.not_equal, "f"): _binary("fcmp une"),
    (np.add, "i"): _binary("add"),
    (np.subtract, "i"): _binary("sub"),
    (np.negative, "i"): "sub {type} zeroinitializer, {0}",
    (np.bitwise_and, "i"): _binary("and"),
    (np.bitwise_or, "i"): _binary("or"),
    (np.bitwise_xor, "i"): _binary("xor"),
    (np.left_shift, "i"): _binary("shl"),
    (np.right_shift, "i"): _binary("ashr"),
    (np.minimum, "i"): _intrinsic("smin", 2),
    (np.maximum, "i"): _intrinsic("smax", 2),
    (np.less, "i"): _binary("icmp slt"),
    (np.greater, "i"): _binary("icmp sgt"),
    (np.equal, "i"): _binary("icmp eq"),
    (np.not_equal, "i"): _binary("icmp ne"),
    (np.bitwise_and, "b"): _binary("and"),
    (np.bitwise_or, "b"): _binary("or"),
    (np.bitwise_xor, "b"): _binary("xor"),
    (np.add, "b"): _binary("or"),
    (np.not_equal, "b"): _binary("xor"),
}

# By the element types from and to.
CONVERSIONS = {
    ("float", "double"): "fpext",
    ("double", "float"): "fptrunc",
    ("double", "i32"): "fptosi",
    ("i32", "double"): "sitofp",
    ("i32", "i64"): "sext",
    ("i64", "i32"): "trunc",
    ("i1", "i32"): "zext",
    ("i1", "i64"): "zext",
}
