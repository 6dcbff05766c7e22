import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.lab.data import cache
from sugar_cli.lab.data.cache import (
    DamagedCacheError,
    cache_path,
    load_dataset,
    save_dataset,
    verify_dataset,
)

VERSION_1 = Path(__file__).parent / "fixtures" / "cache-v1"
VERSION_2 = VERSION_1.with_name("cache-v2")
LABELLED = np.array([[0, 1], [2, 5]])
X, Y = np.arange(18).reshape(6, 3) / 32, np.array([0, 1, 1, 0, 1, 0])


def splits(x=X, y=Y, cuts=(3, 4)):
    return list(map(Split, np.split(x, cuts), np.split(y, cuts)))


def assert_holds_the_rows(dataset):
    for found, expected in zip((dataset.train, dataset.valid, dataset.test), splits(), strict=True):
        assert (found.x.dtype, found.y.dtype) == (np.float32, np.int64)
        assert_array_equal(found.x, expected.x)
        assert_array_equal(found.y, expected.y)


def test_a_file_of_format_1_still_opens():
    dataset = load_dataset("convex", VERSION_1)
    assert_holds_the_rows(dataset)
    assert (dataset.name, dataset.origin, dataset.class_count) == ("convex", "stand-in", 2)
    assert verify_dataset("convex", VERSION_1).version == 1


def test_the_same_rows_keep_the_hash_that_stored_results_are_keyed_on(tmp_path):
    header = save_dataset("convex", "user", *splits(), tmp_path)
    assert header.content_hash == load_dataset("convex", VERSION_1).content_hash


def test_a_file_of_format_2_still_opens():
    dataset = load_dataset("g50c", VERSION_2)
    assert_array_equal(dataset.train.x, X)
    assert_array_equal(dataset.train.y, Y)
    assert_array_equal(dataset.labelled, LABELLED)
    assert (len(dataset.valid), len(dataset.test)) == (0, 0)
    assert verify_dataset("g50c", VERSION_2).version == 2


def test_a_set_with_no_published_splits_is_still_written_in_format_1(tmp_path):
    save_dataset("convex", "stand-in", *splits(), tmp_path, "made up for a test")
    written, kept = (cache_path("convex", folder).read_bytes() for folder in (tmp_path, VERSION_1))
    assert written == kept


def test_the_hash_covers_the_published_splits(tmp_path):
    hashes = [
        save_dataset("g50c", "user", *splits(cuts=(6, 6)), tmp_path, labelled=rows).content_hash
        for rows in (LABELLED, LABELLED[::-1], LABELLED.reshape(1, 4), None)
    ]
    assert hashes[0] == load_dataset("g50c", VERSION_2).content_hash
    assert len(set(hashes)) == len(hashes)


def test_a_saved_set_is_mapped_read_only(tmp_path):
    save_dataset("convex", "rebuilt", *splits(), tmp_path)
    dataset = load_dataset("convex", tmp_path)
    assert_holds_the_rows(dataset)
    assert isinstance(dataset.train.x, np.memmap)
    assert not dataset.train.x.flags.writeable


def test_the_hash_covers_values_labels_and_the_cuts(tmp_path):
    variants = [splits(), splits(x=np.where(X.max() == X, 1, X)), splits(y=1 - Y)]
    variants.append(splits(cuts=(2, 4)))
    hashes = {save_dataset("convex", "user", *each, tmp_path).content_hash for each in variants}
    assert len(hashes) == len(variants)


def test_a_reader_is_undisturbed_when_its_set_is_replaced(tmp_path):
    save_dataset("convex", "stand-in", *splits(), tmp_path)
    in_use = load_dataset("convex", tmp_path)
    save_dataset("convex", "original", *splits(x=1 - X), tmp_path)
    assert_holds_the_rows(in_use)
    assert load_dataset("convex", tmp_path).origin == "original"


def test_splits_of_different_widths_are_refused(tmp_path):
    train, valid, test = splits()
    with pytest.raises(SugarError, match="must have 3 columns"):
        save_dataset("convex", "user", train, valid, Split(test.x[:, :2], test.y), tmp_path)


def test_a_missing_set_names_the_command_to_type(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DataMissingError, match=r"sugar fetch-data mnist$"):
        load_dataset("mnist", "data")
    with pytest.raises(DataMissingError, match="convex --data-dir 'my data' --allow-substitutes"):
        load_dataset("convex", "my data")


@pytest.mark.parametrize(
    ("damage", "read"),
    [
        (lambda content: b"", load_dataset),
        (lambda content: content[:-1], load_dataset),
        (lambda content: content.replace(b"stand-in", b"original"), load_dataset),
        (lambda content: content[:-1] + b"\xff", verify_dataset),
    ],
    ids=["emptied", "cut off", "header changed", "value changed"],
)
def test_damage_is_named_with_its_repair(tmp_path, damage, read):
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    path = cache_path("convex", tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(DamagedCacheError, match=r"convex\.dataset is damaged.*sugar fetch-data"):
        read("convex", tmp_path)


def test_a_newer_format_is_not_taken_for_damage(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(cache, "FORMAT_VERSION", cache.FORMAT_VERSION + 1)
        save_dataset("convex", "original", *splits(), tmp_path, labelled=LABELLED)
    with pytest.raises(SugarError, match="newer release") as caught:
        load_dataset("convex", tmp_path)
    assert not isinstance(caught.value, DataMissingError)
