"""Vector arithmetic for numba: `Lanes` is a run of 64 numbers that stays in registers.

Left to itself, the compiler stores a running sum to memory after every term. LLVM maps these
operations onto whatever vector width the processor has.
"""

import hashlib
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_jitable, register_model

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


def _where(comparison: str) -> Callable[..., Any]:
    @intrinsic
    def where(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return yes(a, b, yes, no), lambda context, builder, signature, values: builder.select(
            builder.fcmp_ordered(comparison, *values[:2]), *values[2:]
        )

    return where


where_less, where_equal = _where("<"), _where("==")  # `yes` where a < b, or a == b; else `no`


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
