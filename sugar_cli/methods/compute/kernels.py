"""The three matrix products of a small batch, compiled. Call them through `products.py`.

BLAS copies the weights into its own layout for every product, and for a batch of ten rows that
costs more than the arithmetic. These loops read each weight once, in place. They compute the
result one *tile* at a time: a block of it that is small enough to stay in vector registers.

The tiles and the loops share this file because numba's cache watches only the file of the loop.
"""

from itertools import product

import numpy as np
from numba import njit, types

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.caching import CAN_CACHE
from sugar_cli.methods.compute.numpy_kernels import L1_SMOOTHING, ROUNDING_OFFSET
from sugar_cli.methods.compute.simd import LANES, REGISTERS, Cursor, Emitter, Value, tile

_ROWS = 5  # a tile holds _ROWS × _VECTORS running sums, which leaves registers for the operands
_VECTORS = REGISTERS // 8
_DEPTH = 20  # the number of weight rows read side by side; the prefetcher cannot follow more
_BLOCK = 64  # the number of weight rows kept in the cache while all of the batch passes over them

_WEIGHTS = types.Array(types.float32, 2, "A")
_FACTORS = types.Array(types.float32, 2, "A", readonly=True)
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


def _write_sum(emit: Emitter, *arguments: Value, rows: int, vectors: int, shrinks: bool) -> None:
    """out[i, d] += Σ_k left[i, k]·right[k, d] for k in start..stop, minus any penalties."""
    out, left, right, decay, l1, row, column, start, stop = arguments
    builder = emit.builder
    remaining = builder.sub(builder.extract_value(out.shape, 1), column)
    mask = emit.first_lanes(remaining) if vectors == 1 else None
    out = Cursor.at_start(emit, out)[row, column]
    left = Cursor.at_start(emit, left, contiguous_rows=False)[row, 0]
    right = Cursor.at_start(emit, right)[0, column]
    decay = Cursor.at_start(emit, decay)[row, 0]
    width = vectors * LANES
    columns = range(0, width, LANES)
    sums = dict(zip(product(range(rows), columns), emit.zeros(rows * vectors), strict=True))

    for i, d in sums:
        out[i, width + d].prefetch()
    with emit.loop(start, stop) as k:
        if not shrinks:
            for d in columns:
                right[k, width + d].prefetch()
        for (i, d), total in sums.items():
            factor = emit.broadcast(left[i, k].load_scalar())
            emit.add_product(total, factor, right[k, d].load(mask))
    for (i, d), total in sums.items():
        old, change = out[i, d].load(mask), builder.load(total)
        if shrinks:
            change = _shrink(emit, old, change, decay[i, 0].load_scalar(), l1)
        out[i, d].store(builder.fadd(old, change), mask)


def _shrink(emit: Emitter, weight: Value, change: Value, decay: Value, l1: Value) -> Value:
    """change − w·(decay + l1/√(w² + ϖ))."""
    inverse = emit.inverse_root(emit.multiply_add(weight, weight, emit.constant(L1_SMOOTHING)))
    share = emit.multiply_add(emit.broadcast(l1), inverse, emit.broadcast(decay))
    change = emit.multiply_add(emit.builder.fneg(share), weight, change)
    offset = emit.constant(ROUNDING_OFFSET)
    return emit.builder.fsub(emit.builder.fadd(change, offset), offset)


_dot, _dot_unit, _dot_row, _dot_one = (
    tile(_write_dot, rows=rows, units=units) for rows in (_ROWS, 1) for units in (_VECTORS, 1)
)
_sum, _sum_end, _sum_row, _sum_row_end, _step, _step_end, _step_row, _step_row_end = (
    tile(_write_sum, rows=rows, vectors=vectors, shrinks=shrinks)
    for shrinks in (False, True)
    for rows in (_ROWS, 1)
    for vectors in (_VECTORS, 1)
)


@njit((types.intp, types.intp), cache=CAN_CACHE)
def aligned_zeros(rows: int, columns: int) -> Floats:
    """Rows start on cache lines, an odd number of lines apart, so they do not evict each other."""
    stride = ((columns + 15) // 16 | 1) * 16
    memory = np.zeros(rows * stride + 16, np.float32)
    start = (64 - np.intp(memory.ctypes.data) % 64) % 64 // 4
    return memory[start : start + rows * stride].reshape(rows, stride)


@njit((_BATCH,), cache=CAN_CACHE)
def _aligned_copy(batch: Floats) -> Floats:
    rows, columns = batch.shape
    copy = aligned_zeros(rows, columns)
    for i in range(rows):
        for d in range(columns):
            copy[i, d] = batch[i, d]
    return copy[:, :columns]


@njit((_WEIGHTS, _FACTORS, _FACTORS, _FACTORS, types.float32, types.boolean), cache=CAN_CACHE)
def _add_product(
    out: Floats, left: Floats, right: Floats, decay: Floats, l1: float, shrinks: bool
) -> None:
    rows, columns = out.shape
    tiled_rows, tiled_columns = rows - rows % _ROWS, columns - columns % (_VECTORS * LANES)
    operands = out, left, right, decay, l1
    # The penalties must be applied only once, so with them the whole sum is taken in one pass.
    depth = len(right) if shrinks or len(right) < rows else _DEPTH
    for start in range(0, len(right), depth):
        stop = min(start + depth, len(right))
        for i in range(0, tiled_rows, _ROWS):
            for d in range(0, tiled_columns, _VECTORS * LANES):
                place = i, d, start, stop
                _step(operands, place) if shrinks else _sum(operands, place)
            for d in range(tiled_columns, columns, LANES):
                place = i, d, start, stop
                _step_end(operands, place) if shrinks else _sum_end(operands, place)
        for i in range(tiled_rows, rows):
            for d in range(0, tiled_columns, _VECTORS * LANES):
                place = i, d, start, stop
                _step_row(operands, place) if shrinks else _sum_row(operands, place)
            for d in range(tiled_columns, columns, LANES):
                place = i, d, start, stop
                _step_row_end(operands, place) if shrinks else _sum_row_end(operands, place)


@njit((_BATCH, _FACTORS), cache=CAN_CACHE)
def project(batch: Floats, weights: Floats) -> Floats:
    rows, units = len(batch), len(weights)
    if batch.shape[1] != weights.shape[1]:
        raise ValueError("shapes do not match")
    out = np.empty((rows, units), np.float32)
    operands = out, _aligned_copy(batch), weights
    tiled_rows, tiled_units = rows - rows % _ROWS, units - units % _VECTORS
    for start in range(0, units, _BLOCK):
        stop = min(start + _BLOCK, units)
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
    out = np.empty((rows, columns), np.float32)
    for i in range(rows):
        for d in range(columns):
            out[i, d] = sums[i, d]
    return out


@njit((_WEIGHTS, _BATCH, _BATCH, _BATCH, types.float32), cache=CAN_CACHE)
def update(weights: Floats, codes: Floats, batch: Floats, decay: Floats, l1: float) -> None:
    if weights.shape != (codes.shape[1], batch.shape[1]) or len(codes) != len(batch):
        raise ValueError("shapes do not match")
    shrinks = len(decay) == len(weights)
    _add_product(weights, codes.T, _aligned_copy(batch), decay, l1, shrinks)
