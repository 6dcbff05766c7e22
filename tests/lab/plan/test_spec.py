"""What a spec may say, and how one that says something else is refused before any work."""

import re
from pathlib import Path

import pytest

from sugar_cli.lab.runner import load_experiments

ROOT = Path(__file__).parents[3]
START = "datasets: [rectangles]\n"
BOMB = "a: &a [1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{b}: &{b} [{', '.join([f'*{a}'] * 9)}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)
HUNDRED = list(range(1, 101))


def entry(keys, method="sugar"):
    return f"{START}methods: [{{method: {method}, {keys}}}]"


def top(keys):
    return f"{START}methods: [sugar]\n{keys}"


REFUSALS = {
    "empty": ("", "methods: this key is required"),
    "not a mapping": ("- a\n", "should be keys with values"),
    "syntax": (top("seeds: [0"), "line 3"),
    "tab": (top("settings:\n\tl1: 0"), "Indent with spaces"),
    "capitals": (START + "methods: [SUGAR-3]", "Did you mean 'sugar-3'?"),
    "repeated": (top("seeds: [0]\nseeds: [1]"), "line 4: the key 'seeds' is repeated"),
    "unknown": (top("seed: [0]"), "seed: unknown key. Did you mean 'seeds'?"),
    "unknown and empty": (top("setings:"), "Did you mean 'settings'?"),
    "misplaced": (top("search: []"), "search: this key is not allowed here"),
    "colon": (top("title: Table 3: mine"), "colon in quotes"),
    "stray setting": (top("labels: 100"), "'labels' is a setting. Put it under `settings`"),
    "method as a key": (START + "methods: [{nnet: {widths: 5}}]", "written `method: nnet`"),
    "class alone": (START + "methods: [SVC]", "such as sklearn.svm.SVC"),
    "no datasets": ("methods: [sugar]", "datasets: this key is required"),
    "dataset": ("datasets: [rectangle]\nmethods: [sugar]", "Did you mean 'rectangles'?"),
    "per dataset": (top("per_dataset: {convx: {}}"), "Did you mean 'convex'?"),
    "method": (START + "methods: [suger-3]", "methods[0].method: no method is called"),
    "setting": (entry("settings: {alpah: 1}"), "settings.alpah: the method has no such setting"),
    "nobody's setting": (START + "methods: [nnet, ae]\nsettings: {alpha: 1}", "no method has any"),
    "other profile": (top("profiles: {quick: {settings: {l2: 1}}}"), "profiles.quick.settings.l2"),
    "other profile's value": (
        top("profiles: {quick: {settings: {alpha: 2}}}"),
        "profiles.quick.settings.alpha: should be less",
    ),
    "profile's entry": (top("profiles: {quick: {methods: {suga: {}}}}"), "Did you mean 'sugar'?"),
    "range": (entry("settings: {alpha: 1.5}"), "methods[0].settings.alpha: should be less than"),
    "swept range": (top("sweep: {l1: [0, -1]}"), "sweep.l1: should be greater"),
    "searched range": (
        entry("search: [{grid: {l1: [0]}}, {bisect: {alpha: [0, 2]}}]"),
        "methods[0].search[1].bisect.alpha",
    ),
    "drawn range": (
        entry("search: [{random: {alpha: {log: [0.1, 1.01]}}, trials: 1}]"),
        "search[0].random.alpha",
    ),
    "boolean": (entry("settings: {alpha: true}"), "should be a number"),
    "infinite": (entry("settings: {l1: 1e999}"), "l1"),
    "combination": (entry("settings: {decoder: linear}"), "a linear decoder needs"),
    "depth": (entry("settings: {widths: 5}", "sugar-3"), "needs 3 `widths`"),
    "labels": (top("settings: {labels: 0}"), "settings.labels: should be greater"),
    "seed twice": (top("seeds: [1, 1]"), "seeds: 1 is listed twice"),
    "seed count": (top("seeds: 3"), "should be a list"),
    "entry twice": (START + "methods: [nnet, nnet]", "nnet on rectangles is there twice"),
    "two kinds": (entry("search: [{grid: {l1: [0]}, bisect: {alpha: [0, 1]}}]"), "exactly one"),
    "no trials": (entry("search: [{random: {l1: [0]}}]"), "go together"),
    "searched rows": (entry("search: [{grid: {test_rows: [5]}}]"), "swept, but not searched"),
    "swept and searched": (
        entry("sweep: {l1: [0]}, search: [{grid: {l1: [1]}}]"),
        "both swept and searched",
    ),
    "source": (entry("selection_from: sugr"), "Did you mean 'sugar'?"),
    "cycle": (entry("selection_from: sugar"), "leads back"),
    "source's axis": (
        START + "methods: [{method: sugar, sweep: {l1: [0]}}, {method: ae, selection_from: sugar}]",
        "selects for each value of l1",
    ),
    "table": (top("table: {row: method}"), "Did you mean 'rows'?"),
    "table's column": (top("table: {rows: alfa}"), "no column 'alfa'. Did you mean 'alpha'?"),
    "baseline": (top("table: {baseline: suger}"), "table.baseline: no entry is called 'suger'"),
    "grid limit": (
        entry(f"search: [{{grid: {{l1: {HUNDRED}, epsilon: {HUNDRED}, patience: {HUNDRED}}}}}]"),
        "limit of 100,000 trials",
    ),
    "sweep limit": (
        top(f"seeds: {HUNDRED}\nsweep: {{l1: {HUNDRED}, epsilon: {HUNDRED}}}"),
        "limit of 100,000 trials",
    ),
    "size limit": (top("#" * 300_000), "limit of 256 KiB"),
    "depth limit": ("[" * 100_000, "limit of 20"),
    "alias limit": (BOMB, "aliases expand past"),
    "recursive alias": ("a: &a [*a]", "needs a whole anchor"),
    "python tag": ("title: !!python/name:os.getcwd", "could not determine a constructor"),
    "missing file": (START + "methods: [absent.py:A]", "cannot load absent.py:A"),
    "missing class": (START + "methods: [probe.py:Prob]", "Did you mean 'Probe'?"),
    "no class": (START + "methods: [probe.py]", "name the class too"),
    "no estimator": (START + "methods: [pathlib.Path]", "not a class with `fit`"),
    "estimator's range": (
        entry("settings: {n_neighbors: 0}", "sklearn.neighbors.KNeighborsClassifier"),
        "methods[0].settings.n_neighbors",
    ),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_bad_spec_is_refused_before_any_work(project, case):
    text, message = REFUSALS[case]
    project.write("nnet", name="sound")
    (project.folder / "study.yaml").write_text(text)
    error = project.call("run", "sound.yaml", "study.yaml", status=1).stderr
    assert "study.yaml" in error
    assert message in error
    assert not (project.folder / "results").exists()


def plan(project, text, profile="paper", changes=()):
    path = project.folder / "study.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    [experiment] = load_experiments([str(path)], profile, changes, (), Path("data"), Path("out"))
    return experiment.cells


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_read_as_a_person_means_them(project, encoding):
    text = entry("variant: no, seeds: [010], settings: {epsilon: 1e-6, labels: 1_000}")
    [cell] = plan(project, f"{text}\nsweep:\ntitle: é\n".replace("\n", "\r\n").encode(encoding))
    assert (cell.entry.variant, cell.seeds) == ("no", [10])
    assert cell.given == {"epsilon": 1e-6, "labels": 1000}


LAYERED = """
datasets: [rectangles, convex]
seeds: [0, 1]
settings: {patience: 1, l1: 0.5}
sweep: {alpha: [0.1, 0.2]}
per_dataset: {convex: {settings: {patience: 2}, seeds: [7]}}
methods:
  - nnet
  - &plain {method: sugar, settings: {alpha: 1}, datasets: [convex, mnist]}
  - {<<: *plain, variant: v, per_dataset: {convex: {settings: {patience: 3}}}}
profiles:
  quick:
    datasets: [convex]
    seeds: [5]
    settings: {patience: 4}
    methods:
      nnet: {datasets: []}
      sugar: {sweep: {l1: [0, 1]}}
      sugar/v: {settings: {patience: 5, l1: 2}}
"""


def listed(cells):
    return [(cell.dataset, cell.entry.label, cell.seeds, cell.given) for cell in cells]


def test_the_more_specific_part_of_a_spec_wins(project):
    assert listed(plan(project, LAYERED)) == [
        ("rectangles", "nnet", [0, 1], {"patience": 1}),
        ("convex", "nnet", [7], {"patience": 2}),
        ("convex", "sugar", [7], {"patience": 2, "l1": 0.5, "alpha": 1}),
        ("convex", "sugar/v", [7], {"patience": 3, "l1": 0.5, "alpha": 1}),
        ("mnist", "sugar", [0, 1], {"patience": 1, "l1": 0.5, "alpha": 1}),
        ("mnist", "sugar/v", [0, 1], {"patience": 1, "l1": 0.5, "alpha": 1}),
    ]


def test_a_profile_overrides_the_spec_and_set_overrides_the_profile(project):
    assert listed(plan(project, LAYERED, "quick")) == [
        ("convex", "sugar", [5], {"patience": 4, "l1": 0, "alpha": 1}),
        ("convex", "sugar", [5], {"patience": 4, "l1": 1, "alpha": 1}),
        ("convex", "sugar/v", [5], {"patience": 5, "l1": 2, "alpha": 1}),
    ]
    assert listed(plan(project, LAYERED, "quick", [("l1", "1e-3"), ("seeds", "[8, 9]")])) == [
        ("convex", "sugar", [8, 9], {"patience": 4, "l1": 1e-3, "alpha": 1}),
        ("convex", "sugar/v", [8, 9], {"patience": 5, "l1": 1e-3, "alpha": 1}),
    ]


def test_the_spec_in_the_manual_is_valid(project):
    [text] = re.findall(r"```yaml\n(title.*?)```", (ROOT / "docs/experiments.md").read_text(), re.S)
    assert len(plan(project, text, "search")) == 16
    assert len(plan(project, text, "quick")) == 12
