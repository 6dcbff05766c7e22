"""The number of cores changes no result."""

import numpy as np
import pytest
from joblib import cpu_count, parallel_config

from sugar_cli import EmbedNNClassifier, SugarClassifier, SugarEncoder
from sugar_cli.core.errors import SugarError
from sugar_cli.methods.committee import forest
from sugar_cli.methods.nn import batches
from tests.study.tables import blobs, refusal, succeed, table

FIT = "fit", "table.csv", "--label", "kind", "--id", "name", "-o", "model"


@pytest.fixture(autouse=True)
def small_table(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(forest, "TREES", 2)
    monkeypatch.setattr(batches, "BLOCK_ROWS", 100)
    table(rows=250).to_csv("table.csv", index=False)


def test_fit_writes_the_same_bytes_and_summary_on_any_number_of_cores(tmp_path):
    def fitted(jobs):
        result = succeed(*FIT, "--set", "steps=10", "--jobs", jobs)
        return result.output, (tmp_path / "model").read_bytes()

    assert fitted(1) == fitted(3)


def test_an_error_in_training_is_one_message(tmp_path):
    wrong = "--method", "sugar-auto", "--set", "pretrain_rate=1e30"
    message = refusal(*FIT, *wrong, "--jobs", 3)
    assert message.count("\n") == 1 and "diverged" in message
    assert not (tmp_path / "model").exists()


def test_the_classifier_gives_the_same_probabilities():
    x, y = blobs(rows=250)
    y[30:] = -1
    one, three = (SugarClassifier(settings={"steps": 10}, n_jobs=n).fit(x, y) for n in (None, 3))
    np.testing.assert_array_equal(one.predict_proba(x), three.predict_proba(x))


@pytest.mark.parametrize("kind", [SugarClassifier, SugarEncoder, EmbedNNClassifier])
def test_n_jobs_follows_scikit_learns_conventions(kind):
    def jobs(n_jobs):
        return kind(n_jobs=n_jobs)._choices(guided=True).jobs

    assert [jobs(None), jobs(3), jobs(-1)] == [1, 3, cpu_count()]
    with parallel_config("threading", n_jobs=4):
        assert [jobs(None), jobs(2)] == [4, 2]
    for wrong in 0, 1.5, "2":
        with pytest.raises(SugarError, match="n_jobs must be"):
            kind(n_jobs=wrong).fit(*blobs())
