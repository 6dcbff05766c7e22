"""The rows of trials.csv: names from the spec, results from the records."""

from collections.abc import Iterable, Iterator

from sugar_cli.lab.plan.cell_run import CellRun
from sugar_cli.lab.plan.cells import Cell
from sugar_cli.lab.plan.trials import digest
from sugar_cli.lab.protocol.settings import FRACTIONS
from sugar_cli.lab.store.records import Records
from sugar_cli.lab.store.trials_csv import Row


def trial_rows(cell_runs: Iterable[CellRun], records: Records, profile: str) -> list[Row]:
    rows: dict[tuple[str, str, str], Row] = {}
    for cell_run in cell_runs:
        selected = {trial.id for trial in cell_run.reported}
        for trial in cell_run.trials.values():
            # Two swept values can be one trial, as two label counts above the set's size are.
            place = cell_run.cell.entry.label, trial.dataset, trial.id
            record = records.get(trial.id)
            if record is None or (place in rows and trial.id not in selected):
                continue
            fixed = _identifying_columns(cell_run.cell, profile, trial.seed) | {
                "trial_id": trial.id,
                "setting_id": trial.setting_id,
                "data_origin": trial.data.origin,
                "labels": trial.counts["labels"],
                "valid_labels": trial.counts["valid_rows"],
                "status": record.status,
                "selected": trial.id in selected,
                "valid_error": record.valid_error,
                "test_error": record.test_error,
                "n_test": trial.counts["test_rows"],
                "seconds": record.seconds,
            }
            settings = trial.settings
            del settings["labels"]
            settings.pop("split", None)
            given = cell_run.cell.given
            settings |= {name: given[name] for name in FRACTIONS if given.get(name) is not None}
            rows[place] = Row(fixed, record.metrics, settings)
    return list(rows.values())


def skipped_rows(cells: Iterable[Cell], profile: str) -> Iterator[Row]:
    """Rows for cells whose data was never found. Their ids are placeholders: keys need data."""
    for cell in cells:
        point = dict(cell.point)
        setting_id = digest([cell.entry.label, cell.dataset, point], 12)
        labels = point.pop("labels", None) or 0
        point.pop("split", None)
        for seed in cell.seeds:
            fixed = {"trial_id": digest([setting_id, seed], 16), "setting_id": setting_id}
            state = {"labels": labels, "status": "skipped", "selected": False}
            yield Row(fixed | _identifying_columns(cell, profile, seed) | state, {}, point)


def _identifying_columns(cell: Cell, profile: str, seed: int) -> dict[str, object]:
    return {
        "dataset": cell.dataset,
        "method": cell.entry.shown_name,
        "variant": cell.entry.variant,
        "profile": profile,
        "seed": seed,
        "split": cell.given.get("split", 0),
    }
