"""Getting a file from a mirror or from its published addresses, and saying why not."""

import errno
import logging
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests
from urllib3.exceptions import MaxRetryError, ProtocolError, ReadTimeoutError

from sugar_cli.core.errors import SugarError
from sugar_cli.data.catalogue import File
from sugar_cli.data.formats import visible_fault
from sugar_cli.data.progress import progress_bar

TIMEOUT_SECONDS = 15.0
RETRIES = 2
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

# pooch announces each attempt; we report the outcome.
pooch.get_logger().setLevel(logging.WARNING)


class UnavailableError(SugarError):
    """No address gave the file. The message has one line for each that was tried."""


class _FinalError(Exception):
    """A failure that would only recur. It is no ValueError, or pooch would retry it."""


class _AbsentError(_FinalError):
    """There is nothing at the address."""


def checksum_of(path: Path, like: str) -> str:
    """The file's checksum, by the algorithm of the checksum `like`."""
    algorithm = like.partition(":")[0]
    return f"{algorithm}:{pooch.file_hash(str(path), algorithm)}"


class Downloader:
    """Downloads into `staging`, a folder inside the data folder.

    A host that cannot be reached is waited for only once.
    """

    def __init__(self, staging: Path, mirror: str | None) -> None:
        self._staging = staging
        self._mirror = mirror
        self._unreachable: set[str] = set()

    def get(self, choices: tuple[File, ...]) -> tuple[File, Path]:
        """The first of the files that any address gives with the right checksum."""
        failures: dict[str, str] = {}
        for file in choices:
            for address in self._addresses(file):
                try:
                    return file, self._get(file, address)
                except (_FinalError, OSError, ValueError) as error:
                    if isinstance(error, OSError) and error.errno in _NO_ROOM:
                        # No other address would help, and it is no reason for a substitute.
                        target = self._staging.parent / file.name
                        raise SugarError(f"Cannot write {target}: {error.strerror}.") from error
                    # A name that was never published, such as unpacked MNIST's, is not missed.
                    if file.folders or not isinstance(error, _AbsentError):
                        failures[address] = self._explain(error, address)
        raise UnavailableError(
            "\n".join(f"  {address}: {cause}" for address, cause in failures.items())
        )

    def _addresses(self, file: File) -> list[str]:
        if self._mirror:
            return [f"{self._mirror.rstrip('/')}/{file.name}"]
        return [folder + file.name for folder in file.folders]

    def _get(self, file: File, address: str) -> Path:
        if is_url(address):
            if urlsplit(address).netloc in self._unreachable:
                raise _AbsentError("its host could not be reached earlier")
        elif not Path(address).is_file():
            raise _AbsentError("no such file")

        def transfer(url: str, target: str, _: object) -> None:
            if is_url(url):
                _download(url, target, file.name)
            else:
                shutil.copyfile(url, target)
            self._check(Path(target), file)

        store = pooch.Pooch(
            self._staging,
            base_url="",
            registry={file.name: file.checksum},
            urls={file.name: address},
            retry_if_failed=RETRIES,
        )
        return Path(store.fetch(file.name, downloader=transfer))

    def _check(self, path: Path, file: File) -> None:
        """pooch would refuse the same files, but could only blame the checksum."""
        found = checksum_of(path, file.checksum)
        if found != file.checksum:
            raise _FinalError(
                visible_fault(path)
                or f"wrong checksum ({found}, expected {file.checksum}). To use the file all the "
                f"same, save it yourself as {self._staging.parent / file.name}"
            )

    def _explain(self, error: Exception, address: str) -> str:
        reason = error.args[0] if error.args else None
        if isinstance(reason, MaxRetryError):
            self._unreachable.add(urlsplit(address).netloc)
            # The innermost error is the one in plain words, such as "Connection refused".
            cause = reason.reason and reason.reason.__context__
            return f"cannot connect ({getattr(cause, 'strerror', None) or cause or reason.reason})"
        if isinstance(reason, ProtocolError):
            return "the download was cut off"
        if isinstance(error, OSError) and error.strerror:
            return f"cannot be copied to {self._staging.parent}: {error.strerror}"
        return str(error)


def is_url(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def _download(url: str, target: str, name: str) -> None:
    try:
        with progress_bar(f"Downloading {name}", 1, "B") as bar:
            pooch.HTTPDownloader(bar, chunk_size=1 << 16, timeout=TIMEOUT_SECONDS)(
                url, target, None
            )
    except requests.RequestException as error:
        if error.args and isinstance(error.args[0], ReadTimeoutError):
            raise _FinalError(f"timed out after {TIMEOUT_SECONDS:g} s of silence") from error
        if error.response is None:
            raise
        status = error.response.status_code
        answer = f"the server answered {status} {error.response.reason}"
        if status >= 500 or status in (408, 429):
            raise ValueError(answer) from error  # it may pass, so pooch tries again
        raise (_AbsentError if status == 404 else _FinalError)(answer) from error
