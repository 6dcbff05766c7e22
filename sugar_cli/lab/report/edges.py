"""Searches that chose the lowest or highest value tried, so that a wider one may do better."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from sugar_cli.lab.report.declared import cells_by, hyper_parameters, separating_axes
from sugar_cli.lab.report.results.runs import Run, load_run
from sugar_cli.lab.report.results.trials import TrialRow


def edge_choices(folder: Path) -> dict[str, str]:
    """For each entry of the experiment in `folder` that has some, a list of those settings."""
    if not (run := load_run(folder, "search") or load_run(folder)):
        return {}
    found = {}
    for label in dict.fromkeys(trial.label for trial in run.trials):
        searches = _searches(replace(run, trials=run.entry(label).rows))
        counts = Counter(edge for search in searches for edge in _edges(search))
        share = f" ({{}} of {len(searches)})" if len(searches) > 1 else ""
        if counts:
            found[label] = ", ".join(name + share.format(n) for name, n in counts.items())
    return found


def _searches(run: Run) -> list[list[TrialRow]]:
    """The candidates of each search of one entry. All of them run on its first seed."""
    found = []
    for cell in cells_by(run, [*separating_axes(run, []), "split"]).values():
        first = min(row.seed for row in cell.rows)
        candidates = [row for row in cell.rows if row.seed == first]
        if len(candidates) > 1 and any(row.selected for row in candidates):
            found.append(candidates)
    return found


def _edges(candidates: list[TrialRow]) -> list[str]:
    winner = next(trial for trial in candidates if trial.selected)
    found = []
    for name in hyper_parameters([winner]):
        tried = {x for trial in candidates if isinstance(x := trial.get(name), float)}
        chosen = winner.get(name)
        # No setting can go below zero.
        if chosen and len(tried) > 1 and chosen in (min(tried), max(tried)):
            found.append(name)
    return found
