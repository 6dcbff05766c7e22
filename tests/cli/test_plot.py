import csv
import re
import shlex
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.lab.report.claims import SUGAR_CLAIMS
from sugar_cli.lab.report.reference import reference_judgement
from sugar_cli.lab.store.declaration import TableDeclaration, write_declaration
from tests.lab.report.synthetic import (
    HOSTILE,
    as_in_slides,
    as_published,
    audit_rows,
    rows,
    write_plot_data,
    write_trials,
)


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def plot(tmp_path, monkeypatch):
    """The command in this process, which spares each test the imports."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, ["plot", *words], catch_exceptions=False)


def written(folder):
    return {path.name for path in folder.iterdir()}


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.ids, self.text = set(), [], set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


def test_the_csvs_alone_give_every_table_and_an_offline_report(sugar, results):
    controls = {"sugar/as-printed-shuffled": 15, "sugar/authors-code-shuffled": 15}
    for name, table in (as_published() | {"audit": audit_rows(controls)}).items():
        write_trials(results / name, table)
    done = sugar("plot")
    assert done.returncode == 0, done.stderr
    both = ("fig5a", "fig5b", "fig5c", "fig7", "audit")
    assert written(results / "figures") == {
        *(f"{name}.{suffix}" for name in (*both, "table3") for suffix in ("md", "tex", "csv")),
        *(f"{name}.png" for name in (*both, "fig9")),
        "report.html",
    }
    assert re.findall(r"(\w+) is left out", done.stderr) == ["fig4", "fig6", "fig8"]
    assert "Table 3" in done.stdout
    assert re.search(r"^holds +Guidance by the labels", done.stdout, re.MULTILINE)

    page = Page(results / "figures" / "report.html")
    assert not page.tags & {"script", "link", "iframe"}
    assert all(a.startswith("data:image/png") or a[1:] in page.ids for a in page.addresses)
    assert page.text.index("Guidance by the labels") < page.text.index("as in Table 3")
    assert "fig4 is left out" in page.text
    assert "holds for SUGAR-3 in Table 3" in done.stdout
    assert "Holds for SUGAR-3 in Table 3" in page.text


def test_the_page_groups_claims_and_tables_by_paper(plot, results):
    write_trials(results / "embed-small", as_in_slides()["embed-small"])
    write_trials(results / "embed-deep", as_in_slides()["embed-deep"])
    write_trials(results / "table3", as_published()["table3"])
    for name in ("a-study", "embed-sequence"):
        write_trials(results / name, rows("nn", 1))
    done = plot("a-study", "embed-sequence", "embed-deep", "embed-small", "table3")
    assert "47.70 (47.70)" in done.stdout
    assert re.search(r"^holds +With the pair loss a deeper", done.stdout, re.MULTILINE)
    assert {"embed-deep.png", "embed-small.tex"} <= written(results / "figures")
    page = Page(results / "figures" / "report.html")
    assert all(a.startswith("data:image/png") or a[1:] in page.ids for a in page.addresses)
    marks = ("More layers", "as in Table 3", "a deeper network", "MNIST, by depth")
    marks += ("embed-sequence: test", "Other experiments Contents", "a-study: test")
    assert sorted(marks, key=page.text.index) == list(marks)


def test_formats_and_names(plot, results, tmp_path):
    write_trials(results / "fig5a", as_published()["fig5a"])
    write_trials(results / "other", rows("a", 1))
    assert plot("fig5a", "--format", "pdf", "--format", "svg", "--out", "here").exit_code == 0
    assert written(tmp_path / "here") == {
        *(f"fig5a.{suffix}" for suffix in ("pdf", "svg", "md", "tex", "csv")),
        "report.html",
    }
    assert (tmp_path / "here" / "fig5a.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (tmp_path / "here" / "fig5a.svg").read_text(encoding="utf-8")


def test_a_declared_table_pairs_rows_from_the_records(plot, results):
    table = rows("mine", 10, n_test=100) + rows("sugar", 20, n_test=100)
    write_trials(results / "own", table)
    write_declaration(results / "own", TableDeclaration(baseline="sugar"))
    for row in table:
        write_plot_data(results / "own", row, test_mistakes=np.arange(100) < row["test_error"])
    assert "10.00 [5.52, 17.44]" in plot().stdout
    paired = float(read_csv(results / "figures" / "own.csv")[0]["difference_high"])
    assert paired == pytest.approx(-3.621, abs=1e-3)

    record = next((results / "own" / "records").iterdir())
    record.write_text("{")
    done = plot()
    assert (done.exit_code, f"{record.name} is damaged" in done.stderr) == (0, True)
    assert float(read_csv(results / "figures" / "own.csv")[0]["difference_high"]) > paired
    assert "could not be paired" in (results / "figures" / "own.md").read_text(encoding="utf-8")


def test_a_profile_that_was_not_run_points_to_one_that_was(plot, results):
    write_trials(results / "own", rows("a", 1, profile="quick-modified"))
    done = plot("own", "--profile", "quick")
    assert (done.exit_code, "It has quick-modified." in done.stderr) == (1, True)


def test_a_quick_run_is_not_judged_and_points_to_the_reference_verdicts(plot, results):
    write_trials(results / "table3", as_published(profile="quick")["table3"])
    printed = plot("table3").stdout
    assert "quick run" in printed
    assert not re.search("holds|does not hold|inconclusive", printed)
    (command,) = re.findall("sugar plot --results .*", printed)
    assert (Path(shlex.split(command)[3]) / "table3" / "trials.csv").is_file()

    page = Page(results / "figures" / "report.html")
    assert "a reduced run" in page.text
    assert command in page.text
    text = " ".join(page.text.split())
    for claim in SUGAR_CLAIMS:
        assert f"Reference runs: {reference_judgement(claim).verdict} {claim.text}" in text


def test_hostile_text_stays_text_in_the_report(plot, results):
    write_trials(results / "own", rows(HOSTILE, 1, profile=HOSTILE, note=f"'{HOSTILE}"))
    assert plot().exit_code == 0
    page = Page(results / "figures" / "report.html")
    assert "script" not in page.tags
    assert f"note='{HOSTILE}" in page.text


def test_a_damaged_csv_is_named_and_the_rest_is_drawn(plot, results):
    write_trials(results / "good", rows("a", 1))
    write_trials(results / "bad", rows("a", 1))
    plot()
    before = (results / "figures" / "bad.md").read_bytes()
    (results / "figures" / "good.md").unlink()
    (results / "bad" / "trials.csv").write_text("<html>")
    done = plot()
    assert done.exit_code == 1
    assert re.search(r"Cannot read .*bad.trials\.csv", done.stderr)
    assert (results / "figures" / "good.md").exists()
    assert (results / "figures" / "bad.md").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tabel3"], "Did you mean 'table3'?"),
        (["fig5b"], "no trial of fig5b"),
        (["fig4"], "sugar fetch-data"),
        (["--profile", "search"], "in the profile search"),
        (["--results", "nowhere"], "sugar run table3"),
        (["--results", "results/own"], "the folder above it"),
        (["--out", "results/own/trials.csv/x"], "Cannot write"),
    ],
)
def test_what_cannot_be_drawn_is_an_error(plot, results, words, message):
    write_trials(results / "own", rows("a", 1))
    done = plot(*words)
    assert done.exit_code == 1
    assert message in done.stderr
    assert not (results / "figures").exists()
