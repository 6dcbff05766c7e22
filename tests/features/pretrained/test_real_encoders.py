"""The real models, from the Hugging Face hub. They run under `make test-encoders` only."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from sugar_cli import Study, load
from sugar_cli.core.errors import SugarError
from sugar_cli.core.parallel import threads
from sugar_cli.features.pretrained import hub
from sugar_cli.features.pretrained.choosing import MULTILINGUAL
from sugar_cli.features.pretrained.runners import runner
from tests.study.tables import cells, succeed

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
THINGS = {
    "animal": "dog cat horse cow sheep goat rabbit lion tiger wolf",
    "vehicle": "car bus train truck tram bicycle scooter lorry van taxi",
}
FRAMES = "I saw a {} today.", "The {} is over there.", "Is that your {}?"
TEXTS = [frame.format(thing) for frame in FRAMES for v in THINGS.values() for thing in v.split()]
KINDS = [kind for _ in FRAMES for kind in THINGS for _ in range(10)]
FILLER = "It was a day like any other, and nothing much happened. " * 14


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, request):
    if not request.config.getoption("--real-encoders"):
        pytest.skip("needs the network and PyTorch: see `make test-encoders`")
    monkeypatch.chdir(tmp_path)


def cosines(a, b):
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def test_the_default_encoder_agrees_with_sentence_transformers_in_any_batch():
    from sentence_transformers import SentenceTransformer

    texts = [*TEXTS, "Crème brûlée costs $4.50 😀", "A much longer text, " * 20]
    run = runner(hub.TEXT_ENCODER, "text")
    with threads(2):
        ours = run(texts)
    np.testing.assert_array_equal(ours, np.concatenate([run([text]) for text in texts]))
    exact = SentenceTransformer(str(hub.folder_of(hub.find_encoder(SMALL)))).encode(texts)
    assert cosines(ours, exact).min() > 0.985


@pytest.mark.parametrize(
    ("encoder", "new"),
    [
        (None, ["A puppy was barking.", "My motorbike has a flat tyre."]),
        (
            MULTILINGUAL,
            ["Ein Hund bellt.", "我的汽车坏了", "这只猫很可爱", "El autobús llega tarde."],
        ),
    ],
)
def test_a_model_knows_words_that_it_was_never_shown(encoder, new):
    labels = [kind if row % 4 == 0 else None for row, kind in enumerate(KINDS)]
    study = Study(pd.DataFrame({"text": TEXTS}), labels=labels, encoder=encoder, warn=pytest.fail)
    study.save("m.sugar")
    assert load("m.sugar").predict(new).tolist() == ["animal", "vehicle"] * (len(new) // 2)


@pytest.mark.parametrize("name", [hub.TEXT_ENCODER.name, MULTILINGUAL])
def test_the_end_of_a_long_text_counts(name):
    ends = ["The tiger hunts deer in the jungle. " * 9, "The bus leaves the station. " * 9]
    run = runner(hub.find_encoder(name), "text")
    long, short = run([FILLER + end for end in ends]), run(ends)
    assert (cosines(long, short) > cosines(long[::-1], short) + 0.1).all()
    np.testing.assert_allclose(run(ends[:1]), short[:1], atol=1e-4)


@pytest.mark.parametrize("trouble", ["pickle", "code of its own"])
def test_an_encoder_that_could_run_code_is_refused(trouble):
    shutil.copytree(hub.folder_of(hub.find_encoder(SMALL)), "mine")
    if trouble == "pickle":
        Path("mine/model.safetensors").replace("mine/pytorch_model.bin")
    else:
        Path("mine/own.py").write_text("open('ran', 'w')\nclass Pooling: ...")
        modules = json.loads(Path("mine/modules.json").read_text())
        modules[1]["type"] = "own.Pooling"
        Path("mine/modules.json").write_text(json.dumps(modules))
    with pytest.raises(SugarError, match=trouble):
        Study(pd.DataFrame({"text": TEXTS}), labels=KINDS, encoder="mine").fit()
    assert not Path("ran").exists()


def test_shapes_are_learned_from_a_folder_of_pictures():
    random = np.random.default_rng(0)
    for shape in "ellipse", "rectangle":
        Path("shapes", shape).mkdir(parents=True)
        for number in range(10):
            picture = Image.new("RGB", (120, 100), "white")
            box = (*random.integers(5, 25, 2), *random.integers(70, 95, 2))
            getattr(ImageDraw.Draw(picture), shape)(box, tuple(random.integers(200, size=3)))
            picture.save(f"shapes/{shape}{'/' if number < 4 else '-'}{number}.jpg")
    succeed("fit", "shapes", "-o", "m.sugar")
    found = cells(succeed("predict", "m.sugar", "shapes").stdout)
    assert len(found) == 20
    assert all(map(str.startswith, found.path, found.prediction))

    run, paths = runner(hub.PICTURE_ENCODER, "picture"), [f"shapes/{p}" for p in found.path[:3]]
    with threads(2):
        together = run(paths)
    np.testing.assert_array_equal(run(paths[:1])[0], together[0])
