import os
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from sugar_cli.core import forks
from sugar_cli.core.errors import SugarError
from sugar_cli.core.forks import apart

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
PATIENCE = 30  # seconds


@pytest.fixture
def forking(monkeypatch):
    """pytest-xdist has a thread, but it holds no lock that these tasks need."""
    monkeypatch.setattr(forks, "can_fork", lambda: True)


def where(place, report):
    report(0.5)
    return place, os.getpid()


def failing(message, report):
    raise SugarError(message)


def endless(report):
    time.sleep(10 * PATIENCE)


@pytest.mark.parametrize(("jobs", "processes", "own"), [(1, 1, 5), (2, 2, 3), (9, 5, 1)])
def test_results_keep_their_order_and_tasks_left_over_run_here(forking, jobs, processes, own):
    seen = []
    places, ids = zip(*apart([partial(where, n) for n in range(5)], jobs, seen.append), strict=True)
    assert places == (0, 1, 2, 3, 4)
    assert (len(set(ids)), ids.count(os.getpid())) == (processes, own)
    assert seen == sorted(seen) and seen[-1] == 1


def test_nothing_is_forked_beside_another_thread():
    stop = threading.Event()
    threading.Thread(target=stop.wait, args=[PATIENCE]).start()
    found = apart([partial(where, 0)] * 2, 2)
    stop.set()
    assert found == [(0, os.getpid())] * 2


def test_the_error_is_that_of_the_first_task_that_has_one(forking):
    tasks = [partial(where, 0), *(partial(failing, name) for name in ("fork", "own", "later"))]
    with pytest.raises(SugarError, match=r"^fork$"):
        apart(tasks, 2)


def test_an_error_stops_the_forks(forking):
    with pytest.raises(SugarError, match="first"):
        apart([partial(failing, "first"), endless], 2)
    assert not forks.multiprocessing.active_children()


def test_a_bug_in_a_fork_keeps_its_traceback(forking):
    with pytest.raises(ZeroDivisionError) as caught:
        apart([partial(where, 0), lambda report: 1 / 0], 2)
    assert "test_forks.py" in caught.value.__notes__[0]


def test_a_fork_that_dies_is_a_clear_error(forking):
    with pytest.raises(SugarError, match="ended early"):
        apart([partial(where, 0), lambda report: os._exit(9)], 2)


def test_a_fork_ends_with_its_parent():
    script = (
        "import os, time\n"
        "from sugar_cli.core.forks import apart\n"
        "def work(report):\n"
        f"    for _ in range({200 * PATIENCE}): report(0.5); time.sleep(0.01)\n"
        "apart([lambda report: os._exit(3), work], 2)"
    )
    # The output ends only once the fork has gone too.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (3, b"")
