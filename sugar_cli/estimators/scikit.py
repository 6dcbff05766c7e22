"""The scikit-learn estimators. A label of −1, None or NaN marks a row that has none."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.metrics import accuracy_score
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.estimators.scikit_rows import Given, new_rows, training_rows
from sugar_cli.estimators.scikit_targets import (
    as_labels,
    has_classes,
    known_labels,
    labelled,
    numbered,
    pairs_of,
)
from sugar_cli.estimators.training import Choices, Examples, Training
from sugar_cli.methods import registry
from sugar_cli.methods.default import default_method
from sugar_cli.tables.encoding import Novelties
from sugar_cli.tables.labels import UNLABELLED
from sugar_cli.tables.values import Column


class _Estimator(BaseEstimator):
    """Every parameter but `method`, `settings` and `random_state` is a setting of the method."""

    _sparse: ClassVar[Literal["csr", False]] = False
    _columns: Mapping[int, Column] | None = None  # the first release's pickles have none

    def _train(
        self, X: ArrayLike, labels: Integers | None, pairs: ArrayLike | None, more: ArrayLike | None
    ) -> None:
        """`labels` are those of X. The rows of `more` have none."""
        given = training_rows(self, X, more, self._sparse)
        x, known = given.x, labels
        labels = np.full(x.shape[0], UNLABELLED)
        if known is not None:
            check_consistent_length(X, known)
            labels[: len(known)] = known
        examples = Examples(x, labels, int(labels.max()) + 1, pairs_of(pairs, labels))
        training = Training(examples, self._choices(guided=bool(examples.known.any())))
        for warning in filter(None, [*given.warnings, training.pair_warning()]):
            warnings.warn(warning, stacklevel=3)
        self._model, self._columns = training.run(), given.columns
        self.method_, self.settings_ = self._model.method, self._model.settings

    def _choices(self, guided: bool) -> Choices:
        own = self.get_params()
        method, others, state = own.pop("method"), own.pop("settings"), own.pop("random_state")
        if not isinstance(others, Mapping | None):
            raise SugarError(f"settings must be a dict, not {others!r}.")
        own = {name: value for name, value in own.items() if value is not None}
        if repeated := own.keys() & (others or {}).keys():
            raise SugarError(f"{min(repeated)} is given twice: as a parameter and in settings.")
        given = {  # a search often hands over NumPy's numbers
            name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
            for name, value in {**(others or {}), **own}.items()
        }
        random = check_random_state(state)
        seed = int(state if isinstance(state, Integral) else random.randint(2**31))
        return Choices(default_method(given, guided) if method is None else method, given, seed)

    def _rows(self, x: ArrayLike) -> Given:
        check_is_fitted(self, "settings_")
        given = new_rows(self, x, self._columns, self._sparse)
        novelties = Novelties(self._model.encoding)
        novelties.add(given.x)
        for warning in filter(None, [*given.warnings, novelties.warning()]):
            warnings.warn(warning, stacklevel=3)
        return given

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = bool(self._sparse)
        tags.input_tags.allow_nan = True
        return tags


class _Classifier(ClassifierMixin, _Estimator):
    semi_supervised = True  # a spec then gives it the unlabelled rows too

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        pairs: ArrayLike | None = None,
        *,
        unlabelled: ArrayLike | None = None,
    ) -> Self:
        """Train on every row of X, whether or not it has a label.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The training rows. A pandas or Polars DataFrame may hold numbers, booleans, categories,
            dates and free text. Values may be missing, and need no scaling.
        y : array-like of shape (n_samples,)
            The class of each row, or -1, None, NaN or pd.NA for a row that has no label.
        pairs : array-like of shape (n_pairs, 3), default=None
            Each row is (i, j, similar): two positions in X, counted from 0, and then 1 if those
            rows are similar or 0 if they are dissimilar.
        unlabelled : DataFrame or array-like of shape (n_unlabelled, n_features), default=None
            More rows to learn from, which have no labels. Give them here, and only labelled rows
            in X, when scikit-learn is to score or calibrate the model: its scorers take -1 for a
            class. Earlier steps of a pipeline do not transform these rows.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        classes, labels = numbered(column_or_1d(as_labels(y), warn=True))
        if len(classes) < 2:
            raise SugarError(
                f"y has {len(classes)} class{'' if len(classes) else 'es'}, and two are needed. "
                "A label of -1, None or NaN means that the row has none."
            )
        self._train(X, labels, pairs, unlabelled)
        self.classes_ = classes
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Estimate the probability of each class for each row. The estimates are not calibrated.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` was given, in the same order. New categories and new
            missing values are accepted, with a warning.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            The columns are in the order of `classes_`.
        """
        x = self._rows(X).x
        return self._model.probabilities(x)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict the most probable class of each row.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` was given, in the same order. New categories and new
            missing values are accepted, with a warning.

        Returns
        -------
        y : ndarray of shape (n_samples,)
            Values of `classes_`.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Compute the accuracy on the rows that have a label.

        scikit-learn's own scorers, such as `scoring="accuracy"`, do not skip unlabelled rows:
        they count each as a mistake. To use them, give those rows to `fit` as `unlabelled`.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` was given, in the same order.
        y : array-like of shape (n_samples,)
            The true class of each row, or -1, None, NaN or pd.NA for a row that is not to count.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row.

        Returns
        -------
        accuracy : float
            The share of the labelled rows whose class is predicted correctly.
        """
        predicted, truth = self.predict(X), column_or_1d(as_labels(y))
        check_consistent_length(predicted, truth, sample_weight)
        known = labelled(truth)
        if not known.any():
            raise SugarError("y has no labelled row to score.")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return accuracy_score(known_labels(truth), predicted[known], sample_weight=weights)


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
    """A semi-supervised neural network classifier for tables with few labels.

    It learns from all rows, with or without a label, and trains the same model as `sugar fit`.
    X may be a DataFrame with text, dates and missing values. Mark unlabelled rows with -1 or None
    in `y`, or give them to `fit` as `unlabelled`. A parameter that is None is chosen to suit the
    data.

    Parameters
    ----------
    method : str, default=None
        Any name that `sugar fit --method` takes. None means "sugar-plus", or "sugar-auto" (the
        paper's SUGAR) if a layer has fewer than 16 units or a setting that only it has is given.
        The parameters from `alpha` to `finetune_epochs` are such settings.
    widths : int or sequence of int, default=None
        The number of units in each hidden layer.
    alpha : float, default=None
        The weight of reconstruction, from 0 to 1. The supervised hashing term gets 1 - alpha.
    epsilon : float, default=None
        The strength of the bridge, which ties the autoencoder's weights to the hashing term's.
    l1 : float, default=None
        The weight of the L1 penalty on the autoencoder's weights.
    pretrain_epochs : int, default=None
        The number of passes over all rows in pre-training each layer.
    finetune_epochs : int, default=None
        The number of passes over the labelled rows in fine-tuning.
    settings : dict, default=None
        Any other settings that `sugar fit --set` takes, such as `{"scaling": "range"}`.
    random_state : int, RandomState instance or None, default=0
        The seed. An integer gives the same model as `sugar fit --seed` does.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, in the order of the columns of `predict_proba`. It never includes -1.
    method_ : str
        The name of the method that was trained.
    settings_ : dict
        Every setting of that method, including those that were chosen to suit the data.
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from sugar_cli import SugarClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> few_labels = np.where(np.arange(len(y)) % 5 == 0, y, -1)
    >>> model = SugarClassifier().fit(X, few_labels)
    >>> model.method_
    'sugar-plus'
    >>> model.predict(X[[1, 51, 102]])
    array([0, 1, 2])

    A DataFrame needs no preparation:

    >>> import pandas as pd
    >>> pets = pd.DataFrame({"call": ["bark", "miaow"] * 10, "mass": [20, 4, None, 5] * 5})
    >>> model = SugarClassifier().fit(pets[:4], ["dog", "cat"] * 2, unlabelled=pets[4:])
    >>> model.predict(pets[4:6]).tolist()
    ['dog', 'cat']
    """


class SugarEncoder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Sugar):
    """A transformer that learns features from rows, guided by labels, pairs, both or neither.

    The features are the outputs of the network's last hidden layer, as `sugar encode` writes
    them. A parameter that is None is chosen to suit the data.

    Parameters
    ----------
    method : str, default=None
        Any name that `sugar fit --method` takes. None means "sugar-plus", or "sugar-auto" (the
        paper's SUGAR) if there are no labels or pairs, if a layer has fewer than 16 units, or if a
        setting that only it has is given. The parameters from `alpha` to `finetune_epochs` are
        such settings.
    widths : int or sequence of int, default=None
        The number of units in each hidden layer. The last is the number of features.
    alpha : float, default=None
        The weight of reconstruction, from 0 to 1. The supervised hashing term gets 1 - alpha.
    epsilon : float, default=None
        The strength of the bridge, which ties the autoencoder's weights to the hashing term's.
    l1 : float, default=None
        The weight of the L1 penalty on the autoencoder's weights.
    pretrain_epochs : int, default=None
        The number of passes over all rows in pre-training each layer.
    finetune_epochs : int, default=None
        The number of passes over the labelled rows in fine-tuning.
    settings : dict, default=None
        Any other settings that `sugar fit --set` takes, such as `{"scaling": "range"}`.
    random_state : int, RandomState instance or None, default=0
        The seed. An integer gives the same model as `sugar fit --seed` does.

    Attributes
    ----------
    method_ : str
        The name of the method that was trained.
    settings_ : dict
        Every setting of that method, including those that were chosen to suit the data.
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sugar_cli import SugarEncoder
    >>> X, _ = load_iris(return_X_y=True)
    >>> pairs = [(0, 1, 1), (50, 51, 1), (0, 50, 0), (50, 100, 0)]
    >>> encoder = SugarEncoder(widths=(32, 16)).fit(X, pairs=pairs)
    >>> encoder.transform(X).shape
    (150, 16)
    """

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        pairs: ArrayLike | None = None,
        *,
        unlabelled: ArrayLike | None = None,
    ) -> Self:
        """Learn features from every row of X, guided by any labels and pairs.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The training rows. A pandas or Polars DataFrame may hold numbers, booleans, categories,
            dates and free text. Values may be missing, and need no scaling.
        y : array-like of shape (n_samples,), default=None
            The class of each row, or -1, None, NaN or pd.NA for a row that has no label. If `y`
            does not hold two or more classes, as with a regression target in a pipeline, it is
            ignored with a warning.
        pairs : array-like of shape (n_pairs, 3), default=None
            Each row is (i, j, similar): two positions in X, counted from 0, and then 1 if those
            rows are similar or 0 if they are dissimilar.
        unlabelled : DataFrame or array-like of shape (n_unlabelled, n_features), default=None
            More rows to learn from, which have no labels. Give them here, and only labelled rows
            in X, when scikit-learn is to score or calibrate the model: its scorers take -1 for a
            class. Earlier steps of a pipeline do not transform these rows.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        labels = None
        if y is not None:
            check_consistent_length(X, y := as_labels(y))
            if has_classes(y):
                labels = numbered(y.ravel())[1]
            elif labelled(y.ravel()).any():
                warnings.warn("y is not two or more classes, so it is not used.", stacklevel=2)
        self._train(X, labels, pairs, unlabelled)
        self._n_features_out = self._model.code_size
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Compute the learned features of each row.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns that `fit` was given, in the same order. New categories and new
            missing values are accepted, with a warning.

        Returns
        -------
        features : ndarray of shape (n_samples, widths[-1])
            The outputs of the last hidden layer.
        """
        given = self._rows(X)
        codes = self._model.encode(given.x)
        return codes.astype(np.float32 if given.single_precision else np.float64)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class EmbedNNClassifier(_Classifier):
    """A neural network classifier with semi-supervised embedding (Weston et al., 2008).

    It is trained to predict the labels and, at the same time, to map similar rows close together.
    Rows count as similar if they are nearest neighbours or, when `fit` is given pairs, if those
    say so. Mark unlabelled rows with -1 or None in `y`. X may be a DataFrame or a sparse matrix. A
    parameter that is None is chosen to suit the data.

    Parameters
    ----------
    method : {"embednn-o", "embednn-i", "embednn-a", "embednn-all", "nn"}, default="embednn-o"
        Where the pair loss applies: to the output, to a hidden layer, to an auxiliary layer on a
        hidden one, or to an auxiliary network on every hidden layer. "nn" has no pair loss.
    widths : int or sequence of int, default=None
        The number of units in each hidden layer.
    neighbours : int, default=None
        How many of its nearest neighbours each row is similar to.
    pair_loss : {"margin", "margin-squared", "mds", "eigenmaps"}, default=None
        The loss on the distance between the two rows of a pair. None means "margin".
    pair_weight : float, default=None
        The weight of the pair loss relative to the classification loss.
    margin : float, default=None
        The distance to which dissimilar rows are pushed apart.
    finetune_epochs : int, default=None
        The length of training. An epoch is a fixed number of steps, the setting `epoch_steps`.
    settings : dict, default=None
        Any other settings that `sugar fit --set` takes, such as `{"scaling": "range"}`.
    random_state : int, RandomState instance or None, default=0
        The seed. An integer gives the same model as `sugar fit --seed` does.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, in the order of the columns of `predict_proba`. It never includes -1.
    method_ : str
        The name of the method that was trained.
    settings_ : dict
        Every setting of that method, including those that were chosen to suit the data.
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The names of those columns. It is defined only if they are all strings.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from sugar_cli import EmbedNNClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> few_labels = np.where(np.arange(len(y)) % 5 == 0, y, -1)
    >>> model = EmbedNNClassifier(neighbours=5).fit(X, few_labels)
    >>> model.predict(X[[1, 51, 102]])
    array([0, 1, 2])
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
        names = [name for name in registry.table_methods() if registry.abilities(name).sparse_rows]
        if self.method not in names:
            raise SugarError(f"The method must be one of {', '.join(names)}, not {self.method!r}.")
        return super()._choices(guided)
