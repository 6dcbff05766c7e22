from itertools import islice

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from sugar_cli.core.errors import SugarError
from sugar_cli.core.supervision import Supervision
from sugar_cli.methods.embednn import pair_sources
from sugar_cli.methods.graph import neighbours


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


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("metric", "exact", "scale"), [("euclidean", "sqeuclidean", 1), ("cosine", "cosine", 2)]
)
def test_the_graph_in_blocks_is_that_of_all_distances(monkeypatch, form, metric, exact, scale):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 7 * 50)
    x = np.random.default_rng(0).normal(size=(50, 8)).astype(np.float32)
    table = scale * cdist(x, x, exact)
    np.fill_diagonal(table, np.inf)
    indices, distances = neighbours.nearest(form(x), 4, metric)
    np.testing.assert_array_equal(indices, table.argsort(axis=1)[:, :4])
    np.testing.assert_allclose(distances, np.sort(table, axis=1)[:, :4], atol=1e-4)


def test_a_row_is_not_its_own_neighbour_even_among_copies():
    indices, distances = neighbours.nearest(np.ones((3, 2), np.float32), 10, "cosine")
    assert indices.tolist() == [[1, 2], [0, 2], [0, 1]]
    assert np.isfinite(distances).all()


def test_documents_that_share_no_word_are_not_neighbours():
    x = sparse.csr_array(np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]], np.float32))
    assert neighbours.nearest(x, 2, "cosine")[0].tolist() == [[1, 0], [0, 1], [2, 2], [3, 3]]


def test_an_offset_changes_no_neighbour():
    x = np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32) + 1e4
    np.testing.assert_array_equal(neighbours.nearest(x, 3)[0], neighbours.nearest(x - 1e4, 3)[0])


def test_too_many_rows_for_a_graph_are_refused():
    with pytest.raises(SugarError, match="200,000 rows"):
        neighbours.nearest(np.zeros((200_001, 1), np.float32), 10)


@pytest.mark.parametrize("size", [1, 4])
def test_a_graph_gives_its_edges_with_heat_weights_and_random_strangers(size):
    graph = {"neighbours": np.array([[1], [0], [1]]), "distances": np.array([[1.0], [1], [4]])}
    batches = pair_sources.from_graph(graph, 0.5, size, np.random.default_rng(0))
    assert set(drawn(batches, True)) == {(0, 1, np.exp(-1)), (1, 0, np.exp(-1)), (2, 1, np.exp(-4))}
    assert set(drawn(batches, False)) == {(i, j, 0) for i in range(3) for j in range(3)}


def test_a_sequence_pairs_each_row_with_the_next():
    batches = pair_sources.from_sequence(4, 3, np.random.default_rng(0))
    assert set(drawn(batches, True)) == {(0, 1, 1), (1, 2, 1), (2, 3, 1)}


@pytest.mark.parametrize("similar", [[True, False, False], [True] * 3, [False] * 3])
def test_given_pairs_keep_their_verdicts(similar):
    pairs, similar, none = np.array([[0, 1], [2, 3], [4, 1]]), np.array(similar), np.empty(0, int)
    known = Supervision(none, none, 0, pairs, similar)
    batches = pair_sources.from_given(known, 5, 2, np.random.default_rng(0))
    assert set(drawn(batches, True)) == {(*pair, 1) for pair in pairs[similar]}
    unlike = pairs[~similar] if not similar.all() else np.ndindex(5, 5)
    assert set(drawn(batches, False)) == {(*pair, 0) for pair in unlike}
