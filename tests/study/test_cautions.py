"""What `sugar fit` says beside its estimate."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, ks_2samp

from sugar_cli.study.assess import sampling
from sugar_cli.tables.values import Column, Values
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import succeed


def fit(x, names, known, *options):
    frame = pd.DataFrame(x).add_prefix("c").assign(kind=np.where(known, names, ""))
    frame.to_csv("table.csv", index=False)
    return succeed(
        "fit", "table.csv", "--label", "kind", "--method", "nearest", "-o", "m", *options
    )


def faults(every, rows=600):
    """One row in `every` is faulty, and is easy to tell from the others."""
    faulty = np.arange(rows) % every == 0
    x = np.random.default_rng(0).normal(size=(rows, 3)) + 8 * faulty[:, None]
    return x, np.where(faulty, "faulty", "sound"), faulty


def test_a_sound_model_of_unequal_classes_gets_its_recall_and_shares_and_no_warning():
    x, names, _ = faults(every=5)
    fitted = fit(x, names, np.arange(600) < 100)
    assert not fitted.stderr
    assert "  Shares:     centres 75%, prior 25%\n" in fitted.stdout
    assert re.search(r"majority class +20.0% ", fitted.stdout)
    assert re.search(r"'sound' +100% \(80 of 80\)\n  'faulty' +100% \(20 of 20\)", fitted.stdout)
    assert "may not hold" not in fitted.stdout


def test_the_recall_of_many_classes_lists_the_worst_and_sums_up_the_rest():
    y = np.concatenate((np.arange(100) % 25, [0] * 4, [25]))
    x = np.eye(26)[np.where(np.arange(105) == 7, 8, y)]
    lines = fit(x, y.astype(str), True).stdout.splitlines()
    recall = lines[[line.startswith("Recall") for line in lines].index(True) + 1 : -2]
    assert [" ".join(line.split()) for line in (recall[0], *recall[10:])] == [
        "'7' 75% (3 of 4)",
        "15 other classes 100% or more",
        "1 class has too few labels to tell.",
    ]


def test_a_model_of_noise_is_no_better_than_the_majority_class():
    x = np.random.default_rng(0).normal(size=(100, 3))
    warnings = fit(x, np.where(np.arange(100) % 5, "a", "b"), True).stderr
    assert "no better than always predicting the most common class" in warnings
    assert "that rule made 20." in warnings


def test_a_model_that_finds_a_very_rare_class_is_not_dismissed():
    x, names, _ = faults(every=30, rows=60)
    assert "that rule made 2. But it found 2 of the 2 rows of rarer" in fit(x, names, True).stderr


def test_the_estimate_shows_a_class_that_unlabelled_rows_are_never_given():
    x, names, _ = faults(every=10)
    fitted = fit(x, names, np.arange(600) < 60, "--set", "drain=1000")
    assert re.search(r"nearest +10.0%", fitted.stdout)
    assert "never predicts 'faulty' on 540 unlabelled rows and 60 held-out rows" in fitted.stderr


def test_it_is_said_with_too_few_labels_for_an_estimate_too():
    x, names, _ = faults(every=10)
    assert "never predicts" in fit(x, names, np.arange(600) < 12, "--set", "drain=1000").stderr


def test_labels_that_favour_a_rare_class_are_not_a_random_sample():
    x, names, faulty = faults(every=20)
    fitted = fit(x, names, (np.arange(600) < 21) | (faulty & (np.arange(600) < 381)))
    assert "not a random sample of the table: 51% of them look like 'faulty', against 2%" in (
        fitted.stderr
    )
    assert "may not hold for the unlabelled rows" in fitted.stdout


def test_labels_from_one_end_of_a_column_are_not_a_random_sample():
    x, names, _ = faults(every=2)
    x = np.column_stack((x, np.arange(600) ** 0.5))
    assert "differ from the unlabelled rows in 'c3'." in fit(x, names, x[:, 3] < 7).stderr


def test_random_samples_pass_and_a_favoured_category_does_not():
    random = np.random.default_rng(0)
    columns = Column("skewed"), Column("flag"), Column("gaps"), Column("city", "category")
    numbers = np.column_stack(
        (random.lognormal(size=500), random.random(500) < 0.02, random.choice([1, np.nan], 500))
    )
    values = Values(columns, numbers, random.zipf(1.5, (500, 1)).astype(str).astype(object))
    for size in [20, 50, 250] * 10:
        chosen = random.permutation(500) < size
        assert not list(sampling.differing_columns(values[chosen], values[~chosen]))
    chosen = (values.words[:, 0] == "2") & (np.arange(500) < 300)
    assert list(sampling.differing_columns(values[chosen], values[~chosen])) == ["city"]


@pytest.mark.parametrize("count", range(8, 14))
def test_shares_are_compared_by_fishers_test(count):
    counts = np.array([[count, 50 - count], [25, 475]])
    plain = fisher_exact(counts, alternative="greater").pvalue < 0.001 / 4
    assert sampling.differing_share(*counts) == (0 if plain else None)


def test_the_gap_between_two_columns_is_kolmogorovs():
    first, second = np.random.default_rng(0).poisson([[3], [4]], (2, 80)) * 1.0
    assert sampling._largest_gap(first, second) == pytest.approx(ks_2samp(first, second).statistic)
