"""From a table with no labels to a labelled one."""

import signal
import subprocess
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import expect

from sugar_cli import Study, load
from tests.browser.using import PHONE, assert_usable, download, go_to, move_on, shown
from tests.study.tables import table

CLASSES = "ash", "beech", "cedar"


def test_label_check_correct_and_download(label, visit):
    table(labelled=0).drop(columns="kind").to_csv("trees.csv", index=False)
    before = Path("trees.csv").read_bytes()
    process, tab = label(
        *("trees.csv", "--label", "kind", "--id", "name"),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    page = visit(tab.address)
    keys = {}
    for _ in range(24):
        if (name := CLASSES[shown(page) % 3]) in keys:
            move_on(page, keys[name])
        else:
            keys[name] = str(len(keys) + 1)
            move_on(page, "Enter", typed=name)

    skipped = move_on(page, "ArrowRight")
    page.reload()
    page.wait_for_selector("#row h2")
    move_on(page, "ArrowLeft")
    assert shown(page) == skipped
    wrong = move_on(page, keys[CLASSES[(skipped + 1) % 3]])

    go_to(page, "Progress")
    expect(page.get_by_text("These figures come from 25 labels.", exact=True)).to_be_visible()
    expect(page.locator("#progress circle")).not_to_have_count(0)
    expect(page.locator("#progress tbody tr")).to_have_count(3)
    assert_usable(page)

    go_to(page, "Review")
    first = page.locator("#answers li").first
    expect(first).to_have_attribute("data-row", str(wrong))
    assert_usable(page)
    first.get_by_role("button", name=f"Change to {CLASSES[wrong % 3]}").click()
    expect(page.locator("#changed")).to_contain_text("is saved as")
    page.get_by_role("button", name="Rename or merge").click()
    page.select_option("#old-name", "ash")
    page.fill("#new-name", "Fraxinus")
    page.keyboard.press("Enter")
    expect(page.locator("#changed")).to_contain_text("ash is now Fraxinus.")
    page.get_by_label("Search").fill("FRAX")
    expect(page.locator("#answers li", has_not_text="Fraxinus")).to_have_count(0)

    go_to(page, "Finish")
    truth = ["Fraxinus", "beech", "cedar"] * 30
    for rows in pd.read_csv(download(page, "CSV")), pd.read_excel(download(page, "xlsx")):
        assert rows.kind.tolist() == truth
        assert rows.labelled_by.value_counts().to_dict() == {"model": 65, "person": 25}
    model = load(download(page, "Download the model"))
    assert model.predict(table().iloc[:, 1:5]).tolist() == truth

    go_to(page, "Label")
    expect(page.locator("#row h2")).to_be_visible()
    for _ in range(2):
        if page.get_by_text("Drawn at random").is_visible():
            assert not page.locator("#guess button, .guessed").count()
            move_on(page, "Enter", "ArrowRight")
        else:
            expect(page.locator("#guess .first")).to_be_visible()
            move_on(page, "Enter")
    expect(page.locator("#tally")).to_have_text("26 of 90 labelled")

    phone = visit(tab.address, **PHONE)
    for screen, part in {"Label": "h2", "Progress": "svg", "Review": "li", "Finish": "pre"}.items():
        go_to(phone, screen)
        expect(phone.locator(f"#{screen.lower()} {part}").first).not_to_be_empty()
        assert_usable(phone)

    workers = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert len(workers) == 2 and not any(worker.is_running() for worker in workers)
    assert "Traceback" not in process.stderr.read()
    assert len(Study("trees.csv", "kind", answers="trees.kind.answers.csv").labels) == 26
    assert Path("trees.csv").read_bytes() == before
