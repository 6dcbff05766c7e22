"""Jacobi sweeps on a sparse matrix, for a whole vector of columns at a time.

It neither reorders nor fuses its arithmetic, so it gives the numbers of `scipy_sweep`.
"""

from typing import Any

import numpy as np
from numba import njit
from scipy.sparse.csgraph import reverse_cuthill_mckee

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.methods.compute.caching import CAN_CACHE
from sugar_cli.methods.compute.simd import LANES, Cursor, Emitter, tile

_RUN = 1024


def sweep(matrix: Any, b: Floats, count: int) -> Floats:
    """u ← Wu + b, `count` times from u = b, for the CSR `matrix` W."""
    order = _quick_order(matrix)
    place, matrix = np.argsort(order), matrix[order]
    graph = (
        matrix.indptr.astype(np.int64),
        place[matrix.indices].astype(np.int32),
        np.float32(matrix.data),
    )
    u = np.empty_like(b)
    for start in range(0, b.shape[1], LANES):
        columns = slice(start, start + LANES)
        width = len(b[0, columns])
        own, old, new = (_aligned(len(b)) for _ in range(3))
        own[:, :width] = old[:, :width] = b[order, columns]
        u[order, columns] = _sweeps(*graph, own, old, new, count)[:, :width]
    return u


def _quick_order(matrix: Any) -> Integers:
    """Neighbours come close, to share the cache. Within a run, rows of one length come together,
    so that the processor can foresee where each ends.
    """
    near = reverse_cuthill_mckee(matrix, symmetric_mode=True)
    return near[np.lexsort((np.diff(matrix.indptr)[near], np.arange(len(near)) // _RUN))]


def _aligned(rows: int) -> Floats:
    memory = np.zeros((rows + 1) * LANES, np.float32)
    start = -memory.ctypes.data // 4 % LANES
    return memory[start : start + rows * LANES].reshape(rows, LANES)


def _write_row(
    emit: Emitter, columns: Any, weights: Any, b: Any, old: Any, new: Any, *place: Any
) -> None:
    build, (row, first, end), [total] = emit.builder, place, emit.zeros(1)
    with emit.loop(first, end) as edge:
        column, weight = (build.load(build.gep(each.data, [edge])) for each in (columns, weights))
        neighbour = Cursor.at_start(emit, old)[build.sext(column, edge.type), 0].load()
        product = build.fmul(emit.broadcast(weight), neighbour)
        build.store(build.fadd(build.load(total), product), total)
    own = Cursor.at_start(emit, b)[row, 0].load()
    Cursor.at_start(emit, new)[row, 0].store(build.fadd(build.load(total), own))


_row = tile(_write_row)


@njit(cache=CAN_CACHE, nogil=True)
def _sweeps(
    starts: Integers,
    columns: Integers,
    weights: Floats,
    b: Floats,
    old: Floats,
    new: Floats,
    count: int,
) -> Floats:
    for _ in range(count):
        for i in range(len(b)):
            _row((columns, weights, b, old, new), (i, starts[i], starts[i + 1]))
        old, new = new, old
    return old
