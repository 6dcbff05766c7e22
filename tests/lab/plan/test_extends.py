"""A spec that adds methods to a shipped experiment."""

import shutil
from pathlib import Path

import pytest

from sugar_cli.lab import folder
from sugar_cli.lab.plan import spec_file
from sugar_cli.lab.protocol.settings import PROTOCOL_SETTINGS
from sugar_cli.lab.runner import load_experiments
from sugar_cli.lab.store.declaration import read_declaration, read_extension
from sugar_cli.lab.store.tuning import read_caveats
from tests.lab.project import PROBE, Project, splits

ROOT = Path(__file__).parents[3]
SHIPPED = sorted(
    path.stem for path in (ROOT / "experiments").glob("*.yaml") if "." not in path.stem
)
MINE = f"[{{method: {PROBE}, search: [{{grid: {{x: [0.1, 0.6]}}}}]}}]"
BASE = """
datasets: [rectangles, convex]
seeds: [0, 1]
methods:
  - {method: "probe.py:Probe", name: ours, search: [grid: {y: [0.2, 0.3]}]}
profiles:
  quick: {seeds: [0], settings: {train_rows: 30}}
table: {baseline: ours}
"""


@pytest.fixture(scope="module")
def authors(tmp_path_factory):
    """A project in which a small experiment `base` was searched, as if for shipping."""
    project = Project(tmp_path_factory.mktemp("authors"))
    project.save("convex", "rebuilt", splits(seed=1))
    (project.folder / "base.yaml").write_text(BASE)
    project.call("run", "base.yaml", "--profile", "search", "--jobs", "1")
    shutil.move(
        project.folder / "results/base/selected.yaml", project.folder / "base.selected.yaml"
    )
    return project


@pytest.fixture
def user(project, authors, monkeypatch):
    monkeypatch.setattr(spec_file, "SHIPPED_FOLDER", authors.folder)
    monkeypatch.setattr(folder, "reference_folder", lambda: authors.folder / "results")
    project.save("convex", "rebuilt", splits(seed=1))
    (project.folder / "study.yaml").write_text(f"extends: base\nmethods: {MINE}")
    return project


def test_only_the_new_method_is_trained_and_it_is_searched(user, authors):
    done = user.run_here()
    assert "(6 computed, 4 reused)" in done.stdout
    assert "4 came from the results shipped" in done.stdout
    assert "ours on" not in done.stderr
    shipped = authors.rows(authors.folder / "results/base", selected="true")
    inherited = user.rows(method="ours")
    assert [(row["trial_id"], row["seconds"]) for row in inherited] == [
        (row["trial_id"], row["seconds"]) for row in shipped
    ]
    added = user.rows(method="Probe", selected="true")
    assert [(row["dataset"], row["seed"], row["x"]) for row in added] == [
        (row["dataset"], row["seed"], "0.6") for row in shipped
    ]
    assert [choice["method"] for choice in user.selected()] == ["Probe", "Probe"]
    assert read_extension(user.results).model_dump() == {"extends": "base", "added": ["Probe"]}
    assert read_declaration(user.results).baseline == "ours"
    assert user.rerun().stderr == ""
    # The copies must not let the experiment itself be "reproduced" without training.
    assert "0 trials done, 4 left" in user.call("run", "base", "--dry-run").stdout


def test_on_other_data_the_inherited_methods_are_trained(user):
    user.save("convex", "original", splits(seed=2))
    done = user.run_here("--only", "method=ours")
    assert "(2 computed, 2 reused)" in done.stdout
    assert "from another version of convex" in done.stderr
    [caveat] = read_caveats(user.results, "paper")
    assert (caveat.method, caveat.dataset, caveat.borrowed_from.origin) == (
        "ours",
        "convex",
        "rebuilt",
    )
    # A search of the shipped experiment on that data serves the extension too.
    user.call("run", "base", "--profile", "search", "--only", "dataset=convex", "--jobs", "1")
    assert "borrowed" not in user.rerun("--only", "method=ours").output
    assert not read_caveats(user.results, "paper")


def test_quick_is_inherited_and_still_searches_the_new_method(user):
    user.run_here("--profile", "quick", "--only", "dataset=convex")
    rows = [(row["method"], row["train_rows"], row["selected"]) for row in user.rows()]
    assert rows == [("ours", "30", "true"), ("Probe", "30", "false"), ("Probe", "30", "true")]
    assert not (user.results / "selected.yaml").exists()
    assert not read_caveats(user.results, "quick")


def plan(project, text, profile="paper"):
    (project.folder / "study.yaml").write_text(text)
    spec = str(project.folder / "study.yaml")
    return load_experiments([spec], profile, (), (), Path("no-data"), project.folder)[0].cells


@pytest.mark.parametrize("name", SHIPPED)
def test_a_new_method_gets_the_tasks_of_the_first_method(project, name):
    def tasks(label):
        return [
            (cell.dataset, cell.seeds, {n: cell.given.get(n) for n in PROTOCOL_SETTINGS})
            for cell in cells
            if cell.entry.label == label
        ]

    cells = plan(project, f"extends: {name}\nmethods: [{PROBE}]", "quick")
    first = min(cells, key=lambda cell: cell.entry.variant is not None).entry.label
    assert tasks("Probe")
    assert set(map(repr, tasks("Probe"))) == set(map(repr, tasks(first)))


def test_only_a_built_in_method_inherits_the_shared_settings(project):
    text = """
    extends: fig5b
    methods: [sklearn.linear_model.RidgeClassifier, {method: sugar, variant: mine}]
    profiles: {quick: {methods: {RidgeClassifier: {settings: {tol: 0.1}}}}}
    """
    last = {cell.entry.label: cell.given for cell in plan(project, text, "quick")}
    assert last["sugar/mine"] == last["sugar"]
    assert "alpha" in last["sugar"]
    protocol = {name: last["sugar"][name] for name in ("labels", "train_rows", "valid_rows")}
    assert last["RidgeClassifier"] == protocol | {"tol": 0.1}


def test_datasets_narrow_the_experiment_and_the_entry(project):
    text = (
        "extends: table3\ndatasets: [convex, mnist-rot]\nmethods: [{method: ae, datasets: convex}]"
    )
    cells = plan(project, text)
    assert {cell.dataset for cell in cells} == {"convex", "mnist-rot"}
    assert [cell.dataset for cell in cells if cell.entry.label == "ae"] == ["convex"]


REFUSALS = {
    "extends: tabel3\nmethods: [ae]": "Did you mean 'table3'?",
    "extends: table3\nmethods: [ae, nnet]": "methods[1]: table3 already has 'nnet'",
    "extends: table3\nmethods: [ae, ae]": "ae on rectangles is there twice",
    "extends: table3\nmethods: [ae]\nseeds: [0]": "seeds: a spec that extends table3 cannot change",
    "extends: table3\nmethods: [ae]\ndatasets: [mnist]": "datasets: 'mnist' is not one of",
    "extends: table3\nmethods: [{method: ae, settings: {masking: 2}}]": "methods[0].settings.mask",
    "extends: table3\nmethods: [ae]\nprofiles: {quick: {seeds: [1]}}": "profiles.quick.seeds",
    "extends: table3\nmethods: [ae]\nprofiles: {a: {methods: {rbm: {}}}}": "profiles.a.methods.rbm",
}


@pytest.mark.parametrize("text", REFUSALS)
def test_a_bad_extension_is_refused(project, text):
    (project.folder / "study.yaml").write_text(text)
    assert REFUSALS[text] in project.run_here(status=1).stderr


def test_an_extension_cannot_take_the_folder_of_a_shipped_experiment(project):
    (project.folder / "table3.yaml").write_text("extends: table3\nmethods: [ae]")
    assert "Rename the file" in project.call("run", "table3.yaml", status=1).stderr


def test_the_example_is_valid(project):
    shutil.copy(ROOT / "examples/nearest_mean.py", project.folder)
    cells = plan(project, (ROOT / "examples/compare.yaml").read_text(), "quick")
    assert {"sugar-3", "NearestMean"} <= {cell.entry.label for cell in cells}
