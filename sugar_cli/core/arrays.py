"""Names for the array types in signatures."""

from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]  # float32, except where a test checks the maths in float64
Integers: TypeAlias = NDArray[Any]
Booleans: TypeAlias = NDArray[Any]
Arrays: TypeAlias = dict[str, NDArray[Any]]
Rows: TypeAlias = Any  # rows × features: `Floats`, or a SciPy sparse array in CSR form
# What a feature stands for. A category's feature is a flag, as is that of a boolean or a gap.
FeatureKind: TypeAlias = Literal["number", "pixel", "category", "date", "word", "embedding"]
