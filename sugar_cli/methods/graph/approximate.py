"""An approximate nearest-row search, by the inverted-file index of Faiss.

k-means divides the points into cells, and a row is compared only with the points of its nearest
cells. The rows are searched in fixed blocks, so the result is the same on any number of cores.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.parallel import each
from sugar_cli.methods.base import Progress, no_progress
from sugar_cli.methods.nn.batches import blocks

NOT_FOUND = -1
_CELLS_PER_ROOT = 4  # times the square root of the number of points
_PROBED_CELLS = 8
_ROUNDS = 5
_MOST_COMPARED = 4  # times the usual number of points, as copies of one point can fill a huge cell


def roughly_nearest(
    rows: Floats, points: Floats, random: np.random.Generator, progress: Progress = no_progress
) -> Integers:
    """For each row, the place of a point that is usually its nearest, or rarely `NOT_FOUND`."""
    centre, columns = points.mean(axis=0), points.shape[1]  # centring keeps float32's digits
    cells = min(len(points), round(_CELLS_PER_ROOT * math.sqrt(len(points))))
    with _faiss() as faiss:
        index = faiss.IndexIVFFlat(faiss.IndexFlatL2(columns), columns, cells)
        index.cp.seed, index.cp.niter = int(random.integers(2**31)), _ROUNDS
        index.cp.min_points_per_centroid = 1  # or it would print a warning
        index.nprobe = _PROBED_CELLS
        index.max_codes = _MOST_COMPARED * _PROBED_CELLS * len(points) // cells
        index.train(points - centre)
        index.add(points - centre)

    def search(block: slice) -> Integers:
        with _faiss():
            return index.search(rows[block] - centre, 1)[1][:, 0]

    return np.concatenate(each(search, blocks(len(rows)), progress))


@contextmanager
def _faiss() -> Iterator[Any]:
    """Faiss, which starts no threads from this one.

    It brings its own OpenMP, whose threads can crash beside another's on macOS. scikit-learn
    permits a second OpenMP in the process, so it is loaded first.
    """
    import sklearn  # noqa: F401, I001
    import faiss

    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield faiss
    finally:
        faiss.omp_set_num_threads(before)
