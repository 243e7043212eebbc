"""Machine instructions that numba does not expose, for use inside kernels only.

They are written as portable LLVM vector code, so each processor gets the widest form it has.
Like the kernels, they check no bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _untyped_intrinsic

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _untyped_intrinsic
_LANES = 32
BLOCKS_AT_ONCE = 8


def _vector(bits: int, lanes: int = _LANES) -> Any:
    return ir.VectorType(ir.IntType(bits), lanes)


def _splat(builder: Any, value: Any, vector: Any) -> Any:
    if value.type != vector.element:
        value = builder.trunc(value, vector.element)
    first = builder.insert_element(ir.Constant(vector, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(_vector(32, vector.count), None))


def _row(context: Any, builder: Any, kind: Any, table: Any, row: Any) -> tuple[Any, Any]:
    """A pointer to the first 32 cells of a row, and their vector type."""
    vector = _vector(kind.dtype.bitwidth)
    array = context.make_array(kind)(context, builder, table)
    first = cgutils.get_item_pointer(context, builder, kind, array, [row, row.type(0)])
    return builder.bitcast(first, vector.as_pointer()), vector


@_intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


@_intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The index of the lowest set bit; 64 where there is none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


@_intrinsic
def places_of(_: Any, table: Any, row: Any, value: Any) -> Any:
    """A bit for each of the first 32 cells of `table[row]` that equals `value`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, vector = _row(context, builder, table, arguments[0], arguments[1])
        wanted = _splat(builder, arguments[2], vector)
        equal = builder.icmp_unsigned("==", builder.load(pointer, align=1), wanted)
        return builder.zext(builder.bitcast(equal, ir.IntType(_LANES)), ir.IntType(64))

    return types.int64(table, types.intp, types.int64), emit


@_intrinsic
def fill_places(_: Any, table: Any, row: Any, places: Any, value: Any) -> Any:
    """Write `value` to those of the first 32 cells of `table[row]` whose bit is in `places`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, vector = _row(context, builder, table, arguments[0], arguments[1])
        chosen = builder.bitcast(builder.trunc(arguments[2], ir.IntType(_LANES)), _vector(1))
        filled = _splat(builder, arguments[3], vector)
        cells = builder.select(chosen, filled, builder.load(pointer, align=1))
        builder.store(cells, pointer, align=1)
        return context.get_dummy_value()

    return types.none(table, types.intp, types.int64, types.int64), emit


@_intrinsic
def copy_row(_: Any, target: Any, target_row: Any, source: Any, source_row: Any) -> Any:
    """Copy the first 32 cells of a row to a table of the same type."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        to, _ = _row(context, builder, target, arguments[0], arguments[1])
        origin, _ = _row(context, builder, source, arguments[2], arguments[3])
        builder.store(builder.load(origin, align=1), to, align=1)
        return context.get_dummy_value()

    return types.none(target, types.intp, source, types.intp), emit


@_intrinsic
def scramble(_: Any, state: Any) -> Any:
    """SplitMix64's output function: 64 random-looking bits from a counter."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = arguments[0]
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = builder.xor(bits, builder.lshr(bits, bits.type(shift)))
            bits = builder.mul(bits, bits.type(factor))
        return bits

    return types.uint64(types.uint64), emit


@_intrinsic
def move_bits(_: Any, bits: Any, at: Any, into: Any, to: Any, sets: Any, base: Any, n: Any) -> Any:
    """Take the members of a bit set out of `bits`, write them to `into`, and count them.

    Each array is read as flat, from the index after it. `n` is a multiple of BLOCKS_AT_ONCE.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, name = _vector(64, BLOCKS_AT_ONCE), f"v{BLOCKS_AT_ONCE}i64"
        firsts = [_cell(context, builder, signature, arguments, n, vector) for n in (0, 2, 4)]
        counts = cgutils.alloca_once_value(builder, vector(None))
        turns = builder.udiv(arguments[6], arguments[6].type(BLOCKS_AT_ONCE))
        with cgutils.for_range(builder, turns) as loop:
            source, target, members = (builder.gep(first, [loop.index]) for first in firsts)
            before = builder.load(source, align=8)
            moved = builder.and_(before, builder.load(members, align=8))
            builder.store(builder.xor(before, moved), source, align=8)
            builder.store(moved, target, align=8)
            more = _call(builder, f"ctpop.{name}", vector, moved)
            builder.store(builder.add(builder.load(counts), more), counts)
        return _call(builder, f"vector.reduce.add.{name}", vector.element, builder.load(counts))

    return types.int64(bits, types.intp, into, types.intp, sets, types.intp, types.intp), emit


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching a cell of a flat array into the processor's cache. It may lie past the end."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cell = _cell(context, builder, signature, arguments, 0, ir.IntType(8))
        _call(builder, "prefetch.p0", ir.VoidType(), cell, *map(ir.IntType(32), (0, 3, 1)))
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


def _cell(context: Any, builder: Any, signature: Any, arguments: Any, n: int, kind: Any) -> Any:
    """A pointer into the array that is argument n, at the flat index that follows it."""
    array = context.make_array(signature.args[n])(context, builder, arguments[n])
    return builder.bitcast(builder.gep(array.data, [arguments[n + 1]]), kind.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values
    )
