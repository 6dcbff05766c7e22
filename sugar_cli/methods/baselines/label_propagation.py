"""Label propagation: minimise Σ W_ij ‖f_i − f_j‖², with f fixed on the labelled rows.

That is the slides' objective as λ → 0. scikit-learn solves it, on our sparse graph.
"""

import warnings

import numpy as np

from sugar_cli.core.arrays import Arrays, Floats, Integers, Rows
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods import cost
from sugar_cli.methods.base import (
    Cost,
    Method,
    Outcome,
    Problem,
    Progress,
    Shape,
    Stage,
    Streams,
    no_progress,
)
from sugar_cli.methods.baselines.transduction import labelled_classes, recalling
from sugar_cli.methods.graph.affinity import AffinitySettings
from sugar_cli.methods.graph.neighbours import GraphSettings, NeighbourGraph

_MAX_ITERATIONS = 5_000
_TOLERANCE = 1e-5  # on the mean change of a row in one iteration


def propagate(affinity: Rows, known: Supervision) -> tuple[Floats, int]:
    """f, with a column for each class that has a label, and the iterations that it took."""
    from sklearn import exceptions, semi_supervised  # late, as it is slow to load

    rows = affinity.shape[0]
    labels = np.full(rows, -1)
    labels[known.rows] = known.labels
    # Releases of scikit-learn differ in how they normalise, but all leave such rows as they are.
    steps = (affinity / affinity.sum(axis=1)[:, None]).tocsr()
    solver = semi_supervised.LabelPropagation(
        lambda *_: steps, max_iter=_MAX_ITERATIONS, tol=_TOLERANCE * rows
    )
    with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
        solver.fit(np.zeros((rows, 1)), labels)
    return solver.label_distributions_, solver.n_iter_


class PropagationSettings(AffinitySettings, GraphSettings):
    # Scale each class's scores to its share of the labels. With few labels they are nearly flat,
    # and the class with the best-connected labels would take most rows.
    class_mass: bool = True


class Propagation(PropagationSettings, Stage):
    """Needs a `NeighbourGraph` as the parent. A new row takes the mean f of its neighbours."""

    kind = "label-propagation"
    revision = 1

    def run(
        self, problem: Problem, parent: Arrays, streams: Streams, progress: Progress = no_progress
    ) -> Outcome:
        x, known = np.asarray(problem.x), problem.supervision
        classes = labelled_classes(known, "Label propagation")
        scores, iterations = propagate(self.affinity(parent), known)
        if self.class_mass:
            scores *= np.bincount(known.labels)[classes] / scores.sum(axis=0)

        def predict_new(asked: Floats) -> Integers:
            from sklearn.neighbors import NearestNeighbors

            search = NearestNeighbors(n_neighbors=min(self.neighbours, len(x)), metric=self.metric)
            nearest = search.fit(x).kneighbors(asked, return_distance=False)
            return classes[scores[nearest].sum(axis=1).argmax(axis=1)]

        predict = recalling(x, np.arange(len(x)), classes[scores.argmax(axis=1)], predict_new)
        return Outcome(metrics={"iterations": iterations}, predict=predict)

    def cost(self, shape: Shape) -> Cost:
        edges = 2 * shape.rows * self.neighbours
        # Uneven weights leave weak links, which labels are slow to cross.
        iterations = (40 if self.heat else 5) * shape.rows / max(1, shape.labels)
        spreading = 12 * min(_MAX_ITERATIONS, iterations) * edges * (shape.class_count + 8)
        predicting = shape.rows * (100 + shape.valid_rows) * shape.features
        return Cost(cost.product_seconds(spreading + predicting), 48 * edges)


class LabelPropagation(PropagationSettings, Method):
    def stages(self) -> tuple[Stage, ...]:
        return NeighbourGraph.reading(self), Propagation.reading(self)
