"""`sugar export-splits` must write exactly what a method is given."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.lab.project import Project, splits, transductive

FIXTURE = Path(__file__).with_name("fixtures") / "splits-1"
RECORDER = """
from pathlib import Path
import numpy as np


class Recorder:
    semi_supervised = True

    def fit(self, x, y, x_valid, y_valid, pairs):
        self.path = f"seen-{len(list(Path().glob('seen-*'))):02}.npz"
        self.seen = dict(train_x=x, train_y=y, valid_x=x_valid, valid_y=y_valid, pairs=pairs)

    def predict(self, x):
        np.savez(self.path, **self.seen, test_x=x)  # the test rows come last
        return np.zeros(len(x), int)

    def transform(self, x):
        self.predict(x)
        return x
"""


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def index(folder):
    return list(csv.DictReader((folder / "splits.csv").read_text().splitlines()))


def read(folder, split, part):
    if not split[part]:
        return np.empty(0)
    values = np.loadtxt(folder / split[part], delimiter=",", skiprows=1, ndmin=2)
    if part.endswith("_x"):
        return values.astype(np.float32)
    return values if part == "pairs" else values[:, 0]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_the_files_hold_what_a_method_is_given(project):
    rows = splits(seed=1)[0]
    lines = [f"{a * 1e6},{b},{'abc'[y]}" for (a, b, *_), y in zip(rows.x, rows.y, strict=True)]
    (project.folder / "mine.csv").write_text("\n".join(["a,b,kind", *lines, "1,2,", "3,4,"]))
    (project.folder / "recorder.py").write_text(RECORDER)
    project.save_transductive(*transductive())
    method, subsets = "recorder.py:Recorder", {"train_rows": 50, "test_rows": 70}
    project.write(
        {"method": method, "settings": subsets | {"labels": 10}, "seeds": [0, 1]},
        {
            "method": method,
            "variant": "table",
            "datasets": ["=my/table"],
            "settings": {"labels": 9},
        },
        {
            "method": method,
            "variant": "pairs",
            "settings": subsets | {"given_pairs": 20, "wrong_pair_fraction": 0.2},
        },
        {"method": method, "variant": "folds", "datasets": ["g50c"], "settings": {"split": 3}},
        data={"=my/table": {"file": "mine.csv", "label": "kind", "scaling": "auto"}},
    )
    project.run_here()
    assert "Exported 5 splits" in project.call("export-splits", "study.yaml", "-o", "out").stdout

    folder = project.folder / "out"
    listed = index(folder)
    fits = [np.load(path) for path in sorted(project.folder.glob("seen-*"))]
    assert [split["dataset"] for split in listed] == [*["rectangles"] * 3, "'=my/table", "g50c"]
    assert listed[0]["train_x"] == listed[2]["train_x"] != listed[1]["train_x"]
    for split in listed:
        [fit] = [f for f in fits if np.array_equal(f["train_y"], read(folder, split, "train_y"))]
        # In a trial with pairs, only the scorer sees the validation rows, and it shuffles its rows.
        parts = ["pairs"] if split["pairs"] else ["valid_x", "valid_y", "test_x"]
        for part in ("train_x", *parts):
            assert fit[part].ravel().tolist() == read(folder, split, part).ravel().tolist()
        test_x, test_y = read(folder, split, "test_x"), read(folder, split, "test_y")
        assert sorted(fit["test_x"].tolist()) == sorted(test_x.tolist())
        if not split["pairs"]:  # the recorder always predicts class 0
            [trial] = project.rows(
                dataset=split["dataset"], seed=split["seed"], labels=split["labels"]
            )
            assert float(trial["test_error"]) == pytest.approx(100 * np.mean(test_y != 0))

    labels, folds = (read(folder, listed[-1], part) for part in ("train_y", "folds"))
    held_out = [np.where(folds == fold, -1, labels).tolist() for fold in range(5)]
    assert held_out == [fit["train_y"].tolist() for fit in fits[-5:]]


def test_format_1_is_what_the_fixture_holds(project):
    project.call("export-splits", str(FIXTURE / "study.yaml"), "-o", "out")
    assert contents(project.folder / "out") == contents(FIXTURE / "export")


def test_an_export_that_fails_leaves_the_earlier_one_whole(project, monkeypatch):
    folder = Path(shutil.copytree(FIXTURE / "export", project.folder / "out"))
    project.write("nnet")

    def fill_the_disk(file, *arguments, **options):
        file.write(b"x0,x1")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savetxt", fill_the_disk)
    assert (
        "No space left" in project.call("export-splits", "study.yaml", "-o", "out", status=1).stderr
    )
    assert contents(folder) == contents(FIXTURE / "export")


def test_a_data_file_that_was_edited_is_kept(project):
    project.write("majority")
    export, folder = ("export-splits", "study.yaml", "-o", "splits"), project.folder / "splits"
    project.call(*export)
    project.call(*export)
    edited = folder / index(folder)[0]["train_y"]
    edited.write_text(edited.read_text().replace("1", "2", 1))
    before = contents(folder)
    assert f"{edited.name} was changed" in project.call(*export, status=1).stderr
    assert contents(folder) == before


def test_a_missing_set_is_named_and_the_others_are_exported(project):
    project.write("nnet", "sugar", datasets=["convex", "rectangles"], seeds=[0, 1])
    done = project.call("export-splits", "study.yaml", "-o", "out", "--only", "seed=1", status=1)
    assert "sugar fetch-data convex" in done.stderr
    [split] = index(project.folder / "out")
    assert (split["dataset"], split["seed"], split["methods"]) == ("rectangles", "1", "nnet; sugar")


def test_another_file_with_the_name_of_the_index_is_kept(project):
    project.write("nnet")
    (project.folder / "splits.csv").write_text("my,own\n1,2\n")
    assert "Move it" in project.call("export-splits", "study.yaml", "-o", ".", status=1).stderr
    assert (project.folder / "splits.csv").read_text() == "my,own\n1,2\n"
