"""The benchmark's tables: their list, and `sugar fetch-data` on small files that pass for them."""

import hashlib
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.data.uci import TABLES
from tests.lab.data.server import Reply, serving

CONTENT = b"size,kind\n1,a\n2,b\n"


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    for name, entry in TABLES.items():
        file = replace(entry.file, checksum=f"sha256:{hashlib.sha256(CONTENT).hexdigest()}")
        monkeypatch.setitem(TABLES, name, replace(entry, file=file))

    def run(*words, status=0):
        command = ["fetch-data", "--data-dir", str(tmp_path / "data"), *map(str, words)]
        done = CliRunner().invoke(main, command, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


def test_every_table_has_a_part_credit_and_an_address_that_cannot_change():
    assert Counter(entry.part for entry in TABLES.values()) == {"develop": 20, "confirm": 10}
    assert not TABLES.keys() & CATALOGUE.keys()
    for entry in TABLES.values():
        [folder] = entry.file.folders
        assert len(folder.split("/")[5]) == 40  # a commit
        assert len(entry.file.checksum.removeprefix("sha256:")) == 64
        assert entry.creators


def test_all_tables_are_fetched_once_and_credited(fetch, monkeypatch):
    with serving(monkeypatch) as server:
        for entry in TABLES.values():
            server.answer(entry.file.name, Reply(CONTENT))
        first, second = (fetch("tables", "car", "--mirror", server.url) for _ in range(2))
    assert len(server.requests) == len(first.stdout.splitlines()) == 30
    assert "original  develop; UCI, by K. Nakai" in first.stdout
    assert (second.stdout, second.stderr) == (first.stdout, "")


def test_a_wrong_download_is_not_kept_and_the_others_are(fetch, tmp_path):
    (tmp_path / "car.arff").write_bytes(CONTENT + b"3,a\n")
    (tmp_path / "yeast.arff").write_bytes(CONTENT)
    done = fetch("car", "yeast", "--mirror", tmp_path, status=3)
    assert "wrong checksum" in done.stderr
    assert [path.name for path in (tmp_path / "data" / "tables").iterdir()] == ["yeast.arff"]


def test_a_file_that_the_user_put_there_has_the_origin_user(fetch, tmp_path):
    (tmp_path / "data" / "tables").mkdir(parents=True)
    (tmp_path / "data" / "tables" / "car.arff").write_bytes(CONTENT + b"3,a\n")
    done = fetch("car")
    assert done.stdout.split()[:2] == ["car", "user"]
    assert "is not the published file" in done.stderr


def test_a_misspelt_table_is_named(fetch):
    assert "Did you mean 'yeast'?" in fetch("yeest", status=1).stderr
