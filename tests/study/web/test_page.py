"""`sugar fit --report`, through the command."""

import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sugar_cli.study.assess import assessment, comparisons, reliance
from sugar_cli.study.web import code_map
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import FEATURES, blobs, changed, refusal, some_pairs, succeed, table

FIT = "fit", "table.csv", "-o", "model.sugar"
LABELLED = "--label", "kind", "--id", "name", "--method", "nearest"
BRIEF = "--method", "sugar-plus", "--set", "steps=10", "--set", "widths=32"


class Page(HTMLParser):
    """The tags of a page, and the text of each section. That before the first is under "top"."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], {}
        self.feed(html)
        self.text = {name: " ".join(text.split()) for name, text in self.text.items()}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag in ("body", "section"):
            self.text[dict(attributes)["id"]] = ""
        elif tag in ("td", "th", "small"):
            self.handle_data(" ")

    def handle_data(self, data):
        if self.text:
            self.text[next(reversed(self.text))] += data

    def count(self, style):
        return sum(style in found.get("class", "").split() for _, found in self.tags)


@pytest.fixture(autouse=True)
def short_layout(monkeypatch):
    monkeypatch.setattr(code_map, "_LAYOUT_STEPS", 251)


def report(frame, *options):
    frame.to_csv("table.csv", index=False)
    fitted = succeed(*FIT, *options, "--report", "report.html")
    assert fitted.stdout.endswith("Wrote model.sugar.\nWrote report.html.\n")
    return Page(Path("report.html").read_text("utf-8"))


def test_the_page_answers_each_question_and_leaves_the_model_as_it_was():
    frame = table(labelled=45).assign(void="")
    frame.loc[4, "kind"], frame.loc[80, "age"] = "cedar", -99999
    page = report(frame, *LABELLED)
    text = page.text
    assert list(text) == [
        *("top", "error", "classes", "accepting", "labels", "unlabelled", "recheck", "map"),
        *("reliance", "columns"),
    ]
    assert re.search(
        r"about [1-4]\.\d% of the predictions to be wrong.* 45 unlabelled", text["top"]
    )
    assert re.search(
        "No prediction can be accepted.* more random labels.* More labels", text["top"]
    )
    assert re.search("95% None needs about", text["accepting"])
    assert "line 82: -99999 lies far from all other values of 'age'" in text["top"]
    assert re.search("on 45 labelled rows .* 1 of them wrong. It is clearly better", text["error"])
    assert re.search(r"ash 100% 0 0 beech 0 100% 0 cedar 0 \d+% [89]\d%", text["classes"])
    assert "Going from 18 labels to 36" in text["labels"]
    assert re.search(r"t4 \(row 5\) has the label cedar.* gives beech", text["recheck"])
    assert all(f"{name} {frame.loc[4, name]}" in text["recheck"] for name in FEATURES)
    assert re.search(r"age [\d.]+% Each column", text["reliance"])  # the last: it is noise
    assert "void Left out It is empty" in text["columns"]
    assert (page.count("labelled"), page.count("suspect")) == (44 + 1, 1 + 1)  # one is in the key
    assert "a blend of these models: centres 75%, prior 25%" in text["columns"]

    with_report = Path("model.sugar").read_bytes()
    succeed(*FIT, *LABELLED)
    assert Path("model.sugar").read_bytes() == with_report


def test_users_text_stays_text_and_the_page_needs_nothing_else():
    names = "<script>alert(1)</script>", '"><img src=x> $x^2$ {{ 7 * 7 }}', "猫と子猫"
    frame = table(rows=30, labelled=24, classes=names).rename(columns={"mass": "<i>mass"})
    frame = frame.assign(name="<u>" + frame.name, site=["</table><s>", "&amp;"] * 15)
    frame.loc[0, "kind"] = names[1]
    frame.loc[29, "<i>mass"] = -99999  # so that a warning quotes the name
    page = report(frame, *LABELLED)
    assert not {"script", "img", "u", "s", "link"} & {tag for tag, _ in page.tags}
    assert all(found.get("href", "#")[0] == "#" and "src" not in found for _, found in page.tags)
    assert all(name in page.text["classes"] and name in page.text["map"] for name in names)
    assert "<i>mass" in page.text["top"]
    assert all(text in page.text["recheck"] for text in ("<u>t0", "<i>mass", "</table><s>"))
    assert all(text in page.text["columns"] for text in ("<i>mass", "</table><s>", "&amp;"))


def test_long_names_that_start_alike_can_be_told_apart():
    question = "How far do you agree with this statement about your last visit: "
    frame = table(rows=30, labelled=9).rename(columns={"mass": f"{question}A"})
    text = report(frame.assign(**{f"{question}B": 5}), *LABELLED).text
    assert f"{question}B Numbers Always 5" in text["columns"]
    assert all(f"{question}{end}" in text["reliance"] for end in "AB")


def test_many_classes_get_a_picture_and_lists_and_many_rows_a_sample(monkeypatch):
    monkeypatch.setattr(assessment, "affordable_folds", lambda training: 1)
    monkeypatch.setattr(code_map, "_MOST_ROWS", 50)
    monkeypatch.setattr(code_map, "_MOST_LABELLED", 20)
    y = np.arange(600) % 100
    x = np.column_stack(np.divmod(y, 10)) + np.random.default_rng(0).normal(0, 0.2, (600, 2))
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(
        kind=[*map("c{}".format, y[:300]), *[""] * 300]
    )
    page = report(frame, "--label", "kind", "--method", "nearest")
    assert (page.count("matrix"), page.count("confusion")) == (1, 0)
    assert "90 more classes" in page.text["classes"]
    assert 50 <= int(re.search(r"a sample of (\d+) rows", page.text["map"])[1]) <= 70


def test_with_few_labels_it_says_that_it_has_no_estimate():
    text = report(table(rows=30, labelled=18), *LABELLED).text
    assert list(text) == ["top", "classes", "map", "reliance", "columns"]
    assert "too few labels" in text["top"]
    assert "ash 6 labels" in text["classes"]


def test_with_every_row_labelled_and_no_time_or_room_it_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(comparisons, "BUDGET_SECONDS", 0)
    monkeypatch.setattr(reliance, "MOST_COLUMNS", 3)
    text = report(table(rows=21), *LABELLED).text
    assert "for new rows like the labelled ones." in text["top"]
    assert "unlabelled" not in text
    assert "not measured" in text["labels"]
    assert "not measured" in text["reliance"]


@pytest.mark.parametrize("pairs", [0, 40])
def test_a_model_with_no_classes_gets_what_applies(pairs):
    given = some_pairs(blobs(30)[1], pairs)
    np.savetxt("pairs.csv", given + np.array([1, 1, 0]), "%d", ",")
    options = ("--pairs", "pairs.csv") if pairs else ()
    page = report(table(rows=30).drop(columns="kind"), *BRIEF, *options)
    assert list(page.text) == ["top", *["pairs"] * bool(pairs), "map", "reliance", "columns"]
    assert "has no classes" in page.text["top"]
    assert sum(tag == "line" for tag, _ in page.tags) == given[:, 2].sum()


def test_rows_with_hardly_any_different_codes_get_no_map():
    frame = pd.DataFrame({"flag": [0, 1] * 6, "kind": ["a", "b"] * 6})
    assert "map" not in report(frame, "--label", "kind", "--method", "nearest").text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--report", "table.csv"), "is also an input"),
        (("--report", "to-table.html"), "is also an input"),
        (("--report", "model.sugar"), "cannot both be at"),
        (("--report", "to-model.html"), "cannot both be at"),
        (("--report", "new.html", "-o", "./new.html"), "cannot both be at"),
        (("--report", "new/report.html", "-o", "new"), "cannot both be at"),
        (("--json", "model.sugar"), "cannot both be at"),
        (("--json", "table.csv"), "is also an input"),
        (("--report", "other.sugar"), "must end in .html"),
        (("--report", "table.csv/report.html"), "not a folder"),
    ],
)
def test_a_wrong_path_is_refused_before_the_table_is_read(options, message):
    for name in "table.csv", "model.sugar":
        Path(name).write_text("earlier")
        Path(f"to-{Path(name).stem}.html").symlink_to(name)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in refusal(*changed(FIT, *options))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
