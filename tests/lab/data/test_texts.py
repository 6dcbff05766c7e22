"""The sets of the benchmark `texts`, on a few lines in each one's format."""

import hashlib
import json
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.text_formats import read_texts
from sugar_cli.lab.data.texts import TEXTS
from sugar_cli.lab.data.uci import TABLES
from sugar_cli.lab.data.uci_files import load_table
from tests.lab.data.server import Reply, serving

SCREENED = b"title,abstract,label_included,duplicate_record_id\nA,b c,1,\nD,e,1,7\n"
CLINC = {"train": [["b c", "pay_bill"]], "val": [], "test": [], "oos_test": [["d", "oos"]]}
FILES = {
    "banking77": (b"text,category\nb c,top_up\nb c,top_up\n", "b c", "top up"),
    "trec": (b"LOC:city b \xe9\n", "b é", "location"),
    "sst5": (b"0 b c\n", "b c", "very negative"),
    "ag-news": (b'"2","b","c\\d"\n', "b c d", "sports"),
    "gnad": (b"Web;'b; \"c\"'\r\n", 'b; "c"', "Web"),
    "requirements": (b"@DATA\n3,'b\\92s c',SE\n", "b\u2019s c", "security"),
    "nudging": (SCREENED, "b c", "nudging health professionals"),
    "clinc150": (json.dumps(CLINC).encode(), "b c", "pay bill"),
    "csabstruct": (b'{"sentences": ["b c"], "labels": ["method"]}\n', "b c", "method"),
    "phrasebank": (b"\xef\xbb\xbfb@c .@neutral\r\n", "b@c .", "neutral"),
    "search-snippets": (b"8\tb c\r\n", "b c", "sports"),
}


def test_every_set_has_a_part_credit_and_an_address_that_cannot_change():
    parts = Counter(entry.part for entry in TEXTS.values())
    assert parts == {"develop": 8, "confirm": 7, "published": 1}
    assert not TEXTS.keys() & TABLES.keys()
    for entry in TEXTS.values():
        assert len(entry.file.folders[0].split("/")[5]) == 40  # a commit
        assert entry.creators and entry.licence
        assert len(entry.class_names) in (0, entry.class_count)


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_distinct_texts_and_classes_in_words(name, tmp_path):
    content, text, label = FILES[name]
    (tmp_path / "file").write_bytes(content)
    frame = read_texts(TEXTS[name], tmp_path / "file")
    assert frame[["text", "label"]].to_numpy().tolist() == [[text, label]]


def test_another_file_is_refused_by_name(tmp_path):
    (tmp_path / "file").write_text("a,b\n1,2\n")
    with pytest.raises(SugarError, match="is not waimai as published"):
        read_texts(TEXTS["waimai"], tmp_path / "file")


def test_a_set_is_fetched_under_its_published_name_and_read_as_free_text(tmp_path, monkeypatch):
    content = "".join(
        f"{row % 2} film number {row} is fine, part {row % 3}\n" for row in range(40)
    ).encode()
    monkeypatch.delenv("SUGAR_MIRROR", raising=False)
    with serving(monkeypatch) as server:
        server.answer("stsa.fine.train", Reply(content))
        checksum = f"sha256:{hashlib.sha256(content).hexdigest()}"
        file = replace(
            TEXTS["sst5"].file, checksum=checksum, folders=(server.url.rstrip("/") + "/",)
        )
        monkeypatch.setitem(TEXTS, "sst5", replace(TEXTS["sst5"], file=file))
        done = CliRunner().invoke(main, ["fetch-data", "sst5", "--data-dir", str(tmp_path)])
    assert "original  develop; by Socher" in done.stdout
    table = load_table("sst5", tmp_path)
    assert (table.x.columns[0].kind, table.classes) == ("text", ("negative", "very negative"))
