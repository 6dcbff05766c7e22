from itertools import islice

import numpy as np
import pytest

from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.embednn import pair_sources


def drawn(batches, similar):
    """The rows and the weight of each pair of that kind, in 200 batches."""
    return [
        (batch.rows[i], batch.rows[j], weight)
        for batch in islice(batches, 200)
        for i, j, weight, alike in zip(
            batch.first, batch.second, batch.weights, batch.similar, strict=True
        )
        if alike == similar
    ]


@pytest.mark.parametrize("size", [1, 4])
def test_a_graph_gives_its_edges_with_heat_weights_and_random_dissimilar_rows(size):
    graph = {"neighbours": np.array([[1], [0], [1]]), "distances": np.array([[1.0], [1], [4]])}
    batches = pair_sources.from_graph(graph, 0.5, size, np.random.default_rng(0))
    assert set(drawn(batches, True)) == {(0, 1, np.exp(-1)), (1, 0, np.exp(-1)), (2, 1, np.exp(-4))}
    assert set(drawn(batches, False)) == {(i, j, 0) for i in range(3) for j in range(3)}


def test_a_sequence_pairs_each_row_with_the_next():
    batches = pair_sources.from_sequence(4, 3, np.random.default_rng(0))
    assert set(drawn(batches, True)) == {(0, 1, 1), (1, 2, 1), (2, 3, 1)}


@pytest.mark.parametrize("similar", [[True, False, False], [True] * 3, [False] * 3])
def test_given_pairs_stay_similar_or_dissimilar(similar):
    pairs, similar, none = np.array([[0, 1], [2, 3], [4, 1]]), np.array(similar), np.empty(0, int)
    known = Supervision(none, none, 0, pairs, similar)
    batches = pair_sources.from_given(known, 5, 2, np.random.default_rng(0))
    assert set(drawn(batches, True)) == {(*pair, 1) for pair in pairs[similar]}
    unlike = pairs[~similar] if not similar.all() else np.ndindex(5, 5)
    assert set(drawn(batches, False)) == {(*pair, 0) for pair in unlike}
