from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from sugar_cli.study.web.labelling.live_study import Task
from sugar_cli.study.web.labelling.server import serving
from sugar_cli.study.web.labelling.session import Session
from tests.study.tables import table


class Client:
    def __init__(self, session, server):
        self.session, self.server, self.http = session, server, requests.Session()
        self.http.trust_env = False

    def post(self, path, tab="one", **body):
        return self.http.post(f"{self.server.address}api/{path}", json={"tab": tab} | body)

    def __call__(self, path, **body):
        response = self.post(path, **body)
        assert response.ok, response.text
        return response.json()

    def answer(self, label="ash", tab="one"):
        """The row that was answered, and the reply."""
        row = self("next", tab=tab)["next"]
        return row, self("answer", tab=tab, row=row["row"], label=label)


@pytest.fixture
def task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(labelled=6).to_csv("table.csv", index=False)
    return Task(Path("table.csv"), {"label": "kind", "id": "name", "jobs": 1}, Path("log.csv"))


@pytest.fixture
def serve(task, monkeypatch):
    """Starts a real server in this process, without the processes that train."""
    monkeypatch.setattr(Session, "start", lambda session: None)
    with ExitStack() as stack:

        def start(task=task):
            session = Session(task, ["sugar", "fit"], lambda text: None)
            return Client(session, stack.enter_context(serving(session, 0)))

        yield start
