"""The Laplacian SVM: ½‖w‖² + C Σ_labelled max(0, 1 − y f) + ½ r fᵀLf, one against one.

f holds the scores of all the training rows, without the bias, and L is a power of the normalised
Laplacian I − D^(−½) W D^(−½). The first and last terms together are the norm of another kernel,
K(I + rLK)⁻¹ = K − K(I + rLK)⁻¹ rLK, so an ordinary SVM on that kernel solves the problem.
"""

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Floats, Integers
from sugar_cli.core.errors import DivergedError, SugarError
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Method,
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
from sugar_cli.methods.baselines.transduction import labelled_classes, transductive_predictor
from sugar_cli.methods.graph.affinity import AffinitySettings
from sugar_cli.methods.graph.neighbours import GraphSettings, NeighbourGraph
from sugar_cli.methods.nn.batches import map_blocks

MAX_ROWS = 8_000  # deforming their kernel takes 2.5 GB


class DeformationSettings(AffinitySettings):
    gamma: float = Field(0.02, gt=0)
    graph_weight: float = Field(100.0, ge=0, le=1e9)  # r
    laplacian_power: int = Field(1, ge=1, le=10)


class DeformedKernel(DeformationSettings, Stage):
    """From a `NeighbourGraph`, computes `deformation` = (I + rLK)⁻¹ and `kernel` = K times it."""

    kind = "deformed-kernel"
    revision = 1

    @property
    def reads_labels(self) -> bool:
        return False

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        if len(problem.x) > MAX_ROWS:
            raise SugarError(
                f"A LapSVM takes at most {MAX_ROWS:,} rows, not {len(problem.x):,}. "
                "Set `train_rows`."
            )
        # In float32, a large r would magnify rounding until the kernel was not positive definite.
        x = np.asarray(problem.x, np.float64)
        kernel, affinity = rbf(x, x, self.gamma), self.affinity(parent)
        scales = affinity.sum(axis=1) ** -0.5
        normalised = (affinity * scales * scales[:, None]).tocsr()
        system = self.graph_weight * kernel
        for _ in range(self.laplacian_power):
            system -= normalised @ system
        system[np.diag_indices(len(x))] += 1
        if not np.isfinite(system.sum()):
            raise DivergedError("The LapSVM's kernel is not finite: scale the data.")
        deformation = np.linalg.inv(system)
        arrays = {"deformation": deformation, "kernel": kernel @ deformation}
        return Outcome({name: values.astype(np.float32) for name, values in arrays.items()})

    def cost(self, shape: Shape) -> Cost:
        cells = shape.rows**2
        products = cells * (shape.features + 6 * shape.rows + 500 * self.laplacian_power)
        return Cost(cost.product_seconds(products), 40 * cells + 8 * shape.rows * shape.features)


class MarginSettings(Settings):
    gamma: float = Field(0.02, gt=0)
    c: float = Field(1000.0, gt=0, le=1e6)


class LaplacianMachine(MarginSettings, Stage):
    """Trains the SVM. Its parent is a `DeformedKernel`."""

    kind = "lapsvm"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        from sklearn.svm import (
            SVC,
        )  # imported late, as it is slow to load and planning does not need it

        x, known = np.asarray(problem.x), problem.supervision
        labelled_classes(known, "A LapSVM")
        kernel = parent["kernel"][:, known.rows]
        machine = SVC(C=self.c, kernel="precomputed").fit(kernel[known.rows], known.labels)

        def predict_new(asked: Floats) -> Integers:
            deformation = parent["deformation"][:, known.rows]
            return machine.predict(map_blocks(lambda b: rbf(b, x, self.gamma) @ deformation, asked))

        return Outcome(
            metrics={"support_vectors": len(machine.support_)},
            predict=transductive_predictor(
                x, np.arange(len(x)), machine.predict(kernel), predict_new
            ),
        )

    def cost(self, shape: Shape) -> Cost:
        a_row = 600 * shape.labels + (100 + shape.valid_rows) * shape.features
        return Cost(cost.product_seconds(shape.rows * a_row), 8 * shape.rows**2)


class LaplacianSvm(MarginSettings, DeformationSettings, GraphSettings, Method):
    def stages(self) -> tuple[Stage, ...]:
        kinds = NeighbourGraph, DeformedKernel, LaplacianMachine
        return tuple(kind.from_method(self) for kind in kinds)
