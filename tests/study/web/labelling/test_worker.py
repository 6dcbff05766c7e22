"""The process that does the slow work."""

import psutil
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.study.web.labelling.worker import Worker
from tests.study.web.labelling.echo import Echo


def test_a_worker_reports_survives_and_ends_with_its_pipe():
    heard = []
    worker = Worker(Echo, lambda *news: heard.append(news), niceness=0)
    assert worker.ask("echo", "word") == "word"
    assert heard == [("word", 0.5)]
    with pytest.raises(SugarError, match="as asked"):
        worker.ask("fail")
    worker.start().kill()
    with pytest.raises(SugarError, match="ended early"):
        worker.ask("echo", "word")

    assert worker.ask("echo", "again") == "again"
    process = worker.start()
    process.stdin.close()  # as when the server is killed
    assert process.wait(60) == 0
    worker.close()
    assert not psutil.pid_exists(process.pid)
    with pytest.raises(SugarError, match="has been stopped"):
        worker.ask("echo", "word")
