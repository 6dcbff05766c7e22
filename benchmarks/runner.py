"""Times `sugar run`: the gain from a second job, a rerun with nothing to do, and --dry-run."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import yaml

from sugar_cli.core.dataset import Split
from sugar_cli.lab.data.cache import save_dataset
from sugar_cli.lab.runner import load_experiments
from sugar_cli.lab.store.records import read_record, write_record

Row = dict[str, Any]
DATASET = "mnist-basic"
RERUN_AIM_SECONDS = 3
RERUN_ROUNDS = 3
# Each seed is about as long as a trial of Table 3.
LONG = {"pretrain_epochs": 10, "finetune_epochs": 35}
SHORT = {"widths": [4, 4, 4], "pretrain_epochs": 1, "finetune_epochs": 1, "train_rows": 10}


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _save_data(folder)
        return [*_reruns(folder), *_jobs(folder)]


def _save_data(folder: Path) -> None:
    """Noise in the shape of mnist-basic. Time does not depend on what is learned."""
    random = np.random.default_rng(0)
    train, valid, test = (
        Split(random.random((rows, 784), np.float32), random.integers(10, size=rows))
        for rows in (10_000, 2_000, 50_000)
    )
    save_dataset(DATASET, "stand-in", train, valid, test, folder / "data")


def _write_spec(path: Path, **keys: Any) -> Path:
    path.write_text(yaml.safe_dump({"datasets": [DATASET], "methods": ["sugar-3"]} | keys))
    return path


def _run(spec: Path, out: str, *options: str) -> tuple[float, float, str]:
    """Runs the command, and returns its wall-clock seconds, its CPU seconds and its output."""
    command = [sys.executable, "-m", "sugar_cli", "run", spec.name, "--data-dir", "data"]
    start, used = time.perf_counter(), os.times()
    done = subprocess.run(
        [*command, "--out", out, *options], cwd=spec.parent, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    cpu = sum(os.times()[2:4]) - sum(used[2:4])
    return time.perf_counter() - start, cpu, done.stdout


def _row(case: str, peer: str, ours: float, theirs: float, **more: float) -> Row:
    ratio = theirs / ours
    return {
        "case": case,
        "peer": peer,
        "ratio": ratio,
        "seconds": ours,
        "peer_seconds": theirs,
    } | more


def _jobs(folder: Path) -> Iterator[Row]:
    spec = _write_spec(folder / "long.yaml", seeds=[0, 1], settings=LONG)
    plan = _run(spec, "one", "--jobs", "1", "--dry-run")[2]
    one, cpu, _ = _run(spec, "one", "--jobs", "1")
    yield _row("run-2-jobs", "1-job", _run(spec, "two", "--jobs", "2")[0], one)
    [(amount, unit)] = re.findall(r"About (\d+) (s|min) of CPU", plan)
    yield _row("run-cpu-time", "dry-run-estimate", cpu, int(amount) * (60 if unit == "min" else 1))


def _reruns(folder: Path) -> Iterator[Row]:
    """Times reruns of large experiments, made by copying one trial's record under every key."""
    _run(_write_spec(folder / "first.yaml", settings=SHORT), "first")
    [record] = map(read_record, folder.glob("first/first/records/*.json"))
    seconds = {}
    for trials in (1_000, 10_000):
        sweep = {"finetune_rate": [(step + 1) / trials for step in range(trials // 5)]}
        spec = folder / f"rerun-{trials}.yaml"
        _write_spec(spec, seeds=list(range(5)), settings=SHORT, sweep=sweep)
        out = folder / spec.stem
        [experiment] = load_experiments([str(spec)], "paper", (), (), folder / "data", out)
        for forecast in experiment.prepare():
            for trial in forecast.left:
                write_record(experiment.path, record.model_copy(update={"trial_id": trial.id}))
        rounds = [_run(spec, out.name) for _ in range(RERUN_ROUNDS)]
        assert all(f"(0 computed, {trials} reused)" in output for _, _, output in rounds)
        seconds[trials] = median(wall for wall, _, _ in rounds), median(cpu for _, cpu, _ in rounds)
    (small, small_cpu), (large, large_cpu) = seconds.values()
    yield _row("rerun-1000", "3-second-aim", small, RERUN_AIM_SECONDS, cpu_seconds=small_cpu)
    yield _row("rerun-10000", "linear-from-1000", large, 10 * small, cpu_seconds=large_cpu)
