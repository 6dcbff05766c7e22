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
from sugar_cli.methods.compute.simd import LANES, REGISTERS, Cursor, Emitter, Value, tile

_ROWS, _DENSE_WIDTH = 6, REGISTERS // 8 * LANES  # the running sums take ¾ of the registers
_THIN_ROWS = 8  # of a tile that is one vector wide, for the last columns
_SPARSE_WIDTH = 8 * LANES  # a sparse tile has one row, as each row has its own zeros
_MOST_NONZERO = 0.4  # above this share, the dense tiles are faster
# A sparse tile loads a vector for each multiply-add, and only the first cache keeps up with that.
# So all rows pass over one block of the right matrix's rows before any goes on to the next. A block
# is longer where it would give a row too few terms to pay for the pause.
_LEAST_BLOCK, _BLOCK_TERMS = 64, 18
_AHEAD = 8  # rows; the processor does not foresee reads that are a whole row apart

_Result = tuple[Floats, Floats, float, Floats, int, bool]  # the `result` that `_Sums` takes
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


def _write_dense(emit: Emitter, *arguments: Value, rows: int, width: int) -> None:
    """out[i, j] = Σ_k left[i, k]·panel[k, j], for one tile.

    A full tile meanwhile fetches its part of the next panel: `depth` places, `stride` bytes apart.
    """
    *result, left, panel, depth, row, column = arguments[:-2] if rows == _ROWS else arguments
    sums = _Sums(emit, result, (row, column), [rows, width])
    left = Cursor.at_start(emit, left)[row, 0]
    panel = Cursor(emit, panel.data, [depth.type(4 * width), depth.type(4)])
    with emit.loop(depth.type(0), depth) as k:
        if rows == _ROWS:
            address, stride = arguments[-2:]
            ahead = Cursor(emit, emit.builder.inttoptr(address, panel.address.type), [stride] * 2)
            ahead[k, 0].prefetch(cache=2)
        for (i, j), total in sums.totals.items():
            emit.add_product(total, emit.broadcast(left[i, k].load_scalar()), panel[k, j].load())
    sums.finish()


def _write_sparse(emit: Emitter, *arguments: Value) -> None:
    """The same for one row, over the listed terms from `first` to `stop`.

    Between one block of terms and the next, the sums wait in `partial`.
    """
    *result, panel, partial, places, factors, first, stop, resumes, ends, row, column = arguments
    builder = emit.builder
    sums = _Sums(emit, result, (row, column), [1, _SPARSE_WIDTH])
    strides = [row.type(4 * _SPARSE_WIDTH), row.type(4)]
    panel, partial = Cursor(emit, panel.data, strides), Cursor(emit, partial.data, strides)[row, 0]
    with builder.if_then(resumes):
        for place, total in sums.totals.items():
            builder.store(partial[place].load(), total)
    with emit.loop(first, stop) as term:
        k, factor = (builder.load(builder.gep(each.data, [term])) for each in (places, factors))
        k, factor = builder.zext(k, row.type), emit.broadcast(factor)
        for (_, j), total in sums.totals.items():
            emit.add_product(total, factor, panel[k, j].load())
    with builder.if_else(ends) as (last, earlier):
        with last:
            sums.finish()
        with earlier:
            for place, total in sums.totals.items():
                partial[place].store(builder.load(total))


def _write_copy(emit: Emitter, *arguments: Value) -> None:
    """out[k, j] = source[k, column + j], for every k and j of `out`."""
    out, source, column = arguments
    builder = emit.builder
    rows, columns = (builder.extract_value(source.shape, axis) for axis in (0, 1))
    width, remaining = builder.extract_value(out.shape, 1), builder.sub(columns, column)
    out, source = Cursor.at_start(emit, out), Cursor.at_start(emit, source)[0, column]
    with emit.loop(rows.type(0), rows) as k, emit.loop(width.type(0), width, LANES) as j:
        source[k, j][_AHEAD, 0].prefetch()
        out[k, j].store(source[k, j].load(emit.first_lanes(builder.sub(remaining, j))))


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


def _write_terms(emit: Emitter, *arguments: Value) -> None:
    """Lists the numbers of `row` that are not zero, and their columns, eight at a time."""
    places, factors, ends, left, table, part, row, first, stop = arguments
    builder = emit.builder
    numbers, indices = ir.VectorType(ir.FloatType(), 8), ir.VectorType(ir.IntType(32), 8)

    def eight(array: Value, first: Value, kind: ir.Type) -> Value:
        return builder.bitcast(builder.gep(array.data, [first]), kind.as_pointer())

    end = builder.gep(ends.data, [part])
    count = emit.variable(builder.load(end))
    values = Cursor.at_start(emit, left)[row, 0]
    with emit.loop(first, stop, 8) as k:
        found = builder.load(builder.bitcast(values[0, k].address, numbers.as_pointer()), align=4)
        bits = builder.bitcast(builder.fcmp_unordered("!=", found, numbers(None)), ir.IntType(8))
        pattern = builder.zext(bits, stop.type)
        offsets = builder.load(eight(table, builder.mul(pattern, stop.type(8)), indices), align=4)
        packed = numbers(None)
        for lane in map(ir.IntType(32), range(8)):  # LLVM makes one shuffle of this where it can
            number = builder.extract_element(found, builder.extract_element(offsets, lane))
            packed = builder.insert_element(packed, number, lane)
        base = builder.insert_element(indices(None), builder.trunc(k, ir.IntType(32)), k.type(0))
        columns = builder.add(offsets, builder.shuffle_vector(base, base, indices(None)))
        so_far = builder.load(count)
        builder.store(columns, eight(places, so_far, indices), align=4)
        builder.store(packed, eight(factors, so_far, numbers), align=4)
        builder.store(builder.add(so_far, builder.ctpop(pattern)), count)
    builder.store(builder.load(count), end)


_dense, _dense_two, _dense_one = (
    tile(_write_dense, rows=rows, width=_DENSE_WIDTH) for rows in (_ROWS, 2, 1)
)
_thin, _thin_one = (tile(_write_dense, rows=rows, width=LANES) for rows in (_THIN_ROWS, 1))
_sparse, _copy, _flip, _terms = map(tile, (_write_sparse, _write_copy, _write_flip, _write_terms))


@njit(inline="always")
def _buffer(rows: int, columns: int) -> Floats:
    """It starts on a cache line, and has room for whole squares of a transposed matrix."""
    rows = -(-rows // LANES) * LANES
    memory = np.empty(rows * columns + 16, np.float32)
    start = (64 - np.intp(memory.ctypes.data) % 64) % 64 // 4
    return memory[start : start + rows * columns].reshape(rows, columns)


@njit(inline="always")
def _share_nonzero(matrix: Floats) -> float:
    nonzero = 0
    sampled = range(0, len(matrix), len(matrix) // 8 + 1)
    for i in sampled:
        for k in range(matrix.shape[1]):
            nonzero += matrix[i, k] != 0
    return nonzero / max(1, len(sampled) * matrix.shape[1])


@njit(inline="always")
def _nonzero_terms(
    left: Floats, rows: int, depth: int, block: int
) -> tuple[Integers, Floats, Integers]:
    """Their columns and values, by block of columns and then by row, and where each part ends."""
    places, factors = np.empty(rows * depth + 8, np.int32), np.empty(rows * depth + 8, np.float32)
    ends, part = np.zeros(rows * -(-depth // block) + 1, np.intp), 0
    for first in range(0, depth, block):
        stop = min(first + block, depth)
        for i in range(rows):
            part += 1
            ends[part] = ends[part - 1]
            _terms((places, factors, ends, left, _NONZERO_PLACES), (part, i, first, stop & -8))
            for k in range(stop & -8, stop):
                places[ends[part]], factors[ends[part]] = k, left[i, k]
                ends[part] += left[i, k] != 0
    return places, factors, ends


@njit(inline="always")
def _next_panel(right: Floats, flip: bool, column: int, part: int, parts: int) -> tuple[int, int]:
    """The address and stride of one part of the memory from which that panel will be copied."""
    address, row_bytes = int(np.intp(right.ctypes.data)), 4 * right.shape[1]
    if not flip:
        return address + 4 * column + min(32 * part, 4 * _DENSE_WIDTH), row_bytes
    stride = 4 * _DENSE_WIDTH // parts + 1
    return address + column * row_bytes + part * stride * right.shape[1], stride


@njit(inline="always")
def _fill(panel: Floats, right: Floats, flip: bool, column: int) -> None:
    """Copies the right matrix's columns from `column` on, as many as `panel` has."""
    if flip:
        for j in range(0, panel.shape[1], LANES):
            _flip((panel, right), (column + j, j))
    else:
        _copy((panel, right), (column,))


@njit(inline="always")
def _sparse_columns(
    result: _Result, left: Floats, right: Floats, flip: bool, depth: int, stop: int, share: float
) -> None:
    """The result's columns up to `stop`, where that `share` of `left` is not zero."""
    rows, block = len(result[0]), max(_LEAST_BLOCK, int(_BLOCK_TERMS / (share + 1e-3)) & -8)
    places, factors, ends = _nonzero_terms(left, rows, depth, block)
    panel = _buffer(depth, _SPARSE_WIDTH)
    operands = (*result, panel, _buffer(rows, _SPARSE_WIDTH), places, factors)
    for column in range(0, stop, _SPARSE_WIDTH):
        _fill(panel, right, flip, column)
        part = 0
        for k in range(0, depth, block):
            for i in range(rows):
                terms = ends[part], ends[part + 1], k > 0, k + block >= depth
                _sparse(operands, (*terms, i, column))
                part += 1


@njit(inline="always")
def _dense_columns(
    result: _Result, left: Floats, right: Floats, flip: bool, depth: int, first: int
) -> None:
    """The result's columns from `first` on."""
    rows, columns = result[0].shape
    panel = _buffer(depth, _DENSE_WIDTH)
    operands, thin = (*result, left, panel), first
    for column in range(first, columns - _DENSE_WIDTH + LANES, _DENSE_WIDTH):
        thin = column + _DENSE_WIDTH
        _fill(panel, right, flip, column)
        for i in range(0, rows - _ROWS + 1, _ROWS):
            ahead = _next_panel(right, flip, thin, i // _ROWS, rows // _ROWS)
            _dense(operands, (depth, i, column, *ahead))
        for i in range(rows - rows % _ROWS, rows - 1, 2):
            _dense_two(operands, (depth, i, column))
        if rows % 2:
            _dense_one(operands, (depth, rows - 1, column))
    for column in range(thin, columns, LANES):
        _fill(panel.reshape(-1, LANES), right, flip, column)
        for i in range(0, rows - _THIN_ROWS + 1, _THIN_ROWS):
            _thin(operands, (depth, i, column))
        for i in range(rows - rows % _THIN_ROWS, rows):
            _thin_one(operands, (depth, i, column))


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
    out = _buffer(rows, columns)[:rows]
    share = _share_nonzero(left) if columns >= _SPARSE_WIDTH and depth else 1
    sparse_columns = columns - columns % _SPARSE_WIDTH if share < _MOST_NONZERO else 0
    if flip_left:
        # An odd number of cache lines apart, rows do not evict each other.
        flipped = _buffer(rows, ((depth + 15) // 16 | 1) * 16)
        for k in range(0, depth, LANES):
            _flip((flipped, left), (k, k))
        left = flipped
    result = out, start, floor, gate, 4 * columns * (len(start) > 1), len(gate) > 0
    if sparse_columns:
        _sparse_columns(result, left, right, flip_right, depth, sparse_columns, share)
    if sparse_columns < columns:
        _dense_columns(result, left, right, flip_right, depth, sparse_columns)
    return out
