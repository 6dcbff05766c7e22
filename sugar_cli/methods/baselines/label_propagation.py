"""Label propagation: minimise Σ W_ij ‖f_i − f_j‖², with f fixed on the labelled rows.

That is the slides' objective as λ → 0. It is solved by Zhu and Ghahramani's iteration: every row
takes the weighted mean of its neighbours' scores, and then the labelled rows are reset.
scikit-learn's `LabelPropagation` does the same, but its releases differ on sparse graphs.
"""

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
from sugar_cli.methods.baselines.transduction import labelled_classes, transductive_predictor
from sugar_cli.methods.graph.affinity import AffinitySettings
from sugar_cli.methods.graph.neighbours import GraphSettings, NeighbourGraph

_MAX_ITERATIONS = 5_000
_TOLERANCE = 1e-5  # on the mean change of a row in one iteration


def propagate(affinity: Rows, known: Supervision) -> tuple[Floats, int]:
    """The scores f, with a column for each class that has a label, and the iterations taken."""
    averaging = (affinity / affinity.sum(axis=1)[:, None]).tocsr()
    targets = known.labels[:, None] == np.unique(known.labels)
    scores = np.zeros((affinity.shape[0], targets.shape[1]))
    scores[known.rows] = targets
    iterations, change = 0, float(len(targets))
    while iterations < _MAX_ITERATIONS and change >= _TOLERANCE * len(scores):
        previous, scores = scores, averaging @ scores
        totals = scores.sum(axis=1, keepdims=True)
        scores /= np.where(totals > 0, totals, 1)  # no label has reached some rows yet
        scores[known.rows] = targets
        iterations, change = iterations + 1, np.abs(scores - previous).sum()
    return scores, iterations


class PropagationSettings(AffinitySettings, GraphSettings):
    # Scale each class's scores to its share of the labels. With few labels they are nearly flat,
    # and the class with the best-connected labels would take most rows.
    class_mass: bool = True


class Propagation(PropagationSettings, Stage):
    """Its parent is a `NeighbourGraph`. A new row gets the mean scores of its neighbours."""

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

        predict = transductive_predictor(
            x, np.arange(len(x)), classes[scores.argmax(axis=1)], predict_new
        )
        return Outcome(metrics={"iterations": iterations}, predict=predict)

    def cost(self, shape: Shape) -> Cost:
        edges = 2 * shape.rows * self.neighbours
        # Uneven weights create weak edges, which labels take more iterations to cross.
        iterations = (40 if self.heat else 5) * shape.rows / max(1, shape.labels)
        spreading = 12 * min(_MAX_ITERATIONS, iterations) * edges * (shape.class_count + 8)
        predicting = shape.rows * (100 + shape.valid_rows) * shape.features
        return Cost(cost.product_seconds(spreading + predicting), 48 * edges)


class LabelPropagation(PropagationSettings, Method):
    def stages(self) -> tuple[Stage, ...]:
        return NeighbourGraph.from_method(self), Propagation.from_method(self)
