"""Atomic writes: a reader sees either the old file or the whole new one."""

import filecmp
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sugar_cli.core.errors import SugarError

PARTIAL_SUFFIX = ".partial"
RETRY_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)  # seconds


class _NotInPlaceError(SugarError):
    """A finished file could not be given its name, and has been kept under another."""


def put_in_place(finished: Path, path: Path) -> None:
    """Rename `finished` to `path`. If that fails, the error says where the file has been kept."""
    try:
        for pause in RETRY_PAUSES:
            # On Windows, a virus scanner or an indexer holds a new file open for a moment.
            with suppress(PermissionError):
                finished.replace(path)
                return
            time.sleep(pause)
        finished.replace(path)
    except OSError as error:
        # Under its temporary name, a later command might clear it away.
        kept = path.parent / f"{path.name}.{uuid.uuid4().hex[:6]}.new"
        try:
            shutil.move(finished, kept)
        except OSError:  # it may have been copied, though it could not be removed
            if not (kept.is_file() and filecmp.cmp(finished, kept, shallow=False)):
                kept = finished
        raise _NotInPlaceError(
            f"Cannot write {path}: {error.strerror or error}. The finished file is kept as {kept}."
        ) from error


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` only if the block finishes."""
    partial = path.parent / f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                with suppress(OSError):  # a private file stays private
                    shutil.copymode(path, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            put_in_place(partial, path)
        except _NotInPlaceError:
            raise
        except BaseException:
            with suppress(OSError):
                partial.unlink()
            raise
    except OSError as error:
        raise SugarError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
