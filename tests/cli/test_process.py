"""Closed or failing standard streams, and too little memory."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sugar_cli.cli.main import main
from tests.data.samples import archive, write

FIXTURES = Path(__file__).parents[1] / "estimators/fixtures"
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
