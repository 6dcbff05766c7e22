from dataclasses import replace

import pytest

from sugar_cli.lab.report.plus.figures import pairs_figure, time_figure
from sugar_cli.lab.report.plus.labels import beyond_tables, cases, with_labels
from sugar_cli.lab.report.plus.pairs import pairs_tables, without_labels
from sugar_cli.lab.report.plus.timed import steps_figure, timed_part
from sugar_cli.lab.report.results.runs import load_run
from sugar_cli.lab.report.style import figure_style
from tests.lab.report.synthetic import rows, write_trials
from tests.lab.report.test_figures import words
from tests.study.tables import succeed


def paired(method, variant, *scores, pairs=1000, **columns):
    made = rows(method, *scores, variant=variant, labels=0, given_pairs=pairs, **columns)
    return [
        row | {"metric_precision": score, "metric_auc": score / 100}
        for row, score in zip(made, scores, strict=True)
    ]


@pytest.fixture
def run(tmp_path):
    table = rows("sugar-plus", 2, 3, labels=100) + rows("sugar-plus", 9, dataset="convex")
    table += rows("sugar-plus", 5, 6, labels=100, variant="no-graph")
    table += rows("sugar-plus", 27, dataset="convex", variant="defaults")
    table += paired("sugar-plus", "pairs-only", 90, 92) + paired("pca", "pairs-only", 70, 72)
    table += paired("sugar-plus", "pairs-only", 80, 82, pairs=100, wrong_pair_fraction=0.1)
    table += paired("sugar", "pairs-tuning", 99)
    write_trials(tmp_path / "beyond", table)
    # The SVM has the lowest test error, and EmbedNN the lowest validation error.
    rivals = rows("svm", 10, labels=100, valid_error=30) + rows("embednn-o", 15, labels=100)
    write_trials(tmp_path / "embed-mnist", rivals + rows("sugar", 20, labels=100) + rows("nn", 1))
    write_trials(tmp_path / "table3", rows("sugar-3", 4, dataset="convex", data_origin="stand-in"))
    return load_run(tmp_path / "beyond")


def texts(table):
    return [[entry.text for entry in row] for row in table.rows]


def test_rivals_share_the_data_and_labels_and_the_best_is_so_on_validation(run):
    headline, ablations = beyond_tables(with_labels(run)).tables
    assert [row[:6] for row in texts(headline)] == [
        ["mnist (original), 100 labels", "2.50", "not run", "20.00", "15.00", "0.91"],
        ["convex (original)", "9.00", "27.00", "not run", "not run", "16.98"],
    ]
    full, no_graph = texts(ablations)
    assert full[:5] == ["mnist", "100", "", "2.50", ""]
    assert (no_graph[2:5], no_graph[6]) == (["no-graph", "5.50", "+3.00"], "+3.00")


def test_an_extension_has_the_shipped_rivals_unless_it_has_its_own(run, tmp_path):
    extension = replace(with_labels(run), added=["mine"])
    assert cases(extension)[0].rivals["sugar"].error == 20
    (tmp_path / "embed-mnist/trials.csv").unlink()
    assert {"sugar", "embednn-o"} <= cases(extension)[0].rivals.keys()
    assert not cases(with_labels(run))[0].rivals


def test_a_lead_is_paired_by_seed_and_tuning_runs_are_left_out(run):
    contrast, sweep = pairs_tables(without_labels(run)).tables
    assert texts(contrast) == [
        ["sugar-plus", "pairs-only", "1000", "91.00", "", "0.910", ""],
        ["PCA", "pairs-only", "1000", "71.00", "+20.00", "0.710", "+0.200"],
    ]
    assert contrast.rows[1][4].aside == "[+20.00, +20.00]"
    assert [row[2:] for row in texts(sweep)] == [
        ["", "1000", "91.00", "0.910"],
        ["0.1", "100", "81.00", "0.810"],
    ]


def test_the_figures_name_every_method(run):
    with figure_style():
        times, pairs = time_figure(with_labels(run)), pairs_figure(without_labels(run))
    assert all(name in words(times) for name in ("sugar-plus", "SVM", "EmbedNN-O", "SUGAR"))
    assert all(name in words(pairs) for name in ("sugar-plus, 10% wrong", "PCA"))


def test_long_and_timed_trials_have_a_table_and_a_figure_and_are_no_ablations(tmp_path):
    table = rows("sugar-plus", 2, labels=100) + rows("sugar-plus", 1, 2, labels=100, variant="long")
    for steps, error in (10, 9), (100, 4):
        table += rows("sugar-plus", error, labels=100, variant="timed", steps=steps)
    write_trials(tmp_path / "beyond", table)
    run = load_run(tmp_path / "beyond")
    _, long = beyond_tables(run).tables
    assert texts(long)[0][:4] == ["long", "sugar-plus", "100", "1.50"]
    with figure_style():
        lines = steps_figure(timed_part(run)).axes[0].containers
    assert [line[0].get_ydata().tolist() for line in lines] == [[9, 4, 2], [1]]


def test_a_spec_of_this_name_with_other_methods_keeps_its_table(tmp_path):
    write_trials(tmp_path / "beyond", rows("dae", 12.5))
    assert "12.50" in succeed("plot", "--results", tmp_path).stdout


def test_pair_trials_of_another_spec_are_not_called_test_error(tmp_path):
    write_trials(tmp_path / "mine", paired("pca", "", 70))
    assert "mine: retrieval error (%)" in succeed("plot", "--results", tmp_path).stdout
