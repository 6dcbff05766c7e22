"""Which servers can be reached, so that a machine with no network finds that out quickly."""

import threading
from collections.abc import Iterable
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import MaxRetryError

CONNECT_SECONDS = 10.0
PROBE_SECONDS = 45.0  # a probe is never repeated, so it waits longer than a download does


class Hosts:
    """A host is a scheme and a name, because a server may answer on http and not on https."""

    def __init__(self) -> None:
        self._reachable: dict[tuple[str, str], bool] = {}
        self._probes: dict[tuple[str, str], threading.Thread] = {}
        self._failing: set[tuple[str, str]] = set()

    def record(self, url: str, reachable: bool) -> None:
        self._reachable[_host(url)] = reachable

    def record_failing(self, url: str, failing: bool) -> None:
        if failing:
            self._failing.add(_host(url))
        else:
            self._failing.discard(_host(url))

    def is_failing(self, url: str) -> bool:
        """Whether the last download used up its retries here without receiving anything."""
        return _host(url) in self._failing

    def has_answered(self, url: str) -> bool:
        return self._reachable.get(_host(url), False)

    def is_unreachable(self, url: str) -> bool:
        if probe := self._probes.get(_host(url)):
            probe.join()
        return self._reachable.get(_host(url)) is False

    def probe(self, urls: Iterable[str]) -> None:
        """Contact all the untried hosts at once, so that their timeouts do not add up."""
        for url in urls:
            host = _host(url)
            if host not in self._reachable and host not in self._probes:
                self._probes[host] = threading.Thread(target=self._probe, args=(url,), daemon=True)
                self._probes[host].start()

    def _probe(self, url: str) -> None:
        try:
            requests.head(url, timeout=(CONNECT_SECONDS, PROBE_SECONDS))
        except requests.RequestException as error:
            if isinstance(error, requests.Timeout) or connection_failure(error):
                self.record(url, reachable=False)


def connection_failure(error: Exception) -> str | None:
    """Why no connection could be made, or None if `error` came after one was made."""
    failure = error.args[0] if error.args else None
    if not isinstance(failure, MaxRetryError):
        return None
    # The innermost error is the one in plain words, such as "Connection refused".
    cause = failure.reason and failure.reason.__context__
    return str(getattr(cause, "strerror", None) or cause or failure.reason)


def _host(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc
