"""Effort follows a data set's origin, and borrowed or untuned settings are always disclosed."""

import shlex
import shutil

import pytest

from sugar_cli.lab.plan.spec_file import MAX_BYTES, SHIPPED_FOLDER
from sugar_cli.lab.store.plain_yaml import read_yaml, to_yaml
from sugar_cli.lab.store.tuning import describe_caveats, read_caveats
from tests.lab.data import samples
from tests.lab.project import SMALL, probe, splits

SEARCH = [{"grid": {"x": [0.1, 0.6]}}]
BENCHMARKS = [
    *("rectangles", "rectangles-images", "convex", "mnist-basic", "mnist-rot"),
    *("mnist-back-rand", "mnist-back-image", "mnist-rot-back-image"),
]


def caveats(folder, profile="paper"):
    return describe_caveats(read_caveats(folder, profile))


def test_effort_follows_the_origin(project):
    project.write(
        probe(seeds=[0, 1], search=SEARCH, per_origin={"stand-in": {"settings": {"y": 0.1}}}),
        per_origin={"stand-in": {"seeds": [5], "tune": False}},
    )
    project.save("rectangles", "stand-in")
    assert "untuned" in project.run_here().stdout
    assert [fit[:3] for fit in project.fits()] == [(0.7, 0.1, 5)]
    assert caveats(project.results) == ["Settings are untuned for Probe on rectangles."]

    project.save("rectangles", "original", splits(seed=1))
    project.run_here()
    assert [fit[:3] for fit in project.fits()] == [(0.1, 0, 0), (0.6, 0, 0), (0.6, 0, 1)]
    assert not caveats(project.results)

    # Results outlive their data.
    rows = project.rows()
    (project.folder / "data/cache/rectangles.dataset").unlink()
    project.rerun(status=1)
    assert project.rows() == rows


def test_an_original_borrows_until_the_named_command_is_run(project):
    sets = {"mnist-back-rand": "rebuilt", "mnist-back-image": "stand-in"}
    for seed, (name, origin) in enumerate(sets.items()):
        project.save(name, origin, splits(seed))
    project.write(
        probe(search=SEARCH),
        probe(name="follower", selection_from="Probe"),
        datasets=list(sets),
        per_origin={"stand-in": {"tune": False}},
        profiles={"quick": {}},
    )
    project.run_here("--profile", "search")
    assert [choice["dataset"] for choice in project.selected()] == ["mnist-back-rand"]

    project.save("mnist-back-image", "original", splits(seed=3))
    notice, advice = project.run_here().stderr.splitlines()[:2]
    borrowed = (
        "Settings selected on mnist-back-rand (rebuilt) were borrowed for "
        "Probe, follower on mnist-back-image."
    )
    assert (notice, caveats(project.results)) == (f"study: {borrowed}", [borrowed])
    assert [row["x"] for row in project.rows(profile="paper")] == ["0.6"] * 4
    command = advice.partition(": sugar ")[2]
    assert command == "run study.yaml --profile search --only dataset=mnist-back-image"
    project.call(*shlex.split(command))
    assert not caveats(project.results)


def test_a_search_that_a_profile_switches_off_is_marked(project):
    profiles = {"quick": {}, "bare": {"methods": {"Probe": {"search": []}}}}
    project.write(probe(search=SEARCH), profiles=profiles)
    for profile in profiles:
        assert "untuned" in project.run_here("--profile", profile).stdout
        assert caveats(project.results, profile) == [
            "Settings are untuned for Probe on rectangles."
        ]


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("datasets: [rectangles]\nmethods: [sugar-3]", "`extends: table3`"),
        (
            "extends: table3\ndatasets: [rectangles]\nmethods: [{method: rbm, variant: a}]",
            "m: rbm`",
        ),
        ("datasets: [rectangles]\nmethods: [{method: svm-rbf, settings: {c: 1, gamma: 1}}]", None),
        ("datasets: [rectangles]\nmethods: [{method: svm-rbf, search: [grid: {c: [1]}]}]", None),
    ],
)
def test_a_papers_method_on_its_defaults_is_pointed_out(project, text, cure):
    (project.folder / "study.yaml").write_text(text)
    notices = project.run_here("--dry-run").stderr
    assert cure in notices if cure else notices == ""


def test_from_the_original_archives_to_the_verdicts(project, monkeypatch):
    mirror, archive = project.folder / "mirror", samples.archive
    monkeypatch.setattr(samples, "archive", lambda name: archive(name, BENCHMARKS.index(name)))
    samples.write(mirror, samples.shrink_catalogue(monkeypatch))
    (project.folder / "data/cache/rectangles.dataset").unlink()
    project.call("fetch-data", *BENCHMARKS, "--mirror", str(mirror))

    for name, method in ("table3", "sugar-3"), ("beyond", "sugar-plus"):
        only = [word for dataset in BENCHMARKS for word in ("--only", f"dataset={dataset}")]
        plan = project.call("run", name, "--dry-run", *only)
        lines = [line.split() for line in plan.stdout.splitlines()]
        left = {line[0]: line[4] for line in lines if line[1:3] == ["original", method]}
        assert left == dict.fromkeys(BENCHMARKS, "3")
        assert "untuned" not in plan.stderr
        assert f"sugar run {name} --profile search --only dataset=" in plan.stderr

    # The shipped spec, with networks small enough for a test. With --set there is no verdict.
    spec = read_yaml(SHIPPED_FOLDER / "table3.yaml", MAX_BYTES)
    spec["profiles"]["paper"] = {"settings": SMALL}
    (project.folder / "table3.yaml").write_text(to_yaml(spec))
    shutil.copy(SHIPPED_FOLDER / "table3.selected.yaml", project.folder)
    project.call("run", "table3.yaml", "--only", "method=sugar-3", "--jobs", "1")
    [rebuilt] = [
        caveat.borrowed_from
        for caveat in read_caveats(project.folder / "results/table3", "paper")
        if caveat.dataset == "mnist-rot"
    ]
    assert str(rebuilt) == "mnist-rot (rebuilt)"
    drawn = project.call("plot", "table3").stdout
    report = (project.folder / "results/figures/report.html").read_text()
    assert "Means of 3 seeds" in drawn
    assert "(rebuilt) were borrowed for sugar-3" in report
    # Random pixels cannot reach the published error, and three seeds are enough to say so.
    assert "does not hold for SUGAR-3 in Table 3" in drawn
