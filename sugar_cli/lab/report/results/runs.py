"""One experiment's trials in one profile, and the cells that its numbers come from."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import get_args

from sugar_cli.core.arrays import Arrays
from sugar_cli.core.dataset import Origin
from sugar_cli.core.errors import SugarError
from sugar_cli.lab.report.results.trials import TrialRow, Value, read_trials
from sugar_cli.lab.store.declaration import read_extension
from sugar_cli.lab.store.records import read_plot_data
from sugar_cli.lab.store.trials_csv import FILE_NAME as TRIALS_FILE
from sugar_cli.lab.store.tuning import TuningCaveat, describe_caveats, read_caveats

NOT_RUN = "not run"
COMPARABLE = ("original", "rebuilt")
_ORIGINS_BEST_FIRST = get_args(Origin)
_PROFILES_BEST_FIRST = ("paper", "quick", "paper-modified", "search")


@dataclass(frozen=True)
class ResultCell:
    """The trials behind one number of a table or figure.

    `rows` has all of them, including a search's losing candidates. `trials` has those that count:
    the selected ones that finished.
    """

    rows: list[TrialRow]

    @cached_property
    def trials(self) -> list[TrialRow]:
        counted = sorted((row for row in self.rows if row.is_reported), key=lambda row: row.repeat)
        # Two results for one seed come from two settings, which must not be averaged.
        return counted if len({row.repeat for row in counted}) == len(counted) else []

    @property
    def status(self) -> str:
        if self.trials:
            return "ok"
        if any(row.is_reported for row in self.rows):
            return "ambiguous"
        found = {row.status for row in self.rows}
        for status in ("failed", "diverged"):
            if status in found:
                return status
        return "not selected" if "ok" in found else NOT_RUN

    @property
    def lost(self) -> list[TrialRow]:
        """A trial for each seed or split that is missing from the mean."""
        if not self.trials:
            return []
        settings = {trial.setting_id for trial in self.trials}
        # Each split selects its own setting, so a failed split may share none with the others.
        splits = {trial.split for trial in self.trials}
        due = {r.repeat: r for r in self.rows if r.setting_id in settings or r.split not in splits}
        finished = {trial.repeat for trial in self.trials}
        return [row for repeat, row in due.items() if repeat not in finished]

    @property
    def is_deterministic(self) -> bool:
        return bool(self.trials) and all(trial.is_deterministic for trial in self.trials)

    @property
    def error(self) -> float:
        return fmean(trial.error for trial in self.trials)

    def mean(self, column: str) -> float | None:
        """The mean of a column. None unless every counted trial has a number in it."""
        values = [trial.get(column) for trial in self.trials]
        numbers = [value for value in values if isinstance(value, int | float)]
        return fmean(numbers) if numbers and len(numbers) == len(values) else None


@dataclass(frozen=True)
class Run:
    """One experiment's results, in one profile and with one origin for each data set.

    `notices` tell the user what was left out. `caveats` lists the results whose settings were not
    selected on their own data. `added` has the labels of the entries that the spec adds, if it
    extends a shipped experiment.
    """

    folder: Path
    profile: str
    trials: list[TrialRow]
    notices: list[str]
    caveats: Sequence[TuningCaveat] = ()
    added: Sequence[str] = ()
    _plot_data: dict[str, Arrays] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def origins(self) -> dict[str, str]:
        return {
            trial.dataset: trial.data_origin
            for trial in self.trials
            if trial.data_origin and trial.status != "skipped"
        }

    def cell(self, where: Mapping[str, Value] | None = None, /, **more: Value) -> ResultCell:
        rows = self.trials
        for column, value in {**(where or {}), **more}.items():
            rows = [row for row in rows if row.get(column) == value]
        return ResultCell(rows)

    def where(self, keep: Callable[[TrialRow], object]) -> "Run":
        return replace(self, trials=[trial for trial in self.trials if keep(trial)])

    def entry(self, label: str) -> ResultCell:
        """Every trial of the spec's entry `name` or `name/variant`."""
        return ResultCell([row for row in self.trials if row.label == label])

    def sweep(self, axis: str, **where: Value) -> dict[float, ResultCell]:
        """The cells along a numeric axis, in rising order."""
        rows = self.cell(where).rows
        values = {value for row in rows if isinstance(value := row.get(axis), int | float)}
        return {x: ResultCell([row for row in rows if row.get(axis) == x]) for x in sorted(values)}

    def plot_data(self, trial: TrialRow) -> Arrays:
        """What the trial's record keeps beside its numbers, such as its mistakes and curves."""
        if trial.trial_id not in self._plot_data:
            try:
                self._plot_data[trial.trial_id] = read_plot_data(self.folder, trial.trial_id)
            except SugarError as error:
                self._plot_data[trial.trial_id] = {}
                if (notice := f"{error} The report does without it.") not in self.notices:
                    self.notices.append(notice)
        return self._plot_data[trial.trial_id]

    def titled(self, title: str) -> str:
        """A title that cannot be mistaken for that of a full run."""
        return title if self.profile == "paper" else f"{title}, {self.profile} run"

    def describe(self, cells: Collection[ResultCell]) -> str:
        datasets = (row.dataset for cell in cells for row in cell.rows)
        parts = self.profile_note(), seeds_note(cells), self.origin_note(datasets)
        return " ".join(filter(None, [*parts, self.tuning_note(cells)]))

    def tuning_note(self, cells: Iterable[ResultCell]) -> str:
        """Which of `cells` have untuned or borrowed settings."""
        shown = {(row.label, row.dataset) for cell in cells for row in cell.rows}
        caveats = [caveat for caveat in self.caveats if (caveat.method, caveat.dataset) in shown]
        listed = [caveat for caveat in caveats if not self._is_untuned_stand_in(caveat)]
        rest = ["Settings on the stand-in sets are untuned."] if len(listed) < len(caveats) else []
        return " ".join([*describe_caveats(listed), *rest])

    def is_untuned(self, label: str) -> bool:
        """Whether an entry has a search, but ran without its result."""
        return any(
            caveat.method == label
            and not caveat.borrowed_from
            and not self._is_untuned_stand_in(caveat)
            for caveat in self.caveats
        )

    def _is_untuned_stand_in(self, caveat: TuningCaveat) -> bool:
        """Stand-ins beside real sets are never tuned, which is no reason to mark a whole column."""
        beside_real_sets = set(self.origins.values()) != {"stand-in"}
        on_stand_in = self.origins.get(caveat.dataset) == "stand-in"
        return beside_real_sets and on_stand_in and not caveat.borrowed_from

    def profile_note(self) -> str:
        if self.profile == "paper":
            return "Profile: paper."
        remarks = []
        if self.profile.startswith("quick"):
            remarks.append("a reduced run, not comparable with the paper")
        if self.profile.endswith("-modified"):
            remarks.append("settings changed with --set")
        return f"Profile: {self.profile}" + (f" ({'; '.join(remarks)})." if remarks else ".")

    def with_origin(self, dataset: str) -> str:
        return f"{dataset} ({self.origins[dataset]})" if dataset in self.origins else dataset

    def origin_note(self, datasets: Iterable[str]) -> str:
        listed = ", ".join(map(self.with_origin, dict.fromkeys(datasets)))
        return f"Data: {listed}." if listed else ""


def load_run(folder: Path, profile: str | None = None) -> Run | None:
    """None if the folder has no trial of `profile`. By default, `paper` is preferred to `quick`."""
    trials = read_trials(folder / TRIALS_FILE)
    profiles = list(dict.fromkeys(trial.profile for trial in trials))
    # A profile whose data was all missing must not hide one that ran.
    ran = {trial.profile for trial in trials if trial.status != "skipped"} or set(profiles)
    chosen = profile or next((p for p in (*_PROFILES_BEST_FIRST, *profiles) if p in ran), None)
    if chosen is None or chosen not in profiles:
        return None
    notices = []
    if not profile and (others := [other for other in profiles if other != chosen]):
        notices.append(
            f"{folder.name}: drawing the profile {chosen}. --profile draws {' or '.join(others)}."
        )
    trials = [trial for trial in trials if trial.profile == chosen]
    for dataset in dict.fromkeys(trial.dataset for trial in trials):
        found = {t.data_origin for t in trials if t.dataset == dataset and t.status != "skipped"}
        origins = [origin for origin in _ORIGINS_BEST_FIRST if origin in found]
        if len(origins) > 1:
            trials = [t for t in trials if t.dataset != dataset or t.data_origin not in origins[1:]]
            notices.append(
                f"{folder.name}: {dataset} has trials on {origins[0]} data, so those on "
                f"{' and '.join(origins[1:])} data are left out."
            )
    extension = read_extension(folder)
    added = extension.added if extension else []
    return Run(folder, chosen, trials, notices, read_caveats(folder, chosen), added)


def repeat_name(cells: Iterable[ResultCell]) -> str:
    """The word for what the cells' means are taken over: "seed" or "split"."""
    several = any(len({row.split for row in cell.rows}) > 1 for cell in cells)
    return "split" if several else "seed"


def seeds_note(cells: Collection[ResultCell]) -> str:
    counts = sorted({len(cell.trials) for cell in cells if cell.trials})
    if not counts:
        return ""
    repeat = repeat_name(cells)
    if counts == [1]:
        return f"One {repeat}."
    if counts[0] == 1:
        return f"Each number comes from 1 to {counts[-1]} {repeat}s."
    span = counts[0] if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
    return f"Means of {span} {repeat}s."
