"""The first part of docs/tutorial.md."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd

from tests.browser.using import download, go_to, move_on, shown
from tests.study.tables import succeed

ROOT = Path(__file__).parents[2]


def test_the_tutorial_ends_with_a_labelled_table_and_a_model(label, visit):
    text = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8").partition("\n## Without")[0]
    lines = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()
    script, start, predict = (shlex.split(line)[1:] for line in lines)
    topics = [row[-1] for row in runpy.run_path(ROOT / script[0], run_name="__main__")["tickets"]()]
    page = visit(label(*start[1:])[1].address)
    answered = [move_on(page, "Enter", typed=topics[shown(page)]) for _ in range(25)]
    go_to(page, "Finish")
    rows = pd.read_csv(download(page, "CSV")).drop(answered)
    download(page, "Download the model")
    succeed(*predict)
    assert pd.read_csv(predict[-1]).drop(answered).prediction.equals(rows.topic)
