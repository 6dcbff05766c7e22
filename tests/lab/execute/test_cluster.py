"""`--scheduler`, with a real Dask scheduler and workers on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from sugar_cli.lab.execute import cluster as cluster_module
from tests.lab.project import PATIENCE, SMALL, probe, splits, transductive, wait_until

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
# Dask's profiler and web pages take more of a short test's time than the work does.
LEAN = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]",
}


class Cluster:
    """Its processes work in a folder of their own, with no data, spec or user's file in it."""

    def __init__(self, folder, probe_folder):
        self.folder, self.processes = folder, []
        self.environment = os.environ | LEAN | {"PROBE_FOLDER": str(probe_folder)}

    def start(self):
        listing = self.folder / "scheduler.json"
        self.scheduler = self._launch("scheduler", "--port", "0", "--scheduler-file", listing)
        wait_until(lambda: listing.exists() and listing.read_text().endswith("}"), self.scheduler)
        self.address = json.loads(listing.read_text())["address"]

    def add_worker(self, preload=""):
        options = "--nthreads", "1", "--no-nanny", "--local-directory", self.folder
        more = ("--preload", preload) if preload else ()
        worker = self._launch("worker", self.address, *options, *more)
        wait_until(lambda: "Registered to" in self.log(worker), worker)
        return worker

    def log(self, process):
        return (self.folder / f"{self.processes.index(process)}.log").read_text()

    def _launch(self, role, *words):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *words, *LOOPBACK]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            self.processes.append(
                subprocess.Popen(
                    command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
                )
            )
        return self.processes[-1]


@pytest.fixture
def cluster(project, tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"), project.folder)
    try:
        cluster.start()
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def test_results_equal_the_local_ones_even_when_a_worker_is_killed(project, cluster):
    project.save("rectangles", parts=splits(noise=0.3))
    project.save_transductive(*transductive())
    project.write(
        probe(settings={"trouble": "hang"}, seeds=[0]),
        {"method": "sugar-2", "datasets": ["g50c"], "settings": {"split": 3}, "seeds": [0]},
        {
            "method": "sugar-3",
            "search": [{"grid": {"alpha": [0.5, 0.9], "finetune_rate": [0.3, 1]}}],
        },
        settings=SMALL,
        seeds=[0, 1],
    )
    project.run_here("--out", "local")
    workers = {worker.pid: worker for worker in (cluster.add_worker(), cluster.add_worker())}
    with project.killing_a_hung_worker(lambda: project.stamps(".stages/*.npz")):
        project.run_here("--scheduler", cluster.address, "--jobs", "2")
    assert len(project.outcomes()) == 7
    assert project.outcomes() == project.outcomes(project.folder / "local/study")
    for worker in workers.values():
        assert cluster.log(worker).count("sugar received the data set rectangles") == 1


def test_a_wrong_worker_or_a_lost_scheduler_gives_a_clear_error(project, cluster, monkeypatch):
    project.write(probe())
    message = "has sugar 0.0.0, and this is sugar"

    def join_late(notice):
        assert "Waiting for workers" in notice
        cluster.add_worker("import sugar_cli\nsugar_cli.__version__ = '0.0.0'")

    monkeypatch.setattr(cluster_module, "notify", join_late)
    for culprit in "A worker", "The worker tcp":  # it joins during the first run
        error = project.run_here("--scheduler", cluster.address, status=1).stderr
        assert re.search(f"{culprit}.* {message}", error)
    assert not project.outcomes()

    log = project.folder / "log"
    cluster.processes[-1].kill()
    wait_until(lambda: "Remove worker" in cluster.log(cluster.scheduler), cluster.scheduler)
    with project.running("--scheduler", cluster.address) as run:
        wait_until(lambda: "Waiting for workers" in log.read_text(), run)
        cluster.scheduler.kill()
        assert run.wait(PATIENCE) == 1
    assert "Lost the Dask scheduler" in log.read_text()
    assert "Traceback" not in log.read_text()


def answer_as_a_web_server(listener):
    with suppress(OSError):
        while True:
            with listener.accept()[0] as connection:
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
                connection.recv(4096)


@pytest.mark.parametrize("case", ["closed", "silent", "dashboard", "scheme", "empty"])
def test_an_address_with_no_scheduler(project, monkeypatch, case):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.3)
    project.write(probe())
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if case in ("silent", "dashboard"):
            port.listen()
        if case == "dashboard":
            threading.Thread(target=answer_as_a_web_server, args=(port,), daemon=True).start()
        place = f"127.0.0.1:{port.getsockname()[1]}"
        address = {"scheme": f"nonsense://{place}", "empty": ""}.get(case, f"tcp://{place}")
        error = project.run_here("--scheduler", address, status=1).stderr
    assert f"Cannot reach a Dask scheduler at '{address}'" in error
    assert not (project.folder / "results").exists()
