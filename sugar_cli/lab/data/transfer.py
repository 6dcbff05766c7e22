"""One download over HTTP, which is retried after an interruption and resumed where possible."""

import math
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import requests
import urllib3

from sugar_cli.lab.data import hosts
from sugar_cli.lab.data.formats import CUT_OFF, visible_fault
from sugar_cli.lab.data.progress import progress_bar

SILENCE_SECONDS = 15.0
RETRY_PAUSES = (1.0, 2.0, 4.0)  # seconds; they start over whenever an attempt gets further
MAX_WAIT_SECONDS = 120  # the longest wait that a server's Retry-After can ask for
MAX_BYTES = 10**9  # over four times the largest published file
_BLOCK_BYTES = 1 << 16
_TEMPORARY_STATUSES = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE,
    HTTPStatus.TOO_MANY_REQUESTS,
)


class TransferError(Exception):
    """This address did not give the file. The message completes "ADDRESS: ..."."""


class NotFoundError(TransferError):
    """There is nothing at the address."""


class UnreachableError(TransferError):
    """The host has never answered, which is also how a machine with no network fails."""


class _TemporaryError(TransferError):
    """Another attempt may succeed, once the `wait` in seconds that the server asked for is over."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Transfer:
    """Saves the bytes at `url` to `target` exactly as they are sent, without decoding them.

    After `run`, `resumed` says whether the file was joined from several responses, and `gzipped`
    whether the server declared `Content-Encoding: gzip`.
    """

    def __init__(
        self, url: str, target: Path, known_hosts: hosts.Hosts, notify: Callable[[str], None]
    ) -> None:
        self._url, self._target, self._hosts, self._notify = url, target, known_hosts, notify
        self.resumed = self.gzipped = False

    def run(self, may_resume: bool = True) -> None:
        self._target.write_bytes(b"")
        furthest = 0
        # A proxy with no network behind it answers 502 for every file: retry only the first.
        pauses = [] if self._hosts.is_failing(self._url) else list(RETRY_PAUSES)
        self._hosts.record_failing(self._url, failing=False)
        while True:
            try:
                return self._attempt(self._saved_bytes() if may_resume else 0)
            except _TemporaryError as error:
                if self._saved_bytes() > furthest:
                    furthest, pauses = self._saved_bytes(), list(RETRY_PAUSES)
                if error.wait > MAX_WAIT_SECONDS:
                    minutes = f"{error.wait // 60:,.0f} minutes"
                    raise TransferError(
                        f"{error}, and asks for a wait of at least {minutes}"
                    ) from error
                if not pauses:
                    self._hosts.record_failing(self._url, failing=not furthest)
                    if self._hosts.has_answered(self._url):
                        raise
                    raise UnreachableError(str(error)) from error
                when = f" in {math.ceil(error.wait)} s, as it asks" if error.wait else ""
                self._notify(f"{self._url}: {error}. Trying again{when}.")
                time.sleep(max(pauses.pop(0), error.wait))

    def _saved_bytes(self) -> int:
        return self._target.stat().st_size

    def _attempt(self, start: int) -> None:
        with self._request(start) as response:
            self._hosts.record(self._url, reachable=True)
            self._check_status(response, start)
            # A server that cannot resume ignores the range and sends the whole file.
            self.resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
            self.gzipped = "gzip" in response.headers.get("Content-Encoding", "").lower()
            self._save(response.raw, start if self.resumed else 0)
        # Where no length is stated, a dropped connection looks like the end of the file.
        if "Content-Length" not in response.headers and visible_fault(self._target) == CUT_OFF:
            raise _TemporaryError("the download was cut off")

    def _request(self, start: int) -> requests.Response:
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        timeouts = hosts.CONNECT_SECONDS, SILENCE_SECONDS
        try:
            return requests.get(self._url, headers=headers, stream=True, timeout=timeouts)
        except requests.ReadTimeout as error:
            raise _TemporaryError(_silence()) from error
        except requests.ConnectionError as error:
            cause = hosts.connection_failure(error)
            if not cause:
                raise _TemporaryError("the server closed the connection") from error
            kind = _TemporaryError if self._hosts.has_answered(self._url) else UnreachableError
            raise kind(f"cannot connect ({cause})") from error
        except (requests.RequestException, ValueError) as error:  # such as a malformed address
            raise TransferError(str(error)) from error

    def _check_status(self, response: requests.Response, start: int) -> None:
        status = response.status_code
        answer = f"the server answered {status} {response.reason}"
        sent_range = response.headers.get("Content-Range", "")
        if status == HTTPStatus.PARTIAL_CONTENT and not sent_range.startswith(f"bytes {start}-"):
            self._target.write_bytes(b"")
            raise _TemporaryError("the server sent the wrong part of the file")
        if status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            self._target.write_bytes(b"")
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _TEMPORARY_STATUSES:
            raise _TemporaryError(answer, _asked_wait(response))
        if status == HTTPStatus.NOT_FOUND:
            raise NotFoundError(answer)
        if not response.ok:
            raise TransferError(answer)

    def _save(self, body: urllib3.HTTPResponse, start: int) -> None:
        total = start + body.length_remaining if body.length_remaining else None
        with (
            self._target.open("ab" if start else "wb") as file,
            progress_bar(f"Downloading {self._target.name}", total, "B", start) as bar,
        ):
            try:
                while block := body.read1(_BLOCK_BYTES, decode_content=False):
                    bar.update(file.write(block))
                    if (total or file.tell()) > MAX_BYTES:
                        raise TransferError("it is far larger than the published file")
            except urllib3.exceptions.ReadTimeoutError as error:
                raise _TemporaryError(_silence()) from error
            except urllib3.exceptions.HTTPError as error:
                raise _TemporaryError("the download was cut off") from error


def _asked_wait(response: requests.Response) -> float:
    try:
        return urllib3.Retry().get_retry_after(response.raw) or 0
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0


def _silence() -> str:
    return f"timed out after {SILENCE_SECONDS:g} s of silence"
