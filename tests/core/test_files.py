import errno
import os
from pathlib import Path

import pytest

from sugar_cli.core import files
from sugar_cli.core.errors import SugarError
from sugar_cli.core.files import atomic_write, write_text


def test_a_failed_write_names_the_file_and_keeps_the_old_one(tmp_path):
    path = tmp_path / "new" / "table.csv"
    write_text(path, "old")
    with pytest.raises(SugarError, match=r"table\.csv: No space"), atomic_write(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_replaced_file_keeps_its_permissions(tmp_path):
    path = tmp_path / "private.csv"
    path.touch(mode=0o600)
    with atomic_write(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def held_open(monkeypatch, times):
    """As on Windows, where a file that a virus scanner has open cannot be renamed."""
    monkeypatch.setattr(files, "RETRY_PAUSES", (0, 0, 0))
    refusals, replace = iter(range(times)), os.replace

    def rename(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", rename)
    monkeypatch.setattr(os, "rename", rename)


def test_a_replacement_that_fails_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    held_open(monkeypatch, times=3)
    write_text(tmp_path / "t.csv", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"t.csv": "new"}


@pytest.mark.parametrize("times", [4, 100])
def test_a_finished_file_that_cannot_take_its_place_is_kept(tmp_path, monkeypatch, times):
    write_text(tmp_path / "t.csv", "old")
    held_open(monkeypatch, times)
    with pytest.raises(SugarError, match=r"t\.csv: Access is denied") as caught:
        write_text(tmp_path / "t.csv", "new")
    kept = Path(str(caught.value).partition("is kept as ")[2].rstrip("."))
    assert (kept.suffix, kept.read_text()) == (".new", "new")
    assert (tmp_path / "t.csv").read_text() == "old"
