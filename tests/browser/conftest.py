"""The labelling page in Chromium, against the real command. `make test-browser` runs these."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from benchmarks.label_server import chromium, running

PATIENCE_MS = 240_000  # the first training compiles its kernels


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def label(tmp_path, monkeypatch):
    """Starts the command in an empty folder, and returns its process and a scripted tab."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield lambda *words, **options: stack.enter_context(running(*words, "--jobs", 1, **options))


@pytest.fixture
def visit(browser):
    """Opens a page. It must run no broken script, and ask for nothing outside its own address."""
    faults = []
    with ExitStack() as stack:

        def open_page(address, **options):
            page = stack.enter_context(browser.new_page(**options))
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: faults.append(dialog))
            page.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
            page.on("request", lambda r: r.headers.get("referer") and faults.append(r.headers))
            page.goto(address)
            page.wait_for_selector("#row h2")
            return page

        yield open_page
    assert not faults
