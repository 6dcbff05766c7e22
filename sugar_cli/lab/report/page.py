"""report.html: one file with no script and no outside reference, so it opens offline."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from sugar_cli import __version__
from sugar_cli.lab.report.claims import EMBEDDING_CLAIMS, SUGAR_CLAIMS, Claim, judge
from sugar_cli.lab.report.outputs import (
    BEYOND_OUTPUTS,
    EMBEDDING_OUTPUTS,
    PAPER_OUTPUTS,
    REAL_TABLE_OUTPUTS,
    SUGAR_OUTPUTS,
    Output,
)
from sugar_cli.lab.report.reference import reference_command, reference_finding
from sugar_cli.lab.report.results.runs import Run
from sugar_cli.lab.report.tables import ResultTable
from sugar_cli.lab.report.verdicts import Finding, Verdict, tally


@dataclass
class Section:
    """One output on the page.

    The first `leading` tables come before the figure. `caution` marks a run that does not follow
    the paper's protocol. `inches` is the figure's width.
    """

    name: str
    title: str
    leading: int = 0
    caution: str = ""
    png: bytes = b""
    inches: float = 0
    tables: list[ResultTable] = field(default_factory=list)
    provenance: ResultTable | None = None


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    credit: str
    claims: Sequence[Claim]
    outputs: Sequence[Output]


_PAPERS = (
    Paper(
        "SUGAR",
        "Supervised Deep Learning with Auxiliary Networks",
        "Junbo Zhang, Guangjian Tian, Yadong Mu and Wei Fan, KDD 2014.",
        SUGAR_CLAIMS,
        SUGAR_OUTPUTS,
    ),
    Paper(
        "EmbedNN",
        "Deep Learning via Semi-Supervised Embedding",
        "Jason Weston, Frédéric Ratle and Ronan Collobert, ICML 2008. The published values are "
        "from slides on the paper, and the claims are our reading of their tables.",
        EMBEDDING_CLAIMS,
        EMBEDDING_OUTPUTS,
    ),
)
_BEYOND = (
    "sugar-plus is this project's own method. It is in neither paper, and nothing here enters a "
    "verdict on them."
)
_TABLES = (
    "Our methods beside the usual models, on tables from the UCI Machine Learning Repository. Each "
    "method has one setting for all tables, chosen on the develop tables, whose figures therefore "
    "flatter it. The confirm tables are the check, though they were looked at before the design."
)


@dataclass(frozen=True)
class JudgedClaim:
    """`reference` is the finding of the full-size reference runs, where this report has none."""

    claim: Claim
    finding: Finding
    reference: Finding | None


@dataclass(frozen=True)
class PagePart:
    """One paper's part of the page. `paper` is None for experiments that reproduce no paper."""

    name: str
    introduction: str
    paper: Paper | None
    sections: list[Section]
    claims: list[JudgedClaim]

    @property
    def judged(self) -> list[JudgedClaim]:
        return [each for each in self.claims if each.finding.verdict != Verdict.NONE]

    @property
    def unjudged(self) -> list[JudgedClaim]:
        return [each for each in self.claims if each.finding.verdict == Verdict.NONE]

    @property
    def tally(self) -> list[tuple[Finding, int]]:
        return tally(each.finding for each in self.claims if not each.reference)

    @property
    def reference_tally(self) -> list[tuple[Finding, int]]:
        return tally(each.reference for each in self.claims if each.reference)


def page_parts(runs: Mapping[str, Run], sections: Sequence[Section]) -> list[PagePart]:
    def among(outputs: Sequence[Output]) -> list[Section]:
        names = {output.name for output in outputs}
        return [section for section in sections if section.name in names]

    def judged(claim: Claim) -> JudgedClaim:
        finding = judge(claim, runs)
        unjudged = finding.verdict == Verdict.NONE
        return JudgedClaim(claim, finding, reference_finding(claim) if unjudged else None)

    parts = [
        PagePart(paper.name, "", paper, drawn, [judged(claim) for claim in paper.claims])
        for paper in _PAPERS
        if (drawn := among(paper.outputs))
    ]
    parts.append(PagePart("Beyond both papers", _BEYOND, None, among(BEYOND_OUTPUTS), []))
    parts.append(PagePart("Real tables", _TABLES, None, among(REAL_TABLE_OUTPUTS), []))
    others = [section for section in sections if section not in among(PAPER_OUTPUTS)]
    parts.append(PagePart("Other experiments", "", None, others, []))
    return [part for part in parts if part.sections]


def to_html(parts: Sequence[PagePart], notices: Sequence[str]) -> str:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("sugar_cli.study.web")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    return environment.get_template("report.html").render(
        version=__version__,
        parts=parts,
        sections=[section for part in parts for section in part.sections],
        reference_command=reference_command(),
        notices=notices,
    )
