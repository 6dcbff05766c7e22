import csv
import io
import re

import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.report.declared import check_columns, declared_tables
from sugar_cli.lab.report.edges import edge_choices
from sugar_cli.lab.report.formats import to_csv, to_latex, to_markdown
from sugar_cli.lab.report.outputs import PAPER_OUTPUTS
from sugar_cli.lab.report.provenance import provenance
from sugar_cli.lab.report.sugar.audit import audit_tables
from sugar_cli.lab.report.sugar.table3 import table3
from sugar_cli.lab.store.declaration import TableDeclaration
from tests.lab.report.synthetic import HOSTILE, as_published, audit_rows, rows, run_of, write_trials


def grid(table):
    """Each row's text, by the text of its stubs and then by heading."""
    texts = [[f"{entry.text} {entry.aside}".strip() for entry in row] for row in table.rows]
    return {
        " ".join(row[: table.stubs]).strip(): dict(zip(table.header, row, strict=True))
        for row in texts
    }


def declared(table, **keys):
    return declared_tables(run_of(table), TableDeclaration(**keys))


def test_table_3_sets_ours_beside_the_published_and_fills_no_gap():
    table = rows("sugar-3", 4, 5, dataset="rectangles")
    table += rows("nnet", None, dataset="rectangles", status="diverged", selected=False)
    made = table3(run_of(table))
    found = grid(made.tables[0])
    row = found["rectangles (original)"]
    assert row["SUGAR-3"] == "4.50 (3.49)"
    assert (row["NNet"], row["RBM"]) == ("diverged (7.16)", "not run (4.71)")
    assert found["Average (all 8)"]["SUGAR-3"] == "7 missing (17.19)"
    assert [r["test_error"] for r in made.records if r["test_error"] is not None] == [4.5]


def test_table_3s_averages_are_the_papers_and_keep_stand_ins_apart():
    found = grid(table3(run_of(as_published()["table3"])).tables[0])
    printed = "18.98 20.27 25.63 18.23 19.25 18.11 18.14 17.19".split()  # noqa: SIM905
    averages = list(found["Average (all 8, with stand-ins)"].values())[1:]
    assert averages == [f"{mean} ({mean})" for mean in printed]
    assert found["Average (5 comparable)"]["SUGAR-3"] == "8.98 (8.98)"
    assert "mnist-back-image (stand-in)" in found


def test_a_method_added_to_table_3_is_shown_too():
    table = rows("sugar-3", 4, dataset="convex") + rows("mine", 3, dataset="convex")
    made = PAPER_OUTPUTS[0].tables(run_of(table))
    assert grid(made.tables[-1])["convex (original)"]["mine"].startswith("3.00")
    assert [r["method"] for r in made.records if r["status"] == "ok"] == ["sugar-3", "mine"]


@pytest.mark.parametrize("profile", ["quick", "paper-modified"])
def test_every_form_carries_the_profile_and_origin(profile):
    run = run_of(rows("sugar-3", 4, dataset="mnist-rot", data_origin="rebuilt", profile=profile))
    for made in (table3(run), declared_tables(run, TableDeclaration()), audit_tables(run)):
        for text in (
            to_markdown(made.tables[0]),
            to_latex(made.tables[0], "x"),
            to_csv(made.records),
        ):
            assert profile in text
            assert "rebuilt" in text


def test_a_declared_table_has_intervals_and_paired_differences():
    made = declared(rows("a", 10, n_test=100) + rows("b", 20, n_test=100), baseline="b")
    errors, changes = (grid(table)["mnist (original)"] for table in made.tables)
    assert errors["a"] == "10.00 [5.52, 17.44]"
    assert changes["a"] == "−10.00 [−16.38, −3.62]"
    text = to_markdown(made.tables[1])
    assert "one seed is inconclusive" in text
    assert "±" not in text


def test_a_swept_setting_gets_rows_and_is_never_averaged():
    table = rows("a", 3, alpha=0.9) + rows("a", 1, alpha=0.1) + rows("b", 2)
    errors, changes = (grid(table) for table in declared(table, baseline="b").tables)
    assert [(row["alpha"], row["a"][:4], row["b"][:4]) for row in errors.values()] == [
        ("", "n/a", "2.00"),
        ("0.1", "1.00", "n/a"),
        ("0.9", "3.00", "n/a"),
    ]
    assert [row["a"][:5] for row in changes.values()] == ["−1.00", "+1.00"]


def test_a_searched_setting_is_not_taken_for_the_swept_one():
    table = [
        row
        for width, best in ((10.0, 0.1), (20.0, 0.3))
        for rate in (0.1, 0.2, 0.3)
        for row in rows("a", 1, rate=rate, width=width, selected=rate == best)
    ]
    assert declared(table).tables[0].header == ["dataset", "width", "a"]


def test_a_baseline_with_other_labels_is_no_pair():
    table = rows("a", 3, labels=10) + rows("a", 2, labels=20) + rows("b", 5, labels=10)
    errors, changes = (grid(t) for t in declared(table, rows="labels", baseline="b").tables)
    assert (errors["20"]["b"], changes["20"]["a"]) == ("not run", "no pair")
    assert changes["10"]["a"].startswith("−2.00")


@pytest.mark.parametrize(("baseline", "expected"), [("a", [None, 1, 3]), ("a/v", [-1, None, 2])])
def test_a_variant_may_be_the_baseline_or_be_compared_with_it(baseline, expected):
    made = declared(rows("a", 2) + rows("a", 3, variant="v") + rows("b", 5), baseline=baseline)
    assert [record["difference"] for record in made.records] == expected


def test_a_mean_that_lacks_a_seed_is_marked():
    table = rows("a", 3, None)
    table[1]["status"] = "failed"
    text = to_markdown(declared(table).tables[0])
    assert "3.00†" in text
    assert "† Some seeds" in text


def test_an_unknown_column_gets_a_suggestion():
    with pytest.raises(SugarError, match="Did you mean 'alpha'"):
        check_columns(run_of(rows("a", 1, alpha=0.5)), TableDeclaration(rows="alfa"))


def test_the_audit_reads_each_step_each_arm_and_each_epsilon():
    errors = {"ae/authors-code": 13, "sugar/authors-code-l1": 10.5, "sugar/no-l1": 12}
    _, steps, tuned, deep, sweep = audit_tables(run_of(audit_rows(errors))).tables
    changes = [row["Change"].split(" ")[0] for row in grid(steps).values()]
    assert changes == ["", "−2.50", "−0.50", "0.00", "0.00", "0.00", "−3.00"]
    assert grid(tuned)["sugar/no-l1"]["Full minus arm"].startswith("−2.00")
    assert grid(tuned)["sugar/full"]["Hashing"] == "0.50 to 4.00"
    assert "mnist-basic" in deep.title
    row = grid(sweep)["equation-6, 0.01"]
    assert row["True minus shuffled labels"].startswith("−1.00")
    assert row["Bridge shift"] == "0.01"


def test_the_papers_statements_on_table_3_are_counted_again():
    table = as_published(lambda method, error: 5 if method == "svm-poly" else error)["table3"]
    counts = {
        name: list(row.values())[-4:] for name, row in grid(table3(run_of(table)).tables[2]).items()
    }
    assert counts["Beats both SVMs on"] == [
        "6 of 8 sets",
        "3 of 5 sets",
        "3 of 5 sets",
        "0 of 5 sets",
    ]
    assert counts["Is at most 0.04 behind the best on"][:2] == ["4 of 8 sets", "2 of 5 sets"]
    assert counts["Gains in relative accuracy up to"][:2] == ["11.35%", "8.94%"]


def test_a_search_that_chose_a_value_on_its_edge_is_named(tmp_path):
    def search(method, chosen, **where):
        return [
            row
            for rate in (0.0, 0.1, 0.3)
            for row in rows(
                method, 5, 5, rate=rate, selected=rate == chosen, profile="search", **where
            )
        ]

    table = search("inside", 0.1) + search("zero", 0) + search("top", 0.3)
    table += search("swept", 0.3, labels=10) + search("swept", 0.1, labels=20)
    write_trials(tmp_path, table)
    assert edge_choices(tmp_path) == {
        "top": "rate",
        "swept": "rate (1 of 2)",
    }


def test_provenance_gives_each_numbers_settings_seeds_and_time():
    table = provenance(
        run_of(
            rows("a", 1, 2, rate=0.1, width=5.0)
            + rows("a", 3, dataset="convex", rate=0.2, width=5.0)
        )
    )
    row = grid(table)["mnist (original) a"]
    assert (row["Seeds"], row["Seconds"], row["Settings that vary"]) == (
        "2 (seed 0, 1)",
        "1.5",
        "n_test=10000, rate=0.1",
    )
    assert "width=5" in table.notes[-1]


class TestHostileText:
    @pytest.fixture
    def made(self):
        return declared(rows(HOSTILE + "\nmore", 1), rows="method", columns="dataset")

    def test_markdown(self, made):
        (line,) = [line for line in to_markdown(made.tables[0]).splitlines() if "alert" in line]
        bare = re.sub(r"\\.", "", line)
        assert bare.count("|") == 3
        assert not re.search(r"[<>*$_]|\]\(", bare)
        assert "more" in line

    def test_latex(self, made):
        (line,) = [line for line in to_latex(made.tables[0], "x").splitlines() if "alert" in line]
        bare = re.sub(r"\\text[a-z]+\{\}|\\[&%$#_{}]", "", line.removesuffix(r"\\"))
        assert bare.count("&") == 1
        assert not re.search(r"[\\%$#_{}~^]", bare)

    def test_csv(self, made):
        (record,) = csv.DictReader(io.StringIO(to_csv(made.records)))
        assert record["method"] == f"'{HOSTILE}\nmore"
