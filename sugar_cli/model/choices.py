"""The method and settings that a user asked for, checked."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast, get_args

from pydantic import ValidationError

from sugar_cli.core.errors import SugarError
from sugar_cli.core.wording import suggestion
from sugar_cli.features.scaling import ScalingName
from sugar_cli.methods import registry
from sugar_cli.methods.base import Problem
from sugar_cli.methods.table_method import TableMethod
from sugar_cli.methods.unused_settings import unused_settings


class Choices:
    """What the user asked for, checked before any data is read. `scaling` counts as a setting.

    `method` is the method's name, and `asked` is that method with the user's settings. `jobs`
    is the most cores to train on, which changes no result.
    """

    def __init__(self, method: str, settings: Mapping[str, Any], seed: int, jobs: int = 1) -> None:
        kinds = registry.table_methods()
        if not isinstance(method, str) or method not in kinds:
            raise SugarError(f"The method must be one of {', '.join(kinds)}, not {method!r}.")
        self.method, self.seed, self.jobs, given = method, seed, jobs, dict(settings)
        known = registry.setting_names(method) | {"scaling"}
        if unknown := [name for name in given if name not in known]:
            hint = suggestion(unknown[0], known)
            raise SugarError(f"{method} has no setting {unknown[0]!r}. {hint}")
        self.scaling: ScalingName = given.pop("scaling", "auto")
        if self.scaling not in get_args(ScalingName):
            names = ", ".join(get_args(ScalingName))
            raise SugarError(f"scaling must be one of {names}, not {self.scaling!r}.")
        self.asked, self._given = self._built(given), given
        if self.asked.needs_unit_range and self.scaling == "auto":
            self.scaling = "range"

    def resolve(self, problem: Problem) -> TableMethod:
        """The method, with the settings that were left open chosen to suit the data."""
        with _explaining_settings():
            return self.asked.for_table(problem)

    def refuse_ignored(self, method: TableMethod, problem: Problem) -> None:
        """Raises `SugarError` if the `method` that `resolve` gave would ignore a setting.

        It is for the training that the user asked for, and not for its folds or for a spec, where
        one set of settings serves many methods.
        """
        typed = dict(registry.build_uncut(self.method, self.asked.with_implied(self._given)))
        given = {name: typed[name] for name, value in self._given.items() if value is not None}
        taken = dict(method)
        for name, value in given.items():
            if taken.get(name, value) != value:
                raise SugarError(
                    f"{self.method} cannot use {_shown(name, value)}, and would train with "
                    f"{_shown(name, taken[name])}. Change the setting, or choose another method."
                )
        if not (unused := unused_settings(method, problem, given)):
            return
        # A value that the method has anyway asks for nothing, so a model's settings can be reused.
        others = {name: value for name, value in given.items() if name not in unused}
        anyway = dict(self._built(others).for_table(problem))
        for name, reason in unused.items():
            if anyway.get(name) != given[name]:
                raise SugarError(
                    f"{self.method} would ignore {_shown(name, given[name])}, because {reason}. "
                    "Leave that setting out."
                )

    def _built(self, settings: Mapping[str, Any]) -> TableMethod:
        implied = registry.table_methods()[self.method].with_implied(settings)
        with _explaining_settings():
            return cast(TableMethod, registry.build(self.method, implied))


def _shown(name: str, value: Any) -> str:
    """A setting as `--set` takes it."""
    values = value if isinstance(value, tuple) else [value]
    return f"{name}={','.join(map(str, values))}".lower()


@contextmanager
def _explaining_settings() -> Iterator[None]:
    """Turns pydantic's report on a wrong setting into one sentence."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise SugarError(f"{first['msg'].removeprefix('Value error, ')}.") from error
        wanted = first["msg"].removeprefix("Input ").replace("a valid tuple", "like [64, 32]")
        raise SugarError(f"{first['loc'][0]}: {wanted}, not {first['input']!r:.80}.") from error
