"""What a model file remembers of the parameters that it was trained with."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Parameters:
    """`literals` are an estimator's parameters, as Python writes them, which keeps their types.

    `estimator` is its class, if one trained the model. `minus_one_is_class` is what it took the
    label −1 for, or None if it saw none.
    """

    estimator: str | None = None
    minus_one_is_class: bool | None = None
    literals: dict[str, str] = field(default_factory=dict)

    @property
    def values(self) -> dict[str, Any]:
        return {name: ast.literal_eval(text) for name, text in self.literals.items()}

    def with_values(self, values: Mapping[str, Any]) -> "Parameters":
        """A value that is no literal, such as a `RandomState`, is left out."""
        literals = {}
        for name, value in values.items():
            with suppress(ValueError, SyntaxError):
                ast.literal_eval(text := repr(plain(value)))
                literals[name] = text
        return replace(self, literals=literals)


def plain(value: Any) -> Any:
    """With Python's numbers in place of NumPy's, which a search often hands over."""
    if isinstance(value, Mapping):
        return {plain(key): plain(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
