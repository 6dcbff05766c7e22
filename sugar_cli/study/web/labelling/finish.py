"""The names of the downloads, and the commands that use them."""

import shlex
from collections.abc import Sequence

from sugar_cli.study.web.labelling.live_study import Task


def finish_facts(task: Task, fit_command: Sequence[str]) -> dict[str, object]:
    name = task.data.absolute().name.removesuffix(".gz")
    stem = (name.rpartition(".")[0] or name).lstrip("-")
    files = {kind: f"{stem}-labelled.{kind}" for kind in ("csv", "xlsx")}
    model = files["model"] = f"{stem}.sugar"
    new = "new-pictures" if task.data.is_dir() else "new.csv"
    return {
        "files": files,
        "answers": str(task.log),
        "fit": shlex.join([*fit_command, "-o", model]),
        "predict": shlex.join(["sugar", "predict", model, new, "--accept", "0.95"]),
    }
