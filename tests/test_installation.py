"""The package as users get it: built from what git holds, and run outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sugar_cli import __version__
from sugar_cli.cli.main import main
from sugar_cli.lab.store.archive import read_archive

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_help_loads_no_numerical_library():
    code = (
        "import sys; from sugar_cli.cli.main import main\n"
        "for command in [], *([name] for name in main.commands):\n"
        "    main([*command, '--help'], standalone_mode=False)\n"
        "print('loaded:', *sorted({'numpy', 'scipy', 'pandas', 'numba'} & set(sys.modules)))"
    )
    assert python("-c", code).splitlines()[-1] == "loaded:"


def test_a_worker_starts_without_the_libraries_that_few_trials_need():
    code = "import sys, sugar_cli.lab.execute.local; print(*sys.modules)"
    assert not {"pandas", "pyarrow", "sklearn", "numba"} & set(python("-c", code).split())


def test_help_lists_each_command_under_its_job():
    text = CliRunner().invoke(main, ["--help"]).stdout
    papers, own_table = text.partition("Reproduce the papers:")[2].split("Train on your own table:")
    assert all(f"\n  {name} " in papers + own_table for name in main.commands)
    assert "\n  run " in papers
    assert "\n  fit " in own_table


@pytest.mark.parametrize("name", main.commands)
def test_every_commands_help_has_an_example(name):
    assert f"sugar {name}" in main.commands[name].help.partition("Example")[2]


def test_a_wheel_carries_every_module_spec_and_table(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in "sugar_cli", "experiments", "results/reference/embed-sequence":
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__py*"))
    for name in "setup.cfg", "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)

    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}

    specs = {"specs" / path for path in files(source / "experiments")}
    reference = {"reference" / path for path in files(source / "results/reference")}
    expected = files(source / "sugar_cli") | specs | reference
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--no-compile"
    python("-m", "pip", "install", *offline, "--target", site, source)
    assert files(site / "sugar_cli") == expected
    assert Path("py.typed") in expected
    assert list(site.glob("*.dist-info/**/LICENSE"))


def test_the_citation_names_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


def test_the_constraints_are_the_versions_that_made_the_reference_results():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    assert len(pins) == 4
    for folder in (ROOT / "results/reference").iterdir():
        for line in read_archive(folder).values():
            assert pins.items() <= json.loads(line)["provenance"].items(), folder
