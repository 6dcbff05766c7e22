import pytest

from sugar_cli.lab.report.results.intervals import Estimate
from sugar_cli.lab.report.verdicts import (
    Comparison,
    Verdict,
    combined,
    compare,
    lower,
    lower_throughout,
    reaches,
    within,
)
from tests.lab.report.synthetic import rows, run_of

HOLDS, PARTLY, FAILS, INCONCLUSIVE, NONE = Verdict


def between(low, high):
    return Comparison("case", Estimate((low + high) / 2, low, high, seeds=5))


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-0.15, -0.05, HOLDS), (-0.21, 3, INCONCLUSIVE), (-0.19, 3, FAILS), (0.5, 1, FAILS)],
)
def test_lower(low, high, verdict):
    assert lower(between(low, high)) == verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-3, -2, HOLDS), (0.5, 1.0, HOLDS), (0.5, 1.1, INCONCLUSIVE), (1.1, 1.5, FAILS)],
)
def test_within(low, high, verdict):
    assert within(between(low, high)) == verdict


@pytest.mark.parametrize(
    ("parts", "whole"),
    [
        ((HOLDS, HOLDS), HOLDS),
        ((HOLDS, INCONCLUSIVE), PARTLY),
        ((HOLDS, FAILS), PARTLY),
        ((PARTLY, FAILS), PARTLY),
        ((FAILS, INCONCLUSIVE), FAILS),
        ((), INCONCLUSIVE),
        ((HOLDS, NONE), NONE),
    ],
)
def test_combined(parts, whole):
    assert combined(parts) == whole


@pytest.mark.parametrize(
    ("overall", "case", "verdict"),
    [
        ((-2, -1), (-1.0, 0.5), HOLDS),
        ((-2, -1), (0.3, 0.5), PARTLY),
        ((-2, 1), (-1.0, -0.5), INCONCLUSIVE),
        ((-0.1, 0.1), (-1.0, -0.5), FAILS),
    ],
)
def test_throughout(overall, case, verdict):
    assert lower_throughout(between(*overall), [between(-3, -2), between(*case)]).verdict == verdict


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ((5, 10), HOLDS),
        ((5, 11.2), HOLDS),
        ((5, 16), PARTLY),
        ((10.9, 10.9), INCONCLUSIVE),
        ((13, 13), FAILS),
    ],
)
def test_a_good_average_does_not_hide_a_published_error_that_is_missed(ours, verdict):
    run = run_of(rows("a", ours[0], ours[0]) + rows("b", ours[1], ours[1]))
    assert reaches({name: (run.entry(name), 10) for name in "ab"}).verdict == verdict


@pytest.mark.parametrize("error", [5, 30])
def test_one_seed_or_a_lost_seed_decides_nothing_either_way(error):
    lost = rows("a", error, error, error)
    lost[2] |= {"status": "diverged", "test_error": None}
    for table, cause in ((rows("a", error), "one seed"), (lost, "no result")):
        run = run_of(table + rows("b", 10, 10, 10))
        found = compare(run, "a minus b", [(run.cell(method="a"), run.cell(method="b"))])
        assert lower(found) == INCONCLUSIVE
        assert cause in str(found)


def test_a_gain_as_small_as_the_papers_own_is_not_ruled_out():
    run = run_of(rows("a", 9.99, 9.99) + rows("b", 10, 10))
    pairs = [(run.cell(method="a"), run.cell(method="b"))]
    assert lower(compare(run, "", pairs)) == FAILS
    assert lower(compare(run, "", pairs, published_gain=0.03)) == INCONCLUSIVE
