import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables import arrays as table_arrays
from sugar_cli.tables import reader as tables
from sugar_cli.tables import text as table_text
from sugar_cli.tables.reader import Stream, read_table

CLEAN = "name,leaf length,mass,kind\na,1.5,1200,007\nb,-2.25,30,\nc,0.5,4,NA\n"
X = [[1.5, 1200], [-2.25, 30], [0.5, 4]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
LINES = CLEAN.splitlines()


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": "\n".join(
        ",".join(f'"{cell}"' for cell in line.split(";")) for line in SEMICOLONS.splitlines()
    ),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR and a title": ("Trees\n\n" + CLEAN).replace("\n", "\r"),
    "CR and an empty first cell": "".join(f",{line}\r" for line in ["", *LINES]),
    "title in quotes on two lines": 'Trees, "of the\npark"\n' + CLEAN,
    "title with rows of numbers": "Year,2024,Site,3\nPlot,7,Visit,2\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "blank rows and decimal commas": SEMICOLONS.replace("\n", "\n; ; ;\n"),
    "spaces": CLEAN.replace(",", " , "),
    "header case": CLEAN.replace(LINES[0], " NAME,Leaf  Length ,Mass,Kind"),
    "title": "Trees of the park\n\n" + CLEAN,
    "padded title": "Trees,,,\n,,,\n" + CLEAN,
    "wide title": "Trees, shrubs, herbs, and more\n" + CLEAN,
    "title with a number": "Year;2024\n" + SEMICOLONS,
    "title that is a column's name": "Kind\n" + CLEAN,
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "empty label left off": CLEAN.replace("30,", "30"),
    "pandas' index": "\n".join(f"{i - 1 if i else ''},{line}" for i, line in enumerate(LINES)),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(write, way):
    clean = read_table(write(CLEAN, "clean.csv"), label="kind", id="name")
    table = read_table(path := write(SAVED[way]), label="kind", id="name")
    assert table.x.tolist() == X
    assert table.texts == {"label": ["007", "", "NA"], "id": ["a", "b", "c"]}
    assert [block.x.tolist() for block in Stream(path, clean.columns)] == [X]
    assert bool(table.source.remarks) == (way == "pandas' index")


def test_a_title_is_passed_over_with_no_names_to_go_by(write):
    table = read_table(write("My table\nmade in May\n\na,b,c\n1,2,3\n4,5,6\n7,8,9\n"))
    assert table.columns.features == ("a", "b", "c")
    assert table.places.tolist() == [5, 6, 7]


@pytest.mark.parametrize("header", ["0,1,2,kind", "400.5,401,402,kind"])
def test_columns_may_have_numbers_for_names(write, header):
    table = read_table(write(f"{header}\n1,2,3,a\n4,5,6,b\n"), label="kind")
    assert table.x.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_title_is_passed_over_above_the_names_that_pandas_gives(write):
    assert read_table(write("My table\n\n0,1\n1.5,1200\n-2.25,30\n0.5,4\n")).x.tolist() == X


def test_a_first_row_that_holds_the_labels_number_is_not_a_header(write):
    with pytest.raises(SugarError, match="line 1 has numbers where the names"):
        read_table(write("5.1,3,1.4\n4.9,3.5,2\n4.7,3.2,1\n"), label="3")


def test_a_class_given_as_the_label_does_not_make_its_row_the_header(write):
    with pytest.raises(SugarError, match="has no column 'NA'"):
        read_table(write(CLEAN), label="NA")


def test_a_cell_of_text_may_have_several_lines(write):
    table = read_table(write('a,b,kind\n1,2,"tall, old,\n3 stems, dry"\n3,4,y\n'), label="kind")
    assert table.texts["label"] == ["tall, old,\n3 stems, dry", "y"]


def test_a_decimal_comma_is_noticed_after_many_whole_numbers(write):
    table = read_table(write("a\tkind\n" + "1\tx.y\n" * 500 + "2,5\tz\n"), label="kind")
    assert table.x[-1, 0] == 2.5


def test_separators_within_labels_do_not_mislead(write):
    table = read_table(write('a,kind\n1,x;y;z\n2,"p,q|r"\n'), label="kind")
    assert table.texts["label"] == ["x;y;z", "p,q|r"]


WRONG = [
    ("", "has no rows"),
    (LINES[0], "has no rows of data"),
    ("T\n\n" + CLEAN.replace("\nb,-2.25", "\n\nb,tall"), "line 6, column 'leaf length': 'tall' is"),
    (CLEAN.replace("30", ""), "line 3, column 'mass': the value is missing. Fill"),
    (CLEAN.replace("30", "n/a"), r"line 3, column 'mass': the value is missing \('n/a'\)"),
    (CLEAN.replace("30", "1e300"), "line 3, column 'mass': '1e300' is past the limit"),
    ("name,a,kind\nx,TRUE,p\ny,FALSE,q\n", "line 2, column 'a': 'TRUE' .* Write the column as"),
    (SEMICOLONS.replace("1200", "1.200"), "line 2, column 'mass': '1.200' .* thousands"),
    ("name;a;kind\nx;950;p\ny;1.200;q\n", "line 3: '1.200' may have a decimal mark or a thousands"),
    ("name\ta\tkind\nx\t1,200\tp\n", "line 2: '1,200' may have a decimal mark or a thousands"),
    (CLEAN.replace("0.5", "0,5"), "line 4 has more cells than the header"),
    (CLEAN + "d,1,2,x\n" * 300 + "e,1,2,x,y,z\n", "line 305 has more cells than the header"),
    (CLEAN.replace("NA", '"NA'), "line 4: a quote is never closed"),
    (CLEAN + 'd,1,2,"\ne,3,4,"\n', "line 5: a quote is only closed on a later line"),
    (CLEAN.replace("30", "\uff13"), "line 3, column 'mass': '\uff13' is not a number. Correct"),
    (CLEAN.replace("leaf length", "MASS"), "columns 2 and 3 are both named 'MASS'"),
    (CLEAN.replace("kind", "sort"), "has no column 'kind'. Its columns are 'name', 'leaf length'"),
    ("1,2.5,3,a\n4,5,6,b\n", "line 1 has numbers where the names of the columns should be"),
    ("name,kind\na,b\n", "has no column of numbers"),
    (CLEAN.replace("NA", "é").encode("cp1252"), "is not UTF-8"),
    (CLEAN.encode("utf-16"), "is not UTF-8"),
]


@pytest.mark.parametrize(("text", "message"), WRONG, ids=[message for _, message in WRONG])
def test_a_mistake_is_named(write, text, message):
    with pytest.raises(SugarError, match=message):
        read_table(write(text), label="kind", id="name")


@pytest.mark.parametrize("bad", ["e,1,2,x,y,z", "e,?,2,x"])
def test_lines_are_counted_across_blocks(write, monkeypatch, bad):
    monkeypatch.setattr(table_text, "BLOCK_CELLS", 1)  # so 500 lines a block
    with pytest.raises(SugarError, match="line 502"):
        read_table(write(CLEAN + "d,1,2,x\n" * 497 + bad), label="kind", id="name")


@pytest.mark.parametrize(("limit", "value"), [("ROWS", 2), ("CELLS", 5), ("COLUMNS", 3)])
def test_a_table_past_a_limit_is_refused_before_its_values_are_read(
    write, monkeypatch, limit, value
):
    monkeypatch.setattr(tables, f"MAX_{limit}", value)
    with pytest.raises(SugarError, match="limit"):
        read_table(write(CLEAN.replace("1.5", "text")), label="kind", id="name")


def test_an_archive_gives_its_matrix_and_named_vectors(tmp_path):
    np.savez(tmp_path / "t.npz", X=X, y=[3.0, np.nan, -1], name=["a", "b", "c"], other=np.eye(2))
    table = read_table(tmp_path / "t.npz", label="y", id="name")
    assert table.x.tolist() == X
    assert table.texts == {"label": ["3", "", "-1"], "id": ["a", "b", "c"]}


def test_a_matrix_is_matched_by_order_with_or_without_its_label_column(tmp_path, write):
    np.save(tmp_path / "t.npy", np.column_stack(([1, 2, 1], X)))
    np.save(tmp_path / "new.npy", X)
    columns = read_table(tmp_path / "t.npy", label="1").columns
    for path in tmp_path / "t.npy", tmp_path / "new.npy", write("p,q\n1.5,1200\n-2.25,30\n0.5,4"):
        assert [block.x.tolist() for block in Stream(path, columns)] == [X]
    np.save(tmp_path / "new.npy", np.ones((3, 5)))
    with pytest.raises(SugarError, match="has 5 columns, but the training table had 2 features"):
        Stream(tmp_path / "new.npy", columns)


def test_the_id_is_found_where_it_has_moved_to_without_the_label(tmp_path):
    np.save(tmp_path / "t.npy", np.column_stack(([1, 2, 1], X, [7, 8, 9])))
    np.save(tmp_path / "new.npy", np.column_stack((X, [7, 8, 9])))
    columns = read_table(tmp_path / "t.npy", label="1", id="4").columns
    for name in "t.npy", "new.npy":
        (block,) = Stream(tmp_path / name, columns)
        assert (block.x.tolist(), block.texts) == (X, [["7", "8", "9"]])
    with pytest.raises(SugarError, match="must have the columns of the training table"):
        read_table(tmp_path / "new.npy", columns, label="1")


def test_pandas_names_from_0_are_not_taken_for_places_from_1(tmp_path, write):
    np.save(array := tmp_path / "t.npy", np.column_stack(([1, 2, 1], X)))
    text = write("0,1,2\n1,1.5,1200\n2,-2.25,30\n1,0.5,4\n")
    assert [block.x.tolist() for block in Stream(text, read_table(array, label="1").columns)] == [X]
    with pytest.raises(SugarError, match="has 3 columns, but the training table had 2 features"):
        Stream(array, read_table(text, label="2").columns)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": [[1, 2], [3, np.nan]]}, "row 2, column 2 .* nan is not a number"),
        ({"x": [1, 2]}, r"rows × columns, but holds \(2,\)"),
        ({"x": [["a"]]}, "real numbers"),
        ({"x": np.ones((0, 2))}, "has no rows"),
        ({"a": X, "b": X}, "Name the one to use `x`"),
        ({"x": np.array([[print]], object)}, "holds Python objects"),
    ],
)
def test_a_wrong_array_is_named(tmp_path, arrays, message):
    np.savez(tmp_path / "t.npz", **arrays)
    with pytest.raises(SugarError, match=message):
        read_table(tmp_path / "t.npz")


@pytest.mark.parametrize("name", ["t.npy", "t.npz"])
def test_an_array_file_that_is_cut_short_is_refused(tmp_path, name):
    path = tmp_path / name
    (np.save if name == "t.npy" else np.savez)(path, X)
    content = path.read_bytes()
    for size in 0, 4, 20, len(content) - 1:
        path.write_bytes(content[:size])
        with pytest.raises(SugarError, match="damaged"):
            read_table(path)


def test_an_archive_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(table_arrays, "MAX_ARCHIVE_BYTES", 10_000)
    np.savez_compressed(tmp_path / "t.npz", x=np.zeros((100, 100)))
    with pytest.raises(SugarError, match="unpacks to more than the limit"):
        read_table(tmp_path / "t.npz")
