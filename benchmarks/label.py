"""How long the user of `sugar label` waits, on the clock and in a real browser.

Someone answers one row a second, while the model trains and is assessed. The peers are our aims.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
import psutil

from benchmarks.label_server import Tab, chromium, chromium_path, running
from benchmarks.large_samples import LABEL, large_table, write_table
from sugar_cli.core.arrays import Integers

# The aim for learning an answer, in seconds, by the kind of table and its rows.
CASES = {("numbers", 10_000): 3, ("texts", 10_000): 3, ("numbers", 100_000): 15}
START_AIM, KEY_AIM = 5, 0.1
FIRST_LABELS, ANSWERS, PACE, POLL = 100, 40, 1, 0.05
# From the key's own time to the first frame that has the next row.
_STOPWATCH = """
window.waits = [];
addEventListener("keydown", (key) => new MutationObserver((_, observer) => {
  observer.disconnect();
  requestAnimationFrame(() => waits.push((performance.now() - key.timeStamp) / 1000));
}).observe(document.getElementById("row"), { childList: true }));
"""


def measure() -> Iterator[dict[str, Any]]:
    if not chromium_path():
        click.echo("The part `label` is left out, as it needs Chromium on the PATH.", err=True)
        return
    with chromium() as browser:
        for kind, rows in CASES:
            yield from measure_case(browser, kind, rows)


def measure_case(browser: Any, kind: str, rows: int) -> Iterator[dict[str, Any]]:
    def result(name: str, aim: float, seconds: Any, **more: float) -> dict[str, Any]:
        slow = float(np.percentile(seconds, 95))
        case = {"case": f"label-{name}-{kind}-{rows}", "peer": f"{aim:g}-second-aim"}
        times = {"seconds": slow, "peer_seconds": aim, "median_seconds": float(np.median(seconds))}
        return case | {"ratio": aim / slow} | times | more

    with tempfile.TemporaryDirectory() as folder, browser.new_page() as page:
        table = Path(folder, "table.csv")
        classes = (_write_texts if kind == "texts" else _write_numbers)(table, rows)
        if kind == "texts":
            _fill_cache(table)
        started = time.perf_counter()
        with running(table, "--label", LABEL) as (process, tab):
            page.goto(tab.address)
            page.wait_for_selector("#row h2")
            server, waited = psutil.Process(process.pid), time.perf_counter() - started
            yield result("start", START_AIM, [waited], cpu_seconds=sum(server.cpu_times()[:2]))
            page.evaluate(_STOPWATCH)
            delays = _answer(page, tab, classes)
            yield result("key", KEY_AIM, page.evaluate("waits"))
            yield result("learn", CASES[kind, rows], delays)


def _answer(page: Any, tab: Tab, classes: Integers) -> list[float]:
    """How long each answer took to reach the model that guesses."""
    while (state := tab("state")["state"])["learned"] < state["revision"]:
        if state["notices"]:
            raise RuntimeError(state["notices"][0])
        time.sleep(PACE)
    first, given = state["revision"], 0
    pressed: list[float] = []
    delays: list[float] = []
    while len(delays) < ANSWERS:
        is_due = not pressed or time.perf_counter() > pressed[-1] + PACE
        if given < ANSWERS and is_due and page.evaluate("waits.length") == given:
            key = str(classes[int(page.get_attribute("#row", "data-row"))])
            pressed.append(time.perf_counter())
            page.keyboard.press(key)
            given += 1
        learned = tab("state")["state"]["learned"] - first
        delays += [time.perf_counter() - when for when in pressed[len(delays) : learned]]
        time.sleep(POLL)
    return delays


def _write_numbers(path: Path, rows: int) -> Integers:
    x, y = large_table("ordinary", rows, seed=0)
    write_table(path, x, y, FIRST_LABELS)
    return y


def _write_texts(path: Path, rows: int) -> Integers:
    """Twelve common English words each, of which some depend on the class."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words, random = np.array(sorted(ENGLISH_STOP_WORDS)), np.random.default_rng(0)
    y, picks = random.integers(4, size=rows), random.integers(len(words), size=(rows, 12))
    picks[:, ::3] = picks[:, ::3] % 10 * 4 + y[:, None]
    labels = pd.Series(y[:FIRST_LABELS], dtype="Int64")
    pd.DataFrame({"text": list(map(" ".join, words[picks]))}).assign(**{LABEL: labels}).to_csv(
        path, index=False
    )
    return y


def _fill_cache(path: Path) -> None:
    from sugar_cli.features.encoding import Encoding
    from sugar_cli.features.pretrained.choosing import with_encoders
    from sugar_cli.tables.reader import read_table

    x = with_encoders(read_table(path, label=LABEL).x, None, print)
    Encoding.learn(x, "auto").prepare(x)
