"""report.html: one file with no script and no outside reference, so it opens offline."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined

from sugar_cli import __version__
from sugar_cli.report.claims import Claim
from sugar_cli.report.tables import Table
from sugar_cli.report.verdicts import Finding, Verdict


@dataclass
class Section:
    """`caution` marks a run that is not the paper's protocol. `inches` is the figure's width."""

    name: str
    title: str
    caution: str = ""
    png: bytes = b""
    inches: float = 0
    tables: list[Table] = field(default_factory=list)
    provenance: Table | None = None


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
    counts = Counter(finding.verdict for _, finding in findings)
    return environment.get_template("report.html").render(
        version=__version__,
        judged=[pair for pair in findings if pair[1].verdict != Verdict.NONE],
        unjudged=[pair for pair in findings if pair[1].verdict == Verdict.NONE],
        tally=[(verdict, counts[verdict]) for verdict in Verdict if counts[verdict]],
        sections=sections,
        notices=notices,
    )
