import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from sugar_cli.core.errors import SugarError
from sugar_cli.methods.graph import search


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("metric", "exact", "scale"), [("euclidean", "sqeuclidean", 1), ("cosine", "cosine", 2)]
)
def test_the_graph_in_blocks_is_that_of_all_distances(monkeypatch, form, metric, exact, scale):
    monkeypatch.setattr(search, "BLOCK_CELLS", 7 * 50)
    x = np.random.default_rng(0).normal(size=(50, 8)).astype(np.float32)
    table = scale * cdist(x, x, exact)
    np.fill_diagonal(table, np.inf)
    indices, distances = search.nearest(form(x), 4, metric)
    np.testing.assert_array_equal(indices, table.argsort(axis=1)[:, :4])
    np.testing.assert_allclose(distances, np.sort(table, axis=1)[:, :4], atol=1e-4)


def test_a_row_is_not_its_own_neighbour_even_among_copies():
    indices, distances = search.nearest(np.ones((3, 2), np.float32), 10, "cosine")
    assert indices.tolist() == [[1, 2], [0, 2], [0, 1]]
    assert np.isfinite(distances).all()


def test_documents_that_share_no_word_are_not_neighbours():
    x = sparse.csr_array(np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1], [0, 0, 0]], np.float32))
    assert search.nearest(x, 2, "cosine")[0].tolist() == [[1, 0], [0, 1], [2, 2], [3, 3]]


def test_an_offset_changes_no_neighbour():
    x = np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32) + 1e4
    np.testing.assert_array_equal(search.nearest(x, 3)[0], search.nearest(x - 1e4, 3)[0])


def test_too_many_rows_for_a_graph_are_refused():
    with pytest.raises(SugarError, match="200,000 rows"):
        search.nearest(np.zeros((200_001, 1), np.float32), 10)


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize(("rows", "count"), [(2, 1), (11, 10), (33, 3), (700, 3)])
def test_the_grouped_search_finds_the_true_neighbours(rows, count, quick):
    points = np.random.default_rng(rows).normal(size=(rows, 4)).astype(np.float32)
    table = cdist(points, points, "sqeuclidean") + np.diag(np.full(rows, np.inf))
    indices, distances = search.nearest(points, count, quick=quick)
    np.testing.assert_array_equal(indices, table.argsort(axis=1)[:, :count])
    np.testing.assert_allclose(distances, np.sort(table, axis=1)[:, :count], atol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("count", [1, 10, 150])
def test_ties_fall_as_in_a_plain_partition_of_all_distances(form, count):
    """Stored trials depend on this. Small integers make every distance exact."""
    x = np.random.default_rng(count).integers(-1, 2, size=(1500, 6)).astype(np.float32)
    table = np.vecdot(x, x) - 2 * x @ x.T
    np.fill_diagonal(table, np.inf)
    chosen = np.argpartition(table, count - 1, axis=1)[:, :count]
    expected = [sorted(found, key=lambda j: (table[i, j], j)) for i, found in enumerate(chosen)]
    np.testing.assert_array_equal(search.nearest(form(x), count)[0], expected)


def with_some_ties(rows, seed):
    """Half of the rows lie on a coarse grid, and the others have no ties."""
    x = np.random.default_rng(seed).normal(size=(rows, 4))
    x[::2] = x[::2].round()
    return x


@pytest.mark.parametrize(("rows", "count"), [(11, 10), (33, 3), (700, 20)])
def test_the_compiled_search_breaks_ties_as_numpys_does(monkeypatch, rows, count):
    """Stored trials and models depend on this."""
    x, new = with_some_ties(rows, 0), with_some_ties(50, 1)
    results = []
    for least in 0, 10_000:
        monkeypatch.setattr(search, "COMPILED_ROWS", least)
        among = search.nearest_among(new, x, count)
        own = search.nearest(x.astype(np.float32), count, quick=True)
        results.append([*own, *(np.sort(part, axis=1) for part in among)])
    np.testing.assert_equal(*results)
    exact = np.sort(cdist(new, x, "sqeuclidean"), axis=1)[:, :count]
    np.testing.assert_allclose(results[0][-1], exact, atol=1e-5)
