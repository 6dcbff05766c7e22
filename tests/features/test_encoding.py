from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import chi2_contingency

from sugar_cli.core.errors import SugarError
from sugar_cli.features import emphasis, encoding
from sugar_cli.features.categories import Categories
from sugar_cli.features.dates import date_features, varying_parts
from sugar_cli.features.encoding import Encoding, UnknownValues
from sugar_cli.features.words import Words
from sugar_cli.methods.traits import Traits
from sugar_cli.tables.reader import read_table
from sugar_cli.tables.values import Column, Values, words_of
from tests.tables.samples import mixed

COLUMNS = Column("mass"), Column("city", "category")


def values(*rows):
    masses, cities = zip(*rows, strict=True)
    return Values(COLUMNS, np.array(masses, float)[:, None], np.array(cities, object)[:, None])


def column(kind, cells):
    return Values((Column("a", kind),), np.empty((len(cells), 0)), np.array(cells, object)[:, None])


def seconds(*dates):
    return np.array([pd.Timestamp(date).timestamp() for date in dates])


@pytest.fixture
def table(write):
    return read_table(write(mixed(200).to_csv(index=False))).x


def test_a_gap_gets_the_median_and_a_flag_and_categories_are_one_hot():
    x = values((1, "oslo"), (2, "oslo"), (9, "rome"), (np.nan, ""))
    expected = [[1, 0, 1, 0, 0], [2, 0, 1, 0, 0], [9, 0, 0, 0, 1], [2, 1, 0, 1, 0]]
    assert Encoding.learn(x[np.arange(20) % 4], "none")(x).tolist() == expected


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.replace({"in": "yes", "out": "no"}),
        lambda frame: pd.get_dummies(frame, columns=["door", "city"]),
    ],
)
def test_booleans_put_rows_as_far_apart_as_the_same_categories_do(write, convert):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["in", "out"], (40, 2)), columns=["door", "window"])
    frame["city"] = random.choice(["Oslo", "Rome", "Lima"], 40)
    tables = (read_table(write(f.to_csv(index=False))).x for f in (frame, convert(frame)))
    categories, booleans = (pdist(Encoding.learn(x, "auto")(x)) for x in tables)
    assert booleans == pytest.approx(categories)


def test_a_new_category_and_a_new_gap_work_and_make_one_warning():
    learned = Encoding.learn(values(*[(1, "oslo"), (2, "oslo"), (9, "rome")] * 5), "none")
    unknown = UnknownValues(learned)
    unknown.add(values((5, "rome")))
    assert unknown.warning() is None
    new = values((np.nan, "lima"), (4, ""))
    assert learned(new).tolist() == [[2, 0, 0], [4, 0, 0]]
    unknown.add(new)
    assert "'lima' in 'city'" in unknown.warning()
    assert "missing in 'mass', 'city'" in unknown.warning()


def test_a_row_is_encoded_alike_whatever_rows_are_beside_it(table):
    learned = Encoding.learn(table[:150], "auto")
    whole = learned(table)
    assert whole.shape == (200, learned.width)
    assert np.array_equal(whole[190:], np.vstack([learned(table[[r]]) for r in range(190, 200)]))


def test_the_scaling_range_keeps_every_feature_from_zero_to_one(table):
    x = Encoding.learn(table[:150], "range", np.isnan(table.numbers[:150, 0]).astype(int))(table)
    assert (x.min(), x.max()) == (0, 1)


def test_thousands_of_categories_get_few_features_that_still_tell_them_apart():
    cells = [f"shop {n}" for n in range(11_000)] * 5 + ["shop 9999"]
    reader = Categories.learn(column("category", cells), "auto")
    assert (len(reader.kinds), len(reader.terms)) == (164, 10_000)
    assert reader.terms[0] == "shop 9999"
    assert len(np.unique(reader(column("category", reader.terms[:500])), axis=0)) > 450


def test_a_text_has_the_words_and_word_pairs_that_link_it_to_others():
    cells = ["not good, sadly", "so not good", "good 好吃", "good 好吃!"] * 3
    reader = Words.learn(column("text", cells), "auto")
    assert set(reader.terms) == {"not", "not good", "好", "吃", "good 好", "好 吃"}
    [found] = reader(column("text", ["not... bad"]))
    assert [reader.terms[place] for place in np.flatnonzero(found)] == ["not"]


@pytest.mark.parametrize("seed", range(5))
def test_a_texts_features_are_the_terms_that_a_plain_loop_finds(seed):
    random = np.random.default_rng(seed)
    signs = [*"ab_1 ,.'~\t\x01\x7fé好😀", " ", " "]
    cells = ["".join(random.choice(signs, random.integers(9))) for _ in range(200)]
    terms = [{*w, *map(" ".join, pairwise(w))} for w in map(words_of, cells)]
    terms = [found if cell else {""} for cell, found in zip(cells, terms, strict=True)]
    reader = Words.learn(column("text", cells), "auto")
    common = {term for term in set().union(*terms) if sum(term in each for each in terms) >= 5}
    assert set(reader.terms) == common | {""}
    expected = [[term in found for term in reader.terms] for found in terms]
    assert (reader(column("text", cells)) > 0).tolist() == expected


@pytest.mark.parametrize("kind", ["category", "text"])
def test_a_term_of_fewer_than_five_rows_is_not_learned(kind):
    [reader] = Encoding.learn(column(kind, ["ayr"] * 5 + ["zzyzx"] * 4), "auto").readers
    assert reader.terms == ("ayr",)
    with pytest.raises(SugarError, match="5 rows or more"):
        Encoding.learn(column(kind, ["ayr", "zzyzx"] * 4), "auto")


def test_many_categories_do_not_pass_for_pixels_and_pixels_do():
    random = np.random.default_rng(0)
    columns = tuple(Column(str(place), "category") for place in range(30))
    categories = Values(
        columns, np.empty((99, 0)), random.choice([*"abcd"], (99, 30)).astype(object)
    )
    for x, expected in (categories, False), (random.integers(4, size=(99, 120)) * 1.0, True):
        learned = Encoding.learn(x, "auto")
        assert learned.width == 120
        assert Traits.of_rows(learned(x), learned.kinds).like_pixels == expected


def test_a_date_has_the_parts_in_which_the_training_dates_differ():
    assert varying_parts(seconds("2024-01-01", "2024-01-08")) == ("season", "day")
    assert varying_parts(seconds("1970-01-01 08:00", "1970-01-01 20:00")) == ("hour",)
    dates = seconds("1931-03-31 06:00", "2024-12-01 18:00")  # a Tuesday and a Sunday
    assert date_features(dates, ["month"]).argmax(axis=1).tolist() == [2, 11]
    found = date_features(dates, ["day", "hour", "weekday"])
    assert found[:, [0, 1, 5]] == pytest.approx(np.array([[1, 1, 0], [0, 0, 1]]))


def test_features_are_emphasised_where_pearsons_test_finds_them():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=150)
    x = random.random((150, 40)) < 0.3 + np.linspace(0, 0.6, 40) * (labels == 0)[:, None]
    p = [chi2_contingency(pd.crosstab(column, labels)).pvalue for column in x.T]
    found = emphasis.tells_the_class(x.astype(float), labels)
    assert found.tolist() == [value < 0.05 / 40 for value in p]
    assert 0 < found.sum() < 40


def test_the_months_are_emphasised_together_and_only_if_they_tell_the_class(table):
    months = table.numbers[:, 3].astype("datetime64[s]").astype("datetime64[M]").astype(int) % 12
    labels = np.where(np.arange(200) < 60, months % 2, -1)
    learned = Encoding.learn(table, "auto", labels)
    assert np.array_equal(learned(table)[:, learned.emphasised], 4 * np.eye(12)[months])
    assert not Encoding.learn(
        table, "auto", np.random.default_rng(0).permutation(labels)
    ).emphasised


def test_the_gap_of_a_category_is_emphasised_and_its_other_values_are_not(table):
    gaps = table.words[:, 0] == ""
    learned = Encoding.learn(table, "auto", gaps.astype(int))
    assert np.array_equal(learned(table)[:, learned.emphasised], 4 * gaps[:, None])
    assert not Encoding.learn(table, "auto", (table.words[:, 0] == "rome").astype(int)).emphasised


def test_a_table_that_would_encode_to_too_many_values_is_refused(table, monkeypatch):
    monkeypatch.setattr(encoding, "MAX_FEATURE_VALUES", 5000)
    with pytest.raises(SugarError, match="past the limit of 5,000 values"):
        Encoding.learn(table, "auto")(table)


def test_a_column_of_a_few_values_among_gaps_gives_none_of_them_away():
    x = np.full((20, 2), np.nan)
    x[:4, 0], x[:5, 1] = 98765, np.arange(5)
    learned = Encoding.learn(x, "auto")
    [reader] = learned.readers
    assert (reader.medians.tolist(), reader.scaling.offset.tolist()) == ([0, 2], [0, 2])
    assert learned(x)[:, [0, 2]].tolist() == [[0, 0]] * 4 + [[0, 1]] * 16
