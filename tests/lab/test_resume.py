"""Real kills, failures and damage, after which the same command must give the same results."""

import os
import shutil
import signal

import psutil
import pytest

from sugar_cli.lab.data.cache import cache_path
from tests.lab.project import (
    PATIENCE,
    SMALL,
    Project,
    assert_gone,
    probe,
    splits,
    wait_until,
)

STAGES, RECORDS = ".stages/*.npz", "study/records/*.json"


def study(project):
    """While the file `hang` exists, it cannot finish, however fast the machine."""
    project.save("rectangles", parts=splits(noise=0.3))
    rounds = [{"grid": {"finetune_rate": [0.3, 1]}}, {"bisect": {"alpha": [0, 1]}}]
    project.write(
        {"method": "sugar-3", "search": rounds},
        "saa-3",
        probe(settings={"trouble": "hang"}, seeds=[0]),
        settings=SMALL,
        seeds=[0, 1],
    )
    return project


def table(project):
    return [row | {"seconds": None} for row in project.rows()]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    project = study(Project(tmp_path_factory.mktemp("unbroken")))
    project.run_here()
    assert len({row["test_error"] for row in project.rows(status="ok")}) > 3
    return project


def assert_carries_on(project, unbroken):
    (project.folder / "hang").unlink(missing_ok=True)
    finished = project.stamps(STAGES) | project.stamps(RECORDS)
    project.run_here()
    assert finished.items() <= (project.stamps(STAGES) | project.stamps(RECORDS)).items()
    assert project.outcomes() == unbroken.outcomes()
    assert table(project) == table(unbroken)
    assert not list(project.results.rglob("*.partial"))


def test_after_sigkill_at_several_moments(project, unbroken):
    study(project)
    (project.folder / "hang").touch()
    for jobs, pattern, count in ((1, STAGES, 1), (2, RECORDS, 4)):
        with project.running("--jobs", jobs) as run:
            wait_until(lambda: len(project.stamps(pattern)) >= count, run)  # noqa: B023
            workers = psutil.Process(run.pid).children(recursive=True)
            run.kill()
        assert workers
        assert_gone(workers)
    (project.results / "records" / ".left.partial").touch()
    assert_carries_on(project, unbroken)


def test_after_ctrl_c(project, unbroken):
    study(project)
    (project.folder / "hang").touch()
    with project.running("--jobs", 2) as run:
        wait_until(lambda: project.hanging() and project.rows(), run)  # rows come as trials finish
        assert "Another `sugar run`" in project.call("run", "study.yaml", status=1).stderr
        workers = psutil.Process(run.pid).children(recursive=True)
        os.killpg(run.pid, signal.SIGINT)
        assert run.wait(PATIENCE) == 130
    assert_gone(workers)
    log = (project.folder / "log").read_text()
    assert "Interrupted" in log
    assert "Traceback" not in log
    assert_carries_on(project, unbroken)


def test_a_killed_worker_is_replaced(project, unbroken):
    with study(project).killing_a_hung_worker():
        assert "A worker died" in project.run_here("--jobs", "2").stderr
    assert len(project.fits()) == 2
    assert project.outcomes() == unbroken.outcomes()
    assert table(project) == table(unbroken)


def test_after_a_full_disk(project, unbroken):
    resource = pytest.importorskip("resource")
    study(project)
    sizes = [path.stat().st_size for path in unbroken.stamps(STAGES)]
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    # There is room for a first layer, and not for all three.
    resource.setrlimit(resource.RLIMIT_FSIZE, ((min(sizes) + max(sizes)) // 2, usual[1]))
    try:
        error = project.run_here(status=1).stderr
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "Cannot write results/.stages/" in error
    assert project.stamps(STAGES)
    assert_carries_on(project, unbroken)


def test_damaged_files_are_named_and_computed_again(project, unbroken):
    shutil.copytree(unbroken.folder / "results", project.folder / "results")
    rows = study(project).rows(method="saa-3")
    cut, altered = (project.results / "records" / f"{row['trial_id']}.json" for row in rows)
    cut.write_bytes(cut.read_bytes()[:200])
    altered.write_text(altered.read_text().replace('"test_error": ', '"test_error": 1'))
    for path in [
        *project.stamps(STAGES),
        project.results / "runs.json",
        project.results / "trials.csv",
    ]:
        path.write_bytes(path.read_bytes()[:100])
    done = project.run_here()
    assert "(2 computed" in done.stdout
    assert done.stderr.count(".npz is damaged") == 6
    assert all(
        done.stderr.count(f"{name} is damaged") == 1
        for name in (cut.name, altered.name, "runs.json")
    )
    assert project.outcomes() == unbroken.outcomes()
    assert table(project) == table(unbroken)


def test_failures_are_recorded_and_tried_again_but_divergence_is_not(project):
    project.write(
        *(probe(variant=trouble, settings={"trouble": trouble}) for trouble in ("fail", "die")),
        {"method": "nnet", "settings": {"widths": 4, "finetune_decay": 1e30}},
        {"method": "ae", "settings": SMALL | {"weight_decay": 1e30}},
        probe(),
    )
    for trouble in ("fail", "die"):
        (project.folder / trouble).touch()
    done = project.run_here(status=1)
    assert "1 ok, 2 diverged, 2 failed" in done.stdout
    assert "2 trials failed" in done.stderr
    causes = [project.outcomes()[row["trial_id"]]["cause"] for row in project.rows()]
    starts = ["RuntimeError: out of luck (probe.py, line", "Its worker died twice (signal 9"]
    starts += ["Supervised training diverged", "Pre-training diverged", ""]
    assert [cause[: len(start)] for cause, start in zip(causes, starts, strict=True)] == starts

    for trouble in ("fail", "die"):
        (project.folder / trouble).unlink()
    done = project.run_here(status=1)
    assert "(2 computed, 3 reused): 3 ok, 2 diverged, 0 failed" in done.stdout
    assert "nnet on rectangles diverged" in done.stderr


def test_no_trial_is_run_on_damaged_data(project):
    project.write(probe())
    path = cache_path("rectangles", project.folder / "data")
    path.write_bytes(path.read_bytes()[:-4] + b"oops")
    assert "rectangles.dataset is damaged" in project.rerun(status=1).stderr
    assert not project.outcomes()
