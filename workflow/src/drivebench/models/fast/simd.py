"""A vector of 16 floats for numba kernels, with arithmetic that mixes vectors and scalars.

Numba's own vectoriser keeps no tile of sums in registers and cannot vectorise exp or argmax.
These are LLVM's generic vectors, which it lowers to whatever the processor has.

Nothing here checks bounds: callers pad their rows to a multiple of LANES.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
# Rows computed together. Four vectors of sums fill half of AVX2's registers, which is enough to
# hide the latency of a multiply-add and leaves room for the operands.
TILE = 4


def padded(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Vector) -> Any:
    """Emit `value`, a scalar or a vector of either precision, as a `target`."""
    vector = context.get_value_type(target)
    if source == target:
        return value
    if isinstance(source, Vector):
        return (builder.fpext if target.dtype == types.float64 else builder.fptrunc)(value, vector)
    scalar = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(vector(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _converter(target: Vector) -> Any:
    def convert(_: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return _convert(context, builder, args[0], value, target)

        return target(value), emit

    return intrinsic(convert)


# Each takes a scalar, to repeat it in every lane, or a vector, to change its precision.
single = _converter(Vector(types.float32))
double = _converter(Vector(types.float64))


def _define(operation: Callable, instruction: str) -> None:
    """Teach numba an operator. A scalar operand takes the vector's precision."""

    @type_callable(operation)
    def result_type(_: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            vectors = {side for side in (left, right) if isinstance(side, Vector)}
            return vectors.pop() if len(vectors) == 1 else None

        return typer

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            _convert(context, builder, value, source, signature.return_type)
            for value, source in zip(args, signature.args, strict=True)
        )
        # "contract" allows fused multiply-adds and no other reordering.
        return getattr(builder, instruction)(left, right, flags=["contract"])

    for operands in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(operation, *operands)(emit)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, index = signature.args[:2]
    positions = [
        context.cast(builder, value, source, types.intp)
        for value, source in zip(cgutils.unpack_tuple(builder, args[1]), index, strict=True)
    ]
    data = context.make_array(array)(context, builder, args[0])
    element = cgutils.get_item_pointer(context, builder, array, data, positions)
    return builder.bitcast(element, context.get_value_type(Vector(array.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The LANES values of a C-contiguous array that start at the index tuple."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return (Vector(array.dtype)(array, index), emit) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    fits = array.layout == "C" and value == Vector(array.dtype)
    return (types.void(array, index, value), emit) if fits else None


@intrinsic
def if_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if left > right else otherwise`; all but `left` may be scalars."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, c, d = (
            _convert(context, builder, value, source, left)
            for value, source in zip(args, signature.args, strict=True)
        )
        return builder.select(builder.fcmp_ordered(">", a, b), c, d)

    return left(left, right, then, otherwise), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes, by halving, so that its order is the same on every processor."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        value, lane = args[0], ir.IntType(32)
        while (half := value.type.count // 2) > 0:
            lower, upper = (
                builder.shuffle_vector(value, value, ir.VectorType(lane, half)(list(lanes)))
                for lanes in (range(half), range(half, 2 * half))
            )
            value = builder.fadd(lower, upper)
        return builder.extract_element(value, lane(0))

    return vector.dtype(vector), emit


@intrinsic
def _shift_into_exponent(_: Any, vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        integers = ir.VectorType(ir.IntType(32), LANES)
        shifted = builder.shl(builder.bitcast(args[0], integers), integers([23] * LANES))
        return builder.bitcast(shifted, args[0].type)

    return vector(vector), emit


@njit(forceinline=True)
def maximum(left: Any, right: Any) -> Any:
    return if_greater(left, right, left, right)


@njit(forceinline=True)
def add_square(sums: Any, difference: Any) -> Any:
    """Use each difference at once: with four of them waiting, AVX2's registers overflow."""
    return sums + difference * difference


@njit(forceinline=True)
def exp(x: Any) -> Any:
    """exp of float32 lanes that are at most 0.

    Results below 1e-13 become 0, so that no later product is subnormal, which is slow.
    """
    # Adding 1.5 * 2**23 rounds to an integer n and leaves n + 127, the exponent field of 2**n,
    # in the low bits. What remains of x is within ln(2) / 2, where a short series is exact.
    rounder = 1.5 * 2**23 + 127
    rounded = x * (1 / np.log(2)) + rounder
    r = x - (rounded - rounder) * np.log(2)
    series = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040)))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * series)))
    return if_greater(x, -30, series * _shift_into_exponent(rounded), 0)


def aligned_zeros(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """Zeros that start on a cache line: a vector that straddles two costs two loads."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)
