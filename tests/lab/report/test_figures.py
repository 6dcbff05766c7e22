import numpy as np
import pytest
from matplotlib.text import Text

from sugar_cli.core.dataset import Split
from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.data.cache import save_dataset
from sugar_cli.lab.report.paper import published
from sugar_cli.lab.report.style import figure_style, render
from sugar_cli.lab.report.sugar.figure_audit import audit_figure
from sugar_cli.lab.report.sugar.figures_benchmarks import figure_8, figure_9
from sugar_cli.lab.report.sugar.figures_images import figure_4, figure_6
from sugar_cli.lab.report.sugar.figures_mnist import figure_5a, figure_5b, figure_5c, figure_7
from tests.lab.report.synthetic import HOSTILE, as_published, audit_rows, rows, run_of


@pytest.fixture(autouse=True)
def style():
    with figure_style():
        yield


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def curves(axes, style):
    return [list(line.get_ydata()) for line in axes.lines if line.get_linestyle() == style]


@pytest.mark.parametrize(
    ("draw", "name", "method"),
    [
        (figure_5a, "fig5a", "sugar"),
        (figure_5b, "fig5b", "ae"),
        (figure_5c, "fig5c", "sugar"),
        (figure_7, "fig7", "sugar-dae"),
    ],
)
def test_ours_is_solid_and_the_published_dashed(draw, name, method):
    figure = draw(run_of(as_published(lambda _, error: error + 5, profile="quick")[name]))
    theirs = published(name, method=method)
    assert theirs in curves(figure.axes[0], "--")
    assert pytest.approx([error + 5 for error in theirs]) in curves(figure.axes[0], "-")
    assert "quick (a reduced run" in words(figure)
    assert "mnist (original)" in words(figure)


def test_figure_7_draws_the_control_or_says_that_it_is_missing():
    table = as_published()["fig7"]
    assert "No auxiliary network, ours" in words(figure_7(run_of(table)))
    released = [row for row in table if "variant" not in row]
    assert "no auxiliary network was not run" in words(figure_7(run_of(released)))


@pytest.mark.parametrize("draw", [figure_5a, figure_5b, figure_5c, figure_7, figure_9])
def test_a_run_with_no_result_yet_shows_only_the_published(draw):
    figure = draw(run_of(rows("sugar", None, alpha=0.1, status="diverged", selected=False)))
    assert not any(curves(axes, "-") for axes in figure.axes)
    assert "ours (not run)" in words(figure)


def test_figures_8_and_9_label_each_sets_origin_and_gaps():
    table = rows("sugar-3", 20, 22, dataset="mnist-back-image")
    run = run_of(table, valid_curve=lambda trial: np.array([30, trial.error]))
    eight, nine = figure_8(run), figure_9(run)
    assert curves(eight.axes[6], "-") == [[30, 20], [30, 22]]
    assert curves(nine.axes[6], "-") == [[21]]
    for figure in (eight, nine):
        assert "mnist-back-image (stand-in)" in words(figure)
        assert words(figure).count("ours: not run") == 7


def test_figure_6_spreads_six_sparsities_of_one_seed():
    def filters(trial):
        return np.full((25, 784), 1 if trial.seed == 0 else -1, np.int8)

    figure = figure_6(run_of(as_published()["fig5c"], filters=filters))
    titles = [axes.get_title().split()[1] for axes in figure.axes]
    assert titles == ["0.7%,", "23.6%,", "41.1%,", "57.2%,", "68.5%,", "95.2%,"]
    assert {axes.images[0].get_array().mean() for axes in figure.axes} == {1}


@pytest.mark.parametrize(("draw", "name"), [(figure_6, "fig5c"), (figure_8, "table3")])
def test_figures_of_arrays_need_the_records(draw, name):
    with pytest.raises(DataMissingError, match="no record"):
        draw(run_of(as_published()[name], records=False))


def test_figure_4_shows_the_sets_that_are_there_upright(tmp_path):
    images = np.zeros((10, 28, 28), np.float32)
    images[:, 0, :] = 1
    split = Split(images.reshape(10, -1), np.arange(10) % 2)
    save_dataset("convex", "stand-in", split, split, split, tmp_path)
    figure = figure_4(tmp_path)
    assert (figure.axes[2].images[0].get_array()[:28, :28] == images[0]).all()
    assert "convex (stand-in)" in words(figure)
    assert words(figure).count("not fetched") == 7


def test_the_audit_plots_each_steps_change_their_sum_and_the_published_gain():
    errors = {"ae/as-printed": 11, "ae/as-printed-no-decay": 12.5, "ae/authors-code": 13}
    printed, program = audit_figure(run_of(audit_rows(errors))).axes
    widths = [
        [bar.get_width() for group in axes.containers for bar in getattr(group, "patches", [])]
        for axes in (printed, program)
    ]
    assert widths[0] == pytest.approx([1.5, -2.5, 0, 0, 0, 0, -1, -1.44])
    assert widths[1] == pytest.approx([-3, 0, 0, 0, 0, -3, -1.44])


def test_an_audit_without_the_steps_has_tables_but_no_figure():
    assert audit_figure(run_of(rows("sugar", 9, variant="full"))) is None


def test_figure_5a_pairs_each_alpha_with_the_autoencoder():
    _, changes = figure_5a(run_of(as_published()["fig5a"])).axes
    [ours] = curves(changes, "-")
    assert ours == pytest.approx([error - 1.85 for error in published("fig5a", method="sugar")])


def test_figure_5c_draws_nothing_beyond_100_percent():
    table = as_published()["fig5c"] + rows("ae", 15, variant="no-decay")
    assert figure_5c(run_of(table)).axes[0].dataLim.x1 == 100


def test_hostile_text_is_drawn_as_text():
    table = rows("sugar", 1, variant="as-printed", profile=HOSTILE)
    svg = render(audit_figure(run_of(table)), "svg")
    assert rb"$\frac{$" in svg
    assert b"<script" not in svg
