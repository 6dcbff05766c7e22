"""The peers of `make bench` learn what our steps learn. `make test-peers` runs these tests."""

import pytest

from benchmarks.steps import CASES, papers, torch_compiled, torch_manual, torch_plus


@pytest.mark.parametrize("name", [name for name in CASES if not name.endswith("-b100")])
def test_the_peers_give_our_numbers(name):
    case = CASES[name]()
    case.peers.pop(torch_compiled.NAME, None)  # it takes too long to compile
    case.require_agreement()


def strong_sugar(**changes):
    """At the paper's settings, the bridge and the projection do less than rounding does."""
    settings = {"widths": (50,), "alpha": 0.2, "epsilon": 0.003, "pretrain_rate": 0.01}
    return papers.sugar_step(3, **settings | changes)


def test_the_manual_sugar_has_our_projection_and_bridge():
    strong_sugar().require_agreement(steps=20)


def test_a_peer_with_other_maths_is_refused(monkeypatch):
    monkeypatch.setattr(torch_plus, "TEMPERATURE", 0.25)
    with pytest.raises(ArithmeticError, match="torch-manual differs"):
        CASES["plus-step-narrow"]().require_agreement()
    monkeypatch.setattr(torch_manual.ManualSugar, "ascend", lambda *_: None)
    with pytest.raises(ArithmeticError, match="torch-manual differs"):
        strong_sugar().require_agreement(steps=20)
