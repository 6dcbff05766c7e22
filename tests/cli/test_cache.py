"""`sugar cache`."""

import os

from tests.lab.project import SMALL, Project


def test_the_cache_is_shown_and_cleared_and_no_result_is_lost(tmp_path):
    project = Project(tmp_path)
    assert "0 stages, 0.0 MB" in project.call("cache").stdout
    project.write("sugar-2", settings=SMALL)
    project.run_here()
    assert "2 stages" in project.call("cache").stdout

    abandoned, in_use = (tmp_path / f"results/.stages/.{name}.partial" for name in "ab")
    abandoned.write_bytes(bytes(1_000_000))
    os.utime(abandoned, (0, 0))
    in_use.touch()
    assert "Removed 3 stages, 1.0 MB" in project.call("cache", "--clear").stdout
    assert list(project.stamps(".stages/*")) == [in_use]
    project.rerun()
