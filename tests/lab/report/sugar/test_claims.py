import numpy as np
import pytest

from sugar_cli.lab.report.claims import SUGAR_CLAIMS, judge
from sugar_cli.lab.report.sugar import claims_benchmarks as deep
from sugar_cli.lab.report.sugar import claims_mnist as shallow
from sugar_cli.lab.report.verdicts import Verdict
from tests.lab.report.synthetic import STAND_INS, as_published, audit_rows, published_curve, run_of

HOLDS, PARTLY, FAILS, INCONCLUSIVE, NONE = Verdict
CONTROLS = {"sugar/as-printed-shuffled": 11.44, "sugar/authors-code-shuffled": 11.44}


def verdicts(tables, curve=published_curve):
    runs = {name: run_of(table, name, valid_curve=curve) for name, table in tables.items()}
    return [judge(claim, runs).verdict for claim in SUGAR_CLAIMS]


def test_every_claim_holds_on_the_papers_own_numbers():
    assert set(verdicts(as_published() | {"audit": audit_rows(CONTROLS)})) == {HOLDS}


def test_no_claim_holds_where_nothing_makes_a_difference():
    tables = as_published(lambda method, error: 40) | {"audit": audit_rows({})}
    assert set(verdicts(tables, curve=lambda trial: np.linspace(60, 40, 80))) == {FAILS}


@pytest.mark.parametrize(
    ("control", "verdict"),
    [*((control, PARTLY) for control in CONTROLS), ("sugar/shuffled-labels", FAILS)],
)
def test_the_papers_readings_decide_and_our_tuning_stands_beside_them(control, verdict):
    judgement = judge(SUGAR_CLAIMS[0], {"audit": run_of(audit_rows({control: 12}))})
    assert judgement.verdict == verdict
    assert [found.verdict for found in judgement.judged.values()].count(HOLDS) == 1


def test_results_without_those_readings_get_no_verdict_from_our_tuning():
    tuned = [row for row in audit_rows({}) if row["variant"] in ("full", "shuffled-labels")]
    judgement = judge(SUGAR_CLAIMS[0], {"audit": run_of(tuned)})
    assert (judgement.verdict, len(judgement.judged)) == (NONE, 2)


def test_one_seed_everywhere_is_inconclusive():
    tables = as_published() | {"audit": audit_rows(CONTROLS)}
    first = {name: [row for row in table if row["seed"] == 0] for name, table in tables.items()}
    assert set(verdicts(first)) == {INCONCLUSIVE}


@pytest.mark.parametrize(
    "columns", [{"profile": "quick"}, {"profile": "paper-modified"}, {"data_origin": "stand-in"}]
)
def test_reduced_runs_and_stand_ins_get_no_verdict(columns):
    tables = as_published(**columns) | {"audit": audit_rows(CONTROLS, **columns)}
    assert set(verdicts(tables)) == {NONE}


def test_too_few_sets_get_no_verdict():
    table = [row for row in as_published()["table3"] if row["dataset"] in ("convex", "mnist-rot")]
    assert set(verdicts({"table3": table})) == {NONE}


def test_table_3_is_judged_on_the_comparable_sets_alone():
    table = as_published()["table3"]
    run = run_of([r | {"test_error": 90} if r["dataset"] in STAND_INS else r for r in table])
    found = deep.errors_are_reached(run)
    assert found.verdict == HOLDS
    assert "published 8.98" in found.evidence[0]  # (3.49 + 17 + 3.47 + 9.53 + 11.4) / 5
    assert "has GSM ahead" in deep.beats_our_baselines(run).evidence[-1]


def test_a_refitted_svm_enters_no_verdict_and_our_baselines_none_on_the_published_ones():
    table = as_published()["table3"]
    svms = [row for row in table if row["method"] == "svm-poly"]
    refitted = [r | {"refit": "true", "test_error": 1} if r in svms else r for r in table]
    assert "not all of it has been run" in deep.beats_our_baselines(run_of(refitted)).evidence[1]
    same_rows = [row | {"variant": "same-rows"} for row in svms]
    assert deep.beats_our_baselines(run_of(refitted + same_rows)).verdict == HOLDS
    stronger = run_of([row | {"test_error": 1} if row in svms else row for row in table])
    assert deep.beats_our_baselines(stronger).verdict == PARTLY
    against_published = deep.beats_published_baselines(stronger).evidence[1]
    assert against_published.startswith("SVM-Poly, our 8.98 minus the published 11.54")


def test_figure_7s_control_tests_the_guidance_and_the_plain_autoencoder_the_gain():
    table = [row for row in as_published()["fig7"] if "variant" not in row]
    assert shallow.beats_main_network(run_of(table)).verdict == NONE
    table += [row | {"variant": "no-auxiliary"} for row in table if "sugar" in row["method"]]
    assert shallow.beats_main_network(run_of(table)).verdict == FAILS
    assert shallow.beats_plain_variants(run_of(table)).verdict == HOLDS


def test_a_sweep_that_stops_short_shows_only_the_fall():
    table = [row for row in as_published()["fig5c"] if row.get("metric_layer1_sparsity", 0) < 60]
    assert shallow.sparsity_has_an_optimum(run_of(table)).verdict == PARTLY


def test_a_short_schedule_or_no_records_cannot_show_early_settling():
    table = as_published()["table3"]
    short = run_of([row | {"finetune_epochs": 25.0} for row in table], valid_curve=published_curve)
    assert deep.settles_early(short).verdict == INCONCLUSIVE
    assert deep.settles_early(run_of(table, records=False)).verdict == INCONCLUSIVE
