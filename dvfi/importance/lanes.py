"""A Numba type that holds one float32 for each of 64 rows, in the processor's vector registers.

Numba vectorises only an innermost loop, and passes its results through memory. Tree SHAP needs the rows side by side
while its innermost loop runs over quadrature points. LLVM maps these vectors to whatever registers the machine has.

Lanes take `+`, `-` and `*` with lanes or a number on the right. `<=` and `>` give 1 or 0, and always 0 for NaN.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

LANES = 64
_CACHE_LINE = 64
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_instruction: Callable[..., Any] = intrinsic  # Numba supplies the first argument, `typing`.
_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def zeros(*shape: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An array of shape (*shape, LANES) that starts on a cache line: a load that straddles two costs twice as much."""
    size = int(np.prod(shape)) * LANES * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(*shape, LANES)


@_instruction
def full(typing: Any, number: Any) -> Any:
    """The number in every lane."""
    return _lanes(number), lambda context, builder, _, args: _spread(context, builder, args[0], number)


@_instruction
def load(typing: Any, array: Any, row: Any) -> Any:
    """`array.reshape(-1, LANES)[row]`, of float32 in C order. As in all of Numba, bounds are not checked."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4)

    return _lanes(array, types.intp), emit


@_instruction
def store(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`array[row] = lanes`."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.void(array, types.intp, lanes), emit


@_instruction
def accumulate(typing: Any, array: Any, row: Any, lanes: Any) -> Any:
    """`array[row] += lanes`, for a float64 array."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = _address(context, builder, array, *args[:2])
        total = builder.load(address, align=8)
        builder.store(builder.fadd(total, builder.fpext(args[2], total.type)), address, align=8)

    return types.void(array, types.intp, lanes), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row])


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(symbol: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _lanes if left == _lanes else None)

    @lower_builtin(symbol, _Lanes, types.Any)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return instruction(builder, args[0], _spread(context, builder, args[1], signature.args[1]))


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.le, lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("<=", a, b), _VECTOR))
_define(operator.gt, lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(">", a, b), _VECTOR))
