"""What a user hands over with a default model: no row, and no rare category or word."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from sugar_cli import SugarClassifier
from sugar_cli.model.model_file import read_model
from tests.study.tables import succeed

ROWS, LABELS = 173, 61


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(ROWS, 4))).add_prefix("x")
    frame["town"] = ["zzyzx"] * 4 + [*random.choice(["ayr", "bath"], ROWS - 4)]
    words = random.choice([f"w{n}x" for n in range(12)], (ROWS, 5))
    frame["note"] = [" ".join(each) + " qwghlm" * (row < 4) for row, each in enumerate(words)]
    kinds = np.where(np.hypot(frame.x0, frame.x1) > 1.2, "ill", "well")
    return frame.assign(kind=np.where(np.arange(ROWS) < LABELS, kinds, None))


def assert_no_rows(model, content, x):
    assert b"zzyzx" not in content and b"qwghlm" not in content and b"bath" in content
    assert not [k for k, v in model.arrays.items() if {ROWS, LABELS, ROWS - LABELS} & set(v.shape)]
    centred = model.encoding(x) - model.arrays["blend_centre"]
    with_points = [name.removesuffix("points") for name in model.arrays if name.endswith("points")]
    assert with_points
    for member in with_points:
        rows = centred @ model.arrays[f"{member}view"]
        assert cdist(rows, model.arrays[f"{member}points"]).min() > 0.02 * cdist(rows, rows).mean()


def test_a_pickle_and_a_model_file_hold_no_rows(table, tmp_path):
    x = table.drop(columns="kind")
    estimator = SugarClassifier(settings={"steps": 10}).fit(x, table.kind)
    with pytest.warns(UserWarning, match="too rare"):
        values = estimator._rows(x).x
    assert_no_rows(estimator._model, pickle.dumps(estimator), values)
    table.to_csv(data := tmp_path / "t.csv", index=False)
    succeed("fit", data, "--label", "kind", "--set", "steps=10", "-o", path := tmp_path / "m")
    assert_no_rows(read_model(path).model, path.read_bytes(), values)


def test_a_table_of_under_ten_rows_gets_no_member_with_points():
    x = np.random.default_rng(0).normal(size=(9, 2))
    model = SugarClassifier(settings={"steps": 10}).fit(x, np.arange(9) % 2)._model
    assert set(model.trained.shares()) == {"sugar-plus", "forest", "logistic regression"}
