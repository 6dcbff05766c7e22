"""Random affine distortions of pictures, which shift, turn, scale and shear a `ColumnMap`."""

import numpy as np
from scipy.spatial import KDTree

from sugar_cli.core.arrays import Floats
from sugar_cli.methods.compute.row_kernels import resampled
from sugar_cli.methods.plus.column_map import ColumnMap

_POOL = 512  # warps; each row of a batch draws one of them
_SOURCES = 3  # a point between columns is interpolated from so many
_SHIFT = 0.7  # relative to the linear part


class Warps:
    """Each moves the map's points by about `size` times its radius. Other columns stay."""

    def __init__(
        self, layout: ColumnMap, features: int, size: float, random: np.random.Generator
    ) -> None:
        self.random, tree = random, KDTree(layout.points)
        self.sources = np.tile(np.arange(features, dtype=np.uint32)[:, None], (_POOL, 1, _SOURCES))
        self.weights = np.full(self.sources.shape, 1 / _SOURCES, np.float32)
        for sources, weights in zip(self.sources, self.weights, strict=True):
            moves = layout.points @ random.normal(size=(2, 2)) + random.normal(0, _SHIFT, 2)
            distances, nearest = tree.query(layout.points + size * moves, _SOURCES)
            closeness = 1 / (distances**2 + 1e-12)
            sources[layout.columns] = layout.columns[nearest]
            weights[layout.columns] = closeness / closeness.sum(axis=1, keepdims=True)

    def __call__(self, rows: Floats) -> Floats:
        drawn = self.random.integers(_POOL, size=len(rows))
        return resampled(rows, drawn, self.sources, self.weights)
