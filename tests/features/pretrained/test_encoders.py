"""Choosing an encoder, downloading it, and keeping a model to the one that it was trained with."""

import hashlib
import json
import shutil
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from huggingface_hub import constants

from sugar_cli import SugarClassifier, load
from sugar_cli.features.encoding import Encoding
from sugar_cli.features.pretrained import extra, hub
from sugar_cli.lab.data.user_tables import DataEntry, load_user_dataset
from tests import tiny_encoder
from tests.study.tables import refusal, succeed

BRIEF = {"widths": 16, "steps": 10, "neighbours": 0}
FIT = "fit", "t.csv", "--label", "kind", "-o", "m.sugar", "--method", "sugar-plus"
FIT += tuple(f"--set={name}={value}" for name, value in BRIEF.items())
TEXTS = [f"the {thing} came on day {day}" for day in range(15) for thing in ("parcel", "bill")]
KINDS = ["post", "money"] * 3 + [None] * 24


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUGAR_CACHE_DIR", str(tmp_path / "cache"))
    pd.DataFrame({"note": TEXTS, "kind": KINDS}).to_csv("t.csv", index=False)


def stored_encoders():
    header = json.loads(zipfile.ZipFile("m.sugar").read("model.json"))
    readers = header["encoding"]["readers"]
    return [reader["learned"]["encoder"] for reader in readers if reader["name"] == "embedded"]


class _Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition(f"/resolve/{hub.TEXT_ENCODER.revision}/")[2]
        found = name in hub.ONNX_FILES
        body = (self.server.folder / name).read_bytes() if found else b""
        self.server.requests.append(self.path)
        self.send_response(self.server.status or (200 if found else 404))
        if not (found or self.server.status):
            self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("X-Repo-Commit", hub.TEXT_ENCODER.revision)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        self.wfile.write(body[::-1] if self.server.garbles else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A hub on loopback, and a machine that has downloaded nothing yet."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as server:
        server.folder = hub.folder_of(hub.TEXT_ENCODER)
        server.status, server.garbles, server.requests = None, False, []
        server.address = f"http://127.0.0.1:{server.server_port}"
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_the_pinned_revision_is_downloaded_on_first_use_only(server):
    assert "encoder" not in succeed(*FIT).stderr
    assert stored_encoders() == [vars(hub.TEXT_ENCODER)]
    assert any(hub.TEXT_ENCODER.revision in path for path in server.requests)
    server.requests.clear()
    succeed(*FIT)
    succeed("predict", "m.sugar", "t.csv")
    assert not server.requests


@pytest.mark.parametrize("failure", ["offline", "no connection", 403, 503])
def test_without_the_encoder_fit_says_that_it_reads_words_alone(failure, server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", failure == "offline")
    server.status = failure if isinstance(failure, int) else None
    if failure == "no connection":
        server.shutdown()
        server.server_close()
    assert "is read as words alone" in succeed(*FIT).stderr
    assert len(server.requests) <= 1
    assert stored_encoders() == []
    assert "is not on this machine" in refusal(*FIT, "--encoder", hub.TEXT_ENCODER.name)
    assert "encoder" not in succeed(*FIT, "--encoder", "words").stderr


def test_a_damaged_download_is_named(server):
    server.garbles = True
    assert "cannot be loaded" in refusal(*FIT)


def test_predict_does_not_go_on_without_its_encoder(server):
    succeed(*FIT)
    shutil.rmtree("hub")
    server.status = 503
    Path("new.csv").write_text("note\nthe bill is wrong\n")
    assert f"{hub.TEXT_ENCODER.name} is not on" in refusal("predict", "m.sugar", "new.csv")


def test_a_model_keeps_to_the_contents_of_its_encoders_folder(tmp_path):
    folder = tiny_encoder.write(tmp_path / "models/mine", seed=1)
    succeed(*FIT, "--encoder", "models/mine")
    assert stored_encoders()[0]["name"] == str(folder)
    predict = "predict", "m.sugar", "t.csv"
    expected = succeed(*predict).stdout

    folder.rename("elsewhere")
    assert "which is gone" in refusal(*predict)
    tiny_encoder.write(folder, seed=2)
    assert "which has changed" in refusal(*predict)
    Path("elsewhere").rename("mine")
    assert succeed(*predict).stdout == expected


def test_a_wrong_encoder_is_explained(monkeypatch):
    assert "neither a folder nor a name" in refusal(*FIT, "--encoder", "./models/absent")
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    message = refusal(*FIT, "--encoder", "intfloat/e5-small-v2")
    assert f"{sys.executable} -m pip install" in message
    assert "[torch]" in message
    assert "sugar-repro[" not in message


def test_another_language_gets_a_hint():
    Path("t.csv").write_text(Path("t.csv").read_text().replace("came on day", "kam nicht mit dem"))
    assert "--encoder sentence-transformers/paraphrase-multilingual" in succeed(*FIT).stderr


@pytest.mark.parametrize("name", [None, "all-MiniLM-L6-v2", "words", "mine"])
def test_estimators_and_specs_take_an_encoder(name, tmp_path):
    tiny_encoder.write(tmp_path / "mine", seed=1)
    model = SugarClassifier(method="sugar-plus", settings=BRIEF, encoder=name).fit(TEXTS, KINDS)
    model.save("m.sugar")
    assert load("m.sugar").encoder == name
    np.testing.assert_array_equal(load("m.sugar").predict_proba(TEXTS), model.predict_proba(TEXTS))

    data = load_user_dataset("t", DataEntry(file="t.csv", label="kind", encoder=name))
    encoding = Encoding.learn(data.x, "range")
    assert encoding.kinds.count("embedding") == tiny_encoder.WIDTH * (name != "words")
    assert 0 <= encoding(data.x).min() < encoding(data.x).max() <= 1
    encoder = data.x.columns[0].encoder
    assert stored_encoders() == ([vars(encoder)] if encoder else [])
