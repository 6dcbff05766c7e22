"""Writing a workbook of one sheet. Its XML is built a column at a time, for speed."""

import zipfile
from collections.abc import Iterable
from itertools import chain
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import in_quotes
from sugar_cli.tables.files.source import Cells
from sugar_cli.tables.files.spelling import concatenated, literal, spelled

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 2**20 - 1, 2**14, 2**15 - 1  # Excel's own limits
ILLEGAL = "[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\ufffe\uffff]"  # XML cannot hold these
_MAX_BYTES = 2**31 - 2**24  # a larger ZIP member needs an extension that not every reader has
_ADVICE = "Write a .csv or .parquet file instead."
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINK = f"{_SCHEMAS}/officeDocument/2006/relationships"
_LINKS = f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET = "xl/worksheets/sheet1.xml"
_TEXT, _HEADER = 1, 2  # places among the cell formats below; both keep what is typed as text
_FIXED_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/{_SHEET}" ContentType="{_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": f'{_LINKS}<Relationship Id="rId1" Type="{_LINK}/officeDocument" '
    'Target="xl/workbook.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINK}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": f'{_LINKS}<Relationship Id="rId1" Type="{_LINK}/worksheet" '
    f'Target="worksheets/sheet1.xml"/><Relationship Id="rId2" Type="{_LINK}/styles" '
    'Target="styles.xml"/></Relationships>',
    "xl/styles.xml": f'<styleSheet {_MAIN}><fonts count="2">'
    '<font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>'
    '<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" '
    'applyFont="1"/></cellXfs><cellStyles count="1">'
    '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}
PARTS = frozenset({*_FIXED_PARTS, _SHEET})


def write_workbook(
    file: IO[bytes], schema: pa.Schema, blocks: Iterable[pa.RecordBatch], digits: int | None
) -> None:
    if len(schema) > MAX_COLUMNS:
        raise SugarError(f"A workbook has a limit of {MAX_COLUMNS:,} columns. {_ADVICE}")
    header = pa.record_batch([pa.array([name]) for name in schema.names], schema.names)
    # A member that is opened by its name has a fixed date, so the same table gives the same bytes.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in _FIXED_PARTS.items():
            with archive.open(name, "w") as part:
                part.write((_XML + text).encode())
        with archive.open(_SHEET, "w") as part:
            size, done = part.write(_opening(schema.names).encode()), 0
            for block in chain([header], blocks):
                if done + len(block) > MAX_ROWS + 1:
                    raise SugarError(f"A workbook has a limit of {MAX_ROWS:,} rows. {_ADVICE}")
                rows = _rows(block, done + 1, digits)
                if (size := size + len(rows)) > _MAX_BYTES:
                    raise SugarError(f"The workbook would be past the limit of 2 GiB. {_ADVICE}")
                part.write(rows)
                done += len(block)
            part.write(b"</sheetData></worksheet>")


def _opening(names: list[str]) -> str:
    """The header stays in view, and each column is wide enough for its name."""
    widths = "".join(
        f'<col min="{n}" max="{n}" width="{min(max(14, len(name) + 3), 40)}" customWidth="1"/>'
        for n, name in enumerate(names, 1)
    )
    return (
        f'{_XML}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
    )


def _rows(block: pa.RecordBatch, first: int, digits: int | None) -> bytes:
    from openpyxl.utils import get_column_letter

    numbers, style = spelled(pa.array(np.arange(len(block)) + first)), _TEXT
    if first == 1:
        style = _HEADER
    cells = []
    for place, (name, column) in enumerate(zip(block.schema.names, block.columns, strict=True)):
        text = spelled(column, digits)
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            content, blank = _join('"><v>', text, "</v></c>"), '"/>'
        else:
            start = f'" s="{style}" t="inlineStr"><is><t xml:space="preserve">'
            content, blank = _join(start, _escaped(text, name), "</t></is></c>"), f'" s="{style}"/>'
        content = pc.if_else(pc.equal(text, ""), literal(blank), content)
        cells.append(_join(f'<c r="{get_column_letter(place + 1)}', numbers, content))
    return concatenated(_join('<row r="', numbers, '">', *cells), "</row>")


def _escaped(text: Cells, column: str) -> Cells:
    too_long = pc.greater(pc.utf8_length(text), MAX_CHARACTERS)
    for wrong, cause in (
        (too_long, f"more than {MAX_CHARACTERS:,} characters"),
        (pc.match_substring_regex(text, ILLEGAL), "a control character"),
    ):
        if wrong.true_count:
            raise SugarError(
                f"A workbook cannot hold {in_quotes(text.filter(wrong)[0].as_py())}, in the column "
                f"{in_quotes(column)}, because it has {cause}. {_ADVICE}"
            )
    for character, escape in _ESCAPES.items():
        text = pc.replace_substring(text, character, escape)
    return text


def _join(*parts: Cells | str) -> Cells:
    columns = [literal(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*columns, literal(""))
