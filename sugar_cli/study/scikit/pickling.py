"""An estimator as a pickle, and the migration of earlier releases' pickles.

A pickle holds the estimator's plain attributes and the bytes of its model file. It names no class
but the estimator's own, so every other class is free to change or move.
"""

from collections.abc import Mapping
from typing import Any

from sugar_cli.core.errors import SugarError
from sugar_cli.model.migrations import current_settings, encoding_of_format_3
from sugar_cli.model.model import Model
from sugar_cli.model.model_file import TableModel, model_bytes, model_of_bytes
from sugar_cli.model.parameters import Parameters
from sugar_cli.study.scikit.rows import columns_seen
from sugar_cli.tables.values import Column

PICKLE_FORMAT = 1
# The parameters that the first release lacked, with the values that it behaved as if they had.
_LATER_PARAMETERS: dict[str, Any] = {"n_jobs": None, "many_classes": False}


def pickled(attributes: Mapping[str, Any]) -> dict[str, Any]:
    state = {**attributes, "_pickle_format": PICKLE_FORMAT}
    if "_saved" in state:
        state["_model_file"] = model_bytes(state.pop("_saved"))
    return state


def unpickled(state: Mapping[str, Any], kind: str) -> dict[str, Any]:
    """The attributes of an estimator of the public class `kind`."""
    attributes: dict[str, Any] = {"encoder": None, **state}  # which the releases lacked
    if kind == "SugarClassifier":
        attributes.setdefault("classes", None)
    version = attributes.pop("_pickle_format", 0)
    if version > PICKLE_FORMAT:
        raise SugarError("The estimator was pickled by a newer release of sugar. Upgrade sugar.")
    for name in attributes.keys() & {"settings", "settings_"}:
        attributes[name] = current_settings(attributes[name])
    if not version:
        return _migrated(attributes, kind)
    if "_model_file" in attributes:
        attributes["_saved"] = model_of_bytes(attributes.pop("_model_file"))
    return attributes


def _migrated(old: dict[str, Any], kind: str) -> dict[str, Any]:
    """Earlier releases pickled their objects, which `old_pickles` gives as bags of fields."""
    new: dict[str, Any] = (
        _LATER_PARAMETERS | ({"class_weight": None} if kind == "SugarClassifier" else {}) | old
    )
    if (model := new.pop("_model", None)) is None:
        return new
    # There are no columns if it was trained on a matrix, or by the first release.
    by_place = {p: Column(**vars(c)) for p, c in (new.pop("_columns", None) or {}).items()}
    columns, places = columns_seen(by_place, new["n_features_in_"], new.get("feature_names_in_"))
    fields = vars(model.encoding) if hasattr(model, "encoding") else {"scaling": model.scaling}
    fields = fields | {"vocabularies": list(map(vars, fields.get("vocabularies", ())))}
    encoding = encoding_of_format_3(fields, columns.features)
    saved = TableModel.of(
        Model(model.method, current_settings(model.settings), model.seed, encoding, model.arrays),
        columns,
        new.get("classes_"),
        Parameters(kind, minus_one_is_class=False),
    )
    return new | {"_saved": saved, "_places": places}
