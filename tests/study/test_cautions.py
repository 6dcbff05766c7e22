"""What `sugar fit` says beside its estimate."""

import re

import numpy as np
import pandas as pd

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
    assert "  Members:    centres 75%, prior 25%\n" in fitted.stdout
    assert re.search(r"majority class +20.0% ", fitted.stdout)
    assert re.search(r"finds:\n  'sound' +100.0% .*\n  'faulty' +100.0% ", fitted.stdout)
    assert re.search(
        r"table:\n  'sound' +(79|80)\.\d% .*\n  'faulty' +(19|20)\.\d% ", fitted.stdout
    )


def test_the_recall_of_many_classes_lists_the_worst_and_sums_up_the_rest():
    y = np.concatenate((np.arange(100) % 25, [0] * 4, [25], np.arange(100) % 25))
    x = np.eye(26)[np.where(np.arange(205) == 7, 8, y)]
    x += np.random.default_rng(0).uniform(0, 0.01, x.shape)
    lines = fit(x, y.astype(str), True, "--set", "scaling=none").stdout.splitlines()
    recall = lines[[line.startswith("Recall") for line in lines].index(True) + 1 :]
    assert recall[0].split()[:2] == ["'7'", "87.5%"]
    assert [" ".join(line.split()) for line in recall[10:12]] == [
        "15 other classes 100.0% or more",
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
    assert re.search(r"nearest +(9|10)\.\d%", fitted.stdout)
    assert "never predicts 'faulty' on 540 unlabelled rows and 60 held-out rows" in fitted.stderr


def test_it_is_said_with_too_few_labels_for_an_estimate_too():
    x, names, _ = faults(every=10)
    assert "never predicts" in fit(x, names, np.arange(600) < 12, "--set", "drain=1000").stderr


def test_labels_that_favour_a_rare_class_still_give_its_share():
    x, names, faulty = faults(every=20)
    fitted = fit(
        x, names, (np.arange(600) < 21) | (faulty & (np.arange(600) < 381)), "--set", "scaling=none"
    )
    assert re.search(r"table:\n.*\n  'faulty' +[4-6]\.\d% ", fitted.stdout)


def test_the_first_rows_of_a_table_that_is_sorted_by_class_promise_nothing_for_the_rest():
    y = np.sort(np.arange(400) % 4)
    x = np.random.default_rng(0).normal(size=(400, 4)) + 8 * np.eye(4)[y]
    fitted = fit(x, y.astype(str), np.arange(400) < 150)
    assert re.search(r"About (7|8)\d% of the unlabelled rows are unlike any", fitted.stderr)
    assert re.search(r"nearest .* to (8|9)\d\.\d%", fitted.stdout)  # it is 80%
    assert "No prediction can be accepted" in fitted.stdout
