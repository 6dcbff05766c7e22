"""The embeddings that have been computed, in one SQLite file for each encoder.

A vector is filed under a hash of its text or picture. It can still give away much of what it
stands for, so only the user may read the folder.
"""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDER_VARIABLE = "SUGAR_CACHE_DIR"
KEY_BYTES = 16
_SUFFIX = "-1.sqlite"  # with the version of the format
_KEYS_A_QUERY = 500
_WAIT_SECONDS = 30  # for another process to finish writing


def cache_folder() -> Path:
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = os.environ.get(FOLDER_VARIABLE) or Path(caches, "sugar")
    return Path(os.path.expanduser(folder), "embeddings")  # noqa: PTH111  (it needs no home)


class VectorCache:
    """A cache that cannot be read or written is as good as empty, and is never an error."""

    def __init__(self, name: str) -> None:
        try:
            self.path = _private_file(cache_folder(), name + _SUFFIX)
        except OSError:  # as in a container with a read-only home
            self.path = _private_file(Path(_spare_folder().name), name + _SUFFIX)

    @classmethod
    def files(cls) -> list[Path]:
        """The files of all encoders, with any journals that SQLite has left beside them."""
        return sorted(cache_folder().glob(f"*{_SUFFIX}*"))

    @classmethod
    def every(cls) -> list["VectorCache"]:
        names = [path.name for path in cls.files()]
        return [cls(name.removesuffix(_SUFFIX)) for name in names if name.endswith(_SUFFIX)]

    def __len__(self) -> int:
        """A picture's vector is filed twice, and the longer of its keys does not count."""
        with suppress(sqlite3.Error), self._opened() as database:
            query = "SELECT count(*) FROM vectors WHERE length(key) = ?"
            return database.execute(query, [KEY_BYTES]).fetchone()[0]
        return 0

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        with suppress(sqlite3.Error), self._opened() as database:
            for start in range(0, len(keys), _KEYS_A_QUERY):
                some = keys[start : start + _KEYS_A_QUERY]
                marks = ",".join("?" * len(some))
                found.update(
                    database.execute(
                        f"SELECT key, vector FROM vectors WHERE key IN ({marks})", some
                    )
                )
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        with suppress(sqlite3.Error), self._opened() as database, database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items())

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        # The mode "rw" does not create the file again, readable by all, if it has been cleared.
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(address, _WAIT_SECONDS, uri=True)) as database:
                database.execute("PRAGMA page_size = 16384")  # 4096 would be a quarter empty
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                yield database
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                with suppress(OSError):
                    self.path.unlink()
                    _private_file(self.path.parent, self.path.name)
            raise


def _private_file(folder: Path, name: str) -> Path:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    # Opening and closing a file that exists would release SQLite's locks in other threads.
    with suppress(FileExistsError):
        (folder / name).touch(0o600, exist_ok=False)
    if not os.access(folder / name, os.R_OK | os.W_OK):
        raise PermissionError(folder / name)
    return folder / name


@cache
def _spare_folder() -> TemporaryDirectory[str]:
    """It lasts as long as the process."""
    return TemporaryDirectory(prefix="sugar-", ignore_cleanup_errors=True)
