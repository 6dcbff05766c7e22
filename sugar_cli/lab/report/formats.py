"""A table as CSV, Markdown or LaTeX. Whatever its text holds, it stays text in each."""

import csv
import io
import re

from sugar_cli.core.spreadsheet import guard
from sugar_cli.lab.report.results.trials import Value, show
from sugar_cli.lab.report.tables import ResultTable, TableEntry


def to_csv(records: list[dict[str, Value]]) -> str:
    columns = list(dict.fromkeys(name for record in records for name in record))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(guard, columns))
    writer.writerows([guard(show(record.get(name))) for name in columns] for record in records)
    return text.getvalue()


# An underscore inside a word is not markup, and brackets are only when a link's target follows.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*|~$#]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(\[]")


def markdown_text(text: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def to_markdown(table: ResultTable) -> str:
    return f"### {markdown_text(table.title)}\n\n{markdown_body(table)}"


def markdown_body(table: ResultTable) -> str:
    """The table and its notes, with no title."""

    def written(entry: TableEntry) -> str:
        text = markdown_text(entry.text)
        return f"{f'**{text}**' if entry.bold else text} {markdown_text(entry.aside)}".strip()

    grid = [list(map(markdown_text, table.header)), *(list(map(written, r)) for r in table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*grid, strict=True)]
    grid.insert(
        1, ["-" * w if i < table.stubs else "-" * (w - 1) + ":" for i, w in enumerate(widths)]
    )
    lines = [
        " | ".join(
            text.ljust(width) if i < table.stubs else text.rjust(width)
            for i, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in grid
    ]
    body = "".join(f"| {line} |\n" for line in lines)
    notes = "".join(f"- {markdown_text(note)}\n" for note in table.notes)
    return f"{body}\n{notes}" if notes else body


_LATEX_SPECIAL = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        "†": r"$^\dagger$",
        "–": r"\textendash{}",
        "ᵃ": "$^a$",
        "ᵇ": "$^b$",
        "ᶜ": "$^c$",
        "±": r"$\pm$",
        "α": r"$\alpha$",
        "ε": r"$\epsilon$",
        "λ": r"$\lambda$",
    }
)
_WIDE_TABLE_COLUMNS = 7


def _latex_text(text: str) -> str:
    escaped = " ".join(text.split()).translate(_LATEX_SPECIAL).replace("--", "-{}-")
    # At the start of a row, these two would be read as options of the line break before it.
    return "{}" + escaped if escaped.startswith(("[", "*")) else escaped


def _latex_rows(row: list[TableEntry]) -> list[str]:
    texts = [rf"\textbf{{{_latex_text(e.text)}}}" if e.bold else _latex_text(e.text) for e in row]
    lines = [" & ".join(texts) + r" \\"]
    if any(entry.aside for entry in row):
        asides = [rf"\textit{{{_latex_text(e.aside)}}}" if e.aside else "" for e in row]
        lines.append(" & ".join(asides) + r" \\ \addlinespace[2pt]")
    return lines


def to_latex(table: ResultTable, label: str) -> str:
    """A float that needs only the booktabs package. LaTeX refers to it as tab:`label`."""
    body = []
    for index, row in enumerate(table.rows):
        if index == len(table.rows) - table.totals:
            body.append(r"\midrule")
        body += _latex_rows(row)
    alignment = "l" * table.stubs + "r" * (len(table.header) - table.stubs)
    size = r"\scriptsize" if len(table.header) >= _WIDE_TABLE_COLUMNS else r"\small"
    lines = [
        r"\begin{table}",
        rf"\caption{{{_latex_text(table.title)}}}",
        rf"\label{{tab:{re.sub('[^A-Za-z0-9._-]+', '-', label)}}}",
        rf"\smallskip{size}\setlength{{\tabcolsep}}{{3pt}}",
        rf"\centerline{{\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(_latex_text, table.header)) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\smallskip\scriptsize",
        *map(_latex_text, table.notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
