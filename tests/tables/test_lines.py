"""Text files in any encoding, and with long cells."""

import gzip

import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.user_tables import DataEntry, load_user_dataset
from sugar_cli.tables.files import lines
from sugar_cli.tables.reader import Options, Stream, read_table

USUAL = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]


def table_of(*labels):
    return "size,kind\r\n" + "".join(f"{n}.5,{label}\r\n" for n, label in enumerate(labels))


def read(path, encoding=None):
    return read_table(path, Options(encoding=encoding), label="kind")


@pytest.mark.parametrize("encoding", USUAL)
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
@pytest.mark.parametrize("label", ["é", "süß", "€", "“ÅÄÖ”", "½°±"])
def test_the_usual_encodings_need_no_flag(write, encoding, name, label):
    content = table_of("a", label).encode(encoding)
    table = read(write(gzip.compress(content) if name.endswith("gz") else content, name))
    assert table.texts["label"] == ["a", label]
    assert bool(table.source.remarks) == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_is_never_taken_for_another_encoding(write, encoding):
    rng = np.random.default_rng(0)
    for _ in range(50):
        text = "\ufeff" * (encoding != "utf-8") + "".join(map(chr, rng.integers(160, 0xD000, 6)))
        path = write(f"{text}\n".encode(encoding))
        found = lines.encoding_of(path, None, pytest.fail)
        assert "".join(lines.text_lines(path, found)) == text.removeprefix("\ufeff") + "\n"


@pytest.mark.parametrize("encoding", USUAL)
def test_the_first_accent_may_come_late(write, monkeypatch, encoding):
    monkeypatch.setattr(lines, "_BLOCK_BYTES", 64)
    path = write(table_of(*"ab" * 500, "café").encode(encoding))
    assert read(path).texts["label"][-1] == "café"


def test_an_arff_file_has_an_encoding_too(write):
    text = "@attribute größe real\n@attribute kind {süß,b}\n@data\n1.5,süß\n2.5,b\n"
    for encoding in USUAL:
        assert read(write(text.encode(encoding), "t.arff")).texts["label"] == ["süß", "b"]


@pytest.mark.parametrize(
    ("encoding", "label"), [("cp1251", "нет"), ("gbk", "男人"), ("shift_jis", "いいえ、")]
)
def test_another_encoding_is_read_by_its_name_and_never_in_silence(write, encoding, label):
    path = write(table_of("a", label).encode(encoding))
    table = read(path, encoding)
    assert (table.texts["label"], table.source.remarks) == (["a", label], [])
    assert len(next(iter(Stream(path, table.columns, None, encoding)))[0]) == 2
    try:
        [said] = read(path).source.remarks
    except SugarError as error:
        said = str(error)
    assert "--encoding" in said


def test_a_byte_order_mark_overrules_the_named_encoding_and_plain_utf8_is_pointed_out(write):
    text = table_of("a", "нет")
    assert read(write(text.encode("utf-8-sig")), "cp1251").texts["label"] == ["a", "нет"]
    assert (
        "looks like UTF-8, in which it has 'нет'" in read(write(text), "cp1251").source.remarks[0]
    )


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("klingon", "There is no encoding 'klingon'"),
        ("base64", "There is no encoding 'base64'"),
        ("UTF8", "cannot be read as utf-8"),
        ("utf-16", "cannot be read as utf-16"),
    ],
)
def test_an_unknown_or_wrong_encoding_is_refused(write, encoding, message):
    with pytest.raises(SugarError, match=message):
        read(write(table_of("a", "é").encode("cp1252")), encoding)


def test_utf8_with_a_stray_byte_is_refused(write):
    with pytest.raises(SugarError, match="cannot be read as utf-8"):
        read(write(table_of("é").encode() + b"3.5,\xe9\n"))


@pytest.mark.parametrize("cell", ["word " * 28_000 + "end", "1" * 140_000 + "x"], ids=len)
def test_a_long_cell_is_read(write, cell):
    assert read(write(table_of("a", cell, "b"))).texts["label"] == ["a", cell, "b"]


def test_a_line_past_the_limit_is_named(write, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(SugarError, match="line 3 is past the limit of 100 characters"):
        read(write(table_of("a", "word " * 30)))


def test_a_table_may_be_fenced_as_in_markdown(write):
    assert read(write(f"```csv\n{table_of('a', 'b')}```\n")).texts["label"] == ["a", "b"]


def test_a_spec_names_the_encoding_of_all_its_files(write):
    text = table_of(*["да", "нет"] * 5)
    hashes = set()
    for encoding in None, "cp1251":
        path = str(write(text.encode(encoding or "utf-8")))
        entry = DataEntry(file=path, test_file=path, label="kind", encoding=encoding)
        hashes.add(load_user_dataset("t", entry).content_hash)
    assert len(hashes) == 1
