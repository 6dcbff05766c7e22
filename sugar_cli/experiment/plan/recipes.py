"""From a spec's word for a method, and settings, to the stages that train it."""

import json
from pathlib import Path
from typing import Any, Protocol

from pydantic import ValidationError

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.experiment.plan.search import Values
from sugar_cli.experiment.plan.trials import Recipe
from sugar_cli.experiment.protocol import datasets
from sugar_cli.methods import registry
from sugar_cli.store.plain_yaml import explain


class SettingError(SugarError):
    """`name` is the setting at fault, or empty if it is their combination."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(cause)
        self.name = name


class Maker(Protocol):
    @property
    def setting_names(self) -> set[str]: ...

    def recipe(self, settings: Values) -> Recipe: ...


class _Registered:
    def __init__(self, name: str) -> None:
        self.name, self.setting_names = name, registry.setting_names(name)

    def recipe(self, settings: Values) -> Recipe:
        method = registry.build(self.name, settings)
        resolved = method.model_dump(mode="json")
        for name, value in settings.items():
            if isinstance(value, bool) and not isinstance(resolved[name], bool):
                raise SettingError(name, f"should be a number, but is {json.dumps(value)}.")
        return Recipe(self.name, resolved, method.stages())


class Cookbook:
    """One method's recipes, each worked out once however many sets and seeds use it."""

    def __init__(self, method: str, spec_folder: Path) -> None:
        self._maker = _maker(method, spec_folder)
        self.setting_names = self._maker.setting_names | datasets.PROTOCOL_SETTINGS
        self._known: dict[str, Recipe] = {}
        self._method = method

    def resolve(self, given: Values) -> tuple[Recipe, datasets.Protocol]:
        """Raises `SettingError`."""
        own: dict[str, Any] = {
            n: v for n, v in given.items() if n not in datasets.PROTOCOL_SETTINGS
        }
        key = json.dumps(own, sort_keys=True)
        try:
            if key not in self._known:
                self._known[key] = self._maker.recipe(own)
            protocol = datasets.Protocol.model_validate(given)
            self._check_supervision(protocol)
            return self._known[key], protocol
        except ValidationError as error:
            place, cause = explain(error)
            raise SettingError(place.partition("[")[0].partition(".")[0], cause) from error
        except SettingError:
            raise
        except SugarError as error:
            raise SettingError("", str(error)) from error

    def _check_supervision(self, protocol: datasets.Protocol) -> None:
        if protocol.given_pairs is None:
            if self._method in registry.CODES_ONLY:
                raise SettingError("", f"{self._method} has codes but no classes: set given_pairs.")
        elif self._method not in registry.ENCODERS:
            names = ", ".join(registry.ENCODERS)
            raise SettingError("given_pairs", f"it needs a method that has codes: {names}.")
        elif protocol.labels or protocol.label_fraction:
            raise SettingError("given_pairs", "a trial with pairs has no labels. Leave those out.")


def _maker(method: str, spec_folder: Path) -> Maker:
    if method in registry.PRESETS:
        return _Registered(method)
    if "." in method:
        from sugar_cli.experiment.plan.own_method import OwnMethod

        return OwnMethod(method, spec_folder)
    raise SugarError(
        f"no method is called '{method}'. {suggestion(method, registry.PRESETS)} "
        "Your own is written FILE.py:Class, or as an import path such as sklearn.svm.SVC."
    )
