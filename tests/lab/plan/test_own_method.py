"""A user's class or a scikit-learn estimator as a method, and what it is shown."""

import csv
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.semi_supervised import LabelSpreading
from sklearn.tree import ExtraTreeClassifier

from sugar_cli.lab.protocol.source import DataSource
from tests.lab.project import probe, splits

ROOT = Path(__file__).parents[3]


def test_the_example_of_the_manual(project):
    page = (ROOT / "docs/own-method.md").read_text()
    for name in ("nearest_mean.py", "compare.yaml"):
        assert (ROOT / "examples" / name).read_text() in page
    shutil.copytree(ROOT / "examples", project.folder / "examples")
    project.save("mnist-basic")
    only = "--only", "method=NearestMean", "--only", "method=k-NN"
    project.call("run", "examples/compare.yaml", "--jobs", "1", *only)
    project.call("plot", "compare")
    figures = project.folder / "results/figures"
    cells = csv.DictReader((figures / "compare.csv").read_text().splitlines())
    errors = {(c["dataset"], c["method"]): float(c["test_error"]) for c in cells if c["test_error"]}
    assert errors.keys() == {
        (dataset, method)
        for dataset in ("rectangles", "mnist-basic")
        for method in ("NearestMean", "k-NN")
    }
    assert max(errors.values()) < 10
    assert "\\label{tab:compare}" in (figures / "compare.tex").read_text()


def test_the_pairs_example_of_the_manual(project):
    shutil.copytree(ROOT / "examples", project.folder, dirs_exist_ok=True)
    shutil.move(project.folder / "pairs.yaml", project.folder / "study.yaml")
    project.save("mnist-basic")
    project.run_here("--only", "method=PairWhitening")
    [row] = project.rows()
    assert float(row["metric_precision"]) > 90


def test_subsets_are_random_nested_and_free_of_test_rows(project):
    sweep = {"labels": [10, 30], "train_rows": [50, 90]}
    project.write(probe(settings={"trouble": "dump", "valid_rows": 40}), sweep=sweep, seeds=[0, 1])
    project.run_here()
    train, valid, _ = splits()

    def seen(name, part, split=train):
        known = {row.tobytes(): i for i, row in enumerate(split.x.astype(np.float32))}
        return [
            known[row.tobytes()] for row in np.load(project.folder / f"saw-{name}-40.npz")[part]
        ]

    few, many = seen("0-10-40", "x"), seen("0-30-20", "x")
    assert set(few) < set(many)
    assert few == seen("0-10-80", "x") != seen("1-10-80", "x")
    assert max(few) > 30
    assert {*few, *seen("0-10-40", "x_unlabelled")} == {*many, *seen("0-30-20", "x_unlabelled")}
    assert sorted(few + seen("0-10-80", "x_unlabelled")) == list(range(90))
    assert seen("0-10-40", "x_valid", valid) == seen("0-30-60", "x_valid", valid)
    assert np.load(project.folder / "saw-0-10-40-40.npz")["y"].tolist() == train.y[few].tolist()


def test_estimators_are_seeded_and_their_settings_cannot_take_a_fixed_column(project):
    project.save("rectangles", parts=splits(noise=0.4))
    project.write(
        {"method": "sklearn.tree.ExtraTreeClassifier", "seeds": [0, 1]},
        {"method": "sklearn.semi_supervised:LabelSpreading", "settings": {"labels": 12}},
        {
            "method": "sklearn.calibration.CalibratedClassifierCV",
            "settings": {"method": "isotonic"},
        },
        "sklearn.linear_model.LinearRegression",
    )
    assert "must give class numbers" in project.run_here(status=1).stderr

    protocol = DataSource(project.folder / "data").load("rectangles")
    train, test = protocol.data.train, protocol.data.test
    counts = {"labels": 12, "train_rows": 90, "valid_rows": 100}
    few = protocol.rows(counts, 0).problem.supervision
    marked = np.where(np.isin(np.arange(90), few.rows), train.y, -1)
    models = [ExtraTreeClassifier(random_state=seed).fit(train.x, train.y) for seed in (0, 1)]
    models.append(LabelSpreading().fit(train.x, marked))
    expected = [(model.predict(test.x) != test.y).sum() / 2 for model in models]
    assert [float(row["test_error"]) for row in project.rows()[:3]] == expected
    assert project.rows(method="CalibratedClassifierCV")[0]["setting_method"] == "isotonic"


def test_the_source_of_an_imported_class_is_part_of_the_key(project, monkeypatch):
    library = project.folder / "library"
    library.mkdir()
    source = Path(shutil.move(project.folder / "probe.py", library / "installed.py"))
    project.write("installed.Probe")
    monkeypatch.syspath_prepend(library)
    project.run_here()
    del sys.modules["installed"]
    source.write_text(source.read_text().replace("else 0.7", "else 0.45"))
    project.run_here()
    assert [row["test_error"] for row in project.rows()] == ["25"]


NATURAL = """
import numpy as np
from helper import answer

print("loading")


class Mine:
    def __init__(self, whiten=False, depth=None, random_state=7, rows=1):
        print("making")
        self.random_state, self.rows = random_state, rows

    def fit(self, X, y, X_unlabeled=None):
        print(f"fit with {len(X_unlabeled)} unlabelled and state {self.random_state}", flush=True)
        np.stack([X[0]] * self.rows)

    def predict(self, X):
        return [answer()] * len(X)
"""


def write_natural(folder, answer):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(NATURAL)
    (folder / "helper.py").write_text("def answer():\n    import deep\n    return deep.ANSWER\n")
    (folder / "deep.py").write_text(f"import helper\nANSWER = {answer}\n")


def test_the_files_beside_a_method_are_its_own_and_part_of_its_key(project):
    write_natural(project.folder / "a", 0)
    write_natural(project.folder / "b", 2)
    project.write(*({"method": f"{name}/mine.py:Mine", "name": name} for name in "ab"))
    project.run_here()
    assert [row["test_error"] for row in project.rows()] == ["66.5", "67"]
    write_natural(project.folder / "a", 5)
    assert "1 computed, 1 reused" in project.run_here().stdout
    assert [row["test_error"] for row in project.rows()] == ["100", "67"]


def test_a_class_in_the_style_of_scikit_learn(project):
    write_natural(project.folder, 0)
    project.write(
        "mine.py:Mine",
        {"method": "mine.py:Mine", "variant": "fixed", "settings": {"random_state": 7}},
        {"method": "mine.py:Mine", "variant": "faulty", "settings": {"rows": 0}},
        settings={"labels": 30},
        seeds=[3],
    )
    done = project.run(status=1)
    assert "60 unlabelled and state 3" in done.stderr
    assert "60 unlabelled and state 7" in done.stderr
    assert "(mine.py, line 15)" in done.stderr
    assert "loading" not in done.stdout
    assert "making" not in done.stdout
    assert "only the labelled rows" not in done.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"whiten": "no"}, "whiten: should be true or false"), ({"depth": "None"}, "Write null")],
)
def test_words_that_would_pass_as_text_are_refused(project, settings, message):
    write_natural(project.folder, 0)
    project.write("mine.py:Mine", settings=settings)
    assert message in project.run_here(status=1).stderr
