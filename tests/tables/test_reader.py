import gzip

import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables import reader as tables
from sugar_cli.tables.files import formats, lines, source
from sugar_cli.tables.reader import Options, Stream, read_table
from tests.tables.samples import streamed

CLEAN = "name,leaf length,mass,kind\na,1.5,1200,007\nb,-2.25,30,\nc,0.5,4,NA\n"
X = [[1.5, 1200], [-2.25, 30], [0.5, 4]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
LINES = CLEAN.splitlines()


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
    "a rule under the header": CLEAN.replace("kind\n", "kind\n----,---,--,--\n"),
    "the header again": CLEAN.replace("\nc,", f"\n{LINES[0]}\nc,"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands points": SEMICOLONS.replace("1200", "1.200"),
    "R's spaces": 'name "leaf length" mass kind\na 1.5 1200 007\nb -2.25 30 ""\nc 0.5 4 NA\n',
    "pandas' index": "\n".join(f"{i - 1 if i else ''},{line}" for i, line in enumerate(LINES)),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(write, way):
    clean = read_table(write(CLEAN, "clean.csv"), label="kind", id="name")
    table = read_table(path := write(SAVED[way]), label="kind", id="name")
    assert table.x.numbers.tolist() == X
    assert table.texts == {"label": ["007", "", "NA"], "id": ["a", "b", "c"]}
    assert streamed(path, clean.columns).numbers.tolist() == X
    assert bool(table.source.remarks) == (way == "pandas' index")


def test_a_title_is_passed_over_with_no_names_to_go_by(write):
    table = read_table(write("My table\nmade in May\n\na,b,c\n1,2,3\n4,5,6\n7,8,9\n"))
    assert table.columns.feature_names == ["a", "b", "c"]
    assert table.places.tolist() == [5, 6, 7]


@pytest.mark.parametrize("header", ["0,1,2,kind", "400.5,401,402,kind"])
def test_columns_may_have_numbers_for_names(write, header):
    table = read_table(write(f"{header}\n1,2,3,a\n4,5,6,b\n"), label="kind")
    assert table.x.numbers.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_title_is_passed_over_above_the_names_that_pandas_gives(write):
    assert read_table(write("My table\n\n0,1\n1.5,1200\n-2.25,30\n0.5,4\n")).x.numbers.tolist() == X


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
    assert table.x.numbers[-1, 0] == 2.5


def test_separators_within_labels_do_not_mislead(write):
    table = read_table(write('a,kind\n1,x;y;z\n2,"p,q|r"\n'), label="kind")
    assert table.texts["label"] == ["x;y;z", "p,q|r"]


WRONG = [
    ("", "has no rows"),
    (LINES[0], "has no rows of data"),
    ("T\n\n" + CLEAN.replace("\nb,-2.25", "\n\nb,tall"), "line 6, column 'leaf length': 'tall' is"),
    (CLEAN.replace("30", "inf"), "line 3, column 'mass': 'inf' is past the limit"),
    (CLEAN.replace("30", "1e300"), "line 3, column 'mass': '1e300' is past the limit"),
    (SEMICOLONS.replace("0,5", "0.5"), "line 4, column 'leaf length': '0.5' .* decimal mark"),
    (CLEAN + 'd,2.7,1,x\ne,"3,141",1,x\n', "line 6, column 'leaf length': '3,141' does not go"),
    ("name;a;kind\nx;950;p\ny;1.200;q\n", "line 3, column 'a': '1.200' may have a decimal mark"),
    ("name\ta\tkind\nx\t1,200\tp\n", "line 2, column 'a': '1,200' may have a decimal mark"),
    (CLEAN.replace("0.5", "0,5"), "line 4 has more cells than the header"),
    (CLEAN + "d,1,2,x\n" * 300 + "e,1,2,x,y,z\n", "line 305 has more cells than the header"),
    (CLEAN.replace("NA", '"NA'), "line 4: a quote is never closed"),
    (CLEAN + 'd,1,2,"\ne,3,4,"\n', "line 5: a quote is only closed on a later line"),
    (CLEAN.replace("30", "\u2162"), "line 3, column 'mass': '\u2162' is not a number. Correct"),
    (CLEAN.replace("leaf length", "MASS"), "columns 2 and 3 are both named 'MASS'"),
    (CLEAN.replace("kind", "sort"), "has no column 'kind'. Its columns are 'name', 'leaf length'"),
    ("1,2.5,3,a\n4,5,6,b\n", "line 1 has numbers where the names of the columns should be"),
    ("name,kind\na,b\n", "has no column left"),
    (CLEAN.replace("NA", "N\0A"), "line 4 has a NUL character"),
    (CLEAN.encode("utf-16-le"), "if the file is UTF-16, add --encoding utf-16-le"),
]


@pytest.mark.parametrize(("content", "message"), WRONG, ids=[message for _, message in WRONG])
def test_a_mistake_is_named(write, content, message):
    with pytest.raises(SugarError, match=message):
        read_table(write(content), label="kind", id="name")


@pytest.mark.parametrize("bad", ["e,1,2,x,y,z", "e,one,2,x"])
def test_lines_are_counted_across_blocks(write, monkeypatch, bad):
    monkeypatch.setattr(source, "BLOCK_CELLS", 1)  # so 500 lines a block
    with pytest.raises(SugarError, match="line 502"):
        read_table(write(CLEAN + "d,1,2,x\n" * 497 + bad), label="kind", id="name")


@pytest.mark.parametrize(("limit", "value"), [("ROWS", 2), ("CELLS", 5), ("COLUMNS", 3)])
def test_a_table_past_a_limit_is_refused_before_its_values_are_read(
    write, monkeypatch, limit, value
):
    monkeypatch.setattr(formats if limit == "COLUMNS" else tables, f"MAX_{limit}", value)
    with pytest.raises(SugarError, match="limit"):
        read_table(write(CLEAN.replace("1.5", "text")), label="kind", id="name")


def test_an_archive_gives_its_matrix_and_named_vectors(tmp_path):
    np.savez(tmp_path / "t.npz", X=X, y=[3.0, np.nan, -1], name=["a", "b", "c"], other=np.eye(2))
    table = read_table(tmp_path / "t.npz", label="y", id="name")
    assert table.x.numbers.tolist() == X
    assert table.texts == {"label": ["3", "", "-1"], "id": ["a", "b", "c"]}


def test_a_matrix_is_matched_by_order_with_or_without_its_label_column(tmp_path, write):
    np.save(tmp_path / "t.npy", np.column_stack(([1, 2, 1], X)))
    np.save(tmp_path / "new.npy", X)
    columns = read_table(tmp_path / "t.npy", label="1").columns
    for path in tmp_path / "t.npy", tmp_path / "new.npy", write("p,q\n1.5,1200\n-2.25,30\n0.5,4"):
        assert streamed(path, columns).numbers.tolist() == X
    np.save(tmp_path / "new.npy", np.ones((3, 5)))
    with pytest.raises(SugarError, match="has 5 columns, but the training table had 2 features"):
        Stream(tmp_path / "new.npy", columns)


def test_the_id_is_found_where_it_has_moved_to_without_the_label(tmp_path):
    np.save(tmp_path / "t.npy", np.column_stack(([1, 2, 1], X, [7, 8, 9])))
    np.save(tmp_path / "new.npy", np.column_stack((X, [7, 8, 9])))
    columns = read_table(tmp_path / "t.npy", label="1", id="4").columns
    for name in "t.npy", "new.npy":
        [(x, ids)] = Stream(tmp_path / name, columns)
        assert (x.numbers.tolist(), ids) == (X, ["7", "8", "9"])
    with pytest.raises(SugarError, match="must have the columns of the training table"):
        read_table(tmp_path / "new.npy", like=columns, label="1")


def test_pandas_names_from_0_are_not_taken_for_places_from_1(tmp_path, write):
    np.save(array := tmp_path / "t.npy", np.column_stack(([1, 2, 1], X)))
    named = write("0,1,2\n1,1.5,1200\n2,-2.25,30\n1,0.5,4\n")
    assert streamed(named, read_table(array, label="1").columns).numbers.tolist() == X
    with pytest.raises(SugarError, match="has 3 columns, but the training table had 2 features"):
        Stream(array, read_table(named, label="2").columns)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": [[1, 2], [3, np.inf]]}, "row 2, column '2': 'inf' is past the limit"),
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
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 10_000)
    np.savez_compressed(tmp_path / "t.npz", x=np.zeros((100, 100)))
    with pytest.raises(SugarError, match="unpacks to more than the limit"):
        read_table(tmp_path / "t.npz")


def test_a_gzipped_file_is_measured_before_it_is_read(write, monkeypatch):
    path = write(gzip.compress((CLEAN + "\n" * 20_000).encode()), "t.csv.gz")
    assert read_table(path, label="kind", id="name").x.numbers.tolist() == X
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(SugarError, match="unpacks to more than the limit"):
        read_table(path)


def test_an_endless_line_is_refused(write, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(SugarError, match="line 1 is past the limit"):
        read_table(write(gzip.compress(b"1," * 5000), "t.csv.gz"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("t.xls", "old or binary Excel workbook, and .xls files cannot be read"),
        ("t.JSON", "is JSON"),
        ("t.csv.zip", "is an archive"),
        ("t.parquet.gz", "Unpack it first"),
        ("t.csv.gz", "is not a gzip file"),
        ("t.xlsx", "is not an xlsx workbook"),
        ("t.parquet", "is not a Parquet file"),
        ("t.arff", "line 1 should be @data, or an @attribute"),
    ],
)
def test_a_format_that_is_not_read_and_a_wrong_ending_are_named(write, name, message):
    with pytest.raises(SugarError, match=message):
        read_table(write(CLEAN, name))


@pytest.mark.parametrize("separator", "\t, ")
@pytest.mark.parametrize("names", [['"1"', '"2"', '"3"'], ["1", "2", "3"], ['"7"', '"4"', '"19"']])
@pytest.mark.parametrize("label", ["", '"ash"'])
def test_the_row_names_of_r_shift_no_column(write, separator, names, label):
    if not label and separator == " ":
        label = '""'
    rows = [[name, *map(str, row), label] for name, row in zip(names, X, strict=True)]
    lines = [['"leaf length"', '"mass"', '"kind"'], *rows]
    path = write("".join(separator.join(line) + "\n" for line in lines))
    columns = read_table(write(CLEAN, "clean.csv"), label="kind", id="name").columns
    assert streamed(path, columns).numbers.tolist() == X
    assert "Column 1" in read_table(path, label="kind").source.remarks[0]


def test_a_separator_that_ends_each_row_is_no_sign_of_row_names(write):
    path = write("tree,a,b,kind\n1,1.5,1200,x,\n2,-2.25,30,y,\n3,0.5,4,x,\n")
    assert read_table(path, label="kind", id="tree").x.numbers.tolist() == X


@pytest.mark.parametrize(
    "footer", ["Total,-0.25,1234,\n", "\nSource: the park\n", "SUM:,,1234,\n* as of May\n"]
)
def test_totals_and_notes_below_the_table_are_left_out_with_a_remark(write, footer):
    table = read_table(write(CLEAN + footer), label="kind", id="name")
    assert table.x.numbers.tolist() == X
    assert "looks like a total or a note" in table.source.remarks[0]


def test_a_category_called_total_is_no_total(write):
    table = read_table(write("cover,a\ntotal,1\npart,2\npart,5\ntotal,3\n"))
    assert len(table.x) == 4


def test_a_row_that_is_cut_short_is_pointed_out(write):
    table = read_table(write(CLEAN + "d,7"), label="kind", id="name")
    assert "line 5 has fewer cells" in table.source.remarks[0]


@pytest.mark.parametrize("above", ["", "Mushrooms of the park\n\n", "Site,North\n"])
def test_the_header_of_a_table_of_words_is_found_with_no_names_to_go_by(write, above):
    rows = "".join(f"m{i},{cap},{cap}ish,woods\n" for i, cap in enumerate(["red", "tan"] * 3))
    table = read_table(write(f"{above},cap,stalk,place\n{rows}m9,red,red,path\n"))
    assert (table.columns.feature_names, len(table.x)) == (["cap", "stalk", "place"], 7)


def test_prose_is_not_taken_for_rows_or_separators(write):
    notes = ["slow, late,\nand cold; 1,000 times", "a; b; c", "fine, thanks"]
    path = write("note,kind\n" + "".join(f'"{note}",x\n' for note in notes))
    assert read_table(path, label="kind").x.words[:, 0].tolist() == [
        " ".join(note.split()) for note in notes
    ]
    alone = write("note\nred; green; blue\nred | tan\n", "new.csv")
    assert len(streamed(alone, read_table(path, label="kind").columns)) == 2


def test_texts_of_one_length_are_one_column(write):
    table = read_table(write("text\nmy parcel is late\nmy card is lost\nthe box is wet\n"))
    assert (table.columns.feature_names, len(table.x)) == (["text"], 3)


@pytest.mark.parametrize("blank", ["", '""'])
def test_a_blank_row_within_a_single_column_is_pointed_out(write, blank):
    table = read_table(write(f"colour\nred\n{blank}\ntan\nred\n"))
    assert "line 3 is blank" in table.source.remarks[0]
    assert not read_table(write(f"colour\nred\ntan\nred\n{blank}\n")).source.remarks


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (Options(drop=["weight"]), "has no column 'weight'"),
        (Options(drop=["kind"]), "is the label, so it cannot be dropped"),
        (Options(drop=["mass"], categorical=["MASS"]), "both dropped and categorical"),
        (Options(sheet="trees"), "is not an xlsx workbook"),
    ],
)
def test_a_wrong_option_is_named(write, options, message):
    with pytest.raises(SugarError, match=message):
        read_table(write(CLEAN), options, label="kind")
