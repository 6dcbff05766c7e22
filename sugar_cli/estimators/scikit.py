"""The scikit-learn estimators. As there, a label of −1 marks a row that has none."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.metrics import accuracy_score
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from sugar_cli.core.arrays import Floats, Integers, Rows
from sugar_cli.core.errors import SugarError
from sugar_cli.estimators.scikit_targets import filled, has_classes, labelled, numbered, pairs_of
from sugar_cli.estimators.training import (
    EMBEDDING_METHODS,
    Choices,
    Examples,
    Training,
    default_method,
)
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.scaling import LARGEST_VALUE

_FLOATS = [np.float64, np.float32]


class _Estimator(BaseEstimator):
    """Every parameter but `method`, `settings` and `random_state` is a setting of the method."""

    _sparse: ClassVar[Literal["csr", False]] = False

    def _train(self, x: Rows, labels: Integers, pairs: ArrayLike | None) -> None:
        if sparse.issparse(x):
            x = sparse.csr_array(x, copy=True)  # summing its duplicates is not to change the user's
            x.sum_duplicates()
        if max(float(x.max()), -float(x.min())) > LARGEST_VALUE:
            raise SugarError(f"X has a value past the limit of ±{LARGEST_VALUE:g}.")
        examples = Examples(x, labels, int(labels.max()) + 1, pairs_of(pairs, labels))
        training = Training(examples, self._choices(guided=bool(examples.known.any())))
        if warning := training.pair_warning():
            warnings.warn(warning, stacklevel=3)
        self._model = training.run()
        self.method_, self.settings_ = self._model.method, self._model.settings

    def _choices(self, guided: bool) -> Choices:
        own = self.get_params()
        method, others, state = own.pop("method"), own.pop("settings"), own.pop("random_state")
        if not isinstance(others, Mapping | None):
            raise SugarError(f"settings must be a dict, not {others!r}.")
        own = {name: value for name, value in own.items() if value is not None}
        for name in own.keys() & (others or {}).keys():
            raise SugarError(f"{name} is given twice: as a parameter and in settings.")
        given = {  # a search often hands over NumPy's numbers
            name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
            for name, value in {**(others or {}), **own}.items()
        }
        random = check_random_state(state)
        seed = int(state if isinstance(state, Integral) else random.randint(2**31))
        return Choices(default_method(given, guided) if method is None else method, given, seed)

    def _rows(self, x: ArrayLike) -> Rows:
        check_is_fitted(self, "settings_")
        return validate_data(self, x, dtype=_FLOATS, accept_sparse=self._sparse, reset=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = bool(self._sparse)
        return tags


class _Classifier(ClassifierMixin, _Estimator):
    semi_supervised = True  # a spec then gives it the unlabelled rows too

    def fit(self, X: ArrayLike, y: ArrayLike, pairs: ArrayLike | None = None) -> Self:
        """`y` is −1 where unlabelled. `pairs` has rows of (i, j, 1 if similar else 0), from 0."""
        x, given = validate_data(self, X, filled(y), dtype=_FLOATS, accept_sparse=self._sparse)
        classes, labels = numbered(given)
        if len(classes) < 2:
            raise SugarError(
                f"y has {len(classes)} class{'' if len(classes) else 'es'}, and two are needed. "
                "A label of -1 means that the row has none."
            )
        self._train(x, labels, pairs)
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        x = self._rows(X)
        return self._model.probabilities(x)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the rows that have a label, so that a search can be given all rows."""
        predicted, truth = self.predict(X), column_or_1d(filled(y))
        check_consistent_length(predicted, truth, sample_weight)
        known = labelled(truth)
        if not known.any():
            raise SugarError("y has no labelled row to score.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return accuracy_score(truth[known], predicted[known], sample_weight=weights)


class _Sugar(_Estimator):
    def __init__(
        self,
        *,
        method: str | None = None,
        widths: int | Sequence[int] | None = None,
        alpha: float | None = None,
        epsilon: float | None = None,
        l1: float | None = None,
        pretrain_epochs: int | None = None,
        finetune_epochs: int | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.widths = widths
        self.alpha = alpha
        self.epsilon = epsilon
        self.l1 = l1
        self.pretrain_epochs = pretrain_epochs
        self.finetune_epochs = finetune_epochs
        self.settings = settings
        self.random_state = random_state


class SugarClassifier(_Classifier, _Sugar):
    """A network trained on all rows, with a label or without, as by `sugar fit`.

    Parameters
    ----------
    method : any name that `sugar fit --method` takes. None is its default, sugar-plus.
    widths : None to suit the data.
    alpha, epsilon, l1, pretrain_epochs, finetune_epochs : likewise. They belong to the paper's
        SUGAR, so with any of them the default method is sugar-auto.
    settings : a dict of any others that `sugar fit --set` takes, such as `{"scaling": "range"}`.
    random_state : the seed. An integer gives the model of `sugar fit --seed`.

    Attributes
    ----------
    classes_ : the labels, in the order of `predict_proba`'s columns. Never −1.
    method_, settings_ : the method and every setting, as they were resolved for the data.
    """


class SugarEncoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Sugar):
    """The features that `sugar encode` writes: the codes of the top hidden layer.

    It takes the parameters of `SugarClassifier`, and learns from labels, pairs, both or neither.
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, pairs: ArrayLike | None = None) -> Self:
        """As `SugarClassifier.fit`. A `y` that is not two or more classes is not used."""
        x = validate_data(self, X, dtype=_FLOATS)
        labels = np.full(len(x), UNLABELLED)
        if y is not None:
            check_consistent_length(x, y := np.asarray(filled(y)))
            if has_classes(y):
                labels = numbered(y.ravel())[1]
            elif labelled(y.ravel()).any():
                warnings.warn("y is not two or more classes, so it is not used.", stacklevel=2)
        self._train(x, labels, pairs)
        self._n_features_out = self._model.code_size
        return self

    def transform(self, X: ArrayLike) -> Floats:
        x = self._rows(X)
        return self._model.encode(x).astype(x.dtype)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class EmbedNNClassifier(_Classifier):
    """A network trained on the labels and, at once, to keep similar rows close. X may be sparse.

    Rows are similar if they are neighbours, or, where `fit` is given pairs, if those say so.

    Parameters
    ----------
    method : `embednn-o`, `embednn-i`, `embednn-a`, `embednn-all`, or `nn` for no pair loss.
    widths, neighbours, pair_loss, pair_weight, margin, finetune_epochs : None to suit the data.
    settings, random_state : as for `SugarClassifier`, whose attributes it has too.
    """

    _sparse = "csr"

    def __init__(
        self,
        *,
        method: str = "embednn-o",
        widths: int | Sequence[int] | None = None,
        neighbours: int | None = None,
        pair_loss: str | None = None,
        pair_weight: float | None = None,
        margin: float | None = None,
        finetune_epochs: int | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.method = method
        self.widths = widths
        self.neighbours = neighbours
        self.pair_loss = pair_loss
        self.pair_weight = pair_weight
        self.margin = margin
        self.finetune_epochs = finetune_epochs
        self.settings = settings
        self.random_state = random_state

    def _choices(self, guided: bool) -> Choices:
        if self.method not in EMBEDDING_METHODS:
            names = ", ".join(EMBEDDING_METHODS)
            raise SugarError(f"The method must be one of {names}, not {self.method!r}.")
        return super()._choices(guided)
