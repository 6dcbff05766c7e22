"""The time left."""

from types import SimpleNamespace

from sugar_cli.lab import progress
from sugar_cli.lab.forecast import HANDOVER_SECONDS, Forecast


def test_a_method_that_states_no_cost_weighs_as_much_as_the_others(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr(progress, "stage_cost", lambda *_: SimpleNamespace(seconds=600))
    timed = Forecast(None, left=[None], seconds=600 + HANDOVER_SECONDS)
    untimed = Forecast(None, left=[None] * 2, seconds=2 * HANDOVER_SECONDS, untimed=2)
    shown = progress.Progress("study", [timed, untimed], 1)
    clock.monotonic = lambda: 300
    shown.stage_finished(None, 0)
    assert shown._status() == "study 0/3, 10 min left"
