import os
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def no_outside_data(monkeypatch, tmp_path_factory):
    """With an empty mirror set, no test can reach a real address or the user's own data."""
    empty = tmp_path_factory.getbasetemp() / "empty-mirror"
    empty.mkdir(exist_ok=True)
    monkeypatch.setenv("SUGAR_MIRROR", str(empty))
    monkeypatch.delenv("SUGAR_DATA_DIR", raising=False)


@pytest.fixture
def sugar(tmp_path):
    """Run the real command, as its own process, in an empty folder."""

    def run(*arguments, cwd=tmp_path, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "sugar_cli", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=240,
            **options,
        )

    return run
