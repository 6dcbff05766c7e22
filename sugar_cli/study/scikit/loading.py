"""From a model file to a fitted estimator."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from sugar_cli.model.migrations import current_settings
from sugar_cli.model.model_file import read_model
from sugar_cli.study.scikit.estimators import EmbedNNClassifier, SugarClassifier, SugarEncoder


def load(path: str | os.PathLike[str]) -> SugarClassifier | EmbedNNClassifier | SugarEncoder:
    """Open a model file of any release as a fitted estimator. Unlike unpickling, it runs no code.

    Parameters
    ----------
    path : str or path-like
        A file from `sugar fit`, `Study.save` or an estimator's `save`.

    Returns
    -------
    estimator : SugarClassifier, EmbedNNClassifier or SugarEncoder
        A classifier, or an encoder if the model has no classes. Like `sugar predict`, it finds the
        model's columns in a DataFrame by name, and ignores the label, id and left-out columns.
    """
    saved = read_model(Path(path))
    model, parameters, columns = saved.model, saved.parameters, saved.columns
    estimator: SugarClassifier | EmbedNNClassifier | SugarEncoder = SugarEncoder()
    if saved.classes:
        is_embednn = parameters.estimator == EmbedNNClassifier.__name__
        estimator = EmbedNNClassifier() if is_embednn else SugarClassifier()
        estimator.classes_ = np.sort(saved.typed_classes)
    if "-1" in saved.classes:
        saved = replace(saved, parameters=replace(parameters, minus_one_is_class=True))
    stored = {"method": model.method, "random_state": model.seed} | parameters.values
    stored["settings"] = current_settings(stored.get("settings"))
    estimator.set_params(
        **{name: stored[name] for name in estimator.get_params() if name in stored}
    )
    estimator.n_features_in_ = len(columns.features)
    if columns.named:
        estimator.feature_names_in_ = np.array(columns.feature_names, object)
    estimator._adopt(saved, places=None)
    return estimator
