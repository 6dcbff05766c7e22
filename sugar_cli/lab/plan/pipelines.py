"""Turning a method's name and settings, as a spec gives them, into the stages that train it."""

import json
from pathlib import Path

from pydantic import ValidationError

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.features.scaling import ScalingName
from sugar_cli.lab.data.catalogue import BenchmarkEntry
from sugar_cli.lab.data.user_tables import DataEntry
from sugar_cli.lab.plan.as_fit import as_fit
from sugar_cli.lab.plan.errors import SettingError
from sugar_cli.lab.plan.own_method import OwnMethod
from sugar_cli.lab.plan.search import Values
from sugar_cli.lab.plan.trials import Pipeline
from sugar_cli.lab.protocol.settings import PROTOCOL_SETTINGS, ProtocolSettings
from sugar_cli.lab.store.plain_yaml import explain
from sugar_cli.methods import registry


class _BuiltInMethod:
    def __init__(self, name: str) -> None:
        self.name, self.setting_names = name, registry.setting_names(name)

    def pipeline(self, settings: Values, with_pairs: bool) -> Pipeline:
        method = registry.build(self.name, settings)
        resolved = method.model_dump(mode="json")
        for name, value in settings.items():
            if isinstance(value, bool) and not isinstance(resolved[name], bool):
                raise SettingError(name, f"should be a number, but is {json.dumps(value)}.")
        if with_pairs and self.name not in registry.ENCODERS:
            names = ", ".join(registry.ENCODERS)
            raise SettingError("given_pairs", f"it needs a method that has codes: {names}.")
        if not with_pairs and self.name in registry.CODES_ONLY:
            raise SettingError("", f"{self.name} has codes but no classes: set given_pairs.")
        return Pipeline(self.name, resolved, method.stages())


class PipelineFactory:
    """Makes one method's pipelines, and remembers each for the other data sets and seeds."""

    def __init__(self, method: str, spec_folder: Path) -> None:
        self._name, self._method = method, _find_method(method, spec_folder)
        self.setting_names = self._method.setting_names | PROTOCOL_SETTINGS
        self._pipelines: dict[str, Pipeline] = {}

    def resolve(
        self, given: Values, table: DataEntry | BenchmarkEntry | None = None
    ) -> tuple[Pipeline, ProtocolSettings]:
        """Check the settings, and divide them into the method's and the protocol's.

        `table` is the data set's entry, if it is a table. Raises `SettingError`.
        """
        try:
            protocol = ProtocolSettings.model_validate(given)
            with_pairs = protocol.given_pairs is not None
            settings = {n: v for n, v in given.items() if n not in PROTOCOL_SETTINGS}
            scaling = (table.scaling or "auto") if isinstance(table, DataEntry) else None
            key = json.dumps([settings, with_pairs, bool(table), scaling], sort_keys=True)
            if key not in self._pipelines:
                self._pipelines[key] = (
                    self._as_fit(settings, with_pairs, scaling)
                    if table and self._name in registry.table_methods()
                    else self._method.pipeline(settings, with_pairs)
                )
        except ValidationError as error:
            place, cause = explain(error)
            raise SettingError(place.partition("[")[0].partition(".")[0], cause) from error
        except SettingError:
            raise
        except SugarError as error:
            raise SettingError("", str(error)) from error
        if with_pairs and (protocol.labels or protocol.label_fraction):
            raise SettingError("given_pairs", "a trial with pairs has no labels. Leave those out.")
        return self._pipelines[key], protocol

    def _as_fit(self, settings: Values, with_pairs: bool, scaling: ScalingName | None) -> Pipeline:
        """A setting that is None is left open, as it is where a search kept the method's choice."""
        given = {name: value for name, value in settings.items() if value is not None}
        implied = registry.table_methods()[self._name].with_implied(given)
        self._method.pipeline(implied, with_pairs)  # its errors name the setting at fault
        return as_fit(self._name, given, scaling)


def _find_method(method: str, spec_folder: Path) -> _BuiltInMethod | OwnMethod:
    if method in registry.PRESETS:
        return _BuiltInMethod(method)
    if "." in method:
        return OwnMethod(method, spec_folder)
    raise SugarError(
        f"no method is called '{method}'. {suggestion(method, registry.PRESETS)} "
        "Your own is written FILE.py:Class, or as an import path such as sklearn.svm.SVC."
    )
