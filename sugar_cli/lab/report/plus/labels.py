"""sugar-plus with labels: its errors beside those of the reproduction, and its ablations."""

from dataclasses import dataclass, replace

from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.lab.report.paper import DATASETS, TITLES, published_rows
from sugar_cli.lab.report.results.runs import (
    COMPARABLE,
    NOT_RUN,
    TRIALS_FILE,
    ResultCell,
    Run,
    load_run,
)
from sugar_cli.lab.report.results.trials import TrialRow, Value, show
from sugar_cli.lab.report.score_table import (
    BOTH_INTERVALS_NOTE,
    TEST_ERROR,
    VALID_ERROR,
    score_table,
)
from sugar_cli.lab.report.tables import (
    INTERVAL_NOTE,
    ResultTable,
    TableEntry,
    TableSet,
    cell_fields,
    error_entry,
    lost_notes,
    method_title,
    percent,
    variants_note,
)
from sugar_cli.lab.store.reference import reference_folder

PLUS = "sugar-plus"
TIMED = "timed"  # the variant that sweeps the steps
OTHER_CASES = {
    "long": "long=true",
    "balanced": "two labels a class",
    "suggested": "the first sheet of sugar suggest",
    "twenty-labels": "drawn at random, so a class may have none; default settings",
}
DEFAULTS = "defaults"  # the variant that runs as `sugar fit` does
_REPRODUCTION = "table3", "fig5a", "embed-mnist", "embed-deep"
_ABLATIONS = {
    "no-warp": "no warps, so the network is deeper and has stronger noise if it is normalised",
    "no-batch-norm": "no batch normalisation, and so no principal components",
    "no-pair-loss": "the pair loss is off",
    "shuffled-labels": "the pair loss gets shuffled labels, and the class loss the true ones",
    "no-graph": "no graph and no committee, so the pseudo-labels are the network's own",
    "no-adversarial": "there is no adversarial step",
    "no-fields": "the first layer has no receptive fields",
    "no-exponent": "the inputs are not raised to a learned power",
}
_NOT_ABLATIONS = DEFAULTS, *OTHER_CASES, TIMED, "timed-long"  # stored results may have it

_DESIGN_NOTE = (
    "The test rows of the sets that were made here from MNIST include digits on which sugar-plus "
    "was designed."
)


@dataclass(frozen=True)
class Case:
    """A data set and a number of labels. `rivals` are the reproduction's cells for the same."""

    dataset: str
    labels: int
    cell: ResultCell
    rivals: dict[str, ResultCell]

    def name(self, run: Run) -> str:
        labels = f", {self.labels:,} labels" if self.labels and self.dataset not in DATASETS else ""
        return run.with_origin(self.dataset) + labels

    def entry(self, run: Run, label: str) -> ResultCell:
        """The trials of another entry of the spec, on the same data and labels."""
        rows = run.entry(label).rows
        return ResultCell(
            [r for r in rows if (r.dataset, r.labels or 0) == (self.dataset, self.labels)]
        )


def with_labels(run: Run) -> Run:
    trials = [row for row in run.trials if row.get("given_pairs") is None]
    if not trials:
        raise DataMissingError(f"{run.folder} has no trial with labels.")
    return replace(run, trials=trials)


def cases(run: Run) -> list[Case]:
    rows = run.cell(method=PLUS, variant=None).rows
    others = [other for name in _REPRODUCTION if (other := _sibling_run(run, name))]
    return [
        Case(
            dataset,
            labels or 0,
            ResultCell([row for row in rows if (row.dataset, row.labels) == (dataset, labels)]),
            _rivals(others, dataset, labels, run.origins.get(dataset)),
        )
        for dataset, labels in dict.fromkeys((row.dataset, row.labels) for row in rows)
    ]


def _sibling_run(run: Run, name: str) -> Run | None:
    """A spec that extends ours reuses the shipped trials, so it falls back on the shipped runs."""
    folders = [run.folder.with_name(name), *([reference_folder() / name] if run.added else [])]
    try:
        found = (load_run(f, run.profile) for f in folders if (f / TRIALS_FILE).exists())
        return next(filter(None, found), None)
    except SugarError as error:
        run.notices.append(f"{run.name} is drawn without {name}. {error}")
        return None


def _rivals(
    runs: list[Run], dataset: str, labels: int | None, origin: Value
) -> dict[str, ResultCell]:
    """A method that was run at several depths or values of α counts at its best on validation."""
    settings: dict[tuple[str, str, str], list[TrialRow]] = {}
    for run in runs:
        for row in run.cell(dataset=dataset, labels=labels, data_origin=origin, variant=None).rows:
            settings.setdefault((run.name, row.method, row.setting_id), []).append(row)
    best: dict[str, ResultCell] = {}
    for cell in sorted(map(ResultCell, settings.values()), key=_valid_error):
        if cell.trials:
            best.setdefault(cell.trials[0].method, cell)
    return best


def beyond_tables(run: Run) -> TableSet:
    return _headline(run, cases(run)) + _other_cases(run) + _ablations(run)


def _headline(run: Run, found: list[Case]) -> TableSet:
    rows, records, cells = [], [], []
    for case in found:
        sugar = case.rivals.get("sugar-3") or case.rivals.get("sugar") or ResultCell([])
        defaults = case.entry(run, f"{PLUS}/{DEFAULTS}")
        added = [case.entry(run, label) for label in run.added]
        valid_labels = case.cell.mean("valid_labels")
        rows.append(
            [
                TableEntry(case.name(run)),
                *map(error_entry, [case.cell, defaults, *added, sugar]),
                _best_rival(case),
                _best_known(run, case.dataset, case.labels),
                TableEntry("" if valid_labels is None else f"{valid_labels:,.0f}"),
            ]
        )
        records.append(_record(run, case, "", case.cell))
        records += [_record(run, case, DEFAULTS, defaults)] if defaults.rows else []
        cells += [case.cell, defaults, *added]
    header = ["Data", f"{PLUS}, tuned", f"{PLUS}, defaults"]
    header += [method_title(run, label) for label in run.added]
    header += ["Our SUGAR", "Our best other", "Best published", "Validation labels"]
    notes = [
        f"{run.describe(cells)} {INTERVAL_NOTE}",
        "The tuned settings were chosen for each set on validation error, except on a stand-in "
        "and on MNIST, for which the defaults were designed. The defaults are those of "
        "sugar fit --method sugar-plus.",
        "Our SUGAR is SUGAR-3 on the benchmark sets, and one layer on MNIST. Our best other is the "
        "method of the reproduction with the lowest validation error on the same data and labels.",
        "Best published is the lowest error that we know of for a fully connected network. It was "
        "measured on the original set, which a rebuilt one only resembles. Unlike those networks, "
        "sugar-plus learns which columns are neighbouring pixels, and trains on warped images.",
        *([_DESIGN_NOTE] if any(_has_design_digits(run, case) for case in found) else []),
        *lost_notes(cells),
    ]
    title = run.titled("sugar-plus: test error (%)")
    return TableSet([ResultTable(title, header, rows, notes)], records)


def _other_cases(run: Run) -> TableSet:
    def best_published(cell: ResultCell) -> TableEntry:
        first = cell.rows[0]
        comparable = first.variant in ("long", "balanced")
        return _best_known(run, "mnist", first.labels) if comparable else TableEntry("–")

    shown = run.where(lambda trial: trial.dataset == "mnist" and trial.variant in OTHER_CASES)
    return score_table(
        shown,
        "MNIST: longer training, and fewer labels",
        ["variant", "method", "labels"],
        [TEST_ERROR],
        [INTERVAL_NOTE, *variants_note(shown, OTHER_CASES)],
        more_columns={
            "Validation labels": lambda cell: TableEntry(f"{cell.mean('valid_labels') or 0:,.0f}"),
            "CPU minutes": lambda cell: TableEntry(f"{(cell.mean('seconds') or 0) / 60:.1f}"),
            "Best published": best_published,
        },
    )


def _has_design_digits(run: Run, case: Case) -> bool:
    substitute = run.origins.get(case.dataset) in ("rebuilt", "stand-in")
    return substitute and case.dataset.startswith("mnist-")


def _best_rival(case: Case) -> TableEntry:
    if not case.rivals:
        return TableEntry(NOT_RUN)
    best = min(case.rivals, key=lambda method: _valid_error(case.rivals[method]))
    return _named(case.rivals[best].error, TITLES.get(best, best))


def _ablations(run: Run) -> TableSet:
    own = run.where(lambda t: t.method == PLUS and t.variant not in _NOT_ABLATIONS)
    ablated = {(trial.dataset, trial.labels) for trial in own.trials if trial.variant}
    shown = own.where(lambda trial: (trial.dataset, trial.labels) in ablated)
    notes = [
        f"The baseline is the tuned method, in the row with no variant. {BOTH_INTERVALS_NOTE}",
        *variants_note(shown, _ABLATIONS),
    ]
    scores = TEST_ERROR, VALID_ERROR
    axes = ["dataset", "labels", "variant"]
    return score_table(shown, "sugar-plus: ablations", axes, scores, notes, baseline=PLUS)


def _valid_error(cell: ResultCell) -> float:
    error = cell.mean("valid_error")
    return 100 if error is None else error


def _named(error: float, name: str) -> TableEntry:
    return TableEntry(percent(error), f"({name})")


def _best_known(run: Run, dataset: str, labels: int | None) -> TableEntry:
    count = "" if dataset in DATASETS else show(labels)
    found = published_rows("best-known", dataset=dataset, labels=count)
    if not found or run.origins.get(dataset) not in COMPARABLE:
        return TableEntry("–")
    return _named(float(found[0]["test_error"]), found[0]["source"])


def _record(run: Run, case: Case, variant: str, cell: ResultCell) -> dict[str, Value]:
    place: dict[str, Value] = {"dataset": case.dataset, "labels": case.labels, "method": PLUS}
    means = {name: cell.mean(name) for name in ("valid_labels", "valid_error", "seconds")}
    return place | {"variant": variant} | cell_fields(run, case.dataset, cell) | means
