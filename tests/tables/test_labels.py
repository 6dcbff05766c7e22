import itertools
import string
import unicodedata

import numpy as np
import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.tables.class_names import slips
from sugar_cli.tables.labels import doubts_about, number_classes, without_marks

RANDOM = np.random.default_rng(0)
NAMES = [
    "_".join(words)
    for words in itertools.permutations(["card", "top", "up", "lost", "fee", "pin", "pay"], 3)
]
GAPS = [""] * 500


def texts(values, form="{}"):
    return [form.format(value) for value in values]


@pytest.mark.parametrize(
    ("cells", "looks"),
    [
        (texts(RANDOM.normal(size=100).round(3)), "measurement"),
        (texts(RANDOM.normal(size=8).round(3)) + GAPS, "measurement"),
        (texts(RANDOM.normal(20, 3, 5000).round(1)), "measurement"),
        (texts(RANDOM.normal(size=30) * 1e-9), "measurement"),
        (texts(RANDOM.integers(18, 90, 100)) + GAPS, "measurement"),
        (texts(RANDOM.integers(1000, 900_000, 60), "${:,}") + GAPS, "measurement"),
        (texts(RANDOM.uniform(0, 90, 60), "{:.1f} kg") + GAPS, "measurement"),
        ([f"{value:.2f}".replace(".", ",") for value in RANDOM.random(50)] + GAPS, "measurement"),
        (texts(range(100), "r{}"), "an id"),
        (texts(range(1, 101)), "an id"),
        (texts(NAMES[:40], "I would like to know more about the {} please") + GAPS, "free text"),
    ],
)
def test_values_that_are_no_classes_are_refused_unless_the_user_insists(cells, looks):
    with pytest.raises(SugarError, match=f"kind looks like .*{looks}.*--many-classes"):
        number_classes(cells, "kind")
    assert set(number_classes(cells, "kind", many_classes=True)[0]) == set(cells) - {""}


@pytest.mark.parametrize(
    "cells",
    [
        NAMES[:150] + GAPS,
        NAMES[:150] * 2,
        NAMES[:77] + NAMES[:30],
        [*string.ascii_uppercase, *GAPS],
        texts(range(150)) + GAPS,
        texts(range(1, 78), "{}.0") * 2,
        texts(range(150), "class {}") + GAPS,
        texts(range(1010, 1500, 10)) * 2,
        texts(RANDOM.integers(100_000, 999_999, 40)) * 5,
        texts(np.arange(1, 11) / 2),
        texts(np.arange(21) / 2) + GAPS,
        ["0.01", "0.05", "0.1", "0.5", "2.5", "10"] * 3,
        ["0.25", "3.7"],
        [f"{a}.{b}.1" for a in range(9) for b in range(9)] * 2,
    ],
)
def test_real_classes_are_taken(cells):
    classes, labels = number_classes(cells, "kind")
    assert [classes[label] if label >= 0 else "" for label in labels] == cells


def test_random_samples_of_class_codes_are_taken():
    for count, labels, first in itertools.product([26, 77, 150], [40, 100, 300], [0, 1]):
        cells = texts(np.random.default_rng(labels).integers(count, size=labels) + first)
        assert set(number_classes(cells + GAPS, "kind")[0]) == set(cells)


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("café", unicodedata.normalize("NFD", "café")),
        (unicodedata.normalize("NFD", "한국"), "한국"),
        ("red oak", "red\N{NO-BREAK SPACE}oak"),
        ("oak", "\N{ZERO WIDTH SPACE}oak\N{ZERO WIDTH NO-BREAK SPACE}"),
        ("\N{FULLWIDTH LATIN CAPITAL LETTER A}型", "A型"),
        ("ガス", "ｶﾞｽ"),
    ],
)
def test_unicode_forms_of_a_name_are_one_class_in_its_usual_spelling(usual, other):
    classes, labels = number_classes([other, usual, usual, "z", "\N{ZERO WIDTH SPACE}"], "kind")
    assert [classes[label] for label in labels[:4]] == [usual, usual, usual, "z"]
    assert len(classes) == 2 and labels[4] == -1
    assert without_marks([other, "z"], [usual]) == ["", "z"]


def test_a_superscript_is_not_a_digit():
    assert number_classes(["10²", "102"], "kind")[0] == ("102", "10²")


def test_every_single_edit_of_a_word_is_a_slip_and_no_double_one_is():
    def edits(word):
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        found = {a + c + b[skip:] for a, b in cuts for c in ("", *"bcrz") for skip in (0, 1)}
        return found | {a + b[1] + b[0] + b[2:] for a, b in cuts if b[1:]}

    once = edits("birch")
    for typed in {twice for word in once for twice in edits(word)} - {"birch"}:
        assert list(slips({"birch": 9, typed: 1})) == [(typed, "birch")] * (typed in once)


@pytest.mark.parametrize(
    "names",
    ["1/2", "A/B", "class 1/class 2", "class A/class B", "typeA/typeB", "stage III/stage II",
     "AAA/AA", "120/102", "item/item2", "A+/A", "oak/Oak"],
)  # fmt: skip
def test_the_members_of_a_series_are_no_slips(names):
    common, rare = names.split("/")
    assert not list(slips({common: 100, rare: 1}))


def test_only_a_much_rarer_class_is_pointed_out():
    [doubt] = doubts_about(*number_classes(["oka", *["oak", "elm"] * 29], "kind"), "")
    assert "'oka' has only 1 label, and resembles 'oak', which has 29" in doubt
    assert not doubts_about(*number_classes(["cat"] * 30 + ["car"] * 5, "kind"), "")
