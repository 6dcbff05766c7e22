"""The three matrix products of a small batch, compiled. Call them through `products.py`.

BLAS copies the weights into its own layout for every product, and for a batch of ten rows that
costs more than the arithmetic. These loops read each weight once, in place. They compute the
result one *tile* at a time: a block of it that is small enough to stay in vector registers.

The tiles and the loops share this file because numba's cache watches only the file of the loop.
"""

from itertools import product

import numpy as np
from numba import njit, types

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE
from sugar_cli.methods.compute.numpy_kernels import ALL_ROWS, L1_SMOOTHING, ROUNDING_OFFSET
from sugar_cli.methods.compute.simd import (
    HAS_AVX512,
    LANES,
    REGISTERS,
    Cursor,
    Emitter,
    Value,
    tile,
)

_ROWS = 5  # a tile holds _ROWS × _VECTORS running sums, which leaves registers for the operands
_VECTORS = REGISTERS // 8
_WIDTH = _VECTORS * LANES
_WHOLE = 2**30
# `combine` passes over the weights in blocks of this many rows and columns. Narrow tiles gain from
# a tall block that stays in the first cache. Wide ones read as many rows as the prefetcher follows.
_DEPTH, _SPAN = (20, _WHOLE) if HAS_AVX512 else (128, _WIDTH)
_BLOCK = 64  # the number of weight rows kept in the cache while all of the batch passes over them
_UPDATED_ROWS = _ROWS * _DEPTH  # a block of `combine_and_update`, in whole tiles
_SMALL_BATCH = 32  # with more rows than this, the codes of an update are worth transposing

_WEIGHTS = types.Array(types.float32, 2, "A")
_FACTORS = types.Array(types.float32, 2, "A", readonly=True)
_ROW_NUMBERS = types.Array(types.int64, 1, "C", readonly=True)
_BATCH = types.Array(types.float32, 2, "C", readonly=True)


def _write_dot(emit: Emitter, *arguments: Value, rows: int, units: int) -> None:
    """out[i, k] = Σ_d batch[i, d]·weights[k, d], for one tile of rows i and units k."""
    out, batch, weights, row, unit = arguments
    builder = emit.builder
    length = builder.extract_value(batch.shape, 1)
    rest = builder.srem(length, length.type(LANES))
    whole = builder.sub(length, rest)
    out = Cursor.at_start(emit, out)[row, unit]
    batch = Cursor.at_start(emit, batch)[row, 0]
    weights = Cursor.at_start(emit, weights)[unit, 0]
    sums = dict(zip(product(range(rows), range(units)), emit.zeros(rows * units), strict=True))

    def add_columns(column: Value, mask: Value = None) -> None:
        for (i, k), total in sums.items():
            emit.add_product(total, batch[i, column].load(mask), weights[k, column].load(mask))

    with emit.loop(length.type(0), whole, LANES) as column:
        for k in range(units):
            weights[units + k, column].prefetch()
        add_columns(column)
    add_columns(whole, emit.first_lanes(rest))
    totals = emit.totals([builder.load(total) for total in sums.values()])
    for place, total in zip(sums, totals, strict=True):
        out[place].store_scalar(total)


def _write_sum(emit: Emitter, *arguments: Value, rows: int, vectors: int, updates: bool) -> None:
    """out[i, d] += Σ_k left[i, k]·right[k, d] for k in start..stop, minus any penalties.

    If it `updates` weights, `right` comes from `_panels`.
    """
    out, left, right, decay, l1, shrinks, row, column, start, stop = arguments
    builder = emit.builder
    remaining = builder.sub(builder.extract_value(out.shape, 1), column)
    mask = emit.first_lanes(remaining) if vectors == 1 else None
    out = Cursor.at_start(emit, out)[row, column]
    left = Cursor.at_start(emit, left, contiguous_rows=False)[row, 0]
    if updates:
        panel, inside = (part(column, column.type(_WIDTH)) for part in (builder.udiv, builder.urem))
        right = Cursor(emit, right.data, [column.type(4 * _WIDTH), column.type(4)])
        right = right[builder.mul(panel, stop), inside]
    else:
        right = Cursor.at_start(emit, right)[0, column]
    decay = Cursor.at_start(emit, decay)[row, 0]
    width = vectors * LANES
    columns, next_lines = range(0, width, LANES), range(width, 2 * width, 16)
    sums = dict(zip(product(range(rows), columns), emit.zeros(rows * vectors), strict=True))

    for place in product(range(rows), next_lines):
        out[place].prefetch()
    with emit.loop(start, stop) as k:
        for d in () if updates else next_lines:
            right[k, d].prefetch()
        for (i, d), total in sums.items():
            factor = emit.broadcast(left[i, k].load_scalar())
            emit.add_product(total, factor, right[k, d].load(mask))

    def store(shrunk: bool) -> None:
        for (i, d), total in sums.items():
            old, change = out[i, d].load(mask), builder.load(total)
            if shrunk:
                change = _shrink(emit, old, change, decay[i, 0].load_scalar(), l1)
            out[i, d].store(builder.fadd(old, change), mask)

    if not updates:
        return store(False)
    with builder.if_else(shrinks) as branches:
        for branch, shrunk in zip(branches, (True, False), strict=True):
            with branch:
                store(shrunk)


def _write_copy(emit: Emitter, *arguments: Value) -> None:
    """Copies a `row` of `source` to row `to` of each of the `panels`, which have `height` rows."""
    panels, source, row, to, height = arguments
    builder = emit.builder
    columns = builder.extract_value(source.shape, 1)
    panels, source = Cursor.at_start(emit, panels)[to, 0], Cursor.at_start(emit, source)[row, 0]
    with emit.loop(columns.type(0), columns, _WIDTH) as first:
        panel = panels[builder.mul(builder.udiv(first, first.type(_WIDTH)), height), 0]
        for d in range(0, _WIDTH, LANES):
            mask = emit.first_lanes(builder.sub(columns, builder.add(first, first.type(d))))
            panel[0, d].store(source[0, first][0, d].load(mask))


def _shrink(emit: Emitter, weight: Value, change: Value, decay: Value, l1: Value) -> Value:
    """change − w·(decay + l1/√(w² + ϖ))."""
    inverse = emit.inverse_root(emit.multiply_add(weight, weight, emit.constant(L1_SMOOTHING)))
    share = emit.multiply_add(emit.broadcast(l1), inverse, emit.broadcast(decay))
    change = emit.multiply_add(emit.builder.fneg(share), weight, change)
    offset = emit.constant(ROUNDING_OFFSET)
    return emit.builder.fsub(emit.builder.fadd(change, offset), offset)


_copy = tile(_write_copy)
_dot, _dot_unit, _dot_row, _dot_one = (
    tile(_write_dot, rows=rows, units=units) for rows in (_ROWS, 1) for units in (_VECTORS, 1)
)
_sum, _sum_end, _sum_row, _sum_row_end, _step, _step_end, _step_row, _step_row_end = (
    tile(_write_sum, rows=rows, vectors=vectors, updates=updates)
    for updates in (False, True)
    for rows in (_ROWS, 1)
    for vectors in (_VECTORS, 1)
)


@njit(inline="always")
def _aligned(rows: int, columns: int) -> Floats:
    """Rows start on cache lines, an odd number of lines apart, so they do not evict each other."""
    stride = ((columns + 15) // 16 | 1) * 16
    memory = np.empty(rows * stride + 16, np.float32)
    start = (64 - np.intp(memory.ctypes.data) % 64) % 64 // 4
    return memory[start : start + rows * stride].reshape(rows, stride)


@njit((types.intp, types.intp), cache=CAN_CACHE)
def aligned_zeros(rows: int, columns: int) -> Floats:
    zeros = _aligned(rows, columns)
    zeros.reshape(-1)[:] = 0
    return zeros


@njit(inline="always")
def _row(x: Floats, chosen: Integers, i: int) -> int:
    """A batch is the `chosen` rows of `x`, or all its rows if none are chosen."""
    row = chosen[i] if len(chosen) else i
    if not 0 <= row < len(x):
        raise IndexError("there is no such row")
    return row


@njit((_BATCH, _ROW_NUMBERS), cache=CAN_CACHE)
def _aligned_copy(x: Floats, chosen: Integers) -> Floats:
    rows, columns = len(chosen) or len(x), x.shape[1]
    copy = _aligned(rows, columns)
    for i in range(rows):
        row = np.uintp(_row(x, chosen, i))
        for d in range(columns):
            copy[i, d] = x[row, d]
    return copy[:, :columns]


@njit(inline="always")
def _compact(padded: Floats, columns: int) -> Floats:
    out = np.empty((len(padded), columns), np.float32)
    for i in range(len(out)):
        for d in range(columns):
            out[i, d] = padded[i, d]
    return out


@njit(_FACTORS(_BATCH), cache=CAN_CACHE)
def _transposed(codes: Floats) -> Floats:
    rows, units = codes.shape
    if rows <= _SMALL_BATCH:
        return codes.T
    out = np.empty((units, rows), np.float32)
    for first in range(0, units, 16):
        for i in range(rows):
            for k in range(first, min(first + 16, units)):
                out[np.uintp(k), i] = codes[i, np.uintp(k)]
    return out


@njit((_BATCH, _ROW_NUMBERS), cache=CAN_CACHE)
def _panels(x: Floats, chosen: Integers) -> Floats:
    """The batch cut into strips of `_WIDTH` columns, one below the other: a tile reads one run."""
    rows, columns = len(chosen) or len(x), x.shape[1]
    memory = np.empty(rows * (columns + _WIDTH) + 16, np.float32)
    start = (64 - np.intp(memory.ctypes.data) % 64) % 64 // 4
    count = -(-columns // _WIDTH)
    panels = memory[start : start + count * rows * _WIDTH].reshape(count * rows, _WIDTH)
    for i in range(rows):
        _copy((panels, x), (_row(x, chosen, i), i, rows))
    return panels


@njit((_WEIGHTS, _FACTORS, _FACTORS, _FACTORS, types.float32, types.boolean), cache=CAN_CACHE)
def _add_product(
    out: Floats, left: Floats, right: Floats, decay: Floats, l1: float, updates: bool
) -> None:
    rows, columns = out.shape
    tiled_rows, tiled_columns = rows - rows % _ROWS, columns - columns % _WIDTH
    operands = out, left, right, decay, l1, len(decay) > 0
    # The penalties must be applied only once, so an update takes the whole sum in one pass.
    depth, span = (_WHOLE, _WHOLE) if updates else (_DEPTH, _SPAN)
    for start in range(0, left.shape[1], depth):
        stop = min(start + depth, left.shape[1])
        for first in range(0, columns, span):
            last = min(first + span, columns)
            whole, ends = (
                range(first, min(last, tiled_columns), _WIDTH),
                range(tiled_columns, last, LANES),
            )
            for i in range(0, tiled_rows, _ROWS):
                for d in whole:
                    place = i, d, start, stop
                    _step(operands, place) if updates else _sum(operands, place)
                for d in ends:
                    place = i, d, start, stop
                    _step_end(operands, place) if updates else _sum_end(operands, place)
            for i in range(tiled_rows, rows):
                for d in whole:
                    place = i, d, start, stop
                    _step_row(operands, place) if updates else _sum_row(operands, place)
                for d in ends:
                    place = i, d, start, stop
                    _step_row_end(operands, place) if updates else _sum_row_end(operands, place)


@njit((_BATCH, _ROW_NUMBERS, _FACTORS), cache=CAN_CACHE)
def project(batch: Floats, chosen: Integers, weights: Floats) -> Floats:
    rows, units = len(chosen) or len(batch), len(weights)
    if batch.shape[1] != weights.shape[1]:
        raise ValueError("shapes do not match")
    out = np.empty((rows, units), np.float32)
    operands = out, _aligned_copy(batch, chosen), weights
    tiled_rows, tiled_units = rows - rows % _ROWS, units - units % _VECTORS
    block = _BLOCK if rows > _SMALL_BATCH or HAS_AVX512 else _BLOCK // 4
    for start in range(0, units, block):
        stop = min(start + block, units)
        for i in range(0, tiled_rows, _ROWS):
            for k in range(start, min(stop, tiled_units), _VECTORS):
                _dot(operands, (i, k))
            for k in range(tiled_units, stop):
                _dot_unit(operands, (i, k))
        for i in range(tiled_rows, rows):
            for k in range(start, min(stop, tiled_units), _VECTORS):
                _dot_row(operands, (i, k))
            for k in range(tiled_units, stop):
                _dot_one(operands, (i, k))
    return out


@njit((_BATCH, _FACTORS), cache=CAN_CACHE)
def combine(codes: Floats, weights: Floats) -> Floats:
    rows, columns = len(codes), weights.shape[1]
    if codes.shape[1] != len(weights):
        raise ValueError("shapes do not match")
    sums = aligned_zeros(rows, columns)
    _add_product(sums[:, :columns], codes, weights, sums, 0, False)
    return _compact(sums, columns)


@njit((_WEIGHTS, _BATCH, _BATCH, _ROW_NUMBERS, _BATCH, types.float32), cache=CAN_CACHE)
def update(
    weights: Floats, codes: Floats, batch: Floats, chosen: Integers, decay: Floats, l1: float
) -> None:
    rows = len(chosen) or len(batch)
    if weights.shape != (codes.shape[1], batch.shape[1]) or len(codes) != rows:
        raise ValueError("shapes do not match")
    _add_product(weights, _transposed(codes), _panels(batch, chosen), decay, l1, True)


@njit((_WEIGHTS, _BATCH, _BATCH, _BATCH), cache=CAN_CACHE)
def combine_and_update(weights: Floats, codes: Floats, batch: Floats, decay: Floats) -> Floats:
    """Each block of the weights is updated while the product has left it in the cache."""
    if weights.shape != (codes.shape[1], batch.shape[1]) or len(codes) != len(batch):
        raise ValueError("shapes do not match")
    rows, columns = batch.shape
    sums, left, panels = aligned_zeros(rows, columns), _transposed(codes), _panels(batch, ALL_ROWS)
    for first in range(0, len(weights), _UPDATED_ROWS):
        block = slice(first, first + _UPDATED_ROWS)
        _add_product(sums[:, :columns], codes[:, block], weights[block], sums, 0, False)
        _add_product(weights[block], left[block], panels, decay[block], 0, True)
    return _compact(sums, columns)
