"""What the page asks of the server, over HTTP."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chisquare

from sugar_cli import Study
from sugar_cli.study.labelling.sheets.keys import Draw
from sugar_cli.study.web.labelling.live_study import LiveStudy
from sugar_cli.study.web.labelling.turns import Turns
from tests.study.tables import refusal, table

CLASSES = "ash", "beech", "cedar"


def saved():
    return Study("table.csv", "kind", id="name", answers="log.csv").labels


def train_here(client, task):
    """The workers' study runs in this process, and each round when the test says."""
    study, jobs = (
        LiveStudy(task, lambda text: None),
        (client.session._learner, client.session.assessor),
    )
    for job in jobs:
        job.ask = lambda method, *arguments: getattr(study, method)(*arguments)
    return jobs


def test_chosen_rows_have_guesses_and_take_turns_with_random_ones_that_have_none(serve, task):
    client = serve()
    learner, _ = train_here(client, task)
    learner.work()
    learner._guesses = {row: [("ash", 1.0)] for row in range(90)} | learner._guesses
    rows = [client.answer()[0] for _ in range(6)]
    assert [row["random"] for row in rows] == [False, True] * 3
    assert [bool(row["guesses"]) for row in rows] == [True, False] * 3
    assert all(row["guesses"][0]["name"] == CLASSES[row["row"] % 3] for row in rows[::2])
    assert saved().origin[[row["id"] for row in rows]].tolist() == ["chosen", "random"] * 3


def test_random_rows_are_even_whatever_is_listed():
    counts = Counter()
    for seed in range(3000):
        turns, done = Turns(12, np.random.default_rng(seed)), set()
        for _ in range(4):
            turns.listed = [row for row in range(12) if row not in done]
            turn = turns.next("one", lambda row, done=done: row not in done)
            done.add(turn.row)
            counts[turn.row] += turn.draw is Draw.RANDOM and len(done) == 2
    assert counts.pop(0) == 0  # it was chosen first
    assert len(counts) == 11
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_a_reload_keeps_the_row_and_undo_brings_it_back(serve):
    client = serve()
    row, reply = client.answer("new class")
    assert client("next")["next"] == reply["next"] != row
    undone = client("undo", step=reply["step"])
    assert undone["next"] == row
    assert [each["name"] for each in undone["state"]["classes"]] == list(CLASSES)


def test_two_tabs_and_two_servers_label_every_row_between_them(serve):
    table(rows=21, labelled=6).to_csv("table.csv", index=False)
    first, second = serve(), serve()
    assert first("next", tab="a")["next"] != first("next", tab="b")["next"]
    turns = [(first, "a"), (first, "b"), (second, "a")] * 5
    given = {client.answer(f"by {tab}", tab)[0]["id"]: f"by {tab}" for client, tab in turns}
    assert len(given) == 15
    assert saved().label[list(given)].to_dict() == given
    assert first("next", tab="a")["next"] is None


def test_a_skipped_row_stays_away_until_it_is_labelled_in_review(serve):
    client = serve()
    row = client("next")["next"]["row"]
    client("skip", row=row)
    client = serve()
    [item] = client("review", text="", label="", show="skipped", count=9)["items"]
    assert item["row"] == row
    assert not client.session.book.is_open(row)
    client("answer", row=row, label="ASH ", review=True)
    assert saved().loc[item["id"]].tolist() == ["ash", "random"]


def test_an_answer_that_cannot_be_saved_keeps_its_row(serve):
    client = serve()
    row = client("next")["next"]
    Path(".log.csv.lock").mkdir()
    refused = client.post("answer", row=row["row"], label="ash")
    assert (refused.status_code, refused.text[:20]) == (409, "Cannot write log.csv")
    assert client("next")["next"] == row


def test_review_lists_a_wrong_label_first_and_corrects_and_merges_the_tables_own(serve, task):
    frame = table(labelled=30)
    frame.loc[4, "kind"] = "ash"
    frame.to_csv("table.csv", index=False)
    before, client = Path("table.csv").read_bytes(), serve()
    train_here(client, task)[1].work()

    def listed(text="", label=""):
        return client("review", text=text, label=label, show="labelled", count=99)["items"]

    assert (listed()[0]["id"], listed()[0]["doubt"]["name"]) == ("t4", "beech")
    assert {item["id"] for item in listed("T2 ced")} == {"t2", "t20", "t23", "t26", "t29"}
    error = Study("table.csv", "kind", id="name").assess().error
    assert client("progress")["figures"]["error"]["high"] == pytest.approx(100 * error.high)

    assert not client("answer", row=4, label="beech", review=True)["item"]["doubt"]
    client("answer", row=0, label=None, review=True)
    assert client("rename", old="cedar", label="Ash")["label"] == "ash"
    assert saved().label.value_counts().to_dict() == {"ash": 19, "beech": 10}
    assert len(listed(label="ash")) == 19
    assert Path("table.csv").read_bytes() == before


def test_a_mark_of_no_label_is_no_class(serve, task):
    client = serve(replace(task, options=task.options | {"unlabelled": "NA"}))
    assert "means that a row has no label" in client.post("answer", row=9, label="NA").text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--answers", "new.xlsx"), "must end in .csv"),
        (("--answers", "gone.csv", "--answers", "new.csv"), "gone.csv does not exist"),
        (("--label", "mass"), "continuous measurement"),
        (("--label", "kind"), "table.kind.answers.csv is not as `sugar label` writes"),
    ],
)
def test_the_command_refuses_before_it_serves(task, options, message):
    Path("table.kind.answers.csv").write_text("name,kind\nt7,ash\n")
    assert message in refusal("label", "table.csv", "--no-browser", *options)
    assert Path("table.kind.answers.csv").read_text() == "name,kind\nt7,ash\n"


def test_listed_classes_keep_their_order_and_can_be_renamed_before_they_have_a_label(serve, task):
    listed = {"Yew": "dark", "Cedar": "", "fir": "tall", "Ash": "", "beech": "", "pine": "tall too"}
    client = serve(replace(task, options=task.options | {"classes": listed}))
    client("rename", old="Yew", label="Taxus")
    client("rename", old="cedar", label="Cedrus")
    client("rename", old="fir", label="pine")
    shown = {
        each["name"]: each["description"] for each in client.answer("oak")[1]["state"]["classes"]
    }
    assert list(shown) == ["Taxus", "Cedrus", "ash", "beech", "pine", "oak"]
    assert (shown["Taxus"], shown["pine"]) == ("dark", "tall too")
    study = Study("table.csv", "kind", classes=listed, answers="log.csv")
    assert study._data.labels.descriptions == shown


def test_a_search_shows_the_likeliest_rows_and_follows_its_class(serve, task, monkeypatch):
    monkeypatch.setattr(LiveStudy, "learn", lambda *arguments: {})
    assert serve(replace(task, find="yew"))("state")["state"]["classes"][0]["name"] == "yew"
    client = serve(replace(task, find="Cedar"))
    learner, _ = train_here(client, task)
    client("rename", old="cedar", label="Cedrus")
    learner.work()
    assert {client.answer("Cedrus")[0]["row"] % 3 for _ in range(8)} == {2}
    learner.work()
    found = Study("table.csv", "kind", answers="log.csv").found("Cedrus")
    assert found.found == 10
    assert client("state")["state"]["standing"] == str(found)


def test_a_sheet_never_replaces_a_log_even_if_it_changes_no_label(serve):
    client = serve()
    client("skip", row=20)
    client("answer", row=0, label="ash", review=True)
    options = "--label", "kind", "--id", "name", "-o", "log.csv"
    assert "could lose someone's work" in refusal("suggest", "table.csv", *options)
