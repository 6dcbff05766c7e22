"""`sugar run`, from its arguments to its last line. Every spec is checked before any work."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.lab import summary
from sugar_cli.lab.data.user_tables import DataEntry
from sugar_cli.lab.execute.local import LocalExecutor
from sugar_cli.lab.execute.task import Executor
from sugar_cli.lab.experiment import Experiment
from sugar_cli.lab.folder import locked
from sugar_cli.lab.plan.cells import Cell
from sugar_cli.lab.plan.names import setting_names
from sugar_cli.lab.plan.spec_file import SELECTED_SUFFIX, read_spec
from sugar_cli.lab.progress import notify
from sugar_cli.lab.protocol.source import DataSource
from sugar_cli.lab.store.history import ProfileRun
from sugar_cli.lab.store.plain_yaml import parse_setting, parse_yaml
from sugar_cli.lab.store.trials_csv import as_text

Pairs = Sequence[tuple[str, str]]
_LISTS = {"seeds", "datasets"}


def load_experiments(
    specs: Sequence[str], profile: str, changes: Pairs, only: Pairs, data_dir: Path, out: Path
) -> list[Experiment]:
    values = {name: parse_setting(name, text) for name, text in changes}
    run = ProfileRun.model_construct(profile=profile, changes=values)
    # A shell's *.yaml also matches the selections that lie beside the specs.
    specs = [spec for spec in specs if not spec.endswith(SELECTED_SUFFIX)] or specs
    experiments: dict[str, Experiment] = {}
    for file in map(read_spec, specs):
        if other := experiments.get(file.name):
            if not other.file.path.samefile(file.path):
                raise SugarError(f"{other.file.path} and {file.path} would share {other.path}.")
        else:
            experiments[file.name] = Experiment(file, run, DataSource(data_dir, file.data), out)
    loaded = list(experiments.values())
    known = setting_names(factory for one in loaded for factory in one.factories) | _LISTS
    if unknown := sorted(values.keys() - known):
        hint = suggestion(unknown[0], known)
        raise SugarError(f"--set {unknown[0]}: no method has such a setting. {hint}")
    if only:
        _apply_only(loaded, only)
    if not (loaded := [experiment for experiment in loaded if experiment.asked]):
        raise SugarError("There is nothing to run: no trial is in that profile and fits --only.")
    asked = [cell for experiment in loaded for cell in experiment.asked]
    for cell in asked:
        if cell.override_error:
            raise cell.override_error
    for name in sorted(values.keys() - setting_names(cell.factory for cell in asked) - _LISTS):
        notify(f"--set {name} changes nothing: no method in this run has such a setting.")
    return loaded


def dry_run(experiments: list[Experiment], jobs: int | None, show: Callable[[str], None]) -> None:
    for experiment in experiments:
        show(summary.plan(experiment, experiment.prepare(), jobs or _cores()))
    if missing := dict.fromkeys(name for experiment in experiments for name in experiment.missing):
        raise SugarError(f"The plan leaves out {', '.join(missing)}, for lack of data.")


def run_all(
    experiments: list[Experiment],
    jobs: int | None,
    scheduler: str | None,
    show: Callable[[str], None],
) -> None:
    unfinished = []
    with ExitStack() as stack:
        executor = stack.enter_context(
            closing(_executor(_joint_source(experiments), jobs, scheduler))
        )
        for experiment in experiments:
            stack.enter_context(locked(experiment.path))
        for experiment in experiments:
            experiment.execute(executor)
            show(summary.results(experiment))
            unfinished += summary.unfinished(experiment)
    if unfinished:
        raise SugarError("\n  ".join(["Not everything was done.", *unfinished]))


def _joint_source(experiments: list[Experiment]) -> DataSource:
    """One source for all the experiments, as they share workers that load a set by its name."""
    own: dict[str, DataEntry] = {}
    for experiment in experiments:
        for name, entry in experiment.source.own.items():
            if own.setdefault(name, entry) != entry:
                cause = "another spec gives this name to other data. Rename one, or run them apart."
                raise experiment.file.mistake(f"data.{name}", cause)
    for experiment in experiments:
        for cell in experiment.asked:
            if cell.benchmark_table and cell.dataset in own:
                cause = f"another spec has its own table called {cell.dataset}. Run them apart."
                raise experiment.file.mistake("datasets", cause)
    return DataSource(experiments[0].source.data_dir, own)


def _cores() -> int:
    """The cores that this process may use. In a container, these can be fewer than there are."""
    from joblib import cpu_count

    return cpu_count()


def _executor(source: DataSource, jobs: int | None, scheduler: str | None) -> Executor:
    if scheduler is None:
        return LocalExecutor(source, jobs or _cores())
    from sugar_cli.lab.execute.cluster import ClusterExecutor

    return ClusterExecutor(source, scheduler, jobs)


def _apply_only(experiments: list[Experiment], only: Pairs) -> None:
    """Apply --only. A cell must match every key, and any one of the values given for a key."""
    cells = [cell for experiment in experiments for cell in experiment.cells]
    wanted: dict[str, set[str]] = {}
    for key, text in only:
        offered = {value for cell in cells for value in _values(cell, key)}
        if not offered and any(key in cell.chosen for cell in cells):
            raise SugarError(f"--only {key}: a search chooses it. To fix it: --set {key}={text}")
        if not offered:
            keys = {"dataset", "method", "variant", "seed"}.union(*(cell.point for cell in cells))
            raise SugarError(f"--only {key}: no such key or swept axis. {suggestion(key, keys)}")
        value = text if text in offered else as_text(parse_yaml(text, f"--only {key}"))
        if value not in offered:
            hint = "Give --only once for each." if "," in text else suggestion(text, offered)
            raise SugarError(f"--only {key}={text} fits no trial. {hint}")
        wanted.setdefault(key, set()).add(value)
    for experiment in experiments:
        experiment.asked = {
            cell: [seed for seed in cell.seeds if str(seed) in wanted.get("seed", {str(seed)})]
            for cell in experiment.cells
            if all(values & _values(cell, key) for key, values in wanted.items())
        }


def _values(cell: Cell, key: str) -> set[str]:
    entry = cell.entry
    named = {
        "dataset": {cell.dataset},
        "method": {entry.shown_name, entry.label},
        "variant": {entry.variant or ""},
        "seed": set(map(str, cell.seeds)),
    }
    if table := cell.benchmark_table:
        named["part"] = {table.part}
    if key in named:
        return named[key]
    return {as_text(cell.given[key])} if key in cell.given.keys() - cell.chosen else set()
