import gc
import os
import subprocess
import sys
import tempfile
from multiprocessing import forkserver
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

from sugar_cli.lab.execute import local
from tests import tiny_encoder


def pytest_configure(config):
    """The default encoder is a tiny one, and no test reaches the hub or the user's own caches.
    The hub's client reads its variables when it is imported, so a fixture would come too late."""
    folder, patch = tempfile.TemporaryDirectory(), pytest.MonkeyPatch()
    config.add_cleanup(folder.cleanup)
    config.add_cleanup(patch.undo)
    patch.setenv("SUGAR_CACHE_DIR", folder.name)
    if not config.getoption("--real-encoders"):
        patch.setenv("HF_HOME", folder.name)
        patch.setenv("HF_HUB_CACHE", folder.name)
        patch.setenv("HF_HUB_OFFLINE", "1")
        tiny_encoder.write(tiny_encoder.default_folder(Path(folder.name)))


def pytest_addoption(parser):
    parser.addoption("--real-encoders", action="store_true", help="use the Hugging Face hub")


@pytest.fixture(autouse=True, scope="session")
def workers_start_quickly():
    """A command that runs inside this process forks its workers from a server that has already
    imported the libraries. Commands that run as their own process start theirs as users' do."""
    forkserver.set_forkserver_preload(["tests.warm_worker", "sklearn.svm"])
    with pytest.MonkeyPatch.context() as patch, local._inherited_by_a_worker():
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        forkserver.ensure_running()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local, "_START_METHOD", "forkserver")
        yield


@pytest.fixture(autouse=True, scope="session")
def this_process_runs_quickly():
    """By now the tests have loaded their libraries. The garbage collector can skip those, and their
    threads would only compete with the other test process. Child processes inherit neither."""
    gc.freeze()
    with threadpool_limits(1):
        yield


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


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write
