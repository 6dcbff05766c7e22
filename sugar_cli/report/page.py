"""report.html: one file with no script and no outside reference, so it opens offline."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined

from sugar_cli import __version__
from sugar_cli.report.claims import EMBEDDING_CLAIMS, SUGAR_CLAIMS, Claim
from sugar_cli.report.outputs import (
    BEYOND_OUTPUTS,
    EMBEDDING_OUTPUTS,
    PAPER_OUTPUTS,
    SUGAR_OUTPUTS,
    Output,
)
from sugar_cli.report.tables import ResultTable
from sugar_cli.report.verdicts import Finding, Verdict


@dataclass
class Section:
    """`caution` marks a run that is not the paper's protocol. `inches` is the figure's width."""

    name: str
    title: str
    headline: bool = False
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


@dataclass(frozen=True)
class Part:
    """A paper's share of the page, or with no paper that of experiments that reproduce none."""

    name: str
    introduction: str
    paper: Paper | None
    sections: list[Section]
    findings: list[tuple[Claim, Finding]]

    @property
    def judged(self) -> list[tuple[Claim, Finding]]:
        return [pair for pair in self.findings if pair[1].verdict != Verdict.NONE]

    @property
    def unjudged(self) -> list[tuple[Claim, Finding]]:
        return [pair for pair in self.findings if pair[1].verdict == Verdict.NONE]

    @property
    def tally(self) -> list[tuple[Verdict, int]]:
        counts = Counter(finding.verdict for _, finding in self.findings)
        return [(verdict, counts[verdict]) for verdict in Verdict if counts[verdict]]


def _parts(findings: Sequence[tuple[Claim, Finding]], sections: Sequence[Section]) -> list[Part]:
    def among(outputs: Sequence[Output]) -> list[Section]:
        names = {output.name for output in outputs}
        return [section for section in sections if section.name in names]

    parts = [
        Part(p.name, "", p, among(p.outputs), [pair for pair in findings if pair[0] in p.claims])
        for p in _PAPERS
    ]
    parts.append(Part("Beyond both papers", _BEYOND, None, among(BEYOND_OUTPUTS), []))
    others = [section for section in sections if section not in among(PAPER_OUTPUTS)]
    parts.append(Part("Other experiments", "", None, others, []))
    return [part for part in parts if part.sections]


def to_html(
    findings: Sequence[tuple[Claim, Finding]], sections: Sequence[Section], notices: Sequence[str]
) -> str:
    environment = Environment(
        loader=PackageLoader("sugar_cli.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    return environment.get_template("report.html").render(
        version=__version__,
        parts=_parts(findings, sections),
        sections=sections,
        notices=notices,
    )
