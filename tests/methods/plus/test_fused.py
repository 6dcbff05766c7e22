"""The step in one compiled call, against the step that the other tests check."""

import numpy as np
import pytest

from sugar_cli.methods.plus.fused import FusedTrainer
from sugar_cli.methods.plus.settings import PlusSettings
from sugar_cli.methods.plus.step import PlusTrainer
from sugar_cli.methods.traits import Traits
from tests.methods.problems import blobs, few_labels, train


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"masking": 0.2, "field": 5, "class_weight": "balanced"},
        {"adversarial": 0, "pair_weight": 0, "widths": (9, 70)},
    ],
)
def test_it_learns_exactly_what_the_separate_calls_do(monkeypatch, settings):
    problem, settings = few_labels(blobs(noise=0.8), 31), settings | {"steps": 30, "neighbours": 0}
    with monkeypatch.context() as patched:
        patched.delattr(PlusTrainer, "step")
        fused = train("sugar-plus", problem, **settings)[-1]
    monkeypatch.setattr(FusedTrainer, "step", PlusTrainer.step)
    np.testing.assert_equal(fused.arrays, train("sugar-plus", problem, **settings)[-1].arrays)


def test_it_leaves_other_networks_to_the_separate_calls():
    def suits(dtype=np.float32, **settings):
        resolved = PlusSettings(**settings).resolve(Traits(100, 5, 20, 0, True))
        return FusedTrainer.suits(resolved, np.zeros((100, 5), dtype))

    assert suits()
    assert not suits(np.float64)
    assert not suits(widths=(8,))
    assert not any(suits(**{name: 1}) for name in ("batch_norm", "learn_exponent"))
