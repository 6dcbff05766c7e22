"""What is computed again, what is shared, and which rows trials.csv keeps."""

import numpy as np
import pytest

from sugar_cli.core.dataset import Split
from sugar_cli.lab.data.cache import cache_path
from sugar_cli.lab.plan.trials import Pipeline, Trial, stage_identity
from sugar_cli.lab.protocol.source import DataSource
from sugar_cli.lab.store.history import DataSummary
from sugar_cli.methods.base import Stage
from sugar_cli.methods.nn.finetuning import Finetuning
from tests.lab.project import PROBE, SMALL, probe, splits

COUNTS = {"labels": 5, "train_rows": 10, "valid_rows": 20, "test_rows": 30}


def test_only_what_changed_is_run(project):
    project.write(probe(settings={"x": 0.5, "y": 0}))
    project.run_here()
    assert project.fits() == [(0.5, 0, 0, 1)]

    spec = project.folder / "study.yaml"
    spec.write_text(
        f"# A comment\nmethods:\n- settings: {{labels: 9999, x: 5e-1}}\n  method: {PROBE}\n"
        "  name: renamed\ntitle: New\ndatasets: rectangles\n"
    )
    project.rerun()
    assert [row["method"] for row in project.rows()] == ["renamed"]

    spec.write_text(spec.read_text() + "seeds: [0, 1]\n")
    project.run_here()
    assert project.fits() == [(0.5, 0, 1, 1)]

    source = project.folder / "probe.py"
    source.write_text(source.read_text().replace("else 0.7", "else 0.6"))
    project.run_here("--only", "seed=1")
    assert [(row["seed"], row["test_error"]) for row in project.rows()] == [("1", "10")]


def test_stages_are_shared_and_a_cached_one_equals_a_fresh_one(project):
    project.write(
        *("sugar-1", "sugar-2", {"method": "sugar-3", "sweep": {"finetune_rate": [0.1, 0.3]}}),
        {"method": "saa-3", "sweep": {"labels": [30, 60], "valid_rows": [50, 100]}},
        settings=SMALL,
    )
    project.run_here("--jobs", "2")
    stages = project.stamps(".stages/*.npz")
    assert len(stages) == 3 + 3

    project.write(
        {"method": "sugar-3", "sweep": {"finetune_rate": [0.3, 1]}}, name="other", settings=SMALL
    )
    assert "(1 computed, 1 reused)" in project.run_here(spec="other.yaml").stdout
    assert project.stamps(".stages/*.npz") == stages
    project.run_here("--out", "fresh", spec="other.yaml")
    cached, fresh = (
        project.outcomes(project.folder / out / "other") for out in ("results", "fresh")
    )
    assert len(cached) == 2
    assert cached == fresh


def test_rows_left_out_by_only_stay_and_stale_rows_go(project):
    def rows():
        return {(r["profile"], r["dataset"], r["data_origin"], r["x"]) for r in project.rows()}

    def write(values):
        quick = {"datasets": ["convex"], "settings": {"x": 0.9}}
        sets = ["rectangles", "convex"]
        project.write(probe(), datasets=sets, sweep={"x": values}, profiles={"quick": quick})

    project.save("convex", "stand-in", splits(seed=1))
    write([0.1, 0.2])
    project.run_here("--profile", "quick")
    project.run_here()
    before = rows()
    assert len(before) == 5
    project.rerun("--only", "dataset=rectangles", "--only", "x=1e-1")
    assert rows() == before

    write([0.2])
    cache_path("convex", project.folder / "data").unlink()
    project.rerun("--only", "dataset=rectangles")
    assert rows() == {row for row in before if row[3] != "0.1"}

    project.save("convex", "original", splits(seed=2))
    project.rerun("--only", "dataset=rectangles")
    assert rows() == {("paper", "rectangles", "original", "0.2")}

    project.write(probe(), sweep={"x": [0.2]})
    assert "trials.csv leaves out quick" in project.rerun().stderr
    assert project.rerun().stderr == ""


def test_revised_maths_retires_its_rows_and_keeps_the_layers(project, monkeypatch):
    project.write("sugar-1", probe(), settings=SMALL)
    project.run_here()
    monkeypatch.setattr(Finetuning, "revision", Finetuning.revision + 1)
    project.rerun("--only", "method=Probe")
    assert [row["method"] for row in project.rows()] == ["Probe"]
    stages = project.stamps(".stages/*.npz")
    # The workers are new processes, which still have the old revision, and must notice.
    assert "another revision" in project.run_here(status=1).stderr
    assert project.stamps(".stages/*.npz") == stages


class Old(Stage):
    kind = "example"
    revision = 1

    rate: float = 0.1
    decay: float = 0.0
    widths: tuple[int, ...] = (5,)

    def run(self, *_):
        raise NotImplementedError

    def cost(self, _):
        raise NotImplementedError


@pytest.mark.parametrize("off", [None, False, 0.0])
def test_a_new_setting_that_is_off_by_default_keeps_the_key(off):
    class New(Old):
        dropout: float | bool | None = off

    assert stage_identity(New()) == stage_identity(Old())
    assert stage_identity(New(dropout=0.5)) != stage_identity(Old())


def test_seeds_share_a_graph_only_if_they_have_the_same_rows(project):
    settings = {"widths": 4, "labels": 9, "finetune_epochs": 1, "epoch_steps": 5}
    project.write({"method": "embednn-o", "settings": settings}, seeds=[1, 2])
    project.run_here()
    assert len(project.stamps(".stages/*.npz")) == 1

    project.run_here("--set", "train_rows=60")
    assert len(project.stamps(".stages/*.npz")) == 3


def test_a_changed_default_does_not_keep_the_key():
    class New(Old):
        decay: float = 0.5

    assert stage_identity(New()) != stage_identity(Old())


def test_keys_and_subsets_are_those_of_the_first_release(project):
    """Results on users' disks depend on these values. Never update them."""
    sizes = dict.fromkeys(("train_rows", "valid_rows", "test_rows", "features", "class_count"), 99)
    data = DataSummary(origin="user", content_hash="abc", **sizes)
    stages = (Old(), Old(rate=1e-6, widths=(3, 4)))
    trial = Trial(Pipeline("any", {}, stages), "any", data, COUNTS, 7)
    assert trial.stage_keys[0] == "0e145c79a002b146559097c00469925f"
    assert (trial.id, trial.setting_id) == ("d91c4e56cec4068e", "321321429a8f")

    rows = np.arange(100)
    project.save("convex", parts=[Split(rows[:, None], rows)] * 3)
    drawn = DataSource(project.folder / "data").load("convex").rows(COUNTS, 7)
    problem = drawn.problem
    found = problem.supervision.labels, problem.valid.y[:4], drawn.test().y[:4]
    assert [part.tolist() for part in found] == [
        [31, 85, 86, 88, 91],
        [4, 7, 11, 12],
        [6, 7, 13, 19],
    ]
    assert (problem.x[problem.supervision.rows, 0] == problem.supervision.labels).all()
