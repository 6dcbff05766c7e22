"""Finding the cells that run on borrowed or untuned settings, and telling the user what to do."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.data.catalogue import CATALOGUE
from sugar_cli.lab.plan.cells import Cell
from sugar_cli.lab.plan.spec_file import SELECTED_SUFFIX, SHIPPED_FOLDER
from sugar_cli.lab.plan.tuned_settings import TunedSettingsLookup
from sugar_cli.lab.store.selection import Choice, read_choices
from sugar_cli.lab.store.trials_csv import as_text
from sugar_cli.lab.store.tuning import SelectedOn, TuningCaveat, describe_caveats, list_methods
from sugar_cli.methods.registry import PRESETS

_PUBLISHED_TABLES = "table3", "embed-mnist", "embed-small"


def find_caveat(
    cell: Cell, stored: TunedSettingsLookup, profile: str, asked: Collection[Cell] | None = None
) -> TuningCaveat | None:
    """None if the cell's settings, and those of its source, were chosen on its own data.

    If `asked` is given, the searches of other cells are not being run.
    """
    caveat = TuningCaveat(profile=profile, method=cell.entry.label, dataset=cell.dataset)
    for each in _with_sources(cell):
        if each.search_removed:
            return caveat
        searching = each.searches and (asked is None or each in asked)
        if each.rounds and not searching:
            choice = stored.find(each)
            if not choice or each.searched - choice.settings.keys():
                return caveat
            if stored.is_borrowed(each, choice):
                lender = SelectedOn(dataset=choice.dataset, origin=choice.data_origin)
                return caveat.model_copy(update={"borrowed_from": lender})
    return caveat if _experiment_that_tuned(cell) else None


def tuning_notices(
    asked: Collection[Cell],
    stored: TunedSettingsLookup,
    profile: str,
    search_command: Callable[[set[str]], str],
) -> Iterator[str]:
    """`search_command` gives the command that searches on some data sets."""
    caveats, outdated = [], []
    on_defaults: dict[str, list[Cell]] = defaultdict(list)
    for cell in asked:
        if experiment := _experiment_that_tuned(cell):
            on_defaults[experiment].append(cell)
        elif not cell.tunable or cell.search_removed:
            continue  # the spec asks for it, and the results say so
        elif caveat := find_caveat(cell, stored, profile, asked):
            caveats.append(caveat)
        else:
            outdated += [each for each in _with_sources(cell) if _is_outdated(each, stored)]
    if caveats:
        yield from describe_caveats(caveats)
        command = search_command({caveat.dataset for caveat in caveats})
        yield f"To select them on this data: {command}"
    if outdated:
        yield (
            f"The stored selection for {_listed(outdated)} is from other grids than the spec has. "
            f"To renew it: {search_command({cell.dataset for cell in outdated})}"
        )
    for experiment, cells in on_defaults.items():
        base = cells[0].file.base
        cure = f"write `extends: {experiment}` in the spec and list only your own methods"
        if base and base.name == experiment:
            cure = f"add `selection_from: {cells[0].entry.method}` to the entry"
        yield (
            f"Settings are untuned for {_listed(cells)}: the defaults are not what {experiment} "
            f"selected. For a fair comparison, {cure}, or give each entry a `search`."
        )


def _listed(cells: Iterable[Cell]) -> str:
    return list_methods((cell.entry.label, cell.dataset) for cell in cells)


def _with_sources(cell: Cell) -> list[Cell]:
    return [cell, *_with_sources(cell.source)] if cell.source else [cell]


def _experiment_that_tuned(cell: Cell) -> str | None:
    """The shipped experiment that selected a setting which a user's spec leaves at its default."""
    built_in = cell.entry.method in PRESETS and cell.dataset in CATALOGUE
    if not built_in or cell.rounds or cell.source or cell.inherited or cell.file.is_shipped:
        return None
    for experiment in _PUBLISHED_TABLES:
        if choices := [c for c in _shipped_choices(experiment) if c.dataset == cell.dataset]:
            tuned = {name for c in choices if c.method == cell.entry.method for name in c.settings}
            return experiment if tuned - cell.given.keys() else None
    return None


@cache
def _shipped_choices(experiment: str) -> list[Choice]:
    return read_choices(SHIPPED_FOLDER / f"{experiment}{SELECTED_SUFFIX}")


def _is_outdated(cell: Cell, stored: TunedSettingsLookup) -> bool:
    """Whether a stored value is neither a candidate nor the value that the search starts from."""
    choice = stored.find(cell) if cell.rounds and not cell.searches else None
    if not choice:
        return False
    drawn = {name for each in cell.rounds if not each.grid for name in each.names}
    from_source = cell.source.chosen if cell.source else set()
    for name in cell.searched - drawn - from_source:
        possible = [value for each in cell.rounds for value in each.grid.get(name, ())]
        if name not in cell.rounds[0].grid:
            others = {n: choice.settings[n] for n in cell.searched - {name}} | cell.point
            with suppress(SugarError):
                start = cell.resolve(others | cell.shared | cell.own)[0].settings.get(name)
                if start is None:  # the method chooses it, so it may be any value
                    continue
                possible.append(start)
        if as_text(choice.settings[name]) not in map(as_text, possible):
            return True
    return False
