"""The figures on the page, against values that are worked out by hand."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from sugar_cli import Study
from sugar_cli.core.errors import SugarError
from sugar_cli.methods.base import no_progress
from sugar_cli.model.training import Training
from sugar_cli.study.assess import comparisons
from sugar_cli.study.assess.held_out import HeldOut, Mistakes
from sugar_cli.study.assess.reliance import column_reliance
from sugar_cli.study.labelling.recheck import SuspectLabel, suspect_labels
from sugar_cli.study.web.charts import error_chart
from sugar_cli.study.web.classes import ClassResult, weak_class
from sugar_cli.study.web.confidence import thresholds, worth_using
from sugar_cli.study.web.errors import against_fewer_labels, against_labels_only
from sugar_cli.tables.values import Column, Values
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import table


def two_classes(first):
    """Held-out rows of the first class, with these probabilities of it."""
    probabilities = np.column_stack((first, 1 - np.array(first)))
    return HeldOut(np.arange(len(first)), np.zeros(len(first), int), probabilities)


def test_the_least_probable_label_comes_first_with_its_likelier_class():
    probabilities = np.array([[0.3, 0.6, 0.1], [0.4, 0.3, 0.3], [0.5, 0.4, 0.1], [0.5, 0.5, 0]])
    held_out = HeldOut(np.array([7, 3, 9, 5]), np.array([0, 0, 2, 1]), probabilities)
    expected = [SuspectLabel(9, 2, 0.1, 0, 0.5), SuspectLabel(7, 0, 0.3, 1, 0.6)]
    assert suspect_labels(held_out, 10) == expected
    assert suspect_labels(held_out, 1) == expected[:1]


def test_a_threshold_counts_the_mistakes_among_the_rows_that_reach_it():
    held_out = two_classes([0.55] * 4 + [0.45] * 6 + [0.85] * 8 + [0.15] * 2 + [0.97] * 20)
    found = thresholds(held_out, two_classes([0.5, 0.7, 0.99, 0.02]).probabilities)
    assert [tuple(vars(each).values()) for each in found] == [
        (0, 1, 1, Mistakes(8, 40)),
        (0.6, 0.75, 0.75, Mistakes(2, 30)),
        (0.9, 0.5, 0.5, Mistakes(0, 20)),
    ]


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        ([0.45] * 6 + [0.55] * 4 + [0.85] * 8 + [0.15] * 2 + [0.97] * 20, 0.9),
        ([0.45] * 12 + [0.55] * 16 + [0.97] * 12, 0.6),  # it keeps under half, but no other helps
        ([0.45] * 3 + [0.55] * 7 + [0.97] * 24 + [0.03] * 6, None),  # 20% against 22.5%
        ([0.55] * 10 + [0.97] * 30, None),
    ],
)
def test_a_threshold_is_only_offered_if_its_gain_is_clear(first, expected):
    found = worth_using(thresholds(two_classes(first), np.zeros((0, 2))))
    assert (found and found.probability) == expected


def test_a_class_is_weak_if_it_has_many_mistakes_and_twice_the_usual_error():
    tiny, rare = ClassResult("tiny", None, 3, 3, 0, 0), ClassResult("rare", None, 20, 20, 10, 12)
    assert weak_class([tiny, rare], 0.2) == rare
    assert weak_class([tiny, rare], 0.3) is None


def test_reliance_is_the_probability_that_moves_when_a_column_is_shuffled():
    def probabilities(x):
        first = 0.6 * (x.words[:, 0] == "a") + 0.2 * x.numbers[:, 1]
        return np.column_stack((first, 1 - first))

    random = np.random.default_rng(0)
    columns = Column("unused"), Column("word", "category"), Column("flag")
    words = random.choice(["a", "b"], (1000, 1)).astype(object)
    x = Values(columns, random.integers(2, size=(1000, 2)) * 1.0, words)
    model = SimpleNamespace(seed=0, probabilities=probabilities)
    found = column_reliance(SimpleNamespace(model=model, classes=("y", "n")), x)
    # A shuffle changes half of the values.
    assert list(found) == ["word", "flag", "unused"]
    assert list(found.values()) == pytest.approx([0.3, 0.1, 0], rel=0.1)


def test_a_mark_lies_where_the_axis_says():
    chart = error_chart({"a": Mistakes(300, 3000)})
    assert [text for _, text in chart.error_ticks] == ["0%", "5%", "10%", "15%"]
    assert chart.marks[0].value == pytest.approx(chart.error_ticks[2][0])
    assert error_chart({"a": Mistakes(20, 20)}).error_ticks[-1] == (100, "100%")


def test_the_verdicts_say_which_side_did_better():
    good, near, bad = (two_classes([0] * wrong + [1] * (40 - wrong)) for wrong in (2, 4, 20))
    compared = comparisons.Comparisons({10: bad, 20: near, 40: good}, bad, False, [])
    assert against_fewer_labels(compared).verdicts == {"10": "better", "20": "unclear"}
    assert against_labels_only(compared).those("better")
    assert against_labels_only(comparisons.Comparisons({40: bad}, good, False, [])).those("worse")


@pytest.fixture
def fitted():
    return fitted_once()


@cache
def fitted_once():
    table(labelled=60).to_csv("table.csv", index=False)
    return Study("table.csv", "kind", id="name", method="nearest", jobs=1)._assessed()


@pytest.mark.parametrize(("affordable", "sizes"), [(11, [6, 12, 24]), (8, [24])])
def test_the_comparisons_share_their_rows_and_keep_to_the_budget(
    fitted, monkeypatch, affordable, sizes
):
    seen, with_fewer = [], Training.with_fewer

    def spy(*arguments, **options):
        seen.append(fewer := with_fewer(*arguments, **options))
        return fewer

    monkeypatch.setattr(Training, "with_fewer", spy)
    seconds, held_out = sum(fitted.assessed.training.seconds), fitted.assessed.estimate.held_out
    monkeypatch.setattr(comparisons, "BUDGET_SECONDS", (affordable + 0.5) * seconds)
    compared = comparisons.compare(fitted.assessed, held_out, no_progress)
    assert (list(compared.curve), compared.over_budget) == ([*sizes, 48], len(sizes) < 3)
    found = [(len(each.problem.x), len(each.problem.supervision.rows)) for each in seen]
    assert found == [(48, 48)] * 5 + [(90, size) for size in reversed(sizes) for _ in range(2)]
    for result in compared.labels_only, *compared.curve.values():
        assert result.rows.tolist() == held_out.rows.tolist()
        assert result.labels.tolist() == held_out.labels.tolist()
    assert not set(seen[5].examples.labelled) & set(seen[6].examples.labelled)


def test_a_comparison_that_fails_is_left_out_with_its_reason(fitted, monkeypatch):
    def refuse(training, fold):
        raise SugarError("Too few rows.")

    monkeypatch.setattr(comparisons, "_labels_only", refuse)
    compared = comparisons.compare(fitted.assessed, fitted.assessed.estimate.held_out, no_progress)
    assert (compared.labels_only, compared.failures) == (None, ["Too few rows."])
    assert len(compared.curve) == 4
