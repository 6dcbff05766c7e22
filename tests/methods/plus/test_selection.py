"""The pilot runs that choose the noise, the fields and the exponent."""

import numpy as np
import pytest

from sugar_cli.methods.base import Streams
from sugar_cli.methods.plus import selection
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.registry import build
from sugar_cli.methods.traits import Traits
from tests.methods.problems import blobs, train


def test_a_later_candidate_must_lead_clearly():
    def wrong(count):
        return np.arange(100) < count

    # A lead of n, on n rows where two candidates differ, is √n standard errors.
    assert selection.best_candidate([wrong(30), wrong(21), wrong(40)]) == 0
    assert selection.best_candidate([wrong(30), wrong(20), wrong(19)]) == 1
    assert selection.best_candidate([wrong(30), wrong(20), wrong(10)]) == 2


def test_pilot_runs_never_see_the_held_out_rows():
    pilot, held_out = selection.holdout_split(blobs(), np.random.default_rng(0))
    seen, judging = ({row.tobytes() for row in x} for x in (pilot.x, held_out.x))
    assert (len(seen), len(judging), len(seen | judging), len(pilot.valid)) == (160, 40, 200, 0)


def test_there_are_pilot_runs_only_on_wide_and_well_labelled_rows_with_its_settings_open():
    assert PlusSettings().uses_pilot_runs(Traits(1000, 300, 500, 0, True))
    assert not PlusSettings(masking=0.1).uses_pilot_runs(Traits(1000, 300, 500, 0, True))
    assert not PlusSettings(batch_norm=True).uses_pilot_runs(Traits(1000, 300, 500, 0, True))
    for traits in (1001, 300, 500, 0, True), (500, 200, 500, 0, True), (500, 300, 500, 0, False):
        assert not PlusSettings().uses_pilot_runs(Traits(*traits))


def test_the_best_candidate_is_trained_and_reported(monkeypatch):
    problem, small = blobs(rows=500, features=240), {"widths": (16, 8), "steps": 60}
    assert build("sugar-plus", small).resolve_for_table(problem).masking is None
    monkeypatch.setattr(selection, "best_candidate", lambda mistakes: 1)
    outcome = train("sugar-plus", problem, neighbours=0, **small)[-1]
    assert (outcome.metrics["raced_masking"], outcome.metrics["raced_field"]) == (0, 60)
    assert outcome.metrics["exponent"] == 1
    assert np.mean(outcome.predict(problem.valid.x) != problem.valid.y) < 0.05


@pytest.mark.parametrize("long", [False, True])
def test_only_warped_defaults_come_first_and_only_they_are_normalised(long):
    def resolved(warp):
        data = Traits(500, 240, 500, 0, True)
        asked = (PlusSettings(warp=warp, long=long, **c) for c in selection.candidates(warp > 0))
        return [each.resolve(data) for each in asked]

    assert [each.field for each in resolved(0)] == [60, 60, 0]
    warped = resolved(0.1)
    assert [(each.field, each.batch_norm) for each in warped] == [(0, True), *[(60, False)] * 2]
    assert {each.steps for each in warped} == {6000 if long else 3000}


def test_a_model_whose_network_pilot_runs_chose_is_restored():
    problem = blobs(rows=500, features=240)
    method = build("sugar-plus", {"long": True, "steps": 30}).for_table(problem)
    assert (method.widths, method.batch_norm, method.steps) == (None, None, 30)
    assert method.main_settings(labelled=True) == ("steps",)
    outcome = method.stages()[-1].run(problem, {}, Streams.of(0, 0))
    restored = method.restore(method.model_dump(mode="json"), outcome.arrays)
    np.testing.assert_array_equal(restored.predict(problem.x), outcome.predict(problem.x))
