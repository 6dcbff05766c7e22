"""Getting a file from a mirror or from its published addresses, and saying why not."""

import logging
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests
from urllib3.exceptions import MaxRetryError, ProtocolError, ReadTimeoutError

from sugar_cli.core.errors import SugarError
from sugar_cli.data.catalogue import File
from sugar_cli.data.formats import is_cut_off_zip, is_web_page
from sugar_cli.data.progress import progress_bar

TIMEOUT_SECONDS = 15.0
RETRIES = 2

# pooch announces each attempt; we report the outcome.
pooch.get_logger().setLevel(logging.WARNING)


class UnavailableError(SugarError):
    """No address gave the file. The message has one line for each that was tried."""


class _FinalError(Exception):
    """A failure that would only recur. It is no ValueError, or pooch would retry it."""


def checksum_of(path: Path, like: str) -> str:
    """The file's checksum, by the algorithm of the checksum `like`."""
    algorithm = like.partition(":")[0]
    return f"{algorithm}:{pooch.file_hash(str(path), algorithm)}"


class Downloader:
    """Downloads into `folder`. A host that cannot be reached is waited for only once."""

    def __init__(self, folder: Path, mirror: str | None) -> None:
        self._folder = folder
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
                    if file.folders:  # other names are a courtesy, and not worth a complaint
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
                raise _FinalError("its host could not be reached earlier")
        elif not Path(address).is_file():
            raise _FinalError("no such file")

        def transfer(url: str, target: str, _: object) -> None:
            if is_url(url):
                _download(url, target, file.name)
            else:
                shutil.copyfile(url, target)
            _check(Path(target), file)

        store = pooch.Pooch(
            self._folder,
            base_url="",
            registry={file.name: file.checksum},
            urls={file.name: address},
            retry_if_failed=RETRIES,
        )
        return Path(store.fetch(file.name, downloader=transfer))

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
            return f"cannot be copied to {self._folder.parent}: {error.strerror}"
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
        answer = f"the server answered {error.response.status_code} {error.response.reason}"
        may_pass = error.response.status_code >= 500 or error.response.status_code in (408, 429)
        raise (ValueError if may_pass else _FinalError)(answer) from error


def _check(path: Path, file: File) -> None:
    """pooch would refuse the same files, but could only blame the checksum."""
    found = checksum_of(path, file.checksum)
    if found == file.checksum:
        return
    if is_web_page(path):
        raise _FinalError("it is an HTML page, not the data")
    if is_cut_off_zip(path) or path.stat().st_size == 0:
        raise _FinalError("the file is cut off")
    raise _FinalError(
        f"wrong checksum ({found}, expected {file.checksum}). To use the file all the same, "
        f"save it yourself as {path.parent.parent / file.name}"
    )
