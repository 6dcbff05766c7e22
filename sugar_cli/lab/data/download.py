"""Getting a verified file from a mirror or from its published addresses, or saying why not."""

import errno
import gzip
import hashlib
import shutil
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.catalogue import File, Part
from sugar_cli.lab.data.formats import visible_fault
from sugar_cli.lab.data.hosts import Hosts
from sugar_cli.lab.data.transfer import (
    MAX_BYTES,
    NotFoundError,
    Transfer,
    TransferError,
    UnreachableError,
)

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SKIPPED = "its host could not be reached"


class UnavailableError(SugarError):
    """No address gave the file. The message says what happened at each."""


def checksum_of(path: Path, like: str) -> str:
    """The file's checksum, computed with the same algorithm as the checksum `like`."""
    algorithm = like.partition(":")[0]
    with path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"


class Downloader:
    """Downloads into `staging`, a folder inside the data folder. `notify` is given each notice."""

    def __init__(self, staging: Path, mirror: str | None, notify: Callable[[str], None]) -> None:
        if mirror and not _is_url(mirror) and not Path(mirror).is_dir():
            raise SugarError(f"The mirror {mirror} is neither a folder nor an http(s) address.")
        self._staging, self._mirror, self._notify = staging, mirror, notify
        self._hosts = Hosts()
        self._announced: list[Part] = []

    def announce(self, parts: Iterable[Part]) -> None:
        """Tell the user how much is about to be fetched. No part is counted twice."""
        new = [part for part in parts if part not in self._announced]
        more = " more" if self._announced else ""
        self._announced += new
        if self._mirror and not _is_url(self._mirror):
            action = f"copy from {self._mirror}"
            found = (files_of(part, Path(self._mirror)) for part in new)
            sizes = [paths[0].stat().st_size for paths in found if paths]
        else:
            action, sizes = "download", [part[0].size for part in new]
        if sizes:
            files = f"{len(sizes)}{more} file{'s' * (len(sizes) > 1)}"
            self._notify(f"{files} to {action}, about {_megabytes(sum(sizes))}.")

    def get(self, part: Part) -> tuple[File, Path]:
        """The first of the part's files that any address gives with a published checksum."""
        self._staging.mkdir(parents=True, exist_ok=True)
        failures: dict[str, str] = {}
        for file in part:
            target = self._staging / file.name
            for address in self._addresses(file):
                try:
                    return self._get(address, target, file, part), target
                except UnreachableError as error:
                    failures[address] = str(error)
                    self._note_unreachable(address, part)
                except TransferError as error:
                    # A name that was never published, such as unpacked MNIST's, may well be absent.
                    if file.folders or not isinstance(error, NotFoundError):
                        failures[address] = str(error)
                except OSError as error:
                    folder = self._staging.parent
                    if error.errno in _NO_ROOM:
                        # No other address would help, and it is no reason for a substitute.
                        message = f"Cannot write {folder / file.name}: {error.strerror}."
                        raise SugarError(message) from error
                    failures[address] = f"cannot be copied to {folder}: {error.strerror or error}"
        raise UnavailableError(_describe(failures))

    def _addresses(self, file: File) -> list[str]:
        if self._mirror:
            return [f"{self._mirror.rstrip('/')}/{file.name}"]
        return [folder + (file.published_name or file.name) for folder in file.folders]

    def _note_unreachable(self, address: str, part: Part) -> None:
        """The whole network may be down, so the other hosts are now all tried at once."""
        self._hosts.record(address, reachable=False)
        files = [file for needed in (part, *self._announced) for file in needed]
        self._hosts.probe(url for file in files for url in self._addresses(file))

    def _get(self, address: str, target: Path, file: File, part: Part) -> File:
        # A server may unpack a .gz file as it sends it, so any checksum of the part will do.
        expected = (file, *part)
        if _is_url(address):
            received = self._download(address, target, expected)
        elif Path(address).is_file():
            shutil.copyfile(address, target)
            received = _identify(target, expected)
        else:
            raise NotFoundError("no such file")
        if not received:
            raise TransferError(
                visible_fault(target)
                or f"wrong checksum ({checksum_of(target, file.checksum)}, expected "
                f"{file.checksum}). To use the file all the same, save it yourself as "
                f"{self._staging.parent / file.name}"
            )
        return received

    def _download(self, url: str, target: Path, expected: Part) -> File | None:
        if self._hosts.is_unreachable(url):
            raise NotFoundError(_SKIPPED)
        transfer = Transfer(url, target, self._hosts, self._notify)
        transfer.run()
        received = _identify(target, expected, transfer.gzipped)
        if not received and transfer.resumed:
            self._notify(f"{url}: the resumed download has the wrong checksum. Starting again.")
            transfer.run(may_resume=False)
            received = _identify(target, expected, transfer.gzipped)
        return received


def files_of(part: Part, folder: Path) -> list[Path]:
    """The files in `folder` that have one of the part's names."""
    return [folder / file.name for file in part if (folder / file.name).is_file()]


def _identify(path: Path, expected: Part, gzipped: bool = False) -> File | None:
    """The expected file whose checksum `path` has.

    Servers declare `Content-Encoding: gzip` both for a .gz file sent as it is, and for a file that
    they compressed on the way. Only the checksum can tell which, so decoding comes second.
    """
    for file in expected:
        if checksum_of(path, file.checksum) == file.checksum:
            return file
    if gzipped:
        with suppress(EOFError, gzip.BadGzipFile, zlib.error):
            with gzip.open(path) as compressed:
                content = compressed.read(MAX_BYTES)
            path.write_bytes(content)
            return _identify(path, expected)
    return None


def _describe(failures: dict[str, str]) -> str:
    """A line for each address. With no network they are all alike, so only the first is shown."""
    lines = [f"  {address}: {cause}" for address, cause in failures.items()]
    if len(lines) > 2 and set(failures.values()) == {_SKIPPED}:
        return f"{lines[0]}, nor could those of the {len(lines) - 1} other addresses"
    return "\n".join(lines)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 10**7 else f"{max(size / 1e6, 0.1):.1f} MB"


def _is_url(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))
