"""`sugar plot`: find the runs, draw each output and write its files. One failure stops no other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure

from sugar_cli.core.errors import DataMissingError, SugarError
from sugar_cli.core.files import atomic_write
from sugar_cli.core.wording import suggestion
from sugar_cli.lab.report.edges import edge_choices
from sugar_cli.lab.report.formats import to_csv, to_latex, to_markdown
from sugar_cli.lab.report.outputs import PAPER_OUTPUTS, Output, output_of_own_run, own_output
from sugar_cli.lab.report.page import PagePart, Section, page_parts, to_html
from sugar_cli.lab.report.provenance import provenance
from sugar_cli.lab.report.results.runs import TRIALS_FILE, Run, load_run
from sugar_cli.lab.report.style import figure_style, render
from sugar_cli.lab.report.sugar.figures_images import figure_4

REPORT_FILE = "report.html"
_RESERVED = ("figures", "reference")


@dataclass
class ReportWriter:
    """One call's work. `failures` names the outputs that should have been drawn and were not."""

    results: Path
    profile: str | None
    data_dir: Path
    out: Path
    formats: Sequence[str]
    notify: Callable[[str], None]
    sections: list[Section] = field(default_factory=list)
    parts: list[PagePart] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    _runs: dict[str, Run] = field(default_factory=dict)
    _notices: list[str] = field(default_factory=list)

    def draw(self, names: Sequence[str]) -> None:
        """The named outputs, or with no name all that there are results for; then the report."""
        experiments = self._experiments()
        if not names and not experiments:
            raise SugarError(self._no_results())
        for output in _choose(names, experiments):
            if not names and output.experiment not in (None, *experiments):
                continue
            try:
                if output not in PAPER_OUTPUTS:
                    output = output_of_own_run(output.name, self.results / output.name)
                self.sections.append(self._section(output))
            except SugarError as error:
                self._notice(f"{output.name} is left out. {error}")
                if names or not isinstance(error, DataMissingError):
                    self.failures.append(output.name)
        if not names and not self._runs and not self.failures:
            raise SugarError(f"Nothing in {self.results} has been run{self._in_profile()}.")
        self.parts = page_parts(self._runs, self.sections)
        for run in self._runs.values():
            for notice in run.notices:
                self._notice(notice)
        if self.sections:
            self._write(REPORT_FILE, to_html(self.parts, self._notices).encode())

    def _experiments(self) -> list[str]:
        folders = sorted(path.parent for path in self.results.glob(f"*/{TRIALS_FILE}"))
        return [folder.name for folder in folders if folder.name not in _RESERVED]

    def _no_results(self) -> str:
        hint = "Run an experiment first, such as: sugar run table3 --profile quick"
        if (self.results / TRIALS_FILE).exists():
            hint = "It is one experiment's folder: give --results the folder above it."
        elif (self.results / "reference").is_dir():
            hint += (
                f"\nOr draw the reference runs: sugar plot --results {self.results / 'reference'}"
            )
        return f"{self.results} has no EXPERIMENT/{TRIALS_FILE}. {hint}"

    def _in_profile(self) -> str:
        return f" in the profile {self.profile}" if self.profile else ""

    def _run(self, experiment: str) -> Run:
        if experiment not in self._runs:
            folder = self.results / experiment
            exists = (folder / TRIALS_FILE).exists()
            run = load_run(folder, self.profile) if exists else None
            if run is None:
                other = load_run(folder) if exists else None
                hint = f"It has {other.profile}." if other else "`sugar run` makes them."
                raise DataMissingError(
                    f"{self.results} has no trial of {experiment}{self._in_profile()}. {hint}"
                )
            self._runs[experiment] = run
        return self._runs[experiment]

    def _section(self, output: Output) -> Section:
        section = Section(output.name, output.title)
        with figure_style():
            if output.experiment is None:
                self._add_figure(section, figure_4(self.data_dir))
                return section
            run = self._run(output.experiment)
            run = output.part(run) if output.part else run
            section.caution = "" if run.profile == "paper" else run.profile_note()
            if output.figure and (figure := output.figure(run)):
                self._add_figure(section, figure)
        if output.tables:
            made = output.tables(run)
            section.tables = made.tables
            section.provenance = provenance(run) if output.lists_settings else None
            section.edges = edge_choices(run.folder) if output.lists_settings else {}
            section.leading = made.leading if output.headline or run.added else 0
            latex = [
                to_latex(table, output.name if number == 1 else f"{output.name}-{number}")
                for number, table in enumerate(made.tables, 1)
            ]
            self._write(f"{output.name}.md", "\n".join(map(to_markdown, made.tables)).encode())
            self._write(f"{output.name}.tex", "\n".join(latex).encode())
            self._write(f"{output.name}.csv", to_csv(made.records).encode())
        return section

    def _add_figure(self, section: Section, figure: Figure) -> None:
        section.png, section.inches = render(figure, "png"), figure.get_figwidth()
        figure.set_layout_engine("none")  # the other formats keep this layout
        for suffix in self.formats:
            content = section.png if suffix == "png" else render(figure, suffix)
            self._write(f"{section.name}.{suffix}", content)

    def _write(self, name: str, content: bytes) -> None:
        with atomic_write(self.out / name) as file:
            file.write(content)

    def _notice(self, text: str) -> None:
        self._notices.append(text)
        self.notify(text)


def _choose(names: Sequence[str], experiments: Sequence[str]) -> list[Output]:
    taken = {output.experiment for output in PAPER_OUTPUTS}
    outputs = [*PAPER_OUTPUTS, *(own_output(name) for name in experiments if name not in taken)]
    known = list(dict.fromkeys(output.name for output in outputs))
    if unknown := [name for name in names if name not in known]:
        raise SugarError(
            f"There is no table or figure called {unknown[0]!r}. {suggestion(unknown[0], known)}"
        )
    return [output for output in outputs if not names or output.name in names]
