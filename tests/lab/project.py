"""A throwaway folder with tiny data sets, in which tests run the real command."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import yaml
from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.core.dataset import Split
from sugar_cli.lab.data.cache import save_dataset

PROBE = "probe.py:Probe"
SMALL = {"widths": [8, 6, 6], "pretrain_epochs": 2, "finetune_epochs": 3}
PATIENCE = 240  # seconds, only ever used up by a test that fails


def splits(seed=0, noise=0.05):
    """Three classes around three centres, in 16 features within [0, 1]."""
    random = np.random.default_rng(seed)
    centres = random.uniform(0.2, 0.8, (3, 16))
    labels = [random.permutation(rows) % 3 for rows in (90, 100, 200)]
    return [
        Split((centres[y] + noise * random.normal(size=(len(y), 16))).clip(0, 1), y) for y in labels
    ]


def transductive(noise=0.3):
    """90 rows, and ten splits that each label 20 of them."""
    rows, random = splits(noise=noise)[0], np.random.default_rng(0)
    return rows, np.sort([random.permutation(len(rows))[:20] for _ in range(10)])


def probe(**entry):
    return {"method": PROBE} | entry


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert process.poll() is None, "the process ended too soon"
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def assert_gone(processes):
    def running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + PATIENCE
    while any(map(running, processes)):
        assert time.monotonic() < deadline, "a process was left behind"
        time.sleep(0.02)


def _one_job(options):
    return [*([] if "--jobs" in options else ["--jobs", "1"]), *map(str, options)]


class Project:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results" / "study"
        self.save("rectangles")
        shutil.copy(Path(__file__).with_name("probe.py"), folder)

    def save(self, name, origin="original", parts=None):
        save_dataset(name, origin, *(parts or splits()), self.folder / "data")

    def save_transductive(self, rows, labelled):
        none = Split(rows.x[:0], rows.y[:0])
        save_dataset("g50c", "original", rows, none, none, self.folder / "data", labelled=labelled)

    def write(self, *methods, name="study", **keys):
        spec = {"datasets": ["rectangles"], "methods": list(methods)} | keys
        (self.folder / f"{name}.yaml").write_text(yaml.safe_dump(spec))

    def command(self, options, spec="study.yaml"):
        return [sys.executable, "-m", "sugar_cli", "run", spec, *_one_job(options)]

    def run(self, *options, status=0, spec="study.yaml", **popen):
        """Run it as its own process."""
        done = subprocess.run(
            self.command(options, spec),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            **popen,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def call(self, *words, status=0):
        """Run a command inside this process, which saves starting one. Its workers are real."""
        with chdir(self.folder):
            done = CliRunner().invoke(main, words, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    def run_here(self, *options, status=0, spec="study.yaml"):
        return self.call("run", spec, *_one_job(options), status=status)

    def rerun(self, *options, status=0):
        """Run it where all is already done."""
        done = self.run_here(*options, status=status)
        assert "(0 computed" in done.stdout
        return done

    @contextmanager
    def running(self, *options):
        """In a process group of its own, as in a terminal. Its stderr goes to the file `log`."""
        with (self.folder / "log").open("w") as log:
            process = subprocess.Popen(
                self.command(options),
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
                # A test run that was started in the background would pass on an ignored Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def hanging(self):
        """The ids of the processes in which a probe has hung."""
        return [int(path.name.split("-")[1]) for path in self.folder.glob("hanging-*")]

    @contextmanager
    def killing_a_hung_worker(self, ready=lambda: True):
        """A probe hangs until it is `ready` to be killed. The next one does not hang."""
        over, deadline = threading.Event(), time.monotonic() + PATIENCE

        def kill():
            while not over.wait(0.02):
                if self.hanging() and (ready() or time.monotonic() > deadline):
                    os.kill(self.hanging()[0], signal.SIGKILL)
                    return (self.folder / "hang").unlink()

        (self.folder / "hang").touch()
        threading.Thread(target=kill, daemon=True).start()
        try:
            yield
        finally:
            over.set()
        assert time.monotonic() < deadline

    def fits(self):
        """The x, y, seed and thread count of each `Probe.fit` since the last call."""
        path = self.folder / "fits"
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return [tuple(map(float, line.split())) for line in lines]

    def rows(self, folder=None, **where):
        path = (folder or self.results) / "trials.csv"
        rows = csv.DictReader(path.read_text().splitlines() if path.exists() else [])
        return [row for row in rows if where.items() <= row.items()]

    def outcomes(self, folder=None):
        """Every record, less what may differ between two runs of one trial."""
        paths = ((folder or self.results) / "records").glob("*.json")
        varying = dict.fromkeys(("seconds", "crc32", "provenance"))
        return {path.stem: json.loads(path.read_text()) | varying for path in paths}

    def selected(self):
        return yaml.safe_load((self.results / "selected.yaml").read_text())["selected"]

    def stamps(self, pattern):
        """Which file each match is. A file that was written again is another."""
        found = {path: path.stat() for path in (self.folder / "results").glob(pattern)}
        return {path: (stat.st_ino, stat.st_mtime_ns) for path, stat in found.items()}
