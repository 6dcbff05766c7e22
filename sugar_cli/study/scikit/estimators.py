"""The scikit-learn estimators. A label of None or NaN marks a row that has none."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import check_consistent_length

from sugar_cli.core.arrays import Floats, Integers
from sugar_cli.core.errors import SugarError
from sugar_cli.features.pretrained.choosing import EncoderName
from sugar_cli.methods import registry
from sugar_cli.model.choices import Choices
from sugar_cli.model.model_file import TableModel
from sugar_cli.study import fitting
from sugar_cli.study.caution import Caution, warn_caller
from sugar_cli.study.scikit.base import Classifier, Estimator
from sugar_cli.study.scikit.docstrings import with_shared_parts
from sugar_cli.study.scikit.rows import row_count
from sugar_cli.study.scikit.targets import Targets, as_labels
from sugar_cli.study.scikit.weights import weighted
from sugar_cli.study.summary import Summary


class _Sugar(Estimator):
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
        many_classes: bool = False,
        encoder: EncoderName = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.widths = widths
        self.alpha = alpha
        self.epsilon = epsilon
        self.l1 = l1
        self.pretrain_epochs = pretrain_epochs
        self.finetune_epochs = finetune_epochs
        self.many_classes = many_classes
        self.encoder = encoder
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs


@with_shared_parts
class SugarClassifier(Classifier, _Sugar):
    """A semi-supervised classifier for tables with few labels.

    By default it blends a neural network with a forest, label propagation and other quick models.
    It learns from all rows, with or without a label, and trains the same model as `sugar fit`.
    X may be a DataFrame with text, dates and missing values. It may also be a list of texts. Mark
    unlabelled rows with None in `y`, or give them to `fit` as `unlabelled`. A parameter that is
    None is chosen to suit the data.

    Parameters
    ----------
    method : str, default=None
        Any name that `sugar fit --method` takes. None means "sugar-blend", or "sugar-views" for
        free text and pictures. It means "sugar-auto" (the paper's SUGAR) if a layer has fewer than
        16 units or a setting that only it has is given.
        The parameters from `alpha` to `finetune_epochs` are such settings.
    widths : int or sequence of int, default=None
        The number of units in each hidden layer.
    {paper_parameters}
    class_weight : "balanced" or dict, default=None
        How much each class counts. With None every label counts equally, and with "balanced"
        every class does, so rare classes are found more often. A dict maps classes to weights,
        which multiply `sample_weight`; a class that it leaves out has the weight 1.
    classes : path, sequence or dict, default=None
        The classes, as a file for `sugar fit --classes`, a list of names, or a dict from names to
        descriptions. Free text is compared with them, so a class needs no label, and `fit` no `y`.
    {common_parameters}

    Attributes
    ----------
    {classes_}
    {attributes}

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from sugar_cli import SugarClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> few_labels = np.where(np.arange(len(y)) % 5 == 0, y, None)
    >>> model = SugarClassifier().fit(X, few_labels)
    >>> model.method_
    'sugar-blend'
    >>> model.predict(X[[1, 51, 102]])
    array([0, 1, 2])

    A DataFrame needs no preparation:

    >>> import pandas as pd
    >>> pets = pd.DataFrame({"call": ["bark", "miaow"] * 10, "mass": [20, 4, None, 5] * 5})
    >>> model = SugarClassifier().fit(pets[:4], ["dog", "cat"] * 2, unlabelled=pets[4:])
    >>> model.predict(pets[4:6]).tolist()
    ['dog', 'cat']
    """

    __module__ = "sugar_cli"  # which is all that a pickle names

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
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        classes: str | os.PathLike[str] | Sequence[Any] | Mapping[Any, str] | None = None,
        many_classes: bool = False,
        encoder: EncoderName = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            method=method,
            widths=widths,
            alpha=alpha,
            epsilon=epsilon,
            l1=l1,
            pretrain_epochs=pretrain_epochs,
            finetune_epochs=finetune_epochs,
            many_classes=many_classes,
            encoder=encoder,
            settings=settings,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.class_weight = class_weight
        self.classes = classes

    @with_shared_parts
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        pairs: ArrayLike | None = None,
        *,
        unlabelled: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train on every row of X, whether or not it has a label.

        Parameters
        ----------
        {X}
        {y}
        {pairs_and_unlabelled}
        sample_weight : array-like of shape (n_samples,), default=None
            How much the label of each row of X counts. Only the ratios matter. A row of weight 0
            is learned from as if it had no label, and the weight of an unlabelled row is ignored.
            The paper's SUGAR and the EmbedNN methods cannot weigh labels.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        if y is None and self.classes is not None:
            y = np.full(row_count(X), None)
        targets = self._targets(y, unlabelled)
        classes, labels, weights = weighted(
            targets.classes, targets.labels, sample_weight, self.class_weight
        )
        targets, texts = replace(targets, classes=classes, labels=labels).with_listed()
        examples, given = self._examples(X, targets.labels, pairs, unlabelled, weights, texts)
        self._train(examples, given, targets)
        return self

    def assess(self, X: ArrayLike, y: ArrayLike) -> Summary:
        """Estimate by cross-validation how good the model of X and y is, as `Study.assess` does.

        The estimator need not be fitted, and is not changed.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            All the rows, with or without a label.
        y : array-like of shape (n_samples,)
            The labels, marked as for `fit`.

        Returns
        -------
        summary : Summary
            All that `sugar fit` prints, as plain data. Print it to read it.
        """
        targets = self._targets(y, None)
        classes, labels, weights = weighted(
            targets.classes, targets.labels, None, self.class_weight
        )
        whole, texts = replace(targets, classes=classes, labels=labels).with_listed()
        examples, given = clone(self)._examples(X, whole.labels, weights=weights, class_texts=texts)
        names, choices = list(map(str, whole.classes)), self._choices(True, examples.has_views)
        _, summary = fitting.assess(examples, names, given.left_out, choices, warn_caller)
        doubts = ("table", given.warnings), ("labels", targets.doubts())
        noted = [Caution(kind, {"text": text}) for kind, texts in doubts for text in texts]
        return replace(summary, warnings=noted)


@with_shared_parts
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
    {paper_parameters}
    {common_parameters}

    Attributes
    ----------
    {attributes}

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

    __module__ = "sugar_cli"  # which is all that a pickle names

    @with_shared_parts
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
        {X}
        y : array-like of shape (n_samples,), default=None
            The class of each row, or None, NaN or pd.NA for a row that has no label. -1 is read
            as `SugarClassifier` reads it. If `y` does not hold two or more classes, as with a
            regression target in a pipeline, it is ignored with a warning.
        {pairs_and_unlabelled}

        Returns
        -------
        self : object
            The fitted estimator.
        """
        labels = None
        if y is not None:
            check_consistent_length(X, y := as_labels(y))
            if (labels := self._labels(y, unlabelled)) is None:
                warn_caller("y is not two or more classes, so it is not used.")
        examples, given = self._examples(X, labels, pairs, unlabelled)
        self._train(examples, given, y_is_ignored=y is not None and labels is None)
        return self

    def _adopt(self, saved: TableModel, places: tuple[int, ...] | None) -> None:
        super()._adopt(saved, places)
        self._n_features_out = saved.model.code_size

    def _labels(self, y: NDArray[Any], more: ArrayLike | None) -> Integers | None:
        """None if `y` holds no classes, since a pipeline passes on whatever its last step needs."""
        if y.size == len(y):
            with suppress(SugarError):
                targets = Targets.to_learn(y.ravel(), more is not None)
                if len(targets.classes):
                    targets.require_two()
                    self._check(targets, more)
                return targets.labels
        return None

    @with_shared_parts
    def transform(self, X: ArrayLike) -> Floats:
        """Compute the learned features of each row.

        Parameters
        ----------
        {new_X}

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


@with_shared_parts
class EmbedNNClassifier(Classifier):
    """A neural network classifier with semi-supervised embedding (Weston et al., 2008).

    It is trained to predict the labels and, at the same time, to map similar rows close together.
    Rows count as similar if they are nearest neighbours or, when `fit` is given pairs, if those
    say so. Mark unlabelled rows with None in `y`. X may be a DataFrame or a sparse matrix. A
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
    {common_parameters}

    Attributes
    ----------
    {classes_}
    {attributes}

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from sugar_cli import EmbedNNClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> few_labels = np.where(np.arange(len(y)) % 5 == 0, y, None)
    >>> model = EmbedNNClassifier(neighbours=5).fit(X, few_labels)
    >>> model.predict(X[[1, 51, 102]])
    array([0, 1, 2])
    """

    __module__ = "sugar_cli"  # which is all that a pickle names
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
        many_classes: bool = False,
        encoder: EncoderName = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.widths = widths
        self.neighbours = neighbours
        self.pair_loss = pair_loss
        self.pair_weight = pair_weight
        self.margin = margin
        self.finetune_epochs = finetune_epochs
        self.many_classes = many_classes
        self.encoder = encoder
        self.settings = settings
        self.random_state = random_state
        self.n_jobs = n_jobs

    @with_shared_parts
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
        {X}
        {y}
        {pairs_and_unlabelled}

        Returns
        -------
        self : object
            The fitted estimator.
        """
        targets = self._targets(y, unlabelled)
        self._train(*self._examples(X, targets.labels, pairs, unlabelled), targets)
        return self

    def _choices(self, guided: bool, views: bool = False) -> Choices:
        names = [name for name in registry.table_methods() if registry.abilities(name).sparse_rows]
        if self.method not in names:
            raise SugarError(f"The method must be one of {', '.join(names)}, not {self.method!r}.")
        return super()._choices(guided, views)
