import pytest

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.report.results.runs import load_run
from sugar_cli.lab.report.results.trials import read_trials
from tests.lab.report.synthetic import HOSTILE, rows, run_of, write_trials

TABLE = rows("sugar", 4.25, 4.75, epsilon=1e-6, shuffle_labels=False)


@pytest.fixture
def path(tmp_path):
    return write_trials(tmp_path, TABLE)


def test_a_file_saved_again_by_a_spreadsheet_reads_the_same(path):
    before = read_trials(path)
    text = path.read_text().replace(",True", ",TRUE").replace(",False", ",FALSE")
    lines = [line + "," for line in text.replace(",1e-06", ",1.00E-06").splitlines()]
    path.write_bytes("\r\n".join([*lines, ",,,,", ""]).encode("utf-8-sig"))
    assert read_trials(path) == before
    assert before[1].error == 4.75
    assert before[0].extra == {"epsilon": 1e-6, "shuffle_labels": "false"}


def test_guarded_text_is_read_as_it_was_typed(tmp_path):
    assert read_trials(write_trials(tmp_path, rows(HOSTILE, 1)))[0].method == HOSTILE


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: b"", "no header"),
        (lambda text: text[:-30], "line 3 has"),
        (lambda text: text.replace(b",", b";"), "not separated by commas"),
        (lambda text: text.decode().encode("utf-16"), "not UTF-8"),
        (lambda text: text.replace(b"test_error", b"error"), "no column test_error"),
        (lambda text: text.replace(b",epsilon", b",seed"), "repeats the column seed"),
        (lambda text: text.replace(b"4.75,4.75", b'4.75,"4,75"'), "line 3, test_error is '4,75'"),
        (lambda text: text.replace(b"4.75,4.75", b"4.75,475"), "line 3, test_error is '475'"),
        (lambda text: text.replace(b"4.75,4.75", b"4.75,"), "line 3, a selected, ok trial needs"),
        (lambda text: text.replace(b",ok,", b",fine,"), "line 2, status is 'fine'"),
    ],
)
def test_damage_is_named(path, damage, cause):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SugarError, match=rf"trials\.csv: .*{cause}"):
        read_trials(path)


def test_paper_is_preferred_and_profiles_are_never_mixed(tmp_path):
    write_trials(
        tmp_path, rows("a", 9, profile="quick") + rows("b", 8, profile="quick") + rows("a", 2)
    )
    run = load_run(tmp_path)
    assert (run.cell(method="a").error, run.cell(method="b").status) == (2, "not run")
    assert "--profile draws quick" in run.notices[0]
    assert load_run(tmp_path, "quick").cell(method="a").error == 9
    assert load_run(tmp_path, "search") is None


def test_a_profile_that_was_all_skipped_does_not_hide_one_that_ran(tmp_path):
    skipped = rows("a", None, status="skipped", selected=False)
    write_trials(tmp_path, skipped)
    assert load_run(tmp_path).profile == "paper"
    write_trials(tmp_path, skipped + rows("a", 9, profile="quick"))
    assert load_run(tmp_path).profile == "quick"


def test_results_on_a_substitute_are_not_passed_off_as_the_originals(tmp_path):
    write_trials(tmp_path, rows("a", 9, data_origin="rebuilt") + rows("b", 2))
    run = load_run(tmp_path)
    assert (run.origins, run.cell(method="a").status) == ({"mnist": "original"}, "not run")
    assert "rebuilt data are left out" in run.notices[0]


def test_only_the_selected_setting_counts():
    assert run_of(rows("a", 5, 7, rate=1.0) + rows("a", 1, 1, selected=False)).cell().error == 6
    assert run_of(rows("a", 5, rate=1.0) + rows("a", 1, rate=2.0)).cell().status == "ambiguous"
