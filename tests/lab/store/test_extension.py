from pathlib import Path

import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.store.declaration import Extension, read_extension, write_extension

STORED = Path(__file__).with_name("fixtures") / "extends-1"
EXTENSION = Extension(extends="table3", added=["NearestMean", "name/variant"])


def test_format_1_is_read_and_written(tmp_path):
    assert read_extension(STORED) == EXTENSION
    write_extension(tmp_path, EXTENSION)
    assert (tmp_path / "extends.json").read_text() == (STORED / "extends.json").read_text()


def test_a_spec_that_no_longer_extends_removes_the_file(tmp_path):
    write_extension(tmp_path, EXTENSION)
    write_extension(tmp_path, None)
    assert read_extension(tmp_path) is None


@pytest.mark.parametrize(
    ("content", "message"),
    [("7", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 2}', "Upgrade")],
)
def test_an_unreadable_file_is_named(tmp_path, content, message):
    (tmp_path / "extends.json").write_text(content)
    with pytest.raises(SugarError, match=rf"extends\.json.*{message}"):
        read_extension(tmp_path)
