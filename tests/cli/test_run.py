"""`sugar run`: its options, its output and its exit status."""

import json
import re
import socket
import subprocess
import sys

import pytest

from sugar_cli.lab.report.results.trials import read_trials
from sugar_cli.lab.store.declaration import read_declaration
from sugar_cli.lab.store.records import read_plot_data
from tests.lab.project import SMALL, Project, probe, splits


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_run_leaves_rows_records_and_a_summary(project):
    project.save("rectangles", "rebuilt", splits(noise=0.3))
    project.write(
        {"method": "sugar-2", "settings": SMALL | {"filters": 2}},
        probe(name="=1+1", variant="@a,b"),
        settings={"labels": 60, "test_rows": 150},
        table={"baseline": "sugar-2"},
    )
    done = project.run()
    assert "2 trials (2 computed, 0 reused): 2 ok" in done.stdout
    assert "chatter" not in done.stdout
    assert "[study 2/2]" in done.stderr

    row, named = project.rows()
    assert ",".join(list(row)[:17]) == (
        "trial_id,setting_id,dataset,data_origin,method,variant,profile,seed,split,labels,"
        "valid_labels,status,selected,valid_error,test_error,n_test,seconds"
    )
    expected = {"data_origin": "rebuilt", "profile": "paper", "labels": "60", "n_test": "150"}
    expected |= {"valid_labels": "100", "selected": "true", "widths": "8-6", "alpha": "0.9"}
    assert expected.items() <= row.items()
    assert (named["method"], named["variant"]) == ("'=1+1", "'@a,b")
    trial, named = read_trials(project.results / "trials.csv")
    assert (named.method, named.variant) == ("=1+1", "@a,b")
    assert trial.seconds > 0
    assert read_declaration(project.results).baseline == "sugar-2"

    plot_data = read_plot_data(project.results, trial.trial_id)
    assert plot_data["filters"].shape == (2, 16)
    assert plot_data["valid_curve"].min() == pytest.approx(trial.valid_error)
    assert plot_data["test_mistakes"].shape == (150,)
    assert 100 * plot_data["test_mistakes"].mean() == pytest.approx(trial.test_error)

    record = json.loads((project.results / f"records/{trial.trial_id}.json").read_text())
    assert {"sugar", "numpy", "commit", "blas", "processor"} <= record["provenance"].keys()
    assert (record["settings"]["epsilon"], len(record["data_hash"])) == (3.6e-7, 64)
    for path in project.results.rglob("*.*"):
        assert str(project.folder) not in path.read_text()
    assert socket.gethostname() not in record["provenance"].values()


def test_a_missing_set_is_announced_and_the_others_run(project):
    project.write(probe(), datasets=["convex", "rectangles"])
    assert "sugar fetch-data convex" in project.run_here(status=1).stderr
    assert [(t.dataset, t.status) for t in read_trials(project.results / "trials.csv")] == [
        ("rectangles", "ok"),
        ("convex", "skipped"),
    ]
    assert "leaves out convex" in project.call("run", "study.yaml", "--dry-run", status=1).stderr
    project.rerun("--only", "dataset=rectangles")


def test_set_marks_the_run_and_dry_run_counts_what_is_left(project):
    def dry_run():
        before = project.stamps("**/*")
        output = project.call("run", "study.yaml", "--dry-run", "--jobs", "2").stdout
        assert project.stamps("**/*") == before
        return output

    project.write(probe(sweep={"x": [0.1, 0.2]}), "sugar-3")
    assert "0 trials done, 3 left" in dry_run()
    project.run_here("--only", "x=0.2")
    output = dry_run()
    assert re.search(r"1 trial done, 2 left. About \d+ s .* Memory: about 0.\d GB a job", output)
    assert "no estimate for 1 trial" in output
    project.rerun("--only", "method=Probe", "--set", "x=2e-1")
    assert [row["profile"] for row in project.rows()] == ["paper", "paper-modified"]


def test_set_need_suit_only_the_methods_that_are_asked_for(project):
    project.write("sugar-3", probe(), {"method": "sugar-1", "selection_from": "sugar-3"})
    changes = ["--set", "widths=4", "--set", "pretrain_epochs=1", "--set", "finetune_epochs=1"]
    assert "sugar-3 needs 3 `widths`" in project.run_here(*changes, status=1).stderr
    done = project.run_here("--only", "method=sugar-1", "--set", "x=0.5", *changes)
    assert re.findall(r"--set (\w+) changes nothing", done.stderr) == ["x"]
    project.run_here("--only", "method=Probe")
    assert ("sugar-1", "4") in [(row["method"], row["widths"]) for row in project.rows()]


def test_only_does_not_go_by_a_value_that_a_search_replaces(project):
    searching = {"method": "sugar", "search": [{"grid": {"l1": [0.1, 0.2]}}]}
    taking = {"method": "sugar-1", "selection_from": "sugar"}
    project.write(searching, taking, settings={"l1": 0})
    assert "--set l1=0" in project.run_here("--only", "l1=0", status=1).stderr
    project.write(searching, taking | {"settings": {"l1": 0}}, settings={"l1": 0})
    assert "0 trials done, 1 left" in project.run_here("--only", "l1=0", "--dry-run").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tabel.yaml"], "neither a file nor a shipped experiment"),
        (["figures.yaml"], "cannot be called 'figures'"),
        (["study.yaml", "copy/study.yaml"], "would share results/study"),
        (["study.yaml", "--profile", "serch"], "Did you mean 'search'?"),
        (["study.yaml", "--set", "alfa=1"], "--set alfa: no method has such a setting"),
        (["study.yaml", "--set", "alpha=2"], "--set alpha: should be less than"),
        (["study.yaml", "--set", "widths=[1"], "--set widths"),
        (["study.yaml", "--set", "seeds=-1"], "--set seeds: should be a list"),
        (["study.yaml", "--set", "datasets=convx"], "Did you mean 'convex'?"),
        (["study.yaml", "--only", "datset=convex"], "Did you mean 'dataset'?"),
        (["study.yaml", "--only", "method=suger"], "Did you mean 'sugar'?"),
        (["study.yaml", "--only", "method=nnet,sugar"], "once for each"),
        (["study.yaml", "--only", "method=nnet", "--only", "l1=0"], "nothing to run"),
        (["study.yaml", "--out", "probe.py/results"], "probe.py/results"),
    ],
)
def test_bad_arguments_are_refused(project, words, message):
    (project.folder / "copy").mkdir()
    for name in ("study", "figures", "copy/study"):
        project.write("nnet", "sugar", name=name, sweep={"l1": [0]})
    assert message in project.call("run", *words, status=1).stderr
    assert not (project.folder / "results").exists()


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "sugar_cli", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "sugar run table3" in done.stdout
    assert not re.search(r"\| +(numpy|scipy|pydantic)$", done.stderr, re.M)
