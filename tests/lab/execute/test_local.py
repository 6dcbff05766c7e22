"""Worker processes, when a user's folder or method gets in their way."""

import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.lab.project import PATIENCE, assert_gone, transductive, wait_until

UNRULY = """
import atexit, os, subprocess, sys
import numpy as np

os.chdir("deeper")


class Wandering:
    def fit(self, x, y):
        os.chdir("deeper")
        atexit.register(print, "clean exit")

    def predict(self, x):
        assert os.path.exists("script.py")
        return np.zeros(len(x), int)


class Scripted(Wandering):
    def fit(self, x, y):
        super().fit(x, y)
        subprocess.run([sys.executable, "script.py"], check=True)
"""


def test_a_folder_that_hides_standard_modules_and_a_method_that_leaves_it(project):
    for name in ("signal", "random", "select"):
        (project.folder / f"{name}.py").write_text("raise SystemExit('not the standard module')")
    (project.folder / "deeper").mkdir()
    (project.folder / "deeper/script.py").write_text("import beside")
    (project.folder / "deeper/beside.py").touch()
    (project.folder / "unruly.py").write_text(UNRULY)
    project.save_transductive(*transductive())
    project.write(
        {"method": "unruly.py:Wandering", "datasets": ["rectangles", "g50c"]},
        "unruly.Scripted",  # an import from the working folder
        seeds=[0, 1],
    )
    assert "clean exit" in project.run().stderr
    assert len(project.rows(status="ok")) == 6


TROUBLED = """
import os, signal, time
from pathlib import Path
import joblib
import numpy as np


class Troubled:
    def __init__(self, trouble=None):
        self.trouble = trouble

    def fit(self, x, y):
        if self.trouble == "allocate":
            np.ones(2**60, np.uint8)
        elif self.trouble == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        elif self.trouble == "exit":
            os._exit(3)
        else:
            large = np.ones(200_000)  # joblib shares it through a file
            joblib.Parallel(2)(joblib.delayed(np.sum)(large) for _ in range(2))
            Path("pid").write_text(str(os.getpid()))
            time.sleep(600 * (self.trouble == "hang"))

    def predict(self, x):
        return np.zeros(len(x), int)
"""


def write_troubled(project, *troubles):
    (project.folder / "troubled.py").write_text(TROUBLED)
    project.write("troubled.py:Troubled", sweep={"trouble": list(troubles)})


def test_lack_of_memory_and_sudden_deaths_are_explained(project):
    write_troubled(project, "allocate", "killed", "exit")
    assert "A worker died on rectangles (signal 9" in project.run_here(status=1).stderr
    allocate, killed, left = (project.outcomes()[r["trial_id"]]["cause"] for r in project.rows())
    assert allocate.startswith("Out of memory: Unable to allocate")
    assert allocate.endswith("(troubled.py, line 14). Try a lower --jobs, or fewer rows.")
    assert "when memory runs out. Try a lower --jobs" in killed
    assert "died twice (exit status 3)" in left


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/shm")
@pytest.mark.parametrize("interrupted", [False, True])
def test_joblib_leaves_no_shared_memory(project, interrupted):
    def shared_files():
        pid = (project.folder / "pid").read_text()
        return [*Path("/dev/shm").glob(f"*[-_]{pid}[-_]*")]

    write_troubled(project, "hang" if interrupted else None)
    if not interrupted:
        assert "leaked" not in project.run().stderr
    else:
        with project.running() as run:
            wait_until(lambda: (project.folder / "pid").exists() and shared_files(), run)
            started = psutil.Process(run.pid).children(recursive=True)
            os.killpg(run.pid, signal.SIGINT)
            assert run.wait(PATIENCE) == 130
        assert_gone(started)
    assert not shared_files()
