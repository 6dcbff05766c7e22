from pathlib import Path

from sugar_cli.lab.store.tuning import (
    SelectedOn,
    TuningCaveat,
    describe_caveats,
    read_caveats,
    write_caveats,
)

STORED = Path(__file__).with_name("fixtures") / "tuning-1"
REBUILT = SelectedOn(dataset="mnist-rot", origin="rebuilt")
BORROWED = TuningCaveat(
    profile="paper", method="sugar-3", dataset="mnist-rot", borrowed_from=REBUILT
)
UNTUNED = TuningCaveat(profile="quick", method="nnet/wide", dataset="convex")


def test_format_1_is_read_and_written(tmp_path):
    assert (read_caveats(STORED, "paper"), read_caveats(STORED, "quick")) == ([BORROWED], [UNTUNED])
    write_caveats(tmp_path, [BORROWED, UNTUNED])
    assert (tmp_path / "tuning.json").read_text() == (STORED / "tuning.json").read_text()
    write_caveats(tmp_path, [])
    assert read_caveats(tmp_path, "paper") == list(tmp_path.iterdir()) == []


def test_sets_with_the_same_methods_are_listed_together():
    pairs = ("rbm", "a"), ("gsm", "a"), ("gsm", "b"), ("rbm", "c"), ("gsm", "c")
    caveats = [TuningCaveat(profile="paper", method=method, dataset=name) for method, name in pairs]
    assert describe_caveats([*caveats, BORROWED]) == [
        "Settings are untuned for gsm, rbm on a, c; gsm on b.",
        "Settings selected on mnist-rot (rebuilt) were borrowed for sugar-3 on mnist-rot.",
    ]
