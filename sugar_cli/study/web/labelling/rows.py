"""A row as the page shows it."""

from functools import lru_cache
from typing import Any

from sugar_cli.study.labelling.sheets.contents import Contents
from sugar_cli.tables.pictures import thumbnail

_LONGEST_SHORT_CELL = 60
_WHOLE, _EXCERPT = 200_000, 400  # characters of a cell
_EXCERPT_CELLS = 16
_SIDES = {"small": 320, "large": 1200}  # in pixels
_KEPT_PICTURES = 256


class RowViews:
    def __init__(self, contents: Contents) -> None:
        self.contents, uses = contents, contents.table.columns
        self._kinds = {column.name: str(column.kind) for column in uses.features}
        self._id = uses.id or ""
        names = [column.name for column in contents.table.x.word_columns]
        self._pictures = {n: place for place, n in enumerate(names) if self._kinds[n] == "picture"}
        self.picture = lru_cache(_KEPT_PICTURES)(self._picture)

    def whole(self, row: int) -> dict[str, Any]:
        return self._view(row, _WHOLE)

    def excerpt(self, row: int) -> dict[str, Any]:
        view = self._view(row, _EXCERPT)
        order = "picture", "text", "short"
        fields = sorted(view["fields"], key=lambda field: order.index(field["kind"]))
        return view | {"fields": fields[:_EXCERPT_CELLS]}

    def _picture(self, row: int, column: int, size: str) -> bytes | None:
        """A JPEG. This is the only way from a request to a file: by a row and a column."""
        if row < len(self.contents.rows) and column in self._pictures.values() and size in _SIDES:
            return thumbnail(self.contents.table.x.raw[row, column], _SIDES[size])
        return None

    def _view(self, row: int, most: int) -> dict[str, Any]:
        cells = {name: column.cell(row) for name, column in self.contents.columns.items()}
        name = cells[self._id] if self._id in self._pictures else cells.pop(self._id, "")
        fields = [self._field(*each, most) for each in cells.items()]
        return {"row": row, "id_name": self._id, "id": name[:_EXCERPT], "fields": fields}

    def _field(self, name: str, cell: str, most: int) -> dict[str, Any]:
        field = {"name": name, "value": cell if len(cell) <= most else f"{cell[:most]} […]"}
        if cell and name in self._pictures:
            return field | {"kind": "picture", "column": self._pictures[name]}
        is_text = self._kinds.get(name) == "text" or len(cell) > _LONGEST_SHORT_CELL
        return field | {"kind": "text" if is_text else "short"}
