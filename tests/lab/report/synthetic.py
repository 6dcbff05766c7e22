"""Made-up trials, as rows of trials.csv and as runs."""

import csv
from hashlib import sha256
from pathlib import Path

import numpy as np

from sugar_cli.core.spreadsheet import guard
from sugar_cli.lab.report.embednn.slides import DEEP, MNIST, SMALL
from sugar_cli.lab.report.paper import (
    DATASETS,
    FIG9_METHODS,
    TABLE3_METHODS,
    WHOLE_SIZES,
    published,
    published_error,
)
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.results.trials import COLUMNS, TrialRow
from sugar_cli.lab.report.sugar.steps import READINGS, STEPS
from sugar_cli.lab.store.records import Record, StoredArray, write_record

STAND_INS = ("rectangles-images", "mnist-back-image", "mnist-rot-back-image")
SMALL_TEST_ROWS = {"g50c": 500, "text": 1896, "uspst": 1957}
HOSTILE = r'=1+1 <script>alert(1)</script> $\frac{$ a|b *c* _d_ [e](f) 100% #&~^ \input{x} "q"'


def rows(method, *errors, dataset="mnist", **columns):
    """One row for each of `errors`, with seeds from 0."""
    setting = f"{dataset} {method} {sorted(columns.items())}"
    return [
        {
            "trial_id": sha256(f"{setting} {seed}".encode()).hexdigest()[:16],
            "setting_id": setting,
            "dataset": dataset,
            "data_origin": "stand-in" if dataset in STAND_INS else "original",
            "method": method,
            "profile": "paper",
            "seed": seed,
            "labels": 1000,
            "status": "ok",
            "selected": True,
            "valid_error": error,
            "test_error": error,
            "n_test": WHOLE_SIZES.get(dataset, WHOLE_SIZES["mnist"]).test,
            "seconds": 1.5,
        }
        | columns
        for seed, error in enumerate(errors)
    ]


def write_trials(folder, table):
    folder.mkdir(parents=True, exist_ok=True)
    header = list(dict.fromkeys([*COLUMNS, *(name for row in table for name in row)]))
    with (folder / "trials.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for row in table:
            writer.writerow("" if row.get(n) is None else guard(str(row[n])) for n in header)
    return folder / "trials.csv"


def write_plot_data(folder, row, **arrays):
    known = {name: row[name] for name in ("trial_id", "status", "method", "dataset", "seed")}
    plot_data = {name: StoredArray.of(values) for name, values in arrays.items()}
    unread = {"data_origin": row["data_origin"], "data_hash": "", "settings": {}, "stages": []}
    write_record(folder, Record(**known, **unread, plot_data=plot_data))


def run_of(table, name="made-up", records=True, **plot_data):
    """With `records`, a trial's mistakes are its first test rows, so pairs disagree least."""
    trials = [
        TrialRow(**row, extra={key: value for key, value in row.items() if key not in COLUMNS})
        for row in table
    ]
    run = Run(Path(name), trials[0].profile, trials, [])
    for trial in trials:
        found = {}
        if records and trial.is_reported:
            wrong = round(trial.error * trial.n_test / 100)
            found = {"test_mistakes": np.arange(trial.n_test) < wrong}
            found |= {key: make(trial) for key, make in plot_data.items()}
        run._plot_data[trial.trial_id] = found
    return run


def as_published(change=lambda method, error: error, **columns):
    """Every experiment of the paper, with the published errors as ours on each of three seeds."""

    def three(method, error, **more):
        return rows(method, *[change(method, error)] * 3, **more, **columns)

    def swept(source, method, axis, column):
        points = zip(
            *(published(source, c, method=method) for c in (axis, "test_error")), strict=True
        )
        return [row for x, error in points for row in three(method, error, **{column: x})]

    def control(plain):
        """In the paper, SUGAR without its auxiliary network is the plain autoencoder."""
        renamed = {"method": f"sugar-{plain}", "variant": "no-auxiliary"}
        return [row | renamed for row in swept("fig7", plain, "samples", "train_rows")]

    def level(source, method):
        return three(method, *published(source, method=method))

    sparse = swept("fig5c", "sugar", "sparsity", "metric_layer1_sparsity")
    return {
        "table3": [
            row
            for dataset in DATASETS
            for method in dict.fromkeys(TABLE3_METHODS + FIG9_METHODS)
            for row in three(
                method, published_error(dataset, method), dataset=dataset, finetune_epochs=80.0
            )
        ],
        "fig5a": swept("fig5a", "sugar", "alpha", "alpha")
        + level("fig5a", "ae")
        + level("fig5a", "nnet"),
        "fig5b": [
            row | {"variant": variant, "trial_id": variant + row["trial_id"]}
            for variant in ("", *READINGS)
            for method in ("sugar", "ae")
            for row in swept("fig5b", method, "labels", "labels")
        ],
        "fig5c": [row | {"l1": row["metric_layer1_sparsity"] / 1e4} for row in sparse]
        + level("fig5c", "ae"),
        "fig7": [
            row
            for method in ("dae", "sugar-dae", "cae", "sugar-cae")
            for row in swept("fig7", method, "samples", "train_rows")
        ]
        + control("dae")
        + control("cae"),
    }


def published_curve(trial):
    return np.array(published("fig8", "valid_error", dataset=trial.dataset))


def audit_rows(errors, **columns):
    """An audit in which each arm has 10% error, but for `errors`, which maps labels to theirs."""
    metrics = {"metric_layer1_hashing_before": 0.5, "metric_layer1_hashing_after": 4.0}
    labels = [label.format(name) for name in READINGS for label in ("ae/{}", *STEPS.values())]
    labels += ["sugar/full", "sugar/shuffled-labels", "sugar-3/full", "sugar-3/shuffled-labels"]
    table = []
    for label, error in (dict.fromkeys(labels, 10.0) | errors).items():
        method, variant = label.split("/")
        dataset = "mnist-basic" if method == "sugar-3" else "mnist"
        table += rows(method, *[error] * 3, dataset=dataset, variant=variant, **metrics)
    for scale in ("algorithm-1", "equation-6"):
        for epsilon, cost in ((1e-6, 0), (1e-2, 1)):
            place = {
                "hashing_scale": scale,
                "epsilon": epsilon,
                "metric_layer1_bridge_shift": epsilon,
            }
            table += rows("sugar", 10, 10, 10, variant="epsilon-true", **place)
            table += rows("sugar", *[10 + cost] * 3, variant="epsilon-shuffled", **place)
    return [row | columns for row in table]


def as_in_slides(change=lambda method, place, error: error, **columns):
    """The slides' three experiments, with their errors as ours on three splits or seeds."""

    def three(slide, method, place, error):
        errors = [change(method, place, error)] * 3
        if slide is not SMALL:
            where = {"labels": place} if slide is MNIST else {"widths": "-".join(["50"] * place)}
            return rows(method, *errors, **{"labels": 100, "valid_labels": 1000} | where | columns)
        where = {"labels": 50, "valid_labels": 0, "n_test": SMALL_TEST_ROWS[place]} | columns
        return [
            row
            for split, error in enumerate(errors)
            for row in rows(method, error, dataset=place, split=str(split), rate=split, **where)
        ]

    tables = {
        slide.experiment: [
            row
            for method in slide.methods
            for place, error in slide.errors(method).items()
            for row in three(slide, method, place, error)
        ]
        for slide in (SMALL, MNIST, DEEP)
    }
    tables["embed-deep"] += [
        row | {"variant": "fresh-seeds", "seed": row["seed"] + 6, "trial_id": row["trial_id"][::-1]}
        for row in tables["embed-deep"]
        if row["method"] == "embednn-o"
    ]
    return tables
