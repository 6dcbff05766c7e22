import csv
import json

import pytest
from click.testing import CliRunner
from scipy import stats

from sugar_cli.cli.main import main
from sugar_cli.lab.report.benchmark.figure import gain_figure
from sugar_cli.lab.report.benchmark.scores import groups_by_part, over_tables
from sugar_cli.lab.report.benchmark.tables import benchmark_tables
from tests.lab.report.synthetic import rows, run_of, write_trials

DEVELOP, CONFIRM = ("car", "letter", "yeast"), ("cmc", "sick")
# Each table's mean error over two seeds, which lie one point to either side.
ERRORS = {
    "logistic": (20, 40, 30, 50, 10),
    "random-forest": (10, 44, 30, 52, 8),
    "extra-trees": (12, 36, 33, 54, 9),
    "sugar-plus": (14, 30, 36, 51, 9),
    "sugar-plus/labels-only": (13, 36, 37, 51, 9),
    "sugar-blend": (11, 31, 32, 47, 7),
}


def trials(errors=ERRORS, seeds=2):
    table = []
    for entry, means in errors.items():
        method, _, variant = entry.partition("/")
        for dataset, mean in zip(DEVELOP + CONFIRM, means, strict=True):
            scores = {"balanced_error": mean + 5, "log_loss": mean / 50, "calibration_error": 4}
            metrics = {f"metric_{name}": value for name, value in scores.items()}
            where = {"dataset": dataset, "variant": variant, "labels": 50}
            table += rows(method, *[mean - 1, mean + 1][:seeds], **where, **metrics)
    return table


def cells(table):
    return {row[0].text: [f"{e.text} {e.aside}".strip() for e in row[1:]] for row in table.rows}


def titled(made, words):
    [table] = (table for table in made.tables if words in table.title)
    return table


def test_the_headline_by_hand_and_each_part_apart():
    made = benchmark_tables(run_of(trials()))
    found = cells(titled(made, "sugar-blend on the develop"))
    assert {name: cell.partition(" [")[0] for name, [cell] in found.items()} == {
        "Mean error (%)": "24.67",
        "Error minus the best single peer's": "−2.33",
        "That peer": "extra-trees",  # sugar-plus is better, but no peer
        "Against that peer, the median table": "−1.00 (better on 3 of 3)",
        "Error minus each table's best peer's": "−0.67",
        "Error minus each table's best plain model's": "−0.67",
        "Worst table against logistic": "+2.00 (yeast)",
        "Worst table against random-forest": "+2.00 (yeast)",
        "sugar-plus with unlabelled rows minus without": "−2.00",
        "sugar-plus with unlabelled rows minus without, worst table": "+1.00 (car)",
        "Log-loss": "0.493",
        "Log-loss minus the best peer's": "−0.05",
        "The peer with the least log-loss": "extra-trees",
        "Calibration error (%)": "4.00",
    }
    assert cells(titled(made, "sugar-blend on the confirm"))["Mean error (%)"] == ["27.00"]


def test_each_tables_best_peer_need_not_be_a_plain_model():
    made = benchmark_tables(run_of(trials(ERRORS | {"svm-calibrated": (40, 21, 40, 60, 20)})))
    found = cells(titled(made, "sugar-blend on the develop"))
    assert found["Error minus each table's best peer's"][0].startswith("+4.33")  # 1, 10 and 2


def test_ranks_and_intervals_are_scipys():
    [group] = groups_by_part(run_of(trials()))["develop"]
    ranked = {entry: errors[:3] for entry, errors in ERRORS.items() if "/" not in entry}
    expected = stats.rankdata(list(ranked.values()), axis=0).mean(axis=1)
    assert group.ranks == pytest.approx(dict(zip(ranked, expected, strict=True)))
    gap = over_tables(group.differences("sugar-blend", ["logistic"]))
    interval = stats.ttest_rel(ranked["sugar-blend"], ranked["logistic"]).confidence_interval()
    assert (gap.low, gap.high) == pytest.approx(tuple(interval))


def test_a_method_with_fewer_trials_is_only_compared_on_those():
    made = benchmark_tables(run_of(trials() + trials({"CatBoost": (9, 29, 30, 9, 9)}, seeds=1)))
    assert cells(titled(made, "sugar-blend on the develop"))["That peer"] == ["extra-trees"]
    assert "CatBoost" not in cells(titled(made, "mean rank on the develop"))
    *_, rank, gap = cells(titled(made, "50 labels on the develop"))["CatBoost†"]
    assert (rank, gap) == ("", "+2.00 [+2.00, +2.00]")


def test_the_others_are_ranked_on_the_trials_that_the_subject_has():
    table = [row for row in trials() if row["method"] != "sugar-blend" or row["seed"] == 0]
    overview = titled(benchmark_tables(run_of(table)), "mean rank on the develop")
    assert cells(overview)["logistic"] == ["29.00 (3.5)"]
    assert "One seed" in overview.notes[0]


def test_the_bars_are_each_tables_gain_over_the_best_peer():
    develop, _ = gain_figure(run_of(trials())).axes
    names = [label.get_text() for label in develop.get_yticklabels()]
    bars = {names[round(bar.get_center()[1])]: bar.get_width() for bar in develop.patches}
    assert bars == {"letter": 5, "car": 1, "yeast": 1}


def test_a_spec_that_extends_the_benchmark_gets_its_report(tmp_path):
    write_trials(tmp_path / "mine", trials(ERRORS | {"Mine": (13, 37, 34, 60, 20)}))
    extension = {"format": 1, "extends": "tables", "added": ["Mine"]}
    (tmp_path / "mine" / "extends.json").write_text(json.dumps(extension))
    write_trials(tmp_path / "tables-extra", trials({"CatBoost": (9, 9, 9, 9, 9)}, seeds=1))
    done = CliRunner().invoke(main, ["plot", "mine", "--results", str(tmp_path)])
    assert done.exit_code == 0, done.output
    assert "### Mine on the confirm tables" in done.stdout
    page = (tmp_path / "figures" / "report.html").read_text(encoding="utf-8")
    assert "<img" in page
    assert "CatBoost†" in page
    records = csv.DictReader((tmp_path / "figures" / "mine.csv").read_text().splitlines())
    differences = {
        (r["part"], r["method"]): r["Mine_minus_this"] for r in records if not r["dataset"]
    }
    assert differences["develop", "extra-trees"] == "1"


def test_a_users_experiment_that_is_called_tables_keeps_its_plain_table(tmp_path):
    write_trials(tmp_path / "tables", rows("nnet", 12.5, dataset="car"))
    done = CliRunner().invoke(main, ["plot", "tables", "--results", str(tmp_path)])
    assert done.exit_code == 0, done.output
    assert "12.50" in done.stdout
