"""What `sugar plot` can draw, by name. A new figure is one line of its paper's outputs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.figure import Figure

from sugar_cli.report.declared import check_columns, declared_tables
from sugar_cli.report.embednn.figures import depth_figure, embedding_figure, labels_figure
from sugar_cli.report.embednn.slides import DEEP, MNIST, SMALL, Slide
from sugar_cli.report.embednn.tables import slide_tables
from sugar_cli.report.paper import DATASETS, FIG9_METHODS, TABLE3_METHODS
from sugar_cli.report.plus.figures import pairs_figure, time_figure
from sugar_cli.report.plus.labels import PLUS, beyond_tables, with_labels
from sugar_cli.report.plus.pairs import pairs_tables, without_labels
from sugar_cli.report.results.runs import Run
from sugar_cli.report.sugar.audit import audit_tables
from sugar_cli.report.sugar.figure_audit import audit_figure
from sugar_cli.report.sugar.figures_benchmarks import figure_8, figure_9
from sugar_cli.report.sugar.figures_images import figure_6
from sugar_cli.report.sugar.figures_mnist import figure_5a, figure_5b, figure_5c, figure_7
from sugar_cli.report.sugar.table3 import table3
from sugar_cli.report.tables import TableSet
from sugar_cli.store.declaration import TableDeclaration, read_declaration


@dataclass(frozen=True)
class Output:
    """`experiment` is None for the one figure that shows the data and no run.

    With `headline`, the first table is the paper's own and comes before the figure.
    `part` narrows the run to the trials that the output is about.
    """

    name: str
    title: str
    experiment: str | None
    figure: Callable[[Run], Figure | None] | None = None
    tables: Callable[[Run], TableSet] | None = None
    headline: bool = False
    part: Callable[[Run], Run] | None = None


def spec_tables(run: Run) -> TableSet:
    if declaration := read_declaration(run.folder):
        check_columns(run, declaration)
    return declared_tables(run, declaration or TableDeclaration())


def _figure_tables(run: Run, **layout: str | list[str]) -> TableSet:
    """The spec's own table, or else the figure's numbers. A figure shows no variant."""
    plotted = run.cell(variant=None).rows
    if read_declaration(run.folder) or not plotted:
        return spec_tables(run)
    return declared_tables(replace(run, trials=plotted), TableDeclaration.model_validate(layout))


def _table3_and_additions(run: Run) -> TableSet:
    """A copy of the spec may add methods, variants or data, which the paper's layout would hide."""

    def added(dataset: object, method: object, variant: object) -> bool:
        return (
            bool(variant) or dataset not in DATASETS or method not in TABLE3_METHODS + FIG9_METHODS
        )

    paper = table3(run)
    additions = any(added(trial.dataset, trial.method, trial.variant) for trial in run.trials)
    if not additions and not read_declaration(run.folder):
        return paper
    more = spec_tables(run)
    records = [r for r in more.records if added(r["dataset"], r["method"], r.get("variant"))]
    return TableSet(paper.tables + more.tables, paper.records + records)


def _beyond_and_additions(run: Run) -> TableSet:
    """A spec of this name may have other methods, which sugar-plus's layout would hide."""
    if not run.cell(method=PLUS, variant=None).rows:
        return spec_tables(run)
    made = beyond_tables(run)
    if all(trial.method == PLUS for trial in run.trials) and not read_declaration(run.folder):
        return made
    more = spec_tables(run)
    records = [record for record in more.records if record["method"] != PLUS]
    return TableSet(made.tables + more.tables, made.records + records)


def _slide_output(
    slide: Slide, title: str, figure: Callable[[Run], Figure] | None = None
) -> Output:
    def tables(run: Run) -> TableSet:
        made = slide_tables(slide, run)
        declared = spec_tables(run).tables if read_declaration(run.folder) else []
        return TableSet(made.tables + declared, made.records)

    return Output(slide.experiment, title, slide.experiment, figure, tables, headline=True)


SUGAR_OUTPUTS = (
    Output("table3", "Table 3: the benchmark sets", "table3", tables=_table3_and_additions),
    Output("audit", "The audit: what each part of SUGAR does", "audit", audit_figure, audit_tables),
    Output("fig4", "Figure 4: samples of the eight sets", None),
    Output(
        "fig5a",
        "Figure 5a: the guiding coefficient",
        "fig5a",
        figure_5a,
        partial(_figure_tables, rows=["method", "alpha"], columns="dataset", baseline="ae"),
    ),
    Output(
        "fig5b",
        "Figure 5b: the number of labels",
        "fig5b",
        figure_5b,
        partial(_figure_tables, rows="labels", baseline="ae"),
    ),
    Output(
        "fig5c",
        "Figure 5c: sparsity",
        "fig5c",
        figure_5c,
        partial(_figure_tables, rows=["method", "l1"], columns="dataset", baseline="ae"),
    ),
    Output("fig6", "Figure 6: filters as sparsity grows", "fig5c", figure_6),
    Output(
        "fig7",
        "Figure 7: denoising and contractive autoencoders",
        "fig7",
        figure_7,
        partial(_figure_tables, rows="train_rows"),
    ),
    Output("fig8", "Figure 8: SUGAR-3's validation curves", "table3", figure_8),
    Output("fig9", "Figure 9: depth", "table3", figure_9),
)
EMBEDDING_OUTPUTS = (
    _slide_output(SMALL, "Small sets: g50c, Text and Uspst"),
    _slide_output(MNIST, "MNIST: 100 to 3,000 labels", labels_figure),
    Output("embedding", "Embedding: what the pair loss does", "embed-mnist", embedding_figure),
    _slide_output(DEEP, "Depth: 2 to 15 layers", depth_figure),
    Output(
        "embed-sequence",
        "Sequence: pairs from slowly turning digits",
        "embed-sequence",
        tables=spec_tables,
    ),
)
BEYOND_OUTPUTS = (
    Output(
        "beyond",
        "With labels: error, time and ablations",
        "beyond",
        time_figure,
        _beyond_and_additions,
        headline=True,
        part=with_labels,
    ),
    Output(
        "beyond-pairs",
        "Pairs alone: codes learned with no labels",
        "beyond",
        pairs_figure,
        pairs_tables,
        headline=True,
        part=without_labels,
    ),
)
PAPER_OUTPUTS = SUGAR_OUTPUTS + EMBEDDING_OUTPUTS + BEYOND_OUTPUTS
