import pytest

from sugar_cli.lab.report.claims import EMBEDDING_CLAIMS, judge
from sugar_cli.lab.report.embednn import claims as embedding
from sugar_cli.lab.report.embednn.slides import DEEP, MNIST, SMALL
from sugar_cli.lab.report.verdicts import Verdict
from tests.lab.report.synthetic import as_in_slides, rows, run_of

HOLDS, PARTLY, FAILS, INCONCLUSIVE, NONE = Verdict


def verdicts(tables):
    runs = {name: run_of(table, name) for name, table in tables.items()}
    return {judge(claim, runs).verdict for claim in EMBEDDING_CLAIMS}


def shifted(experiment, shift, method="embednn-o", places=None):
    """The slides' errors, but for one method's at `places`, or everywhere."""

    def change(name, place, error):
        return error + shift * (name == method and (not places or place in places))

    return run_of(as_in_slides(change)[experiment])


def test_every_claim_holds_on_errors_a_little_below_the_slides():
    """An exact match is inconclusive on the small sets, whose test rows are few."""
    assert verdicts(as_in_slides(lambda method, _, error: error - ("embed" in method))) == {HOLDS}


def test_no_claim_holds_where_the_pair_loss_harms():
    assert verdicts(as_in_slides(lambda method, *_: 50 if "embed" in method else 40)) == {FAILS}


@pytest.mark.parametrize("columns", [{"profile": "quick"}, {"data_origin": "stand-in"}])
def test_reduced_runs_and_stand_ins_get_no_verdict(columns):
    assert verdicts(as_in_slides(**columns)) == {NONE}


def test_one_split_or_seed_is_inconclusive():
    first = {
        name: [row for row in table if (row["seed"] % 6, row.get("split", "0")) == (0, "0")]
        for name, table in as_in_slides().items()
    }
    assert verdicts(first) == {INCONCLUSIVE}


def test_a_missing_column_is_inconclusive():
    run = run_of([row for row in as_in_slides()["embed-deep"] if row["widths"].count("50") != 15])
    for test in (embedding.beats_nn, embedding.reached):
        assert test(DEEP, "embednn-o", run).verdict == INCONCLUSIVE


def test_one_missed_depth_is_named():
    run = shifted("embed-deep", 5.55, "embednn-all", places=[10])
    found = embedding.reached(DEEP, "embednn-all", run)
    assert found.verdict == PARTLY
    assert found.evidence[-1].startswith("10 layers, our 11.85 minus the published 6.30")


@pytest.mark.parametrize(("shift", "verdict"), [(0, HOLDS), (1, INCONCLUSIVE), (2, FAILS)])
def test_as_good_allows_one_point(shift, verdict):
    assert embedding.matches(MNIST, "tsvm", shifted("embed-mnist", shift)).verdict == verdict


@pytest.mark.parametrize(("method", "shift"), [("nn", 15), ("embednn-o", -8), ("embednn-all", -12)])
def test_each_networks_depth_claim_is_judged_by_itself(method, shift):
    run = shifted("embed-deep", shift, method, places=[2])
    found = {
        "nn": embedding.nn_worsens_with_depth(run).verdict,
        "embednn-o": embedding.embednn_o_improves_with_depth(run).verdict,
        "embednn-all": embedding.embednn_all_improves_with_depth(run).verdict,
    }
    assert found == {name: FAILS if name == method else HOLDS for name in found}


def test_only_fresh_seeds_settle_embednn_os_depth():
    table = as_in_slides()["embed-deep"]
    old = [row for row in table if "variant" not in row]
    assert embedding.embednn_o_improves_with_depth(run_of(old)).verdict == NONE
    flat = [row | {"test_error": 15} for row in table if "variant" in row]
    assert embedding.embednn_o_improves_with_depth(run_of(old + flat)).verdict == FAILS


def test_splits_stand_for_seeds_and_a_lost_one_decides_nothing():
    table = as_in_slides()["embed-small"]
    assert "3 splits" in embedding.reached(SMALL, "embednn-o", run_of(table)).evidence[0]
    table += rows("embednn-o", None, dataset="text", split="3", status="diverged", selected=False)
    found = embedding.reached(SMALL, "embednn-o", run_of(table))
    assert found.verdict == INCONCLUSIVE
    assert "some splits gave no result" in found.evidence[0]
