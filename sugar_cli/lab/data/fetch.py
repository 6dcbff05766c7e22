"""Bringing a data set into the cache from the best source available.

The sources are tried in this order: a file in the data folder, a download, and, if the user
allows substitutes, the set's recipe.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.core.files import PARTIAL_SUFFIX, put_in_place
from sugar_cli.lab.data import cache
from sugar_cli.lab.data.cache import DamagedCacheError, Header
from sugar_cli.lab.data.catalogue import CATALOGUE, Entry, Part
from sugar_cli.lab.data.content import Content, build_content, read_content
from sugar_cli.lab.data.download import Downloader, UnavailableError, checksum_of, files_of
from sugar_cli.lab.data.formats import UnreadableError

RECIPE_REVISION = 1  # raise it when a recipe changes, so that cached substitutes are built again


@dataclass(frozen=True)
class _Found:
    """A file in the data folder."""

    path: Path
    checksum: str
    expected: str
    verified: bool


class Fetcher:
    """Fetches data sets into `data_dir`. `notify` is given each notice for the user."""

    def __init__(
        self,
        data_dir: Path,
        mirror: str | None,
        allow_substitutes: bool,
        notify: Callable[[str], None],
    ) -> None:
        self._data_dir = data_dir
        self._incoming = data_dir / ".incoming"
        self._downloader = Downloader(self._incoming, mirror, notify)
        self._allow_substitutes = allow_substitutes
        self._notify = notify
        self._outcomes: dict[str, Header | None] = {}
        self._lock = FileLock(data_dir / ".lock")

    def announce(self, entries: Sequence[Entry]) -> None:
        """Tell the user how much has to be downloaded for these sets, if anything."""
        unfinished = [entry for entry in entries if not self._has_original(entry)]
        parts = [part for entry in unfinished for part in entry.parts]
        self._downloader.announce(part for part in parts if not files_of(part, self._data_dir))

    def fetch(self, entry: Entry) -> Header | None:
        """The header of the cached set. If it cannot be fetched, the result is None."""
        if entry.name not in self._outcomes:
            self._outcomes[entry.name] = None
            try:
                self._outcomes[entry.name] = self._fetch(entry)
            except SugarError as error:
                self._notify(f"{entry.name}: {error}")
            except OSError as error:
                place = error.filename or self._data_dir
                self._notify(f"{entry.name}: {place}: {error.strerror or error}.")
        return self._outcomes[entry.name]

    def _has_original(self, entry: Entry) -> bool:
        with suppress(SugarError, OSError):  # `fetch` reports these
            return cache.load_dataset(entry.name, self._data_dir).origin == "original"
        return False

    def _fetch(self, entry: Entry) -> Header:
        # Looking before the lock is taken lets a finished folder be read-only.
        if self._has_original(entry):
            with suppress(DataMissingError):
                return cache.verify_dataset(entry.name, self._data_dir)
        with self._sole_writer():
            cached = self._cached(entry)
            if cached and cached.origin == "original":
                return cached
            if not entry.parts:
                if not self._allow_substitutes:
                    raise SugarError(
                        "it has no published file, so it can only be built from a recipe. "
                        f"To {'accept' if cached else 'build'} it, add --allow-substitutes."
                    )
                return self._from_recipe(entry, cached)
            try:
                return self._from_files(entry, cached)
            except UnavailableError as error:
                if cached and cached.origin == "user":
                    return cached  # the user's file was deleted after it had been converted
                if not entry.substitute:
                    raise
                if not self._allow_substitutes:
                    advice = (
                        f"Its substitute ({cached.origin}) stays in the cache; to accept that, add"
                        if cached
                        else "Or, to build a substitute, add"
                    )
                    raise SugarError(f"{error}\n  {advice} --allow-substitutes.") from error
                self._notify(f"{entry.name}: {error}")
                return self._from_recipe(entry, cached)

    @contextmanager
    def _sole_writer(self) -> Iterator[None]:
        """Hold the folder's lock, and delete any partial files that a killed process left."""
        self._data_dir.mkdir(parents=True, exist_ok=True)
        try:
            held = self._lock.acquire(blocking=False)
        except Timeout:
            self._notify(f"Waiting for another fetch-data in {self._data_dir}.")
            held = self._lock.acquire()
        with held:
            for partial in cache.cache_folder(self._data_dir).glob(f".*{PARTIAL_SUFFIX}"):
                partial.unlink()
            try:
                yield
            finally:
                shutil.rmtree(self._incoming, ignore_errors=True)

    def _cached(self, entry: Entry) -> Header | None:
        try:
            return cache.verify_dataset(entry.name, self._data_dir)
        except DamagedCacheError:
            path = cache.cache_path(entry.name, self._data_dir)
            self._notify(f"{entry.name}: {path} is damaged, so it will be made again.")
        except DataMissingError:
            pass
        return None

    def _from_files(self, entry: Entry, cached: Header | None) -> Header:
        """Read the set. A file that proves unreadable is skipped in favour of another copy."""
        unreadable: set[Path] = set()
        while True:
            found = {part: self._find(part, unreadable) for part in entry.parts}
            self._downloader.announce(part for part, file in found.items() if not file)
            files = [file or self._download(part, unreadable) for part, file in found.items()]
            try:
                return self._convert(entry, files, cached)
            except UnreadableError as error:
                if any(file.verified and file.path == error.path for file in files):
                    raise UnavailableError(str(error)) from error
                self._notify(f"{entry.name}: {error}")
                unreadable.add(error.path)

    def _find(self, part: Part, unreadable: set[Path]) -> _Found | None:
        # Any checksum of the part will do: a browser may unpack a file and keep its name.
        published = {file.checksum for file in part}
        found = []
        for file in part:
            path = self._data_dir / file.name
            if path.is_file() and path not in unreadable:
                checksum = checksum_of(path, file.checksum)
                found.append(_Found(path, checksum, file.checksum, checksum in published))
        return max(found, key=lambda file: file.verified, default=None)

    def _download(self, part: Part, unreadable: set[Path]) -> _Found:
        try:
            file, downloaded = self._downloader.get(part)
        except UnavailableError as error:
            raise UnavailableError(
                f"could not get {part[0].name}.\n{error}\n"
                f"  If you can get it, put it at {self._data_dir / part[0].name} and fetch again."
            ) from error
        path = self._data_dir / file.name
        if path in unreadable:
            kept = path.with_name(f"{path.name}.rejected")
            put_in_place(path, kept)
            self._notify(f"{path.name} was downloaded again. The unreadable file is now {kept}.")
            unreadable.remove(path)
        put_in_place(downloaded, path)
        return _Found(path, file.checksum, file.checksum, verified=True)

    def _convert(self, entry: Entry, files: list[_Found], cached: Header | None) -> Header:
        source = " ".join(file.checksum for file in files)
        origin: Origin = "original" if all(file.verified for file in files) else "user"
        if cached and (cached.source, cached.origin) == (source, origin):
            return cached
        content = read_content(entry, [file.path for file in files])
        for file in files:
            if not file.verified:
                self._notify(
                    f"{entry.name}: the checksum of {file.path} is {file.checksum}, not "
                    f"{file.expected}. It is used all the same, with the origin 'user'."
                )
        return self._save(entry, origin, content, source, cached)

    def _from_recipe(self, entry: Entry, cached: Header | None) -> Header:
        source = f"recipe {RECIPE_REVISION}"
        mnist = None
        if entry.from_digits:
            mnist = self.fetch(CATALOGUE["mnist"])
            if not mnist:
                if cached:
                    return cached
                raise SugarError("its substitute is built from mnist, which is not available.")
            source += f" on {mnist.origin} mnist {mnist.content_hash}"
        if cached and cached.source == source:
            return cached
        # A set counts as `rebuilt` only if it is made from the real MNIST digits.
        origin = entry.substitute if not mnist or mnist.origin == "original" else "stand-in"
        assert origin
        self._notify(f"{entry.name}: building a substitute, with the origin '{origin}'.")
        digits = cache.load_dataset("mnist", self._data_dir) if mnist else None
        return self._save(entry, origin, build_content(entry, digits), source, cached)

    def _save(
        self, entry: Entry, origin: Origin, content: Content, source: str, old: Header | None
    ) -> Header:
        train, valid, test = content.splits
        new = cache.save_dataset(
            entry.name, origin, train, valid, test, self._data_dir, source, content.labelled
        )
        if tuple(new.rows) != entry.sizes:
            self._notify(
                f"{entry.name}: it has {describe_rows(new.rows)} rows, "
                f"where the {'published' if entry.parts else 'full'} set has "
                f"{describe_rows(entry.sizes)}."
            )
        if old:
            self._notify(
                f"{entry.name}: the {origin} data replace the earlier {old.origin} data. "
                "Results already recorded keep the origin that they were made with."
            )
        return new


def describe_rows(rows: Sequence[int]) -> str:
    """The row counts in words. A transductive set has no validation or test rows."""
    pattern = "{:,} train, {:,} validation and {:,} test" if any(rows[1:]) else "{:,}"
    return pattern.format(*rows)
