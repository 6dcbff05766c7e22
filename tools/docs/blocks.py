"""The content of each generated block, by name. The tables are those that `sugar plot` writes."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from sugar_cli.lab.report.formats import markdown_body, markdown_text
from sugar_cli.lab.report.outputs import PAPER_OUTPUTS, own_output
from sugar_cli.lab.report.paper import TITLES, published, published_error
from sugar_cli.lab.report.plus.labels import DEFAULTS, PLUS, cases, with_labels
from sugar_cli.lab.report.results.runs import ResultCell, seeds_note
from sugar_cli.lab.report.sugar.claims_mnist import NO_DECAY, by_sparsity, mnist_cell, mnist_sweep
from sugar_cli.lab.report.sugar.table3 import benchmark_cell, comparable_sets
from sugar_cli.lab.report.tables import ResultTable, TableEntry, error_entry, percent
from sugar_cli.lab.report.verdicts import compare
from tools.docs.benchmark_blocks import BENCHMARK_BLOCKS
from tools.docs.figures_blocks import FIGURES_BLOCKS
from tools.docs.markers import Blocks
from tools.docs.suggest_blocks import SUGGEST_BLOCKS
from tools.docs.text_blocks import TEXT_BLOCKS
from tools.docs.verdict_blocks import VERDICT_BLOCKS, required_run

CPU_TIME_FIGURE = Path("docs/later-time.png")
_README_METHODS = ("sugar-3", "saa-3", "svm-rbf")


@cache
def _tables(name: str) -> list[ResultTable]:
    output = next((each for each in PAPER_OUTPUTS if each.name == name), own_output(name))
    assert output.experiment and output.tables
    run = required_run(output.experiment)
    return output.tables(output.part(run) if output.part else run).tables


def _show(name: str, *titles: str) -> str:
    """The tables of an output whose titles contain one of `titles`, or else all of them.

    Of several tables, each has its title, and only the last has the notes that they share.
    """
    tables = [t for t in _tables(name) if not titles or any(part in t.title for part in titles)]
    if not tables:
        return "This has not been run."
    parts = []
    for place, table in enumerate(tables):
        later = {note for other in tables[place + 1 :] for note in other.notes[1:]}
        table = replace(table, notes=[note for note in table.notes if note not in later])
        title = f"**{markdown_text(table.title)}**\n\n" if len(tables) > 1 else ""
        parts.append(title + markdown_body(table))
    return "\n".join(parts)


def _readme_table() -> str:
    run, beyond = required_run("table3"), with_labels(required_run("beyond"))
    plus = {case.dataset: case for case in cases(beyond)}
    rows = []
    for dataset in comparable_sets(run):
        row = [TableEntry(run.with_origin(dataset))]
        for method in _README_METHODS:
            ours = _mean(benchmark_cell(run, dataset, method))
            row.append(TableEntry(ours, f"({percent(published_error(dataset, method))})"))
        for label in (PLUS, f"{PLUS}/{DEFAULTS}"):
            row.append(TableEntry(_mean(plus[dataset].entry(beyond, label))))
        rows.append(row)
    header = ["Set (origin)", *(TITLES[method] for method in _README_METHODS)]
    header += [f"{PLUS}, tuned", f"{PLUS}, defaults"]
    return markdown_body(ResultTable("", header, rows, []))


def _plus_headline() -> str:
    run = with_labels(required_run("beyond"))
    case = next(case for case in cases(run) if (case.dataset, case.labels) == ("mnist", 100))
    defaults = case.entry(run, f"{PLUS}/{DEFAULTS}")
    long = case.entry(run, f"{PLUS}/long")
    return (
        f"On MNIST with 100 labels, its test error is {_mean(defaults)}% on its defaults, where "
        f"{defaults.mean('valid_labels'):,.0f} more labels choose the checkpoint. With `long=true` "
        f"and no further labels it is {_mean(long)}%. These are means of three fresh seeds, but "
        "[its design saw test errors](docs/tuning.md)."
    )


def _later_methods() -> str:
    return f"{_show('modern')}\n![Error against CPU time]({CPU_TIME_FIGURE.as_posix()})"


def _mean(cell: ResultCell) -> str:
    return error_entry(cell).text


def _validation_gaps() -> str:
    run = required_run("table3")
    rows = []
    for dataset in ("mnist-rot", "mnist-back-rand"):
        cell = benchmark_cell(run, dataset, "sugar-3")
        valid, best = (
            cell.mean("valid_error"),
            min(published("fig8", "valid_error", dataset=dataset)),
        )
        texts = [percent(valid) if valid is not None else cell.status, percent(best), _mean(cell)]
        texts.append(percent(published_error(dataset, "sugar-3")))
        rows.append([TableEntry(text) for text in (run.with_origin(dataset), *texts)])
    header = ["SUGAR-3's error (%)", "Validation, ours", "Validation, Figure 8's lowest"]
    table = ResultTable("", [*header, "Test, ours", "Test, published"], rows, [])
    long = benchmark_cell(run, "mnist-rot", "sugar-3/rot-back-image-settings")
    if not long.trials:
        return markdown_body(table)
    return (
        f"{markdown_body(table)}\nWith the settings that the authors give for "
        f"mnist-rot-back-image, mnist-rot has a test error of {_mean(long)} "
        f"and a validation error of {percent(long.mean('valid_error') or 0)}. "
        f"The best epoch is number {long.mean('metric_best_epoch'):.0f}. {seeds_note([long])}"
    )


def _untuned_gain() -> str:
    """Figure 5c's runs, in which SUGAR and the autoencoder share one learning rate."""
    run = required_run("fig5c")
    without_l1 = mnist_sweep(run, "sugar", "l1")[0]
    _, best = min(by_sparsity(run), key=lambda point: point[1].mean("valid_error") or 100)
    searched = mnist_cell(run, "ae")
    bare = mnist_cell(run, "ae", NO_DECAY)
    pairs = {
        "SUGAR with no L1 penalty minus the autoencoder with no weight decay": (
            without_l1,
            bare if bare.rows else searched,
        ),
        "SUGAR at its best λ minus SUGAR with no L1 penalty": (best, without_l1),
    }
    if bare.rows:
        pairs["SUGAR at its best λ minus the autoencoder at its best decay"] = best, searched
    return "\n".join(
        f"- {markdown_text(str(compare(run, label, [pair])))}" for label, pair in pairs.items()
    )


BLOCKS: Blocks = {
    "readme-table": _readme_table,
    "plus-headline": _plus_headline,
    "table3": partial(_show, "table3", "as in Table 3"),
    "table3-statements": partial(_show, "table3", "counted again"),
    "table3-validation": _validation_gaps,
    "fig9": partial(_show, "table3", "as in Figure 9"),
    "fig5a": partial(_show, "fig5a"),
    **{name: partial(_show, name, "test error (%)") for name in ("fig5b", "fig5c", "fig7")},
    **{name: partial(_show, name) for name in ("embed-small", "embed-mnist", "embed-deep")},
    "embed-sequence": partial(_show, "embed-sequence"),
    "audit-steps": partial(_show, "audit", "from the autoencoder"),
    "audit-tuned": partial(_show, "audit", "With our tuning"),
    "audit-shared-rate": _untuned_gain,
    "plus-labels": partial(_show, "beyond", "sugar-plus: test error"),
    "plus-long": partial(_show, "beyond", "MNIST: longer training"),
    "plus-ablations": partial(_show, "beyond", "sugar-plus: ablations"),
    "plus-pairs": partial(_show, "beyond-pairs"),
    "later-methods": _later_methods,
    **VERDICT_BLOCKS,
    **BENCHMARK_BLOCKS,
    **SUGGEST_BLOCKS,
    **TEXT_BLOCKS,
    **FIGURES_BLOCKS,
}
