"""The vectors of texts, and their cache."""

import os
import stat
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from sugar_cli.cli.main import main
from sugar_cli.core.parallel import threads
from sugar_cli.features.pretrained import hub, vectors
from sugar_cli.features.pretrained.cache import VectorCache
from sugar_cli.features.pretrained.language import is_foreign
from sugar_cli.features.pretrained.onnx_texts import OnnxTexts
from sugar_cli.features.pretrained.windows import windows
from tests import tiny_encoder

RANDOM = np.random.default_rng(0)
PAIRS = [token for token in tiny_encoder.TOKENS if len(token) == 2]
TEXTS = [" ".join(RANDOM.choice(PAIRS, size)) for size in [*RANDOM.integers(3, 8, 60), 300, 5000]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SUGAR_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache/embeddings"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that have reached the encoder."""
    seen, run = [], OnnxTexts.__call__
    monkeypatch.setattr(OnnxTexts, "__call__", lambda s, texts: seen.extend(texts) or run(s, texts))
    return seen


def embed(texts):
    return vectors.text_vectors(hub.TEXT_ENCODER, texts)


def test_a_vector_is_the_mean_of_all_its_tokens_in_the_model_that_is_not_quantised():
    table, matrix = tiny_encoder.weights()
    for text, found in zip(TEXTS[-9:-1], embed(TEXTS[-9:-1]), strict=True):
        total = table[list(map(tiny_encoder.TOKENS.index, text.split()))].sum(axis=0) @ matrix
        np.testing.assert_allclose(
            np.frombuffer(found, "f4"), total / np.linalg.norm(total), atol=0.01
        )


def test_a_vector_does_not_depend_on_its_batch_or_the_cores_or_the_cache():
    with threads(3):
        together = embed(TEXTS)
    assert embed(TEXTS) == together
    VectorCache.files()[0].unlink()
    assert [embed([text])[0] for text in TEXTS[::-4]] == together[::-4]


@pytest.mark.parametrize("tokens", [0, 1, 10, 11, 159, 160, 161, 9999])
def test_windows_cover_a_text_or_are_spread_over_it(tokens):
    parts = [range(tokens)[window] for window in windows(tokens, 10)]
    assert max(map(len, parts)) <= 10
    assert (parts[0].start, parts[-1].stop) == (0, tokens)
    assert len(parts) == 16 if tokens > 160 else [t for p in parts for t in p] == [*range(tokens)]


def test_each_distinct_text_is_embedded_once_even_after_an_interruption(embedded, monkeypatch):
    def interrupt(title, done):
        if done > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr(vectors, "_LETTERS_A_CORE", 100)
    token = vectors.watcher.set(interrupt)
    with pytest.raises(KeyboardInterrupt):
        embed(TEXTS[:60])
    vectors.watcher.reset(token)
    assert 0 < len(embedded) < 60
    embed(TEXTS[:60] * 2 + [TEXTS[0].replace(" ", "\r\n")])
    assert sorted(embedded) == sorted(TEXTS[:60])


def test_the_cache_is_private_and_holds_no_text(folder):
    mask = os.umask(0)
    try:
        embed(["a confidential diagnosis"])
    finally:
        os.umask(mask)
    [file] = folder.iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, file)] == [0o700, 0o600]
    assert b"confidential" not in file.read_bytes()


@pytest.mark.parametrize("harm", ["garbled", "cut", "changed", "no folder"])
def test_a_cache_that_cannot_be_used_changes_no_vector(harm, folder, embedded, monkeypatch):
    expected = embed(TEXTS)
    [file] = folder.iterdir()
    if harm == "no folder":
        monkeypatch.setenv("SUGAR_CACHE_DIR", str(file))
    elif harm == "changed":
        content = file.read_bytes()
        for vector in expected:
            content = content.replace(vector, vector[:-40] + b"garbage!" * 5)
        file.write_bytes(content)
    else:
        file.write_bytes(b"garbage" * 999 if harm == "garbled" else file.read_bytes()[:20_000])
    assert embed(TEXTS) == embed(TEXTS) == expected
    assert len(embedded) == 2 * len(TEXTS)


def test_processes_share_a_cache():
    code = """if True:
        import sys
        from sugar_cli.features.pretrained.cache import VectorCache
        for number in range(int(sys.argv[1]), int(sys.argv[1]) + 20):
            VectorCache("shared").put({bytes([number]) * 16: bytes(1536)})
    """
    workers = [subprocess.Popen([sys.executable, "-c", code, start]) for start in ("0", "10", "20")]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert len(VectorCache("shared")) == 40


def test_the_command_shows_and_clears_the_embeddings_unless_it_is_given_a_results_folder(folder):
    def cache(*options):
        return CliRunner().invoke(main, ["cache", *options], catch_exceptions=False).stdout

    for clearing in ["--clear"], ["--clear", "--embeddings"]:
        embed(TEXTS)
        assert "embedding" not in cache("--clear", "--out", "results")
        assert f"{folder}: 62 embeddings, " in cache()
        assert "Removed 62 embeddings" in (said := cache(*clearing))
        assert ("stages" in said) == (len(clearing) == 1)
        assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("the café in são paulo was closed, so i want my money back", False),
        ("cheap flights los angeles hotel deals tickets airport parking rental cars", False),
        ("12 34 😀😀😀", False),
        ("das paket ist nicht angekommen", True),
        ("el paquete no ha llegado a tiempo", True),
        ("посылка не пришла", True),
        ("包裹来晚了", True),
    ],
)
def test_other_languages_are_told_from_english(text, foreign):
    assert is_foreign([text] * 3) == foreign
