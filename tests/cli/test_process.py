"""Closed or failing standard streams, signals, and too little memory."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.cli.watchdog import MARGIN, Usage, Watch
from tests.lab.data.samples import archive, write

FIXTURES = Path(__file__).parents[1] / "model/fixtures"
PREDICT = "predict", FIXTURES / "format-1.sugar", FIXTURES / "format-1-table.csv"

posix_only = pytest.mark.skipif(os.name != "posix", reason="closes a stream before starting")


def sugar_writing_to(stdout, *arguments):
    command = [sys.executable, "-m", "sugar_cli", *arguments]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=buffered)


@posix_only
def test_a_result_is_not_sent_to_a_closed_standard_output(sugar):
    done = sugar(*PREDICT, preexec_fn=lambda: os.close(1))
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Standard output is closed")


@posix_only
def test_a_command_that_writes_files_needs_no_standard_streams(sugar, tmp_path):
    write(tmp_path / "data", {"rectangles.zip": archive("rectangles")})
    done = sugar("fetch-data", "rectangles", preexec_fn=lambda: os.closerange(0, 3))
    assert done.returncode == 0
    assert (tmp_path / "data/cache/rectangles.dataset").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [["--help"], ["fetch-data", "--help"]])
def test_a_full_standard_output_is_named(arguments):
    with Path("/dev/full").open("wb") as full:
        done = sugar_writing_to(full, *arguments)
    assert done.returncode == 1
    assert done.stderr == "Error: Standard output: No space left on device\n"


@posix_only
def test_a_pipe_whose_reader_has_left_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        done = sugar_writing_to(pipe, "--help")
    assert (done.returncode, done.stderr) == (1, "")


def test_a_symbol_that_the_stream_cannot_encode_is_escaped(sugar):
    done = sugar("cache", "--out", "γ", env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stdout[:6]) == (0, r"\u03b3")


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OSError(errno.ENOMEM, "Cannot allocate memory"),
        ImportError("libblas.so: failed to map segment from shared object"),
    ],
)
def test_too_little_memory_is_a_message(monkeypatch, error):
    def fail(**_):
        raise error

    monkeypatch.setattr(main.commands["cache"], "callback", fail)
    result = CliRunner().invoke(main, ["cache"], catch_exceptions=False)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: There is not enough memory")


def command_that_runs(body, before=""):
    """The `sugar` command, with `body` in place of the work of one of its commands."""
    script = (
        f"import os, pathlib, signal\n{before}\n"
        "from sugar_cli.cli.main import main\nfrom sugar_cli.core.files import atomic_write\n"
        f"def work(**_):\n {body}\nmain.commands['cache'].callback = work\nmain(['cache'])"
    )
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )


@posix_only
@pytest.mark.parametrize(
    ("name", "handler"), [("SIGTERM", "SIG_DFL"), ("SIGHUP", "SIG_DFL"), ("SIGHUP", "SIG_IGN")]
)
def test_a_signal_that_is_not_ignored_leaves_no_partial_file(tmp_path, name, handler):
    path = f"pathlib.Path({str(tmp_path / 'p.csv')!r})"
    done = command_that_runs(
        f"with atomic_write({path}): signal.raise_signal(signal.{name})",
        before=f"signal.signal(signal.{name}, signal.{handler})",
    )
    expected = (128 + getattr(signal, name), []) if handler == "SIG_DFL" else (0, ["p.csv"])
    assert (done.returncode, [file.name for file in tmp_path.iterdir()]) == expected
    assert not done.stderr


LIMITED = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28))"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")


@linux_only
def test_any_error_at_a_limit_on_memory_is_a_message():
    done = command_that_runs("raise RuntimeError('no thread')", LIMITED)
    assert done.stderr == "Error: There is not enough memory for this command (no thread).\n"


@linux_only
def test_a_command_that_asks_for_memory_for_ever_is_ended():
    body = "import ctypes; malloc = ctypes.CDLL(None).malloc\n while True: malloc(2**30)"
    done = command_that_runs(body, LIMITED)
    assert done.returncode == -signal.SIGKILL
    assert done.stderr == "Error: There is not enough memory for this command.\n"


@pytest.mark.parametrize(
    ("size", "later", "stuck"),
    [
        (4 * MARGIN, (0, 2, 2), True),
        (2 * MARGIN, (0, 2, 2), False),  # it has room
        (4 * MARGIN, (1, 2, 2), False),  # it touches new memory
        (4 * MARGIN, (0, 60, 0.1), False),  # it computes
        (4 * MARGIN, (0, 0, 0.1), False),  # it waits
    ],
)
def test_a_process_that_still_works_is_not_taken_for_stuck(size, later, stuck):
    watch = Watch(limit=4 * MARGIN)
    assert not watch.is_stuck(1, Usage(size, 0, 0, 0))
    assert watch.is_stuck(1, Usage(size, *later)) == stuck
