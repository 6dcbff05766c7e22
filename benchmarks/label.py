"""How long the user of `sugar label` waits, on the clock and in a real browser.

Someone answers one row a second, while the model trains and is assessed. `seconds` is the 95th
percentile, and the peers are our aims.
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
from sugar_cli.core.arrays import Floats, Integers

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
            delays, cpu = _answer(page, tab, classes, server).T
            waits = page.evaluate("waits")
            yield result("key", KEY_AIM, waits, cpu_seconds=_cpu_of_a_key(page, server))
            yield result("learn", CASES[kind, rows], delays, cpu_seconds=np.percentile(cpu, 95))


def _answer(page: Any, tab: Tab, classes: Integers, server: psutil.Process) -> Floats:
    """How long each answer took to reach the guesses: on the clock, and in CPU time."""

    def now() -> Floats:
        return np.array([time.perf_counter(), sum(learner.cpu_times()[:2])])

    while (state := tab("state")["state"])["learned"] < state["revision"]:
        if state["notices"]:
            raise RuntimeError(state["notices"][0])
        time.sleep(PACE)
    first, given, learner = state["revision"], 0, min(server.children(), key=psutil.Process.nice)
    pressed: list[Floats] = []
    delays: list[Floats] = []
    while len(delays) < ANSWERS:
        is_due = not pressed or time.perf_counter() > pressed[-1][0] + PACE
        if given < ANSWERS and is_due and page.evaluate("waits.length") == given:
            key = str(classes[int(page.get_attribute("#row", "data-row"))])
            pressed.append(now())
            page.keyboard.press(key)
            given += 1
        learned = tab("state")["state"]["learned"] - first
        delays += [now() - when for when in pressed[len(delays) : learned]]
        time.sleep(POLL)
    return np.array(delays)


def _cpu_of_a_key(page: Any, server: psutil.Process) -> float:
    """The mean for the server and the browser together, which a busy machine changes little."""
    others = psutil.Process().children(recursive=True)
    both = [server, *(each for each in others if "chrom" in each.name().lower())]
    before = sum(sum(each.cpu_times()[:2]) for each in both)
    for _ in range(ANSWERS):
        page.evaluate("() => { window.next = new Promise((done) => (waits.push = done)) }")
        page.keyboard.press("1")
        page.evaluate("next")
    return (sum(sum(each.cpu_times()[:2]) for each in both) - before) / ANSWERS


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
