import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.data.formats import UnreadableError
from sugar_cli.lab.data.matlab import read_mat
from tests.lab.data.samples import WEB_PAGE, mat, rows, write


def read(folder, content, name="text"):
    return read_mat(CATALOGUE[name], *write(folder, {"a.mat": content}))


@pytest.mark.parametrize(("name", "classes"), [("g50c", 2), ("uspst", 10)])
def test_classes_and_rows_are_numbered_from_0(tmp_path, name, classes):
    found, labelled = read(tmp_path, mat(name), name)
    assert_array_equal(found.x, rows(10, classes).x)
    assert_array_equal(found.y, rows(10, classes).y)
    assert labelled[[0, 9]].tolist() == [[0, 1, 2, 3], [0, 1, 2, 9]]


def test_sparse_rows_become_dense(tmp_path):
    found, _ = read(tmp_path, mat("text", X=sparse.csc_array(np.eye(10, 7))))
    assert found.x.dtype == np.float32
    assert_array_equal(found.x, np.eye(10, 7))


@pytest.mark.filterwarnings("error")
def test_a_repeated_variable_gives_no_warning(tmp_path):
    sound, header = mat("text"), 128
    assert len(read(tmp_path, sound + sound[header:])[0]) == 10


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"X": None}, "it has no variable X"),
        ({"X": "words"}, "X is not a matrix of numbers"),
        ({"X": np.full((10, 2), 1e300)}, "X has values that are not finite"),
        ({"y": np.ones(9)}, "it has 9 labels for 10 rows"),
        ({"y": np.arange(10) % 2}, "row 1 has the label 0, not one of -1, 1"),
        ({"idxLabs": np.ones((3, 1))}, "idxLabs has 3 splits, not 10"),
        ({"idxLabs": np.zeros((10, 1))}, "row numbers from 1 to 10"),
        ({"idxLabs": np.ones((10, 2))}, "has a row twice"),
        ({"idxLabs": np.tile(np.arange(1, 11), (10, 1))}, "leaves no row to test on"),
    ],
)
def test_wrong_content_is_explained(tmp_path, changes, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(tmp_path, mat("text", **changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda sound: b"", "it is empty"),
        (lambda sound: WEB_PAGE, "it is an HTML page"),
        (lambda sound: sound[:-9], "it is cut off"),
        (lambda sound: sound[:140] + bytes(40) + sound[180:], "it is not a MATLAB file"),
        (lambda sound: b"1,2,3\n" * 50, "it is not a MATLAB file"),
    ],
)
def test_a_damaged_file_is_explained(tmp_path, damage, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(tmp_path, damage(mat("text")))
