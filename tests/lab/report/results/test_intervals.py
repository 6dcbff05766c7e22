"""Against cases worked by hand, with z = 1.96 and, for three seeds, t = 4.303."""

import numpy as np
import pytest

from sugar_cli.lab.report.results.intervals import difference, mean_error
from tests.lab.report.synthetic import rows, run_of


def near(*values):
    return pytest.approx(values, abs=2e-3)


def bounds(estimate):
    return estimate.value, estimate.low, estimate.high


def change(table, **options):
    run = run_of(table, **options)
    return difference(run, [(run.cell(method="a"), run.cell(method="b"))])


def test_one_seed_has_wilsons_interval():
    assert bounds(mean_error(run_of(rows("a", 10, n_test=100)).cell())) == near(10, 5.523, 17.437)


def test_no_errors_still_leave_a_width():
    # z² / (n + z²)
    assert bounds(mean_error(run_of(rows("a", 0, n_test=100)).cell())) == near(0, 0, 3.699)


def test_seeds_add_students_interval_in_quadrature():
    # 4.303 · 1 / √3 = 2.484, with Wilson's 4.477 below and 7.437 above.
    estimate = mean_error(run_of(rows("a", 9, 10, 11, n_test=100)).cell())
    assert bounds(estimate) == near(10, 10 - 5.120, 10 + 7.841)
    assert estimate.seeds == 3


def test_more_seeds_do_not_shrink_the_test_sets_part():
    one, ten = (mean_error(run_of(rows("a", *[10] * n)).cell()) for n in (1, 10))
    assert bounds(ten) == near(*bounds(one))


def test_a_difference_pairs_the_test_rows():
    # With the two imagined rows, 102 rows hold +1 once and −1 eleven times. Their variance is
    # 12/102 − (10/102)² = 0.10804, and 196 · √(0.10804 / 102) = 6.379.
    found = change(rows("a", 10, n_test=100) + rows("b", 20, n_test=100))
    assert bounds(found) == near(-10, -16.379, -3.621)
    assert not found.unpaired


def test_methods_that_never_disagree_differ_by_little_but_not_by_nothing():
    # 196 · √2 / 10,002
    assert bounds(change(rows("a", 9, 12) + rows("b", 9, 12))) == near(0, -0.0277, 0.0277)


def test_a_tie_has_no_sign():
    assert change(rows("a", 1.1, 2.2) + rows("b", 1.2, 2.1)).value == 0


def test_a_difference_pairs_the_seeds():
    # The seeds differ by −1, −2 and −3, for a margin of 2.484. The 10,002 rows hold −1/3 500
    # times and −2/3 50 times, besides ±1, for a margin of 196 · √(0.007576 / 10,002) = 0.171.
    found = change(rows("a", 5, 20, 21.5) + rows("b", 6, 22, 24.5))
    assert bounds(found) == near(-2, -4.490, 0.490)


def test_without_records_the_rows_are_taken_as_unpaired():
    # Half of Wilson's interval, 5.957, on each side.
    found = change(rows("a", 10, n_test=100) + rows("b", 10, n_test=100), records=False)
    assert bounds(found) == near(0, -8.424, 8.424)
    assert found.unpaired


def test_mistakes_that_contradict_the_csv_are_not_used():
    table = rows("a", 10) + rows("b", 10)
    assert change(table, test_mistakes=lambda trial: np.zeros(10_000, bool)).unpaired


def test_only_shared_seeds_are_compared():
    found = change(rows("a", 10, 50) + rows("b", 12))
    assert (found.value, found.seeds) == (-2, 1)
    assert change(rows("a", 10) + rows("b", 12, seed=7)) is None


def test_a_deterministic_result_stands_for_every_seed():
    whole = {"dataset": "convex", "labels": 7000, "valid_labels": 1000}
    network = rows("a", 9, 10, 11, **whole)
    run = run_of(network + rows("svm-rbf", 12, **whole) + rows("b", 12, 12, 12, **whole))
    once, repeated = (
        difference(run, [(run.cell(method="a"), run.cell(method=name))])
        for name in ("svm-rbf", "b")
    )
    assert (once, once.seeds) == (repeated, 3)
    assert mean_error(run.cell(method="a"), run.cell(method="svm-rbf")).seeds == 3


def test_an_svm_on_a_sample_of_the_labels_depends_on_the_seed():
    sample = {"dataset": "convex", "labels": 100, "valid_labels": 1000}
    run = run_of(rows("a", 9, 10, 11, **sample) + rows("svm-rbf", 12, **sample))
    assert difference(run, [(run.cell(method="a"), run.cell(method="svm-rbf"))]).seeds == 1
