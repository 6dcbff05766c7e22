import shutil

import pytest
from click.testing import CliRunner

from sugar_cli.lab.store.records import find_record, read_plot_data, trial_ids
from tests.lab.project import Project, probe
from tools.pack import main


def pack(project, status=0):
    done = CliRunner().invoke(main, ["--results", str(project.results.parent)])
    assert done.exit_code == status, done.output
    return done.output


def search(project, *values):
    project.write(probe(search=[{"grid": {"x": list(values)}}]), seeds=[0])
    project.run_here()
    return [fit[0] for fit in project.fits()]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_a_run_resumes_from_a_pack_and_the_next_pack_follows_it(project):
    assert search(project, 0.7, 0.2, 0.1) == [0.7, 0.2, 0.1]
    ids = {float(row["x"]): row["trial_id"] for row in project.rows()}
    winner, rows = find_record(project.results, ids[0.7]), project.rows()
    assert "3 records kept, 0 dropped" in pack(project)
    assert not (project.results / "records").exists()
    assert find_record(project.results, ids[0.7]) == winner
    assert read_plot_data(project.results, ids[0.2]) == {}

    packed = (project.results / "records.jsonl.xz").read_bytes()
    project.rerun()
    pack(project)
    assert (project.rows(), (project.results / "records.jsonl.xz").read_bytes()) == (rows, packed)

    # The former loser now wins, so it is trained again for its test mistakes.
    project.write(probe(search=[{"grid": {"x": [0.2, 0.1]}}]), seeds=[0])
    assert "1 trial done, 1 left" in project.run_here("--dry-run").stdout
    assert search(project, 0.2, 0.1, 0.0) == [0.0, 0.2]
    assert "3 records kept, 1 dropped" in pack(project)
    assert trial_ids(project.results) == {row["trial_id"] for row in project.rows()}
    assert "test_mistakes" in read_plot_data(project.results, ids[0.2])


def test_nothing_is_packed_while_a_listed_record_is_missing(project):
    search(project, 0.7)
    shutil.rmtree(project.results / "records")
    assert "has no record of it" in pack(project, status=1)
    assert not (project.results / "records.jsonl.xz").exists()
