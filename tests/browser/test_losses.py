"""The page never moves on from an answer that was not saved."""

import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import kills
from sugar_cli import Study
from tests.browser.using import move_on, shown
from tests.study.tables import table


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_a_full_disk_and_a_dead_server_are_shown(label, visit):
    table(labelled=6).to_csv("trees.csv", index=False)
    process, tab = label("trees.csv", "--label", "kind", "--answers", "log.csv")
    page, server = visit(tab.address), psutil.Process(process.pid)
    alert, saved = page.locator("#alert"), [move_on(page, "1")]

    limits = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (Path("log.csv").stat().st_size + 20, limits[1]))
    row = shown(page)
    page.keyboard.press("2")
    expect(alert).to_contain_text("The answer was not saved. Cannot write log.csv")
    assert shown(page) == row
    server.rlimit(psutil.RLIMIT_FSIZE, limits)
    saved.append(move_on(page, "3"))
    expect(alert).to_be_empty()

    workers, row = server.children(), shown(page)
    process.kill()
    expect(alert).to_contain_text("The server does not respond")
    page.keyboard.press("1")
    expect(alert).to_contain_text("The answer was not saved")
    assert shown(page) == row
    assert not any(map(kills.is_left_running, workers))
    assert Study("trees.csv", "kind", answers="log.csv").labels.label[saved].tolist() == [
        "ash",
        "cedar",
    ]


def test_kills_lose_no_confirmed_answer():
    [result] = kills.measure(5)
    assert result["answers"] >= 5
    assert result["lost"] == result["orphans"] == 0
