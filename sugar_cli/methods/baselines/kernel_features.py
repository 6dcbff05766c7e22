"""Features φ(x) with φ(x)·φ(y) ≈ exp(−γ‖x − y‖²), which turn a linear SVM into a kernel SVM.

Let K = VΛVᵀ be the kernel matrix of a set B of basis rows. Then φ(x) = Λ^(−½) Vᵀ k(B, x), using the
leading eigenvalues. This is Nyström's approximation. It is exact on B if no eigenvalue is dropped.
"""

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats
from sugar_cli.core.errors import DivergedError
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Outcome,
    Problem,
    Progress,
    Settings,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.baselines.svm import rbf
from sugar_cli.methods.baselines.transduction import sample
from sugar_cli.methods.nn.batches import map_blocks

MAX_BASIS_ROWS = 8_000  # decomposing their kernel takes 2 GB
MAX_UNLABELLED_ROWS = 100_000
_SMALLEST = 1e-7  # relative to the largest eigenvalue; smaller ones are float32 rounding error


class FeatureSettings(Settings):
    gamma: float = Field(0.02, gt=0)
    unlabelled_rows: int = Field(10_000, ge=1, le=MAX_UNLABELLED_ROWS)
    basis_rows: int = Field(3_000, ge=1, le=MAX_BASIS_ROWS)
    components: int = Field(1_000, ge=1, le=MAX_BASIS_ROWS)

    def sizes(self, shape: Shape) -> tuple[int, int, int]:
        """The numbers of rows, basis rows and components that a problem gets."""
        rows = min(shape.rows, self.unlabelled_rows)
        return rows, min(rows, self.basis_rows), min(rows, self.basis_rows, self.components)

    def expand(self, x: Floats, basis: Floats, weights: Floats) -> Floats:
        """The product of the kernel matrix k(x, B) and `weights`."""
        return map_blocks(lambda block: rbf(block, basis, self.gamma) @ weights, x)


class KernelFeatures(FeatureSettings, Stage):
    """Computes the `features` of a sample of `rows`. `basis` and `projection` map other rows."""

    kind = "kernel-features"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x = np.asarray(problem.x)
        rows = sample(len(x), self.unlabelled_rows, streams.batches)
        basis = rows[sample(len(rows), self.basis_rows, streams.batches)]
        kernel = rbf(x[basis], x[basis], self.gamma)
        if not np.isfinite(kernel.sum()):
            raise DivergedError("The kernel is not finite: scale the data.")
        values, vectors = np.linalg.eigh(kernel.astype(np.float64))
        progress(0.7)
        kept = np.flatnonzero(values > _SMALLEST * values[-1])[-self.components :]
        values, vectors = values[kept], vectors[:, kept]
        # LAPACK's choice of sign differs between machines.
        vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(kept))])
        projection = (vectors / np.sqrt(values)).astype(np.float32)
        features = self.expand(x[rows], x[basis], projection)
        arrays = {"rows": rows, "basis": basis, "projection": projection, "features": features}
        return Outcome(arrays)

    def cost(self, shape: Shape) -> Cost:
        rows, basis, components = self.sizes(shape)
        products = (rows + basis) * basis * (shape.features + components + 200) + 8 * basis**3
        return Cost(cost.product_seconds(products), 36 * basis**2 + 4 * rows * components)
