"""The neighbour graph as a symmetric sparse matrix W."""

import numpy as np
from pydantic import Field

from sugar_cli.core.arrays import Arrays, Rows
from sugar_cli.methods.base import Settings


class AffinitySettings(Settings):
    heat: float | None = Field(None, gt=0)  # if set, nearer neighbours get more weight

    def affinity(self, graph: Arrays) -> Rows:
        """The matrix W, in which two rows are joined if either is a neighbour of the other.

        An edge has the weight 1 or, with `heat`, exp(−d² / (heat · the mean d² among neighbours)).
        """
        from scipy import sparse  # imported late, as planning does not need it

        neighbours, distances = graph["neighbours"], graph["distances"].astype(np.float64)
        rows, count = neighbours.shape
        scale = self.heat * (distances.mean() or 1) if self.heat else np.inf
        # The lower limit keeps an outlier's degree above zero, so that it can be divided by.
        weights = np.exp(np.maximum(-distances / scale, -50))
        places = np.repeat(np.arange(rows), count), neighbours.ravel()
        directed = sparse.csr_array((weights.ravel(), places), shape=(rows, rows))
        return directed.maximum(directed.T)
