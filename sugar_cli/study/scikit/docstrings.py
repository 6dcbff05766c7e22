"""The parts that the estimators' docstrings share."""

import re
from textwrap import indent
from typing import TypeVar

Documented = TypeVar("Documented")

_PARTS = {
    "paper_parameters": """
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
""",
    "common_parameters": """
many_classes : bool, default=False
    Take each value of `y` as a class, even if the values look like measurements or ids.
encoder : str or path, default=None
    The pretrained model that reads free text: its name on the Hugging Face hub, a folder, or
    "words" for none. None means all-MiniLM-L6-v2, which is for English.
settings : dict, default=None
    Any other settings that `sugar fit --set` takes, such as `{"scaling": "range"}`.
random_state : int, RandomState instance or None, default=0
    The seed. An integer gives the same model as `sugar fit --seed` does.
n_jobs : int, default=None
    The most cores to train on. None means 1, unless `joblib.parallel_config` says otherwise,
    and -1 means all. The model is the same at any number.
""",
    "classes_": """
classes_ : ndarray of shape (n_classes,)
    The class labels, in the order of the columns of `predict_proba`.
""",
    "attributes": """
method_ : str
    The name of the method that was trained.
settings_ : dict
    Every setting of that method, including those that were chosen to suit the data.
n_features_in_ : int
    The number of columns seen during `fit`.
feature_names_in_ : ndarray of shape (n_features_in_,)
    The names of those columns. It is defined only if they are all strings.
""",
    "X": """
X : DataFrame or array-like of shape (n_samples, n_features)
    The training rows. A pandas or Polars DataFrame may hold numbers, booleans, categories,
    dates and free text. Values may be missing, and need no scaling. A list, Series or 1-D
    array of texts is one column of free text.
""",
    "new_X": """
X : DataFrame or array-like of shape (n_samples, n_features)
    Rows with the columns that `fit` was given, in the same order. New categories and new
    missing values are accepted, with a warning.
""",
    "y": """
y : array-like of shape (n_samples,)
    The class of each row, or None, NaN or pd.NA for a row that has no label. -1 marks such
    a row too, unless `y` has other gaps, `unlabelled` is given, or 1 is the only other
    value. It is then a class.
""",
    "pairs_and_unlabelled": """
pairs : array-like of shape (n_pairs, 3), default=None
    Each row is (i, j, similar): two positions in X, counted from 0, and then 1 if those
    rows are similar or 0 if they are dissimilar.
unlabelled : DataFrame or array-like of shape (n_unlabelled, n_features), default=None
    More rows to learn from, which have no labels. Give them here, and only labelled rows
    in X, when scikit-learn is to score or calibrate the model: its scorers cannot skip a
    row. Earlier steps of a pipeline do not transform these rows.
""",
}


def with_shared_parts(documented: Documented) -> Documented:
    """Replaces each line of the docstring that is `{name}` by the part of that name."""
    documented.__doc__ = re.sub(
        r"(?m)^( *)\{(\w+)\}$",
        lambda line: indent(_PARTS[line[2]].strip(), line[1]),
        documented.__doc__ or "",
    )
    return documented
