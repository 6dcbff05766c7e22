"""Pictures through every command. `make test-encoders` does the same with the real encoder."""

import io
import re
import shutil
from base64 import b64decode
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from sugar_cli import Study, SugarClassifier
from sugar_cli.features.pretrained import choosing, extra, hub, vectors
from sugar_cli.lab.data.user_tables import DataEntry, load_user_dataset
from sugar_cli.tables.pictures import UnreadableError, read_picture
from tests.study.tables import cells, refusal, succeed

BRIEF = {"widths": 16, "steps": 100}
SETTINGS = "--method", "sugar-plus", *(f"--set={name}={value}" for name, value in BRIEF.items())
COLOURS = {"red": (200, 30, 30), "blue": (30, 30, 200)}


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """Three of each colour are in a subfolder, and twelve are not."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUGAR_CACHE_DIR", str(tmp_path / "cache"))
    random = np.random.default_rng(0)
    for name, colour in COLOURS.items():
        Path("photos", name).mkdir(parents=True)
        for number in range(15):
            pixels = np.uint8(colour + random.integers(-30, 30, (6, 6, 3)))
            Image.fromarray(pixels).save(f"photos/{name}{'/' if number < 3 else '-'}{number}.png")


@pytest.fixture
def embedded(monkeypatch):
    """An encoder that gives a few pixels. The list has the pictures that have reached it."""
    seen = []

    def pixels(path):
        seen.append(path)
        try:
            return np.asarray(read_picture(path, 2).resize((2, 2)), np.float32).ravel() - 128
        except UnreadableError:
            return None

    monkeypatch.setattr(choosing, "_found", lambda name, kind: hub.PICTURE_ENCODER)
    monkeypatch.setattr(vectors, "runner", lambda *_: lambda paths: list(map(pixels, paths)))
    return seen


def colours(paths):
    return ["red" if "red" in str(path) else "blue" for path in paths]


def test_a_folder_is_learned_and_each_picture_is_embedded_once(embedded):
    assert "6 labelled, in 2 classes" in succeed("fit", "photos", "-o", "m.sugar", *SETTINGS).stdout
    shutil.copytree("photos", "copies")
    for _ in range(2):
        succeed("predict", "m.sugar", "copies", "-o", "copies/predictions.csv")
    found = pd.read_csv("copies/predictions.csv")
    assert found.prediction.tolist() == colours(found.path)
    assert cells(succeed("encode", "m.sugar", "photos").stdout).path.tolist() == found.path.tolist()
    assert len(embedded) == len(found) == 30
    assert b".png" not in Path("m.sugar").read_bytes()

    Image.new("RGB", (6, 6), COLOURS["red"]).save("copies/blue-5.png")
    changed = cells(succeed("predict", "m.sugar", "copies").stdout).set_index("path")
    assert changed.prediction["blue-5.png"] == "red"


def test_a_folder_with_no_labels_gets_them_from_a_sheet(embedded):
    for name in COLOURS:
        shutil.rmtree(f"photos/{name}")
    succeed("suggest", "photos", "--count", 8, "-o", "photos/sheet.csv")
    sheet = pd.read_csv("photos/sheet.csv")
    sheet.assign(label=colours(sheet.path)).to_csv("photos/sheet.csv", index=False)
    Image.new("RGB", (6, 6), "navy").save("photos/added.png")  # which moves every row

    study = Study("photos", answers="photos/sheet.csv", method="sugar-plus", settings=BRIEF)
    assert study.labels.label.to_dict() == dict(zip(sheet.path, colours(sheet.path), strict=True))
    study.save("photos/m.sugar")
    assert (found := study.predict()).prediction.tolist() == colours(found.index)


def test_the_report_has_thumbnails_of_each_class(embedded):
    Path("photos/red-5.png").rename("photos/<b>.png")
    succeed("fit", "photos", "-o", "m.sugar", "--report", "r.html")
    page = Path("r.html").read_text()
    lines = re.findall(r"<h4><bdi>(red|blue)</bdi></h4>(.*?)</div>", page, re.DOTALL)
    assert len(lines) == 2
    for name, line in lines:
        jpegs = [b64decode(text) for text in re.findall('src="data:image/jpeg;base64,(.*?)"', line)]
        means = [np.mean(Image.open(io.BytesIO(jpeg)), axis=(0, 1)) for jpeg in jpegs]
        np.testing.assert_allclose(means, [COLOURS[name]] * 8, atol=20)
    assert "<b>.png" not in page


def test_a_subfolder_can_hold_the_unlabelled_pictures(embedded):
    Path("photos/inbox").mkdir()
    Path("photos/red-5.png").rename("photos/inbox/5.png")
    assert set(Study("photos", unlabelled="inbox").labels.label) == set(COLOURS)


def test_a_column_of_paths_is_learned_and_damage_that_shows_late_is_named(embedded):
    paths = sorted(Path("photos").glob("*.png"))
    paths[-1].write_bytes((png := paths[-1].read_bytes())[:45] + bytes(40) + png[85:])
    frame = pd.DataFrame({"photo": [path.name for path in paths], "kind": colours(paths)})
    frame.assign(kind=frame.kind[::2]).to_csv("photos/t.csv", index=False)
    fit = "fit", "photos/t.csv", "--label", "kind", "-o", "m.sugar", *SETTINGS
    for done in succeed(*fit), succeed("predict", "m.sugar", "photos/t.csv"):
        assert f"{paths[-1].name}' (damaged)" in done.stderr
    assert cells(done.stdout).prediction.tolist()[:-1] == colours(paths[:-1])

    model = SugarClassifier(method="sugar-plus", settings=BRIEF)
    model.fit(paths[:-1], colours(paths[:-1]))
    assert model.predict(["photos/red/0.png", "photos/blue/0.png"]).tolist() == ["red", "blue"]

    entry = DataEntry(file="photos/t.csv", label="kind")
    before = load_user_dataset("t", entry).content_hash
    shutil.copy("photos/red/0.png", paths[0])
    assert load_user_dataset("t", entry).content_hash != before


def test_without_pytorch_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    assert "-m pip install" in refusal("fit", "photos", "-o", "m.sugar")
