"""The race that chooses the noise, the fields and the exponent."""

import numpy as np
import pytest

from sugar_cli.methods.base import Streams
from sugar_cli.methods.plus import race
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.training import PlusTraining
from sugar_cli.methods.registry import build
from sugar_cli.methods.traits import Traits
from tests.methods.problems import blobs, train


def test_a_later_runner_must_lead_clearly():
    def wrong(count):
        return np.arange(100) < count

    # A lead of n, on n rows where two runners differ, is √n standard errors.
    assert race.winner([wrong(30), wrong(21), wrong(40)]) == 0
    assert race.winner([wrong(30), wrong(20), wrong(19)]) == 1
    assert race.winner([wrong(30), wrong(20), wrong(10)]) == 2


def test_the_runners_never_see_the_rows_that_judge_them():
    heat, held_out = race.heat_of(blobs(), np.random.default_rng(0))
    seen, judging = ({row.tobytes() for row in x} for x in (heat.x, held_out.x))
    assert (len(seen), len(judging), len(seen | judging), len(heat.valid)) == (160, 40, 200, 0)


def test_there_is_a_race_only_on_wide_and_well_labelled_rows_with_its_settings_open():
    assert PlusSettings().races(Traits(1000, 300, 500, 0, True))
    assert not PlusSettings(masking=0.1).races(Traits(1000, 300, 500, 0, True))
    for traits in (1001, 300, 500, 0, True), (500, 200, 500, 0, True), (500, 300, 500, 0, False):
        assert not PlusSettings().races(Traits(*traits))


def test_the_winner_is_trained_and_reported(monkeypatch):
    problem, small = blobs(rows=500, features=240), {"widths": (16, 8), "steps": 60}
    assert build("sugar-plus", small).suited_to_table(problem).masking is None
    monkeypatch.setattr(race, "winner", lambda mistakes: 1)
    raced = train("sugar-plus", problem, neighbours=0, **small)[-1]
    assert (raced.metrics["raced_masking"], raced.metrics["raced_field"]) == (0, 60)
    assert raced.metrics["exponent"] == 1
    assert np.mean(raced.predict(problem.valid.x) != problem.valid.y) < 0.05


@pytest.mark.parametrize(
    ("place", "asked", "expected"),
    [
        (0, {}, (False, 0.2, 2)),
        (0, {"long": True}, (True, 0, 4)),
        (1, {"long": True}, (False, 0, 2)),
        (1, {"long": True, "hard_rows": 0.1}, (True, 0, 4)),
    ],
)
def test_long_normalises_the_network_unless_fine_detail_won(place, asked, expected):
    problem, stage = blobs(rows=500, features=240), PlusTraining(**asked)
    won = race.runners(stage.suited_to(problem))[place]
    settled = stage._after_race(problem, won).suited_to(problem)
    assert (settled.batch_norm, settled.masking, len(settled.widths)) == expected
    assert (settled.field, settled.steps) == (60, 6000 if asked else 3000)


def test_a_model_whose_network_the_race_chose_is_restored():
    problem = blobs(rows=500, features=240)
    method = build("sugar-plus", {"long": True, "steps": 30}).for_table(problem)
    assert (method.widths, method.batch_norm, method.steps) == (None, None, 30)
    assert method.main_settings(labelled=True) == ("steps",)
    outcome = method.stages()[-1].run(problem, {}, Streams.of(0, 0))
    restored = method.restore(method.model_dump(mode="json"), outcome.arrays)
    np.testing.assert_array_equal(restored.predict(problem.x), outcome.predict(problem.x))
