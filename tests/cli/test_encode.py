import numpy as np
import pytest

from sugar_cli import SugarEncoder
from tests.study.tables import blobs, cells, refusal, succeed, table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table().drop(columns="kind").to_csv("table.csv", index=False)


def test_the_features_are_those_of_the_encoder_in_python(tmp_path):
    (tmp_path / "pairs.csv").write_text("t0,t3,similar\nt0,t1,dissimilar\n")
    succeed("fit", "table.csv", "--id", "name", "--pairs", "pairs.csv", "-o", "model.sugar")
    found = cells(succeed("encode", "model.sugar", "table.csv").stdout).set_index("name")
    assert found.columns.tolist() == [f"feature_{number}" for number in range(1, 33)]
    assert found.index.tolist() == table().name.tolist()
    expected = SugarEncoder().fit_transform(blobs()[0], pairs=[(0, 3, 1), (0, 1, 0)])
    np.testing.assert_allclose(found.astype(float), expected, rtol=1e-6, atol=1e-9)


def test_rows_alone_are_enough_for_an_autoencoder_but_not_for_a_plain_network():
    fit = "fit", "table.csv", "--id", "name", "-o", "model.sugar", "--set", "widths=9,3"
    assert "No estimate" in succeed(*fit, "--set", "pretrain_epochs=2").stdout
    assert cells(succeed("encode", "model.sugar", "table.csv").stdout).shape == (90, 4)
    assert "learns from labels alone" in refusal(*fit, "--method", "nnet")
