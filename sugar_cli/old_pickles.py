"""The modules that estimators pickled by earlier releases name, and that have since moved.

Each stands in `sys.modules` from the start, and imports nothing until a pickle asks for a class.
"""

import sys
from pkgutil import resolve_name
from types import ModuleType, SimpleNamespace
from typing import Any


class Fields(SimpleNamespace):
    """Takes the fields of a class that is gone. The estimator converts them as it is unpickled."""


_FIELDS, _SCALING = f"{__name__}:Fields", "sugar_cli.features.scaling:Scaling"
_ESTIMATORS = "SugarClassifier", "SugarEncoder", "EmbedNNClassifier"
_MOVED = {
    "estimators": {},
    "estimators.scikit": {name: f"sugar_cli:{name}" for name in _ESTIMATORS},
    "estimators.model": {"Model": _FIELDS},
    "data": {},
    "data.user_scaling": {"Scaling": _SCALING},
    "tables.scaling": {"Scaling": _SCALING},
    "tables.encoding": {"Encoding": _FIELDS},
    "tables.vocabulary": {"Vocabulary": _FIELDS},
}


def register() -> None:
    for name, classes in _MOVED.items():

        def find(attribute: str, classes: dict[str, str] = classes) -> Any:
            if attribute not in classes:
                raise AttributeError(attribute)
            return resolve_name(classes[attribute])

        module = sys.modules[f"sugar_cli.{name}"] = ModuleType(f"sugar_cli.{name}")
        vars(module)["__getattr__"] = find
