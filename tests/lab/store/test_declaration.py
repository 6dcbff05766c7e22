from pathlib import Path

import pytest
from pydantic import ValidationError

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.store.declaration import TableDeclaration, read_declaration, write_declaration

STORED = Path(__file__).parent / "fixtures" / "declaration-v1"
DECLARED = TableDeclaration(rows=["dataset", "labels"], baseline="sugar-3")


def test_format_1_is_still_read_and_written(tmp_path):
    assert read_declaration(STORED) == DECLARED
    write_declaration(tmp_path, DECLARED)
    assert (tmp_path / "table.json").read_text() == (STORED / "table.json").read_text()


def test_a_spec_without_a_table_removes_the_old_one(tmp_path):
    write_declaration(tmp_path, DECLARED)
    write_declaration(tmp_path, None)
    assert read_declaration(tmp_path) is None


def test_one_name_needs_no_list():
    assert TableDeclaration(rows="labels").rows == ["labels"]


@pytest.mark.parametrize("keys", [{"row": "x"}, {"rows": []}, {"rows": "method"}, {"baseline": 3}])
def test_bad_keys_are_refused(keys):
    with pytest.raises(ValidationError):
        TableDeclaration(**keys)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "damaged"),
        ("[]", "damaged"),
        ('{"format": 1}', "damaged"),
        ('{"format": 2}', "Upgrade"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, content, message):
    (tmp_path / "table.json").write_text(content)
    with pytest.raises(SugarError, match=rf"table\.json.*{message}"):
        read_declaration(tmp_path)
