"""`sugar fetch-data`, as its own process, or in this one where small files must pass for real."""

import errno
import os
import threading

import numpy as np
import pytest
from click.testing import CliRunner
from filelock import FileLock
from numpy.testing import assert_array_equal

from sugar_cli.cli.main import main
from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.data import fetch as fetching
from sugar_cli.lab.data import progress
from sugar_cli.lab.data.cache import cache_path, load_dataset
from sugar_cli.lab.data.catalogue import CATALOGUE
from tests.lab.data import samples
from tests.lab.data.samples import WEB_PAGE, archive, rows, write
from tests.lab.data.server import Reply, serving

ZIP = "rectangles.zip"
SUBSTITUTES = "--allow-substitutes"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = tmp_path / "mirror"
    folder.mkdir()
    monkeypatch.setenv("SUGAR_MIRROR", str(folder))
    return folder


@pytest.fixture
def server(monkeypatch):
    with serving(monkeypatch) as running:
        monkeypatch.setenv("SUGAR_MIRROR", running.url)
        yield running


@pytest.fixture
def published(monkeypatch):
    return samples.shrink_catalogue(monkeypatch)


@pytest.fixture
def fetch(published, data):
    def run(*arguments, status=0):
        words = ["fetch-data", "--data-dir", *map(str, (data, *arguments))]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def origins(stdout):
    return dict(line.split()[:2] for line in stdout.splitlines())


def files_in(folder):
    """Each file but the lock, with what would change if it were written again."""
    return {
        path.relative_to(folder).as_posix(): (path.stat().st_ino, path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file() and path.name != ".lock"
    }


def forbid_work(monkeypatch):
    for work in ("read_content", "build_content"):
        monkeypatch.setattr(fetching, work, lambda *_: pytest.fail("work was redone"))


def test_with_no_names_all_originals_are_fetched_once(fetch, published, server, data, monkeypatch):
    for name, content in published.items():
        server.answer(name, Reply(content))
    first = fetch()
    assert origins(first.stdout) == dict.fromkeys(CATALOGUE.keys() - {"mnist-turning"}, "original")
    assert sorted(server.requests) == sorted(published)
    assert first.stderr.startswith("15 files to download, about 607 MB.\n")
    assert first.stderr.count("to download") == 1

    before = files_in(data)
    forbid_work(monkeypatch)
    second = fetch()
    assert (second.stdout, second.stderr) == (first.stdout, "")
    assert len(server.requests) == len(published)
    assert files_in(data) == before


def test_only_what_is_still_missing_is_announced(fetch, published, server, data):
    write(data, {ZIP: published[ZIP]})
    fetch("rectangles")
    (data / ZIP).unlink()
    write(data, {name: body for name, body in published.items() if name.startswith("train-")})
    result = fetch("rectangles", "mnist", "mnist-rot", status=3)
    assert result.stderr.startswith("3 files to download, about 58 MB.\n")


def test_mnist_is_announced_once_a_substitute_needs_it(fetch, published, server):
    notices = fetch("mnist-basic", SUBSTITUTES, status=1).stderr.splitlines()
    assert [line for line in notices if "to download" in line] == [
        "1 file to download, about 23 MB.",
        "4 more files to download, about 12 MB.",
    ]


def test_from_a_folder_only_the_files_that_it_holds_are_announced(fetch, mirror):
    write(mirror, {ZIP: bytes(1_200_000)})
    assert fetch(status=1).stderr.startswith(f"1 file to copy from {mirror}, about 1.2 MB.\n")


@pytest.mark.parametrize("unpacked", [False, True])
def test_mnist_from_a_server_that_treats_gz_as_an_encoding(fetch, published, server, unpacked):
    for name, body in samples.unpacked_mnist().items():
        encoded = Reply(published[f"{name}.gz"], headers={"Content-Encoding": "gzip"})
        server.answer(f"{name}.gz", Reply(body) if unpacked else encoded)
    assert origins(fetch("mnist").stdout) == {"mnist": "original"}


def test_a_log_gets_no_progress_bar(fetch, published, mirror, monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    write(mirror, {ZIP: published[ZIP]})
    assert b"\r" not in fetch("rectangles", "convex", SUBSTITUTES).stderr_bytes


def test_validation_is_the_tail_of_the_training_file(fetch, published, mirror, data):
    write(mirror, published)
    assert "10 train, 2 validation and 6 test" in fetch("rectangles").stdout
    dataset = load_dataset("rectangles", data)
    assert_array_equal(np.concatenate([dataset.train.x, dataset.valid.x]), rows(12, 2).x)
    assert_array_equal(dataset.test.x, rows(6, 2).x)


def test_a_transductive_set_keeps_its_rows_together(fetch, published, mirror, data):
    write(mirror, published)
    assert "original  10 rows, with 10 splits of 4 labels" in fetch("g50c").stdout
    dataset = load_dataset("g50c", data)
    assert_array_equal(dataset.train.x, rows(10, 2).x)
    assert dataset.labelled[9].tolist() == [0, 1, 2, 9]


def test_a_set_with_no_original_is_built_only_when_allowed(fetch, published, mirror, data):
    assert f"To build it, add {SUBSTITUTES}" in fetch("mnist-turning", status=1).stderr
    assert "built from mnist, which is not" in fetch("mnist-turning", SUBSTITUTES, status=1).stderr
    write(mirror, published)
    assert origins(fetch("mnist-turning", SUBSTITUTES).stdout) == {"mnist-turning": "stand-in"}
    assert f"To accept it, add {SUBSTITUTES}" in fetch("mnist-turning", status=1).stderr


def test_the_download_may_be_deleted_once_it_is_converted(fetch, published, data):
    (path,) = write(data, {ZIP: published[ZIP]})
    fetch("rectangles")
    path.unlink()
    assert origins(fetch("rectangles").stdout) == {"rectangles": "original"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda sound: Reply(sound, sent=len(sound) // 2), "the download was cut off"),
        (lambda sound: Reply(sound[: len(sound) // 2]), "it is cut off"),
        (lambda sound: Reply(), "it is empty"),
        (lambda sound: Reply(WEB_PAGE), "it is an HTML page"),
        (lambda sound: Reply(WEB_PAGE, status=403), "the server answered 403"),
        (lambda sound: Reply(sound[:5] + bytes([sound[5] ^ 1]) + sound[6:]), "wrong checksum"),
    ],
    ids=["line dropped", "short file", "empty", "web page", "403", "checksum"],
)
@pytest.mark.parametrize(
    ("name", "file"),
    [("rectangles", ZIP), ("mnist", "train-images-idx3-ubyte.gz"), ("text", "text1.mat")],
)
def test_a_failed_download_is_explained_and_does_not_poison_the_next(
    fetch, published, server, data, name, file, reply, cause
):
    server.answer(file, reply(published[file]))
    failed = fetch(name, status=1)
    assert f"{file}: {cause}" in failed.stderr
    assert f"put it at {data / file}" in failed.stderr
    assert (failed.stdout, files_in(data)) == ("", {})

    for each, content in published.items():
        server.answer(each, Reply(content))
    assert origins(fetch(name).stdout) == {name: "original"}


def test_a_file_with_another_checksum_can_be_used_as_the_message_says(sugar, mirror, data):
    write(mirror, {ZIP: archive("rectangles")})
    refused = sugar("fetch-data", "rectangles")
    assert refused.returncode == 1
    assert f"To use the file all the same, save it yourself as data/{ZIP}" in refused.stderr

    write(data, {ZIP: archive("rectangles")})
    used = sugar("fetch-data", "rectangles")
    assert (used.returncode, origins(used.stdout)) == (0, {"rectangles": "user"})
    assert "where the published set has 1,000 train" in used.stderr


def test_a_disk_that_fills_during_a_download(sugar, server, data):
    resource = pytest.importorskip("resource")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    server.answer(ZIP, Reply(archive("rectangles")))
    result = sugar("fetch-data", "rectangles", SUBSTITUTES, preexec_fn=limit_file_size)
    assert result.returncode == 1
    assert f"Cannot write data/{ZIP}: File too large" in result.stderr
    assert "substitute" not in result.stderr
    assert files_in(data) == {}


def test_a_disk_that_fills_during_conversion_loses_nothing(
    fetch, published, mirror, data, monkeypatch
):
    def no_space(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    fetch("rectangles", SUBSTITUTES)
    write(mirror, published)
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", no_space)
        assert "rectangles.dataset: No space left" in fetch("rectangles", status=1).stderr
    assert set(files_in(data)) == {ZIP, "cache/rectangles.dataset"}
    assert load_dataset("rectangles", data).origin == "rebuilt"
    assert origins(fetch("rectangles").stdout) == {"rectangles": "original"}


def test_what_a_killed_call_left_is_cleared(fetch, published, mirror, data):
    write(mirror, published)
    write(data / ".incoming", {ZIP: published[ZIP][:100], "tmp1234": b"half"})
    write(data / "cache", {".1234.partial": b"half"})
    fetch("rectangles")
    assert set(files_in(data)) == {ZIP, "cache/rectangles.dataset"}


def test_a_skipped_set_is_announced_and_the_rest_go_on(sugar, data):
    write(data, {ZIP: archive("rectangles")})
    result = sugar("fetch-data", "mnist-rot", "rectangles", SUBSTITUTES)
    assert (result.returncode, list(origins(result.stdout))) == (3, ["rectangles"])
    assert "put it at data/mnist_rotation_new.zip" in result.stderr
    assert "its substitute is built from mnist, which is not available" in result.stderr
    assert result.stderr.endswith("Skipped 1 of 2: mnist-rot.\n")


def test_a_file_placed_by_hand_needs_no_download(fetch, published, server, data):
    write(data, {ZIP: published[ZIP]})
    assert origins(fetch("rectangles").stdout) == {"rectangles": "original"}
    assert server.requests == []


def test_a_changed_file_of_the_user_is_converted_again(fetch, data):
    for seed in (1, 2):
        write(data, {ZIP: archive("rectangles", seed)})
        assert origins(fetch("rectangles").stdout) == {"rectangles": "user"}
        assert_array_equal(load_dataset("rectangles", data).test.x, rows(6, 2, seed).x)


def test_an_unreadable_file_is_named_and_kept(fetch, published, mirror, data):
    (path,) = write(data, {ZIP: WEB_PAGE})
    assert f"{path} cannot be used: it is an HTML page" in fetch("rectangles", status=1).stderr
    assert path.read_bytes() == WEB_PAGE

    write(mirror, published)
    assert origins(fetch("rectangles").stdout) == {"rectangles": "original"}
    assert (data / f"{ZIP}.rejected").read_bytes() == WEB_PAGE


@pytest.mark.parametrize(
    ("place", "pattern"),
    [
        ("data", "{}-idx{}"),
        ("data", "{}.idx{}"),
        ("data", "{}-idx{}.gz"),
        ("mirror", "{}-idx{}"),
        ("mirror", "{}.idx{}"),
    ],
)
def test_unpacked_mnist_is_the_original(fetch, mirror, data, tmp_path, place, pattern):
    unpacked = samples.unpacked_mnist().items()
    write(tmp_path / place, {pattern.format(*name.split("-idx")): body for name, body in unpacked})
    assert origins(fetch("mnist").stdout) == {"mnist": "original"}
    assert_array_equal(load_dataset("mnist", data).test.x, rows(6, 10).x)


def test_no_substitute_is_built_or_accepted_unasked(fetch, data):
    assert SUBSTITUTES in fetch("rectangles", status=1).stderr
    with pytest.raises(DataMissingError):
        load_dataset("rectangles", data)
    fetch("rectangles", SUBSTITUTES)
    assert "Its substitute (rebuilt) stays in the cache" in fetch("rectangles", status=1).stderr


def test_substitutes_are_labelled_and_built_once(fetch, published, mirror, data, monkeypatch):
    write(mirror, {name: body for name, body in published.items() if name.endswith(".gz")})
    first = fetch(SUBSTITUTES, status=3)  # text and uspst have no recipe
    assert origins(first.stdout) == {
        "mnist": "original",
        "rectangles": "rebuilt",
        "rectangles-images": "stand-in",
        "convex": "stand-in",
        "mnist-basic": "rebuilt",
        "mnist-rot": "rebuilt",
        "mnist-back-rand": "rebuilt",
        "mnist-back-image": "stand-in",
        "mnist-rot-back-image": "stand-in",
        "g50c": "rebuilt",
        "mnist-turning": "stand-in",
    }
    before = files_in(data)
    forbid_work(monkeypatch)
    assert fetch(SUBSTITUTES, status=3).stdout == first.stdout
    assert files_in(data) == before


@pytest.mark.parametrize("place", ["data", "mirror"])
def test_the_original_replaces_its_substitute(fetch, published, mirror, data, tmp_path, place):
    fetch("rectangles", SUBSTITUTES)
    substitute = load_dataset("rectangles", data)
    write(tmp_path / place, {ZIP: published[ZIP]})
    assert "replace the earlier rebuilt data" in fetch("rectangles", SUBSTITUTES).stderr
    original = load_dataset("rectangles", data)
    assert (substitute.origin, original.origin) == ("rebuilt", "original")
    assert original.content_hash != substitute.content_hash


def test_a_recipe_earns_rebuilt_only_on_the_real_digits(fetch, published, data):
    write(data, samples.packed_mnist(seed=1))
    assert origins(fetch("mnist-basic", SUBSTITUTES).stdout) == {"mnist-basic": "stand-in"}
    write(data, {name: body for name, body in published.items() if name.endswith(".gz")})
    assert origins(fetch("mnist-basic", SUBSTITUTES).stdout) == {"mnist-basic": "rebuilt"}


def test_a_revised_recipe_is_built_again(fetch, monkeypatch):
    fetch("rectangles", SUBSTITUTES)
    monkeypatch.setattr(fetching, "RECIPE_REVISION", fetching.RECIPE_REVISION + 1)
    assert "building a substitute" in fetch("rectangles", SUBSTITUTES).stderr


@pytest.mark.parametrize("by_hand", [True, False], ids=["original", "substitute"])
@pytest.mark.parametrize("ending", [b"", b"????"], ids=["cut off", "value changed"])
def test_a_damaged_cache_is_named_and_made_again(fetch, published, data, by_hand, ending):
    write(data, {ZIP: published[ZIP]} if by_hand else {})
    fetch("rectangles", SUBSTITUTES)
    path = cache_path("rectangles", data)
    sound = path.read_bytes()
    path.write_bytes(sound[:-4] + ending)
    assert fetch("rectangles", SUBSTITUTES).stderr.count(f"{path} is damaged") == 1
    assert path.read_bytes() == sound


def test_a_second_call_waits_for_the_first(published, data):
    write(data, {ZIP: published[ZIP]})
    waiting = threading.Event()
    fetcher = fetching.Fetcher(data, os.environ["SUGAR_MIRROR"], False, lambda _: waiting.set())
    second = threading.Thread(target=fetcher.fetch, args=(CATALOGUE["rectangles"],))
    with FileLock(data / ".lock"):
        second.start()
        assert waiting.wait(60)
        assert set(files_in(data)) == {ZIP}
    second.join()
    assert load_dataset("rectangles", data).origin == "original"


def test_the_mirror_flag_outranks_its_variable(fetch, published, server, tmp_path):
    write(tmp_path / "my mirror", published)
    fetch("rectangles", "--mirror", tmp_path / "my mirror")
    assert server.requests == []


def test_the_data_folder_can_come_from_the_environment(sugar, tmp_path):
    write(tmp_path / "elsewhere", samples.unpacked_mnist())
    assert sugar("fetch-data", "mnist", env={"SUGAR_DATA_DIR": "elsewhere"}).returncode == 0
    assert len(load_dataset("mnist", tmp_path / "elsewhere").train) == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rectangles", "mnist_rot"], "Did you mean 'mnist-rot'?"),
        (["--mirror", "no/such/folder"], "neither a folder nor an http(s) address"),
    ],
)
def test_a_slip_is_refused_before_any_work(fetch, data, arguments, message):
    assert message in fetch(SUBSTITUTES, *arguments, status=1).stderr
    assert not data.exists()
