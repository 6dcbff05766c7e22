"""The verdicts of the project's own full-size runs, for a report that cannot judge a claim."""

import shlex
from functools import cache
from pathlib import Path

from sugar_cli.lab.report.claims import Claim, Judgement, judge
from sugar_cli.lab.report.results.runs import TRIALS_FILE, Run, load_run
from sugar_cli.lab.store.reference import reference_folder


@cache
def reference_run(experiment: str) -> Run | None:
    folder = reference_folder() / experiment
    return load_run(folder, "paper") if (folder / TRIALS_FILE).exists() else None


@cache
def reference_judgement(claim: Claim) -> Judgement:
    runs = {check.experiment: reference_run(check.experiment) for check in claim.checks}
    return judge(claim, {name: run for name, run in runs.items() if run})


def reference_command() -> str:
    """The command that draws the reference runs' own report."""
    folder = reference_folder()
    if folder.is_relative_to(Path.cwd()):
        folder = folder.relative_to(Path.cwd())
    return f"sugar plot --results {shlex.quote(str(folder))} --out results/reference-figures"
