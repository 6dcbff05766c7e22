"""Choosing the encoder of each column, once for a table and before any training."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from sugar_cli.core.arrays import Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.features.pretrained import hub
from sugar_cli.tables.values import Encoder, Values

EncoderName: TypeAlias = str | os.PathLike[str] | None
Warn: TypeAlias = Callable[[str], None]

NO_ENCODER = "words"


def with_encoders(x: Values | Rows, name: EncoderName, warn: Warn) -> Values | Rows:
    """The rows, with an encoder named in each column of free text. `name` is as for `--encoder`."""
    if not isinstance(name, str | os.PathLike | None):
        raise SugarError(f"encoder must be a model's name, a folder or 'words', not {name!r:.80}.")
    if name == NO_ENCODER:
        return x
    if not (isinstance(x, Values) and any(column.kind == "text" for column in x.columns)):
        if name is not None:
            warn(f"The encoder {name} is not used, because no column is read as free text.")
        return x
    encoder = _usual_text_encoder(warn) if name is None else hub.find_encoder(os.fspath(name))
    columns = (replace(c, encoder=encoder) if c.kind == "text" else c for c in x.columns)
    return replace(x, columns=tuple(columns))


def _usual_text_encoder(warn: Warn) -> Encoder | None:
    try:
        hub.folder_of(hub.TEXT_ENCODER)
    except hub.UnavailableError as error:
        warn(
            f"{error} So free text is read as words alone, which is usually less accurate. To "
            f"choose that, and not see this warning, add --encoder {NO_ENCODER}."
        )
        return None
    return hub.TEXT_ENCODER
