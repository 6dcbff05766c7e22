import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables import pairs as user_pairs
from sugar_cli.tables.reader import read_table

TABLE = "name,a\n007,1\n\n7,2\nNA,3\nd,4\n"


@pytest.fixture
def read(tmp_path):
    def read(text, id_name=None, labels=(-1,) * 4, table=TABLE, warn=print):
        (tmp_path / "pairs.csv").write_text(text)
        (tmp_path / "table.csv").write_text(table)
        rows = read_table(tmp_path / "table.csv", **{"id" if id_name else "other": "name"})
        pairs = user_pairs.read_pairs(tmp_path / "pairs.csv", rows, np.array(labels), warn)
        return np.column_stack((pairs.rows, pairs.similar)).tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1,2,similar\n3,4,dissimilar\n",
        "first,second,verdict\n1,2,similar\n4,3,dissimilar\n2,1,similar\n",
        "a,b,similar\n1,2,1\n3,4,0\n",
        "\ufeffMy pairs\r\n\r\nA;B;C\r\n1; 2; Similar \r\n;;\r\n3;4;DISSIMILAR;unsure\r\n",
        "verdict\ta\tb\nsimilar\t1\t2\ndissimilar\t3\t4\n",
    ],
)
def test_rows_are_numbered_from_one_and_each_pair_counts_once(read, text):
    assert read(text) == [[0, 1, 1], [2, 3, 0]]


def test_ids_are_text(read):
    assert read("007,NA,similar\n7,d,no\n", "name") == [[0, 2, 1], [1, 3, 0]]


def test_a_first_line_that_might_be_a_pair_is_not_dropped_in_silence(read):
    warnings = []
    assert read("x,y,similar\n7,d,similar\n", "name", warn=warnings.append) == [[1, 3, 1]]
    assert "line 1 names no row" in warnings[0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,2,similar\n\n2,1,dissimilar\n", {}, "line 3: .* contradicts line 1"),
        ("1,2,similar\n", {"labels": (0, 1, -1, -1)}, "line 1: .* contradicts their labels"),
        ("0,1,similar\n", {}, "line 1: '0' is not a row. .* from 1 to 4"),
        ("8,9,similar\n1,2,similar\n", {}, "line 1: '8' is not a row"),
        ("a,b,c\n7,zz,similar\n", {"id_name": "name"}, "line 2: 'zz' is not a row"),
        ("1,2,simlar\n", {}, "line 1: the third cell .* not 'simlar'"),
        ("1,2\n", {}, "line 1: the third cell"),
        ("2,2,similar\n", {}, "line 1: a row is paired with itself"),
        ("a,b,verdict\n", {}, "has no pairs"),
        ("7,d,yes\n", {"id_name": "name", "table": TABLE + "d,5\n"}, "line 7 has the id 'd'"),
    ],
)
def test_a_mistake_names_its_line(read, text, options, message):
    with pytest.raises(SugarError, match=message):
        read(text, **options)


def test_too_many_pairs_are_refused(read, monkeypatch):
    monkeypatch.setattr(user_pairs, "MAX_PAIRS", 2)
    with pytest.raises(SugarError, match="limit of 2 pairs"):
        read("1,2,similar\n" * 4)
