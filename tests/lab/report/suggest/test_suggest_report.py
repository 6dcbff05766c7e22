import csv

from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.lab.report.suggest.curves import learning_curves
from sugar_cli.lab.report.suggest.figure import curves_figure
from sugar_cli.lab.report.suggest.tables import suggest_tables
from tests.lab.report.synthetic import rows, run_of, write_trials

DATASETS = "car", "yeast", "cmc", "mnist"  # two of develop, one of confirm, and no table
# Each set's mean error over two seeds, which lie one point to either side.
ERRORS = {
    ("suggest", 20): (36, 40, 50, 30),
    ("suggest", 100): (10, 33, 45, 10),
    ("random", 20): (30, 50, 49, 40),
    ("random", 100): (16, 30, 41, 20),
    ("random", 150): (14, 30, 40, 15),
    ("margin", 100): (12, 34, 44, 12),
}


def trials(**columns):
    table = []
    for (chooser, labels), means in ERRORS.items():
        where = {"variant": chooser, "labels": labels, "train_rows": 3000.0} | columns
        if chooser != "random":
            where["labels_chosen_by"] = chooser
        for dataset, mean in zip(DATASETS, means, strict=True):
            table += rows("sugar-blend", mean - 1, mean + 1, dataset=dataset, **where)
    return table


def tables_of(table):
    return suggest_tables(learning_curves(run_of(table))).tables


def cells(tables, words):
    [table] = (table for table in tables if words in table.title)
    return {row[0].text: [f"{e.text} {e.aside}".strip() for e in row[1:]] for row in table.rows}


def test_the_errors_and_their_differences_by_hand():
    tables = tables_of(trials())
    found = cells(tables, "Test error (%) by the choice of labels, on the develop")
    assert {name: [cell.partition(" [")[0] for cell in row] for name, row in found.items()} == {
        "suggest": ["38.00", "21.50", ""],
        "random": ["40.00", "23.00", "22.00"],
        "margin": ["", "23.00", ""],
        "suggest minus random": ["−2.00", "−1.50", ""],
        "suggest minus margin": ["", "−1.50", ""],
        "suggest minus 150 random labels": ["+16.00", "−0.50", ""],
        "Worst table against random": ["+6.00 (car)", "+3.00 (yeast)", ""],
    }
    by_table = cells(tables, "with random labels, on the develop")
    assert by_table["car"] == ["30.00 (+6.00)", "16.00 (−6.00)", "14.00"]


def test_a_seed_that_suggest_lacks_is_left_out_for_all():
    lost = {"variant": "suggest", "labels": 100, "dataset": "car", "seed": 1}
    table = [row for row in trials() if not lost.items() <= row.items()]
    found = cells(tables_of(table), "Test error (%) by the choice of labels, on the develop")
    assert found["random"] == ["39.50", "22.50", "21.50"]


def test_the_curves_are_the_means():
    develop, confirm, mnist = curves_figure(run_of(trials())).axes
    suggest, random, margin, _, level = develop.lines
    assert suggest.get_xydata().tolist() == [[20, 38], [100, 21.5]]
    assert random.get_xydata().tolist() == [[20, 40], [100, 23], [150, 22]]
    assert margin.get_xydata().tolist() == [[100, 23]]
    assert list(level.get_ydata()) == [22, 22]
    assert [list(axes.lines[0].get_ydata()) for axes in (confirm, mnist)] == [[50, 45], [30, 10]]


def test_plot_writes_the_page_and_says_that_mnist_is_reduced(tmp_path):
    write_trials(tmp_path / "suggest", trials())
    result = CliRunner().invoke(main, ["plot", "--results", str(tmp_path)])
    assert result.exit_code == 0, result.output
    page = (tmp_path / "figures" / "report.html").read_text(encoding="utf-8")
    assert "Worst table against random" in page
    assert "mnist is reduced to 3,000 training rows" in page
    with (tmp_path / "figures" / "suggest.csv").open(encoding="utf-8") as file:
        first = next(csv.DictReader(file))
    assert (first["part"], first["dataset"], float(first["test_error"])) == ("develop", "car", 36)
