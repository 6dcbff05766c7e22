"""What the processes that train do with the log."""

import io
from pathlib import Path

import pandas as pd
import pytest

from sugar_cli import Study
from sugar_cli.core.errors import SugarError
from sugar_cli.study.web.labelling import guessing
from sugar_cli.study.web.labelling.live_study import LiveStudy, open_in_worker
from tests.study.tables import cells, table

CLASSES = "ash", "beech", "cedar"


def test_a_new_class_is_learned_without_encoding_the_table_again(serve, task, monkeypatch):
    monkeypatch.setattr(guessing, "_POOL_ROWS", 40)
    table(labelled=2).to_csv("table.csv", index=False)
    client, study = serve(), LiveStudy(task, pytest.fail)
    assert study.learn([8], [5], [])[8][0][0] != "cedar"
    encoded, pool = study._guesser._table, study._guesser._pool.tolist()
    client("answer", row=5, label="cedar")
    assert study.learn([8], [], [])[8][0][0] == "cedar"
    assert study._guesser._table is encoded
    assert study.choose(30, pool[:5]).keys() <= set(pool[5:])


def test_the_downloads_are_those_of_fit_and_keep_text_as_text(serve, task):
    frame = table(labelled=18).assign(probability=["=1+1", "007", "a,\nb"] * 30)
    frame.to_csv("table.csv", index=False)
    client, study = serve(), LiveStudy(task, lambda text: None)
    for row in range(18, 24):
        client("answer", row=row, label=CLASSES[row % 3])
    client("rename", old="ash", label="@ash")
    fit = Study("table.csv", "kind", id="name", answers="log.csv", warn=lambda text: None)
    fit.save("fit.sugar")
    assert study.download("model") == Path("fit.sugar").read_bytes()

    text = cells(study.download("csv").decode("utf-8-sig"))
    book = pd.read_excel(io.BytesIO(study.download("xlsx")), dtype=object)
    own = ["probability (table)", "labelled_by", "probability", "accepted"]
    assert list(text) == list(book) == [*frame.columns[:-1], *own]
    assert text[own[0]][:3].tolist() == ["'=1+1", "007", "a,\nb"]
    assert book[own[0]].tolist() == frame.probability.tolist()
    assert book.mass.tolist() == frame.mass.tolist()
    assert book.labelled_by.tolist() == ["person"] * 24 + ["model"] * 66
    predicted = fit.predict(accept=0.95)[24:]
    assert book.kind.tolist() == ["@ash", "beech", "cedar"] * 8 + predicted.prediction.tolist()
    assert book.probability[24:].tolist() == pytest.approx(predicted.iloc[:, 2:].max(axis=1), 1e-3)
    assert text.accepted.str.lower().tolist() == ["true"] * 24 + ["false"] * 66
    for download in text, book:
        with pytest.raises(SugarError, match="a model's guesses"):
            Study(download, "kind")
    assert study.error_after(19) is None  # too few labels
    assert len(study.labels) == study.figures()["labels"] == 24


def test_a_table_is_downloaded_before_there_is_a_model(task):
    table(labelled=1).to_csv("table.csv", index=False)
    study = LiveStudy(task, pytest.fail)
    rows = cells(study.download("csv").decode("utf-8-sig"))
    assert rows.labelled_by.tolist() == ["person"] + [""] * 89
    with pytest.raises(SugarError, match="two classes"):
        study.download("model")


def test_a_worker_refuses_a_table_that_was_sorted_under_the_server(task):
    fingerprint = LiveStudy(task, pytest.fail).fingerprint
    table(labelled=6)[::-1].to_csv("table.csv", index=False)
    with pytest.raises(SugarError, match="has changed"):
        open_in_worker(task, fingerprint, lambda title, done: None)
