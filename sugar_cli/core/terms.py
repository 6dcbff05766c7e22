"""Rows of features that also carry the terms of their free text, which are too many to be dense."""

from typing import Any

import numpy as np

from sugar_cli.core.arrays import Floats, Rows


class WithTerms(np.ndarray):
    """A matrix of features with `terms`, a sparse matrix that has the same rows.

    As a masked array keeps its mask, it keeps its terms when rows are taken, copied or converted.
    To any other code it is an ordinary matrix, and what is computed from it has no terms.
    """

    terms: Rows = None

    def __getitem__(self, key: Any) -> Any:
        taken = self.view(np.ndarray)[key]
        if self.terms is None or isinstance(key, tuple) or np.ndim(taken) != 2:
            return taken
        return with_terms(taken, self.terms[key])

    def copy(self, order: Any = "C") -> Any:
        return with_terms(self.view(np.ndarray).copy(order), self.terms)

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return with_terms(self.view(np.ndarray).astype(*arguments, **options), self.terms)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(np.ndarray)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return with_terms, (self.view(np.ndarray), self.terms)


def with_terms(x: Floats, terms: Rows | None) -> Floats:
    if terms is None:
        return x
    carrier = x.view(WithTerms)
    carrier.terms = terms
    return carrier


def terms_of(x: Rows) -> Rows:
    """The terms of these rows. If they carry none, the matrix has no columns."""
    from scipy import sparse

    terms = x.terms if isinstance(x, WithTerms) else None
    return sparse.csr_array((x.shape[0], 0), dtype=np.float32) if terms is None else terms
