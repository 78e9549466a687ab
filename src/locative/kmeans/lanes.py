"""Vector arithmetic for numba: `Lanes` is a run of 64 numbers that stays in registers.

Left to itself, the compiler stores a running sum to memory after every term. LLVM maps these
operations onto whatever vector width the processor has.
"""

import hashlib
import operator
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numba.extending import models, overload, register_jitable, register_model

from locative.jit import cached_njit

compiled = cached_njit(nogil=True, error_model="numpy")
# Helpers allocate nothing, so they can skip the reference counting that threads would fight over.
helper: Any = partial(njit, error_model="numpy", forceinline=True, _nrt=False)
intrinsic: Any = extending.intrinsic  # Its type stubs count the typing context as an argument.

WIDTH = 64
# numba's cache sees only a function's own file. As a default argument, this shows it ours too.
VERSION = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()


class Lanes(types.Type):
    """The numba type of `WIDTH` floats."""

    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, WIDTH))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table = signature.args[0]
    index = [context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)]
    array = context.make_array(table)(context, builder, values[0])
    pointer = cgutils.get_item_pointer(context, builder, table, array, index)
    return builder.bitcast(pointer, context.get_value_type(Lanes(table.dtype)).as_pointer())


@intrinsic
def load(_: Any, table: Any, row: Any, start: Any) -> Any:
    """`table[row, start : start + WIDTH]`, unchecked."""
    return Lanes(table.dtype)(table, row, start), lambda context, builder, *call: builder.load(
        _address(context, builder, *call), align=1
    )


@intrinsic
def store(_: Any, table: Any, row: Any, start: Any, lanes: Any) -> Any:
    """`table[row, start : start + WIDTH] = lanes`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=1)

    return types.void(table, row, start, lanes), emit


@intrinsic
def prefetch(_: Any, table: Any, row: Any, start: Any) -> Any:
    """Begin to bring what `load` would read into the cache. Past a table's end it does no harm."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        options = [cgutils.int32_t(n) for n in (0, 3, 1)]  # to read, into every level, as data
        kind = ir.FunctionType(ir.VoidType(), [first.type, *3 * [cgutils.int32_t]])
        function = builder.module.declare_intrinsic("llvm.prefetch", [first.type], kind)
        for line in range(0, WIDTH * table.dtype.bitwidth // 8, 64):
            builder.call(function, [builder.gep(first, [cgutils.int32_t(line)]), *options])

    return types.void(table, row, start), emit


@intrinsic
def gather(_: Any, row: Any, indices: Any) -> Any:
    """`row[indices[:WIDTH]]`, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers, places = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args, values, strict=True)
        )
        lanes = context.get_constant_undef(signature.return_type)
        for lane in map(cgutils.int32_t, range(WIDTH)):
            place = builder.load(builder.gep(places, [lane]))
            lanes = builder.insert_element(lanes, builder.load(builder.gep(numbers, [place])), lane)
        return lanes

    return Lanes(row.dtype)(row, indices), emit


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """One float in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        blank = context.get_constant_undef(signature.return_type)
        first = builder.insert_element(blank, values[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, WIDTH)(None))

    return Lanes(number)(number), emit


@intrinsic
def lowest(_: Any, lanes: Any) -> Any:
    """The least of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type.element, [values[0].type])
        name = f"llvm.vector.reduce.fmin.v{WIDTH}f{lanes.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, values, fastmath=["nnan", "nsz"])

    return lanes.dtype(lanes), emit


def _bits(comparison: str) -> Callable[..., Any]:
    @intrinsic
    def bits(_: Any, a: Any, b: Any) -> Any:
        return types.int64(a, b), lambda context, builder, signature, values: builder.bitcast(
            builder.fcmp_ordered(comparison, *values), ir.IntType(WIDTH)
        )

    return bits


less, unequal = _bits("<"), _bits("!=")  # an integer with a bit for each lane


@intrinsic
def first_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. `bits &= bits - 1` clears it."""
    return bits(bits), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.true_bit
    )


@intrinsic
def where_less(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where a < b, and `no` in the others."""
    return yes(a, b, yes, no), lambda context, builder, signature, values: builder.select(
        builder.fcmp_ordered("<", *values[:2]), *values[2:]
    )


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda context, builder, signature, values: getattr(builder, instruction)(
            *values, flags=["contract"]
        )

    overload(operation, strict=False)(
        lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Lanes) and a == b else None
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


@register_jitable
def table(rows: int, columns: int, dtype: Any) -> np.ndarray:
    """Zeros, with each row padded to whole `Lanes` and starting on a cache line."""
    padded = -(-columns // WIDTH) * WIDTH
    spare = np.zeros(rows * padded + WIDTH, dtype)
    first = (64 - np.int64(spare.ctypes.data % 64)) // spare.itemsize
    return spare[first : first + rows * padded].reshape(rows, padded)
