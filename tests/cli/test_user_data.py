"""Experiments on a user's own table."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from sugar_cli.lab.data.user_tables import DataEntry, load_user_dataset
from sugar_cli.lab.protocol.user_table import UserTable
from tests.study.tables import invoke, refusal, succeed, table

TABLE = table(rows=120, labelled=90)
PARTS = ["train"] * 45 + ["Valid"] * 15 + [" test"] * 30 + [""] * 30
TREES = {"file": "trees.csv", "label": "kind", "id": "name"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("trees.csv", index=False)


def write_spec(rest="methods: [svm-rbf]", name="trees", path="spec.yaml", **entry):
    keys = ", ".join(f"{key}: {value}" for key, value in (TREES | entry).items())
    Path(path).write_text(f"data:\n  {name}: {{{keys}}}\n{rest}\n")


def rows(seed=0, labels=None, **entry):
    data = load_user_dataset("trees", DataEntry(**TREES | entry))
    train, valid, test = data.sizes
    counts = {"train_rows": train, "valid_rows": valid, "test_rows": test}
    drawn = UserTable(data).rows(counts | {"labels": labels or train}, seed)
    return drawn.problem, drawn.test()


def test_built_in_methods_and_the_users_own_are_compared_with_no_code(tmp_path, monkeypatch):
    write_spec(
        """
sweep: {label_fraction: [0.01, 0.5]}
methods:
  - {method: sugar-auto, settings: {pretrain_epochs: 20, finetune_epochs: 100}}
  - {method: sugar, settings: {widths: 20, finetune_epochs: 100, finetune_rate: 0.5}}
  - {method: svm-rbf, search: [{grid: {gamma: [1e-9, 1]}}]}
  - sklearn.linear_model.LogisticRegression"""
    )
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    succeed("run", "../spec.yaml", "--jobs", 1)
    trials = pd.read_csv("results/spec/trials.csv").query("selected")
    assert len(trials) == 8
    assert set(trials.data_origin) == {"user"}
    sizes = trials[["label_fraction", "labels", "valid_labels", "n_test"]].drop_duplicates()
    assert sizes.to_numpy().tolist() == [[0.01, 3, 18, 18], [0.5, 27, 18, 18]]
    assert trials.query("labels == 27").test_error.max() < 10


def test_a_measured_label_is_refused_unless_the_spec_insists():
    TABLE.assign(kind=np.arange(120) // 4 * 0.37).to_csv("trees.csv", index=False)
    write_spec()
    assert "add `many_classes: true`" in refusal("run", "spec.yaml", "--dry-run")
    write_spec(many_classes="true")
    assert "1 left" in succeed("run", "spec.yaml", "--dry-run").stdout


def test_only_a_change_of_content_reruns_the_trials():
    write_spec()
    assert "1 computed" in succeed("run", "spec.yaml").stdout
    TABLE.to_csv("trees.csv", index=False, sep=";", decimal=",")
    write_spec(name="renamed")
    assert "0 computed" in succeed("run", "spec.yaml").stdout
    assert pd.read_csv("results/spec/trials.csv").dataset.tolist() == ["renamed"]
    TABLE.assign(age=TABLE.age + 1).to_csv("trees.csv", index=False)
    assert "0 trials done, 1 left" in succeed("run", "spec.yaml", "--dry-run").stdout


@pytest.mark.parametrize(("scaling", "graphs"), [("auto", 2), ("range", 1)])
def test_label_counts_share_no_stage_where_the_labels_shape_the_encoding(scaling, graphs):
    TABLE.assign(age=TABLE.age.mask(TABLE.kind == "ash")).to_csv("trees.csv", index=False)
    few, many = (rows(labels=labels, scaling=scaling)[0].x for labels in (3, 45))
    assert np.array_equal(few, many) == (graphs == 1)
    method = "label-propagation"
    write_spec(f"sweep: {{labels: [3, 45]}}\nmethods: [{method}]", scaling=scaling)
    succeed("run", "spec.yaml", "--jobs", 1)
    assert len(list(Path("results/.stages").glob("*.npz"))) == graphs


def test_fractions_are_stratified_and_only_validation_rows_are_the_same_for_every_seed():
    def marks(x):
        return set(x[:, 0].tolist())

    (problem, test), (other, other_test) = (rows(seed, 6, scaling="none") for seed in (0, 1))
    assert np.bincount(problem.supervision.labels).tolist() == [2, 2, 2]
    assert np.bincount(test.y).tolist() == np.bincount(problem.valid.y).tolist() == [6, 6, 6]
    assert len(problem.x) == 54 + 30
    assert len(marks(problem.x) | marks(problem.valid.x) | marks(test.x)) == 120
    assert marks(problem.valid.x) == marks(other.valid.x)
    assert marks(test.x) != marks(other_test.x)
    assert set(problem.supervision.rows) < set(rows(0, 12)[0].supervision.rows)
    kinds = dict(zip(TABLE.length.astype(np.float32), TABLE.kind, strict=True))
    labelled = problem.x[problem.supervision.rows, 0]
    assert [("ash", "beech", "cedar").index(kinds[mark]) for mark in labelled] == list(
        problem.supervision.labels
    )


def test_a_rare_class_keeps_a_label():
    TABLE.assign(kind=["rare", *TABLE.kind[1:]]).to_csv("trees.csv", index=False)
    for seed in range(5):
        assert sorted(rows(seed, labels=4)[0].supervision.labels) == [0, 1, 2, 3]


def test_split_files_and_a_split_column_give_the_same_rows():
    TABLE.assign(part=PARTS).to_csv("parts.csv", index=False)
    pd.concat([TABLE[:45], TABLE[90:]]).to_csv("train.csv", index=False)
    TABLE[45:60].to_csv("valid.csv", index=False)
    TABLE[60:90].iloc[:, :0:-1].to_csv("test.csv", index=False)
    column, test = rows(file="parts.csv", split_column="part")
    files, file_test = rows(file="train.csv", valid_file="valid.csv", test_file="test.csv")
    assert (len(column.x), len(column.valid), len(test)) == (75, 15, 30)
    for first, second in (
        (column.x, files.x),
        (column.valid.x, files.valid.x),
        (test.x, file_test.x),
    ):
        assert np.array_equal(first, second)


def test_classes_that_two_files_write_differently_and_a_row_counter_are_pointed_out():
    numbered = TABLE.assign(kind=TABLE.kind.map({"ash": 0, "beech": 1, "cedar": 2}), row=range(120))
    numbered[30:].to_csv("trees.csv", index=False)
    numbered[:30].astype({"kind": int}).to_csv("test.csv", index=False)
    write_spec(test_file="test.csv")
    warnings = succeed("run", "spec.yaml", "--dry-run").stderr
    assert "'0', '0.0', '1', '1.0', '2', '2.0' are taken as different classes" in warnings
    assert "'row' of trees.csv is left out, as it is an id" in warnings


def test_a_table_of_any_columns_is_encoded_from_its_training_rows_alone():
    sites = ["north", None] * 30 + ["only in the test"] * 30 + ["north"] * 30
    frame = TABLE.replace("", "-1").assign(part=PARTS, site=sites, zone=[7, 9] * 60, note="x")
    frame.to_excel("trees.xlsx", sheet_name="all", index=False)
    entry = {"file": "trees.xlsx", "sheet": "all", "split_column": "part", "unlabelled": -1}
    problem, test = rows(**entry, drop=["note", "age"], categorical="zone")
    assert problem.x.shape == (75, 3 + 2 + 2)
    assert problem.x[:, 3:5].any(axis=1).all()
    assert not test.x[:, 3:5].any()
    write_spec(**entry)
    assert "1 computed" in succeed("run", "spec.yaml").stdout


def test_the_key_of_a_table_covers_its_text_and_changes_only_where_its_features_did():
    def key(**entry):
        return load_user_dataset("iris", DataEntry(**entry)).content_hash[:16]

    assert key(scikit_learn="iris") == "241e82e7b407e396"  # as in the first release
    assert key(scikit_learn="iris", scaling="auto") != "dd5af62df13ae242"
    for name, site in ("a.csv", "south"), ("b.csv", " SOUTH"), ("c.csv", "east"):
        TABLE.assign(site=["north", site] * 60).to_csv(name, index=False)
    first, respelled, changed = (key(**TREES | {"file": f"{name}.csv"}) for name in "abc")
    assert first == respelled != changed


def test_scaling_is_learned_from_the_training_rows_alone():
    shifted = TABLE.assign(part=PARTS)
    shifted.loc[45:89, "age"] += 1000
    shifted.to_csv("trees.csv", index=False)
    problem, test = rows(split_column="part", scaling="standard")
    assert problem.x.mean(axis=0) == pytest.approx(0, abs=1e-5)
    assert problem.x.std(axis=0) == pytest.approx(1, abs=1e-5)
    assert test.x[:, 3].min() == 6


@pytest.mark.parametrize(
    ("entry", "parts", "message"),
    [
        ({"file": "gone.csv"}, None, "gone.csv does not exist"),
        ({"label": "sort"}, None, "has no column 'sort'"),
        ({"label": "null"}, None, "data.trees: give `label`"),
        ({"test_fractoin": 0.1}, None, "Did you mean 'test_fraction'?"),
        (
            {"test_fraction": 0.6, "valid_fraction": 0.4},
            None,
            "would have 0 labelled rows to train",
        ),
        ({"test_file": "trees.csv", "test_fraction": 0.1}, None, "does not go with"),
        ({"test_file": "trees.csv"}, None, "trees.csv, line 92 has no label"),
        ({"split_column": "part"}, ["tset", *PARTS[1:]], "line 2: the split must be"),
        ({"split_column": "part"}, ["train"] * 120, "0 to test"),
        ({"name": "mnist"}, None, "a built-in data set has this name"),
        ({"rest": "datasets: [tree]\nmethods: [nnet]"}, None, "Under `data`: trees"),
    ],
)
def test_a_mistake_is_named(entry, parts, message):
    if parts:
        TABLE.assign(part=parts).to_csv("trees.csv", index=False)
    write_spec(**entry)
    result = invoke("run", "spec.yaml")
    assert result.exit_code == 1
    assert message in result.stderr


def test_two_specs_cannot_give_one_name_to_different_tables():
    write_spec()
    write_spec(path="other.yaml", scaling="standard")
    assert "another spec gives this name" in refusal("run", "spec.yaml", "other.yaml")


def test_the_spec_in_the_manual_is_valid():
    page = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text(encoding="utf-8")
    section = page.partition("## Tables in a spec")[2]
    Path("spec.yaml").write_text(section.partition("```yaml")[2].partition("```")[0])
    TABLE.to_csv("plants.csv", index=False)
    assert "0 trials done, 2 left" in succeed("run", "spec.yaml", "--dry-run").stdout


def test_the_reference_trials_had_the_features_that_their_tables_get_now():
    """The keys in results/reference rest on stored hashes, which a new encoding leaves behind."""
    root = Path(__file__).parents[2]
    entries = yaml.safe_load((root / "experiments" / "own-data.yaml").read_bytes())["data"]
    stored = json.loads((root / "results" / "reference" / "own-data" / "runs.json").read_bytes())
    for name, entry in entries.items():
        found = load_user_dataset(name, DataEntry(**entry)).content_hash
        assert found == stored["datasets"][name]["content_hash"], "Run own-data again."


def test_the_shipped_comparison_needs_no_files_and_gives_no_validation_labels():
    only = "--only", "dataset=wine", "--only", "method=LabelSpreading"
    succeed("run", "own-data", "--profile", "quick", "--jobs", 1, *only)
    trials = pd.read_csv("results/own-data/trials.csv")
    sizes = trials[["labels", "valid_labels", "n_test"]].to_numpy().tolist()
    assert sizes == [[6, 0, 53], [25, 0, 53]]
