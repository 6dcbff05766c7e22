import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from sugar_cli.tables.files import source, text
from tests.study.tables import FEATURES, QUICK, cells, refusal, succeed, table

NEW = table(rows=12, labelled=12, seed=1)


def fit(frame, folder):
    frame.to_csv(data := folder / "table.csv", index=False, lineterminator="\r\n")
    succeed("fit", data, "--label", "kind", "--id", "name", *QUICK, "-o", folder / "model.sugar")
    return folder / "model.sugar"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return fit(table(labelled=18), tmp_path_factory.mktemp("model"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv", index=False)


def test_each_row_gets_its_id_its_class_and_probabilities(model):
    result = succeed("predict", model, "new.csv")
    found = cells(result.stdout)
    probabilities = [f"probability_{kind}" for kind in ("ash", "beech", "cedar")]
    assert found.columns.tolist() == ["name", "prediction", *probabilities]
    assert found.name.tolist() == NEW.name.tolist()
    assert found.prediction.tolist() == NEW.kind.tolist()
    numbers = found[probabilities].astype(float)
    assert numbers.sum(axis=1).tolist() == pytest.approx([1] * 12, abs=1e-6)
    assert numbers.idxmax(axis=1).tolist() == [f"probability_{kind}" for kind in NEW.kind]
    assert not succeed("predict", model, "new.csv", "-o", "out/p.csv").stdout
    assert Path("out/p.csv").read_text() == result.stdout


def test_columns_are_matched_by_name_and_others_do_not_count(model):
    other = NEW.assign(kind="wrong", note="some text").iloc[:, ::-1].rename(columns=str.upper)
    other.to_csv("other.csv", index=False, sep=";", decimal=",")
    result = succeed("predict", model, "other.csv")
    assert result.stdout == succeed("predict", model, "new.csv").stdout
    assert (
        result.stderr == "Warning: Columns that the model was not trained on are ignored: 'NOTE'.\n"
    )


def test_an_array_or_a_single_row_with_no_id_gets_the_same_answer(model):
    expected = cells(succeed("predict", model, "new.csv").stdout).drop(columns="name")
    np.save("new.npy", NEW[FEATURES].to_numpy())
    assert cells(succeed("predict", model, "new.npy").stdout).equals(expected)
    NEW[FEATURES][:1].to_csv("one.csv", index=False)
    assert cells(succeed("predict", model, "one.csv").stdout).equals(expected[:1])


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        (["007", "-1", "NA"], ["007", "-1", "NA"]),
        (["Größe", '木, "tall"', "1.50"], ["Größe", '木, "tall"', "1.50"]),
        (["a\r=1", "b\n=2", "c"], ["a\r=1", "b\n=2", "c"]),
        (["=1+1", "@home", "-x"], ["'=1+1", "'@home", "'-x"]),
    ],
)
def test_text_comes_back_as_typed_but_never_as_a_formula(tmp_path, typed, written):
    frame = table(labelled=18, classes=typed).assign(name=typed * 30)
    found = cells(succeed("predict", fit(frame, tmp_path), "table.csv").stdout)
    assert found.prediction[:3].tolist() == found.name[:3].tolist() == written
    assert {f"probability_{name}" for name in typed} < set(found.columns)


def test_wrong_columns_and_wrong_models_are_named(model):
    NEW.drop(columns=["mass", "age"]).to_csv("other.csv", index=False)
    assert "has no column 'mass', 'age'" in refusal("predict", model, "other.csv")
    assert "new.csv is damaged, or is not a model" in refusal("predict", "new.csv", model)


def test_a_late_mistake_leaves_no_output(model, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CELLS", 1)
    Path("long.csv").write_text(table(rows=1200).to_csv(index=False) + "last,1,2,3 4,4,\n")
    succeed("predict", model, "new.csv", "-o", "out.csv")
    earlier = Path("out.csv").read_text()
    for output in (), ("-o", "out.csv"):
        assert "line 1202, column 'mass'" in refusal("predict", model, "long.csv", *output)
    assert Path("out.csv").read_text() == earlier
    assert sorted(path.name for path in Path().iterdir()) == ["long.csv", "new.csv", "out.csv"]


def test_an_output_never_replaces_an_input_a_link_or_a_pipe(model):
    assert "also an input" in refusal("predict", model, "new.csv", "-o", "./new.csv")
    os.mkfifo("pipe")
    assert "not a regular file" in refusal("predict", model, "new.csv", "-o", "pipe")
    Path("link.csv").symlink_to("real.csv")
    succeed("predict", model, "new.csv", "-o", "link.csv")
    assert Path("link.csv").is_symlink()
    assert len(cells(Path("real.csv").read_text())) == 12


def test_memory_does_not_grow_with_the_rows(model, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CELLS", 1)
    monkeypatch.setattr(text, "_SAMPLE_CHARACTERS", 20_000)

    def peak(rows):
        table(rows).to_csv("long.csv", index=False)
        tracemalloc.start()
        try:
            succeed("predict", model, "long.csv", "-o", "out.csv")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(12_000) < 1.3 * peak(4000)
