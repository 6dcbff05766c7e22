"""The matrix product of a ReLU network's layers, compiled. Call it through `layers.py`.

It gains on BLAS in two ways. The bias and the ReLU are applied while a tile of the result is still
in registers. And where most of the left matrix is zero, as the outputs and errors of trained ReLU
layers are, it skips the zeros. Both paths add the terms in the same order, so they agree exactly.

The tiles and the loops share this file because numba's cache watches only the file of the loop.
"""

from itertools import product as pairs

import numpy as np
from llvmlite import ir
from numba import njit, types

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE
from sugar_cli.methods.compute.simd import LANES, Cursor, Emitter, Value, tile

_ROWS, _DENSE_WIDTH = 6, 2 * LANES  # twelve running sums leave registers for the operands
_SPARSE_WIDTH = 8 * LANES  # a sparse tile has one row, as each row has its own zeros
_MOST_NONZERO = 0.35  # above this share, the dense tiles are faster

_MATRIX = types.Array(types.float32, 2, "C", readonly=True)
# For each way in which eight numbers can be zero or not, the places of those that are not.
_NONZERO_PLACES = np.argsort(
    ~np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little"),
    axis=1,
    kind="stable",
).astype(np.int32)


class _Sums:
    """A tile of the result: it begins at `start`, and is clipped, gated and stored at the end."""

    def __init__(
        self, emit: Emitter, result: list[Value], corner: tuple[Value, Value], shape: list[int]
    ) -> None:
        out, start, self.floor, gate, start_stride, self.gated = result
        self.emit, builder = emit, emit.builder
        self.remaining = builder.sub(builder.extract_value(out.shape, 1), corner[1])
        self.out, self.gate = (Cursor.at_start(emit, matrix)[corner] for matrix in (out, gate))
        self.start = Cursor(emit, start.data, [start_stride, start_stride.type(4)])[corner]
        self.width = shape[1]
        places = list(pairs(range(shape[0]), range(0, self.width, LANES)))
        self.totals = dict(zip(places, emit.zeros(len(places)), strict=True))

    def mask(self, column: int) -> Value:
        return self.emit.first_lanes(
            self.emit.builder.sub(self.remaining, self.remaining.type(column))
        )

    def finish(self) -> None:
        builder = self.emit.builder
        whole = builder.icmp_signed(">=", self.remaining, self.remaining.type(self.width))
        with builder.if_else(whole, likely=True) as (inside, at_edge):
            with inside:
                self._store(dict.fromkeys(self.totals))
            with at_edge:
                self._store({place: self.mask(place[1]) for place in self.totals})

    def _store(self, masks: dict[tuple[int, int], Value]) -> None:
        builder, zero = self.emit.builder, self.emit.constant(0)
        floor = self.emit.broadcast(self.floor)
        values = {
            place: builder.fadd(builder.load(total), self.start[place].load(masks[place]))
            for place, total in self.totals.items()
        }
        with builder.if_else(self.gated) as (gated, clipped):
            with gated:
                for place, value in values.items():
                    is_open = builder.fcmp_ordered(">", self.gate[place].load(masks[place]), zero)
                    self.out[place].store(builder.select(is_open, value, zero), masks[place])
            with clipped:
                for place, value in values.items():
                    is_low = builder.fcmp_ordered(">", floor, value)  # NaN passes, to be noticed
                    self.out[place].store(builder.select(is_low, floor, value), masks[place])


def _write_dense(emit: Emitter, *arguments: Value, rows: int) -> None:
    """out[i, j] = Σ_k left[i, k]·panel[k, j], for one tile."""
    *result, left, panel, depth, row, column = arguments
    sums = _Sums(emit, result, (row, column), [rows, _DENSE_WIDTH])
    left = Cursor.at_start(emit, left)[row, 0]
    panel = Cursor(emit, panel.data, [depth.type(4 * _DENSE_WIDTH), depth.type(4)])
    with emit.loop(depth.type(0), depth) as k:
        for (i, j), total in sums.totals.items():
            emit.add_product(total, emit.broadcast(left[i, k].load_scalar()), panel[k, j].load())
    sums.finish()


def _write_sparse(emit: Emitter, *arguments: Value) -> None:
    """The same for one row, with k running over the first `count` of that row's `places`."""
    *result, left, panel, places, count, row, column = arguments
    builder = emit.builder
    sums = _Sums(emit, result, (row, column), [1, _SPARSE_WIDTH])
    left = Cursor.at_start(emit, left)[row, 0]
    panel = Cursor(emit, panel.data, [count.type(4 * _SPARSE_WIDTH), count.type(4)])
    first = builder.mul(row, builder.extract_value(places.shape, 1))
    with emit.loop(first, builder.add(first, count)) as place:
        k = builder.zext(builder.load(builder.gep(places.data, [place])), count.type)
        factor = emit.broadcast(left[0, k].load_scalar())
        for (_, j), total in sums.totals.items():
            emit.add_product(total, factor, panel[k, j].load())
    sums.finish()


def _write_copy(emit: Emitter, *arguments: Value) -> None:
    """out[k, j] = source[k, column + j], for every k and one vector of j."""
    out, source, column, to = arguments
    rows, columns = (emit.builder.extract_value(source.shape, axis) for axis in (0, 1))
    mask = emit.first_lanes(emit.builder.sub(columns, column))
    out, source = Cursor.at_start(emit, out), Cursor.at_start(emit, source)
    with emit.loop(rows.type(0), rows) as k:
        out[k, to].store(source[k, column].load(mask))


def _write_flip(emit: Emitter, *arguments: Value) -> None:
    """out[k, to + j] = source[row + j, k], for every k and one vector of j.

    `out` needs its rows rounded up to whole vectors. The last row stands in for any past the end.
    """
    out, source, row, to = arguments
    builder = emit.builder
    rows, columns = (builder.extract_value(source.shape, axis) for axis in (0, 1))
    last = builder.sub(rows, rows.type(1))
    wanted = (builder.add(row, row.type(j)) for j in range(LANES))
    present = [builder.select(builder.icmp_signed("<", j, last), j, last) for j in wanted]
    out, source = Cursor.at_start(emit, out), Cursor.at_start(emit, source)
    with emit.loop(columns.type(0), columns, LANES) as k:
        mask = emit.first_lanes(builder.sub(columns, k))
        for i, vector in enumerate(emit.transposed([source[j, k].load(mask) for j in present])):
            out[k, to][i, 0].store(vector)


def _write_places(emit: Emitter, *arguments: Value) -> None:
    """Lists the columns in which `row` is not zero, eight at a time, up to the column `stop`."""
    places, counts, left, table, row, stop = arguments
    builder = emit.builder
    numbers, indices = ir.VectorType(ir.FloatType(), 8), ir.VectorType(ir.IntType(32), 8)

    def eight(array: Value, first: Value, kind: ir.Type) -> Value:
        return builder.bitcast(builder.gep(array.data, [first]), kind.as_pointer())

    count = builder.gep(counts.data, [row])
    first = builder.mul(row, builder.extract_value(places.shape, 1))
    values = Cursor.at_start(emit, left)[row, 0]
    with emit.loop(stop.type(0), stop, 8) as k:
        found = builder.load(builder.bitcast(values[0, k].address, numbers.as_pointer()), align=4)
        bits = builder.bitcast(builder.fcmp_unordered("!=", found, numbers(None)), ir.IntType(8))
        pattern = builder.zext(bits, stop.type)
        offsets = builder.load(eight(table, builder.mul(pattern, stop.type(8)), indices), align=4)
        base = builder.insert_element(indices(None), builder.trunc(k, ir.IntType(32)), k.type(0))
        columns = builder.add(offsets, builder.shuffle_vector(base, base, indices(None)))
        so_far = builder.load(count)
        builder.store(columns, eight(places, builder.add(first, so_far), indices), align=4)
        builder.store(builder.add(so_far, builder.ctpop(pattern)), count)


_dense, _dense_two, _dense_one = (tile(_write_dense, rows=rows) for rows in (_ROWS, 2, 1))
_sparse, _copy, _flip, _places = map(tile, (_write_sparse, _write_copy, _write_flip, _write_places))


@njit(inline="always")
def _buffer(rows: int, columns: int) -> Floats:
    """It starts on a cache line, and has room for whole squares of a transposed matrix."""
    rows = -(-rows // LANES) * LANES
    memory = np.empty(rows * columns + 16, np.float32)
    start = (64 - np.intp(memory.ctypes.data) % 64) % 64 // 4
    return memory[start : start + rows * columns].reshape(rows, columns)


@njit(inline="always")
def _is_sparse(matrix: Floats) -> bool:
    nonzero = 0
    sampled = range(0, len(matrix), len(matrix) // 8 + 1)
    for i in sampled:
        for k in range(matrix.shape[1]):
            nonzero += matrix[i, k] != 0
    return nonzero < _MOST_NONZERO * len(sampled) * matrix.shape[1]


@njit(inline="always")
def _nonzero_places(left: Floats, rows: int, depth: int) -> tuple[Integers, Integers]:
    places, counts = np.empty((rows, depth + 8), np.int32), np.zeros(rows, np.intp)
    for i in range(rows):
        _places((places, counts, left, _NONZERO_PLACES), (i, depth - depth % 8))
        for k in range(depth - depth % 8, depth):
            places[i, counts[i]] = k
            counts[i] += left[i, k] != 0
    return places, counts


@njit(
    (_MATRIX, types.boolean, _MATRIX, types.boolean, _MATRIX, types.float32, _MATRIX),
    cache=CAN_CACHE,
    nogil=True,
)
def product(
    left: Floats,
    flip_left: bool,
    right: Floats,
    flip_right: bool,
    start: Floats,
    floor: float,
    gate: Floats,
) -> Floats:
    rows, depth = left.shape[::-1] if flip_left else left.shape
    right_depth, columns = right.shape[::-1] if flip_right else right.shape
    if not len(start):
        start = np.zeros((1, columns), np.float32)
    start_fits = start.shape[1] == columns and len(start) in (1, rows)
    if depth != right_depth or not start_fits or (len(gate) and gate.shape != (rows, columns)):
        raise ValueError("shapes do not match")
    out = np.empty((rows, columns), np.float32)
    sparse_columns = columns - columns % _SPARSE_WIDTH if _is_sparse(left) else 0
    if flip_left:
        # An odd number of cache lines apart, rows do not evict each other.
        flipped = _buffer(rows, ((depth + 15) // 16 | 1) * 16)
        for k in range(0, depth, LANES):
            _flip((flipped, left), (k, k))
        left = flipped
    places, counts = _nonzero_places(left, rows if sparse_columns else 0, depth)
    result = out, start, floor, gate, 4 * columns * (len(start) > 1), len(gate) > 0
    wide = _buffer(depth if sparse_columns else 0, _SPARSE_WIDTH)
    narrow = _buffer(depth, _DENSE_WIDTH)
    sparse, dense = (*result, left, wide, places), (*result, left, narrow)
    column = 0
    while column < columns:
        panel = wide if column < sparse_columns else narrow
        for j in range(0, panel.shape[1], LANES):
            place = column + j, j
            _flip((panel, right), place) if flip_right else _copy((panel, right), place)
        if column < sparse_columns:
            for i in range(rows):
                _sparse(sparse, (counts[i], i, column))
        else:
            for i in range(0, rows - _ROWS + 1, _ROWS):
                _dense(dense, (depth, i, column))
            for i in range(rows - rows % _ROWS, rows - 1, 2):
                _dense_two(dense, (depth, i, column))
            if rows % 2:
                _dense_one(dense, (depth, rows - 1, column))
        column += panel.shape[1]
    return out
