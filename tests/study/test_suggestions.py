"""The random half of a sheet, on which the estimates rest."""

import numpy as np
import pytest
from scipy.stats import chisquare

from sugar_cli.model.choices import Choices
from sugar_cli.model.examples import Examples
from sugar_cli.study.labelling import suggestions
from sugar_cli.study.labelling.sheets.keys import Draw

# Twenty rows are copies, which are never chosen.
X = np.r_[np.zeros((20, 2)), np.random.default_rng(0).normal(size=(20, 2))]


def listed(labelled, count, seed=0):
    labels = np.where(np.isin(np.arange(40), labelled), 0, -1)
    found = suggestions.rows_to_label(Examples(X, labels, 1), Choices("nnet", {}, seed), count)
    return found.rows, np.array([draw is Draw.RANDOM for draw in found.draws])


def test_every_unlabelled_row_is_as_likely_to_be_drawn_even_outside_the_pool(monkeypatch):
    monkeypatch.setattr(suggestions, "POOL_ROWS", 15)
    sheets = [listed([0, 30], 8, seed) for seed in range(200)]
    counts = np.bincount(np.concatenate([rows[1::2] for rows, _ in sheets]), minlength=40)
    assert not counts[[0, 30]].any()
    assert chisquare(np.delete(counts, [0, 30])).pvalue > 0.01
    assert all(len(set(rows)) == 8 and by_chance[1::2].all() for rows, by_chance in sheets)


def test_each_round_draws_afresh_with_the_same_seed():
    firsts = {listed([0, row], 2)[0][1] for row in range(1, 40)}
    assert len(firsts) > 15


@pytest.mark.parametrize("labels", range(4))
def test_sheets_of_one_row_take_turns(labels):
    assert listed(range(labels), 1)[1].tolist() == [labels % 2 == 1]


def test_a_long_sheet_lists_every_row_that_is_left():
    assert sorted(listed([0, 1], 100)[0]) == list(range(2, 40))
