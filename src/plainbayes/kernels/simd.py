"""Explicit vectors for kernels, because LLVM will not keep a tile of sums in registers by itself.

A value is one vector of `LANES` float64 numbers, or a tile of `TILE` such vectors. `+`, `-` and `*` work on
both, and repeat a lone vector across a tile. LLVM lowers them for whatever processor it runs on.

Offsets count elements from the start of a C-contiguous array, and nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 4
TILE = 8
AHEAD = 512  # cells to fetch ahead in a loop over short rows, where the processor's own guesses start too late

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT32 = ir.IntType(32)
_BYTES = ir.IntType(8).as_pointer()


def padded(length: int, multiple: int = LANES) -> int:
    return -(-length // multiple) * multiple


class _Vectors(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Vectors({count})")


@register_model(_Vectors)
class _VectorsModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: _Vectors) -> None:
        super().__init__(manager, numba_type, ir.ArrayType(_VECTOR, numba_type.count))


class _Emitter:
    """Writes the LLVM instructions of one operation. Arguments arrive as (value, Numba type) pairs."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def cast(self, argument: Any, to: Any) -> Any:
        return self.context.cast(self.builder, *argument, to)

    def pointer(self, array: Any, offset: Any) -> Any:
        data = self.context.make_array(array[1])(self.context, self.builder, array[0]).data
        return self.builder.gep(data, [self.cast(offset, types.intp)])

    def tile_pointers(self, array: Any, offset: Any, stride: Any) -> list[Any]:
        first, step = self.pointer(array, offset), self.cast(stride, types.intp)
        return [self.builder.gep(first, [self.builder.mul(step, step.type(row))]) for row in range(TILE)]

    def load(self, pointer: Any) -> Any:
        return self.builder.load(self.builder.bitcast(pointer, _VECTOR.as_pointer()), align=8)

    def store(self, pointer: Any, vector: Any) -> None:
        self.builder.store(vector, self.builder.bitcast(pointer, _VECTOR.as_pointer()), align=8)

    def splat(self, number: Any) -> Any:
        first = self.builder.insert_element(_VECTOR(None), number, _INT32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT32, LANES)(None))

    def vectors(self, argument: Any, count: int) -> list[Any]:
        value, kind = argument
        return [self.builder.extract_value(value, index % kind.count) for index in range(count)]


def _operation(count: int | None, kinds: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """An intrinsic's signature and code, where `emit` returns `count` vectors, or nothing for None."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        result = emit(_Emitter(context, builder), *zip(values, kinds, strict=True))
        return context.get_dummy_value() if count is None else cgutils.pack_array(builder, result)

    return (types.void if count is None else _Vectors(count))(*kinds), generate


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # type: ignore[no-any-return]


@_intrinsic
def splat(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _operation(1, (number,), lambda e, number: [e.splat(e.cast(number, types.float64))])


@_intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    return _operation(1, (array, offset), lambda e, *at: [e.load(e.pointer(*at))])


@_intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(e: _Emitter, array: Any, offset: Any, vector: Any) -> None:
        e.store(e.pointer(array, offset), *e.vectors(vector, 1))

    return _operation(None, (array, offset, vector), emit)


@_intrinsic
def load_tile(_: Any, array: Any, offset: Any, stride: Any) -> Any:
    """A vector from each of `TILE` rows that lie `stride` apart."""
    return _operation(TILE, (array, offset, stride), lambda e, *at: [e.load(p) for p in e.tile_pointers(*at)])


@_intrinsic
def store_tile(_: Any, array: Any, offset: Any, stride: Any, tile: Any) -> Any:
    def emit(e: _Emitter, *arguments: Any) -> None:
        for pointer, vector in zip(e.tile_pointers(*arguments[:3]), e.vectors(arguments[3], TILE), strict=True):
            e.store(pointer, vector)

    return _operation(None, (array, offset, stride, tile), emit)


@_intrinsic
def splat_tile(_: Any, array: Any, offset: Any, stride: Any) -> Any:
    """One number from each of `TILE` rows, each filling a vector."""

    def emit(e: _Emitter, *at: Any) -> list[Any]:
        return [e.splat(e.builder.load(pointer)) for pointer in e.tile_pointers(*at)]

    return _operation(TILE, (array, offset, stride), emit)


@_intrinsic
def look_up_tile(_: Any, table: Any, start: Any, places: Any, offset: Any, stride: Any) -> Any:
    """For one place from each of `TILE` rows of `places`, the vector at `start` + place in the table."""

    def emit(e: _Emitter, table: Any, start: Any, *at: Any) -> list[Any]:
        first = e.pointer(table, start)
        steps = [e.cast((e.builder.load(p), places.dtype), types.intp) for p in e.tile_pointers(*at)]
        return [e.load(e.builder.gep(first, [step])) for step in steps]

    return _operation(TILE, (table, start, places, offset, stride), emit)


@_intrinsic
def fold(_: Any, tile: Any) -> Any:
    """The sum of a tile's vectors."""

    def emit(e: _Emitter, tile: Any) -> list[Any]:
        vectors = e.vectors(tile, TILE)
        while len(vectors) > 1:
            vectors = list(map(e.builder.fadd, vectors[::2], vectors[1::2]))
        return vectors

    return _operation(1, (tile,), emit)


@_intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start loading a cache line. An offset past the end is harmless."""

    def emit(e: _Emitter, *at: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [_BYTES, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(e.builder.module, kind, "llvm.prefetch.p0")
        read, keep, data = _INT32(0), _INT32(3), _INT32(1)
        e.builder.call(function, [e.builder.bitcast(e.pointer(*at), _BYTES), read, keep, data])

    return _operation(None, (array, offset), emit)


def _lanewise(e: _Emitter, instruction: Callable[..., Any], left: Any, right: Any) -> list[Any]:
    count = max(left[1].count, right[1].count)
    return [instruction(*pair) for pair in zip(e.vectors(left, count), e.vectors(right, count), strict=True)]


@_intrinsic
def unless_nan(_: Any, value: Any, other: Any) -> Any:
    """`value`, with `other` in the lanes where it is NaN."""

    def emit(e: _Emitter, *pair: Any) -> list[Any]:
        return _lanewise(e, lambda a, b: e.builder.select(e.builder.fcmp_ordered("ord", a, a), a, b), *pair)

    return _operation(value.count, (value, other), emit)


def _define_operator(python_operator: Any, instruction: str) -> None:
    # Typed and lowered directly: an overload would run the whole compiler once for each operator.
    def result_type(left: Any, right: Any) -> Any:
        if isinstance(left, _Vectors) and isinstance(right, _Vectors):
            return _Vectors(max(left.count, right.count))
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        apply = partial(getattr(builder, instruction), flags=("contract",))
        pair = zip(values, signature.args, strict=True)
        return cgutils.pack_array(builder, _lanewise(_Emitter(context, builder), apply, *pair))

    type_callable(python_operator)(lambda _: result_type)
    lower_builtin(python_operator, _Vectors, _Vectors)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
