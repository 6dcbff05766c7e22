"""Running `sugar label` and using its page, for the benchmarks and the browser tests."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests

_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


class Tab:
    """Calls the server as one tab of the page does. `line` is the command's first line."""

    def __init__(self, line: str) -> None:
        if "http://" not in line:
            raise RuntimeError("sugar label failed.")
        self.address, self._http = line.split()[-1], requests.Session()
        self._http.trust_env = False  # no proxy

    def __call__(self, path: str, **body: Any) -> Any:
        reply = self._http.post(f"{self.address}api/{path}", json={"tab": "script"} | body)
        reply.raise_for_status()
        return reply.json()


@contextmanager
def running(*arguments: object, **options: Any) -> Iterator[tuple[subprocess.Popen[str], Tab]]:
    """`options` are those of `Popen`."""
    command = [sys.executable, "-m", "sugar_cli", "label", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            assert process.stdout
            yield process, Tab(process.stdout.readline())
        finally:
            process.terminate()


def chromium_path() -> str | None:
    names = "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    if not (path := chromium_path()):
        raise RuntimeError("This needs Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET.split())
