import numpy as np
import pytest

from sugar_cli.core.errors import DataMissingError
from sugar_cli.lab.report.embednn.figures import depth_figure, embedding_figure, labels_figure
from sugar_cli.lab.report.embednn.slides import DEEP, MNIST, SMALL
from sugar_cli.lab.report.embednn.tables import slide_tables
from sugar_cli.lab.report.formats import to_latex
from sugar_cli.lab.report.provenance import provenance
from sugar_cli.lab.report.style import figure_style
from tests.lab.report.synthetic import as_in_slides, rows, run_of
from tests.lab.report.test_figures import curves, words
from tests.lab.report.test_tables import grid


@pytest.fixture(autouse=True)
def style():
    with figure_style():
        yield


def test_a_cell_is_the_mean_over_splits_that_chose_differently():
    where = {"dataset": "text", "labels": 50, "valid_labels": 0}
    table = rows("svm", 20, split="0", c=1.0, **where) + rows("svm", 23, split="1", c=10.0, **where)
    table += rows("svm", 1, split="1", c=1.0, selected=False, **where)
    run = run_of(table)
    (made,) = slide_tables(SMALL, run).tables
    assert list(grid(made)["SVM"].values())[1:] == [
        "not run (8.32)ᵇ",
        "21.50 (18.36)ᵃᵇ",
        "not run (23.18)ᵇ",
        "0",
    ]
    assert "2 splits. Data: text (original). Training labels: 50." in made.notes[0]
    (row,) = grid(provenance(run)).values()
    assert (row["Splits"], row["Settings that vary"]) == ("2 (seed 0)", "c=1 / 10")


def test_other_sources_stay_in_the_footnotes():
    tables = as_in_slides()
    small = slide_tables(SMALL, run_of(tables["embed-small"]))
    mnist = slide_tables(MNIST, run_of(tables["embed-mnist"]))
    assert grid(small.tables[0])["Label propagation"]["g50c"] == "not run (–)ᶜ"
    assert grid(mnist.tables[0])["NN"]["1,000 labels"] == "10.07 (10.07)ᵃ"
    latex = to_latex(small.tables[0], "small") + to_latex(mnist.tables[0], "mnist")
    assert latex.isascii()
    assert all(other in latex for other in ("18.87", "5.71", "17.30", "10.70", "5.97"))
    (slip,) = [r for r in mnist.records if (r["method"], r["labels"]) == ("nn", 1000)]
    assert (slip["published_error"], slip["other_error"]) == (10.07, 10.7)
    assert slip["valid_labels"] == 1000


def test_variants_stay_out_of_the_slides_table_and_additions_are_shown():
    table = rows("nn", 9, labels=200, valid_labels=500) + rows("mine", 3, labels=100)
    table += rows("nn", 20, labels=100, valid_labels=1000)
    table += rows("nn", 1, labels=100, variant="adam") + rows("nn", 2, variant="picture")
    main, variants = map(grid, slide_tables(MNIST, run_of(table)).tables)
    assert list(main["NN"].values())[1:3] == ["20.00 (25.81)", "9.00 (–)"]
    assert main["NN"]["Validation labels"] == "1,000 / 500"
    assert main["mine"]["100 labels"] == "3.00 (–)"
    assert {name: row["100 labels"] for name, row in variants.items()} == {"NN (adam)": "1.00"}


def test_depth_is_counted_from_the_widths():
    table = rows("nn", 30, widths="20-20-20-20", profile="quick")
    table += rows("nn", 25, widths=20.0, profile="quick")
    (made,) = slide_tables(DEEP, run_of(table)).tables
    assert list(grid(made)["NN"].values())[1:4] == ["25.00 (–)", "not run (26.00)", "30.00 (26.10)"]
    assert "quick run" in made.title


@pytest.mark.parametrize(("draw", "slide"), [(labels_figure, MNIST), (depth_figure, DEEP)])
def test_ours_is_solid_and_the_published_dashed(draw, slide):
    figure = draw(run_of(as_in_slides(lambda *cell: cell[-1] + 5)[slide.experiment]))
    theirs = list(slide.errors("embednn-o").values())
    assert theirs in curves(figure.axes[0], "--")
    assert pytest.approx([error + 5 for error in theirs]) in curves(figure.axes[0], "-")
    assert "Validation labels: 1,000." in words(figure)


@pytest.mark.parametrize("draw", [labels_figure, depth_figure])
def test_a_run_with_no_result_yet_shows_only_the_published(draw):
    figure = draw(run_of(rows("nn", None, status="diverged", selected=False)))
    assert not any(curves(axes, "-") for axes in figure.axes)
    assert "(not run)" in words(figure)


def test_the_picture_tells_classes_apart_without_colour():
    table = rows("embednn-o", 12, variant="picture", labels=100)
    points = np.arange(-100, 100, 5, dtype=np.int8).reshape(20, 2)
    run = run_of(table, embedding=lambda _: points, embedding_classes=lambda _: np.arange(20) % 10)
    figure = embedding_figure(run)
    marks = figure.axes[1].collections
    assert len({mark.get_paths()[0].vertices.tobytes() for mark in marks}) == 10
    assert (marks[3].get_offsets() == points[[3, 13]]).all()
    assert "not run" in words(figure.axes[0])
    with pytest.raises(DataMissingError, match="no record"):
        embedding_figure(run_of(table))
