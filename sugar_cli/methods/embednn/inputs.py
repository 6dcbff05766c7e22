"""The first layer's products with the training rows, in sparse form if most values are zero."""

import numpy as np

from sugar_cli.core.arrays import Floats, Integers, Rows
from sugar_cli.methods.compute.products import project, update
from sugar_cli.methods.nn.batches import blocks
from sugar_cli.methods.nn.network import Layer

_SPARSE_BELOW = 0.1  # the fraction of values that are not zero


class DenseInput:
    def __init__(self, x: Floats, layer: Layer) -> None:
        self.x, self.layer, self.rows = np.ascontiguousarray(x), layer, np.empty(0, np.int64)

    def forward(self, rows: Integers) -> Floats:
        """X Wᵀ for those rows."""
        self.rows = rows.astype(np.int64, copy=False)
        return project(self.x, self.layer.weights, self.rows)

    def update(self, errors: Floats) -> None:
        """W += EᵀX, for the rows of the last `forward`."""
        update(self.layer.weights, errors, self.x, rows=self.rows)

    def take(self, rows: Integers) -> Floats:
        return self.x[rows]


class SparseInput:
    def __init__(self, x: Rows, layer: Layer) -> None:
        from sugar_cli.methods.compute import sparse_kernels  # numba is slow to load

        self.kernels, self.x, self.rows = sparse_kernels, x, np.empty(0, np.int64)
        self.weights = np.array(layer.weights.T, order="C")
        layer.weights = self.weights.T

    def forward(self, rows: Integers) -> Floats:
        x, self.rows = self.x, rows
        return self.kernels.project(x.indptr, x.indices, x.data, rows, self.weights)

    def update(self, errors: Floats) -> None:
        x = self.x
        self.kernels.update(x.indptr, x.indices, x.data, self.rows, self.weights, errors)

    def take(self, rows: Integers) -> Floats:
        return self.x[rows].toarray()


def input_layer(x: Rows, layer: Layer) -> DenseInput | SparseInput:
    from scipy import sparse

    if isinstance(x, np.ndarray):
        sample = x[:: max(1, len(x) // 100)]
        if np.count_nonzero(sample) >= _SPARSE_BELOW * sample.size:
            return DenseInput(x, layer)
        x = sparse.vstack([sparse.csr_array(x[block]) for block in blocks(len(x))], "csr")
    return SparseInput(x, layer)
