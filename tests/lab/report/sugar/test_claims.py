import numpy as np
import pytest

from sugar_cli.lab.report.claims import SUGAR_CLAIMS, judge
from sugar_cli.lab.report.results.intervals import Estimate
from sugar_cli.lab.report.sugar import claims_benchmarks as deep
from sugar_cli.lab.report.sugar import claims_mnist as shallow
from sugar_cli.lab.report.verdicts import (
    Comparison,
    Verdict,
    compare,
    each_lower,
    each_within,
    effect,
    lower,
    lower_throughout,
    no_worse,
    reproduces,
)
from tests.lab.report.synthetic import (
    STAND_INS,
    as_published,
    audit_rows,
    published_curve,
    rows,
    run_of,
)

HOLDS, FAILS, INCONCLUSIVE, NONE = Verdict
ARMS = ("shuffled-labels", "no-bridge", "no-l1", "tuned-ae", "squared-loss-shuffled")


def between(low, high):
    return Comparison("case", Estimate((low + high) / 2, low, high, seeds=5))


def verdicts(tables, curve=published_curve):
    runs = {name: run_of(table, name, valid_curve=curve) for name, table in tables.items()}
    return {
        claim.text: judge(claim, runs).verdict for claim in SUGAR_CLAIMS if claim.experiment in runs
    }


@pytest.mark.parametrize(
    ("low", "high", "verdict", "reading"),
    [
        (-1.5, -0.1, HOLDS, "lower"),
        (-0.15, -0.05, HOLDS, "slightly lower"),
        (-1.5, 0.1, INCONCLUSIVE, "inconclusive"),
        (-0.21, 3.0, INCONCLUSIVE, "inconclusive"),
        (-0.19, 3.0, FAILS, "inconclusive"),
        (-0.03, 0.03, FAILS, "the same, within 0.2"),
        (0.5, 1.0, FAILS, "higher"),
    ],
)
def test_lower(low, high, verdict, reading):
    assert (lower(between(low, high)), effect(between(low, high))) == (verdict, reading)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-3, -2, HOLDS), (0.5, 1.0, HOLDS), (0.5, 1.1, INCONCLUSIVE), (1.1, 1.5, FAILS)],
)
def test_reproduced(low, high, verdict):
    assert reproduces(between(low, high)) == verdict


@pytest.mark.parametrize(
    ("overall", "case", "verdict"),
    [
        ((-2, -1), (-1.0, 0.5), HOLDS),
        ((-2, -1), (0.1, 0.5), INCONCLUSIVE),
        ((-2, -1), (0.3, 0.5), FAILS),
        ((-2, 1), (-1.0, -0.5), INCONCLUSIVE),
        ((-0.1, 0.1), (-1.0, -0.5), FAILS),
    ],
)
def test_throughout(overall, case, verdict):
    assert lower_throughout(between(*overall), [between(-3, -2), between(*case)]).verdict == verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(-2, -1, HOLDS), (0.01, 0.04, HOLDS), (-1, 0.05, INCONCLUSIVE), (0.01, 0.05, FAILS)],
)
def test_no_worse(low, high, verdict):
    assert no_worse(between(low, high)) == verdict


def test_a_verdict_names_the_tolerance_that_decided_it():
    above = each_within(1, between(0.17, 0.75))
    assert above.label == "holds (within 1 point)"
    assert above.evidence[0].endswith("This interval excludes zero.")
    assert "excludes" not in each_within(1, between(-0.1, 0.75)).evidence[0]
    assert each_within(2, between(2.5, 3)).label == "does not hold (not within 2 points)"
    assert each_lower(between(-0.1, 0.1)).label == "does not hold (any gain is under 0.2 points)"
    assert each_lower(between(0.1, 0.3)).label == "does not hold"
    assert each_lower(between(-2, -1)).label == "holds"


def test_all_comparisons_must_hold_and_one_refutes():
    good, unsure, bad = between(-2, -1), between(-2, 1), between(1, 2)
    found = [each_lower(*c).verdict for c in ((good, good), (good, unsure), (unsure, bad), ())]
    assert found == [HOLDS, INCONCLUSIVE, FAILS, INCONCLUSIVE]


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


def test_every_claim_holds_on_the_papers_own_numbers():
    found = verdicts(as_published() | {"audit": audit_rows(dict.fromkeys(ARMS, 11.44))})
    assert found == {claim.text: HOLDS for claim in SUGAR_CLAIMS}


def test_only_ties_hold_where_nothing_makes_a_difference():
    tables = as_published(lambda method, error: 40) | {"audit": audit_rows(dict.fromkeys(ARMS, 10))}
    found = verdicts(tables, curve=lambda trial: np.linspace(60, 40, 80))
    ties_suffice = ("or tied with it", "as good as")
    assert found == {
        claim.text: HOLDS if any(words in claim.text for words in ties_suffice) else FAILS
        for claim in SUGAR_CLAIMS
    }


@pytest.mark.parametrize("arm", ARMS)
def test_each_audit_claim_reads_its_own_arm(arm):
    found = verdicts({"audit": audit_rows(dict.fromkeys(ARMS, 10) | {arm: 12})})
    words = {
        "shuffled-labels": "than shuffled",
        "no-bridge": "bridge",
        "no-l1": "sparsity",
        "tuned-ae": "tuned",
        "squared-loss-shuffled": "squared",
    }
    assert found == {text: HOLDS if words[arm] in text else FAILS for text in found}


def test_the_shuffled_squared_loss_is_compared_with_its_own_twin():
    table = audit_rows({"squared-loss": 12, "squared-loss-shuffled": 12})
    [finding] = [judge(c, {"audit": run_of(table)}) for c in SUGAR_CLAIMS if "squared" in c.text]
    assert finding.verdict == FAILS
    assert finding.evidence[0].startswith("SUGAR with squared error minus")


def test_a_claim_whose_arm_was_not_run_says_so():
    run = run_of(audit_rows({"no-l1": 12}))
    found = [judge(claim, {"audit": run}) for claim in SUGAR_CLAIMS if "squared" in claim.text]
    assert [(f.verdict, "has not been run" in f.evidence[0]) for f in found] == [(NONE, True)]


def test_one_seed_everywhere_is_inconclusive():
    tables = as_published() | {"audit": audit_rows(dict.fromkeys(ARMS, 12))}
    first = {name: [row for row in table if row["seed"] == 0] for name, table in tables.items()}
    assert set(verdicts(first).values()) == {INCONCLUSIVE}


@pytest.mark.parametrize(
    "columns", [{"profile": "quick"}, {"profile": "paper-modified"}, {"data_origin": "stand-in"}]
)
def test_reduced_runs_and_stand_ins_get_no_verdict(columns):
    tables = as_published(**columns) | {"audit": audit_rows(dict.fromkeys(ARMS, 12), **columns)}
    assert set(verdicts(tables).values()) == {NONE}


def test_the_average_is_judged_on_the_comparable_sets_alone():
    table = as_published()["table3"]
    spoilt = [row | {"test_error": 90} if row["dataset"] in STAND_INS else row for row in table]
    found = deep.average_is_reproduced(run_of(spoilt))
    assert found.verdict == HOLDS
    assert "published 8.98" in found.evidence[0]  # (3.49 + 17 + 3.47 + 9.53 + 11.4) / 5
    assert "GSM" in deep.average_is_lowest(run_of(spoilt)).evidence[-1]


def table3_with(errors):
    """The published Table 3, but for `errors`, which maps (data set, method) to ours."""
    return run_of(
        [
            row | {"test_error": errors.get((row["dataset"], row["method"]), row["test_error"])}
            for row in as_published()["table3"]
        ]
    )


def test_the_papers_counts_and_gain_are_recomputed_for_the_comparable_sets():
    eight, five = run_of(as_published(data_origin="original")["table3"]), table3_with({})
    for run, best, svms, gain in ((eight, 4, 6, "11.35%"), (five, 2, 3, "8.94%")):
        assert f"true on {best} of" in deep.is_best_as_often(run).evidence[0]
        assert f"true on {svms} of" in deep.beats_svms_as_often(run).evidence[0]
        assert f"{gain}, over NNet" in deep.gain_is_reproduced(run).evidence[0]


def test_a_count_needs_as_many_sets_and_not_the_same_ones():
    lost = {("convex", "svm-poly"): 10}
    assert deep.beats_svms_as_often(table3_with(lost)).verdict == FAILS
    won_elsewhere = lost | {("rectangles", "sugar-3"): 0.1}
    assert deep.beats_svms_as_often(table3_with(won_elsewhere)).verdict == HOLDS
    assert deep.is_best_as_often(table3_with(won_elsewhere)).verdict == HOLDS


def test_a_stronger_weakest_baseline_shrinks_the_gain():
    found = deep.gain_is_reproduced(table3_with({("convex", "nnet"): 22.25}))
    assert found.verdict == FAILS
    assert "Ours is 6.40%" in found.evidence[1]  # 91.022 / 85.55


def test_one_set_refutes_the_claim_on_saa_3_whatever_the_average():
    run = table3_with({("mnist-basic", "saa-3"): 3.0, ("convex", "saa-3"): 40})
    assert deep.matches_stacked_autoencoders(run).label == "does not hold"
    narrow = deep.matches_stacked_autoencoders(table3_with({("mnist-basic", "saa-3"): 3.27}))
    assert narrow.label == "does not hold (worse, but perhaps by under 0.2 points)"


def test_each_layer_needs_each_step():
    table = as_published()["table3"]
    for row in table:
        if row["method"] == "sugar-3":
            row["test_error"] += row["seed"]
    assert deep.each_layer_helps(run_of(table)).verdict == INCONCLUSIVE


def test_figure_7_is_judged_against_the_control_and_not_the_plain_autoencoder():
    table = [row for row in as_published()["fig7"] if "variant" not in row]
    found = shallow.auxiliary_network_improves("dae", run_of(table))
    assert (found.verdict, found.evidence[0]) == (
        NONE,
        "The control no-auxiliary has not been run.",
    )
    table += [row | {"variant": "no-auxiliary"} for row in table if row["method"] == "sugar-dae"]
    assert shallow.auxiliary_network_improves("dae", run_of(table)).verdict == FAILS


def test_too_few_sets_get_no_verdict():
    table = [row for row in as_published()["table3"] if row["dataset"] in ("convex", "mnist-rot")]
    assert set(verdicts({"table3": table}).values()) == {NONE}


def test_validation_and_not_test_error_picks_alpha():
    table = rows("ae", 5, 5) + rows("nnet", 5, 5) + rows("sugar", 6, 6, alpha=0.1, valid_error=1)
    table += rows("sugar", 2, 2, alpha=0.2) + rows("sugar", 2, 2, alpha=0.3)
    found = shallow.best_alpha_wins(run_of(table))
    assert found.verdict == FAILS
    assert "α 0.1" in found.evidence[0]


def test_a_tuning_variant_is_no_part_of_a_sweep():
    table = as_published()["fig5b"] + rows("sugar", 50, variant="tuning")
    assert shallow.every_label_count_wins(run_of(table)).verdict == HOLDS


def test_a_sweep_that_stops_short_cannot_refute_the_rise():
    table = [row for row in as_published()["fig5c"] if row.get("metric_layer1_sparsity", 0) < 60]
    assert shallow.sparsity_has_an_optimum(run_of(table)).verdict == INCONCLUSIVE


def test_a_short_schedule_or_no_records_cannot_show_early_settling():
    table = as_published()["table3"]
    short = run_of([row | {"finetune_epochs": 25.0} for row in table], valid_curve=published_curve)
    assert deep.settles_early(short).verdict == INCONCLUSIVE
    assert deep.settles_early(run_of(table, records=False)).verdict == INCONCLUSIVE
