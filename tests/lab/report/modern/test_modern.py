import numpy as np

from sugar_cli.lab.report.modern.figure import cpu_time_figure
from sugar_cli.lab.report.modern.tables import modern_differences, modern_tables
from tests.lab.report.synthetic import rows, run_of
from tests.lab.report.test_figures import words

LADDER = rows(
    "ladder", 1.5, labels=100, variant="published-schedule", seconds=3000, metric_bfloat16=1.0
)
CURVE = {
    "valid_curve": lambda trial: np.array([3, 2]),
    "valid_seconds": lambda trial: np.array([1500, 3000]),
}


def comparison():
    table = rows("supervised", 20, 22, labels=100) + rows("vat", 5, 9, labels=100, seconds=100)
    table += rows("vat", 12, labels=100, variant="short", seconds=30)
    table += rows("vat", 1, labels=100, variant="short", seconds=30, selected=False, radius=9.0)
    for method, fraction, error in ("supervised", 0, 10), ("vat", 0, 4), ("vat", 0.75, 13):
        mixed = {"variant": "other-classes", "other_class_fraction": float(fraction)}
        table += rows(method, error, error, labels=100, **mixed)
    return table


def texts(table):
    return [[entry.text for entry in row] for row in table.rows]


def test_one_published_schedule_alone_shows_nothing_that_was_not_run():
    run = run_of(LADDER, **CURVE)
    [table] = modern_tables(run).tables
    assert texts(table) == [
        ["VAT", "not run", "1.36", "", ""],
        ["Ladder", "1.50", "1.06", "", "50"],
    ]
    assert table.notes[-2].endswith("bfloat16, which is quicker, for ladder/published-schedule.")
    assert table.notes[-1] == "The comparison at equal CPU time has not been run."
    [axes] = cpu_time_figure(run).axes
    assert axes.get_ylabel() == "Validation error (%)"
    assert axes.lines[0].get_xydata().tolist() == [[1500, 3], [3000, 2]]


def test_each_method_is_compared_with_the_supervised_network_of_its_own_arm():
    main, mixed, published = modern_tables(run_of(comparison() + LADDER)).tables
    assert texts(main)[1] == ["100", "VAT", "7.00", "−14.00", "100"]
    assert [row[:4] for row in texts(mixed)[1:]] == [
        ["0", "VAT", "4.00", "−6.00"],
        ["0.75", "VAT", "13.00", "+3.00"],
    ]
    assert "has not been run" not in published.notes[-1]


def test_a_curve_has_the_selected_trials_of_the_first_seed():
    figure = cpu_time_figure(run_of([row | {"profile": "quick"} for row in comparison()]))
    assert figure.axes[0].lines[1].get_xydata().tolist() == [[30, 12], [100, 5]]
    assert "a reduced run" in words(figure)
    assert cpu_time_figure(run_of(rows("vat", 3, labels=1000))) is None


def test_an_added_method_is_compared_at_the_main_length_only():
    run = run_of(comparison() + rows("Mine", 6, 6, labels=100))
    assert texts(modern_differences(run, "Mine").tables[0]) == [["100", "−15.00", "−1.00"]]


def test_the_parts_of_the_ladder_have_a_table_of_their_own():
    whole = rows("ladder", 5, 5, labels=100, valid_error=4.0)
    part = rows("ladder", 9, 9, labels=100, variant="input-loss-only", valid_error=8.0)
    main, parts = modern_tables(run_of(whole + part)).tables
    assert len(main.rows) == 1
    assert [row[2:] for row in texts(parts)] == [["4.00", "5.00"], ["8.00", "9.00"]]
