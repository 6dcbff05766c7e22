"""Searches, and the selection that they leave for other profiles."""

import shutil

import numpy as np
import pytest

from sugar_cli.core.dataset import Split
from tests.lab.project import SMALL, probe, splits

PROFILES = {"quick": {"seeds": [0], "settings": {"y": 0.25}}}


def test_rounds_build_on_each_other_and_only_the_winner_gets_more_seeds(project):
    rounds = [{"grid": {"y": [0.2, 0.1]}}, {"bisect": {"x": [0, 1]}}]
    project.write(probe(settings={"x": 0.4}, search=rounds), seeds=[3, 4])
    assert "x=0.6875 y=0.1" in project.run_here().stdout
    bisection = [0.25, 0.5, 0.75, 0.625, 0.875, 0.6875, 0.8125]
    assert [fit[:3] for fit in project.fits()] == [
        *((0.4, y, 3) for y in (0.2, 0.1)),
        *((x, 0.1, 3) for x in bisection),
        (0.6875, 0.1, 4),
    ]
    chosen = project.rows(selected="true")
    assert [(row["x"], row["seed"]) for row in chosen] == [("0.6875", "3"), ("0.6875", "4")]
    assert len({row["setting_id"] for row in chosen}) == 1
    assert len(project.rows(selected="false")) == 8


def test_finalists_are_compared_on_their_mean_over_the_seeds(project):
    # The second round repeats a candidate, which must not take two places.
    rounds = [[{"grid": {"x": [0.5, 0.55, 0.6, 0.7]}}], {"grid": {"x": [0.7]}}]
    project.write(probe(settings={"trouble": "luck"}, search=rounds), seeds=[0, 1, 2], finalists=3)
    project.run_here()
    assert {row["x"] for row in project.rows(seed="2")} == {"0.7", "0.6", "0.55"}
    assert [row["x"] for row in project.rows(selected="true")] == ["0.55"] * 3
    assert project.selected()[0]["valid_error"] == pytest.approx((15 + 5 + 5) / 3)


def test_random_draws_are_seeded_and_more_trials_keep_the_earlier_ones(project):
    def draws(trials, seed):
        space = {"x": {"log": [0.01, 1]}, "y": [0, 0.1]}
        project.write(probe(search=[{"random": space, "trials": trials}]), seeds=[seed])
        project.run_here()
        return [fit[:2] for fit in project.fits()]

    first, more, other = draws(8, 0), draws(10, 0), draws(8, 1)
    assert (len(set(first)), len(more)) == (8, 2)
    assert all(0.01 <= x <= 1 for x, _ in first)
    assert {y for _, y in first} == {0, 0.1}
    assert not set(first) & set(other)


def test_scrambling_the_test_labels_changes_no_choice(project):
    train, valid, test = splits(noise=0.3)
    rounds = [
        {"grid": {"finetune_rate": [0.01, 0.3, 1]}},
        {"bisect": {"alpha": [0, 1]}},
        {"random": {"pretrain_rate": {"log": [0.01, 1]}}, "trials": 3},
    ]
    project.write({"method": "sugar-1", "settings": SMALL, "search": rounds})
    found = []
    for labels in (test.y, np.random.default_rng(0).permutation(test.y)):
        project.save("rectangles", parts=[train, valid, Split(test.x, labels)])
        project.run_here()
        found.append((project.selected(), project.rows()))
    (choice, rows), (scrambled_choice, scrambled_rows) = found

    def column(rows, *names):
        return [[row[name] for name in names] for row in rows]

    assert choice == scrambled_choice
    names = "setting_id", "valid_error", "selected", "metric_best_epoch"
    assert column(rows, *names) == column(scrambled_rows, *names)
    assert len({row["valid_error"] for row in rows}) > 3
    assert column(rows, "test_error") != column(scrambled_rows, "test_error")


def test_paper_reuses_the_search_and_quick_overlays_its_choice(project):
    rounds = [{"grid": {"x": [0.5, 0.7]}}, {"grid": {"y": [0.3]}}]
    project.write(probe(search=rounds), seeds=[0, 1], sweep={"labels": [30, 60]}, profiles=PROFILES)
    assert project.call("run", "study.yaml", "--dry-run").stderr.splitlines() == [
        "study: Settings are untuned for Probe on rectangles.",
        "study: To select them on this data: sugar run study.yaml --profile search",
    ]
    project.run_here("--profile", "search")
    # The second round found nothing better, so y stays at its default.
    assert [(c["at"], c["data_origin"], c["settings"]) for c in project.selected()] == [
        ({"labels": count}, "original", {"x": 0.7, "y": 0}) for count in (30, 60)
    ]
    assert project.rerun().stderr == ""
    assert {row["trial_id"] for row in project.rows(profile="paper")} == {
        row["trial_id"] for row in project.rows(profile="search", selected="true")
    }
    project.fits()
    project.run_here("--profile", "quick")
    assert [fit[:3] for fit in project.fits()] == [(0.7, 0.25, 0)] * 2
    assert [len(project.rows(profile=name)) for name in ("search", "paper", "quick")] == [8, 4, 2]


def test_a_shipped_selection_is_used_and_its_origin_is_checked(project):
    project.save("rectangles", "stand-in")
    project.write(probe(search=[{"grid": {"x": [0.1, 0.6]}}]), profiles=PROFILES)
    project.run_here("--profile", "search")
    shutil.move(project.results / "selected.yaml", project.folder / "study.selected.yaml")
    project.save("rectangles", "original", splits(seed=1))
    project.fits()
    assert "selected on rectangles (stand-in) were borrowed for Probe" in project.run_here().stderr
    assert [fit[0] for fit in project.fits()] == [0.6]
    project.run_here("--profile", "search")
    assert [fit[0] for fit in project.fits()] == [0.1]
    assert project.rerun().stderr == ""


def test_only_updates_its_own_choices_and_set_updates_none(project):
    def write(values):
        rounds = [{"grid": {"x": values}}]
        project.write(*(probe(name=name, search=rounds) for name in "ab"), profiles=PROFILES)

    write([0.1, 0.2])
    project.run_here("--profile", "search")
    write([0.1, 0.2, 0.6])
    project.run_here("--profile", "search", "--only", "method=b")
    choices = project.selected()
    assert [(c["method"], c["settings"]["x"]) for c in choices] == [("a", 0.2), ("b", 0.6)]
    assert (
        "leaves selected.yaml" in project.run_here("--profile", "search", "--set", "y=0.1").stderr
    )
    assert project.selected() == choices


def test_an_entry_takes_anothers_selection_but_keeps_its_own_settings(project):
    project.write(
        probe(name="tuned", selection_from="base", search=[{"grid": {"y": [0.05, 0]}}]),
        probe(name="base", search=[{"grid": {"x": [0.1, 0.6], "y": [0.1, 0.2]}}]),
        probe(name="base", variant="cut", selection_from="base", settings={"x": 0.3}),
        profiles={"quick": {"methods": {"base": {"datasets": []}}}},
    )

    def chosen(profile):
        rows = project.rows(profile=profile, selected="true")
        return [(row["method"], row["variant"], row["x"], row["y"]) for row in rows]

    project.run_here("--profile", "search")
    project.rerun()
    project.rerun("--profile", "quick")
    expected = [
        ("tuned", "", "0.6", "0"),
        ("base", "", "0.6", "0.1"),
        ("base", "cut", "0.3", "0.1"),
    ]
    assert chosen("search") == chosen("paper") == expected
    assert chosen("quick") == expected[:1]


def test_a_diverged_candidate_loses_and_is_not_run_again(project):
    project.write(probe(search=[{"grid": {"x": [-1, 0.2]}}]))
    assert "1 ok, 1 diverged" in project.run_here().stdout
    rows = [(row["status"], row["selected"], row["test_error"]) for row in project.rows()]
    assert rows == [("diverged", "false", ""), ("ok", "true", "50")]
    project.rerun()

    project.write(probe(search=[{"grid": {"x": [-1]}}]), probe(name="b", selection_from="Probe"))
    assert project.rerun(status=1).stderr.count("has no selection") == 2
    assert not project.rows(selected="true")
    assert project.selected() == []


def test_a_selection_that_the_grids_no_longer_hold_is_pointed_out(project):
    def write(xs, ys):
        rounds = [{"grid": {"x": xs}}, {"grid": {"y": ys}}]
        project.write(probe(search=rounds), profiles={"quick": {}})

    def doubted():
        return "from other grids" in project.run_here("--dry-run").stderr

    write([0.7], [5])
    project.run_here("--profile", "search")
    assert project.selected()[0]["settings"]["y"] != 5  # so it is the class's default
    assert not doubted()
    write([0.1, 0.7], [6])
    assert not doubted()
    write([0.1, 0.2], [5])
    assert doubted()


def test_an_earlier_default_of_a_setting_that_is_now_left_open_is_not_pointed_out(project):
    rounds = [{"grid": {"steps": [10]}}, {"grid": {"rate": [0.1]}}]
    project.write({"method": "sugar-plus", "search": rounds}, profiles={"quick": {}})
    choice = "method: sugar-plus, dataset: rectangles, data_origin: original, valid_error: 1"
    (project.folder / "study.selected.yaml").write_text(
        f"format: 1\nselected: [{{{choice}, settings: {{steps: 10, rate: 0.002}}}}]"
    )
    assert project.run_here("--dry-run").stderr == ""
