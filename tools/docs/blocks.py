"""The content of each generated block, by name. The tables are those that `sugar plot` writes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from sugar_cli.core.errors import SugarError
from sugar_cli.lab.report.claims import EMBEDDING_CLAIMS, SUGAR_CLAIMS, Claim, judge
from sugar_cli.lab.report.formats import markdown_body, markdown_text
from sugar_cli.lab.report.outputs import PAPER_OUTPUTS, own_output
from sugar_cli.lab.report.paper import TITLES, published, published_error
from sugar_cli.lab.report.plus.labels import DEFAULTS, PLUS, cases, with_labels
from sugar_cli.lab.report.reference import reference_run
from sugar_cli.lab.report.results.runs import ResultCell, Run, seeds_note
from sugar_cli.lab.report.sugar.claims_benchmarks import BASELINES
from sugar_cli.lab.report.sugar.claims_mnist import NO_DECAY, by_sparsity, mnist_cell, mnist_sweep
from sugar_cli.lab.report.sugar.table3 import benchmark_cell, comparable_sets
from sugar_cli.lab.report.tables import ResultTable, TableEntry, error_entry, percent, signed
from sugar_cli.lab.report.verdicts import TOLERANCE, Finding, compare, in_points, tally
from tools.docs.benchmark_blocks import BENCHMARK_BLOCKS
from tools.docs.markers import Blocks
from tools.docs.suggest_blocks import SUGGEST_BLOCKS

_README_METHODS = ("sugar-3", "saa-3", "svm-rbf")


def required_run(experiment: str) -> Run:
    if run := reference_run(experiment):
        return run
    raise SugarError(f"results/reference has no run of {experiment} in the profile paper.")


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


@cache
def _finding(claim: Claim) -> Finding:
    return judge(claim, {claim.experiment: required_run(claim.experiment)})


def _verdicts(claims: Sequence[Claim]) -> str:
    lines = ["| Claim | Verdict | Evidence |", "|---|---|---|"]
    for claim in claims:
        finding = _finding(claim)
        evidence = "<br>".join(map(markdown_text, finding.evidence))
        text = markdown_text(f"{claim.text} ({claim.source})")
        lines.append(f"| {text} | {markdown_text(finding.label)} | {evidence} |")
    return "\n".join(lines)


def _verdict_counts() -> str:
    lines = []
    for paper, claims in (("SUGAR", SUGAR_CLAIMS), ("EmbedNN", EMBEDDING_CLAIMS)):
        counts = tally(map(_finding, claims))
        listed = ", ".join(f"{count} × {finding.label}" for finding, count in counts)
        lines.append(f"- **{paper}**, {len(claims)} claims: {listed}.")
    return "\n".join(lines)


def _audit_headline() -> str:
    run = required_run("audit")
    full, shuffled = (mnist_cell(run, "sugar", arm) for arm in ("full", "shuffled-labels"))
    label = "SUGAR's test error with true labels minus that with shuffled labels"
    return markdown_text(str(compare(run, label, [(full, shuffled)])))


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
    with_long = f" With `long=true` it is {_mean(long)}%." if long.trials else ""
    return (
        f"On MNIST with 100 labels, its test error is {_mean(case.cell)}% with tuned settings, "
        f"and {_mean(defaults)}% on its defaults.{with_long}"
    )


def _mean(cell: ResultCell) -> str:
    return error_entry(cell).text


def _table3_misses() -> str:
    """The cells of Table 3 in which our mean error exceeds the published one by the tolerance."""
    run = required_run("table3")
    datasets = comparable_sets(run)
    misses: dict[str, list[str]] = defaultdict(list)
    for method in ("sugar-3", *BASELINES):
        for dataset in datasets:
            cell = benchmark_cell(run, dataset, method)
            if not cell.trials:
                misses[method].append(f"{dataset} ({cell.status})")
            elif (excess := cell.error - published_error(dataset, method)) > TOLERANCE:
                misses[method].append(f"{dataset} ({signed(excess)})")
    baseline_cells = len(BASELINES) * len(datasets)
    baseline_misses = sum(len(misses.get(method, ())) for method in BASELINES)
    summary = (
        f"Our mean error is at most {in_points(TOLERANCE)} above the published one for SUGAR-3 on "
        f"{len(datasets) - len(misses.get('sugar-3', ()))} of the {len(datasets)} comparable sets, "
        f"and for the baselines in {baseline_cells - baseline_misses} of {baseline_cells} cells. "
        "These are the others, with our error minus the published one in points:"
    )
    lines = [f"- {TITLES[method]}: {', '.join(found)}" for method, found in misses.items()]
    return "\n".join([summary, "", *lines])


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
    "verdict-counts": _verdict_counts,
    "audit-headline": _audit_headline,
    "readme-table": _readme_table,
    "plus-headline": _plus_headline,
    "sugar-verdicts": partial(_verdicts, SUGAR_CLAIMS),
    "embednn-verdicts": partial(_verdicts, EMBEDDING_CLAIMS),
    "table3": partial(_show, "table3", "as in Table 3"),
    "table3-misses": _table3_misses,
    "table3-validation": _validation_gaps,
    "fig9": partial(_show, "table3", "as in Figure 9"),
    **{
        name: partial(_show, name, "test error (%)") for name in ("fig5a", "fig5b", "fig5c", "fig7")
    },
    **{name: partial(_show, name) for name in ("embed-small", "embed-mnist", "embed-deep")},
    "embed-sequence": partial(_show, "embed-sequence"),
    "audit-arms": partial(_show, "audit", "Audit: SUGAR"),
    "audit-epsilon": partial(_show, "audit", "bridge grows"),
    "audit-shared-rate": _untuned_gain,
    "plus-labels": partial(_show, "beyond", "sugar-plus: test error"),
    "plus-long": partial(_show, "beyond", "MNIST: longer training"),
    "plus-ablations": partial(_show, "beyond", "sugar-plus: ablations"),
    "plus-pairs": partial(_show, "beyond-pairs"),
    **BENCHMARK_BLOCKS,
    **SUGGEST_BLOCKS,
}
