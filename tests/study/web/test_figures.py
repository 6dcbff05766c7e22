"""The figures on the page, against values that are worked out by hand."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from sugar_cli import Study
from sugar_cli.core.errors import SugarError
from sugar_cli.methods.base import no_progress
from sugar_cli.model.training import Training
from sugar_cli.study.assess import comparisons
from sugar_cli.study.assess.held_out import HeldOut
from sugar_cli.study.assess.intervals import wilson
from sugar_cli.study.assess.reliance import column_reliance
from sugar_cli.study.figures import Recall
from sugar_cli.study.labelling.recheck import SuspectLabel, suspect_labels
from sugar_cli.study.web.charts import error_chart
from sugar_cli.study.web.classes import ClassResult, weak_class
from sugar_cli.study.web.errors import against_fewer_labels, against_labels_only
from sugar_cli.tables.values import Column, Values
from tests.study.nearest import nearest  # noqa: F401
from tests.study.tables import table


def test_the_least_probable_label_comes_first_with_its_likelier_class():
    probabilities = np.array([[0.3, 0.6, 0.1], [0.4, 0.3, 0.3], [0.5, 0.4, 0.1], [0.5, 0.5, 0]])
    held_out = HeldOut(np.array([7, 3, 9, 5]), np.array([0, 0, 2, 1]), probabilities)
    expected = [SuspectLabel(9, 2, 0.1, 0, 0.5), SuspectLabel(7, 0, 0.3, 1, 0.6)]
    assert suspect_labels(held_out, 10) == expected
    assert suspect_labels(held_out, 1) == expected[:1]


def test_a_class_is_weak_if_it_has_many_mistakes_and_twice_the_usual_error():
    tiny, rare = (
        ClassResult("", rows, None, Recall(found / rows, 0, 1, found, rows), None)
        for found, rows in ((0, 3), (10, 20))
    )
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
    chart = error_chart({"a": wilson(0.1, 1500)})
    assert [text for _, text in chart.error_ticks] == ["0%", "5%", "10%", "15%"]
    assert chart.marks[0].value == pytest.approx(chart.error_ticks[2][0])
    assert error_chart({"a": wilson(1, 10)}).error_ticks[-1] == (100, "100%")


def test_the_verdicts_say_which_side_did_better(fitted):
    estimate = fitted.assessed.estimate
    good = estimate.held_out
    near, bad = (
        replace(good, probabilities=np.eye(3)[(good.labels + (np.arange(60) < wrong)) % 3])
        for wrong in (2, 20)
    )
    compared = comparisons.Comparisons({10: bad, 20: near, 40: good}, bad, False, [])
    assert against_fewer_labels(estimate, compared).verdicts == {"10": "better", "20": "unclear"}
    assert against_labels_only(estimate, compared).those("better")
    worse = replace(estimate, evidence=replace(estimate.evidence, held_out=bad))
    assert against_labels_only(worse, replace(compared, labels_only=good)).those("worse")


def compare(fitted):
    training, estimate = fitted.assessed.training, fitted.assessed.estimate
    return comparisons.compare(training, estimate.folds.each, estimate.held_out, no_progress)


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
    compared = compare(fitted)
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
    compared = compare(fitted)
    assert (compared.labels_only, compared.failures) == (None, ["Too few rows."])
    assert len(compared.curve) == 4
